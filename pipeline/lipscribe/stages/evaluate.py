from pathlib import Path
from tempfile import TemporaryDirectory

from lipscribe import layout
from lipscribe.data.dataset import Dataset
from lipscribe.evaluation.figures import learning_curves
from lipscribe.evaluation.report import Report
from lipscribe.recipes.catalogue import RECIPES
from lipscribe.recipes.recipe import Recipe
from lipscribe.settings import Settings
from lipscribe.stages.weights import history_of, trained_network
from lipscribe.storage.outputs import replacing
from lipscribe.tracking.models import log_model
from lipscribe.tracking.runs import Run, describe_data, run_params, tracked
from lipscribe.tracking.store import open_store


def _add(recipe: Recipe, whole: Dataset, settings: Settings, report: Report, run: Run) -> None:
    project, data = settings.project, recipe.subset(whole, settings)
    network = trained_network(recipe, data, settings)
    figures = recipe.scoring.report(network, data, settings, report)
    run.log_metrics(figures)
    with TemporaryDirectory() as scratch:
        folder = project / recipe.packaged if recipe.packaged else Path(scratch, recipe.name)
        if not recipe.packaged:
            recipe.scoring.export(network, data, settings, folder)
        params = run_params(settings, recipe.section, *recipe.scored_with)
        is_own = project.root == project.home
        log_model(run, recipe, folder, params, figures, "pipeline" if is_own else "experiment")


def run(settings: Settings) -> None:
    project, recipes = settings.project, list(RECIPES.values())
    histories = {recipe.name: history_of(recipe, settings) for recipe in recipes}
    trained = [recipe for recipe in recipes if histories[recipe.name]]
    whole = Dataset.load(project)
    data = whole.subset(settings, seed=0)
    with tracked(open_store(project), "evaluate") as run:
        describe_data(run, data)
        run.log_params(run_params(settings, "train", "language", *(r.section for r in recipes)))
        with replacing(project, layout.REPORTS / "figures") as folder:
            report = Report(data, folder)
            report.add_crops()
            for recipe in trained:
                _add(recipe, whole, settings, report, run)
                curves = learning_curves({recipe.name: histories[recipe.name]})
                report.save(curves, f"{recipe.name}_learning_curves")
        history = histories[trained[-1].name]
        report.write(history)
        for epoch, figures in enumerate(history, 1):
            run.log_metrics({key: figures[key] for key in figures if key != "epoch"}, epoch)
        run.log_metrics(report.numbers())
        run.describe(report.summary())
        for name in ("figures", "metrics.json"):
            run.log_files(project / layout.REPORTS / name)
        for name, table in report.tables.items():
            run.log_table(name, table)
    print(f"{report.summary()}\n\nMore is in reports/, and in `lipscribe dashboard`.")
