"""The studio's page in real browsers, with video for a camera."""

import itertools
import re
import shutil
import sys
from contextlib import ExitStack

import cv2
import pytest
from playwright.sync_api import expect

from helpers import configure, frames_of, read, running, serving, write_video
from lipscribe.video.decode import pictures
from lipscribe.video.sound import sound
from studio_user import User
from test_listening import aloud

STUDIO = ("lipscribe", "studio", "--no-browser")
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


def with_takes(folder, miracl, texts):
    (own := folder / "recordings/me").mkdir(parents=True)
    for video in (miracl(text, take) for text in texts for take in (1, 2, 3)):
        shutil.copyfile(video, own / video.name)
        shutil.copyfile(video.with_suffix(".txt"), own / f"{video.stem}.txt")


@pytest.mark.slow
@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_from_an_empty_folder_to_a_spoken_phrase_and_a_restart(browser, request, miracl, tmp_path):
    browser, later = request.getfixturevalue(browser)(), itertools.cycle(range(4, 11))
    with serving(tmp_path, *STUDIO) as url:
        user = User(browser, url, miracl("previous", 1))
        for written in PHRASES.values():
            user.add(written)
        for text, written in PHRASES.items():
            expect(user.page.locator("#prompt")).to_have_text(written)
            for take in (1, 2, 3):
                user.keep(miracl(text, take))
        expect(user.page.locator("#progress")).to_contain_text("All your phrases are ready")
        user.go("Live")
        assert user.is_read(
            PHRASES["have a good time"], lambda: user.say(miracl("have a good time", next(later)))
        )
        assert user.has_spoken(PHRASES["have a good time"])
        assert all(request.removeprefix("blob:").startswith(url) for request in user.requests)
        assert user.errors == []
    assert len(videos_under(tmp_path)) == 15
    with serving(tmp_path, *STUDIO) as url:
        user.open(url)
        expect(user.page.get_by_text("Ready, 3 takes")).to_have_count(5)
        user.go("Live")
        expect(user.page.locator("#transcript")).to_contain_text(PHRASES["have a good time"])
        assert user.is_read(
            "I love this game", lambda: user.say(miracl("i love this game", next(later)))
        )
        assert user.has_spoken("I love this game")
        user.click("Clear")
        expect(user.page.locator("#transcript li")).to_have_count(0)
        assert user.errors == []


@pytest.mark.slow
def test_unsure_readings_are_offered_in_silence_and_a_correction_is_learnt(
    chromium, miracl, tmp_path
):
    with_takes(tmp_path, miracl, ["stop navigation", "i love this game", "you are welcome"])
    with serving(tmp_path, *STUDIO) as url:
        user = User(chromium(), f"{url}/#live", miracl("previous", 1))
        page, answers = user.page, user.page.locator("#answers button")
        expect(page.locator("#caption")).to_have_text("Mouth a phrase")
        user.say(miracl("have a good time", 1))
        expect(page.locator("#caption")).to_contain_text("Not sure")
        expect(answers).to_have_count(4)
        assert user.has_spoken() and len(videos_under(tmp_path)) == 9

        page.get_by_label("Ask me first").check()
        user.click("I said this\u2026")
        page.get_by_label("Something else").fill("Have <b>fun</b>")
        page.keyboard.press("Enter")
        expect(page.locator("#change")).to_contain_text("Kept a take")
        assert len(videos_under(tmp_path)) == 10

        assert user.is_read("you are welcome", lambda: user.say(miracl("you are welcome", 4)))
        assert user.is_read("Have <b>fun</b>", lambda: user.say(miracl("have a good time", 1)))
        assert user.has_spoken()
        user.click("Speak it")
        assert user.has_spoken("Have  b fun /b ")

        page.evaluate("voices.pop(); speechSynthesis.dispatchEvent(new Event('voiceschanged'))")
        user.click("Speak it")
        expect(page.locator("#no-voice")).to_be_visible()
        assert len(page.evaluate("spoken")) == 1


@pytest.mark.slow
def test_takes_are_whole_while_every_core_is_busy(chromium, real_data, tmp_path):
    frames = frames_of(real_data / "corpora/grid/s1/bbaf2n.mpg")
    large = [cv2.resize(frame, (640, 480)) for frame in frames]
    camera = write_video(tmp_path / "camera.y4m", large, codec="rawvideo")
    fake = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
    (folder := tmp_path / "mine").mkdir()
    with serving(folder, *STUDIO) as url, ExitStack() as load:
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
    with serving(tmp_path, *STUDIO) as url:
        page = chromium(
            "--use-fake-device-for-media-stream", "--deny-permission-prompts"
        ).new_page()
        page.goto(f"{url}/#live")
        expect(page.locator("#why-no-camera")).to_contain_text("not allowed to use the camera")
        expect(page.locator("#caption")).to_have_text("Record a phrase first")
    assert list(tmp_path.iterdir()) == []


