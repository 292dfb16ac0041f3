"""Scores written by their phonemes, to test reading without a network."""

import math

import numpy as np

from lipscribe.language.search import Search
from lipscribe.language.word_graph import WordGraph
from lipscribe.phonetics.dictionary import look_up
from lipscribe.phonetics.phonemes import UNITS, Units


def lips(said, frames=3):
    """`P|B` favours both alike, and `?` all."""
    scores = np.full((len(said.split()), len(UNITS)), -9, np.float32)
    for row, cell in zip(scores, said.split(), strict=True):
        names = UNITS if cell == "?" else cell.split("|")
        row[list(map(UNITS.index, names))] = -0.05 - math.log(len(names))
    return np.repeat(scores, frames, axis=0)


def search_for(*phrases, kind="phrases", topology="frames", **options):
    graph = WordGraph.of_phrases(phrase.split() for phrase in phrases).packed()
    return Search(kind, graph, look_up(graph.words, {}, "test"), Units(topology), **options)
