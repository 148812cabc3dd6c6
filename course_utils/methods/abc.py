"""Rejection ABC: keep the θ whose simulated summaries land nearest to the observed ones."""

from typing import Any

import numpy as np

from ..inputs.arrays import Seed
from ..inputs.columns import robust_spread
from ..inputs.tables import checked_summaries, checked_theta


def scaled_distance(s: Any, s_obs: Any) -> np.ndarray:
    """Euclidean distance from each row of s to s_obs, in units of each summary's spread."""
    s, s_obs = checked_summaries(s, s_obs)
    return np.linalg.norm((s - s_obs) / robust_spread(s), axis=1)


def rejection_abc(theta: Any, s: Any, s_obs: Any, keep: int = 100, rng: Seed = 0) -> np.ndarray:
    """The `keep` rows of θ whose summaries s are nearest to s_obs."""
    distance = scaled_distance(s, s_obs)
    tie_breaker = np.random.default_rng(rng).random(len(distance))
    nearest = np.lexsort([tie_breaker, distance])[:keep]
    return checked_theta(theta, len(distance), keep)[nearest]
