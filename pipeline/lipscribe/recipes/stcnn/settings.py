"""The `train` section of params.yaml."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from lipscribe import layout
from lipscribe.recipes.recipe import Objective, Recipe
from lipscribe.settings import Count, NonNegative, Positive, RecipeSettings, Share, Size


class StcnnSettings(RecipeSettings):
    section: ClassVar[str] = "train"

    frames: Annotated[int, Field(ge=1, le=64)] = 8
    context: Annotated[float, Field(ge=0, le=2)] = 0.2
    motion: Annotated[float, Field(ge=0, le=1)] = 0.8
    width: Size = 24
    height: Size = 16
    depth: Annotated[int, Field(ge=1, le=16)] = 4
    filters: Annotated[int, Field(ge=1, le=256)] = 16
    kernel: Literal[1, 3, 5, 7] = 3
    # Of the first convolution.
    stride: Literal[1, 2] = 2
    batch_norm: bool = True
    dense: Size = 384
    dropout: Share = 0.05

    learning_rate: Positive = 0.03
    momentum: Share = 0.9
    decay: NonNegative = 0.0002
    batch_size: Size = 64
    # Without `epochs`: as many as make about `steps` steps, from 10 to 60.
    epochs: Count | None = None
    steps: Count = 2400
    # The weights that are kept are a running mean over about this share of the steps so far.
    averaging: Share = 0.1
    label_smoothing: Share = 0.1

    augment: bool = True
    shift: Share = 0.06
    zoom: Share = 0.08
    tilt: Share = 0.05
    # The share of clips that become a sliding window, as when the boundaries are not known.
    sliding: Share = 0.3

    @model_validator(mode="after")
    def _pooling_fits(self) -> Self:
        if min(self.width, self.height) // self.stride < 2 ** (self.depth // 2):
            raise ValueError("pooling leaves no pixels. Lower depth, or raise width and height")
        return self


_TOP1 = Objective("top1", "maximize")
RECIPE = Recipe(
    "stcnn", StcnnSettings, "train", layout.MODELS / "stcnn", _TOP1, _TOP1, ("top1", "top3", "top5")
)
