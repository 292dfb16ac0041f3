"""A pruned search on two workers, beside the same trials run whole; and what tracking costs."""

import time
from pathlib import Path

from lipscribe.training.stcnn_module import train_stcnn

from common import enter_project, measure, row
from lipscribe.data.dataset import Dataset
from lipscribe.files import read_json
from lipscribe.params import load_settings
from lipscribe.sweeps.study_file import read_study
from lipscribe.tracking.runs import log_epoch, run_params, tracked
from lipscribe.tracking.store import open_store

if __name__ == "__main__":
    videos = enter_project(__doc__, videos=250).videos
    path, report = Path("experiments/sweep.yaml"), Path("reports/studies/sweep")
    if report.exists():
        raise SystemExit("This project has run the search, which would only resume. Use another.")
    pruned = measure(
        "lipscribe", "sweep", path, "--workers", 2, "--set", f"subset.videos={videos}"
    ).seconds
    table, study, data = (
        read_json(report / "trials.json"),
        read_study(path, load_settings(), {"subset.videos": videos}),
        Dataset.load(),
    )
    data = data.subset(study.settings.subset, study.settings.train.seed)
    started, histories = time.perf_counter(), []
    for cells in table["data"]:
        params = {key: cells[table["columns"].index(key.replace(".", "/"))] for key in study.space}
        histories.append(train_stcnn(data, study.settings.changed(params)).history)
    whole = time.perf_counter() - started
    row(
        "20 trials", f"pruned {pruned:.0f} s", f"whole {whole:.0f} s", f"{pruned / whole:.2f} of it"
    )
    winner = read_json(report / "best.json")["figures"]["val/top1"]
    row(
        "winner's val/top1", f"{winner:.1%}", f"{max(h[-1]['val/top1'] for h in histories):.1%}", ""
    )

    open_store()
    started = time.perf_counter()
    with tracked("cost of tracking", data, run_params(study.settings, "train")):
        for epoch, figures in enumerate(histories[0], 1):
            log_epoch(epoch, figures)
    cost, training = time.perf_counter() - started, whole / len(histories)
    row(
        "tracking one trial",
        f"{cost:.2f} s",
        f"training it {training:.1f} s",
        f"{cost / training:.1%}",
    )
