"""The guesser's error on words of CMUdict that it was not estimated from."""

import time

import jiwer

from common import row
from lipscribe.data.splits import shuffled
from lipscribe.phonetics.dictionary import cmudict, cmudict_entries
from lipscribe.phonetics.guessing import Guesser, can_guess

if __name__ == "__main__":
    held_out = set(shuffled(filter(can_guess, cmudict()), seed=0)[:2000])
    started = time.perf_counter()
    guess = Guesser.estimate([entry for entry in cmudict_entries() if entry[0] not in held_out])
    estimated = time.perf_counter()
    guessed = {word: " ".join(guess(word)) for word in sorted(held_out)}
    each = (time.perf_counter() - estimated) / len(guessed)
    nearest = [
        min(cmudict()[word], key=lambda s: jiwer.wer(s, said)) for word, said in guessed.items()
    ]
    wrong = sum(said not in cmudict()[word] for word, said in guessed.items()) / len(guessed)
    row("Phoneme error", "Words with an error", "Estimating", "Each word")
    error = jiwer.wer(nearest, list(guessed.values()))
    row(f"{error:.1%}", f"{wrong:.1%}", f"{estimated - started:.1f} s", f"{1000 * each:.1f} ms")
