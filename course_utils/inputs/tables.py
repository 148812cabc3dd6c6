"""Check the table of parameters and summaries that ABC searches."""

from typing import Any

import numpy as np

from .arrays import finite_array
from .columns import check_range, seen_range


def checked_summaries(s: Any, s_obs: Any) -> tuple[np.ndarray, np.ndarray]:
    """s with shape (count, summaries), and s_obs with shape (summaries,)."""
    s, s_obs = finite_array(s, "s"), finite_array(s_obs, "s_obs").ravel()
    if not s.ndim or not s.size:
        raise ValueError(f"s must have a row for each simulation, but has shape {s.shape}")
    s = s.reshape(len(s), -1)
    if s.shape[1] != len(s_obs):
        raise ValueError(f"s has {s.shape[1]} summaries a row, but s_obs has {len(s_obs)}")
    if (s_obs < s.min(0)).any() or (s_obs > s.max(0)).any():
        check_range(s_obs[None], seen_range(s), "s_obs")
    return s, s_obs


def checked_theta(theta: Any, count: int, keep: int) -> np.ndarray:
    theta = finite_array(theta, "theta")
    if not 0 < keep <= len(theta) == count:
        raise ValueError(f"Cannot keep {keep} of {len(theta)} θ with {count} rows of summaries")
    return theta
