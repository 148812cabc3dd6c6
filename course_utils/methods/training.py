"""The one training loop: AdamW on mini-batches, with held-out data to choose when to stop."""

import copy
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel

from ..display import progress
from ..inputs.tensors import seeded
from ..threads import one_thread

Loss = Callable[..., Tensor]

HELD_OUT_SHARE = 0.1
MAX_HELD_OUT = 4000
WARM_UP = 100  # steps over which the learning rate rises; it then falls to zero
MOMENTA = (0.9, 0.99)  # Adam's memory of the gradient, and of its square
MAX_GRADIENT = 1.0  # so that one odd simulation cannot throw the weights
AVERAGE_EVERY = 5  # steps
CHECKS = 40  # of the held-out loss, in a whole run
PATIENCE = 10  # checks with no gain, before training stops


@one_thread()
@torch.enable_grad()
def train(
    network: nn.Module,
    loss: Loss,
    *data: Any,
    steps: int = 3000,
    batch: int = 256,
    rate: float = 8e-3,
    decay: float = 0.01,
) -> np.ndarray:
    """Minimise loss(network, *rows of data), and keep the weights that do best on held-out rows.

    Args:
        network: is changed in place, and left in evaluation mode.
        loss: returns one number for a batch.
        data: tensors of one length, or anything else that a tensor of row numbers can index.
        steps: the most gradient steps to take.
        batch: the number of rows in each step.
        rate: the highest learning rate.
        decay: AdamW's weight decay, which pulls the weights towards zero.

    Returns:
        A row (step, training loss, held-out loss) for every check.
    """
    if steps < 1 or batch < 1:
        raise ValueError(f"steps and batch must be at least 1, not {steps} and {batch}")
    training_rows, held_out_rows = split_rows(len(data[0]))
    held_out = take(data, held_out_rows)
    checks = check_steps(steps, batches_held_out=len(held_out_rows) / batch)

    weights = [weight for weight in network.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, rate, MOMENTA, weight_decay=decay, fused=True)
    # A running average of the weights is less noisy than the weights themselves.
    average = AveragedModel(network, avg_fn=running_average).eval()
    best = Best()
    history, recent = [], []

    network.train()
    for step in progress(range(1, steps + 1), "Training"):
        optimiser.param_groups[0]["lr"] = rate * min(step / WARM_UP, 1 - (step - 1) / steps)
        rows = training_rows[torch.randint(len(training_rows), (batch,))]
        value = loss(network, *take(data, rows))
        descend(value, optimiser, weights)
        recent.append(value.item())

        if step % AVERAGE_EVERY == 0 or step in checks:
            average.update_parameters(network)
        if step in checks:
            with torch.no_grad(), seeded(0):  # a loss with noise gets the same noise every time
                score = loss(average.module, *held_out).item()
            history.append((step, np.mean(recent), score))
            recent = []
            best.offer(average.module, score)
            if best.checks_ago >= PATIENCE:
                break

    best.restore(network)
    network.eval()
    return np.array(history)


def split_rows(count: int) -> tuple[Tensor, Tensor]:
    """Random row numbers to train on, and to hold out."""
    held = int(np.clip(HELD_OUT_SHARE * count, 2, MAX_HELD_OUT))
    shuffled = torch.randperm(count)
    return shuffled[held:], shuffled[:held]


def take(data: Sequence[Any], rows: Tensor) -> list[Any]:
    return [column[rows] for column in data]


def check_steps(steps: int, batches_held_out: float) -> set[int]:
    """When to score the held-out rows: seldom enough to be cheap, but also right at the start."""
    between = max(steps // CHECKS, int(6 * batches_held_out), 20)
    return {1, 10, *range(between, steps, between), steps}


def descend(value: Tensor, optimiser: torch.optim.Optimizer, weights: list[nn.Parameter]) -> None:
    """One step downhill, unless the gradient has overflowed."""
    optimiser.zero_grad()
    value.backward()
    length = nn.utils.clip_grad_norm_(weights, MAX_GRADIENT, foreach=True)
    if length.isfinite():
        optimiser.step()


def running_average(mean: Tensor, now: Tensor, updates: Tensor | int) -> Tensor:
    """Remembers about the last tenth of the run so far, and at most 50 updates."""
    memory = min(1 + int(updates) / 10, 50)
    return mean.lerp(now, 1 / memory)


class Best:
    """The weights with the lowest held-out loss so far."""

    def __init__(self) -> None:
        self.score = math.inf
        self.weights: dict[str, Any] | None = None
        self.checks_ago = 0

    def offer(self, network: nn.Module, score: float) -> None:
        self.checks_ago += 1
        if score < self.score:
            self.score = score
            self.weights = copy.deepcopy(network.state_dict())
            self.checks_ago = 0

    def restore(self, network: nn.Module) -> None:
        if self.weights is None:
            raise ValueError("The loss was never finite. Does the network return NaN?")
        network.load_state_dict(self.weights)
