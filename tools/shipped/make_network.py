"""Train the shipped posterior for the standard sky, and write network.pt and network.json."""

import json
import time

import numpy as np
import torch
from torch import Tensor, nn

from course_utils import Sky, simulate_sources, use_one_thread
from course_utils.display import progress
from course_utils.flows import normal_log_prob
from course_utils.flows.networks import as_input
from course_utils.inputs.pairs import pairs_from_prior
from course_utils.methods.direct import DirectPosterior
from course_utils.methods.heads import HEADS, npe_loss
from course_utils.methods.training import train
from course_utils.problems.sky.deconvolution import deconvolved_profile
from course_utils.problems.sky.pretrained import CHUNK, SkySummaries, prior_in_log_A
from course_utils.problems.sky.solved import DATA

SIMULATIONS = 1_200_000
SUMMARY_TRAINING: dict = {"steps": 30_000, "batch": 1024, "rate": 4e-3, "decay": 0.05}
FLOW_TRAINING: dict = {"steps": 12_000, "batch": 512, "rate": 4e-3}
SMALLEST_SPREAD = 0.05  # some entries are constant but for rounding
RIDGE = 3e-3  # directions with less variance are faded out, since training says little of them


def simulate(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """θ and each map's profile. The maps themselves would take 20 GB."""
    theta = Sky().draw_parameters(SIMULATIONS, rng)
    batches = progress(np.split(theta.T, SIMULATIONS // CHUNK, axis=1), "Simulating")
    profiles = [deconvolved_profile(simulate_sources(A, n, rng)) for A, n in batches]
    return theta, np.concatenate(profiles)


def new_summaries(profile: np.ndarray) -> SkySummaries:
    """The profile's entries are nearly collinear, and their small differences matter."""
    summaries = SkySummaries()
    spread = profile.std(0, dtype=float).clip(SMALLEST_SPREAD)
    variances, axes = np.linalg.eigh(np.cov((profile / spread).T))
    gain = np.sqrt(variances.clip(0)) / (variances + RIDGE)
    whiten = (axes * gain).T / spread
    summaries.whiten.weight.copy_(torch.tensor(whiten))
    summaries.whiten.bias.copy_(torch.tensor(-whiten @ profile.mean(0, dtype=float)))
    summaries.network[-1].reset_parameters()  # type: ignore[operator]
    return summaries


def two_losses(q: DirectPosterior, u: Tensor, c: Tensor) -> Tensor:
    """The flow's loss, plus that of its Gaussian layer alone.

    Left to itself, that layer stays wide and the splines thin it. They miss its far tails, which
    then come out as wild draws. Both losses are least when the Gaussian is as thin as it can be.
    """
    z, log_det = q.head.start(u, c)
    whole = q.head.flow.log_prob(z, as_input(c)) + log_det
    gaussian_alone = normal_log_prob(z) + log_det
    return -(whole + gaussian_alone).mean() / 2


def fit(theta: np.ndarray, profile: np.ndarray) -> DirectPosterior:
    """First learn the summaries. Then freeze them, and fit a flow to their values."""
    summaries = new_summaries(profile)
    compress = nn.Sequential(summaries.whiten, summaries.network)
    pairs = pairs_from_prior(theta, profile, prior_in_log_A())

    first = DirectPosterior(pairs, compress)
    u, x = first.prepare(pairs, HEADS["gaussian"])
    train(first, lambda q, u, x: npe_loss(q.head, u, q.reader(x)), u, x, **SUMMARY_TRAINING)
    assert first.reader.featurizer.is_raw  # the shipped file has no place for a rescaling
    compress.load_state_dict(first.reader.featurizer.network.state_dict())

    posterior = DirectPosterior(pairs, first.reader.featurizer.requires_grad_(False))
    u, c = posterior.prepare(pairs, HEADS["flow"])
    posterior.history = train(posterior, two_losses, u, c, **FLOW_TRAINING)
    posterior.reader.featurizer = summaries
    return posterior


def main() -> None:
    use_one_thread()
    torch.manual_seed(0)
    theta, profile = simulate(np.random.default_rng(0))
    posterior = fit(theta, profile)
    torch.save(posterior.state_dict(), DATA / "network.pt")
    cost = {"simulations": SIMULATIONS, "cpu_seconds": round(time.process_time())}
    (DATA / "network.json").write_text(json.dumps(cost) + "\n")
    print(cost)


if __name__ == "__main__":
    main()
