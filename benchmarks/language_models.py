"""N-gram against neural language model. A SIMULATION: the lips' scores are made up from visemes.

The text is Python's language reference (PSF licence), which every Python carries.
"""

import math
import re
from pathlib import Path
from pydoc_data.topics import topics
from tempfile import TemporaryDirectory

import jiwer
import numpy as np

from common import row
from lipscribe.evaluation.intervals import bootstrap_interval
from lipscribe.language.ngram import NGram
from lipscribe.language.sources import Language
from lipscribe.phonetics.dictionary import pronunciations
from lipscribe.phonetics.phonemes import UNITS, Units, viseme
from lipscribe.phonetics.spelling import spoken_words
from lipscribe.recipes.reader.neural_language import train_neural_model

ALIKE = np.array([[viseme(a) == viseme(b) for b in UNITS] for a in UNITS])


def prose():
    parts = (part for text in topics.values() for part in re.split(r"[.:]\s|\n\n", text))
    sentences = (spoken_words(part) for part in parts if re.fullmatch(r"[A-Za-z\s,\"()-]+", part))
    sayable = (s for s in sentences if 4 <= len(s) <= 30 and all(pronunciations(w, {}) for w in s))
    return [list(sentence) for sentence in dict.fromkeys(map(tuple, sayable))]


def simulated_lips(sentence, rng):
    """Two frames a phoneme. All of a viseme score alike, under noise that confuses visemes."""
    said = [0, *(UNITS.index(p) for word in sentence for p in pronunciations(word, {})[0]), 0]
    scores = np.repeat(3.5 * ALIKE[said] + rng.normal(0, 1, (len(said), len(UNITS))), 2, axis=0)
    return (scores - np.log(np.exp(scores).sum(1, keepdims=True))).astype(np.float32)


if __name__ == "__main__":
    rng, sentences = np.random.default_rng(0), prose()
    rng.shuffle(sentences)
    held_out, training = sentences[: len(sentences) // 5], sentences[len(sentences) // 5 :]
    known = {word for sentence in training for word in sentence}
    test = [sentence for sentence in held_out if known.issuperset(sentence)]
    lips, lengths = [simulated_lips(s, rng) for s in test], [len(sentence) for sentence in test]
    print(
        f"Simulation: {sum(map(len, training))} words to learn from, {len(known)} different; "
        f"{len(test)} test sentences"
    )
    neural = train_neural_model(training)
    with TemporaryDirectory() as folder:
        arpa, weights = Path(folder, "arpa"), Path(folder, "neural")
        neural.save(weights)
        for name, order, rescorer in (
            ("bigram", 2, None),
            ("trigram", 3, None),
            ("bigram, rescored by the neural model", 2, weights),
        ):
            ngram = NGram.estimate(training, order)
            arpa.write_text(ngram.arpa())
            total = sum(map((neural if rescorer else ngram).log_probability, test))
            search = Language("lm", arpa, neural=rescorer).search({}, Units("frames"))
            errors = [
                len(s) * jiwer.wer(" ".join(s), search.best_guess(x).text)
                for s, x in zip(test, lips, strict=True)
            ]
            low, high = bootstrap_interval(errors, lengths)
            perplexity = math.exp(-total / (sum(lengths) + len(test)))
            row(
                name,
                f"{perplexity:.0f}",
                f"{sum(errors) / sum(lengths):.1%} ({low:.0%} to {high:.0%})",
            )
