"""Run a user's featurizer, and check that it gives one row of summaries for each row of x."""

import copy
from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn

from .arrays import finite_array

Featurizer = Callable[[Tensor], Any]
CHUNK = 256  # rows at a time, to bound the memory
PROBE_ROWS = 13  # a prime, so unlikely to be the length of another axis

# The weights of each module at the moment when a copy of it was taken for training.
left_untrained: WeakKeyDictionary[nn.Module, list[float]] = WeakKeyDictionary()


def is_trainable(featurizer: Featurizer | None) -> bool:
    if not isinstance(featurizer, nn.Module):
        return False
    return any(weight.requires_grad for weight in featurizer.parameters())


def has_float64_weights(featurizer: Featurizer | None) -> bool:
    if not isinstance(featurizer, nn.Module):
        return False
    return any(weight.dtype == torch.float64 for weight in featurizer.parameters())


def fingerprint(module: nn.Module) -> list[float]:
    weights = (weight for weight in module.parameters() if not nn.parameter.is_lazy(weight))
    return [float(weight.detach().sum()) for weight in weights]


def private_copy(featurizer: Featurizer | None) -> Any:
    """A copy of a module, so that training leaves the user's own as it was."""
    if not isinstance(featurizer, nn.Module):
        return featurizer
    if is_trainable(featurizer):
        left_untrained[featurizer] = fingerprint(featurizer)
    elif left_untrained.get(featurizer) == fingerprint(featurizer):
        raise ValueError(
            "This featurizer is the untrained original: fit_npe and fit_nre train a copy. "
            "Pass the trained one, `posterior.featurizer`, which is already frozen. If you do "
            "want the original, pass copy.deepcopy of it."
        )
    return copy.deepcopy(featurizer).eval()


@torch.no_grad()
def summaries(featurizer: Featurizer, x: Tensor, dtype: torch.dtype) -> Tensor:
    """The featurizer's output for x in the given precision, as float64 rows."""
    parts = []
    for part in x.split(CHUNK):
        count = len(part)
        if count == 1:  # a featurizer that calls `squeeze` would drop the axis of the rows
            part = torch.cat([part, part])
        s = finite_array(featurizer(part.to(dtype, copy=True)), "the featurizer's output")
        if s.shape[:1] != (len(part),) or not s.size:
            raise ValueError(
                f"The featurizer was given {len(part)} rows and returned shape {s.shape}. "
                "It must return one row of summaries for each row of x."
            )
        parts.append(torch.from_numpy(s.reshape(len(part), -1)[:count]))
    return torch.cat(parts)


def check_rows_are_separate(featurizer: Featurizer, x: Tensor, dtype: torch.dtype) -> None:
    """Refuse a featurizer whose summaries of one x depend on which others come with it."""
    x = x[:PROBE_ROWS]
    together = summaries(featurizer, x, dtype)
    again = summaries(featurizer, x, dtype)
    apart = torch.cat([summaries(featurizer, part, dtype) for part in x.split([2, len(x) - 2])])
    if not torch.equal(together, again):
        return  # it is random, so the comparison would say nothing
    allowed = 0.01 * together.std(0) + 1e-4 * together.abs().max()
    if apart.shape != together.shape or ((apart - together).abs() > allowed).any():
        raise ValueError(
            "The featurizer mixes rows: its summaries of one x change with the rest of the batch. "
            "Check that each mean, reshape or stack leaves axis 0 alone."
        )
