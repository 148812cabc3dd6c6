"""Draw the observed, graded and blurred skies, solve each exactly, and write skies.npz."""

from typing import Any

import numpy as np

from course_utils import exact_source_posterior, simulate_sources
from course_utils.display import progress
from course_utils.problems.sky.model import STANDARD
from course_utils.problems.sky.solved import BLURRED_PSF, DATA

GRADED = 24


def main() -> None:
    rng = np.random.default_rng(2027)
    theta = np.vstack([[200, -1.2], STANDARD.draw_parameters(GRADED, rng), [200, -1.2]])
    widths = [STANDARD.psf_sigma] * (1 + GRADED) + [BLURRED_PSF]
    x = np.array([simulate_sources(A, n, rng, psf_sigma=w) for (A, n), w in zip(theta, widths)])
    exact: dict[str, Any] = {}
    for i in progress(range(len(x)), "Skies"):
        # The observed map's contours appear in every lecture, so it gets a longer run.
        draws = exact_source_posterior(x[i], i, ess=400 if i else 1000, psf_sigma=widths[i])
        exact[f"exact_{i}"] = draws.astype(np.float32)
    np.savez_compressed(DATA / "skies.npz", x=x.astype(np.int16), theta=theta, **exact)


if __name__ == "__main__":
    main()
