"""Reading the camera and files, and correcting what was read."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request, WebSocket, WebSocketDisconnect
from fastapi.concurrency import run_in_threadpool
from pydantic import FiniteFloat

from lipscribe.errors import LipscribeError
from lipscribe.reading.subtitles import subtitles
from lipscribe.studio.camera import Camera, ReadingCamera, is_sound
from lipscribe.studio.library import tidied
from lipscribe.studio.phrase_routes import State, Text
from lipscribe.studio.studio import Studio
from lipscribe.studio.uploads import uploaded
from lipscribe.studio.wording import plainly

MAX_VIDEO_BYTES = 2_000_000_000
Cues = Annotated[list[tuple[FiniteFloat, FiniteFloat, str]], Body(embed=True)]


def reading_routes(studio: Studio) -> APIRouter:
    routes, history = APIRouter(), studio.history

    @routes.post("/transcribe")
    async def transcribe(
        request: Request, name: str = "video", face: int | None = None, sound: bool = False
    ) -> dict[str, Any]:
        reader = await run_in_threadpool(studio.models.reader)
        if reader is None:
            raise LipscribeError("There is nothing to read with yet. Record some phrases first.")
        async with uploaded(request, name, MAX_VIDEO_BYTES) as path:
            found = await run_in_threadpool(reader.transcribe, path, face, sound=sound)
        return {"cues": found.cues, "faces": found.faces}

    @routes.post("/subtitles")
    def render(cues: Cues) -> dict[str, str]:
        cues = sorted((start, end, " ".join(text.split())) for start, end, text in cues)
        cues = [cue for cue in cues if cue[2]]
        for start, end, text in cues:
            if not 0 <= start <= end:
                raise LipscribeError(
                    f"\u201c{text}\u201d ends before it starts. Correct its times."
                )
        plain = " ".join(text for *_, text in cues) + "\n"
        return {"txt": plain} | {form: subtitles(cues, form) for form in ("srt", "vtt")}

    @routes.post("/said/choose")
    def choose(line: Text, written: Text) -> State:
        history.settle(line, tidied(written))
        return studio.state()

    @routes.post("/said/correct")
    def correct(line: Text, written: Text) -> State:
        history.settle(line, tidied(written))
        with TemporaryDirectory() as folder:
            history.write_video(line, video := Path(folder, "take.mp4"))
            try:
                studio.keep_take(video, written)
            except LipscribeError as error:
                raise LipscribeError(str(error).replace(str(video), "That line's video")) from None
        history.forget_video(line)
        return studio.state()

    @routes.post("/said/clear")
    def clear() -> State:
        history.clear()
        return studio.state()

    def open_camera(read: bool, sound: bool) -> Camera:
        detector = studio.workspace.detector
        return ReadingCamera(detector, studio.models, history, sound) if read else Camera(detector)

    @routes.websocket("/camera")
    async def watch(connection: WebSocket, read: bool = False, sound: bool = False) -> None:
        await connection.accept()
        run = asyncio.get_running_loop().run_in_executor
        # A thread of its own, because a detector belongs to one thread.
        with ThreadPoolExecutor(1) as thread, suppress(WebSocketDisconnect):
            try:
                camera = await run(thread, open_camera, read, sound)
                try:
                    while (message := await connection.receive())["type"] == "websocket.receive":
                        frame = message.get("bytes") or b""
                        if is_sound(frame):
                            await run(thread, camera.hear, frame)
                        else:
                            await connection.send_json(await run(thread, camera.push, frame))
                finally:
                    thread.submit(camera.close)
            except (LipscribeError, OSError) as error:
                await connection.send_json({"error": plainly(error)})
                await connection.close()

    return routes
