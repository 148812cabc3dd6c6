"""What the course accepts as an array and as a seed."""

from typing import Any

import numpy as np

Seed = int | np.random.Generator | None


def has_masked_values(values: Any) -> bool:
    """NumPy drops the mask when it converts an array, or a list of arrays."""
    if isinstance(values, list | tuple):
        return any(has_masked_values(item) for item in values if not isinstance(item, int | float))
    return bool(np.ma.is_masked(values))


def as_array(values: Any, name: str) -> np.ndarray:
    """A NumPy view of an array, a tensor or a list, whose numbers keep their type."""
    if has_masked_values(values):
        raise ValueError(
            f"{name} has masked values, which would be read as data. Fill or remove them in the "
            "same way in the simulations and in the observation."
        )
    try:
        array = np.asarray(values.detach() if hasattr(values, "detach") else values)
    except ValueError as error:
        raise ValueError(f"{name} has rows of unequal length") from error
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    return array


def finite_array(values: Any, name: str) -> np.ndarray:
    """As `as_array`, copied into float64, with NaN and infinity refused."""
    array = as_array(values, name).astype(float)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} contains NaN or infinite values")
    return array


def thinned(rows: Any, most: int) -> Any:
    """At most that many rows, evenly spaced, in case the rows are sorted."""
    return rows[:: (len(rows) - 1) // most + 1]
