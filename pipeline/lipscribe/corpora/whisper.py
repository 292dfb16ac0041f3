"""Labels from sound, by Whisper, for recordings that came without a transcript."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lipscribe.corpora.cues import Cue
from lipscribe.errors import LipscribeError
from lipscribe.phonetics.spelling import spoken_words
from lipscribe.video.sound import (
    LOUDNESS_STEP,
    SAMPLE_RATE,
    Samples,
    has_speech,
    loudness,
    sound_pieces,
)

# Whisper hears 30 s at once. A longer recording is cut at pauses, into cues of this length.
LONGEST_SECONDS, _CUE_SECONDS = 30, (4, 16)
_PAUSE_STEPS = 15
LEAST_MEAN_LOG_PROBABILITY = -0.6
MOST_WORDS_PER_SECOND = 7


class WhisperUnavailable(Exception):
    """Not a fault of one video, so it must not be listed as one."""


@cache
def _load(name: str) -> tuple[Any, Any]:
    try:
        import transformers
    except ImportError:
        raise WhisperUnavailable("it needs an extra. Install lipscribe[whisper].") from None
    transformers.logging.set_verbosity_error()
    try:
        processor = transformers.WhisperProcessor.from_pretrained(name)
        return processor, transformers.WhisperForConditionalGeneration.from_pretrained(name)
    except (OSError, ValueError):
        raise WhisperUnavailable("it could not be loaded. Give a hub name or a folder.") from None


class Heard(NamedTuple):
    cues: list[Cue]
    # What was heard with too little certainty to be a label.
    doubtful: list[Cue]
    is_whole: bool


def _stretches(path: Path) -> Iterator[tuple[int, Samples]]:
    """Each with its first sample. Only a short recording is left whole."""
    pieces, count, first = [np.zeros(0, np.int16)], 0, 0
    shortest, longest = (seconds * SAMPLE_RATE for seconds in _CUE_SECONDS)
    for piece in sound_pieces(path):
        pieces.append(piece)
        count += len(piece)
        while count > (longest + shortest if first else LONGEST_SECONDS * SAMPLE_RATE):
            held = np.concatenate(pieces)
            levels = np.convolve(
                loudness(held[shortest:longest]), np.hanning(_PAUSE_STEPS), "valid"
            )
            cut = shortest + int(levels.argmin() + _PAUSE_STEPS // 2) * LOUDNESS_STEP
            yield first, held[:cut]
            pieces, count, first = [held[cut:]], count - cut, first + cut
    yield first, np.concatenate(pieces)


def label_from_sound(path: Path, name: str) -> Heard:
    """An error if nothing is heard for sure."""
    cues, doubtful, first = list[Cue](), list[Cue](), 0
    for first, samples in _stretches(path):
        if has_speech(samples):
            text, is_sure = _transcribed(samples, name)
            cue = Cue(first / SAMPLE_RATE, (first + len(samples)) / SAMPLE_RATE, text)
            (cues if is_sure else doubtful).append(cue)
    if not cues:
        cause = (
            f"Whisper's label {doubtful[0].text[:80]!r} is doubtful"
            if doubtful
            else "has no speech in its sound"
        )
        raise LipscribeError(f"{path}: {cause}. Write its transcript yourself.")
    return Heard(cues, doubtful, is_whole=first == 0)


def _transcribed(samples: Samples, name: str) -> tuple[str, bool]:
    processor, model = _load(name)
    heard = processor(samples / 32768, sampling_rate=SAMPLE_RATE, return_tensors="pt")
    english = {"language": "en"} if model.generation_config.is_multilingual else {}
    result = model.generate(
        heard.input_features.to(model.dtype),
        max_new_tokens=200,
        return_dict_in_generate=True,
        output_scores=True,
        **english,
    )
    scores = model.compute_transition_scores(result.sequences, result.scores, normalize_logits=True)
    text = processor.decode(result.sequences[0], skip_special_tokens=True).strip()
    words = spoken_words(text)
    plausible = 0 < len(words) <= MOST_WORDS_PER_SECOND * len(samples) / SAMPLE_RATE
    # Whisper puts sounds that are not speech in brackets.
    is_speech = plausible and text[0] not in "[(*"
    return text, bool(is_speech and scores.mean() >= LEAST_MEAN_LOG_PROBABILITY)
