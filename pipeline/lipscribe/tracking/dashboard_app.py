"""MLflow's server, as an `mlflow.app` plug-in whose first page is the runs, not LLM tooling."""

import os

from flask import request
from mlflow.server import app as flask_app
from mlflow.server.fastapi_app import create_fastapi_app
from starlette.types import ASGIApp
from werkzeug import Response

_LANDING = """<head><script>
localStorage["mlflow.workflowType_v1"] ??= '"machine_learning"';
localStorage["mlflow.assistant.fab.autoOpenedOnFirstLoad_v1"] = "true";
location.hash ||= "/experiments/{experiment}/runs";
</script>"""


def create_app() -> ASGIApp:
    landing = _LANDING.format(experiment=int(os.environ["LIPSCRIBE_EXPERIMENT"])).encode()

    @flask_app.after_request
    def open_on_the_runs(response: Response) -> Response:
        if request.path == "/":
            response.direct_passthrough = False
            response.data = response.data.replace(b"<head>", landing, 1)
            response.cache_control.no_store = True
        return response

    return create_fastapi_app(flask_app)
