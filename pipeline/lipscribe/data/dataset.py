"""Everything that the data stages made, opened for training and evaluation."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from lipscribe import layout
from lipscribe.corpora.facts import CorpusFacts, read_facts
from lipscribe.data.splits import Split, fold_of, shuffled, split_videos
from lipscribe.data.store import CropStore
from lipscribe.data.tables import Table, Tables, are_current
from lipscribe.data.utterances import Utterance
from lipscribe.errors import LipscribeError
from lipscribe.files import digest_of, read_json
from lipscribe.layout import Project
from lipscribe.provenance import was_seen
from lipscribe.settings import Settings
from lipscribe.video.picture import FRAME_RATE, Grey

Part = Literal["train", "val", "test"]
PARTS: tuple[Part, ...] = ("train", "val", "test")


@dataclass(frozen=True)
class Dataset:
    project: Project
    corpus: CorpusFacts
    crops: CropStore
    tables: Tables
    split: Split
    # Whether a model found some of the times from the lips, for want of sound.
    has_lip_times: bool = False

    @classmethod
    def load(cls, project: Project, crops: Path | None = None) -> "Dataset":
        split, crops = project / layout.SPLIT, crops or project / layout.CROPS
        if not (split.exists() and are_current(project / layout.CLIPS) and crops.exists()):
            raise LipscribeError(f"{split}: not made yet. Run `dvc repro split` first.")
        tables = Tables(project / layout.CLIPS)
        return cls(
            project, read_facts(project), CropStore(crops), tables, Split(**read_json(split))
        )

    @cached_property
    def digest(self) -> str:
        return digest_of((self.crops.digest, self.tables.digest, self.split))

    @property
    def classes(self) -> list[str]:
        return self.tables.classes

    @property
    def silence(self) -> int:
        return len(self.classes) - 1

    @property
    def minutes(self) -> float:
        """Of training video."""
        return self.tables.videos["frames"][self.is_in("train")].sum() / FRAME_RATE / 60

    @cached_property
    def first_frames(self) -> NDArray[np.int64]:
        """Where each video starts in the crop store."""
        starts = [self.crops.places[name][0] for name in self.tables.ids]
        return starts + self.tables.videos["first_frame"]

    def crops_of(self, utterance: Utterance) -> Grey:
        return self.crops[utterance.id][utterance.first_frame :][: utterance.frames]

    def is_in(self, part: Part) -> NDArray[np.bool_]:
        names = set(getattr(self.split, part))
        return np.array([name in names for name in self.tables.ids])

    def numbers(self, part: Part) -> NDArray[np.int64]:
        return self.is_in(part).nonzero()[0]

    def utterances(self, part: Part) -> Iterator[Utterance]:
        return map(self.tables.utterances.__getitem__, self.numbers(part))

    def transcribed(self, part: Part) -> list[Utterance]:
        if videos := [video for video in self.utterances(part) if video.words]:
            return videos
        raise LipscribeError(f"No {part} video has a transcript. Add a .txt beside each .phn file.")

    def clips_of(self, part: Part, with_silence: bool = False) -> Table:
        clips = self.tables.clips
        wanted = with_silence | (clips["label"] != self.silence)
        return clips[self.is_in(part)[clips["video"]] & wanted]

    def speakers(self, part: Part) -> list[str]:
        numbers = np.unique(self.tables.videos["speaker"][self.is_in(part)])
        return [self.tables.speakers[number] for number in numbers]

    def subset(self, settings: Settings, seed: int, trained_on: Collection[str] = ()) -> "Dataset":
        """`trained_on` holds the digests of videos that must not validate or test."""
        subset, split = settings.subset, self.split
        regroups = trained_on or subset.held_out or subset.fold is not None
        videos = list(self.tables.utterances) if regroups else []
        seen = {video.id for video in videos if was_seen(video.id, video.digest, trained_on)}
        if subset.held_out is not None:
            share = settings.split.val if isinstance(settings.split.val, float) else 0.1
            theirs = self._of_speaker(subset.held_out)
            split = split_videos(videos, "speaker", share, theirs, settings.split.seed, seen)
        if subset.fold is not None:
            split = fold_of(split, videos, subset.fold, subset.folds, seen)
        if subset.speaker is not None:
            theirs = self._of_speaker(subset.speaker)
            split = Split(split.by, *([n for n in part if n in theirs] for part in split[1:]))
        if subset.videos is not None:
            split = split._replace(train=sorted(shuffled(split.train, seed)[: subset.videos]))
        val, test = ([name for name in part if name not in seen] for part in split[2:])
        if not (split.train and val and test):
            cause = "the starting model's training videos leave" if seen else f"{subset} leaves"
            raise LipscribeError(f"subset: {cause} a part of the split empty. Use more videos.")
        return replace(self, split=split._replace(val=val, test=test))

    def _of_speaker(self, speaker: str) -> set[str]:
        names = np.array(self.tables.speakers)[self.tables.videos["speaker"]]
        return {self.tables.ids[number] for number in np.flatnonzero(names == speaker)}
