"""Hand-made summaries of maps: (batch, size, size) → (batch, features)."""

from typing import Any

import numpy as np

from ...inputs.arrays import as_array
from ...threads import one_thread

COUNT_EDGES = (0, 1, 2, 3, 4, 6, 8, 12, 16, 24)
# Where each band of `band_means` starts, as a share of the pixels: finer at both ends.
BANDS = np.array(
    [0, 0.004, 0.02, 0.06, 0.15, 0.3, 0.5, 0.7, 0.83, 0.92, 0.965, 0.985, 0.994, 0.998]
)


def pixel_histogram(x: Any, edges: Any = COUNT_EDGES) -> np.ndarray:
    """How many pixels hold at least each edge's count, and less than the next."""
    x = as_array(x, "x")
    if x.ndim < 2 or not (x >= 0).all():
        raise ValueError("x must be maps of counts that are not negative or NaN")
    pixels = x.reshape(-1, x.shape[-2] * x.shape[-1])
    top = edges[-1]
    capped = (np.minimum(one, top).astype(int) for one in pixels)
    tally = np.array([np.bincount(one, minlength=top + 1) for one in capped])
    return np.add.reduceat(tally, edges, axis=1).reshape(*x.shape[:-2], -1)


def smoothed(x: np.ndarray, width: float) -> np.ndarray:
    """A Gaussian-weighted mean around each pixel, as two matrix products."""
    i = np.arange(x.shape[-1], dtype=np.float32)
    K = np.exp(-0.5 * np.minimum((i[:, None] - i) / width, 8) ** 2)
    K /= K.sum(1, keepdims=True)
    return K @ x @ K.T


def band_means(images: np.ndarray) -> np.ndarray:
    """Sort each image's pixels, and average them in bands of rank."""
    ranked = np.sort(images.reshape(*images.shape[:-2], -1))
    starts = (BANDS * ranked.shape[-1]).astype(int)
    widths = np.diff(starts, append=ranked.shape[-1]).astype(np.float32)
    return np.add.reduceat(ranked, starts, axis=-1) / widths


@one_thread()
def brightness_profile(x: Any) -> np.ndarray:
    """The log of the mean count, then the shape of the map's histogram after each of five filters.

    Narrow filters and their difference pick out bright sources; wide ones find the floor of
    faint sources between them.
    """
    x = as_array(x, "x").astype(np.float32)
    if x.ndim < 2 or x.shape[-1] != x.shape[-2] or x.shape[-1] < 32 or not (x >= 0).all():
        raise ValueError(
            "x must be square maps, 32 pixels or more wide, of counts that are not negative or NaN"
        )
    mean = x.mean((-2, -1))[..., None] + 0.01
    narrow, wide = smoothed(x, 0.9), smoothed(x, 1.6)
    floor = smoothed(np.sqrt(x), 1.3) ** 2
    features = [np.log(mean)]
    for image in x, narrow, wide, narrow - wide, floor:
        features.append(np.arcsinh(band_means(image) / np.sqrt(mean)))
    return np.concatenate(features, axis=-1)
