"""The fixed first stage of the shipped network: what a map looks like with its PSF undone.

A few Richardson–Lucy steps gather each source's light back towards one pixel, so the histogram
of the result resembles dN/dS far more closely than the map's own does. In a crowded sky, where
sources cannot be separated, the power at each scale says most.
"""

import numpy as np
from scipy.fft import dct

from .model import STANDARD
from .summaries import BANDS, band_means

SIZE = STANDARD.size
STEPS = 10
EARLY_STEP = 3  # whose image is described as well
SHRINKAGE = 0.1  # empties the faintest pixels, since real sources are sparse
FLOOR = 1e-6  # keeps emptied pixels clear of float32's slow, denormal numbers
WAVENUMBERS = [0.3, 0.6, 0.9, 1.2, 1.5, 1.8, 2.1, 2.5, 3.0]  # borders, in radians a pixel
FEATURES = 1 + len(WAVENUMBERS) + 7 * len(BANDS) + 2 * 3


def gaussian_matrix(width: float) -> np.ndarray:
    """Blurs along one axis. Light that leaves the map is lost."""
    distance = np.abs(np.arange(SIZE)[:, None] - np.arange(SIZE))
    K = np.exp(-0.5 * np.minimum(distance / width, 8) ** 2)
    return (K / K[SIZE // 2].sum()).astype(np.float32)


# A source is anywhere in its pixel, and so is a photon: each adds a variance of 1/12.
PSF = gaussian_matrix(np.sqrt(STANDARD.psf_sigma**2 + 2 / 12))
NARROW = gaussian_matrix(0.6)
KEPT = np.outer(PSF.sum(1), PSF.sum(1))  # the share of each pixel's light that stays on the map
COSINES = dct(np.eye(SIZE, dtype=np.float32), norm="ortho", axis=0)


def ring_means() -> np.ndarray:
    """The matrix that averages a flattened cosine transform in rings of wavenumber."""
    k = np.arange(SIZE) * np.pi / SIZE
    ring = np.digitize(np.hypot(k[:, None], k), WAVENUMBERS).ravel()
    members = np.eye(1 + len(WAVENUMBERS), dtype=np.float32)[ring]
    return members / members.sum(0)


RINGS = ring_means()


def along_both_axes(K: np.ndarray, images: np.ndarray) -> np.ndarray:
    return K @ (images.reshape(-1, SIZE) @ K.T).reshape(images.shape)


def deconvolved_profile(x: np.ndarray) -> np.ndarray:
    """Standard maps, shape (batch, 64, 64), to numbers, shape (batch, FEATURES)."""
    if not (x >= 0).all():
        raise ValueError("x must be maps of counts that are not negative or NaN")
    x = x.astype(np.float32)
    level = (x.mean((1, 2), keepdims=True) - STANDARD.background).clip(0.02) / KEPT.mean()
    flat = (
        STANDARD.background + level * KEPT
    )  # the expected counts, if that flux were spread evenly

    waves = along_both_axes(COSINES, (x - flat) / np.sqrt(flat))
    power = (waves**2).reshape(len(x), -1) @ RINGS
    features = [np.log(power + FLOOR), np.log(band_means(x) + 0.5)]

    flux = level * np.ones_like(x)
    for step in range(1, STEPS + 1):
        mu = STANDARD.background + along_both_axes(PSF, flux)
        excess = along_both_axes(PSF, x / mu) / KEPT
        flux *= excess * np.sqrt(excess)  # Richardson and Lucy's factor, to the power 1.5 for speed
        flux *= flux / (flux + SHRINKAGE * np.sqrt(level))
        flux = np.maximum(flux, FLOOR)
        if step in (EARLY_STEP, STEPS):
            features.append(np.log(band_means(flux) + 0.01))
            features.append(np.log(band_means(along_both_axes(NARROW, flux)) + 0.01))
            gain = (x * np.log(mu / flat) - mu + flat).mean((1, 2))  # in log likelihood
            chi2 = ((x - mu) ** 2 / mu).mean((1, 2))
            features.append(np.arcsinh(np.column_stack([10 * gain, chi2, 10 * flux.mean((1, 2))])))
    features.append(np.log(band_means(along_both_axes(PSF, flux)) + 0.01))
    features.append(np.arcsinh(10 * band_means(excess - 1)))
    return np.concatenate(features, axis=1)
