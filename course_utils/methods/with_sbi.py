"""Train with the `sbi` package, without its folder of logs or its running commentary."""

import contextlib
import io
import warnings
from typing import Any

import torch

from ..inputs.arrays import as_array
from ..threads import one_thread


class NoTracker:
    """Pass `tracker=NoTracker()` to a trainer. `tracker=None` would choose TensorBoard."""

    log_dir = None

    def ignore(self, *args: Any, **kwargs: Any) -> None:
        pass

    log_metric = log_metrics = log_params = add_figure = flush = ignore


QUIET: dict[str, Any] = {"tracker": NoTracker(), "show_progress_bars": False}


@one_thread()
def train_quietly(trainer: Any, theta: Any, x: Any, **options: Any) -> Any:
    """The posterior from a trainer such as `NPE(prior, **QUIET)`. `options` go to its `train`."""
    # This comes from a library that sbi uses, on sampling too, and says nothing to its user.
    warnings.filterwarnings("ignore", "torch.triangular_solve")
    theta = torch.tensor(as_array(theta, "theta"), dtype=torch.float32)
    x = torch.tensor(as_array(x, "x"), dtype=torch.float32)
    with contextlib.redirect_stdout(io.StringIO()):
        trainer.append_simulations(theta, x).train(**options)
    return trainer.build_posterior()
