"""Logging a trained model so that MLflow can load and serve it, with no pickle."""

import time
import warnings
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import mlflow.pyfunc
from mlflow.entities import LoggedModelOutput, Metric

import lipscribe
from lipscribe.files import digest, digest_of
from lipscribe.recipes.recipe import Recipe
from lipscribe.tracking.runs import Run

_DESCRIPTION = """{about}

In the project's folder:

```python
import mlflow

mlflow.set_tracking_uri("{uri}")
model = mlflow.pyfunc.load_model("models:/{id}")
{example}
```
"""


def log_model(
    run: Run,
    recipe: Recipe,
    folder: Path,
    params: Mapping[str, Any],
    figures: Mapping[str, float],
    origin: Literal["pipeline", "experiment", "study"],
) -> None:
    """With its own settings and scores. The latest model with a recipe's bare name is the
    project's own, so only the latest of a name is linked to the run instead of logged again."""
    store, contents = run.store, digest_of((digest(folder), figures))
    name = recipe.name if origin == "pipeline" else f"{recipe.name}-{origin}"
    latest = store.client.search_logged_models(
        [store.experiment], f"name = '{name}' AND status = 'READY'", max_results=1
    )
    found = [model for model in latest if model.tags.get("contents") == contents]
    if found and found[0].source_run_id == run.id:
        return
    model_id = (
        found[0].model_id if found else _new_model(run, recipe, name, folder, params, contents)
    )
    store.client.log_outputs(run.id, [LoggedModelOutput(model_id, step=0)])
    if not found:
        now = round(time.time() * 1000)
        scores = [Metric(key, value, now, 0, model_id=model_id) for key, value in figures.items()]
        store.client.log_batch(run.id, scores)


def _new_model(
    run: Run, recipe: Recipe, name: str, folder: Path, params: Mapping[str, Any], contents: str
) -> str:
    client, serving = run.store.client, import_module(recipe.module("serving"))
    texts = {key: str(value) for key, value in params.items()}
    model = client.create_logged_model(
        run.store.experiment, name, run.id, {"contents": contents}, texts
    )
    # MLflow asks for an example of the input, which would be someone's face.
    with TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        saved = str(Path(scratch, "model"))
        mlflow.pyfunc.save_model(
            saved,
            loader_module=serving.__name__,
            data_path=str(folder),
            mlflow_model=mlflow.models.Model(run_id=run.id, model_id=model.model_id),
            signature=serving.signature(folder),
            pip_requirements=[f"lipscribe=={lipscribe.__version__}"],
        )
        client.log_model_artifacts(model.model_id, saved)
    uri = "sqlite:///mlruns/mlflow.db" if run.store.is_local else run.store.uri
    note = _DESCRIPTION.format(
        about=serving.ABOUT, uri=uri, id=model.model_id, example=serving.EXAMPLE
    )
    client.set_logged_model_tags(model.model_id, {"mlflow.note.content": note})
    client.finalize_logged_model(model.model_id, "READY")
    return str(model.model_id)
