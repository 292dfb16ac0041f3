"""Guessing how a word is said: a joint n-gram model of letters and their phonemes.

It is estimated from a dictionary in a few seconds (after Bisani and Ney 2008).
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from lipscribe.phonetics.phonemes import UNITS

Entry = tuple[str, Sequence[str]]

LETTERS = "'abcdefghijklmnopqrstuvwxyz"
_LONGEST_WORD, _ORDER, _BITS, _BEAM, _DISCOUNT = 40, 6, 10, 24, 0.8
# A letter says a chunk: up to two phonemes, as first * len(UNITS) + second, with 0 for none.
_CHUNKS = len(UNITS) ** 2
_EDGE = 1


def can_guess(word: str) -> bool:
    return bool(re.fullmatch(rf"(?=.*\w)[{LETTERS}]{{1,{_LONGEST_WORD}}}", word))


def _grouped(entries: Sequence[Entry]) -> list[tuple[NDArray, NDArray]]:
    """Letters and phonemes as arrays, for each pair of lengths. Words are read from their end."""
    groups, number = defaultdict(list), {unit: n for n, unit in enumerate(UNITS)}
    for word, said in entries:
        if can_guess(word) and len(said) <= 2 * len(word):
            groups[len(word), len(said)].append([*map(LETTERS.index, word), *map(number.get, said)])
    tables = {lengths: np.array(rows) for lengths, rows in groups.items()}
    return [(t[:, :n][:, ::-1], t[:, n:][:, ::-1]) for (n, _), t in tables.items()]


def _aligned(letters: NDArray, phonemes: NDArray, cost: NDArray) -> NDArray:
    """The cheapest chunk for each letter, for many words of the same lengths at once."""
    words, count = phonemes.shape
    chunks = np.zeros((3, words, count + 1), int)  # Those of 0, 1 and 2 that end at each phoneme.
    chunks[1, :, 1:] = phonemes
    chunks[2, :, 2:] = phonemes[:, :-1] * len(UNITS) + phonemes[:, 1:]
    best, sizes = np.full((words, count + 3), np.inf, np.float32), []
    best[:, 2] = 0
    for letter in letters.T:
        before = np.stack([best[:, 2:], best[:, 1:-1], best[:, :-2]])
        totals = before + cost[letter[:, None], chunks]
        sizes.append(totals.argmin(0))
        best[:, 2:] = totals.min(0)
    rows, end, chosen = np.arange(words), np.full(words, count), []
    for size in reversed(sizes):
        chosen.append(chunks[size[rows, end], rows, end])
        end -= size[rows, end]
    return np.stack(chosen[::-1], axis=1)


def _graphones(entries: Sequence[Entry]) -> list[NDArray]:
    """Each word as letter * _CHUNKS + chunk. The costs start from words with a phoneme a letter."""
    groups = _grouped(entries)
    found = [letters * _CHUNKS + said for letters, said in groups if letters.shape == said.shape]
    for stride in (10, 10, 10, 1):
        counts = np.bincount(
            np.concatenate([f.ravel() for f in found]), None, len(LETTERS) * _CHUNKS
        )
        odds = counts.reshape(-1, _CHUNKS) + 0.01
        odds[:, 0] = np.maximum(odds[:, 0], odds.sum(1) / 20)
        cost = -np.log(odds / odds.sum(1, keepdims=True)).astype(np.float32)
        sample = ((letters[::stride], said[::stride]) for letters, said in groups)
        found = [letters * _CHUNKS + _aligned(letters, said, cost) for letters, said in sample]
    return found


def _look_up(keys: NDArray, wanted: NDArray) -> tuple[NDArray, NDArray]:
    place = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    return place, keys[place] == wanted


class Guesser:
    """Interpolated Kneser-Ney. An n-gram is its graphones' numbers, packed into one integer."""

    def __init__(self, tables: dict[str, NDArray]) -> None:
        self._tables = tables

    @classmethod
    def estimate(cls, entries: Sequence[Entry]) -> "Guesser":
        words = _graphones(entries)
        counts = np.bincount(np.concatenate([word.ravel() for word in words]))
        common = np.argsort(-counts, kind="stable")[: min(2**_BITS - 2, np.count_nonzero(counts))]
        number = np.zeros(len(counts), np.int64)
        number[common] = np.arange(len(common)) + _EDGE + 1
        packed = []
        for group in words:
            padded = np.pad(number[group], ((0, 0), (_ORDER - 1, 1)), constant_values=_EDGE)
            grams = np.lib.stride_tricks.sliding_window_view(padded, _ORDER, axis=1)
            packed.append((grams @ (1 << _BITS * np.arange(_ORDER)[::-1])).ravel())
        tables, grams = {"graphones": common}, np.concatenate(packed)
        for length in range(_ORDER, 0, -1):
            grams, counts = np.unique(grams & (1 << _BITS * length) - 1, return_counts=True)
            histories, owner, kinds = np.unique(
                grams >> _BITS, return_inverse=True, return_counts=True
            )
            totals = np.bincount(owner, counts)
            tables[f"grams{length}"], tables[f"histories{length}"] = grams, histories
            tables[f"own{length}"] = ((counts - _DISCOUNT) / totals[owner]).astype(np.float32)
            tables[f"spare{length}"] = (_DISCOUNT * kinds / totals).astype(np.float32)
        return cls(tables)

    def save(self, path: Path) -> None:
        save_file({name: np.ascontiguousarray(t) for name, t in self._tables.items()}, path)

    @classmethod
    def load(cls, path: Path) -> "Guesser":
        return cls(load_file(path))

    def _log_chance(self, grams: NDArray) -> NDArray:
        tables, chance = self._tables, np.full(grams.shape, 2.0**-_BITS)
        for length in range(1, _ORDER + 1):
            ending = grams & (1 << _BITS * length) - 1
            history, is_known = _look_up(tables[f"histories{length}"], ending >> _BITS)
            gram, is_seen = _look_up(tables[f"grams{length}"], ending)
            mixed = (
                is_seen * tables[f"own{length}"][gram] + tables[f"spare{length}"][history] * chance
            )
            chance = np.where(is_known, mixed, chance)
        return np.log(chance)

    def __call__(self, word: str) -> tuple[str, ...]:
        letters, chunks = np.divmod(self._tables["graphones"], _CHUNKS)
        history = np.array([sum(_EDGE << _BITS * place for place in range(_ORDER - 1))])
        scores, paths = np.zeros(1), np.zeros((1, 0), int)
        for letter in reversed(word):
            options = np.flatnonzero(letters == LETTERS.index(letter))
            grams = history[:, None] << _BITS | options + _EDGE + 1
            totals = (scores[:, None] + self._log_chance(grams)).ravel()
            best = np.argsort(-totals)[:_BEAM]
            path, option = np.divmod(best, len(options))
            history, scores = grams.ravel()[best] & (1 << _BITS * (_ORDER - 1)) - 1, totals[best]
            paths = np.column_stack([paths[path], chunks[options[option]]])
        scores = np.where(
            paths.any(1), scores + self._log_chance(history << _BITS | _EDGE), -np.inf
        )
        backwards = np.column_stack(np.divmod(paths[scores.argmax()], len(UNITS))).ravel()
        return tuple(UNITS[unit] for unit in backwards[::-1] if unit)
