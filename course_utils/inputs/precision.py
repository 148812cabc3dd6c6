"""Notice when float32 rounds away what the data say, as it does for a Julian date."""

from collections.abc import Callable

import torch
from torch import Tensor

from .arrays import thinned
from .linearity import residuals
from .tensors import seeded

PROBE_ROWS = 512
MAX_ROUNDING = 0.03  # of x, in units of its noise
MAX_STEP = 0.3  # between neighbouring floats, in units of the posterior's width


def float32_is_too_coarse(summarise: Callable[[Tensor], Tensor], theta: Tensor, x: Tensor) -> bool:
    """Whether changing the last bit of a float32 x moves a summary by a part of its noise.

    `summarise` maps rows of x to rows of float64. Noise is what a line in θ cannot explain.
    """
    if x.dtype.itemsize <= 4 and x.is_floating_point():
        return False
    theta, x = thinned(theta, PROBE_ROWS), thinned(x, PROBE_ROWS)
    rounded = x.float()
    if not rounded.isfinite().all():
        return True
    error = (x.double() - rounded) * (x != x[0]).any(0)  # a constant loses nothing
    if not error.any():
        return False
    other_side = rounded.nextafter(rounded + error.sign().float() * 1e38)
    with seeded(0):  # if every value moved, they might all move together
        nudged = other_side.where(torch.rand(x.shape) < 0.5, rounded)
    s = summarise(rounded)
    change = (summarise(nudged) - s).abs().quantile(0.9, dim=0)
    noise = residuals(s, theta).std(0)
    return bool((change > MAX_ROUNDING * noise).any())


def check_resolved(draws: Tensor, dtype: torch.dtype) -> None:
    """Refuse float64 draws, shape (count, ..., dim), if rounding them to `dtype` would show."""
    step = torch.finfo(dtype).eps * draws.abs().amin(0)
    width = draws.std(0)
    coarse = (step > MAX_STEP * width).nonzero()
    if len(coarse):
        first = tuple(coarse[0])
        raise ValueError(
            f"The posterior of parameter {int(first[-1])} is {width[first]:.2g} wide, and {dtype} "
            f"has steps of about {step[first]:.2g} there. Subtract an offset from θ, or build "
            "the prior from float64 tensors and draw theta from it."
        )
