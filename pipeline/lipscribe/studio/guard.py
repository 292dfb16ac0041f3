"""Only this machine's own studio page may talk to the server."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lipscribe.local_pages import refuse

_POLICY = "default-src 'self'; media-src 'self' blob:; img-src 'self' data:; frame-ancestors 'none'"


class LocalOnly:
    """The Host check stops DNS rebinding; the Origin check stops other pages in the browser."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app, self._hosts = app, {f"127.0.0.1:{port}", f"localhost:{port}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(
                    {"content-security-policy": _POLICY, "x-content-type-options": "nosniff"}
                )
            await send(message)

        if scope["type"] == "lifespan" or self._is_ours(Headers(scope=scope)):
            await self._app(scope, receive, send_with_policy)
        else:
            await refuse("Only the studio's own page may ask.", scope, receive, send)

    def _is_ours(self, headers: Headers) -> bool:
        host = headers.get("host")
        return host in self._hosts and headers.get("origin") in (None, f"http://{host}")
