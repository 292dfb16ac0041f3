"""Someone at the studio's page, with videos for lips."""

import base64
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
from playwright.sync_api import expect

from helpers import frames_of, opening, write_video

# Seconds. Longer than any reading waits for more speech.
_REST = 3.5


def _encoded(frame):
    return base64.b64encode(cv2.imencode(".png", frame)[1]).decode()


class User:
    def __init__(self, browser, url, face, rate=15):
        self.page, self.face, self.rate = browser.new_page(), face, rate
        self.requests, self.errors = [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", self._note)
        self.page.add_init_script(path=Path(__file__).with_name("studio_stand_ins.js"))
        self.open(url)

    def _note(self, error):
        # Firefox counts a socket that is closed, as on a change of tab, among a page's errors.
        if "ws://" not in error.message:
            self.errors.append(error)

    def open(self, url=None):
        self.page.goto(url) if url else self.page.reload()
        self.sit_down()

    def sit_down(self):
        expect(self.page.locator("#person")).to_be_visible()
        self.page.evaluate("(frame) => hold(frame)", _encoded(frames_of(self.face)[0]))

    def show(self, frames, samples=()):
        """When this returns, the page has acted on the answer to each frame."""
        given = [list(map(_encoded, frames)), self.rate, list(map(int, samples))]
        self.page.evaluate("(given) => film(...given, location.hash === '#live')", given)

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def go(self, mode):
        self.page.get_by_role("link", name=mode).click()

    def become(self, name, is_new=False):
        self.page.locator("#person").click()
        if is_new:
            self.page.get_by_label("Someone new").fill(name)
        self.click("Add person" if is_new else name)
        expect(self.page.locator("#person-name")).to_have_text(name)
        self.sit_down()

    def rest(self, frame):
        self.show([frame] * round(_REST * self.rate))

    def say(self, video):
        """From the take's first pose, since getting into it is no part of a phrase."""
        frames = frames_of(video)
        self.rest(frames[0])
        self.show(frames)
        self.rest(frames[-1])

    def add(self, written):
        self.page.get_by_label("What do you want to say?").fill(written)
        self.click("Add")
        expect(self.page.locator("#phrases")).to_contain_text(written)

    def record(self, video):
        frames = frames_of(video)
        frames = frames[:1] * (self.rate // 3) + frames + frames[-1:] * (self.rate // 2)
        with TemporaryDirectory() as folder:
            times = [number / self.rate for number in range(len(frames))]
            take = write_video(Path(folder, "take.mp4"), frames, times).read_bytes()
        self.page.evaluate("(take) => { nextTake = take; }", base64.b64encode(take).decode())
        self.show(frames[:1])
        self.click("Record")
        self.page.evaluate("(seconds) => passTime(seconds)", len(frames) / self.rate)
        self.click("Stop")

    def keep(self, video):
        self.record(video)
        self.click("Keep")
        expect(self.page.locator("#take")).to_have_text("Record")

    def sees(self, caption):
        expect(self.page.locator("#caption")).to_have_text(caption)

    def spoken(self):
        """The page speaks in the handler of an answer or a click, so there is no waiting."""
        spoken = self.page.evaluate("spoken")
        assert {voice for _, voice in spoken} <= {"Here"}
        return [text for text, _ in spoken]


@contextmanager
def studio(folder, *options):
    with opening(folder, "studio", *options) as (server, _):
        yield server.address
