"""Eight patches of the Fermi-LAT sky at 2 to 20 GeV, around the two Galactic poles.

The maps are the public ones released with NPTFit (Mishra-Sharma, Rodd and Safdi,
arXiv:1612.03173). They are downloaded once, or read from the folder in SBI_COURSE_FERMI.
"""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pooch

ADDRESS = (
    "https://raw.githubusercontent.com/smsharma/fermi-prob-prog/"
    "3b98d1c559ff006395ea32b26bf9edb3153ea252/data/fermi_data/"
)
HASHES = {
    "fermidata_counts.npy": "45c577210ca1662c045d0bed4cef6ce5cd4a6e2ebb4a9458b3e9277598fbbdde",
    "fermidata_exposure.npy": "86aa3f15366258a6d411097bc9fde87900ffef1a2fca2d3771b15a8f910922d5",
    "template_dif.npy": "6164e188f4945743d0f7c7e22191229122463329d39a951b1f481f8399afb3fb",
}
VARIABLE = "SBI_COURSE_FERMI"
RUNS = [3, 7, 11, 15, 32, 36, 40, 44]  # of 4,096 pixels in NESTED order; the first four are north


class Patches(NamedTuple):
    """Each has shape (8, 64, 64). `exposure` and `foreground` are scaled to a mean of 1."""

    counts: np.ndarray
    exposure: np.ndarray
    foreground: np.ndarray


def folder() -> Path:
    return Path(os.environ.get(VARIABLE) or pooch.os_cache("sbi-course")).expanduser()


def missing_files() -> list[str]:
    return [name for name in HASHES if not (folder() / name).is_file()]


def fetch(name: str) -> Path:
    """The path of a verified copy. A folder that the user named is only ever read."""
    path, advice = folder() / name, f"Put {', '.join(HASHES)} from {ADDRESS} in {folder()}"
    if os.environ.get(VARIABLE):
        if not path.is_file():
            raise FileNotFoundError(f"{VARIABLE} names a folder without {name}. {advice}.")
        if pooch.file_hash(str(path)) != HASHES[name]:
            raise ValueError(f"{name} is corrupt: its SHA-256 is wrong. {advice}.")
        return path
    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(ADDRESS + name, HASHES[name], name, folder()))
    except OSError:
        raise FileNotFoundError(
            f"Could not download {name}. {advice}, or in a folder named by {VARIABLE}."
        ) from None


def cut_patches(ring_map: np.ndarray) -> np.ndarray:
    """The eight squares of an nside-128 map in RING order. Nothing is resampled."""
    from astropy_healpix import HEALPix

    # Within a run, a NESTED index interleaves the bits of the row and of the column.
    spaced = sum((np.arange(64) >> bit & 1) << 2 * bit for bit in range(6))
    nested = 4096 * np.array(RUNS)[:, None, None] + np.add.outer(2 * spaced, spaced)
    return ring_map[HEALPix(128).nested_to_ring(nested)]


def fermi_patches() -> Patches:
    counts, exposure, foreground = (cut_patches(np.load(fetch(name))) for name in HASHES)
    return Patches(counts.astype(int), exposure / exposure.mean(), foreground / foreground.mean())
