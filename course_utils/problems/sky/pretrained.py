"""A flow posterior for the standard sky, trained in advance by tools/shipped/make_network.py."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from joblib import cpu_count
from torch import Tensor, nn
from torch.distributions.transforms import CatTransform, ExpTransform, identity_transform

from ...flows import mlp
from ...inputs.arrays import as_array
from ...inputs.pairs import Pairs
from ...inputs.priors import Prior
from ...inputs.scaling import Standardise
from ...inputs.tensors import seeded
from ...methods.direct import DirectPosterior
from ...methods.heads import HEADS
from ...threads import one_thread
from .deconvolution import FEATURES, deconvolved_profile
from .model import STANDARD, check_counts
from .solved import DATA

SUMMARIES = 4
WIDTH = 128
CHUNK = 32  # maps at a time, so that they stay in the processor's cache
BRIGHTNESS = 0.9, 30  # photons a pixel: wider than the prior's faintest and brightest skies
NOISE = 0.6, 1.6  # the variance of the finest detail over the Poisson variance, likewise


class SkySummaries(nn.Module):
    """Maps → a fixed profile → whitened → a network → four numbers."""

    def __init__(self) -> None:
        super().__init__()
        self.whiten = nn.Linear(FEATURES, FEATURES).requires_grad_(False)
        self.network = mlp(FEATURES, SUMMARIES, WIDTH)

    @one_thread()
    def forward(self, x: Any) -> Tensor:
        x = as_array(x, "x")
        if x.shape[-2:] != (STANDARD.size,) * 2 or not x.size:
            raise ValueError(f"x has shape {x.shape}, but the network reads 64 × 64 maps")
        maps = x.reshape(-1, *x.shape[-2:])
        chunks = np.split(maps, range(CHUNK, len(maps), CHUNK))
        with ThreadPoolExecutor(cpu_count()) as pool:
            profile = np.concatenate(list(pool.map(deconvolved_profile, chunks)))
        s = self.network(self.whiten(torch.from_numpy(profile).to(self.whiten.weight.dtype)))
        return s.reshape(*x.shape[:-2], SUMMARIES)


def prior_in_log_A() -> Prior:
    """The standard prior, with NPE working in (log A, n).

    The ridge is nearly straight there, so the flow's first layer can be as thin as the posterior.
    Splines that had to thin a wide Gaussian would leave its tails behind, as wild draws.
    """
    prior = Prior(STANDARD.prior)
    prior.from_u = CatTransform([ExpTransform(), identity_transform], dim=-1)
    prior.box = prior.from_u.inv(prior.box)
    return prior


def check_standard_maps(x: np.ndarray) -> None:
    """Refuse maps whose faults the four summaries were never trained to show."""
    check_counts(x)
    mean = x.mean((1, 2))
    if mean.min() < BRIGHTNESS[0] or mean.max() > BRIGHTNESS[1]:
        worst = mean.min() if mean.min() < BRIGHTNESS[0] else mean.max()
        raise ValueError(
            f"x has {worst:.3g} photons a pixel, and the network knows skies of 1 to 20. "
            "Pass the raw counts, with their background of 1."
        )
    # The PSF leaves only photon noise on this scale. The filter multiplies its variance by 36.
    finest = np.diff(np.diff(x, 2, axis=1), 2, axis=2)
    noise = (finest**2).mean((1, 2)) / (36 * mean)
    if noise.min() < NOISE[0] or noise.max() > NOISE[1]:
        raise ValueError(
            "The noise in x is not that of photon counts. "
            "Pass the raw counts, not a map that has been scaled, smoothed or filled in."
        )


class SkyPosterior(DirectPosterior):
    def read(self, x: Any) -> Tensor:
        for chunk in self.reader.as_batch(x).split(CHUNK):
            check_standard_maps(chunk.numpy())
        return super().read(x)


@one_thread()
def pretrained_source_posterior() -> DirectPosterior:
    """q(A, n | x) for any map of the standard sky."""
    with seeded(0):
        # Stand-in data give the network its shape. The file then overwrites every number.
        prior = prior_in_log_A()
        theta = prior.sample(50)
        pairs = Pairs(
            theta, torch.ones(len(theta), STANDARD.size, STANDARD.size), prior, theta.dtype
        )
        posterior = SkyPosterior(pairs, SkySummaries().requires_grad_(False))
        posterior.prepare(pairs, HEADS["flow"])
        posterior.reader.standardise = Standardise(torch.ones(1, SUMMARIES))
    posterior.load_state_dict(torch.load(DATA / "network.pt", weights_only=True))
    posterior.rng = np.random.default_rng()
    return posterior.eval()


def pretrained_summaries() -> SkySummaries:
    """The four learned summaries of that network, frozen, for use as a `featurizer`."""
    return pretrained_source_posterior().reader.featurizer
