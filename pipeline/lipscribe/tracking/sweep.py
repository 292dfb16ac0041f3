"""Running or resuming a study, on one or more workers."""

import multiprocessing
import os
import shutil
import threading
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from pathlib import Path
from typing import Any

import mlflow
import optuna
import torch
from filelock import FileLock
from optuna.trial import TrialState

from lipscribe import layout
from lipscribe.clips.cropping import crop_corpus
from lipscribe.clips.dataset import Dataset
from lipscribe.corpora.manifest import read_manifest
from lipscribe.errors import LipscribeError
from lipscribe.settings import load_settings, write_settings
from lipscribe.tracking import ledger as ledgers
from lipscribe.tracking.runs import run_name, tracked
from lipscribe.tracking.store import fail_if_running, open_store
from lipscribe.tracking.study_file import Study, read_study
from lipscribe.tracking.summary import best_trial, summarise
from lipscribe.tracking.trials import label, run_trial


def _open(path: Path, overrides: dict[str, Any]) -> tuple[Study, Dataset, Path]:
    settings = load_settings()
    study, data = read_study(path, settings, overrides), Dataset.load()
    crops, wanted = layout.CROPS, study.settings.crop
    if wanted != settings.crop:
        # A study of another crop keeps its own store, and leaves the pipeline's alone.
        crops = layout.CACHE / f"crops-{wanted.region}-{wanted.detector}-{data.files_digest}"
        with FileLock(f"{crops}.lock"):
            used = {utterance.id for utterance in data.utterances}
            if not crops.exists():
                recordings = [r for r in read_manifest(layout.MANIFEST) if r.id in used]
                if reasons := list(crop_corpus(recordings, study.settings, crops).skipped.values()):
                    shutil.rmtree(crops)
                    raise LipscribeError(f"{reasons[0]} Or set this crop in params.yaml instead.")
        data = Dataset.load(crops)
    if study.file.network == "stcnn" and not data.has_phoneme_times:
        raise LipscribeError(f"{path}: the STCNN needs phoneme times. Use videos with sound.")
    return study.for_data(data), data, crops


def _work(study: Study, data: Dataset, url: str | None, parent: str, slots: int) -> None:
    ledger = ledgers.open_ledger(study, study.storage_name(data), url)

    def objective(trial: optuna.Trial) -> float:
        slot = trial.user_attrs.get("slot", -1)
        owner = ledgers.counted_trials(ledger).get(slot)
        if owner is None or owner.number != trial.number or slot >= slots:
            raise _NotOwed  # Two workers reached for one slot.
        ledgers.reseed(ledger, trial, getattr(study.settings, study.section).seed)
        try:
            return run_trial(study, data, parent, trial)
        except optuna.TrialPruned:
            print(f"{slot:02} {label(trial.params)}: pruned", flush=True)
            raise
        except Exception as error:
            if "error" not in trial.user_attrs:
                raise
            print(f"{slot:02} {label(trial.params)}: failed: {error}", flush=True)
            return float("nan")  # Optuna marks the trial as failed, and the study goes on.

    while ledger.get_trials(deepcopy=False, states=[TrialState.WAITING]):
        ledger.optimize(objective, n_trials=1, catch=_NotOwed)


class _NotOwed(Exception):
    pass


def _worker(
    study: Study, crops: Path, url: str | None, parent: str, slots: int, cores: int
) -> None:
    def follow_parent() -> None:
        if starter := multiprocessing.parent_process():
            starter.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
    torch.set_num_threads(cores)
    open_store()
    _work(study, Dataset.load(crops), url, parent, slots)


def _parent_run(experiment: str, study_hash: str) -> str:
    """The study's run. Of hosts that each make one at once, all take the earliest."""
    client = mlflow.MlflowClient()
    find = partial(client.search_runs, [experiment], f"tags.study = '{study_hash}'")
    own = None if find() else client.create_run(experiment, tags={"study": study_hash})
    earliest = find()[-1].info.run_id
    if own and own.info.run_id != earliest:
        client.delete_run(own.info.run_id)
    return str(earliest)


def run_sweep(
    path: Path, trials: int | None, workers: int, url: str | None, overrides: dict[str, Any]
) -> None:
    study, data, crops = _open(path, overrides)
    experiment = open_store()
    name, plan = study.storage_name(data), study.plan(trials)
    ledger = ledgers.open_ledger(study, name, url)
    ledgers.bury_dead_trials(ledger)
    ledgers.queue_missing(ledger, plan)
    resume = _parent_run(experiment, name.rpartition("-")[2])
    with tracked(run_name(study.name, data), data, {}, resume=resume) as parent:
        mlflow.log_artifact(str(path))
        if workers == 1:
            _work(study, data, url, parent, len(plan))
        else:
            cores = max(1, torch.get_num_threads() // workers)
            with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
                task = (study, crops, url, parent, len(plan), cores)
                try:
                    for future in [pool.submit(_worker, *task) for _ in range(workers)]:
                        future.result()
                except BrokenProcessPool:
                    raise LipscribeError(
                        f"{path}: a worker was killed, perhaps for memory. Run it again to resume."
                    ) from None
        found = list(ledgers.counted_trials(ledger).values())
        if len(found) < len(plan) or not all(trial.state.is_finished() for trial in found):
            print("Other workers still hold trials; the last to finish writes the summary.")
        else:
            orphans = f"tags.mlflow.parentRunId = '{parent}' and attributes.status = 'RUNNING'"
            for orphan in mlflow.search_runs(filter_string=orphans, output_format="list"):
                fail_if_running(orphan.info.run_id)
            summarise(study, data, ledger, found)


def adopt_best(path: Path, url: str | None, overrides: dict[str, Any]) -> dict[str, Any]:
    """Write the best trial's values into params.yaml; if nothing varies, the study's own."""
    study = read_study(path, load_settings(), overrides)
    changes = dict(study.fixed)
    if study.space:
        study, data, _ = _open(path, overrides)
        ledger = ledgers.open_ledger(study, study.storage_name(data), url)
        winner = best_trial(study, list(ledgers.counted_trials(ledger).values()))
        if winner is None:
            raise LipscribeError(
                f"{path}: has no finished trial for today's data and settings. Sweep it first."
            )
        changes = {key: v for key, v in winner.params.items() if not key.startswith("subset.")}
    write_settings(layout.PARAMS, changes)
    return changes
