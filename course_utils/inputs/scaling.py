"""A fixed change of variables, fitted before training, that hands a network numbers near one."""

import torch
from torch import Tensor, nn

from .arrays import thinned
from .columns import robust_spread

MAX_ROWS = 20_000  # enough to find the quantiles
WIDE = 10  # a column spans decades if its large values are this many times its typical ones
OUTLIER = 6  # beyond this many σ, values are pulled in, and keep their order


class Standardise(nn.Module):
    """Centre and scale each column by its quantiles, which one wild value cannot move.

    A column that spans decades first goes through asinh(value / knee), a logarithm that allows
    zero and both signs. It works in float64, so units and offsets of any size are safe.

    Args:
        values: examples, shape (count, columns).
        plain: only centre and scale, with no logarithm and no pulling in of outliers.
    """

    knee: Tensor  # zero for a column that needs no logarithm
    centre: Tensor
    scale: Tensor

    def __init__(self, values: Tensor, plain: bool = False) -> None:
        super().__init__()
        self.plain = plain
        values = thinned(values, MAX_ROWS).double()
        sizes = values.abs().where(values != 0, torch.nan)
        small, typical, large = sizes.nanquantile(values.new_tensor([0.05, 0.5, 0.95]), 0)
        spans_decades = (large > WIDE * typical) & (not plain)
        self.register_buffer("knee", small.where(spans_decades, 0))
        values = self.compress(values)
        self.register_buffer("centre", values.median(0).values)
        self.register_buffer("scale", torch.from_numpy(robust_spread(values.numpy())))

    def compress(self, values: Tensor) -> Tensor:
        logarithm = torch.asinh(values / self.knee.clamp(min=1e-300))
        return logarithm.where(self.knee > 0, values)

    def forward(self, values: Tensor) -> Tensor:
        standard = (self.compress(values.double()) - self.centre) / self.scale
        if self.plain:
            return standard
        body = standard.clamp(-OUTLIER, OUTLIER)
        excess = (standard - body).clamp(-1e30, 1e30)
        return body + excess.asinh().asinh()
