import numpy as np
import pytest
import torch
from scipy import stats

from course_utils.flows.box import BoxGaussian, cut_helps, shrink, stretch
from course_utils.flows.linear import LinearFit


@pytest.mark.parametrize("a, b", [(-1, 0.5), (2, 9), (-40, 40), (-1e-3, 1e-3)])
def test_a_normal_becomes_a_truncated_normal(a, b):
    exact, z = stats.truncnorm(a, b), torch.linspace(-4, 4, 50).double()
    a, b = torch.tensor([a, b]).double()
    r = shrink(z, a, b)
    assert r.numpy() == pytest.approx(exact.ppf(stats.norm.cdf(z)), abs=1e-8)
    back, log_slope = stretch(r, a, b)
    assert stats.norm.logpdf(back) + log_slope.numpy() == pytest.approx(exact.logpdf(r), abs=1e-6)


def test_finite_on_the_edges_and_far_from_the_mean():
    r = torch.tensor([-1, 0.5, -1e6, 1e6, 50, -50]).double().requires_grad_()
    a = torch.tensor([-1, -1, -1e7, 0, 49, -60]).double()
    b = torch.tensor([0.5, 0.5, 0, 1e7, 60, -49]).double()
    for value in stretch(r, a, b):
        assert value.isfinite().all()
        assert torch.autograd.grad(value.sum(), r, retain_graph=True)[0].isfinite().all()


@pytest.mark.parametrize("bounded", [True, False])
def test_round_trip_and_log_determinant(bounded):
    torch.manual_seed(0)
    box = torch.tensor([[-1, 0, 5], [1, 3, 6]]).double()
    y = box[0] + (box[1] - box[0]) * torch.rand(200, 3)
    c = y @ torch.randn(3, 2).double() + torch.randn(200, 2)
    layer = BoxGaussian(LinearFit(y, c), 2, box if bounded else None)
    torch.nn.init.normal_(layer.gaussian.conditioner[-1].weight, std=0.1)
    y, c = y[:6], c[:6]
    z, log_det = layer(y, c)
    torch.testing.assert_close(layer.inverse(z, c), y, atol=1e-5, rtol=0)
    jacobian = torch.autograd.functional.jacobian(lambda y: layer(y, c)[0].sum(0), y)
    torch.testing.assert_close(jacobian.movedim(1, 0).slogdet().logabsdet, log_det)


@pytest.mark.parametrize("flat_prior, slope", [(False, 0.77), (True, 0.96)])
def test_the_linear_fit_can_leave_out_the_prior(flat_prior, slope):
    rng = np.random.default_rng(0)
    y = torch.tensor(rng.uniform(-1, 1, (20_000, 3)))
    fit = LinearFit(y, torch.tensor(rng.normal(y, 0.1**0.5)), flat_prior)
    assert fit.weights.numpy() == pytest.approx(slope * np.eye(3), abs=0.02)
    assert fit.root.numpy() == pytest.approx((0.1 * slope) ** 0.5 * np.eye(3), abs=0.02)


def test_only_a_half_explained_plane_goes_without_the_cut():
    y = torch.tensor(np.random.default_rng(0).uniform(-1, 1, (2000, 3)))
    c = y + 0.1 * y.roll(1, 0)
    assert not cut_helps(y[:, :2], c[:, :1] - c[:, 1:2])
    assert cut_helps(y[:, :2], c) and cut_helps(y[:, :2], c[:, :0]) and cut_helps(y, c[:, :1])
