"""The two-moons inference task of Greenberg et al. (2019), and its exact posterior."""

from typing import Any

import numpy as np

from ..inputs.arrays import Seed, finite_array


def crescent(count: int, rng: np.random.Generator) -> np.ndarray:
    """The simulator's noise: a point on a thin half circle."""
    a, r = rng.uniform(-np.pi / 2, np.pi / 2, count), rng.normal(0.1, 0.01, count)
    return np.column_stack([r * np.cos(a) + 0.25, r * np.sin(a)])


def simulate_two_moons(theta: Any, rng: Seed = None) -> np.ndarray:
    """x for θ of shape (batch, 2) or (2,)."""
    theta = finite_array(theta, "theta")
    if theta.shape[-1:] != (2,):
        raise ValueError(f"theta must have shape (batch, 2), not {theta.shape}")
    t1, t2 = theta.reshape(-1, 2).T
    shift = np.column_stack([-np.abs(t1 + t2), t2 - t1]) / np.sqrt(2)
    return (crescent(len(t1), np.random.default_rng(rng)) + shift).reshape(theta.shape)


def exact_two_moons_posterior(x: Any, count: int, rng: Seed = None) -> np.ndarray:
    """Draws from p(θ | x) for θ ~ U(−1, 1)²: draw the noise, and solve for θ."""
    x, rng = finite_array(x, "x").ravel(), np.random.default_rng(rng)
    if x.shape != (2,):
        raise ValueError(f"x must be one observation of 2 numbers, not {x.size}")
    kept = np.empty((0, 2))
    for _ in range(200):
        shift = x - crescent(count + 10_000, rng)
        shift = shift[shift[:, 0] <= 0]  # −|θ₁ + θ₂| cannot be positive
        u, v = shift[:, 0] * rng.choice([-1, 1], len(shift)), shift[:, 1]
        theta = np.column_stack([u - v, u + v]) / np.sqrt(2)
        kept = np.concatenate([kept, theta[(np.abs(theta) < 1).all(1)]])
        if len(kept) >= count:
            return kept[:count]
    raise ValueError(f"Almost no θ in the prior can produce x = {x}")
