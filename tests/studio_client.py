"""The studio's server, asked as its page asks it."""

import shutil
from contextlib import contextmanager

from fastapi.testclient import TestClient

from helpers import wait_for
from lipscribe import Project
from lipscribe.studio.server import create_app

KEY = "the-key"
CAMERA = "ws://127.0.0.1:8765/api/camera?person=me"


class Client(TestClient):
    person = "me"

    def ask(self, route, person=None, **body):
        query = {"person": person or self.person}
        return self.post(f"/api/{route}", params=query, json=body).json()

    def state(self, person=None):
        """Once teaching and comparing are done."""
        states = []

        def is_settled():
            states.append(self.get("/api/state", params={"person": person or self.person}).json())
            return not (states[-1].get("teaching") or states[-1].get("comparing"))

        wait_for(is_settled)
        return states[-1]

    def upload(self, route, video, person=None, **query):
        query["person"] = person or self.person
        return self.post(f"/api/{route}", params=query, content=video.read_bytes()).json()

    def keep(self, video, written="hello there", seconds=2, person=None):
        return self.upload("takes/add", video, person, written=written, seconds=seconds)

    def read(self, video, person=None):
        return [cue["text"] for cue in self.upload("transcribe", video, person)["cues"]]

    def take_ids(self, written, person=None):
        (phrase,) = [p for p in self.state(person)["phrases"] if p["written"] == written]
        return [take["id"] for take in phrase["takes"]]


@contextmanager
def studio_in(folder, model=None):
    app = create_app(Project(folder, folder), 8765, KEY, model)
    with Client(app, "http://127.0.0.1:8765", headers={"authorization": f"Bearer {KEY}"}) as client:
        yield client


def counts(state):
    return {phrase["written"]: len(phrase["takes"]) for phrase in state["phrases"]}


def put_takes(folder, miracl, texts, takes=(1, 2, 3)):
    folder.mkdir(parents=True, exist_ok=True)
    for video in (miracl(text, take) for text in texts for take in takes):
        shutil.copyfile(video, folder / video.name)
        shutil.copyfile(video.with_suffix(".txt"), folder / f"{video.stem}.txt")
    return folder


def contents(*folders):
    files = (file for folder in folders for file in folder.rglob("*"))
    return {f: f.read_bytes() for f in files if f.is_file() and not f.name.startswith(".")}
