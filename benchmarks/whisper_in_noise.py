"""Whisper held to GRID's grammar, in the noise of sound.py. It was never trained on the speaker."""

from pathlib import Path

import jiwer
import torch
from transformers import WhisperForConditionalGeneration, WhisperProcessor

from common import enter_project, row, videos_of
from lipscribe.corpora.grid import SLOTS
from lipscribe.video.sound import SAMPLE_RATE, sound
from noises import Noises
from sound import noisy

OPENING = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]


@torch.inference_mode()
def heard(model, processor, samples):
    """Slot by slot, the likeliest word, in lower case or with a capital or as a digit."""
    encode, tokens = processor.tokenizer.encode, processor.tokenizer.convert_tokens_to_ids(OPENING)
    features = processor(
        samples / 32768, sampling_rate=SAMPLE_RATE, return_tensors="pt"
    ).input_features
    encoded, said = model.model.encoder(features.to(model.dtype)), []
    output = model(encoder_outputs=encoded, decoder_input_ids=torch.tensor([tokens]))
    for slot, words in SLOTS.items():
        firsts = {
            tuple(encode(f" {form}", add_special_tokens=False)): word
            for number, word in enumerate(words)
            for form in (word, word.title(), *([str(number)] if slot == "digit" else []))
        }
        best = max(firsts, key=lambda form: output.logits[0, -1, form[0]] - 99 * (len(form) > 1))
        said.append(firsts[best])
        output = model(
            encoder_outputs=encoded,
            decoder_input_ids=torch.tensor([best]),
            past_key_values=output.past_key_values,
        )
    return " ".join(said)


if __name__ == "__main__":
    arguments = enter_project(__doc__, voices=Path(), model="openai/whisper-small", every=4)
    processor = WhisperProcessor.from_pretrained(arguments.model)
    model = WhisperForConditionalGeneration.from_pretrained(arguments.model, dtype=torch.bfloat16)
    videos, noises = videos_of("test")[:: arguments.every], Noises(arguments.voices)
    for kind, snr in (("babble", 99), ("rival", 0), ("babble", 0), ("babble", -5)):
        read = [heard(model, processor, noisy(v, sound(v.path), noises, kind, snr)) for v in videos]
        row(kind, snr, len(videos), f"{jiwer.wer([' '.join(v.words) for v in videos], read):.1%}")
