"""The studio's server, on loopback only."""

import mimetypes
import socket
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from lipscribe.errors import LipscribeError, Terminated
from lipscribe.layout import Project
from lipscribe.studio.camera import MAX_FRAME_BYTES
from lipscribe.studio.guard import LocalOnly
from lipscribe.studio.phrase_routes import phrase_routes
from lipscribe.studio.reading_routes import reading_routes
from lipscribe.studio.studio import Studio
from lipscribe.studio.uploads import TooLarge
from lipscribe.studio.wording import plainly
from lipscribe.threads import use_one_thread_per_task


def create_app(project: Project, port: int, model: Path | None = None) -> FastAPI:
    studio = Studio(project, model)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        studio.library.journal.forget()  # What a studio that was killed has left.
        yield
        studio.close()

    app = FastAPI(openapi_url=None, lifespan=lifespan)
    app.add_middleware(LocalOnly, port=port)

    @app.exception_handler(LipscribeError)
    @app.exception_handler(OSError)
    def explain(request: Request, error: Exception) -> JSONResponse:
        return JSONResponse({"error": plainly(error)}, 413 if isinstance(error, TooLarge) else 400)

    app.include_router(phrase_routes(studio), prefix="/api")
    app.include_router(reading_routes(studio), prefix="/api")
    # Windows takes types from its registry, where a script may be plain text, and is then refused.
    for suffix, kind in {".js": "javascript", ".css": "css", ".html": "html"}.items():
        mimetypes.add_type(f"text/{kind}", suffix)
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "page", html=True))
    return app


def serve_studio(project: Project, port: int, model: Path | None, browser: bool) -> None:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise LipscribeError(
            f"port {port}: {error.strerror}. Choose another with --port."
        ) from None
    # Or the small answer to a frame can wait 40 ms for the next frame's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    use_one_thread_per_task()
    app = create_app(project, port, model)
    url = f"http://127.0.0.1:{port}"
    print(f"The studio is at {url}. Stop it with Ctrl+C.", flush=True)
    if browser:
        webbrowser.open(url)
    config = uvicorn.Config(
        app,
        log_level="warning",
        ws_max_size=MAX_FRAME_BYTES,
        ws_per_message_deflate=False,
    )
    with suppress(KeyboardInterrupt, Terminated):
        uvicorn.Server(config).run([listener])
