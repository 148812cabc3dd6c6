"""Find the columns of x that add something to the earlier ones.

If one column fixes another, as when shares add up to 1, the data lie on a surface and have no
density. A flow would fit the rounding errors across that surface.
"""

import numpy as np
from scipy.stats import rankdata

from .arrays import thinned
from .columns import robust_spread

MAX_ROWS = 5000
WILD = 100  # σ; a row beyond this would make any two columns look alike
ROUNDING = 1e-5  # of a column's spread


def independent(values: np.ndarray) -> np.ndarray:
    """Whether each column is more than a linear function of the earlier ones."""
    centred = values - values.mean(0)
    basis = np.empty((len(values), 0))
    result = np.ones(values.shape[1], bool)
    for k, column in enumerate(centred.T):
        rest = column - basis @ (basis.T @ column)
        if np.linalg.norm(rest) > ROUNDING * np.linalg.norm(column):
            basis = np.column_stack([basis, rest / np.linalg.norm(rest)])
        elif column.any():  # else it varies only in rows that were left out
            result[k] = False
    return result


def informative_columns(x: np.ndarray) -> np.ndarray:
    """Leaves out constants, linear combinations, and increasing or decreasing functions."""
    keep = (x != x[0]).any(0)
    x = thinned(x, MAX_ROWS)
    tame = x[(np.abs(x - np.median(x, axis=0)) <= WILD * robust_spread(x)).all(1)]
    for values in tame, rankdata(x, axis=0):
        if len(values) > 2 * keep.sum():  # with fewer rows, any column is a combination
            keep[keep] = independent(values[:, keep])
    return keep
