"""The `reader` section of params.yaml."""

from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import Field

from lipscribe import layout
from lipscribe.errors import LipscribeError
from lipscribe.layout import Project
from lipscribe.reading import model_folder
from lipscribe.recipes.recipe import Objective, Recipe
from lipscribe.settings import Count, NonNegative, Positive, RecipeSettings, Share, Size

# `base`, where the corpus is small and suits it, and else nothing.
AUTO = Path("auto")
_MANY_SPEAKERS = 5
# What `variety` adds to other settings, at its fullest.
_WITH_VARIETY = {
    "shift": 0.06,
    "zoom": 0.08,
    "tilt": 0.03,
    "speed": 0.2,
    "splice": 0.25,
    "reorder": 0.3,
}


class FramewiseSettings(RecipeSettings):
    """Of any ensemble that scores each frame for the word search."""

    hidden: Size = 128
    # By default two; or all of base's, as a corpus that starts from it is small and gains by more.
    members: Annotated[int, Field(ge=1, le=16)] | None = None
    dropout: Share = 0.1

    # Without `steps`: least_steps + steps_per_minute * (minutes of video) ** 0.75.
    steps: Count | None = None
    least_steps: Count = 400
    steps_per_minute: NonNegative = 98
    batch_size: Size = 20
    window: Annotated[int, Field(ge=8, le=1000)] = 32
    learning_rate: Positive = 0.01
    weight_decay: NonNegative = 0.15
    warm_up_steps: Count = 60
    # The last share of the steps, over which the learning rate falls to nothing.
    cool_down: Annotated[float, Field(gt=0, le=1)] = 0.7

    # The losses' weights. All but CTC need times.
    ctc_weight: NonNegative = 0.3
    phoneme_weight: NonNegative = 0.7
    word_unit_weight: NonNegative = 0.3
    word_weight: NonNegative = 0.3
    whole_word_weight: NonNegative = 2.0
    # When reading, this multiple of each class's log prior is subtracted from its score.
    prior_weight: NonNegative = 0.5

    # The chance that a window's next word comes from another video, and that it is any word.
    splice: Share = 0.6
    reorder: Share = 0.2
    # The share of clips that are not built around a word, and how far their speed may change.
    unspliced: Share = 0.12
    speed: Share = 0.05
    # A speaker is drawn by their count of videos to this power: 0 is evenly.
    speaker_power: Annotated[float, Field(ge=0, le=1)] = 0.6

    @property
    def new_members(self) -> int:
        """Of a network that starts from nothing."""
        return self.members or 2

    def steps_for(self, minutes: float, effort: float, share_of_least: float = 1) -> int:
        usual = self.least_steps * share_of_least + self.steps_per_minute * minutes**0.75
        return self.steps or round(usual * effort)


class ReaderSettings(FramewiseSettings):
    section: ClassVar[str] = "reader"

    start_from: Path | None = AUTO
    channels: Annotated[int, Field(ge=1, le=256)] = 16
    # Adapting to a few videos of known words scales the learning rate and least_steps by these.
    adapting_rate: Positive = 0.07
    adapting_steps: Positive = 0.25

    # The shares of clips that are: frozen throughout; frozen for a while; partly hidden; made of
    # the nearest stored frames, without interpolation; heavily compressed.
    still: Share = 0.03
    paused: Share = 0.06
    occluded: Share = 0.05
    judder: Share = 0.25
    compressed: Share = 0.15
    shift: Share = 0.06
    zoom: Share = 0.08
    tilt: Share = 0.05
    # How far faces are made to differ. By default fully, where many are to be read, or else not.
    variety: Annotated[float, Field(ge=0, le=1)] | None = None

    def for_speakers(self, trained: list[str], validated: list[str]) -> "ReaderSettings":
        is_for_many = len(trained) >= _MANY_SPEAKERS or not set(trained) >= set(validated)
        variety = float(is_for_many) if self.variety is None else self.variety
        raised = {key: getattr(self, key) + variety * more for key, more in _WITH_VARIETY.items()}
        return self.model_copy(update=raised | {"variety": variety})

    def starting_model(self, project: Project) -> Path | None:
        if self.start_from is None or self.start_from == AUTO:
            return None
        folder = project.locate(self.start_from)
        if not folder.is_dir() and self.start_from == Path("base"):
            folder = model_folder.BASE
        written = (project / layout.READER, project / layout.PACKAGED)
        if any(folder.resolve().is_relative_to(own.resolve()) for own in written):
            raise LipscribeError(
                f"{self.start_from}: training writes its result here. Start from a copy of it."
            )
        if not folder.is_dir():
            raise LipscribeError(
                f"{self.start_from}: no such folder. Set reader.start_from to a model folder, "
                "or to base, auto or null."
            )
        return folder


RECIPE = Recipe(
    "reader",
    ReaderSettings,
    stage="train_reader",
    weights=layout.MODELS / "reader_weights",
    objective=Objective("wer", "minimize"),
    watched=Objective("loss", "minimize"),
    measures=("wer", "best_guess_wer"),
    scored_with=("language", "withholding"),
    scored_files=(layout.LANGUAGE,),
    packaged=layout.PACKAGED,
)
