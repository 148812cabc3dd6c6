"""What the tests of the estimators share."""

from functools import wraps
from unittest.mock import patch

import numpy as np
import pytest
import torch
from scipy import stats
from torch import distributions as D

from course_utils import fit_nle, fit_npe, fit_nre
from course_utils.methods import posterior

ALL = pytest.mark.parametrize("fit", [fit_npe, fit_nle, fit_nre])
LIKELIHOODS = pytest.mark.parametrize("fit", [fit_nle, fit_nre])
NORMAL, BOX = D.Normal(torch.zeros(2), 1), D.Uniform(-torch.ones(2), 1)


def pairs(prior, noise, count=3000):
    torch.manual_seed(0)
    theta = prior.sample((count,))
    return theta.numpy(), (theta + noise * torch.randn_like(theta)).numpy()


def bent(x, size=1.0):
    """Rows of x shifted by a function of a new first column, which is noise.

    The posterior is that of x, but no linear fit finds it. A single row gets no shift.
    """
    x = np.asarray(x, float).reshape(len(x), -1)
    w = np.random.default_rng(1).uniform(-1, 1, (len(x), 1)) * (len(x) > 1)
    return np.hstack([w, x + 4 * size * w**2])


def follows(draws, exact, tolerance=0.08):
    """Whether every marginal is within a Kolmogorov–Smirnov distance of the exact one."""
    return stats.kstest(exact.cdf(np.asarray(draws)), "uniform").statistic.max() < tolerance


def needs_training(test):
    """The negative control: the test must pass, and then fail with the optimiser switched off."""

    @wraps(test)
    def both_ways(**arguments):
        test(**arguments)
        switched_off = patch.object(posterior, "settings", return_value={"steps": 1, "rate": 0.0})
        with switched_off, pytest.raises(AssertionError):
            test(**arguments)

    return both_ways
