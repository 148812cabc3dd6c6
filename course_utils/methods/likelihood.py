"""The shared half of NLE and NRE: p(θ | x₁ … xₖ) ∝ p(θ) ∏ L(θ; xᵢ), for a learned L."""

from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.distributions import Distribution

from ..display import progress
from ..inputs.arrays import Seed
from ..inputs.featurizers import Featurizer
from ..inputs.pairs import Pairs
from ..inputs.priors import Prior
from ..inputs.proposal import Region, departure_from_prior, prior_draws
from ..inputs.scaling import Standardise
from ..inputs.tensors import seeded
from ..threads import one_thread
from .posterior import CHUNK, Posterior, checked_shape
from .tempering import temper

FEWEST_DRAWS = 2000
# The share that may lie where θ was never simulated. The prior needs a limit of its own, because
# a network cannot know of a second mode out there, and its posterior would not show one.
MAX_PRIOR_OUTSIDE = 0.05
MAX_POSTERIOR_OUTSIDE = 0.02
# Each of k observations adds the same error of the network, while the posterior narrows as 1/√k.
# That error falls as 1/√simulations, so the two must grow together. This is for each parameter.
SIMULATIONS_PER_OBSERVATION = 100
MANY = 250  # observations, beyond which the error falls more slowly, and each needs more


class LikelihoodPosterior(Posterior):
    """A subclass supplies `log_L`, and calls `inputs` before it trains."""

    def __init__(self, pairs: Pairs, featurizer: Featurizer | None) -> None:
        super().__init__(pairs, featurizer)
        self.simulations = len(pairs.theta)
        self.region = Region(pairs.theta)
        self.trained_on_prior = departure_from_prior(pairs.theta, self.prior) is None

    def inputs(self, pairs: Pairs, standardise_x: bool) -> tuple[Tensor, Tensor]:
        """Fit the fixed stages, and return standardised θ and the reader's x."""
        x = self.reader.fit(pairs, standardise_x)
        self.standardise = Standardise(pairs.theta, self.reader.plain)
        return self.standardise(pairs.theta), x

    def log_L(self, t: Tensor, c: Tensor) -> Tensor:
        """For rows t of standardised θ, and one observation c as the reader returns it."""
        raise NotImplementedError

    def quick_log_L(self, t: Tensor, c: Tensor) -> Tensor:
        """The log of any unbiased estimate of L, which is all that the sampler needs."""
        return self.log_L(t, c)

    def read(self, x: Any) -> Tensor:
        c = self.reader.read(x)
        each = SIMULATIONS_PER_OBSERVATION * self.prior.dim * max(len(c), MANY) // MANY
        needed = each * (len(c) - 1)
        if needed > self.simulations:
            raise ValueError(
                f"Combining {len(c):,} observations needs {needed:,} simulations, and this network "
                f"had {self.simulations:,}: its errors would add up to more than the posterior's "
                "width. Train on more, or let one simulation be the whole set of observations."
            )
        return c

    @torch.no_grad()
    def summed(self, theta: Tensor, c: Tensor, quick: bool = False) -> Tensor:
        """Σᵢ log L(θ; cᵢ) for rows of θ."""
        log_L = self.quick_log_L if quick else self.log_L
        parts = self.standardise(theta).split(CHUNK)
        total = torch.zeros(len(theta)).double()
        for one, repeats in zip(*c.unique(dim=0, return_counts=True)):
            total += repeats * torch.cat([log_L(t, one) for t in parts]).double()
        return total

    @one_thread()
    def log_likelihood(self, theta: Any, x: Any) -> Tensor:
        """log p(x | θ) for rows of θ, up to a term in x alone. Several rows of x are summed."""
        theta = self.checked_theta(theta)
        if not (self.trained_on_prior and self.prior.contains(theta).all()):
            self.region.check_holds(theta, "theta", MAX_POSTERIOR_OUTSIDE)
        return self.summed(theta, self.read(x))

    @one_thread()
    def sample(
        self,
        sample_shape: Any = (),
        x: Any = None,
        rng: Seed = None,
        show_progress_bars: bool = False,
        *,
        prior: Distribution | None = None,
    ) -> Tensor:
        """Draws of θ, shape (*sample_shape, dim), given one x or several independent ones.

        `prior` replaces the one given at training. `show_progress_bars` is there for sbi's
        diagnostics, which pass it. It has no effect.
        """
        return self.draw(checked_shape(sample_shape), self.read(x), rng, prior)

    @one_thread()
    def sample_batched(
        self, sample_shape: Any, x: Any, rng: Seed = None, show_progress_bars: bool = False
    ) -> Tensor:
        """A separate posterior for each row of x, shape (*sample_shape, len(x), dim)."""
        c, rng = self.reader.read(x), self.stream(rng)
        shape = checked_shape(sample_shape, len(c))
        draws = [self.draw(shape, one, rng) for one in progress(c.split(1), "Posteriors")]
        return torch.stack(draws, -2)

    def draw(
        self, shape: torch.Size, c: Tensor, rng: Seed, new_prior: Distribution | None = None
    ) -> Tensor:
        prior = self.prior if new_prior is None else Prior(new_prior)
        if prior.dim != self.prior.dim:
            raise ValueError(f"The new prior has dimension {prior.dim}, not {self.prior.dim}")
        covered = self.trained_on_prior and new_prior is None
        if not covered:
            self.region.check_holds(prior_draws(prior), "the prior", MAX_PRIOR_OUTSIDE)
        log_L = partial(self.summed, c=c, quick=len(c) == 1)
        with seeded(self.stream(rng)):
            theta = temper(log_L, prior, max(shape.numel(), FEWEST_DRAWS))
        if not covered or len(c) > 1:  # many observations can lead far into the prior's tail
            self.region.check_holds(theta, "the posterior", MAX_POSTERIOR_OUTSIDE, gaps=not covered)
        return self.rounded(theta, prior)[: shape.numel()].reshape(*shape, -1)
