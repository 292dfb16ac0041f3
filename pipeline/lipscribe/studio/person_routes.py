"""People, their choices, and training."""

from typing import Annotated

from fastapi import APIRouter, Body

from lipscribe.errors import LipscribeError
from lipscribe.studio.records import Kind
from lipscribe.studio.routing import State, Text, Theirs, TheStudio, after

routes = APIRouter()


@routes.get("/people")
def people(studio: TheStudio) -> dict[str, object]:
    return {"people": studio.workspace.names(), "first": studio.first_name()}


@routes.post("/people/choose")
def choose_person(studio: TheStudio, name: Text) -> dict[str, str]:
    return {"person": studio.choose(name)}


@routes.post("/people/rename")
def rename(studio: TheStudio, session: Theirs, name: Text) -> State:
    state = after(session, session.rename, name)
    studio.remember(session.person.name)
    return state


@routes.get("/state")
def state(session: Theirs) -> State:
    return session.state()


@routes.post("/speech")
def choose_speech(session: Theirs, confirm: Annotated[bool, Body()], voice: Text) -> State:
    session.person.update(confirm=confirm, voice=voice[:500])
    return session.state()


@routes.post("/model")
def choose_model(session: Theirs, kind: Annotated[Kind, Body(embed=True)]) -> State:
    return after(session, session.models.choose, kind)


@routes.post("/notice/dismiss")
def dismiss_notice(session: Theirs) -> State:
    session.person.update(notice="")
    return session.state()


@routes.post("/undo")
def undo(session: Theirs) -> State:
    return after(session, session.journal.undo)


@routes.post("/training/start")
def start_training(studio: TheStudio, session: Theirs) -> State:
    if not studio.workspace.can_train:
        raise LipscribeError("Full training needs a project of your own recordings.")
    return after(session, studio.training.start)


@routes.post("/training/cancel")
def cancel_training(studio: TheStudio, session: Theirs) -> State:
    return after(session, studio.training.cancel)
