"""`lipscribe.evaluate`: score a model on labelled videos, and log that when in a project."""

from collections.abc import Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from lipscribe import layout
from lipscribe.errors import LipscribeError
from lipscribe.evaluation.labelled_videos import difference, headline, labelled_videos, read_videos
from lipscribe.evaluation.numbers import numbers_in
from lipscribe.files import digest_of
from lipscribe.layout import Project
from lipscribe.reading import published
from lipscribe.reading.model_folder import BASE, is_taught, named
from lipscribe.reading.reader import File, Reader


def evaluate(
    folder: File,
    model: File | Sequence[File] = layout.READER,
    *,
    sound: bool = False,
    cropped: bool = False,
    **language: File | None,
) -> dict[str, Any]:
    """The figures of `sentences.reader` in reports/metrics.json, with `errors` and `skipped`.

    Given two models, `models` holds each one's figures, and `difference` compares them.
    `language` is as for `Reader.load`, and `cropped` as for `Reader.transcribe`.
    """
    models = list(map(named, [model] if isinstance(model, str | PathLike) else model))
    if len(models) not in (1, 2):
        raise LipscribeError(f"{len(models)} models were given. Give one, or two to compare.")
    readers = [Reader.load(path, **language) for path in models]
    for reader in readers if sound else ():
        reader.require_listener()
    for reader in readers if cropped else ():
        reader.cropper_of_crops()
    videos, skipped = labelled_videos(Path(folder), models)
    readings, results = [], []
    for path, reader in zip(models, readers, strict=True):
        said = [video.as_taught(reader) for video in videos] if is_taught(path) else videos
        # Other processes open the model for themselves, but a large one is never copied.
        load = (
            partial(_itself, reader) if reader.is_large else partial(Reader.load, path, **language)
        )
        found, failed = read_videos(load, said, sound=sound, cropped=cropped)
        about = {
            "model": {BASE: "base", published.home(): published.NAME}.get(path, str(path)),
            "synthetic": reader.synthetic,
            "checked": reader.is_checked,
            "sound": sound,
        }
        readings.append(found)
        results.append(
            about | found.figures() | {"errors": found.shown.listing(), "failed": failed}
        )
    if layout.PIPELINE.exists() and layout.PARAMS.exists():
        for figures in results:
            _log(Project.here(), Path(folder), digest_of(videos), figures, language)
    if len(results) == 1:
        return results[0] | {"skipped": skipped}
    return {"models": results, "difference": difference(*readings), "skipped": skipped}


def _itself(reader: Reader) -> Reader:
    return reader


def _log(project: Project, folder: Path, contents: str, figures: dict, language: dict) -> None:
    import pandas as pd

    from lipscribe.tracking.runs import tracked
    from lipscribe.tracking.store import open_store

    name = folder.resolve().name
    with tracked(open_store(project), f"evaluate {name}") as run:
        run.log_dataset(name, contents)
        run.log_params(
            {key: figures[key] for key in ("model", "sound")}
            | {k: v for k, v in language.items() if v}
        )
        numbers = {key: value for key, value in figures.items() if key not in ("errors", "failed")}
        run.log_metrics(numbers_in(numbers, "test"))
        run.describe("\n".join(headline(figures)))
        if figures["errors"]:
            run.log_table("word_errors.json", pd.DataFrame(figures["errors"]))
