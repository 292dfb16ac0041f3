"""The `lipscribe` command. Each command imports what it needs, so that all of them start fast."""

import json
import math
import re
import signal
import sys
import warnings
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

import lipscribe
from lipscribe import layout
from lipscribe.errors import LipscribeError, Terminated
from lipscribe.layout import Project

app = typer.Typer(
    help="Train a lip reader, and turn silent video into text.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

StudyPath = Annotated[Path, Argument(metavar="FILE", help="A file of experiments/.")]
Storage = Annotated[
    str | None,
    Option(envvar="LIPSCRIBE_STORAGE", help="A PostgreSQL URL, to share the study between hosts."),
]
Overrides = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting, such as train.epochs=5."),
]
Model = Annotated[Path, Option(help="The model folder, base or auto-avsr.")]
Grammar = Annotated[Path | None, Option(help="Read only what this JSGF grammar allows.")]
Phrases = Annotated[Path | None, Option(help="Read only these phrases, one a line.")]
LanguageModel = Annotated[Path | None, Option(help="An ARPA model, or text to build one from.")]
Pronunciations = Annotated[Path | None, Option(help="Words for the dictionary.")]
Words = Annotated[Path | None, Option(help="Names and terms to favour, one on a line.")]
Cropped = Annotated[bool, Option("--cropped", help="The videos are already mouth crops.")]
Labelled = Annotated[Path, Argument(help="Videos with transcripts, in the `folder` layout.")]
Sound = Annotated[bool, Option("--sound", help="Use the sound as well as the lips.")]
Port = Annotated[
    int | None,
    Option(min=1, max=65535, help="By default the usual port, or the next free one."),
]
Browser = Annotated[bool, Option(help="Open the page in a browser.")]


def _say(message: object) -> None:
    print(message, file=sys.stderr)


def _seconds(time: str) -> float:
    if not re.fullmatch(r"(\d+:){0,2}\d+([.,]\d+)?", time):
        raise LipscribeError(f"{time!r} is not a time. Write it like 90, 1:30 or 0:01:30.5.")
    parts = reversed(time.replace(",", ".").split(":"))
    return sum(float(part) * 60**place for place, part in enumerate(parts))


def _overrides(pairs: list[str] | None) -> dict[str, Any]:
    from lipscribe.settings import parse_override

    return dict(map(parse_override, pairs or []))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"lipscribe {lipscribe.__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    corpus: Annotated[
        str | None,
        Option(help="demo, grid, vidtimit, lrs or folder. By default demo, or folder with --root."),
    ] = None,
    root: Annotated[
        Path | None, Option(help="Where the videos are. Without it, grid and vidtimit are fetched.")
    ] = None,
) -> None:
    """Make a project folder that is ready for `dvc repro`, or upgrade one."""
    from lipscribe.project.init import init_project

    kept, old_pipeline = init_project(folder, corpus, root)
    if old_pipeline:
        print(f"Upgraded. The old dvc.yaml is kept as {old_pipeline}.")
    elif kept:
        print(f"Left as they were: {', '.join(map(str, kept))}")
    first = "`lipscribe studio` to record, then " if corpus == "folder" and not root else ""
    print(f"{folder} is ready. In it, run {first}`dvc repro`.")


