from lipscribe import layout
from lipscribe.clips.splits import repeats_sentences, split_videos
from lipscribe.clips.utterances import read_utterances
from lipscribe.files import write_json
from lipscribe.settings import Settings


def run(settings: Settings) -> None:
    videos, chosen = read_utterances(layout.CLIPS), settings.split
    by = chosen.by
    if by == "auto":
        said = [(video.speaker, " ".join(video.words) or video.phrase) for video in videos]
        by = "take" if repeats_sentences(said) else "phrase"
    split = split_videos(videos, by, chosen.val, chosen.test, chosen.seed)
    write_json(layout.SPLIT, split._asdict())
    print(f"split by {by}: {len(split.train)} train, {len(split.val)} val, {len(split.test)} test")
