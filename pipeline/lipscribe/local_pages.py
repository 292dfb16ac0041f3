"""Serving a page to one user of this machine: a free port, and a key in its address."""

import html
import secrets
import socket
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lipscribe.errors import LipscribeError
from lipscribe.files import atomic

HOST = "127.0.0.1"
_PORTS_TO_TRY = 100
_NO_KEY = "This page needs its key. Open the whole address that lipscribe printed when it started."


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(0.2)  # Windows takes seconds to refuse.
        return probe.connect_ex((HOST, port)) == 0


def listen(port: int | None, usual: int) -> socket.socket:
    """On `port`, or else on the first free one from `usual`."""
    cause = "it is in use"
    for number in [port] if port else range(usual, usual + _PORTS_TO_TRY):
        # A Mac lets us bind to loopback beside a program that listens on every address.
        if not is_listening(number):
            try:
                return socket.create_server((HOST, number))
            except OSError as error:
                cause = str(error.strerror)
    raise LipscribeError(f"port {port or usual}: {cause}. Choose another with --port.")


def new_key() -> str:
    return secrets.token_hex(24)


def address(port: int, key: str) -> str:
    return f"http://{HOST}:{port}/?key={key}"


@contextmanager
def opened(url: str, shortcut: Path, browser: bool) -> Iterator[None]:
    """The browser is given a file that leads there, since any account can read its command line."""
    link = html.escape(url)
    with atomic(shortcut) as partial:
        partial.touch(0o600)
        partial.write_text(f'<meta http-equiv="refresh" content="0;url={link}">\n', "utf-8")
    try:
        if browser:
            webbrowser.open(shortcut.resolve().as_uri())
        yield
    finally:
        shortcut.unlink(missing_ok=True)


async def refuse(reason: str, scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "websocket":
        await send({"type": "websocket.close", "code": 1008})
    else:
        await PlainTextResponse(reason, 403)(scope, receive, send)


class KeyRequired:
    """The key comes in the address or as a bearer token, and from then on in a cookie."""

    def __init__(self, app: ASGIApp, key: str) -> None:
        self._app, self._key = app, key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        # Browsers do not keep cookies apart by port.
        request, cookie = HTTPConnection(scope), f"lipscribe-{scope['server'][1]}"

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                value = f"{cookie}={self._key}; Path=/; HttpOnly; SameSite=Strict"
                MutableHeaders(scope=message).append("set-cookie", value)
            await send(message)

        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if self._is_key(request.query_params.get("key", "")):
            return await self._app(scope, receive, send_with_cookie)
        if self._is_key(request.cookies.get(cookie, "")) or self._is_key(bearer):
            return await self._app(scope, receive, send)
        return await refuse(_NO_KEY, scope, receive, send)

    def _is_key(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(), self._key.encode())
