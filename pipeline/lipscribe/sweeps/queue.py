"""A study's trials in Optuna's storage: which are owed, which count, and which died.

Every trial is queued with a `slot`, its place in the plan. A slot whose trial was interrupted is
queued again, so any number of workers and restarts end with one trial for each slot.
"""

import time
import warnings
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import optuna
from optuna.storages import JournalStorage, RDBStorage
from optuna.storages.journal import JournalFileBackend, JournalFileOpenLock
from optuna.trial import FrozenTrial, TrialState
from sqlalchemy.exc import IntegrityError, ProgrammingError, SQLAlchemyError

from lipscribe.errors import LipscribeError
from lipscribe.sweeps.sampler import ShortSampler
from lipscribe.sweeps.study_file import Study
from lipscribe.tracking.store import Store, without_password

_HEARTBEAT_SECONDS, _STARTING = 15, timedelta(seconds=3)


def _storage(name: str, folder: Path, url: str | None) -> optuna.storages.BaseStorage:
    if url is None:
        path = folder / "sweeps" / f"{name}.journal"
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


class TrialQueue:
    """It belongs to the study's run in MLflow: when that is deleted, the study starts afresh."""

    def __init__(self, study: Study, store: Store, parent: str, url: str | None) -> None:
        optuna.logging.set_verbosity(optuna.logging.CRITICAL)
        warnings.filterwarnings("ignore", category=optuna.exceptions.ExperimentalWarning)
        pruner: optuna.pruners.BasePruner = optuna.pruners.NopPruner()
        if study.is_search and study.file.prune:
            pruner = optuna.pruners.SuccessiveHalvingPruner(min_resource=1, reduction_factor=3)
        self._study, self._store, name = study, store, f"{study.name}-{parent}"
        self.optuna = optuna.create_study(
            storage=_storage(name, store.folder, url),
            study_name=name,
            pruner=pruner,
            direction=study.recipe.objective.direction,
            load_if_exists=True,
        )

    def _all(self) -> list[FrozenTrial]:
        return [t for t in self.optuna.get_trials(deepcopy=False) if "slot" in t.user_attrs]

    def trials(self) -> dict[int, FrozenTrial]:
        """For each slot, its first trial that was not given up for another try."""
        slots: dict[int, FrozenTrial] = {}
        retried = {trial.user_attrs.get("retries") for trial in self._all()}
        for trial in self._all():
            interrupted = trial.state == TrialState.FAIL and "error" not in trial.user_attrs
            if not interrupted and trial.number not in retried:
                slots.setdefault(trial.user_attrs["slot"], trial)
        return dict(sorted(slots.items()))

    def fill(self, plan: list[dict[str, Any]]) -> None:
        """Queue new slots, interrupted ones, and those that failed on other hardware."""
        self._bury_the_dead()
        have, hardware = self.trials(), self._study.settings.dotted("hardware")
        for slot, params in enumerate(plan):
            if slot not in have:
                self.optuna.enqueue_trial(params, {"slot": slot})
            elif have[slot].user_attrs.get("failed_on", hardware) != hardware:
                again = {"slot": slot, "retries": have[slot].number}
                self.optuna.enqueue_trial(have[slot].params, again)

    def _bury_the_dead(self) -> None:
        optuna.storages.fail_stale_trials(self.optuna)  # Other hosts' workers, by their heartbeats.
        for trial in self.optuna.get_trials(deepcopy=False, states=[TrialState.RUNNING]):
            run = trial.user_attrs.get("run")
            is_starting = datetime.now() - (trial.datetime_start or datetime.min) < _STARTING
            if not (self._store.is_running(run) if run else is_starting):
                self.optuna.tell(trial.number, state=TrialState.FAIL, skip_if_finished=True)

    def work(self, run_trial: Callable[[optuna.Trial], float], slots: int) -> None:
        def objective(trial: optuna.Trial) -> float:
            slot = trial.user_attrs.get("slot", -1)
            owner = self.trials().get(slot)
            if owner is None or owner.number != trial.number or slot >= slots:
                raise _NotOwed  # Two workers reached for one slot.
            # A slot draws the same values whichever worker takes it, given the same trials before.
            seed = self._study.recipe.settings.of(self._study.settings).seed * 100_003 + slot
            self.optuna.sampler = ShortSampler(seed=seed % 2**32, n_startup_trials=8)
            return run_trial(trial)

        while self.optuna.get_trials(deepcopy=False, states=[TrialState.WAITING]):
            self.optuna.optimize(objective, n_trials=1, catch=_NotOwed)


class _NotOwed(Exception):
    pass
