"""Draw maps x ~ p(x | A, n), photon by photon.

A Poisson number of photons, scattered independently, leaves an independent Poisson count in
every pixel. So this is exactly x ~ Poisson(μ) for the μ of `Sky.rate_map`, without computing μ.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
from joblib import cpu_count
from numba import njit
from scipy.special import ndtri

from ...display import progress
from ...inputs.arrays import Seed
from .compiling import compiled
from .model import STANDARD, Sky, flux_quantile

MAX_PHOTONS = 1e9  # a map; it also keeps every count inside an int32
MAX_PIXELS = 2**33  # a call: two million standard maps
CHUNK = 64  # maps that share a random stream, however many cores there are
FAINT = 10  # photons a pixel, below which a flat background is quicker to scatter than to draw
SLICES = 1024  # of the table of normal quantiles
QUANTILES = ndtri(np.linspace(0, 1, SLICES + 1)).clip(-9, 9)

compiled_flux_quantile = compiled(flux_quantile)


def simulate_sources(
    A: Any = 200, n: Any = -1.2, rng: Seed = None, *, sky: Sky = STANDARD, **settings: Any
) -> np.ndarray:
    """Photon counts, shape (size, size), or (batch, size, size) if A or n is an array.

    `settings` change fields of `sky`, as in `simulate_sources(200, -1.2, psf_sigma=2)`.
    """
    sky = replace(sky, **settings) if settings else sky
    A, n = sky.checked_parameters(A, n)
    shape, A, n = A.shape, A.ravel(), n.ravel()
    background, exposure = sky.as_map(sky.background), sky.as_map(sky.exposure)
    photons = sky.mean_sources(A, n + 1).max(initial=0) * exposure.max() + background.sum()
    if not photons <= MAX_PHOTONS:
        raise ValueError(f"A map would hold {photons:.2g} photons; the limit is {MAX_PHOTONS:.0e}")
    if len(A) * sky.size**2 > MAX_PIXELS:
        raise ValueError(f"{len(A):,} maps would not fit in memory; simulate them in batches")

    x = np.zeros((len(A), sky.size, sky.size), np.int32)
    N_mean = sky.mean_sources(A, n)
    fixed = float(sky.S_min), float(sky.S_max), float(sky.psf_sigma), background, exposure
    chunks = [slice(start, start + CHUNK) for start in range(0, len(A), CHUNK)]
    seeds = np.random.default_rng(rng).integers(2**63, size=len(chunks))

    def fill(chunk: slice, seed: int) -> None:
        stream = np.random.Generator(np.random.SFC64(seed))
        add_photons(x[chunk], N_mean[chunk], n[chunk].copy(), *fixed, stream)

    if len(chunks) == 1:
        fill(chunks[0], seeds[0])
    else:
        with ThreadPoolExecutor(cpu_count()) as pool:
            list(progress(pool.map(fill, chunks, seeds), "Simulating", total=len(chunks)))
    return x.reshape(*shape, sky.size, sky.size)


@compiled
def add_photons(
    x: np.ndarray,
    N_mean: np.ndarray,
    n: np.ndarray,
    S_min: float,
    S_max: float,
    sigma: float,
    background: np.ndarray,
    exposure: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Fill the empty maps x, shape (batch, size, size), each with its own N̄ and n."""
    size = x.shape[1]
    scatter = background.min() == background.max() < FAINT
    for m in range(len(x)):
        counts = x[m].reshape(-1)
        if scatter:
            for _ in range(rng.poisson(background[0, 0] * size**2)):
                counts[int(rng.random() * size**2)] += 1
        else:
            for p, rate in enumerate(background.flat):
                counts[p] = rng.poisson(rate)
        for _ in range(rng.poisson(N_mean[m])):
            S = compiled_flux_quantile(rng.random(), n[m], S_min, S_max)
            row, column = size * rng.random(), size * rng.random()
            for _ in range(rng.poisson(S * exposure[int(row), int(column)])):
                u = rng.random()  # its leading 26 bits choose the row, the other 27 the column
                i = landing_pixel(row, sigma, u)
                j = landing_pixel(column, sigma, u * 2**26 - math.floor(u * 2**26))
                if 0 <= i < size and 0 <= j < size:
                    counts[i * size + j] += 1


@njit(inline="always")
def landing_pixel(centre: float, sigma: float, u: float) -> int:
    """floor(centre + σ Φ⁻¹(u)). Nearly always a table of Φ⁻¹ is enough to settle it."""
    k = int(u * SLICES)
    i = math.floor(centre + sigma * QUANTILES[k])
    if centre + sigma * QUANTILES[k + 1] > i + 1:
        while math.erfc((centre - i - 1) / (sigma * math.sqrt(2))) / 2 < u:
            i += 1
    return i
