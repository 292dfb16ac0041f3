"""One trial of a study: train, score, and log it as a child run."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mlflow
import optuna
from optuna.trial import TrialState

from lipscribe.clips.dataset import Dataset, Part
from lipscribe.networks.weights import WEIGHTS, load_weights, save_weights
from lipscribe.settings import Settings
from lipscribe.tracking.runs import log_epoch, run_params, tracked
from lipscribe.tracking.study_file import Study
from lipscribe.training.routes import ROUTES
from lipscribe.training.trainer import Figures


def label(params: dict[str, Any]) -> str:
    def short(value: Any) -> str:
        return (
            f"{value:.3g}" if isinstance(value, float) else "all" if value is None else str(value)
        )

    return " ".join(f"{key.partition('.')[2]}={short(value)}" for key, value in params.items())


def data_for(study: Study, data: Dataset, params: dict[str, Any]) -> tuple[Dataset, Settings]:
    settings = study.settings.changed(params)
    return data.subset(settings.subset, getattr(settings, study.section).seed), settings


def run_trial(study: Study, data: Dataset, parent: str, trial: optuna.Trial) -> float:
    params, route = study.suggest(trial), ROUTES[study.file.network]
    name = f"{trial.user_attrs['slot']:02} {label(params) or study.name}"
    history: list[Figures] = []

    def on_epoch(epoch: int, figures: Figures) -> None:
        log_epoch(epoch, figures)
        history.append(figures)
        # The pruner compares in the study's direction: accuracy rises, word error and loss fall.
        trial.report(figures["val/top1" if study.measure == "top1" else "val/loss"], epoch)
        if trial.should_prune():
            raise optuna.TrialPruned

    with tracked(name, data, {}, parent) as run_id:
        trial.set_user_attr("run", run_id)
        try:
            data, settings = data_for(study, data, params)
            mlflow.log_params(run_params(settings, study.section))
            mlflow.set_tag("data_hash", data.digest)
            started = time.perf_counter()
            network = route.train(data, settings, on_epoch).network
            figures = {"seconds": time.perf_counter() - started}
        except (optuna.TrialPruned, OSError):
            raise  # A full disk says nothing about the trial, which is run again on resuming.
        except Exception as error:
            trial.set_user_attr("error", str(error))
            mlflow.set_tag("error", str(error))
            raise
        finally:
            trial.set_user_attr("history", history)
        figures["train/videos"] = len(data.split.train)
        parts: set[Part] = {"val", study.file.report}
        for part in parts:
            figures |= route.score(network, data, settings, part)
        mlflow.log_metrics(figures, step=len(history))
        trial.set_user_attr("figures", figures)
        value = figures[f"val/{study.measure}"]
        if _leads(trial.study, value):
            with TemporaryDirectory() as folder:
                save_weights(network, Path(folder, WEIGHTS))
                mlflow.log_artifact(str(Path(folder, WEIGHTS)))
    print(f"{name}: val/{study.measure} {value:.1%} in {figures['seconds']:.0f} s", flush=True)
    return value


def _leads(store: optuna.Study, value: float) -> bool:
    sign = 1 if store.direction == optuna.study.StudyDirection.MAXIMIZE else -1
    done = store.get_trials(deepcopy=False, states=[TrialState.COMPLETE])
    return all(sign * value >= sign * (trial.value or 0) for trial in done)


def trained_network(study: Study, data: Dataset, trial: optuna.trial.FrozenTrial) -> Any:
    """The weights of a trial that led when it finished, as the best one did."""
    network = ROUTES[study.file.network].build(*data_for(study, data, trial.params))
    with TemporaryDirectory() as folder:
        run = trial.user_attrs["run"]
        file = mlflow.artifacts.download_artifacts(
            run_id=run, artifact_path=WEIGHTS, dst_path=folder
        )
        return load_weights(network, Path(file))
