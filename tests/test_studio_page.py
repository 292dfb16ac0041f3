"""The studio's page in real browsers, with video for a camera."""

import re
import sys
from contextlib import ExitStack

import cv2
import pytest
from playwright.sync_api import expect

from helpers import frames_of, running, write_video
from lipscribe.video.decode import pictures
from studio_client import put_takes
from studio_user import User, studio

# What the lips say, and what the user types for it.
PHRASES = {
    "stop navigation": "Stop navigation!",
    "i love this game": "I love this game",
    "you are welcome": "De rien, Zo\u00eb",
    "have a good time": "\u0421\u043f\u0430\u0441\u0438\u0431\u043e & 2 pills",
    "previous": "Levetiracetam",
}


def videos_under(folder):
    return sorted(file for file in folder.rglob("*") if file.suffix in (".mp4", ".webm"))


@pytest.mark.slow
@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_from_an_empty_folder_to_a_spoken_phrase_and_a_restart(browser, request, miracl, tmp_path):
    browser = request.getfixturevalue(browser)()
    with studio(tmp_path) as url:
        user = User(browser, url, miracl("previous", 1))
        for written in PHRASES.values():
            user.add(written)
        for text, written in PHRASES.items():
            expect(user.page.locator("#prompt")).to_have_text(written)
            for take in (1, 2, 3):
                user.keep(miracl(text, take))
        expect(user.page.locator("#progress")).to_contain_text("All your phrases are ready")
        user.go("Live")
        user.say(miracl("have a good time", 6))
        user.sees(PHRASES["have a good time"])
        assert user.spoken() == [PHRASES["have a good time"]]
        origin = url.partition("/?")[0]
        assert all(request.removeprefix("blob:").startswith(origin) for request in user.requests)
        assert user.errors == []
    assert len(videos_under(tmp_path)) == 15
    with studio(tmp_path) as url:
        user.open(url)
        expect(user.page.get_by_text("Ready, 3 takes")).to_have_count(5)
        user.go("Live")
        expect(user.page.locator("#transcript")).to_contain_text(PHRASES["have a good time"])
        user.say(miracl("i love this game", 5))
        assert user.spoken() == ["I love this game"]
        user.click("Clear")
        expect(user.page.locator("#transcript li")).to_have_count(0)
        assert user.errors == []


@pytest.mark.slow
def test_unsure_readings_are_offered_in_silence_and_a_correction_is_learnt(
    chromium, miracl, tmp_path
):
    put_takes(tmp_path / "recordings/me", miracl, list(PHRASES)[:3])
    with studio(tmp_path) as url:
        user = User(chromium(), f"{url}#live", miracl("previous", 1))
        page, answers = user.page, user.page.locator("#answers button")
        user.sees("Mouth a phrase")
        user.say(miracl("have a good time", 1))
        expect(page.locator("#caption")).to_contain_text("Not sure")
        expect(answers).to_have_count(4)
        assert user.spoken() == [] and len(videos_under(tmp_path)) == 9

        with page.expect_response(re.compile("api/speech")):
            page.get_by_label("Ask me first").check()
        user.click("I said this\u2026")
        page.get_by_label("Something else").fill("Have <b>fun</b>")
        page.keyboard.press("Enter")
        expect(page.locator("#change")).to_contain_text("Kept a take")
        expect(page.locator("#progress")).not_to_contain_text("Learning")
        assert len(videos_under(tmp_path)) == 10

        user.say(miracl("you are welcome", 4))
        user.sees("you are welcome")
        user.say(miracl("have a good time", 2))
        user.sees("Have <b>fun</b>")
        assert user.spoken() == []
        user.click("Speak it")
        assert user.spoken() == ["Have  b fun /b "]

        page.evaluate("voices.pop(); speechSynthesis.dispatchEvent(new Event('voiceschanged'))")
        user.click("Speak it")
        expect(page.locator("#no-voice")).to_be_visible()
        assert len(user.spoken()) == 1


