"""Checks for exercises/07_two_moons.ipynb."""

from typing import Any

import numpy as np
import torch
from numpy.random import Generator

from .expect import expect, near, numbers


def likelihood(f: Any, rng: Generator) -> None:
    """The likelihood of two moons"""
    from ..problems.two_moons import simulate_two_moons

    for theta in np.array([[0.0, 0.0], [0.2, 0.5], [-0.6, 0.1]]):
        x = simulate_two_moons(np.tile(theta, (20_000, 1)), rng)
        grid = x.mean(0) + (np.indices((400, 400)).reshape(2, -1).T - 199.5) / 1000
        p = numbers(np.exp(f(theta, grid)), len(grid)) / 1000**2
        expect(
            p.sum() > 0.01 and near(p @ grid / p.sum(), x.mean(0), 0.003),
            f"At θ = {theta} the density is not where the simulations are. Check the shift, and that it is half a ring.",
        )
        expect(
            near(p.sum(), 1, 0.01),
            f"The density integrates to {p.sum():.3g}. An area is r dr da, and a spans π.",
        )
        expect(
            near(np.sqrt(p @ (grid - p @ grid) ** 2 / p.sum()) / x.std(0), 1, 0.05),
            "The crescent has the wrong size.",
        )


def mixture(f: Any, rng: Generator) -> None:
    """A mixture density"""
    D, (means, log_sigmas) = torch.distributions, rng.normal(size=(2, 3, 2))
    logits, theta = rng.normal(size=3), np.r_[rng.normal(size=(9, 2)), [[300, 300]]]
    parts = D.Independent(D.Normal(torch.tensor(means), torch.tensor(log_sigmas).exp()), 1)
    exact = D.MixtureSameFamily(D.Categorical(logits=torch.tensor(logits)), parts).log_prob(
        torch.tensor(theta)
    )
    error = numbers(f(theta, logits, means, log_sigmas), 10) - exact.numpy()
    expect(
        np.ptp(error) < 1e-4, "Sum the logs over coordinates, but the densities over components."
    )
    expect(near(error, 0), "It is off by a constant. Do the weights add up to 1?")


def mmd(f: Any, rng: Generator) -> None:
    """A score with no classifier"""
    for h, shift in (1.0, 1.5), (2.0, 3.0):
        value = numbers(f(rng.normal(size=(1500, 2)), rng.normal(size=(1200, 2)) + [shift, 0], h))
        exact = 2 * h**2 / (h**2 + 2) * -np.expm1(-(shift**2) / (2 * h**2 + 4))
        expect(
            near(value / exact, 1, 0.25),
            "Wrong for two Gaussians. Check the kernel's 2h² and the factor −2.",
        )
    null = np.mean([f(rng.normal(size=(8, 2)), rng.normal(size=(6, 2)), 1.0) for _ in range(500)])
    expect(
        abs(null) < 0.025,
        "For small samples of one distribution it should average zero. Leave out each point's pairing with itself.",
    )


def symmetries(f: Any, rng: Generator) -> None:
    """Four simulations for the price of one"""
    from ..problems.two_moons import simulate_two_moons

    theta = rng.uniform(-1, 1, (200, 2))
    theta, x = (numbers(part, 800, 2) for part in f(theta, simulate_two_moons(theta, rng)))
    expect(
        len(np.unique(theta.round(9), axis=0)) == 800,
        "Some θ are repeated. All four copies should differ.",
    )
    ring = x - simulate_two_moons(theta, 0) + simulate_two_moons(0 * theta, 0) - [0.25, 0]
    expect(
        near(np.hypot(*ring.T), 0.1, 0.055) and ring[:, 0].min() > -1e-9,
        "Some pairs could not have come from the simulator. When v changes sign, what must x do?",
    )


def c2st_bug(f: Any, rng: Generator) -> None:
    """Bug hunt: every method fails"""
    a, b = rng.normal(size=(2, 1500, 2))
    same, apart = numbers(f(a, b)), numbers(f(a, b + [3, 0]))
    expect(abs(same - 0.5) < 0.06, f"Two samples of one Gaussian score {same:.2f}.")
    small = np.mean([f(*rng.normal(size=(2, 100, 2))) for _ in range(60)])
    expect(
        small < 0.525,
        f"Small samples of one Gaussian score {small:.2f} on average. Is it still tested on what it has seen?",
    )
    expect(
        min(apart, numbers(f(a, b / 8))) > 0.85, "It no longer tells different distributions apart."
    )


TASKS = [mixture, likelihood, mmd, symmetries, c2st_bug]
