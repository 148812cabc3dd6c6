"""Six tasks of Lueckmann et al. (2021), arXiv:2101.04653. Each simulator takes rows of θ."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from scipy.integrate import solve_ivp
from scipy.special import expit
from torch.distributions import Distribution, LogNormal, MultivariateNormal, Uniform

from course_utils import simulate_two_moons


class Task(NamedTuple):
    prior: Distribution
    simulate: Callable[[np.ndarray, Generator], np.ndarray]
    x_obs: np.ndarray  # a row for each observation
    exact: np.ndarray  # 10,000 reference draws for each

    def simulations(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        torch.manual_seed(count)
        theta = self.prior.sample((count,)).double().numpy()
        return theta, self.simulate(theta, np.random.default_rng(count))


def cube(half_width: float, dim: int) -> Distribution:
    corner = torch.full((dim,), half_width)
    return torch.distributions.Independent(Uniform(-corner, corner), 1)


def gaussian_linear_uniform(theta: np.ndarray, rng: Generator) -> np.ndarray:
    return theta + np.sqrt(0.1) * rng.standard_normal(theta.shape)


def gaussian_mixture(theta: np.ndarray, rng: Generator) -> np.ndarray:
    sigma = np.where(rng.random(len(theta)) < 0.5, 1, 0.1)
    return theta + sigma[:, None] * rng.standard_normal(theta.shape)


def slcp(theta: np.ndarray, rng: Generator) -> np.ndarray:
    """Four points from a Gaussian whose mean, widths and correlation θ sets."""
    mean, sigma, correlation = theta[:, :2], theta[:, 2:4] ** 2, np.tanh(theta[:, 4])
    covariance = sigma[:, :, None] * sigma[:, None]
    covariance[:, [0, 1], [1, 0]] *= correlation[:, None]
    root = np.linalg.cholesky(covariance + 1e-6 * np.eye(2))
    points = mean[:, None] + rng.standard_normal((len(theta), 4, 2)) @ root.mT
    return points.reshape(-1, 8)


def smooth_filter_prior() -> Distribution:
    """An offset, and nine filter weights whose second differences are small."""
    second_difference = np.eye(9) - 2 * np.eye(9, k=-1) + np.eye(9, k=-2)
    penalty = second_difference + np.diag(np.sqrt(np.arange(9) / 9))
    precision = np.diag([0.5] + [0.0] * 9)
    precision[1:, 1:] = penalty.T @ penalty
    return MultivariateNormal(torch.zeros(10), precision_matrix=torch.tensor(precision).float())


def bernoulli_glm(theta: np.ndarray, rng: Generator, design: np.ndarray) -> np.ndarray:
    """The sufficient statistics of a neuron's spikes in 100 time bins."""
    spikes = rng.binomial(1, expit(theta @ design.T))
    return spikes @ design


def populations(growth: Callable, start: list[float], rows: int, times: np.ndarray) -> np.ndarray:
    """Solve d log u / dt = growth(u) for two populations u. Returns shape (2, rows, times)."""

    def slope(_: float, log_u: np.ndarray) -> np.ndarray:
        return np.concatenate(growth(*np.exp(log_u).reshape(2, rows)))

    log_start = np.log(start).repeat(rows)
    solution = solve_ivp(slope, (0, times[-1]), log_start, t_eval=times, rtol=1e-8, atol=1e-8)
    return np.exp(solution.y).reshape(2, rows, -1)


def sir(theta: np.ndarray, rng: Generator) -> np.ndarray:
    """How many of 1,000 people tested are infected, every 17 days."""
    contact, recovery = theta.T

    def growth(susceptible: np.ndarray, infected: np.ndarray) -> tuple:
        return -contact * infected, contact * susceptible - recovery

    _, infected = populations(growth, [1 - 1e-6, 1e-6], len(theta), 17.0 * np.arange(10))
    return np.asarray(rng.binomial(1000, infected))


def lotka_volterra(theta: np.ndarray, rng: Generator) -> np.ndarray:
    """Prey at ten times and then predators, each measured to 10%."""
    birth, predation, death, feeding = theta.T

    def growth(prey: np.ndarray, predators: np.ndarray) -> tuple:
        return birth - predation * predators, feeding * prey - death

    both = np.hstack(list(populations(growth, [30, 1], len(theta), 2.1 * np.arange(10))))
    return both.clip(1e-10, 1e4) * np.exp(0.1 * rng.standard_normal(both.shape))


def six_tasks(reference: Path) -> dict[str, Task]:
    with np.load(reference / "benchmark" / "reference.npz") as file:
        data = dict(file)
    epidemic = LogNormal(torch.tensor([0.4, 0.125]).log(), torch.tensor([0.5, 0.2]))
    ecology = LogNormal(torch.tensor([-0.125, -3, -0.125, -3]), 0.5)
    models: dict[str, tuple] = {
        "gaussian_linear_uniform": (cube(1.0, 10), gaussian_linear_uniform),
        "gaussian_mixture": (cube(10.0, 2), gaussian_mixture),
        "slcp": (cube(3.0, 5), slcp),
        "bernoulli_glm": (smooth_filter_prior(), partial(bernoulli_glm, design=data["glm_design"])),
        "sir": (epidemic, sir),
        "lotka_volterra": (ecology, lotka_volterra),
    }
    return {
        name: Task(prior, simulate, data[f"{name}_x"], data[f"{name}_draws"])
        for name, (prior, simulate) in models.items()
    }


def two_moons(reference: Path) -> Task:
    folders = [reference / "two_moons" / f"num_observation_{k}" for k in range(1, 11)]

    def read(name: str) -> np.ndarray:
        return np.array([np.loadtxt(at / name, delimiter=",", skiprows=1) for at in folders])

    x_obs, exact = read("observation.csv"), read("reference_posterior_samples.csv.bz2")
    return Task(cube(1.0, 2), simulate_two_moons, x_obs, exact)
