"""The classifier two-sample test, which scores posterior draws of any shape against exact ones."""

from typing import Any

import numpy as np
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neural_network import MLPClassifier

from ..inputs.arrays import finite_array
from ..threads import one_thread


@one_thread()
def c2st(exact: Any, approximate: Any, folds: int = 5, scored: int | None = None) -> float:
    """Accuracy of a classifier that tells the two apart: 0.5 is perfect, 1 the worst.

    The protocol is that of Lueckmann et al. (2021), so that scores compare with theirs. Each of
    the `folds` is held out in turn. Scoring only the first few is quicker, and a little noisier.
    """
    p, q = finite_array(exact, "exact"), finite_array(approximate, "approximate")
    if p.ndim != 2 or p.shape != q.shape:
        raise ValueError(f"Give equally many draws, as rows, not shapes {p.shape} and {q.shape}")
    draws = (np.concatenate([p, q]) - p.mean(0)) / p.std(0)
    labels = np.repeat([0, 1], len(p))
    layers = (10 * p.shape[1],) * 2
    classifier = MLPClassifier(layers, max_iter=10_000, random_state=1)
    splits = list(KFold(folds, shuffle=True, random_state=1).split(draws))[:scored]
    return float(cross_val_score(classifier, draws.astype(np.float32), labels, cv=splits).mean())
