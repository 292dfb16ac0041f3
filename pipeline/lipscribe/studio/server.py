"""The studio's routes, on loopback only."""

import asyncio
import mimetypes
import socket
import webbrowser
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import uvicorn
from fastapi import FastAPI, Request, WebSocket, WebSocketDisconnect
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from lipscribe.errors import LipscribeError, Terminated
from lipscribe.files import read_text
from lipscribe.layout import Project
from lipscribe.reading.model_folder import DESCRIPTION
from lipscribe.reading.reader import Reader
from lipscribe.studio import takes
from lipscribe.studio.camera import MAX_FRAME_BYTES, Camera
from lipscribe.studio.guard import LocalOnly
from lipscribe.video.crop import Cropper
from lipscribe.video.regions import REGIONS

MAX_VIDEO_BYTES, MAX_TAKE_BYTES, MAX_PHRASES_BYTES = 2_000_000_000, 100_000_000, 1_000_000


class TooLarge(LipscribeError):
    pass


@asynccontextmanager
async def _uploaded(request: Request, name: str, limit: int) -> AsyncIterator[Path]:
    """The request's body as a temporary file. Errors name it by `name` alone."""
    too_large = TooLarge(
        f"{name}: larger than the limit of {limit // 10**6} MB. Send a part of it."
    )
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    with TemporaryDirectory() as folder:
        path = Path(folder, name)
        with path.open("wb") as file:
            async for chunk in request.stream():
                if file.tell() + len(chunk) > limit:
                    raise too_large
                file.write(chunk)
        try:
            yield path
        except LipscribeError as error:
            raise LipscribeError(str(error).replace(str(path), name)) from None


@lru_cache(maxsize=1)
def _reader_as_of(model: Path, changed: tuple[float, ...]) -> Reader:
    return Reader.load(model)


def _reader(model: Path) -> Reader:
    """Loaded again after `dvc repro` has replaced it, so that the studio need not restart."""
    return _reader_as_of(model, tuple(file.stat().st_mtime for file in model.glob(DESCRIPTION)))


def create_app(project: Project, port: int, model: Path) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.add_middleware(LocalOnly, port=port)

    @app.exception_handler(LipscribeError)
    @app.exception_handler(OSError)
    def explain(request: Request, error: Exception) -> JSONResponse:
        return JSONResponse({"error": str(error)}, 413 if isinstance(error, TooLarge) else 400)

    @app.get("/api/model")
    def describe_model() -> dict[str, Any]:
        return {"synthetic": _reader(model).synthetic}

    @app.get("/api/prompts")
    def list_prompts(speaker: str) -> dict[str, Any]:
        counts = takes.take_counts(project, speaker)
        listed = [{"text": text, "takes": counts[text]} for text in takes.prompts(project)]
        return {"prompts": listed, "folder": str(project.root.resolve())}

    @app.post("/api/phrases")
    async def save_phrases(request: Request) -> None:
        async with _uploaded(request, "phrases", MAX_PHRASES_BYTES) as path:
            takes.recordings_root(project)
            takes.save_phrases(project, read_text(path))

    @app.post("/api/takes")
    async def save_take(request: Request, speaker: str, phrase: str) -> None:
        is_mp4 = request.headers.get("content-type", "").startswith("video/mp4")
        async with _uploaded(
            request, "take.mp4" if is_mp4 else "take.webm", MAX_TAKE_BYTES
        ) as path:
            await run_in_threadpool(takes.save_take, project, path, speaker, phrase)

    @app.post("/api/transcribe")
    async def transcribe(request: Request, face: int | None = None) -> dict[str, Any]:
        reader = await run_in_threadpool(_reader, model)
        async with _uploaded(request, "video", MAX_VIDEO_BYTES) as path:
            found = await run_in_threadpool(reader.transcribe, path, face)
        texts = {form: found.render(form) for form in ("txt", "srt", "vtt")}
        return {"segments": found.segments, "faces": found.faces} | texts

    def open_camera(read: bool) -> Camera:
        if read:
            reader = _reader(model)
            return Camera(reader.cropper(), reader.stream(batch=1))
        detector = takes.project_detector(project).for_thread()
        return Camera(Cropper(detector, REGIONS["mouth"].window), None)

    @app.websocket("/api/camera")
    async def watch(connection: WebSocket, read: bool = False) -> None:
        await connection.accept()
        run = asyncio.get_running_loop().run_in_executor
        # A thread of its own, because a detector belongs to one thread.
        with ThreadPoolExecutor(1) as thread, suppress(WebSocketDisconnect):
            try:
                camera = await run(thread, open_camera, read)
                while (message := await connection.receive())["type"] == "websocket.receive":
                    frame = message.get("bytes") or b""
                    await connection.send_json(await run(thread, camera.push, frame))
            except LipscribeError as error:
                await connection.send_json({"error": str(error)})
                await connection.close()

    # Windows takes types from its registry, where a script may be plain text, and is then refused.
    for suffix, kind in {".js": "javascript", ".css": "css", ".html": "html"}.items():
        mimetypes.add_type(f"text/{kind}", suffix)
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "page", html=True))
    return app


def serve_studio(project: Project, port: int, model: Path, browser: bool) -> None:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise LipscribeError(
            f"port {port}: {error.strerror}. Choose another with --port."
        ) from None
    cv2.setNumThreads(1)
    url = f"http://127.0.0.1:{port}"
    print(f"The studio is at {url}. Stop it with Ctrl+C.", flush=True)
    if browser:
        webbrowser.open(url)
    config = uvicorn.Config(
        create_app(project, port, model),
        log_level="warning",
        ws_max_size=MAX_FRAME_BYTES,
        ws_per_message_deflate=False,
    )
    with suppress(KeyboardInterrupt, Terminated):
        uvicorn.Server(config).run([listener])
