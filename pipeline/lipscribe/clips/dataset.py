"""Everything that the data stages made, opened for training and evaluation."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from lipscribe import layout
from lipscribe.clips.splits import Split, fold_of, shuffled
from lipscribe.clips.store import CropStore
from lipscribe.clips.utterances import Clips, Utterance, read_clips, read_utterances
from lipscribe.corpora.facts import CorpusFacts, read_facts
from lipscribe.errors import LipscribeError
from lipscribe.files import digest, read_json
from lipscribe.settings import SubsetSettings

Part = Literal["train", "val", "test"]


@dataclass(frozen=True)
class Dataset:
    corpus: CorpusFacts
    crops: CropStore
    utterances: list[Utterance]
    clips: Clips
    classes: list[str]
    split: Split
    files_digest: str

    @classmethod
    def load(cls, crops: Path = layout.CROPS) -> "Dataset":
        if not (layout.SPLIT.exists() and layout.CLIPS.exists() and crops.exists()):
            raise LipscribeError(f"{layout.SPLIT}: not made yet. Run `dvc repro split` first.")
        return cls(
            read_facts(),
            CropStore(crops),
            read_utterances(layout.CLIPS),
            *read_clips(layout.CLIPS),
            Split(**read_json(layout.SPLIT)),
            digest(crops, layout.CLIPS),
        )

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr((self.files_digest, self.split)).encode()).hexdigest()[:16]

    @property
    def silence(self) -> int:
        return len(self.classes) - 1

    def videos(self, part: Part) -> list[Utterance]:
        names = set(getattr(self.split, part))
        return [utterance for utterance in self.utterances if utterance.id in names]

    def clips_of(self, part: Part, with_silence: bool = False) -> Clips:
        names = set(getattr(self.split, part))
        wanted = np.array([utterance.id in names for utterance in self.utterances])
        keep = wanted[self.clips["video"]] & (with_silence | (self.clips["label"] != self.silence))
        return np.asarray(self.clips[keep])

    @property
    def has_phoneme_times(self) -> bool:
        return all(len(self.clips_of(part)) for part in ("train", "val", "test"))

    def speakers(self, part: Part) -> list[str]:
        return sorted({utterance.speaker for utterance in self.videos(part)})

    def subset(self, subset: SubsetSettings, seed: int) -> "Dataset":
        split = self.split
        if subset.fold is not None:
            split = fold_of(split, self.utterances, subset.fold, subset.folds)
        if subset.speaker is not None:
            theirs = {u.id for u in self.utterances if u.speaker == subset.speaker}
            split = Split(split.by, *([n for n in part if n in theirs] for part in split[1:]))
        if subset.videos is not None:
            split = split._replace(train=sorted(shuffled(split.train, seed)[: subset.videos]))
        if not (split.train and split.val and split.test):
            raise LipscribeError(f"subset: {subset} leaves a part of the split empty. Widen it.")
        return replace(self, split=split)
