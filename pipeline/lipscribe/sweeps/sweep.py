"""Running or resuming a study, on one or more workers.

A study is one run in MLflow, found by a tag that holds its identity. That run's id names its
queue in Optuna, and each trial is a child of it.
"""

import json
import multiprocessing
import os
import shutil
import sys
import threading
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock

from lipscribe import layout
from lipscribe.corpora.manifest import read_manifest
from lipscribe.data.cropping import crop_corpus
from lipscribe.data.dataset import Dataset
from lipscribe.errors import LipscribeError
from lipscribe.layout import Project
from lipscribe.params import load_settings, write_settings
from lipscribe.project.upgrade import require_current
from lipscribe.settings import Settings
from lipscribe.sweeps.queue import TrialQueue
from lipscribe.sweeps.ranking import has_a_winner, winners
from lipscribe.sweeps.study_file import Study, is_repeat, read_study
from lipscribe.sweeps.summary import summarise
from lipscribe.sweeps.trials import Trials
from lipscribe.tracking.runs import describe_data, run_params, tracked
from lipscribe.tracking.store import Store, open_store
from lipscribe.training.hardware import keep_to_allowed_cores


def _with_other_crops(data: Dataset, settings: Settings) -> Dataset:
    """A study of another crop keeps its own store, and leaves the pipeline's alone."""
    project, wanted = settings.project, settings.crop
    crops = project.cache / f"crops-{wanted.region}-{wanted.detector}-{data.crops.digest}"
    with FileLock(f"{crops}.lock"):
        if not crops.exists():
            used = set(data.tables.ids)
            recordings = [r for r in read_manifest(project / layout.MANIFEST) if r.id in used]
            if reasons := list(crop_corpus(recordings, settings, crops).skipped.values()):
                shutil.rmtree(crops)
                raise LipscribeError(f"{reasons[0]} Or set this crop in params.yaml instead.")
    return Dataset.load(project, crops)


def _open(project: Project, path: Path, overrides: dict[str, Any]) -> tuple[Study, Dataset]:
    require_current(project)
    settings = load_settings(project)
    study, data = read_study(path, settings, overrides), Dataset.load(project)
    if study.settings.crop != settings.crop:
        data = _with_other_crops(data, study.settings)
    if lacking := study.recipe.training.lacking(data):
        raise LipscribeError(f"{path}: {lacking}. Use other videos.")
    return study.for_data(data), data


def _runs_of(store: Store, identity: str) -> list[str]:
    """The earliest first."""
    found = store.client.search_runs([store.experiment], f"tags.study = '{identity}'")
    return [run.info.run_id for run in reversed(found)]


def _parent_run(store: Store, name: str, identity: str) -> str:
    """Of hosts that each make one at once, all take the earliest."""
    if found := _runs_of(store, identity):
        return found[0]
    own = store.client.create_run(store.experiment, None, {"study": identity}, name).info.run_id
    if (earliest := _runs_of(store, identity)[0]) != own:
        store.client.delete_run(own)
    return earliest


def _work(trials: Trials, url: str | None, slots: int) -> None:
    TrialQueue(trials.study, trials.store, trials.parent, url).work(trials.run, slots)


def _worker(
    study: Study, data: Dataset, parent: str, url: str | None, slots: int, cores: int
) -> None:
    def follow_parent() -> None:
        if starter := multiprocessing.parent_process():
            starter.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
    torch.set_num_threads(cores)
    try:
        _work(Trials(study, data, open_store(data.project), parent), url, slots)
    except (LipscribeError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(1)


def _work_together(trials: Trials, url: str | None, slots: int, workers: int) -> None:
    """This process is one of the workers, and trains while the others start."""
    keep_to_allowed_cores()
    threads = torch.get_num_threads()
    task = (trials.study, trials.data, trials.parent, url, slots, max(1, threads // workers))
    spawn = multiprocessing.get_context("spawn")
    others = [spawn.Process(target=_worker, args=task) for _ in range(workers - 1)]
    try:
        for process in others:
            process.start()
        torch.set_num_threads(task[-1])
        _work(trials, url, slots)
        for process in others:
            process.join()
    finally:
        torch.set_num_threads(threads)
        for process in (process for process in others if process.is_alive()):
            process.kill()
    if any(process.exitcode for process in others):
        raise LipscribeError(
            f"{trials.study.name}: a worker stopped, perhaps for memory. Run it again to resume."
        )


def run_sweep(
    project: Project,
    path: Path,
    count: int | None = None,
    workers: int = 1,
    url: str | None = None,
    overrides: dict[str, Any] | None = None,
) -> None:
    (study, data), store = _open(project, path, overrides or {}), open_store(project)
    parent, plan = _parent_run(store, study.name, study.identity(data)), study.plan(count)
    tags = {"study_file": study.name, "overrides": json.dumps(overrides or {})}
    tags |= {"recipe": study.recipe.name, "varied": " ".join(study.space), "sweep": parent}
    with tracked(store, study.name, tags, resume=parent) as run:
        describe_data(run, data)
        recipe, trials = study.recipe, Trials(study, data, store, parent)
        varied = {key.removeprefix(f"{recipe.section}.") for key in study.space}
        params = run_params(study.settings, recipe.section, *recipe.scored_with)
        # Hardware may change from one sitting to the next, and a run's params may not.
        run.log_params(
            {k: v for k, v in params.items() if k not in varied and "hardware." not in k}
        )
        run.log_files(path)
        run.flush()
        queue = TrialQueue(study, store, parent, url)
        queue.fill(plan)
        _work_together(trials, url, len(plan), workers)
        found = list(queue.trials().values())
        if len(found) < len(plan) or not all(trial.state.is_finished() for trial in found):
            print("Other workers still hold trials; the last to finish writes the summary.")
        else:
            summarise(trials, found, run)


def _swept_with(store: Store, name: str) -> list[dict[str, Any]]:
    """The `--set` values of each sweep of this file, the latest first."""
    runs = store.client.search_runs([store.experiment], "tags.study_file LIKE '%'")
    return [json.loads(r.data.tags["overrides"]) for r in runs if r.data.tags["study_file"] == name]


def adopt_best(
    project: Project, path: Path, url: str | None, overrides: dict[str, Any]
) -> dict[str, Any]:
    """Write the best values into params.yaml; if nothing varies, the study's own."""
    study = read_study(path, load_settings(project), overrides)
    changes = _best_values(project, path, url, overrides) if study.space else study.fixed
    write_settings(project, changes)
    return changes


def _best_values(
    project: Project, path: Path, url: str | None, given: dict[str, Any]
) -> dict[str, Any]:
    store = open_store(project)
    earlier = _swept_with(store, path.stem)
    for overrides in [given] if given else earlier:
        study, data = _open(project, path, overrides)
        if not has_a_winner(study):
            raise LipscribeError(f"{path}: compares no settings, so it has none to adopt.")
        for parent in _runs_of(store, study.identity(data))[:1]:
            if best := winners(
                study, list(TrialQueue(study, store, parent, url).trials().values())
            ):
                for key, value in ({} if given else overrides).items():
                    print(f"From the sweep with --set {key}={value}")
                chosen = best[0].params.items()
                return {k: v for k, v in chosen if not (k.startswith("subset.") or is_repeat(k))}
    cause = (
        "its data, code or settings have changed since it was swept"
        if earlier
        else "no trial of it has finished"
    )
    raise LipscribeError(f"{path}: {cause}. Sweep it first.")
