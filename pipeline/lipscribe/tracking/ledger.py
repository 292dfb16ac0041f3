"""A study's trials in Optuna's storage: which are owed, which count, and which died.

Every trial is queued with a `slot`, its place in the plan. A slot whose trial was interrupted is
queued again, so any number of workers and restarts end with one trial for each slot.
"""

import time
import warnings
from datetime import datetime, timedelta
from functools import partial
from typing import Any

import optuna
from optuna.storages import JournalStorage, RDBStorage
from optuna.storages.journal import JournalFileBackend, JournalFileOpenLock
from optuna.trial import FrozenTrial, TrialState
from sqlalchemy.exc import IntegrityError, ProgrammingError, SQLAlchemyError

from lipscribe import layout
from lipscribe.errors import LipscribeError
from lipscribe.tracking.store import fail_if_running, is_running, without_password
from lipscribe.tracking.study_file import Study

_HEARTBEAT_SECONDS = 15


def _storage(name: str, url: str | None) -> optuna.storages.BaseStorage:
    if url is None:
        path = layout.MLRUNS / "sweeps" / f"{name}.journal"
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = JournalFileOpenLock(str(path), grace_period=10)
        return JournalStorage(JournalFileBackend(str(path), lock))
    try:
        driven = url.replace("postgresql://", "postgresql+psycopg://", 1)
        connect = partial(RDBStorage, driven, heartbeat_interval=_HEARTBEAT_SECONDS)
        try:
            return connect()
        except (IntegrityError, ProgrammingError):
            time.sleep(3)  # Hosts that start together on an empty database race to make its tables.
            return connect()
    except (SQLAlchemyError, ImportError, ValueError):
        raise LipscribeError(
            f"{without_password(url) if '://' in url else '--storage'}: could not be opened. "
            "Check the URL, the password and the server, and install lipscribe[postgres]."
        ) from None


def open_ledger(study: Study, name: str, url: str | None) -> optuna.Study:
    optuna.logging.set_verbosity(optuna.logging.CRITICAL)
    warnings.filterwarnings("ignore", category=optuna.exceptions.ExperimentalWarning)
    pruner: optuna.pruners.BasePruner = optuna.pruners.NopPruner()
    if study.is_search and study.file.prune:
        pruner = optuna.pruners.SuccessiveHalvingPruner(min_resource=2, reduction_factor=3)
    return optuna.create_study(
        storage=_storage(name, url),
        study_name=name,
        pruner=pruner,
        direction="maximize" if study.measure == "top1" else "minimize",
        load_if_exists=True,
    )


def reseed(ledger: optuna.Study, trial: optuna.Trial, seed: int) -> None:
    """A slot draws the same values whichever worker takes it, given the same trials before it."""
    slot_seed = seed * 100_003 + trial.user_attrs["slot"]
    ledger.sampler = optuna.samplers.TPESampler(seed=slot_seed % 2**32, n_startup_trials=8)


def counted_trials(ledger: optuna.Study) -> dict[int, FrozenTrial]:
    """For each slot, its first trial that was not interrupted."""
    slots: dict[int, FrozenTrial] = {}
    for trial in ledger.get_trials(deepcopy=False):
        interrupted = trial.state == TrialState.FAIL and "error" not in trial.user_attrs
        if "slot" in trial.user_attrs and not interrupted:
            slots.setdefault(trial.user_attrs["slot"], trial)
    return dict(sorted(slots.items()))


def bury_dead_trials(ledger: optuna.Study) -> None:
    optuna.storages.fail_stale_trials(ledger)  # Other hosts' workers, by their heartbeats.
    for trial in ledger.get_trials(deepcopy=False):
        run = trial.user_attrs.get("run")
        if trial.state == TrialState.FAIL and run:
            fail_if_running(run)
        elif trial.state == TrialState.RUNNING:
            starting = datetime.now() - (trial.datetime_start or datetime.min) < timedelta(
                seconds=3
            )
            if not (is_running(run) if run else starting):
                ledger.tell(trial.number, state=TrialState.FAIL, skip_if_finished=True)


def queue_missing(ledger: optuna.Study, plan: list[dict[str, Any]]) -> None:
    have = counted_trials(ledger)
    for slot, params in enumerate(plan):
        if slot not in have:
            ledger.enqueue_trial(params, {"slot": slot})
