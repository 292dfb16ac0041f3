"""The reader's loss: CTC, and losses for each frame and each word where there are times."""

import torch
from torch import Tensor
from torch.nn import functional

from lipscribe.recipes.reader.batches import SentenceBatch
from lipscribe.recipes.reader.labels import HIDDEN, UNKNOWN_SPEECH, UNLABELLED
from lipscribe.recipes.reader.network import Heads
from lipscribe.recipes.reader.settings import FramewiseSettings


def reader_loss(heads: Heads, batch: SentenceBatch, weights: FramewiseSettings) -> Tensor:
    phonemes = batch.labels[..., 0]
    count = max(len(phonemes), len(batch.phonemes))
    is_untimed = bool((phonemes == UNLABELLED).any())
    ctc = _doubt(heads.ctc[phonemes == HIDDEN])
    if is_untimed or weights.ctc_weight:
        ctc = ctc + _ctc_loss(heads.ctc, batch)
    if is_untimed:
        return (ctc - heads.ctc[..., 0][phonemes == 0].sum()) / count
    frame_weights = weights.phoneme_weight, weights.word_unit_weight, weights.word_weight
    loss = weights.ctc_weight * ctc / count
    for weight, scores, labels in zip(
        frame_weights, heads[1:], batch.labels.unbind(-1), strict=True
    ):
        seen = functional.nll_loss(
            scores.flatten(0, 1), labels.flatten().clamp(min=-1), ignore_index=-1, reduction="sum"
        )
        loss += weight * (seen + _doubt(scores[labels == HIDDEN])) / labels.numel()
    return loss + weights.whole_word_weight * _whole_word_loss(heads.words, batch.labels[..., -1])


def _doubt(scores: Tensor) -> Tensor:
    """How far (frames, classes) log-probabilities are from giving every class the same chance."""
    return -(scores.mean(-1) + scores.new_tensor(scores.shape[-1]).log()).sum()


def _ctc_loss(scores: Tensor, batch: SentenceBatch) -> Tensor:
    clips, frames = batch.labels.shape[:2]
    device = "cpu" if scores.is_mps else scores.device  # torch has no CTC for Apple's GPU.
    # zero_infinity: a clip too short for its phonemes teaches nothing, and harms nothing.
    losses = functional.ctc_loss(
        scores.transpose(0, 1).to(device),
        batch.phonemes.to(device),
        torch.full((clips,), frames),
        batch.phoneme_counts.cpu(),
        reduction="none",
        zero_infinity=True,
    )
    phonemes = batch.labels[..., 0]
    is_whole = ((phonemes != HIDDEN) & (phonemes != UNKNOWN_SPEECH)).all(1)
    return (losses.to(scores.device) * is_whole).sum()


def _whole_word_loss(scores: Tensor, labels: Tensor) -> Tensor:
    """A word's frames are judged together, as in the search, and short words count fully."""
    labels = labels.clamp(min=0)
    begins = labels.diff(prepend=torch.full_like(labels[:, :1], -1)).flatten() != 0
    word = begins.cumsum(0) - 1
    sums = scores.new_zeros(int(begins.sum()), scores.shape[-1]).index_add(
        0, word, scores.flatten(0, 1)
    )
    said = labels.flatten()[begins]
    loss = functional.cross_entropy(
        sums / word.bincount()[:, None], said, ignore_index=0, reduction="sum"
    )
    return loss / (said > 0).sum().clamp(min=1)
