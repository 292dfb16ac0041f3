"""Phrases, takes, settings and training. Each change is answered with the whole state."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse

from lipscribe.errors import LipscribeError
from lipscribe.studio.library import tidied
from lipscribe.studio.studio import Studio
from lipscribe.studio.take_checks import check_length, check_whole
from lipscribe.studio.uploads import uploaded

MAX_TAKE_BYTES = 100_000_000
State = dict[str, Any]
Text = Annotated[str, Body(embed=True)]


def phrase_routes(studio: Studio) -> APIRouter:
    routes, library, workspace = APIRouter(), studio.library, studio.workspace

    def after(action: Any, *arguments: Any) -> State:
        with workspace.lock:
            action(*arguments)
        return studio.state()

    @routes.get("/state")
    def state() -> State:
        return studio.state()

    @routes.get("/suggestions")
    def suggestions() -> list[str]:
        return library.lists.suggestions()

    @routes.post("/speaker")
    def choose_speaker(name: Text) -> State:
        return after(workspace.choose_speaker, name.strip())

    @routes.post("/speech")
    def choose_speech(confirm: Annotated[bool, Body()], voice: Text) -> State:
        workspace.update(confirm=confirm, voice=voice[:500])
        return studio.state()

    @routes.post("/model")
    def choose_model(kind: Annotated[Literal["taught", "trained"], Body(embed=True)]) -> State:
        return after(studio.models.choose, kind)

    @routes.post("/phrases/add")
    def add_phrase(written: Text) -> State:
        return after(library.add_phrase, written)

    @routes.post("/phrases/edit")
    def edit_phrase(old: Text, written: Text) -> State:
        return after(library.edit_phrase, old, written)

    @routes.post("/phrases/delete")
    def delete_phrase(written: Text) -> State:
        return after(library.delete_phrase, written)

    @routes.post("/takes/add")
    async def add_take(
        request: Request, written: str, seconds: Annotated[float, Query(allow_inf_nan=False)]
    ) -> State:
        check_length(tidied(written), seconds)
        is_mp4 = request.headers.get("content-type", "").startswith("video/mp4")
        suffix = ".mp4" if is_mp4 else ".webm"
        async with uploaded(request, "This take", MAX_TAKE_BYTES, suffix) as video:
            await run_in_threadpool(check_whole, video, seconds)
            await run_in_threadpool(studio.keep_take, video, written)
        return await run_in_threadpool(studio.state)

    @routes.post("/takes/delete")
    def delete_take(take: Text) -> State:
        return after(library.delete_take, take)

    @routes.get("/takes/{take}")
    def watch_take(take: str) -> FileResponse:
        return FileResponse(library.take(take).video, headers={"cache-control": "no-store"})

    @routes.post("/undo")
    def undo() -> State:
        return after(library.journal.undo)

    @routes.post("/training/start")
    def start_training() -> State:
        if not workspace.can_train:
            raise LipscribeError("Full training needs a project of your own recordings.")
        return after(studio.training.start)

    @routes.post("/training/cancel")
    def cancel_training() -> State:
        return after(studio.training.cancel)

    return routes
