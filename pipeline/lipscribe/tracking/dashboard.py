"""MLflow's own page, on this project's runs."""

import os
import signal
import subprocess
import sys
import time
import webbrowser
from contextlib import suppress

from lipscribe import layout, local_pages
from lipscribe.errors import LipscribeError
from lipscribe.layout import Project
from lipscribe.tracking.store import open_store

USUAL_PORT = 5000


def serve_dashboard(project: Project, port: int | None, browser: bool) -> None:
    is_project = (project / layout.PARAMS).exists() or project.mlruns.exists()
    if not (is_project or "MLFLOW_TRACKING_URI" in os.environ):
        raise LipscribeError(f"{layout.MLRUNS}: not found. Go to a project folder first.")
    store = open_store(project)
    experiment, uri = store.experiment, store.uri
    if uri.startswith("http"):
        page = f"#/experiments/{experiment}/runs?workflowType=machine_learning"
        url = f"{uri.rstrip('/')}/{page}"
        print(f"The runs are at {url}")
        if browser:
            webbrowser.open(url)
        return
    with local_pages.listen(port, USUAL_PORT) as free:
        port, key = free.getsockname()[1], local_pages.new_key()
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
        "LIPSCRIBE_KEY": key,
        "PYTHONWARNINGS": "ignore",
        "MLFLOW_LOGGING_LEVEL": "ERROR",
    }
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    url, shortcut = local_pages.address(port, key), store.folder / f".open-{port}.html"
    with subprocess.Popen(command, env=os.environ | settings) as server:
        with suppress(KeyboardInterrupt):
            while server.poll() is None and not local_pages.is_listening(port):
                time.sleep(0.1)
            if server.poll() is None:
                print(f"The runs are at {url}", flush=True)
                with local_pages.opened(url, shortcut, browser):
                    server.wait()
            if server.returncode:
                raise LipscribeError("MLflow's server stopped. Its message is above.")
        server.terminate()
