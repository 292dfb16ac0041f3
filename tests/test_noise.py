"""The noise that the listener is trained under: made voices, and the user's recordings."""

import wave

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import configure, run, settings_of
from lipscribe import LipscribeError
from lipscribe.data.dataset import Dataset
from lipscribe.recipes.listener.noise import Noise
from lipscribe.recipes.listener.recorded_noise import recorded_noise
from lipscribe.recipes.listener.training import sounds_of
from lipscribe.recipes.listener.voices import LENGTH, in_another_voice
from lipscribe.video.sound import SAMPLE_RATE, loudness


def write_tone(path, hertz, seconds=3):
    path.parent.mkdir(parents=True, exist_ok=True)
    times = np.arange(round(seconds * 44_100)) / 44_100
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 44_100, 0, "NONE", ""))
        file.writeframes((9000 * np.sin(2 * np.pi * hertz * times)).astype("<i2").tobytes())


def pitch_of(samples):
    return round(abs(np.fft.rfft(samples)).argmax() * SAMPLE_RATE / len(samples), -1)


def test_a_folder_like_musan_gives_its_recordings_at_one_level(tmp_path):
    write_tone(tmp_path / "music/fma/a.wav", 440)
    write_tone(tmp_path / "noise/SHORT.WAV", 1000, seconds=0.5)
    write_tone(tmp_path / "noise/silent.wav", 0)
    (tmp_path / "music/fma/LICENSE").write_text("CC BY")
    stretches = recorded_noise(tmp_path).reshape(-1, LENGTH)
    assert list(map(pitch_of, stretches)) == [440, 1000]
    assert stretches.std(axis=1) == pytest.approx(1, abs=1e-3)


def test_a_folder_without_sound_is_refused_by_name(tmp_path):
    write_tone(tmp_path / "silent.wav", 0)
    with pytest.raises(LipscribeError, match=f"{tmp_path.name}: has no sound.*listener.noise"):
        recorded_noise(tmp_path)


def test_training_draws_from_the_folder_and_from_made_voices(trained, tmp_path):
    write_tone(tmp_path / "a.wav", 3000)
    data, rng = Dataset.load(settings_of(trained).project), np.random.default_rng(0)
    noise = Noise(data, sounds_of(data), "train", tmp_path)
    assert 10 < [pitch_of(noise.voices(1, 8000, rng)) for _ in range(60)].count(3000) < 50


def test_a_missing_folder_is_named_before_any_stage_runs(project):
    configure(project, listener__noise="musan")
    failed = run(project, "lipscribe", "stage", "fingerprint", fails=True)
    assert "musan: no such folder" in failed.stderr and "Traceback" not in failed.stderr


@settings(max_examples=10)
@given(st.integers(0, 999))
def test_another_voice_speaks_at_the_same_times(seed):
    rng = np.random.default_rng(seed)
    speech = (rng.normal(0, 1000, 32_000) * (np.arange(32_000) // 4000 % 2)).astype("f4")
    voice = in_another_voice(speech, rng)
    assert len(voice) == len(speech) and np.corrcoef(loudness(voice), loudness(speech))[0, 1] > 0.85
