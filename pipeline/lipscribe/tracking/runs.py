"""One MLflow run: what it records, and how it ends."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mlflow import entities
from mlflow.exceptions import MlflowException

import lipscribe
from lipscribe import layout
from lipscribe.files import digest
from lipscribe.settings import Settings
from lipscribe.tracking.store import Store, insert

if TYPE_CHECKING:
    import pandas as pd

    from lipscribe.data.dataset import Dataset

_DATA_SECTIONS = ("align", "crop", "split", "subset", "hardware")
_NOTE, _TABLES = "mlflow.note.content", "mlflow.loggedArtifacts"
_FLUSH_EVERY = 5.0


class Pruned(Exception):
    """A trial that was stopped because others did better."""


class Run:
    """What is logged is sent together, every few seconds: each write costs the store a commit."""

    def __init__(self, store: Store, found: entities.Run) -> None:
        self.store, self.id, self.tags = store, str(found.info.run_id), dict(found.data.tags)
        self._metrics: list[entities.Metric] = []
        self._params: dict[str, Any] = {}
        self._tags: dict[str, Any] = {}
        self._flushed = time.monotonic()

    def log_params(self, params: Mapping[str, Any]) -> None:
        self._params |= params

    def set_tags(self, tags: Mapping[str, Any]) -> None:
        self._tags |= tags
        self.tags |= tags

    def log_metrics(self, figures: Mapping[str, float], step: int = 0) -> None:
        now = round(time.time() * 1000)
        self._metrics += [entities.Metric(key, value, now, step) for key, value in figures.items()]

    def log_epoch(self, epoch: int, figures: Mapping[str, float]) -> None:
        self.log_metrics(figures, epoch)
        if time.monotonic() > self._flushed + _FLUSH_EVERY:
            self.flush()

    def log_dataset(self, name: str, contents: str) -> None:
        dataset = entities.Dataset(name, contents, "local", json.dumps({"uri": name}))
        insert(self.store.client.log_inputs, self.id, [entities.DatasetInput(dataset, [])])

    def log_files(self, path: Path) -> None:
        if path.is_dir():
            self.store.client.log_artifacts(self.id, str(path), path.name)
        else:
            self.store.client.log_artifact(self.id, str(path))

    def log_table(self, name: str, table: "pd.DataFrame") -> None:
        """Written whole: MLflow's own call would add to the rows of an earlier one."""
        self.store.client.log_text(self.id, table.to_json(orient="split", index=False), name)
        others = [t for t in json.loads(self.tags.get(_TABLES, "[]")) if t["path"] != name]
        self.set_tags({_TABLES: json.dumps([*others, {"path": name, "type": "table"}])})

    def describe(self, text: str) -> None:
        """Set the description, or our part of it if a user has added to it."""
        tags = self.store.client.get_run(self.id).data.tags
        note, ours = tags.get(_NOTE, ""), tags.get("mlflow.lipscribe.note", "")
        whole = note.replace(ours, text) if ours and ours in note else f"{note}\n\n{text}".strip()
        self.set_tags({_NOTE: whole, "mlflow.lipscribe.note": text})

    def flush(self) -> None:
        params = [entities.Param(key, str(value)) for key, value in self._params.items()]
        tags = [entities.RunTag(key, str(value)) for key, value in self._tags.items()]
        insert(self.store.client.log_batch, self.id, self._metrics, params, tags)
        self._metrics, self._params, self._tags, self._flushed = [], {}, {}, time.monotonic()


@contextmanager
def tracked(
    store: Store, name: str, tags: Mapping[str, str] | None = None, resume: str | None = None
) -> Iterator[Run]:
    """A run that ends in a true state, even if the process is killed."""
    client = store.client
    if resume:
        client.update_run(resume, "RUNNING")
    own = {"state": "running", "code_version": _code_version()} | dict(tags or {})
    found = (
        client.get_run(resume) if resume else client.create_run(store.experiment, None, own, name)
    )
    run, status, state = Run(store, found), "FAILED", "interrupted"
    run.set_tags(own if resume else {})
    with store.alive(run.id):
        try:
            yield run
            status, state = "FINISHED", "complete"
        except Pruned:
            status, state = "FINISHED", "pruned"
            raise
        except Exception:
            state = "failed"
            raise
        finally:
            run.set_tags({"state": state})
            try:
                run.flush()
                client.set_terminated(run.id, status)
            except MlflowException:
                if state == "complete":  # Otherwise the first error is the one to show.
                    raise


@cache
def _code_version() -> str:
    return f"{lipscribe.__version__}+{digest(*sorted(layout.PACKAGE.rglob('*.py')))}"


def run_params(settings: Settings, own: str, *others: str) -> dict[str, Any]:
    """The settings of section `own` by their bare names, and the rest by dotted ones."""
    values = settings.dotted(own, *_DATA_SECTIONS, *others)
    return {key.removeprefix(f"{own}."): value for key, value in values.items()}


def describe_data(run: Run, data: "Dataset") -> None:
    corpus = data.corpus
    run.set_tags({"corpus": corpus.name, "synthetic": str(corpus.synthetic).lower()})
    run.set_tags({"split": data.split.by, "data_hash": data.digest})
    run.log_dataset(corpus.title, data.digest)
