"""One trial of a study: train, score, and log it as a child of the study's run."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import optuna
from optuna.trial import FrozenTrial, TrialState

from lipscribe.data.dataset import Dataset
from lipscribe.errors import LipscribeError
from lipscribe.reading.model_folder import WEIGHTS
from lipscribe.settings import Settings
from lipscribe.sweeps.study_file import Study
from lipscribe.tracking.runs import Pruned, Run, describe_data, run_params, tracked
from lipscribe.tracking.store import Store
from lipscribe.training.trainer import Figures
from lipscribe.training.weights import load_weights, save_weights

PARENT = "mlflow.parentRunId"


def label(params: dict[str, Any]) -> str:
    def short(value: Any) -> str:
        return (
            f"{value:.3g}" if isinstance(value, float) else "all" if value is None else str(value)
        )

    return " ".join(f"{key.partition('.')[2]}={short(value)}" for key, value in params.items())


def trial_name(slot: int, mark: str = "") -> str:
    return f"trial {slot:02} ({mark})" if mark else f"trial {slot:02}"


class Trials(NamedTuple):
    study: Study
    data: Dataset
    store: Store
    parent: str

    def setting_of(self, params: dict[str, Any]) -> tuple[Dataset, Settings]:
        settings = self.study.settings.changed(params)
        return self.study.recipe.subset(self.data, settings), settings

    def run(self, trial: optuna.Trial) -> float:
        """Gives NaN for a trial that fails, which Optuna then marks so, and goes on."""
        slot, params = trial.user_attrs["slot"], self.study.suggest(trial)
        title = f"{slot:02} {label(params) or self.study.name}"
        try:
            with tracked(
                self.store, trial_name(slot), {PARENT: self.parent, "sweep": self.parent}
            ) as run:
                trial.set_user_attr("run", run.id)
                figures = self._train_and_score(trial, run)
        except Pruned:
            print(f"{title}: pruned", flush=True)
            raise optuna.TrialPruned from None
        except Exception as error:
            if "error" not in trial.user_attrs:
                raise
            print(f"{title}: failed: {error}", flush=True)
            return float("nan")
        value = figures[self.study.objective]
        print(
            f"{title}: {self.study.objective} {value:.1%} in {figures['seconds']:.0f} s", flush=True
        )
        return value

    def _train_and_score(self, trial: optuna.Trial, run: Run) -> Figures:
        recipe, history, figures = self.study.recipe, list[Figures](), Figures()

        def on_epoch(epoch: int, new: Figures) -> None:
            if history:  # An epoch behind, as the last is logged together with the final scores.
                run.log_epoch(epoch - 1, history[-1])
            history.append(new)
            is_alike = recipe.watched.direction == recipe.objective.direction
            trial.report(new[f"val/{recipe.watched.name}"] * (1 if is_alike else -1), epoch)
            if trial.should_prune():
                run.set_tags({"mlflow.runName": trial_name(trial.user_attrs["slot"], "pruned")})
                raise Pruned

        try:
            data, settings = self.setting_of(trial.params)
            describe_data(run, data)
            run.log_params(run_params(settings, recipe.section, *recipe.scored_with))
            if lacking := recipe.training.lacking(data):
                raise LipscribeError(f"{lacking}.")
            started = time.perf_counter()
            network = recipe.training.train(data, settings, on_epoch).network
            figures = {
                "seconds": time.perf_counter() - started,
                "train/videos": len(data.split.train),
            }
            figures |= recipe.scoring.score(
                network, data, settings, {"val", self.study.file.report}
            )
        except (Pruned, OSError):
            raise  # A full disk says nothing about the trial, which is run again on resuming.
        except Exception as error:
            trial.set_user_attr("failed_on", self.study.settings.dotted("hardware"))
            trial.set_user_attr("error", str(error))
            name = trial_name(trial.user_attrs["slot"], "failed")
            run.set_tags({"error": str(error), "mlflow.runName": name})
            raise
        finally:
            trial.set_user_attr("history", history)
            run.log_metrics((history[-1] if history else {}) | figures, len(history))
        trial.set_user_attr("figures", figures)
        if self._leads(trial.study, figures[self.study.objective]):
            with TemporaryDirectory() as folder:
                save_weights(network, Path(folder, WEIGHTS))
                run.log_files(Path(folder, WEIGHTS))
        return figures

    def _leads(self, study: optuna.Study, value: float) -> bool:
        loss = self.study.recipe.objective.loss
        done = study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])
        return all(loss(value) <= loss(trial.values[0]) for trial in done)

    def network_of(self, trial: FrozenTrial) -> Any:
        """The weights of a trial that led when it finished, as the best one did."""
        network = self.study.recipe.training.build(*self.setting_of(trial.params))
        with TemporaryDirectory() as folder:
            file = self.store.client.download_artifacts(trial.user_attrs["run"], WEIGHTS, folder)
            return load_weights(network, Path(file))
