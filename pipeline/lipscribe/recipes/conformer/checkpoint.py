"""Reading a published checkpoint: its tensors, under our names, and the sizes that they show."""

import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from lipscribe.errors import LipscribeError
from lipscribe.files import read_json
from lipscribe.reading.attention.folder import LanguageShape, Shape, Stack

# What a model.json must say, where it says anything, for our network to be the same.
_REQUIRED: dict[str, tuple] = {
    "transformer_input_layer": ("conv3d",),
    "transformer_encoder_attn_layer_type": ("rel_mha", "legacy_rel_mha"),
    "rel_pos_type": ("latest", "legacy"),
    "macaron_style": (True,),
    "use_cnn_module": (True,),
    "zero_triu": (False,),
    "relu_type": ("swish",),
    "labels_type": ("char", "unigram5000"),
}
_REQUIRED_OF_LANGUAGE: dict[str, tuple] = {
    "model_module": ("transformer", "espnet.nets.pytorch_backend.lm.transformer:TransformerLM"),
    "pos_enc": ("sinusoidal", "none"),
}
# mpc001/auto_avsr's checkpoints have no model.json, and all have these.
_OF_AUTO_AVSR = {"rel_pos_type": "latest", "labels_type": "unigram5000"}

# ESPnet's names of tensors, and ours, tried in order.
_OF_A_BLOCK = {
    r"\.(encoders|decoders)\.": ".blocks.",
    r"\.after_norm\.": ".norm.",
    r"\.self_attn\.": ".attention.",
    r"\.src_attn\.": ".video_attention.",
    r"\.(norm_mha|norm1)\.": ".attention.norm.",
    r"\.norm2\.": ".video_attention.norm.",
    r"\.(norm_ff|norm3)\.": ".feed_forward.norm.",
    r"\.linear_q\.": ".query.",
    r"\.linear_k\.": ".key.",
    r"\.linear_v\.": ".value.",
    r"\.(linear_out|output_layer|pointwise_cov2)\.": ".out.",
    r"\.w_1\.": ".up.",
    r"\.w_2\.": ".down.",
}
_NAMES = {
    r"^(encoder\.)?frontend\.frontend3D\.": "front_end.stem.",
    r"^(encoder\.)?frontend\.trunk\.layer(\d)\.(\d)\.": lambda found: (
        f"front_end.blocks.{2 * (int(found[2]) - 1) + int(found[3])}."
    ),
    r"^(encoder\.embed\.0|proj_encoder)\.": "encoder.embed.",
    r"^decoder\.embed\.0\.": "decoder.embed.",
    r"^ctc\.ctc_lo\.": "encoder.ctc.",
    r"\.feed_forward_macaron\.": ".first_feed_forward.",
    r"\.norm_ff_macaron\.": ".first_feed_forward.norm.",
    r"\.conv_module\.norm\.": ".convolution.batch_norm.",
    r"\.conv_module\.": ".convolution.",
    r"\.norm_conv\.": ".convolution.norm.",
    r"\.pointwise_cov1\.": ".gate.",
    r"\.depthwise_conv\.": ".depthwise.",
    r"\.norm_final\.": ".norm.",
    r"\.linear_pos\.": ".distance.",
    r"\.pos_bias_u$": ".content_bias",
    r"\.pos_bias_v$": ".distance_bias",
} | _OF_A_BLOCK
_LANGUAGE_NAMES = {
    r"^embed\.": "language_model.embed.0.",
    r"^encoder\.embed\.(\d)\.": lambda found: f"language_model.embed.{int(found[1]) + 1}.",
    r"^encoder\.": "language_model.",
    r"^decoder\.": "language_model.out.",
    r"\.norm2\.": ".feed_forward.norm.",
} | _OF_A_BLOCK


def not_of_the_family(path: Path, reason: str) -> LipscribeError:
    return LipscribeError(
        f"{path}: {reason}, so lipscribe cannot run it exactly. "
        "Give one of Auto-AVSR's checkpoints for video alone."
    )


def _tensors(path: Path) -> dict[str, Tensor]:
    if not path.is_file():
        raise LipscribeError(f"{path}: no such file. Give a .pth file, or a folder with model.pth.")
    try:
        with warnings.catch_warnings(action="ignore"):
            state = torch.load(path, "cpu", weights_only=True)
    except Exception:  # What torch raises depends on where the file stops making sense.
        state = None
    if not isinstance(state, dict) or not all(
        isinstance(name, str) and isinstance(value, Tensor) for name, value in state.items()
    ):
        raise LipscribeError(
            f"{path}: is cut short, or holds more than weights; nothing in it was run. "
            "Download it again, or save its state_dict alone."
        )
    return state


