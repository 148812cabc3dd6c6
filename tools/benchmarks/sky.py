"""The simulator, the answer key and the shipped network."""

import time
import tracemalloc
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accuracy import Rows
from sbi.inference import NPE
from sbi.neural_nets import NSFConfig
from sbi.neural_nets.embedding_nets import CNNEmbedding
from scipy.ndimage import gaussian_filter

from course_utils import (
    distance_from_exact,
    exact_source_posterior,
    fit_npe,
    graded_skies,
    pretrained_source_posterior,
    simulate_sources,
)
from course_utils.methods.with_sbi import QUIET, train_quietly
from course_utils.problems.sky.chain import Chain
from course_utils.problems.sky.cnn import SkyCNN
from course_utils.problems.sky.grading import grade
from course_utils.problems.sky.model import STANDARD, flux_quantile
from course_utils.problems.sky.solved import SolvedSky
from course_utils.timing import timed

CROWDED = 450, -0.9


def shortcut(theta: np.ndarray, rng: np.random.Generator) -> None:
    """The usual inexact simulator: snap sources to pixels, blur, add Poisson noise."""
    for n, N in zip(theta[:, 1], rng.poisson(STANDARD.mean_sources(*theta.T))):
        S, (rows, columns) = flux_quantile(rng.random(N), n, 1, 100), rng.uniform(0, 64, (2, N))
        image = np.histogram2d(rows, columns, 64, [(0, 64), (0, 64)], weights=S)[0]
        rng.poisson(1 + gaussian_filter(image, 1, mode="constant"))


def simulator(reference: Path) -> Rows:
    simulate_sources()
    theta = STANDARD.draw_parameters(200_000, 0)
    for count in 20, 20_000:
        theirs = timed(shortcut, theta[:count], np.random.default_rng(0))[1] / count
        start = time.process_time()
        ours = timed(simulate_sources, *theta[:count].T, rng=0)[1] / count
        processor = (time.process_time() - start) / count
        yield (
            f"a map, in a batch of {count:,}",
            f"{1000 * ours:.3f} ms",
            f"shortcut {1000 * theirs:.3f} ms",
        )
    yield (
        "the same in processor time",
        f"{1000 * processor:.3f} ms",
        f"shortcut {1000 * theirs:.3f} ms",
    )
    tracemalloc.start()
    result = simulate_sources(theta[:, 0], theta[:, 1], rng=0).nbytes
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield (
        "peak memory for 200,000 maps",
        f"{peak / 1e9:.2f} GB",
        f"the result {result / 1e9:.2f} GB",
    )


def reference_skies(reference: Path) -> list[SolvedSky]:
    with np.load(reference / "skies" / "skies.npz") as file:
        return list(map(SolvedSky, file["maps"], file["theta"], file["samples"]))


def answer_key(reference: Path) -> Rows:
    Chain(simulate_sources(), (200, -1.2)).run(1)
    for number, (x, _, independent) in enumerate(reference_skies(reference), 1):
        draws, seconds = timed(exact_source_posterior, x, rng=0)
        distance = distance_from_exact(independent, draws)
        yield (
            f"sky {number}: 400 effective draws",
            f"{400 / seconds:.1f} a second",
            f"{distance:.3f} nat from the independent sampler",
        )


def distances(posterior: Any, skies: list[SolvedSky]) -> np.ndarray:
    def method(x: np.ndarray) -> Any:
        return posterior.sample((4000,), x=torch.tensor(x).float(), show_progress_bars=False)

    return grade(method, skies).distance


def unseen_skies(reference: Path) -> Rows:
    """The shipped network on skies that played no part in choosing it. Solving them is slow."""
    rng = np.random.default_rng(777)
    theta = np.vstack([STANDARD.draw_parameters(24, rng), CROWDED])
    maps = simulate_sources(theta[:, 0], theta[:, 1], rng)
    exact = [exact_source_posterior(x, seed) for seed, x in enumerate(maps)]
    found = distances(pretrained_source_posterior(), list(map(SolvedSky, maps, theta, exact)))
    yield "24 from the prior", f"{found[:-1].mean():.3f} nat", f"worst {found[:-1].max():.3f}"
    yield "a very crowded one", f"{found[-1]:.3f} nat", f"at {CROWDED}"


def network(reference: Path) -> Rows:
    posterior, prior = pretrained_source_posterior(), STANDARD.draw_parameters(4000, 0)
    for name, skies in ("24 graded", graded_skies()), ("6 reference", reference_skies(reference)):
        found = distances(posterior, skies)
        baseline = grade(lambda x: prior, skies).distance.mean()
        figure = f"{found.mean():.3f} nat, worst {found.max():.3f}"
        yield f"distance from exact, {name} skies", figure, f"the prior {baseline:.1f} nat"
    theta, ranks = STANDARD.draw_parameters(2000, 1), []
    for truth, x in zip(theta, simulate_sources(theta[:, 0], theta[:, 1], 2)):
        density = posterior.log_prob(np.vstack([truth, posterior.sample((500,), x=x)]), x=x)
        ranks.append((density[1:] > density[0]).float().mean())
    for level in 0.68, 0.95:
        yield (
            f"coverage over 2,000 skies, {level:.0%} region",
            f"{np.mean(np.array(ranks) < level):.1%}",
            f"nominal {level:.0%}",
        )
    slowest = max(timed(posterior.sample, (4000,), x=sky.x)[1] for sky in graded_skies())
    yield "4,000 draws, slowest graded sky", f"{1000 * slowest:.0f} ms", "the answer key: see above"


def sbi_cnn(reference: Path) -> Rows:
    theta = STANDARD.draw_parameters(20_000, 0)
    x = simulate_sources(theta[:, 0], theta[:, 1], 1)
    torch.manual_seed(0)
    ours, our_seconds = timed(fit_npe, theta, x, STANDARD.prior, 0, featurizer=SkyCNN())
    warnings.filterwarnings("ignore", "Data has extreme outliers")  # they are the bright sources
    config = NSFConfig(embedding_net=CNNEmbedding((64, 64)), z_score_condition="structured")
    theirs, their_seconds = timed(train_quietly, NPE(STANDARD.prior, config, **QUIET), theta, x)
    yield "training on 20,000 maps", f"{our_seconds:.0f} s", f"sbi {their_seconds:.0f} s"
    our_mean, their_mean = (distances(q, graded_skies()).mean() for q in (ours, theirs))
    yield "distance from exact, 24 graded skies", f"{our_mean:.2f} nat", f"sbi {their_mean:.2f} nat"
