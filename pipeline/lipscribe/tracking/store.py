"""Where MLflow keeps this project's runs, and keeping that store true after a move or a crash."""

import logging
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

from filelock import FileLock, Timeout
from mlflow import MlflowClient
from mlflow.entities import Experiment, ViewType
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from lipscribe.errors import LipscribeError
from lipscribe.layout import Project

EXPERIMENT = "lipscribe"
_DATABASE, _ARTIFACTS, _ALIVE, _LOCK = "mlflow.db", "artifacts", "alive", "opening.lock"
_ARTIFACT_COLUMNS = {
    "experiments": "artifact_location",
    "runs": "artifact_uri",
    "logged_models": "artifact_location",
}


class Store(NamedTuple):
    """`folder` is the project's mlruns/, whether or not the runs are kept there."""

    client: MlflowClient
    uri: str
    experiment: str
    folder: Path
    is_local: bool

    @contextmanager
    def alive(self, run_id: str) -> Iterator[None]:
        """Hold a lock that the system frees if this process is killed."""
        path = self.folder / _ALIVE / f"{run_id}.{os.getpid()}"
        with FileLock(self.folder / _LOCK):
            lock = FileLock(path.with_name(f"{path.name}.lock"))
            lock.acquire()
            path.touch()
        try:
            yield
        finally:
            path.unlink(missing_ok=True)
            lock.release()
            Path(lock.lock_file).unlink(missing_ok=True)

    def is_running(self, run_id: str) -> bool:
        try:
            info = self.client.get_run(run_id).info
        except MlflowException:
            return False  # It belongs to another store, or was purged.
        return bool(info.status == "RUNNING" and info.lifecycle_stage == "active")

    def fail_if_running(self, run_id: str) -> None:
        if self.is_running(run_id):
            self.client.set_tag(run_id, "state", "interrupted")
            self.client.set_terminated(run_id, "FAILED")

    def fail_dead_runs(self) -> None:
        for path in (self.folder / _ALIVE).glob("*.*[0-9]"):
            lock = path.with_name(f"{path.name}.lock")
            with suppress(Timeout):
                with FileLock(lock, timeout=0):
                    self.fail_if_running(path.stem)
                path.unlink(missing_ok=True)
                lock.unlink(missing_ok=True)


def insert(log: Callable[..., Any], *arguments: Any) -> Any:
    """MLflow looks for a row and then inserts it, so of two workers that log the same thing at
    once, one fails. Its second try finds the row."""
    try:
        return log(*arguments)
    except MlflowException:
        return log(*arguments)


def without_password(url: str) -> str:
    parts = urlsplit(url)
    return url.replace(f":{parts.password}@", "@", 1) if parts.password else url


def _sqlite(path: Path) -> str:
    # Workers wait for each other's writes instead of failing on a locked database.
    return f"sqlite:///{quote(path.resolve().as_posix(), safe='/:')}?timeout=120"


def tracking_uri(project: Project) -> str:
    """MLFLOW_TRACKING_URI, less its password (MLflow prints its URL), or the project's file."""
    uri = os.environ.get("MLFLOW_TRACKING_URI")
    if not uri:
        return _sqlite(project.mlruns / _DATABASE)
    parts = urlsplit(uri)
    if parts.password and parts.scheme.startswith("http"):
        os.environ["MLFLOW_TRACKING_USERNAME"] = unquote(parts.username or "")
        os.environ["MLFLOW_TRACKING_PASSWORD"] = unquote(parts.password)
        return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    if parts.password and parts.scheme.startswith("postgresql"):
        os.environ["PGPASSWORD"] = unquote(parts.password)
        return without_password(uri)
    return uri


def open_store(project: Project) -> Store:
    uri, folder = tracking_uri(project), project.mlruns.resolve()
    logging.getLogger("mlflow").setLevel(logging.ERROR)
    os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
    os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "3")
    (folder / _ALIVE).mkdir(parents=True, exist_ok=True)
    is_local = uri == _sqlite(folder / _DATABASE)
    try:
        with FileLock(folder / _LOCK):
            if is_local:
                _create_database(folder)
                _follow_the_folder(folder)
            client = MlflowClient(uri)
            store = Store(client, uri, insert(_experiment, client, is_local), folder, is_local)
            store.fail_dead_runs()
    except (MlflowException, SQLAlchemyError, sqlite3.Error) as error:
        raise LipscribeError(
            f"{without_password(uri)}: MLflow could not open it ({type(error).__name__}). "
            "Check MLFLOW_TRACKING_URI, the server and the disk."
        ) from None
    return store


def _experiment(client: MlflowClient, is_local: bool) -> str:
    """Known by a tag, so that it can be renamed."""
    tagged = client.search_experiments(ViewType.ALL, filter_string=f"tags.kept_by = '{EXPERIMENT}'")
    found: Experiment | None = tagged[0] if tagged else client.get_experiment_by_name(EXPERIMENT)
    if found and found.lifecycle_stage != "active":
        raise LipscribeError(
            f"MLflow's experiment {found.name!r} is deleted. Restore it with "
            f"`mlflow experiments restore -x {found.experiment_id}`, or purge it with `mlflow gc`."
        )
    number = (
        found.experiment_id if found else "0" if is_local else client.create_experiment(EXPERIMENT)
    )
    if not tagged:
        insert(client.set_experiment_tag, number, "kept_by", EXPERIMENT)
        # Without this, MLflow's page opens on its view for LLM traces.
        insert(
            client.set_experiment_tag, number, "mlflow.experimentKind", "custom_model_development"
        )
    return str(number)


def _create_database(folder: Path) -> None:
    """One whose migrations were interrupted cannot be opened, and is made again. It is made in
    place, because MLflow keeps it open and Windows cannot rename an open file."""
    database, unfinished = folder / _DATABASE, folder / "mlflow.db.unfinished"
    if database.exists() and not unfinished.exists():
        return
    unfinished.touch()
    for leftover in (database, folder / f"{_DATABASE}-journal"):
        leftover.unlink(missing_ok=True)
    MlflowClient(_sqlite(database)).rename_experiment("0", EXPERIMENT)
    unfinished.unlink()


def _follow_the_folder(folder: Path) -> None:
    """MLflow stores absolute paths, which a moved or copied project must leave behind."""
    with closing(sqlite3.connect(folder / _DATABASE, timeout=120)) as database, database:
        query = "SELECT artifact_location FROM experiments WHERE experiment_id = 0"
        (old,), new = database.execute(query).fetchone(), (folder / _ARTIFACTS).as_uri()
        for table, column in _ARTIFACT_COLUMNS.items() if old != new else ():
            change = f"{column} = replace({column}, ?, ?)"
            database.execute(f"UPDATE {table} SET {change}", (old, new))
