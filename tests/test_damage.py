"""The damage that a model's confidence is fitted on."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from lipscribe.recipes.reader.damage import Said, damages_for, excerpt, word_cut_out


@settings(max_examples=25)
@given(st.lists(st.integers(0, 9), min_size=1, max_size=3), st.integers(0, 99))
def test_damage_leaves_frames_and_adds_no_word_even_if_words_fill_the_video(lengths, seed):
    rng, ends = np.random.default_rng(seed), np.cumsum(lengths).tolist()
    crops = rng.integers(0, 256, (max(1, ends[-1]), 16, 16), np.uint8)
    said = Said(crops, list("abc"[: len(ends)]), list(zip([0, *ends], ends, strict=False)))
    for damage in (*damages_for(said), excerpt):
        found = damage(said, rng)
        assert len(found.crops) and found.crops.shape[1:] == (16, 16)
        assert found.crops.dtype == np.uint8 and set(found.words) <= set(said.words)
    assert len(word_cut_out(said, rng).words) == len(said.words) - 1