@app.command()
def transcribe(
    videos: Annotated[list[Path], Argument(metavar="VIDEO...", help="Files, or folders of them.")],
    model: Model = layout.READER,
    form: Annotated[
        Literal["txt", "json", "srt", "vtt"], Option("--format", case_sensitive=False)
    ] = "txt",
    output: Annotated[
        Path | None, Option(help="Write a file for each video in this folder.")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace files in --output.")] = False,
    start: Annotated[str | None, Option(help="Read from this time, such as 90 or 1:30.")] = None,
    end: Annotated[str | None, Option(help="Read until this time.")] = None,
    grammar: Grammar = None,
    phrases: Phrases = None,
    lm: LanguageModel = None,
    pronunciations: Pronunciations = None,
    words: Words = None,
    best_guess: Annotated[
        bool, Option("--best-guess", help="Withhold nothing, though it may be wrong.")
    ] = False,
    sound: Sound = False,
    cropped: Cropped = False,
    face: Annotated[
        int | None,
        Option(min=1, help="Which face, counting from the left. By default the largest."),
    ] = None,
) -> None:
    """Read the lips in videos."""
    from lipscribe.reading.many import find_videos, output_paths, transcribe_all
    from lipscribe.reading.reader import Reader

    found = find_videos(videos)
    if form in ("srt", "vtt") and len(found) > 1 and not output:
        raise LipscribeError(f"{len(found)} videos need a subtitle file each. Add --output DIR.")
    targets = output_paths(found, output, form, overwrite) if output else {}
    language = {"grammar": grammar, "phrases": phrases, "lm": lm, "pronunciations": pronunciations}
    failed = False
    load = partial(Reader.load, model, words=words, **language)
    for result in transcribe_all(
        load,
        found,
        face=face,
        best_guess=best_guess,
        sound=sound,
        cropped=cropped,
        start=_seconds(start or "0"),
        end=_seconds(end) if end else math.inf,
    ):
        if isinstance(result, str):
            _say(f"Error: {result}")
            failed = True
            continue
        if result.faces > 1 and not face:
            _say(f"{result.video}: shows {result.faces} faces; one was read. Choose with --face.")
        if result.heard and form != "json":
            _say(
                f"{result.video}: {len(result.heard)} of its words were heard, and the lips do not "
                "confirm them. --format json marks which."
            )
        for since, until in result.unread:
            _say(
                f"{result.video}: {since:.1f} to {until:.1f} s was not read: no face there is "
                "clearly the same person's. Read it with --start and --end."
            )
        if output:
            result.save(targets[Path(result.video)], form)
        else:
            name = f"{result.video}\t" if form == "txt" and len(found) > 1 else ""
            print(name + result.render(form), end="", flush=True)
    raise typer.Exit(failed)


@app.command()
def teach(
    folder: Annotated[Path, Argument(help="Takes with transcripts, in the `folder` layout.")],
    output: Annotated[Path, Option(help="The model folder to make, or to bring up to date.")],
) -> None:
    """Make a model of your own phrases from a few takes of each, in seconds."""
    from lipscribe.storage.privacy import write_for_the_owner_alone
    from lipscribe.threads import use_one_thread_per_task

    use_one_thread_per_task()
    write_for_the_owner_alone()
    lesson = lipscribe.teach(folder, output)
    for reason in lesson.skipped.values():
        _say(f"Skipped {reason}")
    takes = sum(lesson.phrases.values())
    print(f"{output} reads {len(lesson.phrases)} phrases, from {takes} takes ({lesson.new} new).")
    for one, other in lesson.alike:
        print(f"{one!r} and {other!r} look alike on the lips. Reword one, or add takes of both.")
    for video in lesson.odd:
        print(f"{video}: is unlike the other takes of its phrase. Watch it, or record it again.")


@app.command()
def evaluate(
    folder: Labelled,
    model: Annotated[
        list[Path] | None, Option(help="The model folder. Give two to compare them.")
    ] = None,
    form: Annotated[Literal["txt", "json"], Option("--format", case_sensitive=False)] = "txt",
    grammar: Grammar = None,
    phrases: Phrases = None,
    lm: LanguageModel = None,
    pronunciations: Pronunciations = None,
    words: Words = None,
    sound: Sound = False,
    cropped: Cropped = False,
) -> None:
    """Score a model on labelled videos."""
    from lipscribe.evaluation.labelled_videos import as_text

    language = {"grammar": grammar, "phrases": phrases, "lm": lm, "pronunciations": pronunciations}
    result = lipscribe.evaluate(
        folder, model or layout.READER, sound=sound, cropped=cropped, words=words, **language
    )
    print(json.dumps(result, indent=2) if form == "json" else as_text(result))


@app.command()
def calibrate(
    folder: Labelled,
    model: Model = layout.READER,
    false_words: Annotated[
        float | None,
        Option(min=0, max=0.5, help="The share of the shown words that may be false: 0.035."),
    ] = None,
    cropped: Cropped = False,
) -> None:
    """Fit a model's confidence, and so which words it withholds, on labelled videos."""
    from lipscribe import calibrating
    from lipscribe.settings import WithholdingSettings
    from lipscribe.threads import use_one_thread_per_task

    use_one_thread_per_task()
    rate = WithholdingSettings().false_words if false_words is None else false_words
    _, words, shown, false = calibrating.calibrate(folder, model, rate, cropped)
    print(f"{model} now shows {shown} of the {words} words that it reads there, {false} falsely.")
    print("It was fitted to these videos, so score it on others with `lipscribe evaluate`.")


@app.command()
def convert(
    checkpoint: Annotated[Path, Argument(help="A .pth file, or a folder with model.pth.")],
    output: Annotated[Path, Option(help="The model folder to make.")],
    lm: Annotated[
        Path | None, Option(help="The language model's checkpoint. By default `lm`, beside it.")
    ] = None,
    language: Annotated[
        str | None, Option(help="Such as es. By default it is told by the model's letters.")
    ] = None,
    beam: Annotated[
        int | None, Option(min=1, max=500, help="By default the authors', for the language.")
    ] = None,
) -> None:
    """Make a model folder from a published Auto-AVSR checkpoint."""
    from lipscribe.recipes.conformer import conversion

    info = conversion.convert(checkpoint, output, lm, language, beam)
    weight = info.search.language_weight
    helped = f"a language model at weight {weight}" if info.shape.language else "no language model"
    print(
        f"{output} reads the language {info.language}, with beam {info.search.beam} and {helped}."
    )


@app.command()
def studio(
    port: Port = None,
    model: Annotated[
        Path | None, Option(help="Read with this model folder, base or auto-avsr.")
    ] = None,
    browser: Browser = True,
) -> None:
    """Teach it your phrases, and have them read and spoken, in a browser."""
    try:
        from lipscribe.studio.server import serve_studio
    except ModuleNotFoundError as error:
        raise LipscribeError(f"studio needs {error.name}. Install lipscribe[studio].") from None
    serve_studio(Project.here(), port, model, browser)


@app.command()
def sweep(
    file: StudyPath,
    trials: Annotated[int | None, Option(min=1, help="How many, counting finished ones.")] = None,
    workers: Annotated[int, Option(min=1, max=256, help="How many train at once.")] = 1,
    storage: Storage = None,
    overrides: Overrides = None,
) -> None:
    """Run or resume a search or a study."""
    from lipscribe.sweeps.sweep import run_sweep

    run_sweep(Project.here(), file, trials, workers, storage, _overrides(overrides))


@app.command()
def adopt(file: StudyPath, storage: Storage = None, overrides: Overrides = None) -> None:
    """Write a study's best settings into params.yaml."""
    from lipscribe.sweeps.sweep import adopt_best

    for key, value in adopt_best(Project.here(), file, storage, _overrides(overrides)).items():
        print(f"{key}: {value}")
    print(f"Written to {layout.PARAMS}. Run `dvc repro` to train with them.")


@app.command()
def dashboard(port: Port = None, browser: Browser = True) -> None:
    """Browse this project's runs in MLflow."""
    from lipscribe.tracking.dashboard import serve_dashboard

    serve_dashboard(Project.here(), port, browser)


@app.command(hidden=True)
def stage(name: str) -> None:
    """Run one stage of dvc.yaml."""
    from lipscribe.params import load_settings
    from lipscribe.project.upgrade import require_current
    from lipscribe.recipes.catalogue import RECIPES
    from lipscribe.stages.fingerprint import write_fingerprints

    require_current(project := Project.here())
    settings = load_settings(project)
    # Under --single-item, `fingerprint` has not run, and DVC would record inputs that are stale.
    write_fingerprints(settings, only=name)
    if trains := [recipe for recipe in RECIPES.values() if recipe.stage == name]:
        import_module("lipscribe.stages.train").run(settings, *trains)
    else:
        import_module(f"lipscribe.stages.{name}").run(settings)


def _terminate(*_: object) -> None:
    raise Terminated


def main() -> None:
    signal.signal(signal.SIGTERM, _terminate)
    # Closing the terminal stops a command in good order, unless `nohup` has said otherwise.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]  # Pipes on Windows.
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        app()
    except LipscribeError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {where}{error.strerror or error}. Put that right, and run this again.")
