"""Phrases and takes."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse

from lipscribe.errors import LipscribeError
from lipscribe.studio.library import tidied
from lipscribe.studio.routing import State, Text, Theirs, after
from lipscribe.studio.take_checks import check_length, check_whole
from lipscribe.studio.uploads import uploaded

MAX_TAKE_BYTES = 100_000_000
routes = APIRouter()


@routes.get("/suggestions")
def suggestions(session: Theirs) -> list[str]:
    return session.library.lists.suggestions()


@routes.post("/phrases/add")
def add_phrase(session: Theirs, written: Text) -> State:
    return after(session, session.library.add_phrase, written)


@routes.post("/phrases/edit")
def edit_phrase(session: Theirs, old: Text, written: Text) -> State:
    return after(session, session.library.edit_phrase, old, written)


@routes.post("/phrases/delete")
def delete_phrase(session: Theirs, written: Text) -> State:
    return after(session, session.library.delete_phrase, written)


@routes.post("/takes/add")
async def add_take(
    session: Theirs,
    request: Request,
    written: str,
    seconds: Annotated[float, Query(allow_inf_nan=False)],
) -> State:
    check_length(tidied(written), seconds)
    is_mp4 = request.headers.get("content-type", "").startswith("video/mp4")
    suffix = ".mp4" if is_mp4 else ".webm"
    async with uploaded(request, "This take", MAX_TAKE_BYTES, suffix) as video:
        await run_in_threadpool(check_whole, video, seconds)
        await run_in_threadpool(session.keep_take, video, written)
    return await run_in_threadpool(session.state)


@routes.post("/takes/delete")
def delete_take(session: Theirs, take: Text) -> State:
    return after(session, session.library.delete_take, take)


@routes.get("/takes/{take}")
def watch_take(session: Theirs, take: str) -> FileResponse:
    if not (found := session.library.take(take)).has_video:
        raise LipscribeError("The video of that take is not in this folder.")
    return FileResponse(found.video, headers={"cache-control": "no-store"})