def _settings(path: Path, required: Mapping[str, tuple]) -> dict[str, Any]:
    try:
        content = read_json(path)
        settings = {**(content[2] if isinstance(content, list) else content)}
    except (ValueError, IndexError, TypeError):
        raise LipscribeError(f"{path}: holds no settings. Download it again.") from None
    for key, allowed in required.items():
        if settings.get(key, allowed[0]) not in allowed:
            raise not_of_the_family(path, f"{key} is {settings[key]!r}")
    return settings


class Checkpoint:
    """A .pth file, or a folder with model.pth, and the model.json beside it."""

    def __init__(self, path: Path, is_language_model: bool = False) -> None:
        self.path = path / "model.pth" if path.is_dir() else path
        self.description = self.path.with_name("model.json")
        self._theirs = _tensors(self.path)
        if any(name.startswith("proj_encoder.") for name in self._theirs):
            self.settings: dict[str, Any] = dict(_OF_AUTO_AVSR)
        elif self.description.is_file():
            required = _REQUIRED_OF_LANGUAGE if is_language_model else _REQUIRED
            self.settings = _settings(self.description, required)
        else:
            raise LipscribeError(f"{self.description}: is missing. Put it beside {self.path.name}.")
        # Their name of each tensor, by ours.
        self._names = dict[str, str]()
        for theirs in self._theirs:
            ours = theirs
            for pattern, name in (_LANGUAGE_NAMES if is_language_model else _NAMES).items():
                ours = re.sub(pattern, name, ours)  # type: ignore[call-overload]
            self._names[ours] = theirs

    def shape(self, language: "Checkpoint | None") -> Shape:
        is_legacy = (
            self.settings.get("rel_pos_type", "legacy") == "legacy"
            or self.settings.get("transformer_encoder_attn_layer_type") == "legacy_rel_mha"
        )
        tokens = self._sizes("encoder.ctc.weight")[0]
        heads = self._sizes("encoder.blocks.0.attention.content_bias")[0]
        return Shape(
            tokens,
            self._stack("encoder", heads),
            self._sizes("encoder.blocks.0.convolution.depthwise.weight")[-1],
            is_legacy,
            self._stack("decoder", self.settings.get("dheads", heads)),
            language._language_shape(tokens) if language else None,
        )

    def _language_shape(self, tokens: int) -> LanguageShape:
        own, embedding = self._sizes("language_model.embed.0.weight")
        if own != tokens:
            raise LipscribeError(
                f"{self.path}: knows {own} tokens, and the lip reader {tokens}. "
                "Give the language model that was published with it."
            )
        has_positions = self.settings.get("pos_enc", "sinusoidal") == "sinusoidal"
        stack = self._stack("language_model", self.settings.get("head"))
        return LanguageShape(stack, embedding, has_positions)

    def _sizes(self, name: str) -> torch.Size:
        if name not in self._names or self._theirs[self._names[name]].ndim < 2:
            raise not_of_the_family(self.path, f"has no weights for {name}")
        return self._theirs[self._names[name]].shape

    def _stack(self, part: str, heads: object) -> Stack:
        inner, width, *_ = self._sizes(f"{part}.blocks.0.feed_forward.up.weight")
        layers = {name.split(".")[2] for name in self._names if name.startswith(f"{part}.blocks.")}
        if not isinstance(heads, int) or heads < 1 or width % heads:
            raise not_of_the_family(self.path, f"its {part} has {heads} attention heads")
        return Stack(width, heads, inner, len(layers))

    def fitted_to(self, network: nn.Module, parts: tuple[str, ...]) -> dict[str, Tensor]:
        """Every tensor of these parts of the network. None may be missing, or left over."""
        wanted = {n: t for n, t in network.state_dict().items() if n.startswith(parts)}
        for ours, theirs in self._names.items():
            if ours not in wanted:
                raise not_of_the_family(self.path, f"has a part that ours lacks, {theirs}")
        state = {}
        for name, like in wanted.items():
            if name not in self._names:
                raise not_of_the_family(self.path, f"has no weights for {name}")
            tensor = self._theirs[self._names[name]]
            if tensor.squeeze().shape != like.squeeze().shape:
                raise not_of_the_family(
                    self.path, f"{self._names[name]} has the shape {tuple(tensor.shape)}"
                )
            if not tensor.isfinite().all():
                raise LipscribeError(
                    f"{self.path}: {self._names[name]} is not finite. Use an earlier checkpoint."
                )
            state[name] = tensor.reshape(like.shape).to(like.dtype)
        return state
