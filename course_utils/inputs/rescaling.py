"""Give a trainable featurizer its x in units that it can learn from.

A first layer learns slowly from 1 ± 0.01, or from 10⁻⁹. But a featurizer may also rely on the
units, as by taking the logarithm of a count. So we look at what reaches its first trainable layer,
and rescale x only if that is badly scaled, and if rescaling changes nothing but its scale.
"""

import copy
import math
from contextlib import suppress
from typing import Any

import torch
from torch import Tensor, nn

from .arrays import as_array, thinned
from .precision import float32_is_too_coarse
from .tensors import as_tensor

PROBE_ROWS = 256
TOLERATED = 10  # the factor by which a layer's input may be off before x is rescaled
UNEVEN = 30  # entries whose spreads differ by up to this factor can share one scale
WILD = 0.001  # the share of values at each end that are not allowed to set the scale


class Rescaled(nn.Module):
    """network((x − centre) / scale), with the subtraction done before any rounding."""

    centre: Tensor
    scale: Tensor

    def __init__(self, network: nn.Module, centre: Any = 0.0, scale: Any = 1.0) -> None:
        super().__init__()
        self.network = network
        self.register_buffer("centre", torch.as_tensor(centre, dtype=torch.float64))
        self.register_buffer("scale", torch.as_tensor(scale, dtype=torch.float64))
        self.is_raw = bool((self.centre == 0).all() and (self.scale == 1).all())

    def in_units(self, x: Tensor) -> Tensor:
        return x if self.is_raw else (x.double() - self.centre) / self.scale

    def forward(self, x: Any) -> Tensor:
        x = x if isinstance(x, Tensor) else as_tensor(as_array(x, "x"))
        dtype = next(self.network.parameters()).dtype
        return self.network(self.in_units(x).to(dtype, copy=True))


class Reached(Exception):
    """Stops a forward pass at the first trainable layer."""


@torch.no_grad()
def first_input(featurizer: Rescaled, x: Tensor, dtype: torch.dtype) -> Tensor | None:
    """What the first trainable layer receives, as one row for each x, if it can be told."""
    seen: list[Tensor] = []

    def stop(_: nn.Module, inputs: tuple) -> None:
        seen.extend(item for item in inputs if isinstance(item, Tensor))
        raise Reached

    probe = copy.deepcopy(featurizer)
    probe.network.to(dtype)
    for layer in probe.modules():
        if any(weight.requires_grad for weight in layer.parameters(recurse=False)):
            layer.register_forward_pre_hook(stop)
    with suppress(Reached):
        probe(x)
    if not seen or seen[0].numel() % len(x):
        return None
    return seen[0].double().reshape(len(x), -1)


def misfit(h: Tensor) -> float:
    """The factor by which a layer's input h is from having a size and a spread of 1."""
    spreads = h.std(0)
    if not spreads.isfinite().all() or not spreads.any():
        return math.inf
    spread = spreads.square().mean().sqrt()
    size = h.square().mean().sqrt()
    unevenness = spread / spreads[spreads > 0].min() * TOLERATED / UNEVEN
    return float(max(spread, 1 / spread, size / spread, unevenness))


def same_but_for_scale(h: Tensor, other: Tensor | None) -> bool:
    """Whether each entry of one is a linear function of that entry of the other."""
    if other is None or other.shape != h.shape:
        return False
    varies = h.std(0) > 0
    a, b = (values[:, varies] - values[:, varies].mean(0) for values in (h, other))
    correlation = (a * b).sum(0) / (a.norm(dim=0) * b.norm(dim=0))
    return bool((correlation.abs() > 0.999).all())


def mean_and_spread(values: Tensor) -> tuple[Tensor, Tensor]:
    """Along axis 0, without the wildest values."""
    ranked = values.sort(0).values
    cut = math.ceil(WILD * len(ranked))
    spread, mean = torch.std_mean(ranked[cut:-cut], dim=0)
    return mean, spread.where(spread > 0, 1)


def rescaled(network: nn.Module, x: Tensor, needs_float64: bool) -> Rescaled:
    """The network behind the mildest rescaling of x that suits it, which is often none."""
    x = thinned(x, PROBE_ROWS).double()
    dtype = torch.float64 if needs_float64 else torch.float32
    best = Rescaled(network)
    raw = first_input(best, x, dtype)
    if raw is not None and misfit(raw) > TOLERATED:
        lowest = misfit(raw)
        centre, scale = mean_and_spread(x.flatten())
        for units in (centre, scale), (0.0, scale), mean_and_spread(x):
            candidate = Rescaled(network, *units)
            try:
                h = first_input(candidate, x, dtype)
                works = candidate(x).isfinite().all()
            except (IndexError, RuntimeError, ValueError):  # as when x holds labels to look up
                continue
            if h is None or not works or not same_but_for_scale(raw, h):
                continue
            if misfit(h) < lowest / 2:
                best, lowest = candidate, misfit(h)
            if lowest <= TOLERATED:
                break
    return best


def check_precision(featurizer: Rescaled, theta: Tensor, x: Tensor) -> None:
    """Refuse x if, even after rescaling, float32 loses what the first layer should receive."""

    def received(x: Tensor) -> Tensor:
        h = first_input(Rescaled(featurizer.network), x, torch.float32)
        return x.flatten(1).double() if h is None else h

    theta, x = thinned(theta, PROBE_ROWS), thinned(x, PROBE_ROWS)
    if float32_is_too_coarse(received, theta, featurizer.in_units(x)):
        raise ValueError(
            "A trainable featurizer works in float32, which would round away the differences "
            "in this x. Subtract an offset from x, in float64, before you pass it."
        )
