"""One MLflow run: what it records, and how it ends."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

import mlflow
import numpy as np
import onnx
import optuna
from mlflow.models import ModelSignature
from mlflow.types import Schema, TensorSpec

from lipscribe import layout
from lipscribe.clips.dataset import Dataset
from lipscribe.files import digest
from lipscribe.settings import Settings, dotted_keys
from lipscribe.tracking.store import alive
from lipscribe.training.trainer import Figures

_DATA_SECTIONS = ("align", "crop", "split", "subset", "hardware")


def run_params(settings: Settings, own: str, *others: str) -> dict[str, Any]:
    """The settings of section `own` by their bare names, and the rest by dotted ones."""
    values = settings.model_dump(mode="json")
    return values[own] | dotted_keys({name: values[name] for name in (*_DATA_SECTIONS, *others)})


def run_tags(data: Dataset) -> dict[str, str]:
    code = digest(*sorted(layout.PACKAGE.rglob("*.py")))
    return {
        "corpus": data.corpus.name,
        "synthetic": str(data.corpus.synthetic).lower(),
        "split": data.split.by,
        "data_hash": data.digest,
        "code_version": f"{version('lipscribe')}+{code}",
    }


def run_name(name: str, data: Dataset) -> str:
    return f"{name} on {data.corpus.title}"


@contextmanager
def tracked(
    name: str,
    data: Dataset,
    params: Mapping[str, Any],
    parent: str | None = None,
    resume: str | None = None,
) -> Iterator[str]:
    """A run that ends as finished, pruned or failed, even if the process is killed."""
    tags = run_tags(data) | ({"mlflow.parentRunId": parent} if parent else {})
    run_id = mlflow.start_run(resume, run_name=name, tags=tags, nested=True).info.run_id
    status, state = "FAILED", "failed"
    with alive(run_id):
        try:
            mlflow.log_params(dict(params))
            yield run_id
            status, state = "FINISHED", "complete"
        except optuna.TrialPruned:
            status, state = "KILLED", "pruned"
            raise
        finally:
            marked = name if state == "complete" else f"{name} ({state})"
            mlflow.set_tags({"state": state, "mlflow.runName": marked})
            mlflow.end_run(status)


def log_epoch(epoch: int, figures: Figures) -> None:
    mlflow.log_metrics(figures, step=epoch)


def log_network(name: str, network: bytes) -> None:
    """Log an ONNX network, with the signature that its own graph states."""
    model = onnx.load_from_string(network)

    def schema(values: Any) -> Schema:
        specs: list[Any] = []
        for value in values:
            kind = value.type.tensor_type
            dtype = np.dtype(onnx.helper.tensor_dtype_to_np_dtype(kind.elem_type))
            specs.append(TensorSpec(dtype, [d.dim_value or -1 for d in kind.shape.dim], value.name))
        return Schema(specs)

    mlflow.onnx.log_model(
        model,
        name=name,
        signature=ModelSignature(schema(model.graph.input), schema(model.graph.output)),
        pip_requirements=["onnx", "onnxruntime"],
        onnx_execution_providers=["CPUExecutionProvider"],
        save_as_external_data=False,
    )
