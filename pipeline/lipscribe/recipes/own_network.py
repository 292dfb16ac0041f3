"""Building the network that a recipe's settings name."""

from collections.abc import Callable
from typing import Any

from torch import nn

from lipscribe.errors import LipscribeError
from lipscribe.layout import Project
from lipscribe.settings import RecipeSettings
from lipscribe.sourcecode import load_from_file


class Network(nn.Module):
    """What every network declares: the (height, width) of its input, and how many frames before
    and after a moment it looks at."""

    size: tuple[int, int]
    past: Any
    ahead: Any


def build_network(
    shipped: Callable[..., Network], settings: RecipeSettings, classes: int, project: Project
) -> Network:
    file, source = settings.network_file(project), f"params.yaml: {settings.section}.network"
    make = load_from_file(file, str(settings.network).rpartition(":")[2]) if file else shipped
    try:
        network = make(settings, classes, **settings.options)
    except TypeError as error:
        raise LipscribeError(
            f"{source}: {error}. A network takes the settings, the number of classes and "
            f"{settings.section}.options."
        ) from None
    if missing := [name for name in Network.__annotations__ if not hasattr(network, name)]:
        raise LipscribeError(f"{source}: {settings.network} lacks {missing[0]}. Declare it.")
    if not any(parameter.requires_grad for parameter in network.parameters()):
        raise LipscribeError(
            f"{source}: {settings.network} has nothing to train. Unfreeze a layer."
        )
    return network
