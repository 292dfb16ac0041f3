"""Keeping one person's taught model in step with their takes, in the background."""

import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path

from lipscribe.reading.model_folder import DESCRIPTION
from lipscribe.reading.taught.folder import prepare
from lipscribe.reading.taught.measuring import Measurer
from lipscribe.storage.privacy import private_folder
from lipscribe.studio.person import Person
from lipscribe.teaching import Lesson, Take, identity_of, learn, teach_takes
from lipscribe.video.crop import crop_video
from lipscribe.video.detectors import find_detector
from lipscribe.video.regions import REGIONS

# Seconds until a teaching that failed, as for want of a download, is tried again.
_RETRY = 30.0


def stamp_of(model: Path) -> tuple[int, int] | None:
    """Changes whenever the model's description is replaced."""
    description = model / DESCRIPTION
    status = description.stat() if description.exists() else None
    return status and (status.st_ino, status.st_mtime_ns)


class Teacher:
    def __init__(self, person: Person) -> None:
        self._person, self._thread = person, ThreadPoolExecutor(1)
        self._asked, self._asked_at = list[Take](), 0.0
        self._lesson: Future[Lesson | None] = self._thread.submit(lambda: None)
        # The model as the last teaching left it, and where damaged ones were put.
        self._left: tuple[int, int] | None = None
        self._set_aside = list[Path]()

    def try_take(self, video: Path, written: str) -> None:
        """Raises if it is of no use."""
        if self._person.workspace.detector == "haar":  # Such a project trains without any download.
            crop_video(video, find_detector("haar").for_thread(), REGIONS["mouth"].window)
        else:
            self._thread.submit(self._learn, Take(video, written, identity_of(video))).result()

    def follow(self, takes: list[Take]) -> None:
        """Teach those with a video, unless that is done or under way."""
        recorded = [take for take in takes if take.has_video]
        if recorded != self._asked or self._is_out_of_date():
            self._asked, self._asked_at = recorded, time.monotonic()
            self._lesson = self._thread.submit(self._teach, recorded)

    def _is_out_of_date(self) -> bool:
        if self.is_teaching:
            return False
        if self._lesson.exception():
            return time.monotonic() > self._asked_at + _RETRY
        return stamp_of(self._person.taught) != self._left

    def wait(self, seconds: float | None = None) -> None:
        wait([self._lesson], seconds)
        while self._set_aside:
            self._person.tell(
                "Your model was damaged, and is learnt again from your recordings. "
                f"What it held is kept in {self._set_aside.pop()}."
            )

    @property
    def is_teaching(self) -> bool:
        return not self._lesson.done()

    def lesson(self) -> Lesson | None:
        return None if self.is_teaching else self._lesson.result()

    def _prepared(self) -> Path:
        model = self._person.taught
        private_folder(model.parent)
        if kept := prepare(model):
            self._set_aside.append(kept)
        return model

    def _learn(self, take: Take) -> None:
        model = self._prepared()
        learn(Measurer(model), model, take)

    def _teach(self, takes: list[Take]) -> Lesson | None:
        lesson, person = None, self._person
        if takes:
            lesson = teach_takes(takes, person.takes, self._prepared(), {}, adding=True)
        self._left = stamp_of(person.taught)
        return lesson
