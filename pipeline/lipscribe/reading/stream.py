"""From crops to segments as they arrive, in constant memory. Files and cameras both use this."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator

from lipscribe.reading.transcript import Segment
from lipscribe.video.crop import Crop


class Stream(ABC):
    @abstractmethod
    def push(self, crop: Crop) -> list[Segment]:
        """The segments that this crop completes."""

    @abstractmethod
    def finish(self) -> list[Segment]:
        """End the utterance here, as when the face leaves or the video stops."""

    @abstractmethod
    def so_far(self) -> str:
        """The words of the utterance under way, as far as they may be shown."""

    @property
    @abstractmethod
    def is_busy(self) -> bool:
        """Whether an utterance is under way."""

    def read(self, crops: Iterable[Crop]) -> Iterator[Segment]:
        for crop in crops:
            yield from self.push(crop)
        yield from self.finish()
