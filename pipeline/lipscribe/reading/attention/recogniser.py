"""Reading one utterance's crops: the encoder, the search, and which of the words are shown."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lipscribe.reading.attention.features import SeenWord, words_of
from lipscribe.reading.attention.folder import SearchSettings
from lipscribe.reading.attention.guides import HeldTo
from lipscribe.reading.attention.networks import Encoded, Networks
from lipscribe.reading.attention.search import BeamSearch, Guide, Hypothesis
from lipscribe.reading.attention.stream import Utterance
from lipscribe.reading.attention.vocabulary import UNKNOWN, Vocabulary
from lipscribe.reading.attention.writing import Writer
from lipscribe.reading.confidence import Confidence
from lipscribe.reading.transcript import Alternative, Segment, TimedWord
from lipscribe.video.picture import FRAME_RATE


class Recogniser(NamedTuple):
    networks: Networks
    vocabulary: Vocabulary
    settings: SearchSettings
    confidence: Confidence
    write: Writer
    guide: Guide | None = None
    # With a list: each phrase's spoken words and its written form, by the model's spelling of it.
    listed: Mapping[str, tuple[str, str]] = {}

    @property
    def is_held(self) -> bool:
        return isinstance(self.guide, HeldTo)

    def search(self, encoded: Encoded) -> list[Hypothesis]:
        """A list or a grammar takes the language model's place."""
        decoder = self.networks.decoder(encoded)
        is_used = self.settings.language_weight and not self.is_held
        language = self.networks.language_model() if is_used else None
        return BeamSearch(self.settings, encoded.ctc, decoder, language, self.guide).best()

    def words(
        self, hypotheses: Sequence[Hypothesis], encoded: Encoded, is_speech: NDArray[np.bool_]
    ) -> list[SeenWord]:
        return words_of(hypotheses, encoded.ctc, is_speech, self.vocabulary, self.is_held)

    def read(self, utterance: Utterance, best_guess: bool) -> list[Segment]:
        crops, is_speech, first = utterance
        with self.networks.in_use:
            hypotheses = self.search(encoded := self.networks.encode(crops))
        if words := self.words(hypotheses, encoded, is_speech):
            return list(self._segments(words, hypotheses, first, best_guess))
        start, end = (first + np.flatnonzero(is_speech)[[0, -1]] + [0, 1]) / FRAME_RATE
        return [Segment(float(start), float(end))]

    def _segments(
        self, words: list[SeenWord], hypotheses: list[Hypothesis], first: int, best_guess: bool
    ) -> Iterator[Segment]:
        """One for each run of words that are shown, or that are not."""
        chances = [self.confidence.chance(w.features) * (UNKNOWN not in w.text) for w in words]
        shown = list(map(self.confidence.shows, chances))
        # A listed phrase is shown whole or not at all.
        shown = [all(shown)] * len(shown) if self.listed else shown
        timed = [
            TimedWord(text, (first + start) / FRAME_RATE, (first + end) / FRAME_RATE, round(p, 3))
            for (text, start, end, _), p in zip(words, chances, strict=True)
        ]
        for readable, places in groupby(range(len(words)), shown.__getitem__):
            run = [timed[place] for place in places]
            start, end, continues = run[0].start, run[-1].end, run[0] is not timed[0]
            if not (readable or best_guess):
                yield Segment(start, end, continues=continues)
                continue
            text, written = self._text([word.word for word in run], not continues)
            confidence = round(sum(word.confidence for word in run) / len(run), 3)
            rivals = self._alternatives(hypotheses) if len(run) == len(words) else []
            yield Segment(start, end, text, confidence, readable, run, rivals, continues, written)

    def _text(self, words: list[str], opens_a_sentence: bool = True) -> tuple[str, str]:
        text = self.vocabulary.space.join(words)
        return self.listed.get(text) or (text, self.write(words, opens_a_sentence))

    def _alternatives(self, hypotheses: list[Hypothesis]) -> list[Alternative]:
        odds = dict[str, float]()
        for hypothesis in hypotheses:
            if words := [word.text for word in self.vocabulary.words(hypothesis.tokens)]:
                text, _ = self._text(words)
                odds[text] = odds.get(text, 0) + math.exp(hypothesis.score - hypotheses[0].score)
        return [Alternative(text, round(own / sum(odds.values()), 3)) for text, own in odds.items()]
