"""Getting the published model when the user asks for it on the page."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lipscribe.errors import LipscribeError
from lipscribe.reading import published
from lipscribe.studio.wording import plainly


class Fetching:
    def __init__(self, read_with: Callable[[Path], None]) -> None:
        self._read_with, self._is_running, self._problem = read_with, False, ""

    def status(self) -> dict[str, Any]:
        is_at_hand = published.is_at_hand()
        share = 1 if is_at_hand else published.downloaded_share()
        doing = "Downloading it…" if share < 1 else "Getting it ready…"
        return {
            "offer": published.offer(),
            "action": f"Use {published.NAME}" if is_at_hand else f"Download {published.NAME}",
            "running": self._is_running,
            "share": share,
            "label": doing if self._is_running else self._problem,
        }

    def start(self) -> None:
        if not self._is_running:
            self._is_running, self._problem = True, ""
            # A download that is cut off by the studio's end goes on the next time.
            threading.Thread(target=self._fetch, daemon=True).start()

    def _fetch(self) -> None:
        try:
            self._read_with(published.fetched())
        except (LipscribeError, OSError) as error:
            self._problem = plainly(error)
        finally:
            self._is_running = False
