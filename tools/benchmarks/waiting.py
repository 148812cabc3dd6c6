"""Waiting times: the calorimeter, imports, and work on a busy computer."""

import subprocess
import sys
from pathlib import Path

from accuracy import Rows

from course_utils.problems.calorimeter.caloflow import pretrained_caloflow
from course_utils.problems.calorimeter.showers import (
    GEANT4_SECONDS,
    classifier_aucs,
    geant4_showers,
)
from course_utils.timing import timed

IMPORTS = {
    "the package": "import course_utils",
    "and a first map": "from course_utils import simulate_sources as f; f()",
    "and the shipped network": "from course_utils import pretrained_source_posterior as f; f()",
}
SPIN = "import time; end = time.time() + 600\nwhile time.time() < end: pass"
PREAMBLE = """
from course_utils import *
from course_utils.problems.sky.cnn import SkyCNN
from course_utils.timing import timed
prior, theta = Sky().prior, Sky().draw_parameters(3000, 0)
x = simulate_sources(*theta.T, rng=0)
s = pretrained_summaries()(x)
"""
JOBS = {
    "simulate 3,000 maps": "simulate_sources(*theta.T)",
    "the shipped network on them": "pretrained_source_posterior().sample_batched((100,), x)",
    "train SkyCNN": "fit_npe(theta, x, prior, 0, featurizer=SkyCNN(), steps=200)",
    "train and sample NLE": "fit_nle(theta, s, prior, 0, steps=200).sample((10_000,), s[0])",
    "the answer key": "exact_source_posterior(graded_skies()[1].x, 0, ess=100)",
}


def calorimeter(reference: Path) -> Rows:
    flow, (_, held_out) = pretrained_caloflow(), geant4_showers()
    showers, total = timed(flow.sample, held_out.incident, rng=0)
    seconds = total / len(held_out.incident)
    yield (
        "a shower, on one core",
        f"{1000 * seconds:.3f} ms",
        f"Geant4 {1000 * GEANT4_SECONDS:.1f} ms, as recorded",
    )
    for name, auc in zip(("voxels", "shape features"), classifier_aucs(held_out, showers)):
        yield f"AUC on {name}", f"{auc:.2f}", "perfect 0.50"


def imports(reference: Path) -> Rows:
    bare = timed(subprocess.run, [sys.executable, "-c", "pass"], check=True)[1]
    for name, code in IMPORTS.items():
        seconds = timed(subprocess.run, [sys.executable, "-c", code], check=True)[1]
        yield f"import {name}", f"{seconds:.2f} s", f"starting Python {bare:.2f} s"


def busy_core(reference: Path) -> Rows:
    """Each job runs in a new process with default threads, alone and then beside a spinning one."""
    for name, job in JOBS.items():
        command = [
            sys.executable,
            "-c",
            PREAMBLE + f"for _ in range(2): print(timed(lambda: {job})[1])",
        ]
        alone = subprocess.check_output(command, text=True).split()[-1]
        with subprocess.Popen([sys.executable, "-c", SPIN]) as rival:
            try:
                shared = subprocess.check_output(command, text=True).split()[-1]
            finally:
                rival.kill()
        yield name, f"{float(shared):.2f} s", f"alone {float(alone):.2f} s"
