"""The exact posterior p(A, n | x), from several chains that run until they agree."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
from emcee.autocorr import integrated_time
from joblib import cpu_count

from ...display.bars import PATIENCE, progress_bar
from ...inputs.arrays import Seed
from .chain import Chain
from .model import STANDARD, Sky

STARTS = np.array([[0.1, 0.1], [0.1, 0.9], [0.9, 0.1], [0.9, 0.9]])  # across the prior's range
MAX_R_HAT = 1.01
BURN_IN = 0.2  # the fraction of each chain that is discarded
DRAWS_PER_EFFECTIVE = 10
FIRST_CHECK = 200  # sweeps; each later check comes 5% further on
PIXELS_PER_BLOCK = 100 * 64**2  # swept between chances to interrupt


def convergence(draws: np.ndarray) -> tuple[float, float]:
    """The worst split R̂ and effective sample size of draws, shape (steps, chains, dim)."""
    if not np.ptp(draws, axis=0).all():  # a chain that has never moved
        return np.inf, 0.0
    steps, chains, _ = draws.shape
    halves = np.concatenate([draws[: steps // 2], draws[-(steps // 2) :]], axis=1)
    r_hat = np.sqrt(halves.var((0, 1)) / halves.var(0).mean(0))
    tau = max(integrated_time(draws, tol=0).max(), 1)
    return r_hat.max(), steps * chains / tau


def exact_source_posterior(
    x: Any,
    rng: Seed = None,
    *,
    ess: int = 400,
    max_sweeps: int = 50_000,
    sky: Sky = STANDARD,
    **settings: Any,
) -> np.ndarray:
    """Draws of (A, n) from p(A, n | x), shape (10 × ess, 2).

    Args:
        x: one map of counts.
        rng: a seed or a NumPy generator.
        ess: the draws are worth at least this many independent ones.
        max_sweeps: of each chain. If they do not agree by then, this raises RuntimeError.
        sky: the model and its prior.
        settings: change fields of `sky`.
    """
    if not 1 <= ess <= 100_000:
        raise ValueError(f"ess must be from 1 to 100,000, not {ess}")
    sky = replace(sky, **settings)
    rng = np.random.default_rng(rng)
    low, high = sky.bounds
    chains = [Chain(x, low + (high - low) * at, int(rng.integers(2**63)), sky) for at in STARTS]
    block = int(np.clip(PIXELS_PER_BLOCK // sky.size**2, 2, 500))
    wanted = DRAWS_PER_EFFECTIVE * ess
    r_hat, reached, next_check = np.inf, 0.0, float(FIRST_CHECK)

    bar = progress_bar("Effective draws", ess, delay=PATIENCE)
    with bar, ThreadPoolExecutor(cpu_count()) as pool:
        for sweeps in range(block, max_sweeps + 1, block):
            list(pool.map(lambda chain: chain.run(block), chains))
            if sweeps < min(next_check, max_sweeps - block):
                continue
            next_check = 1.05 * sweeps
            draws = np.stack([chain.trace[int(BURN_IN * sweeps) :, :2] for chain in chains], 1)
            r_hat, reached = convergence(draws)
            bar.update(min(int(reached), ess) - bar.n)
            pooled = draws.swapaxes(0, 1).reshape(-1, 2)
            if r_hat < MAX_R_HAT and reached >= ess and len(pooled) >= wanted:
                evenly_spaced = np.linspace(0, len(pooled) - 1, wanted).astype(int)
                return rng.permutation(pooled[evenly_spaced])
    raise RuntimeError(
        f"The chains did not converge in {max_sweeps:,} sweeps: R̂ = {r_hat:.3f} (need {MAX_R_HAT}) "
        f"and {reached:.0f} effective draws (need {ess}). Check the settings, or raise max_sweeps."
    )
