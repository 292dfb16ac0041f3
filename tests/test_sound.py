"""Sound as recorders and broadcasts leave it. A tone from 1.0 to 1.3 s must stay there."""

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipscribe.corpora.demo_voice import AAC_OPTIONS
from lipscribe.video.sound import SAMPLE_RATE, loudness, sound, sound_windows


def tone(rate, start=0.0, end=2.0):
    times = np.arange(round(start * rate), round(end * rate)) / rate
    return (0.3 * np.sin(2 * np.pi * 440 * times) * ((times >= 1) & (times < 1.3))).astype(
        np.float32
    )


def write_sound(
    path, tracks, rate=16000, start=0.0, keep=lambda time: True, codec="aac", **options
):
    """Each track is a list of channels. The last is the default one."""
    with av.open(str(path), "w", **options) as media:
        layouts = [["mono", "stereo"][len(track) - 1] for track in tracks]
        settings = AAC_OPTIONS if codec == "aac" else {}
        streams = [media.add_stream(codec, rate, settings, layout=own) for own in layouts]
        streams[-1].disposition = av.stream.Disposition.default
        for stream, track, layout in zip(streams, tracks, layouts, strict=True):
            frame = av.AudioFrame.from_ndarray(np.stack(track), "fltp", layout)
            frame.sample_rate, frame.pts = rate, round(start * rate)
            packets = [*stream.encode(frame), *stream.encode(None)]
            media.mux([packet for packet in packets if keep(packet.pts * packet.time_base)])
    return path


def onset(path):
    return np.flatnonzero(loudness(sound(path)) > 2000)[0] / 50


def test_a_dropout_moves_nothing(tmp_path):
    whole, dropped = (
        write_sound(tmp_path / f"{name}.mkv", [[tone(16000)]], keep=keep)
        for name, keep in (("a", lambda time: True), ("b", lambda time: not 0.2 < time < 0.7))
    )
    assert onset(dropped) == pytest.approx(onset(whole), abs=0.021) == pytest.approx(1, abs=0.1)


def test_anti_phase_and_a_default_second_track_are_heard(tmp_path):
    path = write_sound(tmp_path / "a.mkv", [[0 * tone(16000)], [tone(16000), -tone(16000)]])
    assert onset(path) == pytest.approx(1, abs=0.1)


def test_the_rate_and_channels_may_change_and_a_packet_be_damaged(tmp_path):
    first = write_sound(tmp_path / "a.aac", [[tone(48000, 0, 0.6)] * 2], 48000).read_bytes()
    second = write_sound(tmp_path / "b.aac", [[tone(16000, 0.6)]]).read_bytes()
    (tmp_path / "c.aac").write_bytes(first + second)
    assert sound(tmp_path / "c.aac") is not None
    damaged = bytearray(write_sound(tmp_path / "d.mp4", [[tone(16000)]]).read_bytes())
    with av.open(str(tmp_path / "d.mp4")) as media:
        packet = list(media.demux())[19]
        damaged[packet.pos : packet.pos + packet.size] = b"\xff" * packet.size
    (tmp_path / "d.mp4").write_bytes(damaged)
    assert onset(tmp_path / "d.mp4") == pytest.approx(1, abs=0.05)


def test_a_rooms_hum_is_not_taken_for_speech(tmp_path):
    hum = np.random.default_rng(0).normal(0, 0.01, 32000).astype(np.float32)
    assert sound(write_sound(tmp_path / "hum.wav", [[hum]], codec="pcm_s16le")) is None
    assert (
        len(sound(write_sound(tmp_path / "a.wav", [[hum + tone(16000)]], codec="pcm_s16le")))
        == 32000
    )


@given(st.lists(st.tuples(st.floats(0, 3), st.floats(0, 1.5)), max_size=6))
def test_windows_are_slices_of_the_whole(tmp_path_factory, spans):
    path = write_sound(
        tmp_path_factory.mktemp("sound") / "a.wav", [[tone(16000)]], codec="pcm_s16le"
    )
    whole, spans = sound(path), sorted((start, start + length) for start, length in spans)
    for (start, end), found in zip(spans, sound_windows(path, spans), strict=True):
        assert (
            found.tolist() == whole[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)].tolist()
        )
