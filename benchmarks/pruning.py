"""A pruned search on two workers, beside the same trials run whole; and what tracking costs."""

import statistics
import time
from pathlib import Path

from common import enter_project, measure, row
from lipscribe import Project
from lipscribe.data.dataset import Dataset
from lipscribe.files import read_json
from lipscribe.params import load_settings
from lipscribe.sweeps.study_file import read_study
from lipscribe.tracking.runs import describe_data, run_params, tracked
from lipscribe.tracking.store import open_store

STUDY, REPORT = Path("experiments/sweep.yaml"), Path("reports/studies/sweep")


def compare(project, overrides):
    """Seconds and the winner's validation top-1: pruned, and then whole."""
    options = [part for key, value in overrides.items() for part in ("--set", f"{key}={value}")]
    pruned = measure("lipscribe", "sweep", STUDY, "--workers", 2, *options)
    if pruned.output.count(": pruned") + pruned.output.count(": val/top1") < 15:
        raise SystemExit("This project has run the search, which only resumed. Use another.")
    table = read_json(REPORT / "trials.json")
    study = read_study(STUDY, load_settings(project), overrides)
    recipe, scores, started = study.recipe, [], time.perf_counter()
    for cells in table["data"]:
        params = {key: cells[table["columns"].index(key.replace(".", "/"))] for key in study.space}
        settings = study.settings.changed(params)
        data = recipe.subset(Dataset.load(project), settings)
        network = recipe.training.train(data, settings).network
        scores.append(recipe.scoring.score(network, data, settings, {"val"})["val/top1"])
    winner = read_json(REPORT / "best.json")["figures"]["val/top1"]
    return pruned.seconds, time.perf_counter() - started, winner, max(scores)


def tracking_cost(project):
    settings = load_settings(project)
    data = Dataset.load(project)
    store = open_store(project)
    times = []
    history = read_json(project / "models/stcnn/history.json")
    for _ in range(9):
        started = time.perf_counter()
        with tracked(store, "cost of tracking") as run:
            describe_data(run, data)
            run.log_params(run_params(settings, "train"))
            for epoch, figures in enumerate(history, 1):
                run.log_epoch(epoch, figures)
        times.append(time.perf_counter() - started)
        store.client.delete_run(run.id)
    return statistics.median(times)


if __name__ == "__main__":
    arguments, project = enter_project(__doc__, videos=100, epochs=10, seeds=3), Project.find()
    row("Tracking a trial", f"{tracking_cost(project):.2f} s")
    row("Seed", "Pruned", "Whole", "Ratio", "Winner, pruned", "Winner, whole")
    for seed in range(arguments.seeds):
        pruned, whole, *winners = compare(
            project,
            {
                "subset.videos": arguments.videos,
                "train.epochs": arguments.epochs,
                "train.seed": seed,
            },
        )
        row(
            seed,
            f"{pruned:.0f} s",
            f"{whole:.0f} s",
            f"{pruned / whole:.2f}",
            *(f"{w:.1%}" for w in winners),
        )
