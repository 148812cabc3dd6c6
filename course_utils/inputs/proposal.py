"""Compare the θ that were simulated with a prior: were they drawn from it, and do they cover it?"""

import math

import numpy as np
from scipy import stats
from scipy.spatial import KDTree
from torch import Tensor

from .arrays import thinned
from .priors import Prior
from .scaling import Standardise
from .tensors import seeded

PRIOR_DRAWS = 20_000
FALSE_ALARMS = 1e-7  # the chance that θ from the prior is said not to be
MAX_PAIRS = 100
MAX_POINTS = 5000  # of the training set, and of the points to look up in it
MARGIN = 0.02  # how far past the outermost simulations a network is trusted, over their range


def prior_draws(prior: Prior) -> Tensor:
    with seeded(0):
        return prior.sample(PRIOR_DRAWS)


def views(theta: np.ndarray, draws: np.ndarray) -> dict[str, np.ndarray]:
    """Each parameter's place among the prior's `draws`, and numbers that show their dependence."""
    ranked = np.sort(draws, axis=0)
    places = [np.searchsorted(ranked[:, k], theta[:, k]) for k in range(theta.shape[1])]
    centred = np.array(places) - len(draws) / 2
    found = {f"column {k}": column for k, column in enumerate(theta.T)}
    pairs = sorted(zip(*np.triu_indices(len(centred), 1)), key=lambda pair: pair[1] - pair[0])
    for i, j in pairs[:MAX_PAIRS]:
        found[f"the dependence of columns {i} and {j}"] = centred[i] * centred[j]
    found["the distance from the centre"] = np.linalg.norm(centred, axis=0)
    return found


def departure_from_prior(theta: Tensor, prior: Prior) -> str | None:
    """In what way θ is not a sample of the prior, by Kolmogorov–Smirnov tests. None if it is."""
    draws = prior_draws(prior).numpy()
    ours = views(thinned(theta, PRIOR_DRAWS).numpy(), draws)
    theirs = views(draws, draws)
    # Repeated values, from a grid or from several x for each θ, are not independent evidence.
    count = min(len(np.unique(ours[f"column {k}"])) for k in range(prior.dim))
    variance = 1 / count + 1 / PRIOR_DRAWS
    allowed = math.sqrt(variance * math.log(2 * len(ours) / FALSE_ALARMS) / 2)
    for name in ours:
        if stats.ks_2samp(ours[name], theirs[name], method="asymp").statistic > allowed:
            return name
    return None


class Region:
    """Where θ was simulated: within the range of the simulations, and in no gap between them."""

    def __init__(self, theta: Tensor) -> None:
        self.standardise = Standardise(theta)
        t = self.standardise(theta).numpy()
        margin = MARGIN * np.ptp(t, axis=0)
        self.low = t.min(0) - margin
        self.high = t.max(0) + margin
        points = thinned(np.unique(t, axis=0), MAX_POINTS)
        self.tree = KDTree(points)
        neighbour = self.tree.query(thinned(points, 1000), k=[2])[0]
        self.reach = max(np.quantile(neighbour, 0.998), margin.max())

    def check_holds(self, theta: Tensor, name: str, most: float, gaps: bool = True) -> None:
        """Refuse if a share of θ above `most` is outside. Without `gaps`, only the range counts."""
        t = self.standardise(thinned(theta, MAX_POINTS)).numpy()
        outside = ((t < self.low) | (t > self.high)).any(1)
        if gaps:
            outside |= self.tree.query(t, distance_upper_bound=self.reach)[0] > self.reach
        if outside.mean() > most:
            raise ValueError(
                f"{outside.mean():.0%} of {name} lies outside the training prior's draws, where "
                "the network has seen nothing. Train on a wider range of θ, or keep within it."
            )
