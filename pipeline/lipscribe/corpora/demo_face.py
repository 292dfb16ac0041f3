"""A drawn face whose mouth takes one shape for each viseme."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from lipscribe.video.picture import Grey

WIDTH, HEIGHT = 192, 176
_FINE = 4  # OpenCV's bits of sub-pixel position

# Half-width and half-opening of the lips, their thickness, upper teeth, lower teeth, tongue.
SHAPES = {
    "silence": (17, 0.6, 3.5, 0, 0, 0),
    "lips closed": (19, 0, 1.5, 0, 0, 0),
    "lip to teeth": (18, 2.5, 2, 1, 0, 0),
    "tongue to teeth": (18, 4.5, 3, 0.5, 0, 1),
    "tongue tip": (18, 4.5, 3.5, 0.6, 0.3, 0.4),
    "teeth closed": (21, 3.5, 3, 1, 1, 0),
    "lips forward": (13, 5, 5.5, 1, 1, 0),
    "tongue back": (17, 6, 3.5, 0.3, 0.3, 0),
    "lips tight": (9, 2, 6, 0, 0, 0),
    "rounded": (11, 7, 5, 0, 0, 0),
    "open": (17, 12, 3, 0.3, 0, 0.3),
    "half open": (21, 8.5, 3, 0.4, 0, 0.2),
    "spread": (24, 5, 2.5, 0.6, 0.2, 0),
}


class Looks(NamedTuple):
    skin: float
    background: float
    size: float
    mouth: float
    # How fully the lips take their shapes, and the camera's noise in grey levels.
    clarity: float
    noise: int


def draw_face(looks: Looks, shape: NDArray[np.float64], x: float, y: float) -> Grey:
    image = np.full((HEIGHT, WIDTH), looks.background, np.uint8)

    def oval(right: float, down: float, across: float, up: float, shade: float) -> None:
        fine = looks.size * 2**_FINE
        centre = (round(x * 2**_FINE + right * fine), round(y * 2**_FINE + down * fine))
        axes = (round(max(across, 0) * fine), round(max(up, 0) * fine))
        cv2.ellipse(image, centre, axes, 0, 0, 360, (shade,), -1, cv2.LINE_AA, _FINE)

    skin = looks.skin
    wide, gap, lips, upper, lower, tongue = shape * (looks.mouth, looks.mouth, 1, 1, 1, 1)
    oval(0, -14, 56, 62, 0.25 * skin)
    oval(0, 4 + gap / 4, 50, 64 + gap / 4, skin)
    for side in (-21, 21):
        oval(side, -14, 15, 9, 0.7 * skin)
        oval(side, -25, 14, 2.5, 0.3 * skin)
        oval(side, -14, 9, 4, 0.95 * skin)
        oval(side, -14, 4.5, 4.5, 0.15 * skin)
    oval(0, 0, 4, 15, 1.1 * skin)
    oval(0, 16, 10, 3.5, 0.6 * skin)
    oval(0, 37, wide + 1, gap + lips, 0.62 * skin)
    oval(0, 37, wide - lips / 2, gap, 0.12 * skin)
    if tongue > 0.1:
        oval(0, 37 + gap * (1 - tongue) * 0.7, wide * 0.45, gap * tongue * 0.6, 0.75 * skin)
    for side, teeth in ((-1, upper), (1, lower)):
        if teeth > 0.1:
            oval(0, 37 + side * gap * (1 - teeth / 2), wide * 0.6, gap * teeth * 0.45, 235)
    return np.asarray(cv2.GaussianBlur(image, (0, 0), 1.0), np.uint8)
