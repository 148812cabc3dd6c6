"""A Gaussian whose mean and covariance depend on the context, as a layer of a flow."""

import math

import torch
from torch import Tensor, nn

from .networks import log_scale, mlp


def normal_log_prob(z: Tensor) -> Tensor:
    """log N(z; 0, I) for each row of z."""
    return -0.5 * (z**2 + math.log(2 * math.pi)).sum(-1)


class GaussianLayer(nn.Module):
    """z = U(c) (x − m(c)) with U triangular. Alone, it makes any full-covariance Gaussian."""

    def __init__(self, dim: int, context: int = 0, width: int = 64) -> None:
        super().__init__()
        self.dim = dim
        self.conditioner = mlp(context, dim + dim * dim, width)

    def settings(self, c: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """m, U and log det U, for each row of c."""
        raw = self.conditioner(c).unflatten(1, (self.dim + 1, self.dim))
        m, square = raw[:, 0], raw[:, 1:]
        log_sigma = log_scale(square.diagonal(0, 1, 2))
        shear = square.triu(1) + torch.eye(self.dim)
        U = torch.exp(-log_sigma)[..., None] * shear
        return m, U, -log_sigma.sum(1)

    def forward(self, x: Tensor, c: Tensor) -> tuple[Tensor, Tensor]:
        m, U, log_det = self.settings(c)
        return (U * (x - m)[:, None]).sum(2), log_det

    def inverse(self, z: Tensor, c: Tensor) -> Tensor:
        m, U, _ = self.settings(c)
        return m + torch.linalg.solve_triangular(U, z[..., None], upper=True)[..., 0]
