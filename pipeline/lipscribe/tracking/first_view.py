"""What the dashboard's table shows first: the latest results, in the terms of MLflow's page."""

from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Run

from lipscribe.recipes.catalogue import RECIPES

_MOST_RUNS, _MOST_METRICS, _MOST_PARAMS = 300, 4, 4
_NAME_WIDTH, _FIGURE_WIDTH = 190, 104


def _headline_metrics(runs: list[Run], study: Run | None) -> list[str]:
    recipes = [RECIPES[study.data.tags["recipe"]]] if study else RECIPES.values()
    names = [f"{part}/{recipe.objective.name}" for recipe in recipes for part in ("val", "test")]
    return [name for name in names if any(name in run.data.metrics for run in runs)][:_MOST_METRICS]


def first_view(client: MlflowClient, experiment: str) -> dict[str, Any]:
    """If a study ran last, it and its trials, best first, with the values that it varied."""
    runs = client.search_runs([experiment], max_results=_MOST_RUNS)
    tops = [run for run in runs if "mlflow.parentRunId" not in run.data.tags]
    latest = max(tops, key=lambda run: run.info.end_time or run.info.start_time, default=None)
    study = latest if latest and latest.data.tags.get("recipe") in RECIPES else None
    columns = [f"metrics.`{name}`" for name in _headline_metrics(runs, study)]
    view: dict[str, Any] = {"orderByKey": "attributes.start_time", "orderByAsc": False}
    if study:
        recipe = RECIPES[study.data.tags["recipe"]]
        varied = study.data.tags["varied"].split()[:_MOST_PARAMS]
        columns += [f"params.`{key.removeprefix(f'{recipe.section}.')}`" for key in varied]
        view = {
            "orderByKey": f"metrics.`val/{recipe.objective.name}`",
            "orderByAsc": recipe.objective.direction == "minimize",
            # MLflow does not nest runs that it ranks, so other studies' trials would mix in.
            "searchFilter": f"tags.sweep = '{study.info.run_id}'",
        }
    name, dataset = "attributes.`Run Name`", "attributes.`Dataset`"
    return view | {
        "selectedColumns": [dataset, *columns],
        "columnOrder": [name, *columns, dataset],
        "columnWidths": {name: _NAME_WIDTH} | dict.fromkeys(columns, _FIGURE_WIDTH),
    }
