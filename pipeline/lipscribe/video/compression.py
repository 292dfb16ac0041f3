"""What heavy compression does to crops, so that the reader can be trained for it."""

from fractions import Fraction

import av
import numpy as np

from lipscribe.video.decode import luma
from lipscribe.video.picture import FRAME_RATE, Grey

# x264's AVX-512 code gives other bytes from run to run, unless it is told to be CPU-independent.
REPEATABLE_H264 = {"preset": "veryfast", "threads": "1", "x264-params": "cpu-independent=1"}


def compressed(frames: Grey, crf: int) -> Grey:
    """Through H.264 and back. A higher `crf` loses more."""
    encoder, decoder = av.CodecContext.create("libx264", "w"), av.CodecContext.create("h264", "r")
    assert isinstance(encoder, av.VideoCodecContext) and isinstance(decoder, av.VideoCodecContext)
    encoder.height, encoder.width = frames.shape[1:]
    encoder.pix_fmt, encoder.time_base = "gray", Fraction(1, FRAME_RATE)
    decoder.thread_count = 1
    encoder.options.update(REPEATABLE_H264, crf=str(crf))
    packets = []
    for number, image in enumerate(frames):
        frame = av.VideoFrame.from_ndarray(np.array(image), "gray")
        frame.pts = number
        packets += encoder.encode(frame)
    decoded = (
        frame
        for packet in [*packets, *encoder.encode(None), None]
        for frame in decoder.decode(packet)
    )
    return np.stack([luma(frame) for frame in decoded])
