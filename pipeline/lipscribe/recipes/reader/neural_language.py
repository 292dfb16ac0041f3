"""Training the fixed-window neural language model on the user's text."""

import copy
import math
from collections import OrderedDict
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from lipscribe.language.neural import UNKNOWN, WINDOW, NeuralModel, windows, word_ids

EMBEDDING, HIDDEN, BATCH, MOST_EPOCHS = 64, 128, 256, 200


def train_neural_model(sentences: Sequence[Sequence[str]], seed: int = 0) -> NeuralModel:
    """Stops when a tenth of the text, held out, no longer gains."""
    torch.manual_seed(seed)
    vocabulary = sorted({word for sentence in sentences for word in sentence})
    ids, size = word_ids(vocabulary), len(vocabulary) + UNKNOWN + 1
    rows = torch.from_numpy(np.concatenate([windows(sentence, ids) for sentence in sentences]))
    held_out, rows = rows[torch.randperm(len(rows))].tensor_split([math.ceil(len(rows) / 10)])
    network = nn.Sequential(
        OrderedDict(
            embedding=(embedding := nn.Embedding(size, EMBEDDING)),  # (batch, window, embedding)
            join=nn.Flatten(),
            input_dropout=nn.Dropout(0.2),
            hidden=nn.Linear(WINDOW * EMBEDDING, HIDDEN),
            squash=nn.Tanh(),
            hidden_dropout=nn.Dropout(0.3),
            output=nn.Linear(HIDDEN, size),  # (batch, words)
        )
    )
    nn.init.normal_(embedding.weight, std=0.1)
    optimiser = torch.optim.AdamW(network.parameters(), 3e-3, weight_decay=0.1, fused=True)

    def loss(batch: torch.Tensor) -> torch.Tensor:
        return functional.cross_entropy(network(batch[:, :-1]), batch[:, -1], reduction="sum")

    best, best_epoch, weights = math.inf, 0, network.state_dict()
    for epoch in range(MOST_EPOCHS):
        network.train()
        for batch in rows[torch.randperm(len(rows))].split(BATCH):
            optimiser.zero_grad()
            loss(batch).backward()
            optimiser.step()
        network.eval()
        with torch.no_grad():
            current = sum(loss(batch).item() for batch in held_out.split(BATCH))
        if current < best:
            best, best_epoch, weights = current, epoch, copy.deepcopy(network.state_dict())
        elif epoch > best_epoch + 1:
            break
    return NeuralModel(vocabulary, {name: value.numpy() for name, value in weights.items()})
