"""Choose between logarithms and plain units, for parameters and data that span decades.

Logarithms suit noise that grows with the signal. But if the noise stays the same, they squeeze
the posterior of a large θ into a sliver, just where simulations are rarest. In plain units a
straight line carries it out to the farthest of them.
"""

import torch
from torch import Tensor

from .arrays import thinned
from .priors import Prior
from .proposal import prior_draws
from .scaling import MAX_ROWS, Standardise

ROWS_PER_COLUMN = 10  # fewer cannot show that a line fits
CLEAR_GAIN = 0.05  # nats
MAX_TAIL = 2.4  # see `heavy_tailed`: 1.4 for a normal, 2.9 for Student's t₃, 20 for a Cauchy


def residuals(y: Tensor, c: Tensor) -> Tensor:
    """What is left of each column of y after its least-squares fit to c."""
    y, c = y - y.mean(0), c - c.mean(0)
    c = c / c.std(0).clamp(min=1e-300)
    return y - c @ (torch.linalg.pinv(c, rtol=1e-6) @ y)


def heavy_tailed(values: Tensor) -> Tensor:
    """Whether each column's range keeps growing, from 98% of its values to 99.9%."""
    levels = values.new_tensor([0.0005, 0.01, 0.99, 0.9995])
    far_low, low, high, far_high = values.quantile(levels, dim=0)
    return far_high - far_low > MAX_TAIL * (high - low)


def plain_noise(theta: Tensor, s: Tensor, prior: Prior) -> Tensor | None:
    """The scatter of θ about a line in the summaries s, if that beats a line in the usual units."""
    inside = prior.contains(theta)
    if inside.sum() < ROWS_PER_COLUMN * (s.shape[1] + 1):
        return None
    rows = thinned(inside.nonzero()[:, 0], MAX_ROWS)
    theta, s = theta[rows], s[rows]
    u, log_det = prior.to_u(theta)
    if prior.box is not None and torch.equal(u, theta):
        return None  # θ has no long tail to carry a line along
    plain = residuals(theta, s)
    low, high = theta.quantile(theta.new_tensor([0.25, 0.75]), dim=0)
    tails_unexplained = heavy_tailed(plain) | (plain.std(0) > high - low)
    if u.shape != theta.shape or (heavy_tailed(theta) & tails_unexplained).any():
        return None
    usual = residuals(u, Standardise(s)(s))
    gain = usual.std(0).log().sum() - log_det.mean() - plain.std(0).log().sum()
    return plain.std(0) if gain > CLEAR_GAIN else None


def check_tails(prior: Prior) -> None:
    """For problems that no straight line fits."""
    u, _ = prior.to_u(prior_draws(prior))
    heavy = heavy_tailed(u).nonzero()
    if len(heavy) and prior.box is None:
        raise ValueError(
            f"The prior of parameter {int(heavy[0])} has such heavy tails that simulations there "
            "are too sparse, and a network's answer would be too wide. Use a prior with lighter "
            "tails, or a bounded one."
        )
