"""The two Transformers that score the next token: the decoder, and a language model.

Both take any number of new tokens, a mask of which tokens each may see, and the keys and values of
earlier ones. So one pass serves a whole sentence, and also one step of all a search's hypotheses.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from lipscribe.reading.attention.folder import LanguageShape, Stack
from lipscribe.recipes.conformer.layers import (
    Attention,
    FeedForward,
    KeysAndValues,
    layer_norm,
    sinusoids,
)


class DecoderBlock(nn.Module):
    def __init__(self, stack: Stack, sees_video: bool) -> None:
        super().__init__()
        self.attention = Attention(stack.width, stack.heads)
        self.video_attention = Attention(stack.width, stack.heads) if sees_video else None
        self.feed_forward = FeedForward(stack.width, stack.inner)

    def forward(
        self, x: Tensor, mask: Tensor, past: KeysAndValues | None, video: KeysAndValues | None
    ) -> tuple[Tensor, KeysAndValues]:
        normed = self.attention.norm(x)
        seen = new = self.attention.keys_and_values(normed)
        if past:
            keys, values = torch.cat([past.keys, new.keys], 3), [past.values, new.values]
            seen = KeysAndValues(keys, torch.cat(values, 2))
        x = x + self.attention(normed, seen, mask)
        if self.video_attention:
            x = x + self.video_attention(self.video_attention.norm(x), video)
        return x + self.feed_forward(x), new


class TokenModel(nn.Module):
    def __init__(
        self, stack: Stack, tokens: int, embed: nn.Module, has_positions: bool, sees_video: bool
    ) -> None:
        super().__init__()
        self.stack, self.embed, self.has_positions = stack, embed, has_positions
        self.blocks = nn.ModuleList(DecoderBlock(stack, sees_video) for _ in range(stack.layers))
        self.norm, self.out = layer_norm(stack.width), nn.Linear(stack.width, tokens)

    def look_at(self, encoded: Tensor) -> list[KeysAndValues]:
        """What each block sees of the video, whatever the tokens are."""
        attentions = (block.video_attention for block in self.blocks)
        return [own.keys_and_values(encoded) for own in attentions if isinstance(own, Attention)]

    def forward(
        self,
        tokens: Tensor,  # (batch, new)
        positions: Tensor,  # (new,)
        mask: Tensor,  # (new, past + new)
        past: Sequence[KeysAndValues] = (),
        video: Sequence[KeysAndValues] = (),
    ) -> tuple[Tensor, list[KeysAndValues]]:
        """The log-probabilities of what follows each token, and the tokens' keys and values."""
        x, kept = self.embed(tokens), []
        if self.has_positions:
            x = x * self.stack.width**0.5 + sinusoids(positions, self.stack.width)
        for n, block in enumerate(self.blocks):
            x, new = block(x, mask, past[n] if past else None, video[n] if video else None)
            kept.append(new)
        return self.out(self.norm(x)).log_softmax(-1), kept  # (batch, new, tokens)


def decoder(stack: Stack, tokens: int) -> TokenModel:
    embed = nn.Embedding(tokens, stack.width)
    return TokenModel(stack, tokens, embed, has_positions=True, sees_video=True)


def language_model(shape: LanguageShape, tokens: int) -> TokenModel:
    embed = nn.Sequential(
        nn.Embedding(tokens, shape.embedding),
        nn.Linear(shape.embedding, shape.stack.width),
        nn.LayerNorm(shape.stack.width),
        nn.ReLU(),
    )
    return TokenModel(shape.stack, tokens, embed, shape.has_positions, sees_video=False)