def test_each_tab_is_one_persons_and_says_so(reader, examples, chromium, tmp_path):
    video, text, _ = examples[0]
    with studio(tmp_path, "--model", reader.folder) as url:
        ann = User(browser := chromium(), f"{url}#live", video, rate=25)
        ann.page.locator("#person").click()
        ann.page.get_by_label("This person's name").fill("Ann")
        ann.click("Rename")
        expect(ann.page).to_have_title("Ann \u00b7 lipscribe studio")
        bob = User(browser, f"{url}#live", video, rate=25)
        bob.become("Bob", is_new=True)
        ann.say(video)
        for user, name, lines in ((ann, "Ann", 1), (bob, "Bob", 0)):
            user.open()
            for mode in ("File", "Phrases", "Live"):
                user.go(mode)
                expect(user.page.locator("#person")).to_have_text(f"Person: {name}")
            expect(user.page.locator("#transcript li")).to_have_count(lines)
        bob.become("Ann")
        expect(bob.page.locator("#transcript")).to_contain_text(text)
        bob.page.goto(f"{url}&person=me")
        expect(bob.page.get_by_role("heading", name="Whose lips are these?")).to_be_visible()
        assert ann.errors == bob.errors == []


def test_the_shortcut_opens_the_page(chromium, tmp_path):
    with studio(tmp_path):
        page = chromium().new_page()
        page.goto((tmp_path / ".studio/open.html").as_uri())
        for _ in range(2):
            expect(page.locator("#person")).to_have_text("Person: me")
            page.reload()


def test_firefoxs_own_recorder_makes_a_video_that_can_be_read(firefox, examples, own_project):
    with studio(own_project) as url:
        user = User(firefox(), url, examples[0].video)
        user.page.evaluate(_KEEP_WHAT_IS_RECORDED)
        user.add("Hello")
        user.page.wait_for_function("() => document.getElementById('preview').videoWidth > 0")
        user.click("Record")
        user.page.wait_for_function("() => chunks.filter((chunk) => chunk.size).length > 3")
        user.click("Stop")
        expect(user.page.locator("#take")).to_have_text("Keep")
        recorded = user.page.evaluate("async () => [...await new Blob(chunks).bytes()]")
    (take := own_project / "take").write_bytes(bytes(recorded))
    assert frames_of(take)[0].shape == frames_of(examples[0].video)[0].shape


_KEEP_WHAT_IS_RECORDED = """() => {
  window.chunks = [];
  window.MediaRecorder = class extends RealRecorder {
    start() {
      this.addEventListener("dataavailable", (event) => chunks.push(event.data));
      super.start(200);
    }
  };
}"""


@pytest.mark.slow
def test_takes_are_whole_while_every_core_is_busy(chromium, real_data, tmp_path):
    frames = frames_of(real_data / "corpora/grid/s1/bbaf2n.mpg")
    large = [cv2.resize(frame, (640, 480)) for frame in frames]
    camera = write_video(tmp_path / "camera.y4m", large, codec="rawvideo")
    fake = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
    (folder := tmp_path / "mine").mkdir()
    with studio(folder) as url, ExitStack() as load:
        page = chromium(*fake, f"--use-file-for-fake-video-capture={camera}").new_page()
        page.goto(url)
        page.get_by_role("button", name="Add I am in pain").click()
        expect(page.locator("#mouth")).to_have_attribute("points", re.compile(r"\d"))
        for _ in range(2):
            load.enter_context(running(folder, sys.executable, "-c", "while True: pass"))
        for _ in range(3):
            page.get_by_role("button", name="Record").click()
            page.wait_for_timeout(3000)
            page.get_by_role("button", name="Stop").click()
            page.get_by_role("button", name="Keep").click()
            expect(page.locator("#take")).to_have_text("Record")
    times = [[picture.time for picture in pictures(take)] for take in videos_under(folder)]
    assert [own[-1] > 2.6 and len(own) > 45 for own in times] == [True] * 3


def test_a_refused_camera_is_explained(tmp_path, chromium):
    with studio(tmp_path) as url:
        page = chromium(
            "--use-fake-device-for-media-stream", "--deny-permission-prompts"
        ).new_page()
        page.goto(f"{url}#live")
        expect(page.locator("#why-no-camera")).to_contain_text("not allowed to use the camera")
        expect(page.locator("#caption")).to_have_text("Record a phrase first")
    assert [entry.name for entry in tmp_path.iterdir()] == [".studio"]


