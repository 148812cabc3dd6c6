"""Lets a flow, which is a density, model data that take only certain values, such as counts.

Training spreads each value evenly over a bin around it. The probability of the value is then
the flow's integral over that bin. Without this, the flow would grow spikes without limit.
"""

import torch
from torch import Tensor
from torch.quasirandom import SobolEngine

POINTS = 16  # for the integral over a bin
SPIKE = 0.01  # a value that this share of the rows have is no coincidence


def is_discrete(values: Tensor, counts: Tensor, column: int) -> bool:
    """From a column's distinct values, and how often each occurs."""
    alone = int((counts == 1).sum())
    by_chance = max(int(SPIKE * counts.sum()), 3)
    if len(values) == 1 or counts.max() <= by_chance < alone:
        return False
    if alone > 0.9 * len(values) and (values % 1).any():
        raise ValueError(
            f"Column {column} of x is continuous except for a spike at "
            f"{values[counts.argmax()]:g}, which a flow cannot describe. Use fit_nre."
        )
    return True


class Bins:
    """The bins of each discrete column of x, shape (count, features)."""

    def __init__(self, x: Tensor) -> None:
        self.columns: dict[int, tuple[Tensor, Tensor]] = {}
        for k, column in enumerate(x.T):
            values, counts = column.unique(return_counts=True)
            if is_discrete(values, counts, k):
                gaps = values.diff()
                gap_below = torch.cat([gaps[:1], gaps])
                gap_above = torch.cat([gaps, gaps[-1:]])
                widths = gap_below.minimum(gap_above).clamp(max=gaps.median())
                borders = (values[1:] + values[:-1]) / 2
                self.columns[k] = borders, widths

    def widths(self, x: Tensor) -> Tensor:
        """The width of the bin of each element: zero in a continuous column."""
        result = torch.zeros_like(x)
        for k, (borders, widths) in self.columns.items():
            result[:, k] = widths[torch.searchsorted(borders, x[:, k].contiguous())]
        return result

    def spread(self, x: Tensor) -> Tensor:
        """A random point in the bin of each row."""
        if not self.columns:
            return x
        return x + self.widths(x) * (torch.rand_like(x) - 0.5)

    def points(self, row: Tensor) -> Tensor:
        """Points that cover the bin of one row evenly."""
        if not self.columns:
            return row[None]
        even = SobolEngine(len(row)).draw(POINTS).double() + 0.5 / POINTS
        return row + self.widths(row[None]) * (even - 0.5)
