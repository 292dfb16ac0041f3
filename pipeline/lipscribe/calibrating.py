"""`lipscribe calibrate`: fit a model's confidence on a folder of labelled videos."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from tqdm import tqdm

from lipscribe.errors import LipscribeError
from lipscribe.evaluation.labelled_videos import LabelledVideo, labelled_videos
from lipscribe.reading import model_folder
from lipscribe.reading.attention.reader import AttentionReader
from lipscribe.reading.framewise.reader import TrainedReader
from lipscribe.reading.reader import Reader
from lipscribe.recipes.confidence import Fitted
from lipscribe.sampling import spread_over
from lipscribe.storage.backups import Backup, home_of
from lipscribe.video.crop import held_crops

# Fewer words say nothing of a rate of a few in a hundred, and more videos add little but time.
_LEAST_WORDS, _MOST_VIDEOS = 50, 200
Seen = TypeVar("Seen")


def calibrate(folder: Path, model: Path, false_words: float, cropped: bool = False) -> Fitted:
    """The model then withholds enough that this share of the words shown in them are false."""
    with warnings.catch_warnings(action="ignore"):
        reader = Reader.load(model)
    if reader.folder == model_folder.BASE:
        raise LipscribeError(f"{reader.folder}: is part of lipscribe. Calibrate a copy of it.")
    if not isinstance(reader, AttentionReader | TrainedReader):
        raise LipscribeError(
            f"{model}: a taught model is judged by its own takes. Teach it more of them instead."
        )
    videos = spread_over(labelled_videos(folder, [reader.folder])[0], _MOST_VIDEOS)
    _require_enough(folder, sum(len(video.words) for video in videos), "are in its transcripts")
    fit = _of_attention if isinstance(reader, AttentionReader) else _of_trained
    fitted, save = fit(reader, videos, false_words, cropped)  # type: ignore[arg-type]
    _require_enough(folder, fitted.words, "were read in its videos")
    if reader.is_checked:
        backup = Backup(home_of(reader.folder))
        backup.copy(reader.folder / model_folder.DESCRIPTION)
        backup.tell(f"The earlier {model_folder.DESCRIPTION} of {model}")
    save()
    return fitted


def _require_enough(folder: Path, words: int, which: str) -> None:
    if words < _LEAST_WORDS:
        raise LipscribeError(
            f"{folder}: only {words} words {which}, and {_LEAST_WORDS} are needed. "
            "Give more videos; several hundred words are better."
        )


def _each(
    videos: Sequence[LabelledVideo], look: Callable[[Path], Seen]
) -> Iterator[tuple[Seen, list[str]]]:
    for video in tqdm(videos, "calibrate", unit="video", disable=None):
        try:
            yield look(video.path), video.words
        except LipscribeError as error:
            warnings.warn(f"Skipped {error}", stacklevel=1)


def _of_attention(
    reader: AttentionReader, videos: Sequence[LabelledVideo], false_words: float, cropped: bool
) -> tuple[Fitted, Callable[[], None]]:
    from lipscribe.recipes.conformer import calibration

    found = _each(videos, lambda video: reader.utterances(video, cropped))
    labelled, sentences = (calibration.Labelled(*own) for own in found), [v.words for v in videos]
    fitted = calibration.calibrate(reader, labelled, sentences, false_words)
    return fitted, lambda: calibration.save(reader, fitted)


def _of_trained(
    reader: TrainedReader, videos: Sequence[LabelledVideo], false_words: float, cropped: bool
) -> tuple[Fitted, Callable[[], None]]:
    from lipscribe.recipes.reader import calibration
    from lipscribe.recipes.reader.damage import Said

    def crops_of(video: Path) -> np.ndarray:
        cropper = reader.cropper_of_crops() if cropped else reader.cropper()
        return np.array([crop.pixels for crop in held_crops(cropper, video)])

    said = [Said(*own) for own in _each(videos, crops_of)]
    frames = reader.info.calibration.usual_frames
    fitted = calibration.calibrate(reader, said, frames, false_words)
    return fitted, lambda: calibration.save(reader, fitted)
