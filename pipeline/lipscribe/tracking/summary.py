"""What a study's parent run shows: the best settings, a table of trials, and figures."""

import json
from collections.abc import Sequence

import mlflow
import optuna
import pandas as pd
from optuna.trial import FrozenTrial, TrialState

from lipscribe import layout
from lipscribe.clips.dataset import Dataset
from lipscribe.errors import LipscribeError
from lipscribe.files import write_json
from lipscribe.tracking import study_figures
from lipscribe.tracking.figures import save_figure
from lipscribe.tracking.runs import log_network
from lipscribe.tracking.study_file import REPEATS, Study
from lipscribe.tracking.trials import data_for, label, trained_network
from lipscribe.training.routes import ROUTES


def best_trial(study: Study, trials: Sequence[FrozenTrial]) -> FrozenTrial | None:
    """By validation, whatever the study reports."""
    done = [trial for trial in trials if trial.state == TrialState.COMPLETE]
    return (max if study.measure == "top1" else min)(done, key=lambda t: t.values[0], default=None)


def _table(trials: Sequence[FrozenTrial]) -> pd.DataFrame:
    return pd.DataFrame(
        {"trial": trial.user_attrs["slot"], "state": trial.state.name.lower()}
        # MLflow's table view leaves a column blank if its name has a dot.
        | {key.replace(".", "/"): value for key, value in trial.params.items()}
        | {"epochs": len(trial.user_attrs.get("history", []))}
        | trial.user_attrs.get("figures", {})
        for trial in trials
    )


def summarise(study: Study, data: Dataset, ledger: optuna.Study, trials: list[FrozenTrial]) -> None:
    folder = layout.REPORTS / "studies" / study.name
    table, best = _table(trials), best_trial(study, trials)
    rows = table.astype(object).where(table.notna(), None).to_dict("split", index=False)
    write_json(folder / "trials.json", rows)
    # Written whole, as log_table would add to the rows of an earlier summary.
    mlflow.log_artifact(str(folder / "trials.json"))
    tables = [{"path": name, "type": "table"} for name in ("trials.json", "speakers.json")]
    mlflow.set_tag("mlflow.loggedArtifacts", json.dumps(tables))
    if best is None:
        reason = trials[0].user_attrs.get("error", "All were pruned.")
        raise LipscribeError(f"{study.name}: no trial finished. The first: {reason}")
    figures = {key: v for key, v in best.user_attrs["figures"].items() if key.startswith("val/")}
    if study.is_search or not study.space:
        route, network = ROUTES[study.file.network], trained_network(study, data, best)
        own_data, settings = data_for(study, data, best.params)
        figures |= route.score(network, own_data, settings, "test")
        log_network(study.file.network, route.export(network, own_data, settings))
    done = [trial for trial in trials if trial.state == TrialState.COMPLETE]
    measure = f"{study.file.report}/{study.measure}"
    if len(done) > 1 and set(study.space) <= set(REPEATS):
        figures |= {f"mean/{measure}": table[measure].mean(), f"sd/{measure}": table[measure].std()}
    if study.file.figure == "speakers":
        speakers = study_figures.speaker_table(done, study.file.report)
        figures |= {
            f"{m}/{s}/{k}": v for (s, m), row in speakers.iterrows() for k, v in row.items()
        }
        write_json(folder / "speakers.json", speakers.reset_index().to_dict("split", index=False))
    mlflow.log_metrics(figures)
    # Tags, as params cannot change and a longer search may find a better trial.
    mlflow.set_tags({f"best.{key}": value for key, value in best.params.items()})
    shown = (f"val/{study.measure}", f"test/{study.measure}", f"mean/{measure}", f"sd/{measure}")
    headline = ", ".join(f"{key} {figures[key]:.1%}" for key in shown if key in figures)
    verdict = f"Best on validation: {label(best.params) or study.name}. {headline}"
    mlflow.set_tag("mlflow.note.content", verdict)
    write_json(folder / "best.json", {"params": best.params, "figures": figures})
    for name, figure in study_figures.draw(study, ledger, done).items():
        save_figure(figure, folder / f"{name}.png", f"{study.name} on {data.corpus.title}")
    mlflow.log_artifacts(str(folder))
    print(f"{verdict} ({data.corpus.title}; figures in {folder})")
