"""A training stage: one tracked run, and its weights on disk."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pytorch_lightning.utilities import rank_zero_only

from lipscribe.clips.dataset import Dataset
from lipscribe.files import atomic, write_json
from lipscribe.networks.weights import WEIGHTS, save_weights
from lipscribe.settings import Settings
from lipscribe.tracking.runs import log_epoch, run_name, run_params, tracked
from lipscribe.tracking.store import open_store

HISTORY = "history.json"


def train_and_save(
    name: str, train: Callable[..., Any], data: Dataset, settings: Settings, section: str, to: Path
) -> None:
    # Under DDP, Lightning runs this stage again for each further rank.
    if getattr(rank_zero_only, "rank", 0):
        train(data, settings, as_stage=True)
        return
    open_store()
    with tracked(run_name(f"train {name}", data), data, run_params(settings, section)):
        network, history = train(data, settings, log_epoch, as_stage=True)
        with atomic(to) as folder:
            write_json(folder / HISTORY, history)
            save_weights(network, folder / WEIGHTS)
