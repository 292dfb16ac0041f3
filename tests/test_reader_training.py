import dataclasses

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from helpers import settings_of
from lipscribe.data.dataset import Dataset
from lipscribe.data.tables import Tables, write_tables
from lipscribe.data.utterances import Utterance
from lipscribe.evaluation.word_errors import WordErrors
from lipscribe.phonetics.spans import Span
from lipscribe.reading.model_folder import WEIGHTS
from lipscribe.recipes.reader import training
from lipscribe.recipes.reader.batches import SentenceBatch
from lipscribe.recipes.reader.labels import HIDDEN, UNLABELLED
from lipscribe.recipes.reader.loss import reader_loss
from lipscribe.recipes.reader.network import Heads, ReaderShape, SentenceReader
from lipscribe.recipes.reader.packaging import package_reader
from lipscribe.recipes.reader.scorer import ReaderScorer
from lipscribe.recipes.reader.settings import ReaderSettings
from lipscribe.recipes.reader.splicing import Splicer, follow
from lipscribe.training.hardware import accelerator_for
from lipscribe.training.muon import Muon
from lipscribe.training.weights import load_weights
from lipscribe.video.picture import FRAME_RATE


@pytest.fixture
def small_reader(defaults):
    torch.manual_seed(0)
    return SentenceReader(ReaderShape(4, 16, 1, [], []), defaults.reader, defaults.project)


def utterance(words, lengths=(), speaker="me"):
    edges = np.cumsum([0.5, *lengths]).tolist()
    times = [Span(*span) for span in zip(words, edges, edges[1:], strict=False)]
    return Utterance("id", speaker, "", list(words), round(25 * edges[-1]) + 12, times, [], [])


def test_a_frame_depends_on_exactly_the_stated_frames_and_under_half_a_second_ahead(small_reader):
    video = torch.randn(1, 80, *small_reader.size, requires_grad=True)
    small_reader.eval()([video])[0].phonemes[0, 50, 3].backward()
    seen = video.grad[0].flatten(1).any(1).nonzero().flatten()
    assert (seen.min(), seen.max()) == (50 - small_reader.past, 50 + small_reader.ahead)
    assert small_reader.ahead / FRAME_RATE <= 0.5


def test_a_clip_too_short_for_its_label_cannot_poison_the_loss(small_reader):
    video, labels = torch.randn(2, 4, *small_reader.size), torch.full((2, 4, 3), UNLABELLED)
    batch = SentenceBatch(video, labels, torch.arange(1, 12), torch.tensor([9, 2]))
    loss = reader_loss(small_reader([video])[0], batch, ReaderSettings())
    loss.backward()
    assert 0 < loss < torch.inf
    assert all(parameter.grad.isfinite().all() for parameter in small_reader.parameters())


def test_behind_a_cover_only_doubt_costs_nothing():
    batch = SentenceBatch(None, torch.full((1, 6, 3), HIDDEN), torch.tensor([3]), torch.tensor([1]))

    def loss(logits):
        return reader_loss(Heads(*[logits.log_softmax(-1)] * 4), batch, ReaderSettings()).item()

    assert loss(torch.zeros(1, 6, 9)) == pytest.approx(0, abs=1e-5)
    assert loss(5 * torch.eye(9)[None, :6]) > 1


@given(st.integers(0, 1000), st.floats(0, 0.99), st.sampled_from([0, 0.5]))
def test_a_splice_is_whole_words_from_one_speaker(tmp_path_factory, seed, splice, reorder):
    rng, folder = np.random.default_rng(seed), tmp_path_factory.mktemp("tables") / "clips"
    videos = [utterance("abcd", rng.uniform(0.1, 0.5, 4), speaker) for speaker in "xyxyxyx"]
    write_tables(folder, videos)
    tables, usable = Tables(folder), np.arange(7) < 6
    settings = ReaderSettings(splice=splice, reorder=reorder)
    pieces = Splicer(tables.videos, tables.words, usable, settings, jitter=0).around_a_word(0, rng)
    shown = [
        (video, word)
        for video, time in zip(*follow(pieces, np.arange(-6, 6, 0.01) + 0.0013), strict=True)
        for word in videos[video].word_times
        if word.start <= time < word.end
    ]
    words = list(dict.fromkeys(shown))
    assert reorder or [word.label for _, word in words] == list("abcd")
    for video, word in words:
        times = shown.count((video, word)) / 100 / (word.end - word.start)
        assert video in (0, 2, 4) and times == pytest.approx(max(1, round(times)), rel=0.11)


