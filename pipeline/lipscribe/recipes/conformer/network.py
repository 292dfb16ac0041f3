"""The whole network of Ma, Petridis and Pantic (2022), which Auto-AVSR trained on more video."""

from torch import nn

from lipscribe.reading.attention.folder import Shape
from lipscribe.recipes.conformer.decoder import decoder, language_model
from lipscribe.recipes.conformer.encoder import Encoder
from lipscribe.recipes.conformer.front_end import FrontEnd


class ConformerReader(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.front_end, self.encoder = FrontEnd(), Encoder(shape)
        self.decoder = decoder(shape.decoder, shape.tokens)
        self.language_model = language_model(own, shape.tokens) if (own := shape.language) else None
