"""Tiny checkpoints in the published models' layout, with random weights. They read no lips."""

import json

import torch

LETTERS = ["<blank>", "<unk>", "'", "<space>", *"ABCDEFGHIJKLMNOPQRSTUVWXYZ", "<eos>"]
WIDTH, HEADS, INNER = 16, 2, 24


def _linear(name, outputs, *inputs):
    return {f"{name}.weight": (outputs, *inputs), f"{name}.bias": (outputs,)}


def _batch_norm(name, size):
    running = {f"{name}.running_{kind}": (size,) for kind in ("mean", "var")}
    return _linear(name, size) | running | {f"{name}.num_batches_tracked": ()}


def _all(*parts):
    return {name: shape for part in parts for name, shape in part.items()}


def _attention(name):
    return _all(*(_linear(f"{name}.linear_{own}", WIDTH, WIDTH) for own in ("q", "k", "v", "out")))


def _feed_forward(name):
    return _linear(f"{name}.w_1", INNER, WIDTH) | _linear(f"{name}.w_2", WIDTH, INNER)


def _norms(block, names):
    return _all(*(_linear(f"{block}.{name}", WIDTH) for name in names.split()))


def _front_end(name):
    shapes, inputs = {f"{name}.frontend3D.0.weight": (64, 1, 5, 7, 7)}, 64
    shapes |= _batch_norm(f"{name}.frontend3D.1", 64)
    for number, outputs in enumerate((64, 64, 128, 128, 256, 256, 512, 512)):
        block = f"{name}.trunk.layer{number // 2 + 1}.{number % 2}"
        for n, channels in ((1, inputs), (2, outputs)):
            shapes[f"{block}.conv{n}.weight"] = (outputs, channels, 3, 3)
            shapes |= _batch_norm(f"{block}.bn{n}", outputs)
        if outputs > inputs:
            shapes[f"{block}.downsample.0.weight"] = (outputs, inputs, 1, 1)
            shapes |= _batch_norm(f"{block}.downsample.1", outputs)
        inputs = outputs
    return shapes


def _reader(tokens):
    encoder, decoder = "encoder.encoders.0", "decoder.decoders.0"
    return _all(
        _front_end("encoder.frontend"),
        _linear("encoder.embed.0", WIDTH, 512),
        _attention(f"{encoder}.self_attn"),
        {f"{encoder}.self_attn.pos_bias_{own}": (HEADS, WIDTH // HEADS) for own in "uv"},
        {f"{encoder}.self_attn.linear_pos.weight": (WIDTH, WIDTH)},
        _feed_forward(f"{encoder}.feed_forward"),
        _feed_forward(f"{encoder}.feed_forward_macaron"),
        _linear(f"{encoder}.conv_module.pointwise_cov1", 2 * WIDTH, WIDTH, 1),
        _linear(f"{encoder}.conv_module.depthwise_conv", WIDTH, 1, 5),
        _batch_norm(f"{encoder}.conv_module.norm", WIDTH),
        _linear(f"{encoder}.conv_module.pointwise_cov2", WIDTH, WIDTH, 1),
        _norms(encoder, "norm_ff norm_mha norm_ff_macaron norm_conv norm_final"),
        _norms("encoder", "after_norm"),
        {"decoder.embed.0.weight": (tokens, WIDTH)},
        _attention(f"{decoder}.self_attn"),
        _attention(f"{decoder}.src_attn"),
        _feed_forward(f"{decoder}.feed_forward"),
        _norms(decoder, "norm1 norm2 norm3"),
        _norms("decoder", "after_norm"),
        _linear("decoder.output_layer", tokens, WIDTH),
        _linear("ctc.ctc_lo", tokens, WIDTH),
    )


def _language_model(tokens):
    return _all(
        {"embed.weight": (tokens, 8)},
        _linear("encoder.embed.0", WIDTH, 8),
        _norms("encoder", "embed.1 after_norm encoders.0.norm_ff encoders.0.norm_mha"),
        _attention("encoder.encoders.0.self_attn"),
        _feed_forward("encoder.encoders.0.feed_forward"),
        _linear("decoder", tokens, WIDTH),
    )


def _weights(shapes):
    rng, state = torch.Generator().manual_seed(0), {}
    for name, shape in shapes.items():
        noise = torch.randn(shape, generator=rng)
        if len(shape) > 1:
            state[name] = noise / noise[0].numel() ** 0.5
        else:
            state[name] = (
                noise / 10 + name.endswith(("weight", "var")) if shape else torch.tensor(0)
            )
    return state


def write_checkpoint(folder, letters=LETTERS, **settings):
    """A folder as the authors publish one, with its language model in `lm`."""
    (folder / "lm").mkdir(parents=True)
    weights = _weights(_reader(len(letters)))
    # So that it says a good many short words.
    weights["ctc.ctc_lo.bias"][[0, -1]] = -30
    weights["decoder.output_layer.bias"][[3, -1]] = torch.tensor([2.5, -20])
    torch.save(weights, folder / "model.pth")
    (folder / "model.json").write_text(json.dumps([80, 41, {"char_list": letters} | settings]))
    torch.save(_weights(_language_model(len(letters))), folder / "lm/model.pth")
    language = {"model_module": "transformer", "head": HEADS, "pos_enc": "none"}
    (folder / "lm/model.json").write_text(json.dumps(language))
    return folder
