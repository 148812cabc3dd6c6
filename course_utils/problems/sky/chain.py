"""A Markov chain over the parameters and the whole catalogue.

It alternates between z | θ, x (birth_death.py) and θ | z, which needs no data.
"""

import math
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from ...inputs.arrays import Seed, finite_array
from .birth_death import sweep
from .catalogue_moves import FLUX, Model, Population
from .compiling import compiled
from .model import STANDARD, Sky, check_counts

THETA_STEPS = 60  # after each sweep; they cost almost nothing
LONGEST_JUMP = 3  # in units of 1/√N, the rough width of p(θ | z)
NEGLECTED_LIGHT = 0.005  # of the background, in the far tail of the brightest source


@compiled
def population(A: float, n: float, m: Model) -> Population:
    """With N̄ as in `Sky.mean_sources`, whose SciPy function numba cannot call."""
    span = math.log(m.S_max / m.S_min)
    integral = math.expm1((n + 1) * span) / (n + 1) if n != -1 else span
    return Population(A, n, A * m.S_min ** (n + 1) * integral)


@compiled
def update_theta(
    theta: Population, z: np.ndarray, bounds: np.ndarray, m: Model, rng: Generator
) -> Population:
    """Metropolis steps on p(θ | z) ∝ Aᴺ (∏ Sᵢ)ⁿ exp(−N̄), inside the prior."""
    N = len(z)
    log_S = np.log(z[:, FLUX]).sum()
    (A_low, n_low), (A_high, n_high) = bounds[0], bounds[1]
    for step in range(THETA_STEPS):
        jump = LONGEST_JUMP * rng.standard_normal() * rng.random() ** 2 / math.sqrt(N + 1)
        if step % 3 == 0:  # in log A
            new = population(theta.A * math.exp(jump), theta.n, m)
        else:  # in n
            new = population(theta.A, theta.n + jump, m)
        if step % 3 == 2:  # and along the ridge of constant N̄
            new = population(theta.A * theta.N_mean / new.N_mean, new.n, m)
        log_ratio = (N + 1) * math.log(new.A / theta.A)  # the 1 is the Jacobian of log A
        log_ratio += (new.n - theta.n) * log_S - (new.N_mean - theta.N_mean)
        inside = A_low <= new.A <= A_high and n_low <= new.n <= n_high
        if inside and log_ratio > -rng.standard_exponential():
            theta = new
    return theta


@compiled
def advance(
    z: np.ndarray, A: float, n: float, bounds: np.ndarray, sweeps: int, m: Model, rng: Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The catalogue after some sweeps, and (A, n, N) after each."""
    theta = population(A, n, m)
    trace = np.empty((sweeps, 3))
    for t in range(sweeps):
        z = sweep(z, theta, m, rng)
        theta = update_theta(theta, z, bounds, m, rng)
        trace[t, 0], trace[t, 1], trace[t, 2] = theta.A, theta.n, len(z)
    return z, trace


def checked_model(x: Any, sky: Sky) -> Model:
    x = finite_array(x, "x")
    if x.ndim == 3 and len(x) == 1:
        x = x[0]
    if x.shape != (sky.size, sky.size):
        raise ValueError(f"x has shape {x.shape}, but the sky's size is {sky.size}")
    check_counts(x)
    sky.checked_parameters(sky.A_range[1], sky.n_range)
    background = sky.as_map(sky.background).clip(1e-9)  # so that no start has likelihood zero
    exposure = sky.as_map(sky.exposure)

    most_flux = sky.mean_sources(sky.A_range[1], np.add(sky.n_range, 1)).max() + 10 * sky.S_max
    most_photons = most_flux * exposure.max() + background.sum()
    if x.sum() > 5 * most_photons + 100:
        raise ValueError("x is far brighter than any sky in the prior. Check the settings.")

    brightest = sky.S_max * max(exposure.max(), 1)
    tail = min(NEGLECTED_LIGHT * background.min() / brightest, 1e-4)
    reach = math.ceil(-ndtri(tail) * sky.psf_sigma)
    numbers = float(sky.S_min), float(sky.S_max), float(sky.psf_sigma)
    return Model(np.ascontiguousarray(x), background, exposure, *numbers, reach)


class Chain:
    """One chain for the map x, started at θ = `start` with a catalogue drawn from p(z | θ).

    `z` is the current catalogue, with rows (S, row, column). `trace` has rows (A, n, N).
    """

    def __init__(self, x: Any, start: Any, rng: Seed = None, sky: Sky = STANDARD) -> None:
        self.model = checked_model(x, sky)
        self.bounds = sky.bounds
        self.rng = np.random.default_rng(rng)
        self.theta = float(start[0]), float(start[1])
        self.z = np.column_stack(sky.draw_catalogue(*self.theta, self.rng))
        self.trace = np.empty((0, 3))

    def run(self, sweeps: int) -> "Chain":
        self.z, trace = advance(self.z, *self.theta, self.bounds, sweeps, self.model, self.rng)
        self.theta = tuple(trace[-1, :2])
        self.trace = np.concatenate([self.trace, trace])
        return self
