"""Where MLflow keeps this project's runs, and keeping that store true after a move or a crash."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import mlflow
from filelock import FileLock, Timeout
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from lipscribe import layout
from lipscribe.errors import LipscribeError
from lipscribe.files import atomic

EXPERIMENT = "lipscribe"
_DATABASE = layout.MLRUNS / "mlflow.db"
_ARTIFACTS = layout.MLRUNS / "artifacts"
_ALIVE = layout.MLRUNS / "alive"
_ARTIFACT_COLUMNS = {
    "experiments": "artifact_location",
    "runs": "artifact_uri",
    "logged_models": "artifact_location",
}


def without_password(url: str) -> str:
    parts = urlsplit(url)
    return url.replace(f":{parts.password}@", "@", 1) if parts.password else url


def _sqlite(path: Path) -> str:
    # Workers wait for each other's writes instead of failing on a locked database.
    return f"sqlite:///{quote(path.resolve().as_posix(), safe='/:')}?timeout=120"


def tracking_uri() -> str:
    """MLFLOW_TRACKING_URI, less its password (MLflow prints its URL), or the project's file."""
    uri = os.environ.get("MLFLOW_TRACKING_URI")
    if not uri:
        return _sqlite(_DATABASE)
    parts = urlsplit(uri)
    if parts.password and parts.scheme.startswith("http"):
        os.environ["MLFLOW_TRACKING_USERNAME"] = unquote(parts.username or "")
        os.environ["MLFLOW_TRACKING_PASSWORD"] = unquote(parts.password)
        return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    if parts.password and parts.scheme.startswith("postgresql"):
        os.environ["PGPASSWORD"] = unquote(parts.password)
        return without_password(uri)
    return uri


def open_store() -> str:
    """Point MLflow at the store, and give the experiment's id."""
    uri = tracking_uri()
    logging.getLogger("mlflow").setLevel(logging.ERROR)
    os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
    os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "3")
    _ALIVE.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(layout.MLRUNS / "opening.lock"):
            if uri == _sqlite(_DATABASE):
                _prepare_local()
            mlflow.set_tracking_uri(uri)
            experiment = mlflow.set_experiment(EXPERIMENT)
            # Without this, MLflow's page opens on its view for LLM traces.
            if "mlflow.experimentKind" not in experiment.tags:
                mlflow.set_experiment_tag("mlflow.experimentKind", "custom_model_development")
            _fail_dead_runs()
    except (MlflowException, SQLAlchemyError) as error:
        raise LipscribeError(
            f"{without_password(uri)}: MLflow could not open it ({type(error).__name__}). "
            "Check MLFLOW_TRACKING_URI, the server and the disk."
        ) from None
    return str(experiment.experiment_id)


def _prepare_local() -> None:
    if not _DATABASE.exists():
        # Made aside: a database whose migrations were interrupted cannot be opened again.
        with atomic(_DATABASE) as partial:
            client = mlflow.MlflowClient(_sqlite(partial))
            client.rename_experiment("0", EXPERIMENT)
            with closing(sqlite3.connect(partial)) as database, database:
                location = (_ARTIFACTS.resolve().as_uri(),)
                database.execute("UPDATE experiments SET artifact_location = ?", location)
    # MLflow stores absolute paths, which a moved or copied project must leave behind.
    with closing(sqlite3.connect(_DATABASE, timeout=120)) as database, database:
        query = "SELECT artifact_location FROM experiments WHERE experiment_id = 0"
        (old,), new = database.execute(query).fetchone(), _ARTIFACTS.resolve().as_uri()
        for table, column in _ARTIFACT_COLUMNS.items() if old != new else ():
            change = f"{column} = replace({column}, ?, ?)"
            database.execute(f"UPDATE {table} SET {change}", (old, new))


@contextmanager
def alive(run_id: str) -> Iterator[None]:
    """Hold a lock that the system frees if this process is killed."""
    path = _ALIVE / f"{run_id}.{os.getpid()}"
    with FileLock(layout.MLRUNS / "opening.lock"):
        lock = FileLock(path.with_name(f"{path.name}.lock"))
        lock.acquire()
        path.touch()
    try:
        yield
    finally:
        path.unlink(missing_ok=True)
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)


def _fail_dead_runs() -> None:
    for path in _ALIVE.glob("*.*[0-9]"):
        lock = path.with_name(f"{path.name}.lock")
        with suppress(Timeout):
            with FileLock(lock, timeout=0):
                fail_if_running(path.stem)
            path.unlink(missing_ok=True)
            lock.unlink(missing_ok=True)


def is_running(run_id: str) -> bool:
    try:
        return bool(mlflow.get_run(run_id).info.status == "RUNNING")
    except MlflowException:
        return False  # It belongs to another store.


def fail_if_running(run_id: str) -> None:
    if is_running(run_id):
        mlflow.MlflowClient().set_tag(run_id, "state", "interrupted")
        mlflow.MlflowClient().set_terminated(run_id, "FAILED")
