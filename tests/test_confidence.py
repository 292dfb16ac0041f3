"""Fitting the chance of being right, and its limit."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipscribe.reading.confidence import Confidence
from lipscribe.reading.taught.features import MatchFeatures
from lipscribe.reading.taught.folder import usual_confidence
from lipscribe.recipes.confidence import fit_confidence, limit_for


def test_the_fit_finds_the_true_chances_whatever_the_features_scales():
    rng, true = np.random.default_rng(0), Confidence({"small": 200, "large": -0.01}, 3, 0.5)
    examples = [{"small": rng.normal(0, 0.01), "large": rng.normal(300, 100)} for _ in range(5000)]
    chances = np.array(list(map(true.chance, examples)))
    fitted = fit_confidence(examples, rng.random(len(chances)) < chances)
    assert list(map(fitted.chance, examples)) == pytest.approx(chances, abs=0.04)


@given(st.floats(0.01, 0.5), st.integers(0, 99))
def test_the_limit_shows_the_stated_share_of_false_readings(rate, seed):
    false = np.random.default_rng(seed).beta(1, 3, 2000)
    assert np.mean(false >= limit_for(false, rate)) == pytest.approx(rate, abs=0.002)


def test_any_evidence_gives_a_chance():
    assert [Confidence({"x": 1}, 0, 0.5).chance({"x": x}) for x in (-1e9, 0, 1e9)] == [0, 0.5, 1]


def test_the_shipped_weights_were_fitted_on_todays_features():
    assert tuple(usual_confidence().weights) == MatchFeatures._fields
