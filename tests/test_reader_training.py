import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from lipscribe.clips.sentence_batches import UNLABELLED, SentenceBatch
from lipscribe.clips.splicing import Splicer, follow
from lipscribe.clips.utterances import Utterance
from lipscribe.networks.sentence_reader import AHEAD, PAST, SIZE, ReaderShape, SentenceReader
from lipscribe.phonetics.spans import Span
from lipscribe.training.muon import orthogonalised
from lipscribe.training.reader_module import reader_loss
from lipscribe.training.word_errors import WordErrors
from lipscribe.video.picture import FRAME_RATE


def small_reader():
    torch.manual_seed(0)
    return SentenceReader(ReaderShape(4, 16, 1, [], []))


def utterance(words, lengths=(), speaker="me"):
    edges = np.cumsum([0.5, *lengths])
    times = [Span(*span) for span in zip(words, edges, edges[1:], strict=False)]
    return Utterance("id", speaker, "", list(words), edges[-1] + 0.5, times, [], [])


def test_a_frame_depends_on_exactly_the_stated_frames_and_under_half_a_second_ahead():
    video = torch.randn(1, 80, *SIZE, requires_grad=True)
    small_reader().eval()([video])[0].phonemes[0, 50, 3].backward()
    seen = video.grad[0].flatten(1).any(1).nonzero().flatten()
    assert (seen.min(), seen.max()) == (50 - PAST, 50 + AHEAD)
    assert AHEAD / FRAME_RATE <= 0.5


def test_a_clip_too_short_for_its_label_cannot_poison_the_loss():
    network, labels = small_reader(), torch.full((2, 4, 3), UNLABELLED)
    batch = SentenceBatch(
        torch.randn(2, 4, *SIZE), labels, torch.arange(1, 12), torch.tensor([9, 2])
    )
    loss = reader_loss(network([batch.video])[0], batch)
    loss.backward()
    assert 0 < loss < torch.inf
    assert all(parameter.grad.isfinite().all() for parameter in network.parameters())


@given(st.integers(0, 1000), st.floats(0, 1))
def test_a_splice_is_whole_words_in_their_places_from_one_speaker(seed, chance):
    rng = np.random.default_rng(seed)
    videos = [utterance("abcd", rng.uniform(0.1, 0.5, 4), speaker) for speaker in "xyxyxy"]
    pieces = Splicer(videos, chance, jitter=0).around_a_word("x", rng)
    shown = [
        (video, word)
        for video, time in zip(*follow(pieces, np.arange(-3, 3, 0.01) + 0.0013), strict=True)
        for word in videos[video].word_times
        if word.start <= time < word.end
    ]
    words = list(dict.fromkeys(shown))
    assert [word.label for _, word in words] == list("abcd")
    for video, word in words:
        assert videos[video].speaker == "x"
        assert abs(shown.count((video, word)) / 100 - (word.end - word.start)) < 0.011


def test_muon_evens_out_singular_values():
    torch.manual_seed(0)
    values = torch.linalg.svdvals(
        orthogonalised(torch.randn(8, 30) * torch.logspace(0, 1, 8)[:, None])
    )
    assert values.min() > 0.6 and values.max() < 1.3


def test_word_error_is_over_all_words_and_withheld_words_count():
    errors = WordErrors(
        [utterance("abcdef"), utterance("ab"), utterance("ab")], ["a x c d e f", "", "a b c"]
    )
    assert errors.rate == (1 + 2 + 1) / 10
    assert errors.by_slot(["first", "second"]) == {"first": 1 / 3, "second": 2 / 3}
