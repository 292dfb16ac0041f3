"""N-gram language models: estimated from text, or read from an ARPA file."""

import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path

from lipscribe.errors import LipscribeError
from lipscribe.files import content_lines, read_text
from lipscribe.language.word_graph import Arc, WordGraph
from lipscribe.phonetics.spelling import spoken_words

Gram = tuple[str, ...]
START, END = "<s>", "</s>"
MAX_GRAMS = 2_000_000
_DISCOUNT = 0.75
_LN_10 = math.log(10)
_DATA, _NEVER, _ROUNDING = "\\data\\", -99 * _LN_10, 0.001


def read_sentences(path: Path) -> list[list[str]]:
    """Running text, cut at line ends and sentence ends."""
    parts = (part for _, line in content_lines(path) for part in re.split(r"[.!?]+\s", line))
    sentences = [words for words in map(spoken_words, parts) if words]
    if not sentences:
        raise LipscribeError(f"{path}: holds no words. Give sentences, or an ARPA file.")
    if sum(map(len, sentences)) > MAX_GRAMS:
        raise LipscribeError(f"{path}: over the limit of {MAX_GRAMS} words. Use a part of it.")
    return sentences


@dataclass
class NGram:
    """Natural logarithms, in back-off form."""

    log_probabilities: dict[Gram, float]
    backoffs: dict[Gram, float]

    @classmethod
    def estimate(cls, sentences: Iterable[Sequence[str]], order: int) -> "NGram":
        """Interpolated Kneser-Ney."""
        counts: list[Counter[Gram]] = [Counter() for _ in range(order + 1)]
        for sentence in sentences:
            words = (START, *sentence, END)
            for end in range(2, len(words) + 1):
                gram = words[max(0, end - order) : end]
                counts[len(gram)][gram] += 1
        for length in range(order, 1, -1):
            counts[length - 1].update(gram[1:] for gram in counts[length])
        model = cls({(START,): _NEVER}, {})
        for length, grams in enumerate(counts):
            totals: Counter[Gram] = Counter()
            for gram, count in grams.items():
                totals[gram[:-1]] += count
            kinds = Counter(gram[:-1] for gram in grams)
            for gram, count in grams.items():
                history = gram[:-1]
                spare = _DISCOUNT * kinds[history] / totals[history]
                lower = math.exp(model.log_probabilities[gram[1:]]) if history else 1 / len(grams)
                own = (count - _DISCOUNT) / totals[history]
                model.log_probabilities[gram] = math.log(own + spare * lower)
                if length > 1:
                    model.backoffs[history] = math.log(spare)
        return model

    @classmethod
    def read_arpa(cls, path: Path) -> "NGram":
        """Spellings that differ only in case are one word."""
        model, length = cls({}, {}), 0
        histories: dict[Gram, list[str]] = {}
        for number, line in dropwhile(lambda row: row[1].lower() != _DATA, content_lines(path)):
            if line[0] == "\\":
                if line.lower() == "\\end\\" and (END,) in model.log_probabilities:
                    return model
                length = int(re.sub(r"\D", "", line) or 0)
            elif length:
                cells = line.split()
                try:
                    own, *backoff = (float(x) * _LN_10 for x in cells[:1] + cells[length + 1 :])
                except ValueError:
                    own = math.nan
                if len(cells) <= length or not own <= _ROUNDING:
                    raise LipscribeError(
                        f"{path}, line {number}: not an ARPA {length}-gram. Fix it."
                    )
                model._add(cells[1 : length + 1], max(own, _NEVER), backoff, histories)
                if len(model.log_probabilities) > MAX_GRAMS:
                    raise LipscribeError(
                        f"{path}: over the limit of {MAX_GRAMS} n-grams. Prune it."
                    )
        raise LipscribeError(f"{path}: the ARPA model is cut short. Copy it again.")

    def _add(
        self, words: list[str], own: float, backoff: list[float], cased: dict[Gram, list[str]]
    ) -> None:
        """After one history, a word's spellings add up. Between spellings of the history, the
        likelier counts. `cased` keeps those histories that are not in lower case."""
        gram = tuple(sys.intern(word.lower()) for word in words)
        before = self.log_probabilities.get(gram, -math.inf)
        is_same_history = cased.get(gram, list(gram[:-1])) == words[:-1]
        if own > before:
            self.backoffs.update((gram, weight) for weight in backoff)
            if not is_same_history:
                cased[gram] = words[:-1]
        added = math.log1p(math.exp(-abs(own - before))) if is_same_history else 0
        self.log_probabilities[gram] = min(0, max(own, before) + added)

    def arpa(self) -> str:
        rows: dict[int, list[str]] = defaultdict(list)
        for gram, own in sorted(self.log_probabilities.items()):
            backoff = f"\t{self.backoffs[gram] / _LN_10:.6f}" if gram in self.backoffs else ""
            rows[len(gram)].append(f"{own / _LN_10:.6f}\t{' '.join(gram)}{backoff}\n")
        head = "".join(f"ngram {length}={len(rows[length])}\n" for length in sorted(rows))
        body = "".join(f"\n\\{length}-grams:\n{''.join(rows[length])}" for length in sorted(rows))
        return f"\\data\\\n{head}{body}\n\\end\\\n"

    def _log_probability(self, gram: Gram) -> float:
        if gram in self.log_probabilities or len(gram) == 1:
            return self.log_probabilities[gram]
        return self.backoffs.get(gram[:-1], 0) + self._log_probability(gram[1:])

    def log_probability(self, sentence: Sequence[str]) -> float:
        words = (START, *sentence, END)
        return sum(self._log_probability(words[:end]) for end in range(2, len(words) + 1))

    def graph(self) -> WordGraph:
        """A state for each history, with a wordless arc to back off along."""
        histories = [(START,), (), *(gram[:-1] for gram in self.log_probabilities), *self.backoffs]
        states = {history: state for state, history in enumerate(dict.fromkeys(histories))}

        def state_of(gram: Gram) -> int:
            return states[gram] if gram in states else state_of(gram[1:])

        graph = WordGraph(len(states))
        for gram, own in self.log_probabilities.items():
            if gram[-1] == END:
                graph.final_costs[states[gram[:-1]]] = -own
            elif gram[-1] != START:
                graph.arcs.append(Arc(states[gram[:-1]], state_of(gram), gram[-1], -own))
        for history, state in states.items():
            if history:
                cost = -self.backoffs.get(history, 0)
                graph.arcs.append(Arc(state, state_of(history[1:]), None, cost))
        return graph


def read_ngram(path: Path, order: int) -> NGram:
    """An ARPA file, or text to estimate a model of this order from."""
    if re.search(r"(?im)^\s*\\data\\\s*$", read_text(path)):
        return NGram.read_arpa(path)
    return NGram.estimate(read_sentences(path), order)
