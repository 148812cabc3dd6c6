"""A mixture as a conditional density: q(x | c) = Σₖ wₖ(c) qₖ(x | c)."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.distributions import Categorical

from .networks import as_input, mlp


class Mixture(nn.Module):
    """Has the `log_prob` and `sample` of a `Flow`, as each of its `components` must."""

    def __init__(self, components: Sequence[nn.Module], context: int) -> None:
        super().__init__()
        self.components: Any = nn.ModuleList(components)
        self.logits = mlp(context, len(components))

    def log_prob(self, x: Tensor, c: Tensor) -> Tensor:
        log_w = self.logits(as_input(c)).log_softmax(1)
        log_q = torch.stack([q.log_prob(x, c) for q in self.components], 1)
        return (log_w + log_q).logsumexp(1)

    def sample(self, count: int, c: Tensor) -> Tensor:
        k = Categorical(logits=self.logits(as_input(c))).sample()
        draws = torch.stack([q.sample(count, c) for q in self.components])
        return draws[k, torch.arange(count)]
