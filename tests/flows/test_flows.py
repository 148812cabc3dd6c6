import pytest
import torch
import zuko

from course_utils.flows import (
    DEFAULT_LAYERS,
    AffineCoupling,
    Flow,
    GaussianLayer,
    SplineCoupling,
    normal_log_prob,
)
from course_utils.flows.mixture import Mixture
from course_utils.flows.splines import BOUND, make_knots, spline, spline_inverse

STACKS = pytest.mark.parametrize(
    "layers", [[AffineCoupling] * 3, [SplineCoupling] * 3, DEFAULT_LAYERS]
)


def shaken(module):
    """A new flow is the identity, which would pass anything."""
    torch.manual_seed(0)
    for weight in module.parameters():
        torch.nn.init.normal_(weight, std=0.13)
    return module.double()


@STACKS
@pytest.mark.parametrize("context", [0, 3])
@pytest.mark.parametrize("dim", [1, 2, 5])
def test_round_trip_and_log_determinant(layers, dim, context):
    flow = shaken(Flow(dim, context, layers))
    x, c = 3 * torch.randn(6, dim).double(), torch.randn(6, context).double()
    z, log_det = flow(x, c)
    assert (z != x).any(0).all()
    torch.testing.assert_close(flow.inverse(z, c), x)
    jacobian = torch.autograd.functional.jacobian(lambda x: flow(x, c)[0].sum(0), x)
    torch.testing.assert_close(jacobian.movedim(1, 0).slogdet().logabsdet, log_det)


@STACKS
@pytest.mark.parametrize("dim", [1, 2])
@torch.no_grad()
def test_density_integrates_to_one_only_with_the_determinant(layers, dim):
    flow, axis = shaken(Flow(dim, 1, layers)), torch.linspace(-12, 12, 241).double()
    x = torch.cartesian_prod(*[axis] * dim).reshape(-1, dim)
    c = torch.ones(len(x), 1).double()
    assert flow.log_prob(x, c).exp().sum() * 0.1**dim == pytest.approx(1, abs=2e-3)
    assert normal_log_prob(flow(x, c)[0]).exp().sum() * 0.1**dim != pytest.approx(1, abs=2e-3)


@torch.no_grad()
def test_mixture_samples_its_own_density():
    mixture = shaken(Mixture([Flow(1, 1, [GaussianLayer]) for _ in range(6)], 1)).float()
    for component, centre in zip(mixture.components, torch.linspace(-4, 6, 6)):
        component.layers[0].conditioner[-1].bias[0] = centre
    x = torch.linspace(-15, 15, 3001)[:, None]
    q = mixture.log_prob(x, torch.ones_like(x)).exp() * 0.01
    draws = mixture.sample(40_000, torch.ones(40_000, 1))
    assert q.sum() == pytest.approx(1, abs=1e-3)
    assert draws.mean() == pytest.approx(float(q @ x), abs=0.07)


def test_spline_agrees_with_zuko():
    torch.manual_seed(0)
    knots, x = make_knots(torch.randn(3, 8, 500).double()), 3 * torch.randn(500).double()
    blank = torch.zeros(500, 8).double()
    theirs = zuko.transforms.MonotonicRQSTransform(blank, blank, blank[:, 1:], bound=BOUND)
    theirs.horizontal, theirs.vertical, theirs.derivatives = knots.mT
    torch.testing.assert_close(spline(x, knots), theirs.call_and_ladj(x))
    torch.testing.assert_close(spline_inverse(x, knots), theirs.inv(x))


@pytest.mark.parametrize("scale", [0, 1, 30, 1e6])
@pytest.mark.parametrize("row", [0, 1])
def test_finite_at_knots_in_tails_and_for_extreme_parameters(scale, row):
    torch.manual_seed(0)
    raw = (scale * torch.randn(3, 8, 1, 300)).requires_grad_()
    at_knots = make_knots(raw)[row, :, 0].detach()
    tails = torch.tensor([-1e30, -1e4, 4.001, 1e30])[:, None].expand(4, 300)
    x = torch.cat([at_knots, at_knots.nextafter(torch.tensor(-9.0)), tails]).requires_grad_()
    knots = make_knots(raw).expand(3, 9, *x.shape)
    for value in *spline(x, knots), spline_inverse(x, knots):
        gradients = torch.autograd.grad(value.sum(), (x, raw), retain_graph=True)
        assert all(part.isfinite().all() for part in (value, *gradients))
    assert spline(x, knots)[1][-4:].abs().max() < 1e-5
