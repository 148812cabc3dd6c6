"""Any continuous torch distribution as a prior on rows θ of shape (dim,)."""

from typing import Any

import torch
from torch import Tensor
from torch.distributions import (
    AffineTransform,
    ComposeTransform,
    Distribution,
    Independent,
    SoftplusTransform,
    Transform,
    TransformedDistribution,
    VonMises,
    biject_to,
    constraints,
)

from .tensors import seeded

COARSEST = 3e-3  # the largest rounding of a draw, in units of the prior's width
DECADE = 10
KNEE = 0.2  # see `straighten`


def checked_dtype(distribution: Distribution) -> torch.dtype:
    """The precision of its draws, which must be enough to resolve a posterior within it."""
    with seeded(0):
        draws = distribution.sample((50,))
    rounding = torch.finfo(draws.dtype).eps * draws.double().abs().amin(0)
    too_narrow = (rounding > COARSEST * draws.double().std(0)).any()
    if too_narrow or not distribution.log_prob(draws).isfinite().any():
        raise ValueError(f"{draws.dtype} cannot hold this prior. Build it from float64 tensors.")
    return draws.dtype


def unwrapped(distribution: Distribution) -> tuple[Distribution, list[Transform]]:
    """The base and the transforms of, say, a log-uniform prior, which misreports its own edges."""
    base = distribution
    transforms: list[Transform] = []
    while isinstance(base, Independent) or type(base) is TransformedDistribution:
        transforms = getattr(base, "transforms", []) + transforms
        base = base.base_dist
    return base, transforms


def checked_support(base: Distribution) -> Any:
    if isinstance(base, VonMises):  # torch reports the whole line, and a density that repeats
        return constraints.interval(-torch.pi, torch.pi)
    try:
        support: Any = base.support
    except NotImplementedError:
        raise ValueError("prior must have a `support`, such as constraints.real_vector") from None
    if support is None or support.is_discrete:
        raise ValueError("prior must be continuous")
    parts = getattr(base, "component_distribution", None)
    if parts is not None and isinstance(parts.support, constraints.interval):
        low = torch.as_tensor(parts.support.lower_bound).expand(parts.batch_shape)
        high = torch.as_tensor(parts.support.upper_bound).expand(parts.batch_shape)
        return constraints.interval(low.amin(-1), high.amax(-1))
    return support


class Prior:
    """Hides whether the distribution is a scalar, a batch of scalars or a vector.

    It also gives the coordinates u in which NPE works. They fill either all space, or the `box`
    whose corners have shape (2, dim). They are θ itself for a bounded or a normal prior, and
    log θ for a positive one or a log-uniform one.
    """

    def __init__(self, distribution: Distribution) -> None:
        if not isinstance(distribution, Distribution):
            raise ValueError(f"prior must be a torch distribution, not {type(distribution)}")
        base, transforms = unwrapped(distribution)
        self.support = checked_support(base)
        self.distribution = distribution
        self.shape = distribution.batch_shape + distribution.event_shape
        self.dim = self.shape.numel()
        self.dtype = checked_dtype(distribution)
        self.from_base = ComposeTransform(transforms)

        self.from_u: Transform = self.from_base
        self.box: Tensor | None = None
        if isinstance(self.support, constraints.interval):
            self.choose_box(self.support.lower_bound, self.support.upper_bound)
        else:
            support = getattr(base, "component_distribution", base).support  # for a mixture
            self.from_u = ComposeTransform([biject_to(support), *transforms])

    def choose_box(self, low: Tensor, high: Tensor) -> None:
        """Work in θ if it fills a box too, and does not span decades. Else work in the base."""
        zero = torch.zeros(self.shape).double()
        corners = torch.stack([zero + low, zero + high])
        self.box = corners.reshape(2, -1)
        if all(part.domain.event_dim == 0 for part in self.from_base.parts):
            in_theta = self.from_base(corners).reshape(2, -1).sort(0).values
            spans_decades = (in_theta[0] > 0) & (in_theta[1] > DECADE * in_theta[0])
            if in_theta.isfinite().all() and not spans_decades.any():
                self.box, self.from_u = in_theta, ComposeTransform([])

    def straighten(self, noise: Tensor) -> None:
        """Swap u = log θ for a u that is linear in θ, except well within `noise` of zero."""
        with seeded(0):
            theta = self.sample(1000)
        if not (theta > 0).all() or torch.equal(self.to_u(theta)[0], theta):
            return
        knee = AffineTransform(0.0, KNEE * noise.reshape(self.shape))
        from_u = ComposeTransform([SoftplusTransform(), knee])
        if self.box is not None:
            corners = self.shaped(self.to_theta(self.box)).sort(0).values
            self.box = from_u.inv(corners).reshape(2, -1)
        self.from_u = from_u

    def is_flat(self, u: Tensor) -> bool:
        """Whether draws u are spread as widely as a uniform distribution over the box."""
        if self.box is None:
            return False
        low, high = self.box
        return bool((u.std(0) > 0.9 * (high - low) / 12**0.5).all())

    def shaped(self, theta: Tensor) -> Tensor:
        return theta.reshape(len(theta), *self.shape)

    def sample(self, count: int) -> Tensor:
        return self.distribution.sample((count,)).reshape(count, self.dim).double()

    def contains(self, theta: Tensor) -> Tensor:
        # In the prior's own precision, so that rounding its edges leaves no θ outside.
        inside = self.support.check(self.from_base.inv(self.shaped(theta.to(self.dtype))))
        return inside.reshape(len(theta), -1).all(1) & theta.isfinite().all(1)

    def log_prob(self, theta: Tensor) -> Tensor:
        """−∞ outside the support, where torch itself would raise."""
        inside = self.contains(theta)
        result = torch.full((len(theta),), -torch.inf).double()
        if inside.any():
            each = self.distribution.log_prob(self.shaped(theta[inside].to(self.dtype)))
            result[inside] = each.reshape(len(each), -1).sum(1).double()
        return result

    def to_u(self, theta: Tensor) -> tuple[Tensor, Tensor]:
        """u(θ) and log |det ∂u/∂θ|."""
        u = self.from_u.inv(self.shaped(theta))
        log_det = -self.from_u.log_abs_det_jacobian(u, self.shaped(theta))
        return u.reshape(len(u), -1), log_det.reshape(len(u), -1).sum(1)

    def to_theta(self, u: Tensor) -> Tensor:
        theta = self.from_u(u.reshape(len(u), *self.from_u.inverse_shape(self.shape)))
        return theta.reshape(len(u), -1)
