"""From trained weights to a model folder that reads on its own."""

import shutil
from pathlib import Path

import torch

from lipscribe.clips.dataset import Dataset, Part
from lipscribe.clips.utterances import Utterance
from lipscribe.errors import LipscribeError
from lipscribe.files import atomic, write_text
from lipscribe.language.search import FLOOR
from lipscribe.networks.sentence_reader import AHEAD, PAST, SentenceReader
from lipscribe.networks.weights import WEIGHTS, save_weights, to_onnx
from lipscribe.phonetics.dictionary import format_lexicon
from lipscribe.reading import model_folder
from lipscribe.reading.model_folder import ModelInfo, write_info
from lipscribe.reading.reader import Reader
from lipscribe.settings import Settings
from lipscribe.training.calibration import Calibration, calibrate
from lipscribe.training.project_language import write_language
from lipscribe.training.scorers import ReaderScorer
from lipscribe.training.word_errors import WordErrors
from lipscribe.video.crop import Crop

_CARD = """# lipscribe reader

Reads silent video of a face from the front: `lipscribe transcribe VIDEO --model THIS_FOLDER`.

| | |
| --- | --- |
| Trained on | {videos} videos of the corpus {corpus}; {origin} |
| Speakers | {speakers} |
| What may be said | `{language}`, with the pronunciations in `dictionary.txt` |
| Word error on validation videos, split by {split} | {wer:.1%}, counting withheld words as errors |
| Validation cases shown as words | {shown} |

It reads faces that it was not trained on badly, and only the sentences that `{language}` allows.
It marks speech that fits badly as unreadable, but it can still show a wrong word, above all
one that looks like the right one. Do not rely on it where a wrong word does harm.
"""


def worded_videos(data: Dataset, part: Part) -> list[Utterance]:
    if videos := [video for video in data.videos(part) if video.words]:
        return videos
    raise LipscribeError(f"No {part} video has a transcript. Add a .txt beside each .phn file.")


def read_videos(reader: Reader, data: Dataset, part: Part) -> WordErrors:
    """Exactly as `transcribe` reads them, cutting and withholding included."""
    videos, read = worded_videos(data, part), []
    for video in videos:
        crops = (Crop(*numbered) for numbered in enumerate(data.crops[video.id]))
        read.append(" ".join(s.text for s in reader.stream().read(crops) if s.readable))
    return WordErrors(videos, read)


def best_guesses(reader: Reader, data: Dataset, part: Part) -> WordErrors:
    """One sentence for each video, with nothing withheld."""
    videos = worded_videos(data, part)
    return WordErrors(
        videos, [reader.search.decode(reader.scores(data.crops[v.id])).text for v in videos]
    )


def export_reader(scorer: ReaderScorer, data: Dataset) -> bytes:
    return to_onnx(scorer, torch.zeros(8, *data.crops.frames.shape[1:], dtype=torch.uint8), "crops")


def package_reader(
    network: SentenceReader, data: Dataset, settings: Settings, target: Path
) -> None:
    scorer, detector = ReaderScorer(network, data), data.crops.detector
    with atomic(target) as folder:
        folder.mkdir()
        language = write_language(data, settings.language, folder)
        own = data.corpus.lexicon()
        lexicon = own | language.search(own, scorer.units).lexicon
        write_text(folder / model_folder.DICTIONARY, format_lexicon(lexicon))
        save_weights(network, folder / WEIGHTS)
        (folder / model_folder.NETWORK).write_bytes(export_reader(scorer, data))
        if detector.weights:
            shutil.copyfile(detector.weights, folder / model_folder.DETECTOR)
        info = ModelInfo(
            region=data.crops.region,
            detector=detector.name,
            units=scorer.units,
            past=PAST,
            ahead=AHEAD,
            shape=network.shape._asdict(),
            language_order=language.order,
            language_weight=language.weight,
            most_misfit=FLOOR,
            synthetic=data.corpus.synthetic,
        )
        write_info(folder, info)
        reader = Reader.load(folder)
        videos = worded_videos(data, "val")
        calibration = calibrate(videos, data.crops.__getitem__, reader.scores, reader.search)
        reader.info = info._replace(most_misfit=calibration.most_misfit)
        write_info(folder, reader.info)
        wer = read_videos(reader, data, "val").rate
        card = _card(data, settings, language.path.name, calibration, wer)
        write_text(folder / model_folder.CARD, card)


def _card(data: Dataset, settings: Settings, language: str, found: Calibration, wer: float) -> str:
    start = settings.reader.start_from.name
    return _CARD.format(
        videos=len(data.split.train),
        corpus=data.corpus.title,
        origin="from scratch" if start == "scratch" else f"adapted from {start}",
        speakers=", ".join(data.speakers("train")),
        language=language,
        split=data.split.by,
        wer=wer,
        shown=", ".join(f"{name} {share:.0%}" for name, share in found.shown.items()),
    )
