"""Someone at the studio's page, with videos for lips."""

import base64
import re
from contextlib import suppress
from pathlib import Path

import cv2
from playwright.sync_api import expect

from helpers import frames_of

_ATTEMPTS = 5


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

    def open(self, url):
        self.page.goto(url)
        self.show(frames_of(self.face)[:1])

    def show(self, frames, samples=()):
        encoded = [base64.b64encode(cv2.imencode(".jpg", frame)[1]).decode() for frame in frames]
        self.page.evaluate(
            "(given) => film(...given)", [encoded, self.rate, list(map(int, samples))]
        )

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def go(self, mode):
        self.page.get_by_role("link", name=mode).click()

    def settle(self, video, seconds=0.7):
        """Into the take's first pose, which is no part of a phrase."""
        self.show(frames_of(video)[:1] * round(seconds * self.rate))
        expect(self.page.locator("#mouth")).to_have_attribute("points", re.compile(r"\d"))

    def mouth(self, video):
        frames = frames_of(video)
        self.show(frames[:1] * (self.rate // 3) + frames + frames[-1:] * (self.rate // 2))

    def say(self, video):
        self.settle(video, 2.5)
        self.mouth(video)

    def is_read(self, caption, attempt):
        """A busy machine drops frames, and then the user says it again."""
        for _ in range(_ATTEMPTS):
            attempt()
            with suppress(AssertionError):
                expect(self.page.locator("#caption")).to_have_text(caption, timeout=5000)
                return True
        return False

    def add(self, written):
        self.page.get_by_label("What do you want to say?").fill(written)
        self.click("Add")
        expect(self.page.locator("#phrases")).to_contain_text(written)

    def record(self, video):
        self.settle(video, 0.1)
        self.click("Record")
        self.mouth(video)
        self.click("Stop")

    def keep(self, video):
        button = self.page.locator("#take")
        for _ in range(_ATTEMPTS):
            self.record(video)
            self.click("Keep")
            expect(button).not_to_have_text("Saving\u2026")
            if button.text_content() == "Record":
                return
            expect(self.page.locator("#problem")).to_contain_text("too busy")
            self.click("Discard")
        raise AssertionError(f"{video} was never kept")

    def has_spoken(self, *texts):
        wanted = [[text, "Here"] for text in texts]
        for _ in range(200):
            if len(self.page.evaluate("spoken")) >= len(wanted):
                break
            self.page.wait_for_timeout(100)
        return self.page.evaluate("spoken") == wanted
