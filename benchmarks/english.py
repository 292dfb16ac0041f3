"""English n-gram models of any size, for benchmarks: text drawn from pocketsphinx's unigrams."""

from functools import cache

import numpy as np
import pocketsphinx

from lipscribe.language.ngram import NGram
from lipscribe.phonetics.dictionary import cmudict


@cache
def words_by_frequency():
    model = pocketsphinx.NGramModel.readfile(pocketsphinx.get_model_path("en-us/en-us.lm.bin"))
    logs = {word: model.prob([word]) for word in cmudict() if word.isalpha()}
    return sorted(logs.items(), key=lambda pair: -pair[1])


def write_english_arpa(path, vocabulary, order, text_words):
    words, logs = zip(*words_by_frequency()[:vocabulary], strict=True)
    chances = 1.0001 ** np.array(logs)  # pocketsphinx's base
    drawn = np.random.default_rng(0).choice(words, text_words, p=chances / chances.sum()).tolist()
    text = [*drawn, *words]
    sentences = [text[start : start + 10] for start in range(0, len(text), 10)]
    path.write_text(NGram.estimate(sentences, order).arpa())
    return path
