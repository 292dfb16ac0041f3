"""Real takes of phrases as crops, to draw lists of phrases from."""

from collections import defaultdict
from functools import cache, partial
from typing import NamedTuple

from alterations import in_the_evening
from lipscribe.corpora.labels import GRID_RATE, read_table
from lipscribe.video.crop import held_crops
from lipscribe.video.decode import pictures
from lipscribe.video.picture import FRAME_RATE

_TAKES = 10
# Frames between a word and what counts as silence, and the rest that is put around a word.
_MARGIN = 4
# Letters and prepositions look too much alike, and so would two phrases that share most words.
_WORDS = (0, 1, 4, 5)
_PAIRS = """bin blue, lay green, place red, set white, zero again, one now, two please, three soon,
four again, five now, six please, seven soon, eight again, nine now"""


class Take(NamedTuple):
    crops: list
    # A function that gives its crops in worse light.
    in_worse_light: object


def _crops(measurer, film):
    cropper = measurer.cropper()
    crops = [crop for picture in film for crop in cropper.push(picture)]
    first = next((crop for crop in crops if crop.pixels is not None), None)
    return [first if crop.pixels is None else crop for crop in crops] if first else []


def miracl(folder, measurer):
    """One speaker's takes, by their phrases."""
    takes = defaultdict(list)

    def in_worse_light(video):
        return _crops(measurer, in_the_evening(pictures, video))

    for video in sorted(folder.glob("*.mp4")):
        text = video.with_suffix(".txt").read_text().strip()
        crops = held_crops(measurer.cropper(), video)
        takes[text].append(Take(crops, partial(in_worse_light, video)))
    return takes


def grid_sentences(root, speaker="s1"):
    """Each video, and its words with their first and last frames."""
    for video in sorted((root / speaker).glob("*.mp*")):
        spans = read_table(root / "alignments" / speaker / f"{video.stem}.align", GRID_RATE)
        words = [span for span in spans if span.label not in ("sil", "sp")]
        yield (
            video,
            [(w.label, round(w.start * FRAME_RATE), round(w.end * FRAME_RATE)) for w in words],
        )


def grid_phrases(root, measurer, camera=pictures):
    """Single words and pairs of them, cut out of s1's sentences."""
    places, pairs = defaultdict(list), [" ".join(pair.split()) for pair in _PAIRS.split(",")]
    for video, words in grid_sentences(root):
        for first, last in (*zip(_WORDS, _WORDS, strict=True), (0, 1), (4, 5)):
            text = " ".join(word for word, *_ in words[first : last + 1])
            start = max(0, words[first][1] - (_MARGIN if first == 0 else 1))
            if first == last or text in pairs:
                places[text].append((video, start, words[last][2] + (_MARGIN if last == 5 else 1)))

    @cache
    def crops_of(video, is_evening):
        return _crops(measurer, in_the_evening(camera, video) if is_evening else camera(video))

    def cut(video, start, end, is_evening):
        said = crops_of(video, is_evening)[start:end]
        return said[:1] * _MARGIN + said + said[-1:] * _MARGIN

    def take(*place):
        return Take(cut(*place, False), partial(cut, *place, True))

    return {
        text: [take(*place) for place in own[:: len(own) // _TAKES][:_TAKES]]
        for text, own in places.items()
        if len(own) >= _TAKES
    }


def grid_silences(root, measurer, speaker, count):
    """The real silence before and after sentences."""
    sentences = list(grid_sentences(root, speaker))
    for video, words in sentences[:: max(1, len(sentences) // count)]:
        crops = [crop for crop in measurer.cropper().crops(video) if crop.pixels is not None]
        before, after = crops[: max(0, words[0][1] - _MARGIN)], crops[words[-1][2] + _MARGIN :]
        yield from (part for part in (before, after) if len(part) >= 2 * _MARGIN)
