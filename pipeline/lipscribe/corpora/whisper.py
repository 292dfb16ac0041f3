"""Labels from sound, by Whisper, for recordings that came without a transcript."""

from functools import cache
from pathlib import Path
from typing import Any

from lipscribe.errors import LipscribeError
from lipscribe.phonetics.spelling import spoken_words
from lipscribe.video.decode import SAMPLE_RATE, sound

LONGEST_SECONDS = 30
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


def label_from_sound(path: Path, name: str) -> list[str]:
    """The words that Whisper hears. A doubtful result is an error."""
    remedy = "Write its transcript yourself."
    samples = sound(path)
    if samples is None or len(samples) > LONGEST_SECONDS * SAMPLE_RATE:
        raise LipscribeError(f"{path}: has no sound, or over {LONGEST_SECONDS} s of it. {remedy}")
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
    if not plausible or text[0] in "[(*" or scores.mean() < LEAST_MEAN_LOG_PROBABILITY:
        raise LipscribeError(f"{path}: Whisper's label {text[:80]!r} is doubtful. {remedy}")
    return words
