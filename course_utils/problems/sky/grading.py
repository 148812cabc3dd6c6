"""How far a method's posteriors for (A, n) lie from the exact ones."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...inputs.arrays import finite_array
from .solved import SolvedSky, graded_skies


def gaussian_fit(draws: Any, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The mean and covariance of (log A, n)."""
    draws = finite_array(draws, name)
    if draws.ndim != 2 or draws.shape[1] != 2 or len(draws) < 3 or (draws[:, 0] <= 0).any():
        raise ValueError(f"{name} must be at least 3 draws of (A, n) with A > 0")
    draws[:, 0] = np.log(draws[:, 0])
    return draws.mean(0), np.cov(draws.T)


def distance_from_exact(exact: Any, approximate: Any) -> float:
    """KL(exact ‖ approximate) in nats, between Gaussians fitted to draws of (log A, n)."""
    mean_p, cov_p = gaussian_fit(exact, "exact")
    mean_q, cov_q = gaussian_fit(approximate, "approximate")
    shift = mean_p - mean_q
    ratio = np.linalg.solve(cov_q, cov_p)
    wrong_place = shift @ np.linalg.solve(cov_q, shift)
    wrong_shape = np.trace(ratio) - 2 - np.log(np.linalg.det(ratio))
    return float(wrong_place + wrong_shape) / 2


class Grades(NamedTuple):
    """One number for each sky."""

    distance: np.ndarray  # from exact, in nats
    spread: np.ndarray  # in n, over the exact spread


def grade(method: Callable[[np.ndarray], Any], skies: Sequence[SolvedSky] | None = None) -> Grades:
    """Score `method`, which turns a map into draws of (A, n), on the graded skies or on others."""
    distances, spreads = [], []
    for sky in graded_skies() if skies is None else skies:
        draws = finite_array(method(sky.x), "the method's draws")
        distances.append(distance_from_exact(sky.exact, draws))
        spreads.append(draws[:, 1].std() / sky.exact[:, 1].std())
    return Grades(np.array(distances), np.array(spreads))
