"""The paper's update: Nesterov momentum whose step, not whose learning rate, decays.

    next = x + mu * v
    v    = mu * v - lr * grad(next)
    x   += v / (1 + k * t)

torch's SGD is the same only when k is 0: it scales the look-ahead along with the step.
"""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor


class DecayingNesterov(torch.optim.Optimizer):
    """While training, the parameters hold `next`. `settle` moves them to `x`, to evaluate."""

    def __init__(self, parameters: Iterable[Tensor], lr: float, momentum: float, decay: float):
        settings = {"lr": lr, "momentum": momentum, "decay": decay, "t": 0, "ahead": True}
        super().__init__(parameters, settings)

    @torch.no_grad()
    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        with torch.enable_grad():
            loss = closure() if closure else None
        for group in self.param_groups:
            mu, lr = group["momentum"], group["lr"]
            shrink = 1 / (1 + group["decay"] * group["t"])
            for parameter in (p for p in group["params"] if p.grad is not None):
                state = self.state[parameter]
                if not state:
                    state["velocity"] = torch.zeros_like(parameter)
                velocity = state["velocity"]
                parameter.sub_(velocity, alpha=mu)
                velocity.mul_(mu).sub_(parameter.grad, alpha=lr)
                parameter.add_(velocity, alpha=shrink + mu)
            group["t"] += 1
        return loss

    def settle(self) -> None:
        self._move(ahead=False)

    def look_ahead(self) -> None:
        self._move(ahead=True)

    @torch.no_grad()
    def _move(self, ahead: bool) -> None:
        for group in self.param_groups:
            distance = group["momentum"] * (ahead - group["ahead"])
            for parameter in group["params"]:
                if state := self.state[parameter]:
                    parameter.add_(state["velocity"], alpha=distance)
            group["ahead"] = ahead
