"""MLflow's own page, on this project's runs."""

import os
import signal
import socket
import subprocess
import sys
import time
import webbrowser
from contextlib import suppress

from lipscribe import layout
from lipscribe.errors import LipscribeError
from lipscribe.layout import Project
from lipscribe.tracking.store import open_store


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _show(url: str, browser: bool) -> None:
    print(f"The runs are at {url}", flush=True)
    if browser:
        webbrowser.open(url)


def serve_dashboard(project: Project, port: int, browser: bool) -> None:
    is_project = (project / layout.PARAMS).exists() or project.mlruns.exists()
    if not (is_project or "MLFLOW_TRACKING_URI" in os.environ):
        raise LipscribeError(f"{layout.MLRUNS}: not found. Go to a project folder first.")
    store = open_store(project)
    experiment, uri = store.experiment, store.uri
    if uri.startswith("http"):
        page = f"#/experiments/{experiment}/runs?workflowType=machine_learning"
        _show(f"{uri.rstrip('/')}/{page}", browser)
        return
    if _listening(port):
        raise LipscribeError(f"port {port} is in use. Choose another with --port.")
    command = [sys.executable, "-m", "mlflow", "server", "--host", "127.0.0.1", "--port", str(port)]
    command += [
        "--app-name",
        "lipscribe",
        "--workers",
        "1",
        "--uvicorn-opts",
        "--log-level warning",
    ]
    settings = {
        "MLFLOW_BACKEND_STORE_URI": uri,
        "MLFLOW_ARTIFACTS_DESTINATION": str(store.folder / "artifacts"),
        # Background jobs serve LLM features, and each is a process.
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "MLFLOW_ENABLE_AI_GATEWAY": "false",
        "LIPSCRIBE_EXPERIMENT": experiment,
        "PYTHONWARNINGS": "ignore",
        "MLFLOW_LOGGING_LEVEL": "ERROR",
    }
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with subprocess.Popen(command, env=os.environ | settings) as server:
        with suppress(KeyboardInterrupt):
            while server.poll() is None and not _listening(port):
                time.sleep(0.1)
            if server.poll() is None:
                _show(f"http://127.0.0.1:{port}", browser)
            if server.wait():
                raise LipscribeError("MLflow's server stopped. Its message is above.")
        server.terminate()
