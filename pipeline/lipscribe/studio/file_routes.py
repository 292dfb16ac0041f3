"""Reading a file, and correcting its subtitles."""

from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Body, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import FiniteFloat

from lipscribe.errors import LipscribeError
from lipscribe.reading.published import NAME
from lipscribe.reading.subtitles import subtitles
from lipscribe.studio.drafts import Cue, Draft, id_of
from lipscribe.studio.routing import State, Text, Theirs, TheStudio, after
from lipscribe.studio.uploads import uploaded

MAX_VIDEO_BYTES = 2_000_000_000
Cues = Annotated[list[tuple[FiniteFloat, FiniteFloat, str]], Body(embed=True)]
routes = APIRouter()


@routes.post("/transcribe")
async def transcribe(
    session: Theirs,
    request: Request,
    name: str = "video",
    face: int | None = None,
    sound: bool = False,
) -> dict[str, Any]:
    reader = await run_in_threadpool(session.models.reader)
    if reader is None:
        raise LipscribeError(
            f"There is nothing to read with yet. Record some phrases, or use {NAME}, below."
        )
    async with uploaded(request, name, MAX_VIDEO_BYTES) as path:
        found = await run_in_threadpool(reader.transcribe, path, face, sound=sound)
        draft = await run_in_threadpool(id_of, path, face)
    cues = await run_in_threadpool(session.drafts.corrected, draft, [Cue(*c) for c in found.cues])
    shown = msgspec.to_builtins(Draft(name=name, face=face, cues=cues))
    return shown | {"id": draft, "faces": found.faces}


@routes.post("/published/fetch")
def fetch_published(studio: TheStudio, session: Theirs) -> State:
    return after(session, studio.fetching.start)


@routes.get("/drafts/{draft}")
def open_draft(session: Theirs, draft: str) -> dict[str, Any]:
    return msgspec.to_builtins(session.drafts.open(draft)) | {"id": draft}


@routes.post("/drafts/save")
def save_draft(
    session: Theirs, draft: Annotated[dict[str, Any], Body(embed=True)]
) -> dict[str, Any]:
    try:
        checked = msgspec.convert(draft, Draft)
    except msgspec.ValidationError:
        raise LipscribeError("Those corrections could not be saved. Check their times.") from None
    with session.person.workspace.lock:
        session.drafts.save(str(draft.get("id")), checked)
    return {"drafts": session.drafts.listing()}


@routes.post("/drafts/delete")
def delete_draft(session: Theirs, draft: Text) -> State:
    return after(session, session.drafts.delete, draft)


@routes.post("/subtitles")
def render(cues: Cues) -> dict[str, str]:
    cues = sorted((start, end, " ".join(text.split())) for start, end, text in cues)
    cues = [cue for cue in cues if cue[2]]
    for start, end, text in cues:
        if not 0 <= start <= end:
            raise LipscribeError(f"\u201c{text}\u201d ends before it starts. Correct its times.")
    plain = " ".join(text for *_, text in cues) + "\n"
    return {"txt": plain} | {form: subtitles(cues, form) for form in ("srt", "vtt")}
