"""What a study's run shows: the winner, a table of trials, and figures."""

import statistics
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote, urlencode

from optuna.trial import FrozenTrial, TrialState

from lipscribe import layout
from lipscribe.errors import LipscribeError
from lipscribe.evaluation.figures import save_figure
from lipscribe.files import write_json, write_text
from lipscribe.storage.outputs import replacing
from lipscribe.sweeps import figures as study_figures
from lipscribe.sweeps.ranking import has_a_winner, speaker_table, trial_table, winners
from lipscribe.sweeps.study_file import Study, is_repeat
from lipscribe.sweeps.trials import PARENT, Trials, label, trial_name
from lipscribe.tracking.models import log_model
from lipscribe.tracking.runs import Run, run_params
from lipscribe.training.trainer import Figures

_WINNER = "\u2605 winner"


def _mean(trials: list[FrozenTrial], key: str) -> float:
    return statistics.mean(trial.user_attrs["figures"][key] for trial in trials)


def _tidy_runs(trials: Trials, found: list[FrozenTrial], best: list[FrozenTrial]) -> None:
    """One run for each trial, with only today's winner marked."""
    client = trials.store.client
    slots = {t.user_attrs.get("run"): t.user_attrs["slot"] for t in found}
    won = {trial.user_attrs["run"] for trial in best}
    query = f"tags.{PARENT} = '{trials.parent}'"
    for run in client.search_runs([trials.store.experiment], query, max_results=50_000):
        run_id, name = run.info.run_id, run.info.run_name
        if run_id not in slots:
            client.delete_run(run_id)  # It was interrupted, or failed on other hardware.
            continue
        plain, marked = trial_name(slots[run_id]), f"{trial_name(slots[run_id])} {_WINNER}"
        if name == (plain if run_id in won else marked):
            client.update_run(run_id, name=marked if run_id in won else plain)


def _test_and_log(trials: Trials, best: FrozenTrial, run: Run) -> Figures:
    """The test set is shown to the winner alone."""
    recipe, network = trials.study.recipe, trials.network_of(best)
    data, settings = trials.setting_of(best.params)
    figures = best.user_attrs["figures"] | recipe.scoring.score(network, data, settings, {"test"})
    names = [f"{part}/{name}" for part in ("val", "test") for name in recipe.measures]
    with TemporaryDirectory() as scratch:
        recipe.scoring.export(network, data, settings, folder := Path(scratch, recipe.name))
        params = run_params(settings, recipe.section, *recipe.scored_with)
        log_model(run, recipe, folder, params, {name: figures[name] for name in names}, "study")
    return {key: value for key, value in figures.items() if key.startswith(("val/", "test/"))}


def _by_speaker(study: Study, done: list[FrozenTrial]) -> tuple[Figures, str]:
    table, name = speaker_table(study, done), study.recipe.objective.name
    figures = {f"{m}/{s}/{k}": v for (s, m), row in table.iterrows() for k, v in row.items()}
    scores, videos = table[name].unstack(), table["videos"].groupby("speaker").max()
    lines = [
        f"Each speaker's own model and the pooled one: {name} on their {study.file.report} videos.",
        "",
    ]
    for speaker, row in scores.iterrows():
        both = ", ".join(f"{model} {value:.1%}" for model, value in row.dropna().items())
        lines.append(f"- {speaker} (videos: {videos[speaker]:.0f}): {both}")
    return figures, "\n".join(lines)


def _result(trials: Trials, done: list[FrozenTrial], run: Run) -> tuple[Figures, str]:
    study, best = trials.study, winners(trials.study, done)
    measure = f"{study.file.report}/{study.recipe.objective.name}"
    if study.file.figure == "speakers":
        return _by_speaker(study, done)
    if study.is_search or not study.space:
        figures = _test_and_log(trials, best[0], run)
    elif has_a_winner(study):
        figures = {key: _mean(best, key) for key in (study.objective, measure)}
    else:
        values = [trial.user_attrs["figures"][measure] for trial in done]
        mean, sd = statistics.mean(values), statistics.stdev(values) if values[1:] else 0
        verdict = (
            f"{measure} over {len(done)} trials: mean {mean:.1%}, standard deviation {sd:.1%}."
        )
        return {f"mean/{measure}": mean, f"sd/{measure}": sd, measure: mean}, verdict
    case = {key: v for key, v in best[0].params.items() if study.is_search or not is_repeat(key)}
    # Tags, as params cannot change and a longer search may find a better trial.
    run.set_tags({f"best.{key}": value for key, value in case.items()})
    shown = (study.objective, f"test/{study.recipe.objective.name}")
    headline = ", ".join(f"{key} {figures[key]:.1%}" for key in shown if key in figures)
    return figures, f"Best on validation: {label(case) or study.name}. {headline}."


def _link_to_trials(trials: Trials) -> str:
    objective = trials.study.recipe.objective
    query = {
        "searchFilter": f"tags.{PARENT} = '{trials.parent}'",
        "orderByKey": f"metrics.`{trials.study.objective}`",
        "orderByAsc": str(objective.direction == "minimize").lower(),
    }
    return f"#/experiments/{trials.store.experiment}/runs?{urlencode(query, quote_via=quote)}"


def summarise(trials: Trials, found: list[FrozenTrial], run: Run) -> None:
    study, corpus = trials.study, trials.data.corpus.title
    done = [trial for trial in found if trial.state == TrialState.COMPLETE]
    best = winners(study, done) if has_a_winner(study) else []
    _tidy_runs(trials, found, best)
    tables = {"trials.json": trial_table(study, found)}
    run.log_table("trials.json", tables["trials.json"])
    if not done:
        reason = found[0].user_attrs.get("error", "All were pruned.")
        raise LipscribeError(f"{study.name}: no trial finished. The first: {reason}")
    if study.file.figure == "speakers":
        tables["speakers.json"] = speaker_table(study, done).reset_index()
        run.log_table("speakers.json", tables["speakers.json"])
    figures, verdict = _result(trials, done, run)
    run.log_metrics(figures)
    run.describe(f"{verdict}\n\n[This study's trials, best first]({_link_to_trials(trials)})")
    output = layout.REPORTS / "studies" / study.name
    with replacing(study.settings.project, output) as folder:
        for name, table in tables.items():
            write_text(folder / name, table.to_json(orient="split", index=False))
        write_json(
            folder / "best.json", {"params": best[0].params if best else {}, "figures": figures}
        )
        for name, figure in study_figures.draw(study, found).items():
            save_figure(figure, folder / f"{name}.png", f"{study.name} on {corpus}")
        run.store.client.log_artifacts(run.id, str(folder))
    print(f"{verdict}\nOn {corpus}. The figures are in {output}.")
