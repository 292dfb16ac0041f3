import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from lipscribe.data.views import frames_at
from lipscribe.evaluation.accuracy import ranks_of
from lipscribe.evaluation.intervals import bootstrap_interval
from lipscribe.recipes.stcnn.network import FoldedConv3d
from lipscribe.training.nesterov import DecayingNesterov


@given(st.integers(1, 3), st.integers(1, 4), st.sampled_from([1, 3, 5]), st.integers(1, 6))
def test_the_folded_convolution_is_conv3d(inputs, outputs, kernel, frames):
    torch.manual_seed(0)
    plain = nn.Conv3d(inputs, outputs, (3, kernel, kernel), padding="same").double()
    folded = FoldedConv3d(inputs, outputs, kernel, frames).double()
    folded.load_state_dict(plain.state_dict())
    x = torch.randn(2, inputs, frames, 7, 6, dtype=torch.double, requires_grad=True)
    expected, found = plain(x), folded(x.flatten(1, 2)).unflatten(1, (outputs, frames))
    torch.testing.assert_close(found, expected)
    upstream = torch.randn_like(expected)
    torch.testing.assert_close(
        torch.autograd.grad(found, [x, *folded.parameters()], upstream),
        torch.autograd.grad(expected, [x, *plain.parameters()], upstream),
    )


def slope(x):
    return x**3 + 2 * x - 1


def descend(make, steps=30):
    x = torch.tensor([1.0, -2.0], dtype=torch.double, requires_grad=True)
    optimiser = make([x])
    for step in range(steps):
        x.grad = slope(x.detach())
        optimiser.step()
        yield x, optimiser, step


@given(st.floats(0.001, 0.03), st.floats(0, 0.95), st.floats(0, 0.1))
def test_the_update_is_the_papers_three_equations(lr, mu, k):
    x, v = np.array([1.0, -2.0]), np.zeros(2)
    for found, optimiser, t in descend(lambda p: DecayingNesterov(p, lr, mu, k)):
        ahead = x + mu * v
        v = mu * v - lr * slope(ahead)
        x = x + v / (1 + k * t)
        optimiser.settle()
        np.testing.assert_allclose(found.detach(), x, atol=1e-9)
        optimiser.look_ahead()


@pytest.mark.parametrize(("k", "same"), [(0, True), (0.05, False)])
def test_torchs_decayed_nesterov_is_the_same_only_without_decay(k, same):
    *_, (ours, _, _) = descend(lambda p: DecayingNesterov(p, 0.02, 0.9, k), 8)
    for theirs, sgd, t in descend(lambda p: torch.optim.SGD(p, 0.02, 0.9, nesterov=True), 8):
        sgd.param_groups[0]["lr"], last = 0.02 / (1 + k * (t + 1)), theirs
    assert torch.allclose(ours, last, atol=1e-6) == same


def test_frames_are_interpolated():
    frames = np.array([0, 100, 200], np.uint8).reshape(3, 1, 1)
    assert frames_at(frames, np.array([[0, 0.25, 2]])).flatten().tolist() == [0, 25, 200]


def test_ties_and_nans_never_count_as_right():
    scores = torch.tensor([[1.0, 3, 2], [5, 5, 5], [torch.nan] * 3])
    assert ranks_of(scores, torch.tensor([2, 0, 0])).tolist() == [2, 3, 3]


def test_errors_that_gather_in_few_videos_widen_the_interval():
    spread, gathered = (bootstrap_interval(e, [10] * 20) for e in ([1] * 20, [10, 10] + [0] * 18))
    assert spread == [0.1, 0.1]
    assert gathered[0] < 0.05 and gathered[1] > 0.2
