"""What the routes share. Every request names the person that it is for."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import Body, Depends
from starlette.requests import HTTPConnection

from lipscribe.studio.session import Session
from lipscribe.studio.studio import Studio

State = dict[str, Any]
Text = Annotated[str, Body(embed=True)]


def _studio(connection: HTTPConnection) -> Studio:
    return connection.app.state.studio


TheStudio = Annotated[Studio, Depends(_studio)]


def _session(studio: TheStudio, person: str) -> Session:
    return studio.session(person)


Theirs = Annotated[Session, Depends(_session)]


def after(session: Session, action: Callable[..., object], *arguments: object) -> State:
    """Each change is answered with the whole state."""
    with session.person.workspace.lock:
        action(*arguments)
    return session.state()
