import mlflow

from lipscribe import layout
from lipscribe.clips.dataset import Dataset
from lipscribe.files import atomic, read_json
from lipscribe.networks.weights import WEIGHTS, load_weights
from lipscribe.reading.model_folder import NETWORK
from lipscribe.reading.reader import Reader
from lipscribe.settings import Settings
from lipscribe.tracking.figures import learning_curves
from lipscribe.tracking.report import Report
from lipscribe.tracking.runs import log_epoch, log_network, run_name, run_params, tracked
from lipscribe.tracking.stage_runs import HISTORY
from lipscribe.tracking.store import open_store
from lipscribe.training.routes import ROUTES, numbers_in


def run(settings: Settings) -> None:
    data = Dataset.load().subset(settings.subset, settings.train.seed)
    histories = {
        "stcnn": read_json(layout.STCNN / HISTORY),
        "reader": read_json(layout.READER_WEIGHTS / HISTORY),
    }
    open_store()
    with tracked(
        run_name("evaluate", data), data, run_params(settings, "train", "reader", "language")
    ):
        with atomic(layout.REPORTS / "figures") as folder:
            report = Report(data, settings, folder)
            report.add_crops()
            report.add_reader(Reader.load(layout.READER))
            log_network("reader", (layout.READER / NETWORK).read_bytes())
            if histories["stcnn"]:
                network = load_weights(
                    ROUTES["stcnn"].build(data, settings), layout.STCNN / WEIGHTS
                )
                report.add_stcnn(network)
                log_network("stcnn", ROUTES["stcnn"].export(network, data, settings))
            for name, history in histories.items():
                if history:
                    report.save(learning_curves({name: history}), f"{name}_learning_curves")
            mlflow.log_artifacts(str(folder), "figures")
        report.write(histories["stcnn"] or histories["reader"])
        for epoch, figures in enumerate(histories["stcnn"], 1):
            log_epoch(epoch, {name: value for name, value in figures.items() if name != "epoch"})
        metrics = report.metrics
        results = {k: v for k, v in metrics.items() if isinstance(v, dict) and k != "stcnn"}
        mlflow.log_metrics(numbers_in(metrics.get("stcnn", {}) | results, "test"))
        mlflow.log_artifact(str(layout.REPORTS / "metrics.json"))
        for name, table in report.tables().items():
            mlflow.log_table(table, name)
    print(report.headline())
