"""Normalising flows: log q(x | c) = log N(z; 0, I) + log |det ∂z/∂x|, where z = f(x; c).

Every layer maps x, shape (batch, dim), to z and the log-determinant, and can be inverted.
The context c has shape (batch, context); an unconditional flow has context = 0.
"""

from .coupling import AffineCoupling, Coupling, SplineCoupling
from .flow import DEFAULT_LAYERS, Flow
from .gaussian import GaussianLayer, normal_log_prob
from .mixture import Mixture
from .networks import log_scale, mlp
from .splines import make_knots, spline, spline_inverse

__all__ = [
    "DEFAULT_LAYERS",
    "AffineCoupling",
    "Coupling",
    "Flow",
    "GaussianLayer",
    "Mixture",
    "SplineCoupling",
    "log_scale",
    "make_knots",
    "mlp",
    "normal_log_prob",
    "spline",
    "spline_inverse",
]
