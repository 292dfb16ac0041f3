"""Short videos joined into a long one, with loose subtitles."""

import av
import numpy as np

from lipscribe.video.picture import FRAME_RATE
from lipscribe.video.sound import SAMPLE_RATE, sound


def join(videos, target):
    """Gives the time at which each starts."""
    target.parent.mkdir(parents=True, exist_ok=True)
    starts, count = [], 0
    with av.open(str(target), "w") as media:
        options = {"crf": "18", "preset": "ultrafast"}
        picture = media.add_stream("h264", FRAME_RATE, options, width=360, height=288)
        voice = media.add_stream("pcm_s16le", SAMPLE_RATE, layout="mono")
        for video in videos:
            first = count
            with av.open(str(video)) as source:
                for frame in source.decode(video=0):
                    copy = av.VideoFrame.from_ndarray(frame.to_ndarray(format="yuv420p"), "yuv420p")
                    copy.pts, count = count, count + 1
                    media.mux(picture.encode(copy))
            samples = np.zeros((1, (count - first) * SAMPLE_RATE // FRAME_RATE), np.int16)
            heard = sound(video)[: samples.size]
            samples[0, : len(heard)] = heard
            piece = av.AudioFrame.from_ndarray(samples, "s16", "mono")
            piece.sample_rate, piece.pts = SAMPLE_RATE, first * SAMPLE_RATE // FRAME_RATE
            media.mux(voice.encode(piece))
            starts.append(first / FRAME_RATE)
        media.mux([*picture.encode(), *voice.encode()])
    return starts


def loose_cue(video, offset, rng):
    """Each end is up to half a second off."""
    start, end = offset + np.array([video.word_times[0].start, video.word_times[-1].end])
    early, late = rng.uniform(-0.5, 0.5, 2)
    return max(0, start + early), end + late, " ".join(video.words).capitalize() + "."
