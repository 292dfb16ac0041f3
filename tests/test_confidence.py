"""Fitting the chance of being right, and its limit."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipscribe.reading.confidence import Confidence, Regression
from lipscribe.reading.framewise.calibration import for_a_looser_fit, usual_calibration
from lipscribe.reading.framewise.hearing import VoiceFeatures
from lipscribe.reading.taught.features import MatchFeatures
from lipscribe.reading.taught.folder import usual_confidence
from lipscribe.recipes.confidence import Example, fit_confidence, limit_for, limit_for_shown
from lipscribe.recipes.listener import calibration as hearing
from lipscribe.recipes.reader import calibration as seeing

TRUE = Confidence(
    {"foreign": Regression({"small": 200}, 2), "mistaken": Regression({"large": -0.01}, 4)}, 0.5
)
FAULTS = {"foreign": ["small"], "mistaken": ["large"]}


def drawn(count):
    rng = np.random.default_rng(0)
    for _ in range(count):
        features = {"small": rng.normal(0, 0.01), "large": rng.normal(300, 100)}
        faults = [name for name, own in TRUE.free_of.items() if rng.random() > own.chance(features)]
        yield Example(features, faults[0] if faults else None)


def chances(confidence):
    return [confidence.chance(example.features) for example in drawn(200)]


def test_the_fit_finds_each_faults_true_chance_whatever_the_features_scales():
    assert chances(fit_confidence(list(drawn(8000)), FAULTS)) == pytest.approx(
        chances(TRUE), abs=0.04
    )


def test_many_examples_overturn_a_prior_and_a_few_do_not():
    wrong = Confidence({fault: Regression({}, 0) for fault in FAULTS}, 0.5)
    many = fit_confidence(list(drawn(8000)), FAULTS, wrong)
    assert chances(many) == pytest.approx(chances(TRUE), abs=0.08)
    all_right = [example._replace(fault=None) for example in drawn(10)]
    assert chances(fit_confidence(all_right, FAULTS, TRUE)) == pytest.approx(
        chances(TRUE), abs=0.12
    )
    assert fit_confidence([], FAULTS, TRUE) == TRUE


def test_a_worse_fit_never_counts_in_favour():
    examples = [Example({"nll": e.features["small"]} | e.features, e.fault) for e in drawn(2000)]
    weights = fit_confidence(examples, {"foreign": ["nll", "small"]}).free_of["foreign"].weights
    assert weights["nll"] == 0 and weights["small"] == pytest.approx(200, rel=0.25)


@given(st.floats(0.01, 0.5), st.integers(0, 99))
def test_the_limit_shows_the_stated_share_of_false_readings(rate, seed):
    false = np.random.default_rng(seed).beta(1, 3, 2000)
    assert np.mean(false >= limit_for(false, rate)) == pytest.approx(rate, abs=0.002)


@given(st.floats(0.02, 0.15), st.integers(0, 99))
def test_the_stated_share_of_what_is_shown_is_false(rate, seed):
    rng = np.random.default_rng(seed)
    chance = rng.permutation(np.arange(5001, 10_000)) / 10_000
    is_false = rng.random(len(chance)) > chance
    shown = chance > limit_for_shown(chance, is_false, rate)
    assert 0 < is_false[shown].sum() - rate * shown.sum() <= 1


def test_what_is_more_likely_false_than_right_is_never_shown():
    assert limit_for_shown(np.array([0.9, 0.2]), np.array([False, False]), 0.5) == 0.5
    assert limit_for_shown(np.zeros(0), np.zeros(0, bool), 0.5) == 0.5


def test_any_evidence_gives_a_chance():
    assert [Regression({"x": 1}, 0).chance({"x": x}) for x in (-1e9, 0, 1e9)] == [0, 0.5, 1]


def test_the_shipped_weights_were_fitted_on_todays_features():
    usual = usual_calibration()
    assert {fault: tuple(own.weights) for fault, own in usual.seen.free_of.items()} == seeing.FAULTS
    for fault, told_by in hearing.faults_beside(usual.seen, VoiceFeatures._fields).items():
        assert told_by in (usual.heard.free_of[fault], tuple(usual.heard.free_of[fault].weights))
    assert usual_confidence().features == set(MatchFeatures._fields)


def test_a_model_that_fits_more_loosely_is_judged_by_its_own_scale():
    usual = Confidence({"foreign": Regression({"peak_nll": -2, "margin": 1}, 0)}, 0.5)
    loose = for_a_looser_fit(usual, 3)
    assert loose.chance({"peak_nll": 6, "margin": 5}) == usual.chance({"peak_nll": 2, "margin": 5})
