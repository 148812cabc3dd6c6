"""What a check is written with."""

from typing import Any

import numpy as np
from scipy import stats

from ..inputs.arrays import as_array


class Wrong(Exception):
    """Its message is the hint that the student sees."""


def expect(condition: Any, hint: str) -> None:
    if not condition:
        raise Wrong(hint)


def numbers(value: Any, *shape: int | None) -> np.ndarray:
    """An answer as finite floats of the given shape, in which None stands for any length."""
    expect(value is not None, "Your function returned None. Is the `return` missing?")
    array = as_array(value, "the result").astype(float)
    fits = array.ndim == len(shape) and all(n in (None, got) for n, got in zip(shape, array.shape))
    wanted = f"shape {shape}".replace("None", "any") if shape else "a single number"
    expect(fits, f"Expected {wanted}, but got shape {array.shape}.")
    expect(array.size, "The result is empty.")
    expect(
        np.isfinite(array).all(),
        "The result has NaN or infinity. Look for 0/0, log 0 or underflow.",
    )
    return array


def near(value: Any, target: Any, tolerance: float = 1e-4) -> bool:
    """Within the tolerance, which is relative for targets above 1."""
    return bool((np.abs(value - target) <= tolerance * np.maximum(np.abs(target), 1)).all())


def follows(draws: np.ndarray, cdf: Any) -> bool:
    """A right answer fails this once in a million seeds."""
    return bool(stats.kstest(draws, cdf).pvalue > 1e-6)
