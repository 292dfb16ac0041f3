from lipscribe import layout
from lipscribe.data.chosen_split import chosen_split
from lipscribe.data.tables import Tables
from lipscribe.files import write_json
from lipscribe.provenance import was_seen
from lipscribe.recipes.catalogue import RECIPES
from lipscribe.settings import Settings


def run(settings: Settings) -> None:
    videos = list(Tables(settings.project / layout.CLIPS).utterances)
    digests = set().union(*(recipe.trained_on(settings) for recipe in RECIPES.values()))
    split = chosen_split(
        videos, settings, {v.id for v in videos if was_seen(v.id, v.digest, digests)}
    )
    write_json(settings.project / layout.SPLIT, split._asdict())
    sizes = f"{len(split.train)} train, {len(split.val)} val, {len(split.test)} test"
    print(f"split by {split.by}: {sizes}")
