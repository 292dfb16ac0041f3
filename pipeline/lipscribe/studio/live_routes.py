"""Reading the camera, and correcting what was read."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from lipscribe.errors import LipscribeError
from lipscribe.studio.camera import Camera, ReadingCamera, is_sound
from lipscribe.studio.library import tidied
from lipscribe.studio.routing import State, Text, Theirs, TheStudio, after
from lipscribe.studio.studio import Studio
from lipscribe.studio.wording import plainly

routes = APIRouter()


@routes.post("/said/choose")
def choose(session: Theirs, line: Text, written: Text) -> State:
    # A long sentence that was offered may be over the limit of a phrase.
    is_offered = any(written in said["choices"] for said in session.history.lines())
    return after(session, session.history.settle, line, written if is_offered else tidied(written))


@routes.post("/said/correct")
def correct(session: Theirs, line: Text, written: Text) -> State:
    history = session.history
    history.settle(line, tidied(written))
    with TemporaryDirectory() as folder:
        history.write_video(line, video := Path(folder, "take.mp4"))
        try:
            session.keep_take(video, written, corrected=True)
        except LipscribeError as error:
            raise LipscribeError(str(error).replace(str(video), "That line's video")) from None
    history.forget_video(line)
    return session.state()


@routes.post("/said/clear")
def clear(session: Theirs) -> State:
    return after(session, session.history.clear)


def _open_camera(studio: Studio, person: str, read: bool, sound: bool) -> Camera:
    session, detector = studio.session(person), studio.workspace.detector
    if read:
        return ReadingCamera(detector, session.models, session.history, sound)
    return Camera(detector)


@routes.websocket("/camera")
async def watch(
    studio: TheStudio, connection: WebSocket, person: str, read: bool = False, sound: bool = False
) -> None:
    await connection.accept()
    run = asyncio.get_running_loop().run_in_executor
    # A thread of its own, because a detector belongs to one thread.
    with ThreadPoolExecutor(1) as thread, suppress(WebSocketDisconnect):
        try:
            camera = await run(thread, _open_camera, studio, person, read, sound)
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
