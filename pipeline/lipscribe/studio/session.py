"""Everything that a running studio holds for one person."""

from functools import partial
from pathlib import Path
from typing import Any

from lipscribe.errors import LipscribeError
from lipscribe.studio.drafts import Drafts
from lipscribe.studio.fetching import Fetching
from lipscribe.studio.history import History
from lipscribe.studio.journal import Journal
from lipscribe.studio.library import Library
from lipscribe.studio.models import Models
from lipscribe.studio.person import Person, checked_name
from lipscribe.studio.training import Training
from lipscribe.studio.wording import plainly
from lipscribe.teaching import Take

# Seconds for which a request waits for the teaching. After that the page asks again.
_PATIENCE = 3.0


class Session:
    def __init__(
        self, person: Person, model: Path | None, training: Training, fetching: Fetching
    ) -> None:
        self._fetching = fetching
        self.person, self.journal, self._training = person, Journal(person), training
        self.library, self.drafts = Library(person, self.journal), Drafts(person, self.journal)
        self.models, self.history = Models(person, model), History(person)
        self.models.settle(self._follow())

    def _follow(self) -> list[Take]:
        with self.person.workspace.lock:
            takes = self.library.takes()
            self.models.follow(takes, self.library.phrases(takes))
        return takes

    def state(self) -> dict[str, Any]:
        """All that the page shows. The taught model is brought up to date first."""
        person, models, teacher = self.person, self.models, self.models.teacher
        takes, lesson, reader, problem = self._follow(), None, None, ""
        teacher.wait(_PATIENCE)
        # Asked first, so that work which ends during this request is fetched by another.
        is_teaching, was_comparing = teacher.is_teaching, models.is_comparing
        with person.workspace.lock:
            comparison = models.settle(takes)
        try:
            lesson = teacher.lesson()
        except (LipscribeError, OSError) as error:
            problem = "" if models.kind == "trained" else plainly(error)
        try:
            reader = None if is_teaching else models.reader()
        except LipscribeError as error:
            problem = plainly(error)
        return {
            "person": person.name,
            "people": person.workspace.names(),
            "phrases": self.library.listing(takes, lesson),
            "undo": self.journal.last,
            "teaching": is_teaching,
            "comparing": not comparison and (was_comparing or models.is_comparing),
            "comparison": comparison,
            "problem": problem,
            "notice": person.state.notice,
            "model": models.kind,
            "models": (kinds := models.kinds()),
            "trained_name": models.trained_name,
            "published": None if "trained" in kinds else self._fetching.status(),
            "unchecked": bool(reader and not reader.is_checked),
            "synthetic": bool(reader and reader.synthetic),
            "can_listen": bool(reader and reader.can_listen),
            "training": self._training.status() if person.workspace.can_train else None,
            "confirm": person.state.confirm,
            "voice": person.state.voice,
            "said": self.history.lines(),
            "drafts": self.drafts.listing(),
        }

    def keep_take(self, video: Path, written: str, corrected: bool = False) -> None:
        self.models.teacher.try_take(video, written)
        with self.person.workspace.lock:
            self.library.add_take(video, written, corrected)

    def rename(self, typed: str) -> None:
        old, name = self.person.name, checked_name(typed)
        if name != old:
            with self.journal.change(f"Changed the name {old} to {name}") as change:
                self._move(name)
                change.on_undo(partial(self._move, old))

    def _move(self, name: str) -> None:
        if self._training.status()["running"]:
            raise LipscribeError("A name cannot change during training. Wait, or cancel it.")
        self.models.rest()
        self.person.rename(name)
