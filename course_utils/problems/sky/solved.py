"""Results that take too long to compute in class. A script under tools/ rebuilds each file."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

DATA = Path(__file__).parent / "data"
BLURRED_PSF = 1.25


class SolvedSky(NamedTuple):
    """A map x, the θ that made it, and draws from its exact posterior."""

    x: np.ndarray
    theta: np.ndarray
    exact: np.ndarray


def solved_skies() -> list[SolvedSky]:
    with np.load(DATA / "skies.npz") as file:
        x, theta = file["x"].astype(np.int32), file["theta"]
        return [SolvedSky(x[i], theta[i], file[f"exact_{i}"].astype(float)) for i in range(len(x))]


def observed_sky() -> SolvedSky:
    """The course's observed map, drawn once at A = 200, n = −1.2."""
    return solved_skies()[0]


def graded_skies() -> list[SolvedSky]:
    """Skies from the prior, on which methods are scored and never tuned."""
    return solved_skies()[1:-1]


def blurred_sky() -> SolvedSky:
    """A map at A = 200, n = −1.2 with a wider PSF, and its exact posterior given that PSF."""
    return solved_skies()[-1]