def test_recording_survives_slips_and_accidents(own_project, examples, chromium):
    video, text, _ = examples[0]
    with studio(own_project) as url:
        user = User(chromium(), url, video, rate=25)
        page, problem = user.page, user.page.locator("#problem")
        page.locator("#person").click()
        page.get_by_label("Someone new").fill("a/b")
        page.keyboard.press("Enter")
        expect(page.locator("#person-dialog .problem")).to_contain_text("A name starts with")
        page.keyboard.press("Escape")
        user.become("O'Brien", is_new=True)
        user.add("First")
        user.add(text)
        page.get_by_label("I speak aloud").click()
        expect(problem).to_contain_text("No microphone")

        page.locator("#phrases button", has_text=text).press("Enter")
        page.get_by_role("button", name="Record").dblclick()
        expect(page.locator("#take")).to_have_text("Stop")
        page.keyboard.press("Enter")
        user.click("Keep")
        expect(problem).to_contain_text("too short")
        user.click("Discard")

        user.record(video)
        user.go("Live")
        expect(page.locator("#prompt")).to_be_hidden()
        user.go("Phrases")
        user.click("Keep")
        expect(page.locator("#phrases")).to_contain_text("Needs 2 more takes")
        expect(page.locator("#prompt")).to_have_text(text)
        assert len(videos_under(own_project / "recordings/O'Brien")) == 1

        user.click(f"Edit {text}")
        user.click("Watch Take 1")
        page.wait_for_function("() => document.getElementById('watched').videoWidth > 0")
        user.click("Delete Take 1")
        expect(page.locator("#takes li")).to_have_count(0)
        page.locator("#undo-take").click()
        expect(page.locator("#takes li")).to_have_count(1)
        page.keyboard.press("Escape")

        page.evaluate("cameraStream.getTracks()[0].dispatchEvent(new Event('ended'))")
        expect(page.locator("#why-no-camera")).to_contain_text("unplugged")
        user.click("Record")
        expect(problem).to_contain_text("The camera is off")
        user.click("Try the camera again")
        expect(page.locator("#preview")).to_be_visible()
        assert user.errors == []


_FAULTS = """() => {
  const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const light = (colour) => channels(colour).slice(0, 3).map((c) => c / 255)
    .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4))
    .reduce((sum, c, n) => sum + c * [0.2126, 0.7152, 0.0722][n], 0.05);
  const behind = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return channels(colour)[3] === 0 ? behind(node.parentElement) : colour;
  };
  const seen = [...document.querySelectorAll("body *")].filter((node) => node.checkVisibility());
  const faint = seen.filter((node) => [...node.childNodes].some((child) => child.data?.trim()))
    .filter((node) => {
      const ratio = light(getComputedStyle(node).color) / light(behind(node));
      return Math.max(ratio, 1 / ratio) < 4.5;
    });
  const small = seen.filter((node) => node.matches("a, button, select, summary, .choice"))
    .filter((node) => node.offsetHeight < 44);
  const wide = seen.filter((node) => node.getBoundingClientRect().right > innerWidth);
  return [...faint, ...small, ...wide].map((node) => node.outerHTML.slice(0, 80));
}"""


def test_every_screen_has_contrast_and_large_targets_and_fits(own_project, examples, chromium):
    with studio(own_project) as url:
        user = User(chromium(), url, examples[0].video)
        user.add("W" * 120)
        for scheme, width in (("light", 360), ("dark", 360), ("light", 1400), ("dark", 900)):
            user.page.emulate_media(color_scheme=scheme)
            user.page.set_viewport_size({"width": width, "height": 800})
            for mode in ("Live", "File", "Phrases"):
                user.go(mode)
                assert user.page.evaluate(_FAULTS) == []
            user.click(f"Edit {'W' * 120}")
            assert user.page.evaluate(_FAULTS) == []
            user.click("Close")
            user.page.locator("#person").click()
            assert user.page.evaluate(_FAULTS) == []
            user.click("Close")
