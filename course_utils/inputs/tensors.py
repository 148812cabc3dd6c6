"""From NumPy's arrays and seeds to PyTorch's."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from .arrays import Seed


def as_tensor(array: np.ndarray) -> Tensor:
    """Shares memory where torch allows it, since a stack of maps can be large."""
    return torch.from_numpy(np.require(array, array.dtype.newbyteorder("="), ["C", "W"]))


@contextmanager
def seeded(rng: Seed) -> Iterator[None]:
    """Inside, PyTorch's random numbers follow from `rng`. Its global stream is left as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(np.random.default_rng(rng).integers(2**63)))
        yield