@given(st.integers(2, 8), st.integers(9, 30), st.integers(0, 99))
def test_muon_follows_a_plain_reference(rows, columns, seed):
    """The reference applies Newton-Schulz's polynomial to the singular values themselves."""
    torch.manual_seed(seed)
    weight = torch.randn(rows, columns, 1, 1, requires_grad=True)
    expected, momentum = weight.detach().flatten(1).double(), 0
    optimiser = Muon([weight], lr=0.02, weight_decay=0.1, dtype=torch.float32)
    for _ in range(4):
        weight.grad = torch.randn_like(weight)
        gradient = weight.grad.flatten(1).double()
        momentum = 0.95 * momentum + gradient
        ahead = gradient + 0.95 * momentum
        left, values, right = torch.linalg.svd(ahead / ahead.norm(), full_matrices=False)
        for _ in range(5):
            values = 3.4445 * values - 4.775 * values**3 + 2.0315 * values**5
        expected = expected * (1 - 0.02 * 0.1) - 0.02 * 0.2 * columns**0.5 * (left * values) @ right
        optimiser.step()
    torch.testing.assert_close(weight.detach().flatten(1).double(), expected, atol=1e-4, rtol=0)


def test_word_error_is_over_all_words_and_withheld_words_count():
    errors = WordErrors(
        [utterance("abcdef"), utterance("ab"), utterance("ab")], ["a x c d e f", "", "a b c"]
    )
    assert errors.rate == (1 + 2 + 1) / 10
    assert errors.by_slot(["first", "second"]) == {"first": 1 / 3, "second": 2 / 3}
    assert [place for place, right in enumerate(errors.are_right()) if not right] == [1, 8]


def test_apples_gpu_is_not_taken_unasked(defaults, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert accelerator_for(defaults.hardware) == "cpu"


@pytest.fixture(scope="module")
def data(trained):
    return Dataset.load(settings_of(trained).project)


@pytest.mark.parametrize("frames", [1, 9, 60])
def test_the_exported_network_is_the_torch_one(trained, data, reader, frames):
    settings = settings_of(trained)
    network = load_weights(training.build(data, settings), reader.folder / WEIGHTS)
    scorer = ReaderScorer(network, data, settings.reader.prior_weight)
    crops = data.crops.frames[:frames]
    expected = scorer(torch.tensor(crops)).detach()
    np.testing.assert_allclose(reader.scores(crops), expected, atol=2e-3)


def test_neither_workers_nor_threads_change_the_weights(project):
    settings = settings_of(project).changed({"reader.steps": 3, "reader.members": 2})
    data, found = Dataset.load(settings.project), []
    for workers, threads in ((0, 1), (1, 2)):
        torch.set_num_threads(threads)
        found.append(training.train(data, settings.changed({"hardware.workers": workers})).network)
    torch.set_num_threads(1)
    torch.testing.assert_close(*(network.state_dict() for network in found), rtol=0, atol=0)


def without_times(settings, folder):
    data = Dataset.load(settings.project)
    untimed = [u._replace(word_times=[], phoneme_times=[]) for u in data.tables.utterances]
    write_tables(folder, untimed)
    return dataclasses.replace(data, tables=Tables(folder))


def test_a_spike_survives_members_that_put_it_on_different_frames(trained, tmp_path):
    settings = settings_of(trained).changed({"reader.members": 2})
    data = without_times(settings, tmp_path / "untimed")
    network = training.build(data, settings)
    spikes = (20.0 * torch.eye(2)[torch.eye(2, dtype=int)]).log_softmax(-1)
    network.forward = lambda views: [Heads(*[own[None]] * 4) for own in spikes]
    crops = torch.tensor(data.crops_of(data.tables.utterances[0])[:2])
    assert ReaderScorer(network, data, 0)(crops).exp().numpy() == pytest.approx(0.5, abs=0.01)


def test_words_alone_are_learnt_by_ctc(project, tmp_path):
    settings = settings_of(project).changed({"reader.steps": 200})
    data = without_times(settings, tmp_path / "untimed")
    network = training.train(data, settings).network
    validation = package_reader(network, data, settings, tmp_path / "model")
    assert validation.guessed.rate < 0.5  # Guessing has 0.79.
