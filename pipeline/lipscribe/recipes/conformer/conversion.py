"""`lipscribe convert`: a model folder from a published checkpoint."""

from pathlib import Path

import regex
import torch
from msgspec.structs import replace

from lipscribe.errors import LipscribeError
from lipscribe.files import atomic, read_text, visible_entries, write_text
from lipscribe.reading.attention.folder import AttentionInfo, SearchSettings, write_info
from lipscribe.reading.model_folder import CARD
from lipscribe.reading.published import TERMS, TOKENS
from lipscribe.recipes.conformer.checkpoint import Checkpoint
from lipscribe.recipes.conformer.export import export
from lipscribe.recipes.conformer.network import ConformerReader

# The authors' settings for each of their languages, and letters that only it has among them.
_ROMANCE = SearchSettings(beam=30, language_weight=0.4)
_LANGUAGES = {
    "zh": (r"\p{Han}", SearchSettings(beam=20, length_bonus=0.3)),
    "pt": ("õ", _ROMANCE),
    "fr": ("[ùûœ]", _ROMANCE),
    "es": ("ñ", _ROMANCE),
    "en": ("", SearchSettings()),
}
_CARD = """# Converted from {name}

Reads silent video of a face from the front: `lipscribe transcribe VIDEO --model THIS_FOLDER`.
The network is that of Ma, Petridis and Pantic (2022; Auto-AVSR, 2023).

{terms}

It can show a fluent sentence that nobody said. `lipscribe calibrate` fits, on your own labelled
videos, which words it withholds. Do not rely on it where a wrong word does harm.
"""


def _tokens(checkpoint: Checkpoint, count: int) -> list[str]:
    source = checkpoint.description
    if checkpoint.settings.get("labels_type") == "unigram5000":
        source = checkpoint.path.with_name(TOKENS.name)
        source = source if source.exists() else TOKENS.find()
        listed = [line.split()[0] for line in read_text(source).splitlines() if line.strip()]
        tokens = ["<blank>", *listed, "<eos>"]
    else:
        tokens = checkpoint.settings.get("char_list") or []
    if len(tokens) != count:
        raise LipscribeError(
            f"{source}: gives {len(tokens)} tokens, and {checkpoint.path.name} has {count}. "
            "Use the one that was published with it."
        )
    return list(map(str, tokens))


def _language_of(tokens: list[str]) -> str:
    letters = "".join(tokens).lower()
    return next(code for code, (own, _) in _LANGUAGES.items() if regex.search(own, letters))


def convert(
    path: Path,
    output: Path,
    language_model: Path | None = None,
    language: str | None = None,
    beam: int | None = None,
) -> AttentionInfo:
    """The language model is by default that in `lm`, beside the checkpoint."""
    if output.exists() and not (output.is_dir() and not visible_entries(output)):
        raise LipscribeError(f"{output}: holds something already. Give a new folder.")
    checkpoint = Checkpoint(path)
    if not language_model and (beside := checkpoint.path.with_name("lm")).is_dir():
        language_model = beside
    of_language = Checkpoint(language_model, is_language_model=True) if language_model else None
    shape = checkpoint.shape(of_language)
    with torch.device("meta"):
        network = ConformerReader(shape)
    state = checkpoint.fitted_to(network, ("front_end.", "encoder.", "decoder."))
    state |= of_language.fitted_to(network, ("language_model.",)) if of_language else {}
    network.load_state_dict(state, assign=True)

    tokens = _tokens(checkpoint, shape.tokens)
    language = (language or _language_of(tokens)).lower()
    _, search = _LANGUAGES.get(language, _LANGUAGES["en"])
    info = AttentionInfo(language, replace(search, beam=beam or search.beam), None, shape, tokens)
    with atomic(output.absolute()) as folder:
        folder.mkdir()
        export(network.eval(), folder)
        write_text(folder / CARD, _CARD.format(name=path.resolve().name, terms=TERMS))
        write_info(folder, info)
    return info
