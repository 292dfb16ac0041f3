"""A request's body as a file that is gone after it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import Request

from lipscribe.errors import LipscribeError


class TooLarge(LipscribeError):
    pass


@asynccontextmanager
async def uploaded(
    request: Request, name: str, limit: int, suffix: str = ""
) -> AsyncIterator[Path]:
    """Errors call it `name`, which never becomes a path."""
    too_large = TooLarge(
        f"{name}: larger than the limit of {limit // 10**6} MB. Send a part of it."
    )
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    with TemporaryDirectory() as folder:
        path = Path(folder, f"video{suffix}")
        with path.open("wb") as file:
            async for chunk in request.stream():
                if file.tell() + len(chunk) > limit:
                    raise too_large
                file.write(chunk)
        try:
            yield path
        except LipscribeError as error:
            raise LipscribeError(str(error).replace(str(path), name)) from None
