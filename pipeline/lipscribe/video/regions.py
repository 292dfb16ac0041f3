"""The parts of a face that can be cropped."""

from typing import NamedTuple

from lipscribe.video.picture import Window


class Region(NamedTuple):
    """A window on the face. Networks see it less `margin` pixels a side, the room to augment in."""

    width: int
    height: int
    span: float
    drop: float
    margin: int

    @property
    def window(self) -> Window:
        return Window(self.width, self.height, self.span, self.drop)


REGIONS = {
    "mouth": Region(80, 70, span=1.5, drop=0.1, margin=6),
    "face": Region(200, 250, span=2.5, drop=-0.7, margin=0),
}
