"""The `listener` section of params.yaml."""

from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import Field

from lipscribe import layout
from lipscribe.errors import LipscribeError
from lipscribe.layout import Project
from lipscribe.recipes.reader.settings import FramewiseSettings
from lipscribe.recipes.recipe import Objective, Recipe
from lipscribe.settings import Count, NonNegative, Share, Size

Decibels = Annotated[float, Field(ge=-60, le=60)]


class ListenerSettings(FramewiseSettings):
    section: ClassVar[str] = "listener"

    least_steps: Count = 300
    steps_per_minute: NonNegative = 74
    batch_size: Size = 12
    window: Annotated[int, Field(ge=8, le=1000)] = 40
    dropout: Share = 0
    ctc_weight: NonNegative = 0
    word_unit_weight: NonNegative = 0.15
    word_weight: NonNegative = 0.15
    whole_word_weight: NonNegative = 1
    splice: Share = 0.85
    reorder: Share = 0.5
    # The speech's level over the noise's is drawn from between these.
    least_snr: Decibels = -10
    most_snr: Decibels = 12
    # The share of clips that are in a stranger's voice, with no noise; and of the others, the share
    # that have no noise either.
    other_voice: Share = 0.25
    clean: Share = 0.15
    # The share of clips that are silent for a while, as when the sound drops out.
    dropped: Share = 0.08
    # A folder of recorded voices, music and other noise, such as MUSAN.
    noise: Path | None = None

    def recordings(self, project: Project) -> Path | None:
        if self.noise and not project.locate(self.noise).is_dir():
            raise LipscribeError(
                f"{self.noise}: no such folder. Set listener.noise to a folder of recordings, or "
                "to null."
            )
        return self.noise and project.locate(self.noise)


RECIPE = Recipe(
    "listener",
    ListenerSettings,
    stage="train_listener",
    weights=layout.MODELS / "listener_weights",
    objective=Objective("noisy_wer", "minimize"),
    watched=Objective("loss", "minimize"),
    measures=("wer", "noisy_wer"),
    packed_into=layout.PACKAGED,
)
