"""The studio's server, on loopback only."""

import mimetypes
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from lipscribe import layout, local_pages
from lipscribe.errors import LipscribeError, Terminated
from lipscribe.layout import Project
from lipscribe.storage.privacy import write_for_the_owner_alone
from lipscribe.studio import file_routes, live_routes, person_routes, phrase_routes
from lipscribe.studio.camera import MAX_FRAME_BYTES
from lipscribe.studio.guard import LocalOnly
from lipscribe.studio.studio import Studio
from lipscribe.studio.uploads import TooLarge
from lipscribe.studio.wording import plainly
from lipscribe.studio.workspace import SHORTCUT
from lipscribe.threads import use_one_thread_per_task

USUAL_PORT = 8765


def create_app(project: Project, port: int, key: str, model: Path | None = None) -> FastAPI:
    studio = Studio(project, model)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        studio.close()

    app = FastAPI(openapi_url=None, lifespan=lifespan)
    app.state.studio = studio
    app.add_middleware(local_pages.KeyRequired, key=key)
    app.add_middleware(LocalOnly, port=port)

    @app.exception_handler(LipscribeError)
    @app.exception_handler(OSError)
    def explain(request: Request, error: Exception) -> JSONResponse:
        return JSONResponse({"error": plainly(error)}, 413 if isinstance(error, TooLarge) else 400)

    for module in (person_routes, phrase_routes, live_routes, file_routes):
        app.include_router(module.routes, prefix="/api")
    # Windows takes types from its registry, where a script may be plain text, and is then refused.
    for suffix, kind in {".js": "javascript", ".css": "css", ".html": "html"}.items():
        mimetypes.add_type(f"text/{kind}", suffix)
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "page", html=True))
    return app


def serve_studio(project: Project, port: int | None, model: Path | None, browser: bool) -> None:
    listener = local_pages.listen(port, USUAL_PORT)
    # Or the small answer to a frame can wait 40 ms for the next frame's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    use_one_thread_per_task()
    write_for_the_owner_alone()
    port, key = listener.getsockname()[1], local_pages.new_key()
    config = uvicorn.Config(
        create_app(project, port, key, model),
        log_level="warning",
        ws_max_size=MAX_FRAME_BYTES,
        ws_per_message_deflate=False,
    )
    url, shortcut = local_pages.address(port, key), project / layout.STUDIO / SHORTCUT
    print(f"The studio is at {url}\nStop it with Ctrl+C.", flush=True)
    with suppress(KeyboardInterrupt, Terminated), local_pages.opened(url, shortcut, browser):
        uvicorn.Server(config).run([listener])
