"""The studio's page with models of sentences: File, full training, sound, the published model."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from helpers import configure, frames_of, read, wait_for, write_video
from lipscribe.video.sound import SAMPLE_RATE, sound
from studio_user import User, studio
from test_listening import aloud


def test_a_files_subtitles_are_corrected_and_outlast_every_change(
    reader, examples, chromium, tmp_path
):
    video, text, _ = examples[0]
    unplayable = write_video(tmp_path / "old.avi", frames_of(video), codec="mpeg4")
    with studio(tmp_path, "--model", reader.folder) as url:
        user = User(chromium(), f"{url}#file", video)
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

        page.locator("#chooser").set_input_files(upload | {"name": "bad.mp4", "buffer": b"no"})
        expect(page.locator("#problem")).to_contain_text("bad.mp4: not a video")
        expect(page.locator("#file-status")).to_have_text("<img src=x>.mp4")
        with page.expect_response(re.compile("transcribe.*sound=true")):
            page.get_by_label("Use the video's sound").check()
        expect(page.locator("#file-status")).to_have_text("<img src=x>.mp4")
        expect(words).to_have_value("Open <i>blue")
        user.open()
        expect(words).to_have_value("Open <i>blue")
        page.locator("#chooser").set_input_files(unplayable)
        expect(page.locator("#file-status")).to_contain_text("cannot play it")
        expect(page.locator("#player")).to_be_hidden()
        expect(words).to_have_value(text)
        page.locator("#chooser").set_input_files(upload)
        expect(words).to_have_value("Open <i>blue")
        user.click("Discard the corrections of <img src=x>.mp4")
        expect(words).to_have_value(text)

        pair = [
            np.hstack(both)
            for both in zip(frames_of(video), frames_of(examples[1].video), strict=False)
        ]
        page.locator("#chooser").set_input_files(write_video(tmp_path / "two.mp4", pair))
        for face, shown in (("1", text), ("2", "show"), ("1", "Left")):
            with page.expect_response(re.compile(f"transcribe.*face={face}")):
                page.locator("#face").select_option(face)
            expect(page.locator("#file-status")).to_have_text("two.mp4")
            expect(words).to_have_value(re.compile(shown.split()[0]))
            words.fill("Left" if face == "1" else "Right")
        assert user.errors == []


@pytest.mark.slow
def test_one_button_trains_and_live_takes_the_model_up(
    own_project, reader, examples, chromium, tmp_path
):
    video, text, _ = examples[0]
    configure(own_project, reader__start_from=str(reader.folder), reader__steps=40)
    with studio(own_project) as url:
        user = User(chromium(), url, video, rate=25)
        user.add(text.title())
        for seed in range(4):
            aloud(take := tmp_path / f"{seed}.mp4", text, seed)
            user.keep(take)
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
        user.say(video)
        assert user.spoken() == [text.title()]


def test_live_and_file_can_use_the_sound(reader, chromium, tmp_path):
    """Only the sound can say the word behind the hand."""
    words = aloud(video := tmp_path / "said.mp4", text := "show white chairs f")
    frames, first, end = frames_of(video), *(round(25 * time) for time in words[2][1:])
    for frame in frames[first:end]:
        frame[105:160, 60:132] = 150
    with studio(tmp_path, "--model", reader.folder) as url:
        user = User(
            chromium("--autoplay-policy=no-user-gesture-required"), f"{url}#live", video, 25
        )
        user.page.evaluate("withMicrophone()")
        user.page.get_by_label("Use the microphone").check()
        rest = np.zeros(2 * SAMPLE_RATE)
        user.show(frames[:1] * 50 + frames + frames[-1:] * 50, [*rest, *sound(video)])
        assert user.spoken() == [text]
        user.go("File")
        user.page.get_by_label("Use the video's sound").check()
        with user.page.expect_request(re.compile("transcribe.*sound=true")):
            user.page.locator("#chooser").set_input_files(video)
        expect(user.page.get_by_label("Words of subtitle 1")).to_have_value(text)
        assert user.errors == []


@pytest.mark.slow
def test_unchecked_words_are_spoken_only_when_they_are_chosen(
    converted, real_data, chromium, tmp_path
):
    video = real_data / "corpora/grid/s1/bbaf2n.mpg"
    with studio(tmp_path, "--model", converted) as url:
        user = User(chromium(), f"{url}#live", video, rate=25)
        expect(user.page.locator("#unchecked")).to_be_visible()
        user.say(video)
        choice, still = user.page.locator("#answers button").first, frames_of(video)[-1:]
        # It is read beside the camera, and comes with the answer to a later frame.
        wait_for(lambda: user.show(still) or choice.count())
        assert user.spoken() == []
        chosen = choice.inner_text()
        choice.click()
        assert user.spoken() == [chosen] and user.errors == []
