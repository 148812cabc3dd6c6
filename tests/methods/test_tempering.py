"""The sampler, given exact likelihoods."""

import numpy as np
import pytest
import torch
from cases import follows
from scipy import stats
from torch import distributions as D

from course_utils.inputs.priors import Prior
from course_utils.methods import moves, tempering


def draws(log_L, prior):
    torch.manual_seed(0)
    return tempering.temper(log_L, Prior(prior), 4000)


@pytest.mark.parametrize("jumps", [True, False])
def test_modes_keep_their_weights_in_ten_dimensions(jumps, monkeypatch):
    def log_L(theta):  # the positive mode of each parameter is three times as likely
        return (np.log(3) * (theta > 0) - 0.5 * ((theta.abs() - 0.5) / 0.03) ** 2).sum(1)

    if not jumps:
        monkeypatch.setattr(tempering, "MOVES", [moves.walk] * 5)
    positive = (draws(log_L, D.Uniform(-torch.ones(10), 1)) > 0).double().mean(0)
    assert ((positive - 0.75).abs().max() < 0.04) == jumps


def test_a_thin_correlated_gaussian_far_from_the_priors_centre():
    torch.manual_seed(1)
    precision = torch.randn(8, 8).double() * torch.logspace(0, 3, 8)
    precision = precision @ precision.T
    theta = draws(
        lambda t: -0.5 * (((t - 2) @ precision) * (t - 2)).sum(1), D.Normal(torch.zeros(8), 1)
    )
    total = precision + torch.eye(8)
    white = (theta - torch.linalg.solve(total, 2 * precision.sum(1))) @ torch.linalg.cholesky(total)
    assert follows(white, stats.norm(), 0.04) and not follows(white, stats.norm(0, 1.3), 0.04)
    assert len(theta.unique(dim=0)) > 0.99 * len(theta)
