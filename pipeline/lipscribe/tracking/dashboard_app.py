"""MLflow's server, as an `mlflow.app` plug-in whose first page is the results, not LLM tooling."""

import os

from flask import render_template_string, request
from mlflow import MlflowClient
from mlflow.server import app as flask_app
from mlflow.server.fastapi_app import create_fastapi_app
from starlette.types import ASGIApp
from werkzeug import Response

from lipscribe.local_pages import KeyRequired
from lipscribe.tracking.first_view import first_view

# A view is set once, so that what the user then changes stays until there are new results.
_LANDING = """<head><script>{
const view = {{ view | tojson }}, experiment = {{ experiment | tojson }};
const key = `MLflowLocalStorage-1.1-ExperimentPage-["${experiment}"]-ReactComponentState`;
if (localStorage["lipscribe.view"] !== JSON.stringify(view)) {
  localStorage["lipscribe.view"] = JSON.stringify(view);
  const before = JSON.parse(localStorage[key] ?? "{}");
  localStorage[key] = JSON.stringify({ ...before, searchFilter: "", ...view });
}
localStorage["mlflow.workflowType_v1"] ??= '"machine_learning"';
localStorage["mlflow.assistant.fab.autoOpenedOnFirstLoad_v1"] = "true";
location.hash ||= `/experiments/${experiment}/runs`;
}</script>"""


def create_app() -> ASGIApp:
    experiment, uri = os.environ["LIPSCRIBE_EXPERIMENT"], os.environ["MLFLOW_BACKEND_STORE_URI"]

    @flask_app.after_request
    def open_on_the_results(response: Response) -> Response:
        if request.path == "/":
            view = first_view(MlflowClient(uri), experiment)
            landing = render_template_string(_LANDING, view=view, experiment=experiment)
            response.direct_passthrough = False
            response.data = response.data.replace(b"<head>", landing.encode(), 1)
            response.cache_control.no_store = True
            del response.headers["ETag"], response.headers["Last-Modified"]
        return response

    return KeyRequired(create_fastapi_app(flask_app), os.environ["LIPSCRIBE_KEY"])
