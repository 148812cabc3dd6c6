"""The model of the sky: θ = (A, n) → catalogue → PSF → rate μ.

Sources follow dN/dS = A Sⁿ between two fluxes and lie uniformly on the map. Pixel (i, j)
covers [i, i+1) × [j, j+1), and a source's flux S is its expected number of photons.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy.special import exprel, ndtr

from ...inputs.arrays import Seed, finite_array
from ...threads import one_thread

if TYPE_CHECKING:
    from torch.distributions import Distribution

MAX_SIZE = 4096
MAX_SOURCES = 1e7


class Catalogue(NamedTuple):
    """The latent variables z: fluxes S, shape (N,), and positions r, shape (N, 2)."""

    S: np.ndarray
    r: np.ndarray


@dataclass(frozen=True, eq=False)
class Sky:
    """Everything that is known in advance. The defaults are the standard sky.

    `background` (expected photons a pixel) and `exposure` (which multiplies the flux of
    the sources in a pixel) are numbers or maps. The two ranges are the uniform prior.
    """

    size: int = 64
    S_min: float = 1.0
    S_max: float = 100.0
    psf_sigma: float = 1.0
    background: Any = 1.0
    exposure: Any = 1.0
    A_range: tuple[float, float] = (20.0, 500.0)
    n_range: tuple[float, float] = (-2.2, -0.8)

    def __post_init__(self) -> None:
        if not (isinstance(self.size, int | np.integer) and 1 <= self.size <= MAX_SIZE):
            raise ValueError(f"size must be a whole number from 1 to {MAX_SIZE}, not {self.size}")
        if not 0 < self.S_min < self.S_max < np.inf:
            raise ValueError(f"need 0 < S_min < S_max < inf, not {self.S_min} and {self.S_max}")
        if not 0 < self.psf_sigma <= self.size:
            raise ValueError(f"psf_sigma must be above 0 and at most size, not {self.psf_sigma}")
        if not 0 <= self.A_range[0] < self.A_range[1] < np.inf:
            raise ValueError(f"A_range must be (low, high) with 0 <= low, not {self.A_range}")
        if not -np.inf < self.n_range[0] < self.n_range[1] < np.inf:
            raise ValueError(f"n_range must be (low, high), not {self.n_range}")
        for name in ("background", "exposure"):
            values = finite_array(getattr(self, name), name)
            if values.shape not in ((), (self.size, self.size)):
                raise ValueError(f"{name} must be a number or a {self.size} × {self.size} map")
            if (values < 0).any():
                raise ValueError(f"{name} must not be negative")

    def as_map(self, values: Any) -> np.ndarray:
        """A number or a map, as a map."""
        return np.zeros((self.size, self.size)) + np.asarray(values)

    @property
    def bounds(self) -> np.ndarray:
        """The prior's lower and upper corner, shape (2, 2)."""
        return np.array([self.A_range, self.n_range], float).T

    @property
    def prior(self) -> "Distribution":
        """The prior on (A, n) as a torch distribution."""
        import torch
        from torch.distributions import Independent, Uniform

        low, high = torch.tensor(self.bounds, dtype=torch.float32)
        return Independent(Uniform(low, high), 1)

    def draw_parameters(self, count: int, rng: Seed = None) -> np.ndarray:
        """θ = (A, n) from the prior, shape (count, 2)."""
        low, high = self.bounds
        return np.random.default_rng(rng).uniform(low, high, (count, 2))

    def mean_sources(self, A: Any, n: Any) -> np.ndarray:
        """N̄ = ∫ A Sⁿ dS. exprel(t) = (eᵗ − 1)/t keeps it exact at n = −1."""
        span = np.log(self.S_max / self.S_min)
        return A * np.power(self.S_min, n + 1.0) * span * exprel((n + 1.0) * span)

    def checked_parameters(self, A: Any, n: Any) -> tuple[np.ndarray, np.ndarray]:
        """A and n as arrays of one shape, or a ValueError if no sky could have them."""
        A, n = np.broadcast_arrays(finite_array(A, "A"), finite_array(n, "n"))
        if (A < 0).any():
            raise ValueError(f"A must not be negative, but is {A.min():g}")
        with np.errstate(over="ignore", invalid="ignore"):
            most = self.mean_sources(A, n).max(initial=0)
        if not most <= MAX_SOURCES:
            raise ValueError(
                f"A and n imply {most:.2g} sources a map and the limit is {MAX_SOURCES:.0e}. "
                "Check the sign of n: dN/dS = A·Sⁿ falls for n < 0."
            )
        return A, n

    def draw_catalogue(self, A: float, n: float, rng: Seed = None) -> Catalogue:
        """z ~ p(z | A, n)."""
        self.checked_parameters(A, n)
        rng = np.random.default_rng(rng)
        N = rng.poisson(self.mean_sources(A, n))
        S = flux_quantile(rng.random(N), float(n), self.S_min, self.S_max)
        return Catalogue(S, rng.uniform(0, self.size, (N, 2)))

    @one_thread()
    def rate_map(self, S: Any, r: Any) -> np.ndarray:
        """Expected counts μ for fluxes (..., N) at positions (..., N, 2)."""
        S, r = finite_array(S, "S"), finite_array(r, "r")
        if np.ndim(self.exposure):
            i, j = np.moveaxis(r.astype(int).clip(0, self.size - 1), -1, 0)
            S = S * np.asarray(self.exposure)[i, j]
        else:
            S = S * self.exposure
        # A Gaussian PSF factorises: the share of light in row i times the share in column j.
        edges = np.arange(self.size + 1)
        share = np.diff(ndtr((edges - r[..., None]) / self.psf_sigma))
        rows, columns = share[..., 0, :], share[..., 1, :]
        return np.asarray(self.background) + (S[..., None] * rows).mT @ columns


def flux_quantile(u: Any, n: float, S_min: float, S_max: float) -> Any:
    """The flux that a fraction u of sources lie below; a uniform u gives p(S) ∝ Sⁿ."""
    span = np.log(S_max / S_min)
    if n == -1:
        return S_min * np.exp(u * span)
    return S_min * np.exp(np.log1p(u * np.expm1((n + 1) * span)) / (n + 1))


def check_counts(x: np.ndarray) -> None:
    if (x < 0).any() or (x % 1).any():
        raise ValueError("x must hold photon counts: whole numbers that are not negative")


STANDARD = Sky()