def test_recording_survives_slips_and_accidents(own_project, examples, chromium):
    video, text, _ = examples[0]
    with serving(own_project, *STUDIO) as url:
        user = User(chromium(), url, video, rate=25)
        page, problem = user.page, user.page.locator("#problem")
        user.add("First")
        user.add(text)
        page.get_by_text("Name and microphone").click()
        for name, answer in (("a/b", "A name starts with"), ("O'Brien", "")):
            page.get_by_label("Whose lips").fill(name)
            page.keyboard.press("Tab")
            expect(problem).to_contain_text(answer) if answer else expect(problem).to_be_hidden()
        page.get_by_label("I speak aloud").click()
        expect(problem).to_contain_text("No microphone")

        page.locator("#phrases button", has_text=text).press("Enter")
        page.get_by_role("button", name="Record").dblclick()
        expect(page.locator("#take")).to_have_text("Stop")
        page.keyboard.press("Enter")
        user.click("Keep")
        expect(problem).to_contain_text(re.compile("too short|lost a part"))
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


def test_a_files_subtitles_are_corrected_and_outlast_a_change_of_tab(
    reader, examples, chromium, tmp_path
):
    video, text, _ = examples[0]
    unplayable = write_video(tmp_path / "old.avi", frames_of(video), codec="mpeg4")
    with serving(tmp_path, *STUDIO, "--model", reader.folder) as url:
        user = User(chromium(), f"{url}/#file", video)
        page, words = user.page, user.page.get_by_label("Words of subtitle 1")
        upload = {"name": "<img src=x>.mp4", "mimeType": "video/mp4", "buffer": video.read_bytes()}
        page.locator("#chooser").set_input_files(upload)
        user.go("Phrases")
        user.go("File")
        expect(words).to_have_value(text)
        expect(page.locator("#file-status")).to_have_text("<img src=x>.mp4")
        words.fill("Open <i>blue")
        expect(page.locator("#file-caption")).to_have_text("Open <i>blue")
        with page.expect_download() as download:
            user.click("Download VTT")
        assert "Open &lt;i&gt;blue" in download.value.path().read_text()
        page.locator("#chooser").set_input_files(upload)
        expect(words).to_have_value(text)

        page.locator("#chooser").set_input_files(upload | {"name": "bad.mp4", "buffer": b"no"})
        expect(page.locator("#problem")).to_contain_text("bad.mp4: not a video")
        expect(page.locator("#player")).to_be_hidden()
        page.locator("#chooser").set_input_files(unplayable)
        expect(page.locator("#file-status")).to_contain_text("cannot play it")
        expect(page.locator("#player")).to_be_hidden()
        expect(words).to_have_value(text)


@pytest.mark.slow
def test_one_button_trains_and_live_takes_the_model_up(own_project, reader, examples, chromium):
    video, text, _ = examples[0]
    configure(own_project, reader__start_from=str(reader.folder), reader__steps=40)
    with serving(own_project, *STUDIO) as url:
        user = User(chromium(), url, video, rate=25)
        user.add(text.title())
        for _ in range(4):
            user.keep(video)
        user.go("Live")
        user.click("Start full training")
        user.click("Cancel training")
        expect(user.page.locator("#training-status")).to_contain_text("stopped")
        user.click("Start full training")
        expect(user.page.locator("#trained")).to_be_visible()
        expect(user.page.locator("#training-status")).to_have_text(
            "Training is done.", timeout=300_000
        )
        assert read(own_project / "data/split.json")["by"] == "take"
        assert user.is_read(text.title(), lambda: user.say(video))


def test_live_and_file_can_use_the_sound(reader, chromium, tmp_path):
    """Only the sound can say the word behind the hand."""
    words = aloud(video := tmp_path / "said.mp4", text := "show white chairs f")
    frames, first, end = frames_of(video), *(round(25 * time) for time in words[2][1:])
    for frame in frames[first:end]:
        frame[105:160, 60:132] = 150
    with serving(tmp_path, *STUDIO, "--model", reader.folder) as url:
        user = User(
            chromium("--autoplay-policy=no-user-gesture-required"), f"{url}/#live", video, 25
        )
        user.page.evaluate("withMicrophone()")
        user.page.get_by_label("Use the microphone").check()
        user.settle(video, 2)
        assert user.is_read(text, lambda: user.show(frames + frames[-1:] * 25, sound(video)))
        user.go("File")
        user.page.get_by_label("Use the video's sound").check()
        with user.page.expect_request(re.compile("transcribe.*sound=true")):
            user.page.locator("#chooser").set_input_files(video)
        expect(user.page.get_by_label("Words of subtitle 1")).to_have_value(text)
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
    with serving(own_project, *STUDIO) as url:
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
