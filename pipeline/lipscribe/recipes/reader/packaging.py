"""From trained weights to a model folder that reads on its own."""

import shutil
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from msgspec.structs import replace

from lipscribe.data.dataset import Dataset, Part
from lipscribe.evaluation.readings import Readings
from lipscribe.files import write_text
from lipscribe.phonetics.dictionary import format_lexicon, pronunciations
from lipscribe.provenance import read_trained_on, write_trained_on
from lipscribe.reading import model_folder
from lipscribe.reading.framewise.calibration import usual_calibration
from lipscribe.reading.framewise.folder import ModelInfo, write_info
from lipscribe.reading.framewise.reader import TrainedReader
from lipscribe.reading.model_folder import WEIGHTS
from lipscribe.recipes.reader.calibration import calibrate, save, usual_frames, validation_videos
from lipscribe.recipes.reader.damage import Said
from lipscribe.recipes.reader.language import write_corpus_language, write_language
from lipscribe.recipes.reader.lip_times import with_lip_times
from lipscribe.recipes.reader.network import SentenceReader
from lipscribe.recipes.reader.scorer import ReaderScorer
from lipscribe.recipes.reader.settings import ReaderSettings
from lipscribe.recipes.reader.starting import starting_model
from lipscribe.settings import Settings
from lipscribe.training.weights import save_weights, to_onnx

_CARD = """# lipscribe reader

Reads silent video of a face from the front: `lipscribe transcribe VIDEO --model THIS_FOLDER`.

| | |
| --- | --- |
| Trained on | {videos} videos of the corpus {corpus}; {origin} |
| Speakers | {speakers} |
| What may be said | `{language}`, with the pronunciations in `dictionary.txt` |
| Validation | Split by {split}, and read in the corpus's own language |
| Word error | {wer:.1%}, counting withheld words as errors; {guessed:.1%} at its best guess |

It reads faces that it was not trained on badly, and only the sentences that `{language}` allows.
It marks speech that fits badly as unreadable, but it can still show a wrong word, above all
one that looks like the right one. Do not rely on it where a wrong word does harm.
"""


def read_part(reader: TrainedReader, data: Dataset, part: Part) -> Readings:
    videos = data.transcribed(part)
    return Readings(videos, [reader.read_crops(data.crops_of(v), best_guess=True) for v in videos])


def in_corpus_language(folder: Path, data: Dataset) -> TrainedReader:
    with TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        return TrainedReader(folder, write_corpus_language(data, Path(scratch)))


def package_reader(
    network: SentenceReader, data: Dataset, settings: Settings, folder: Path
) -> Readings:
    """Gives what it makes of the validation videos, in the corpus's own language."""
    start = starting_model(data, settings)
    data = with_lip_times(data, start)
    chosen, own = ReaderSettings.of(settings), data.corpus.lexicon(data.project)
    scorer, detector = ReaderScorer(network, data, chosen.prior_weight), data.crops.detector
    language = write_language(data, settings.language, folder)
    # CMUdict comes with lipscribe, so a user's copy of it need not come with the model.
    lexicon = {word: said for word, said in own.items() if said != pronunciations(word, {})}
    lexicon |= language.search(own, scorer.units).lexicon
    write_text(folder / model_folder.DICTIONARY, format_lexicon(lexicon))
    save_weights(network, folder / WEIGHTS)
    example = torch.zeros(8, *data.crops.frames.shape[1:], dtype=torch.uint8)
    (folder / model_folder.NETWORK).write_bytes(to_onnx(scorer, example, "crops"))
    if detector.weights:
        shutil.copyfile(detector.weights, folder / model_folder.DETECTOR)
    seen = (video.digest for video in data.utterances("train"))
    write_trained_on(folder, {*seen, *(read_trained_on(start) if start else ())})
    frames = usual_frames(data, network.shape.words)
    info = ModelInfo(
        region=data.crops.region,
        detector=detector.name,
        units=scorer.units,
        past=network.past,
        ahead=network.ahead,
        shape=network.shape._asdict(),
        language_order=language.order,
        language_weight=language.weight,
        calibration=replace(usual_calibration(), usual_frames=frames),
        synthetic=data.corpus.synthetic,
    )
    write_info(folder, info)
    reader = in_corpus_language(folder, data)
    videos = [Said.of(video, data.crops_of(video)) for video in validation_videos(data)]
    save(reader, calibrate(reader, videos, frames, settings.withholding.false_words))
    readings = read_part(reader, data, "val")
    write_text(folder / model_folder.CARD, _card(data, start, language.path.name, readings))
    return readings


def _card(data: Dataset, start: Path | None, language: str, validation: Readings) -> str:
    return _CARD.format(
        videos=len(data.split.train),
        corpus=data.corpus.title,
        origin=f"adapted from {start.name}" if start else "from scratch",
        speakers=", ".join(data.speakers("train")),
        language=language,
        split=data.split.by,
        wer=validation.shown.rate,
        guessed=validation.guessed.rate,
    )
