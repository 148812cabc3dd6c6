"""One sweep of Metropolis–Hastings over catalogues of unknown length, compiled with numba.

The catalogue's posterior is ∝ p(x | z) ∏ λ(Sᵢ, rᵢ). A sweep cuts the map into small cells on a
randomly shifted grid, and tries a few of the moves in catalogue_moves.py in each. A move changes
the expected counts μ only nearby, so only those pixels enter its likelihood ratio.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from .catalogue_moves import COLUMN, FLUX, ROW, Cell, Model, Population, propose
from .compiling import compiled, inner

STEPS_PER_CELL = 6
CELL_WIDTH = 4  # in PSF widths


class Images(NamedTuple):
    """The arrays that a sweep works in, made once."""

    mu: np.ndarray  # expected counts for the current catalogue
    change: np.ndarray  # what a proposal would add to them; zero between proposals
    share: np.ndarray  # of one source's light in each row, and in each column
    new: np.ndarray  # the proposed sources


@compiled
def sweep(z: np.ndarray, theta: Population, m: Model, rng: Generator) -> np.ndarray:
    """The catalogue z, shape (N, 3), after one visit to every cell."""
    size = len(m.x)
    images = Images(
        m.background.copy(), np.zeros((size, size)), np.empty((2, size)), np.empty((2, 3))
    )
    for source in z:
        add_light(images.mu, source, 1.0, m, images.share)

    width = max(CELL_WIDTH * m.sigma, 1.0)
    side = int(size / width) + 2  # cells along each axis
    shift_down = width * rng.random()
    shift_right = width * rng.random()
    home = (z[:, ROW] + shift_down) // width * side + (z[:, COLUMN] + shift_right) // width
    order = np.argsort(home.astype(np.int64))

    out = np.empty((len(z) + side**2 * STEPS_PER_CELL, 3))  # a step adds at most one source
    taken, written = 0, 0
    for index in range(side**2):
        count = 0
        while taken < len(z) and home[order[taken]] == index:
            out[written + count] = z[order[taken]]
            count += 1
            taken += 1
        top = index // side * width - shift_down
        left = index % side * width - shift_right
        if top < size and left < size:
            cell = Cell(
                max(top, 0.0), min(top + width, size), max(left, 0.0), min(left + width, size)
            )
            count = update_cell(out[written:], count, cell, theta, images, m, rng)
        written += count
    return out[:written].copy()


@inner
def update_cell(
    z: np.ndarray,
    count: int,
    cell: Cell,
    theta: Population,
    images: Images,
    m: Model,
    rng: Generator,
) -> int:
    """Update the cell's sources, which are the first `count` rows of z, and return their number."""
    for _ in range(STEPS_PER_CELL):
        leaving, coming, ratio = propose(z[:count], images.new, cell, theta, m, rng)
        old, new = z[count - leaving : count], images.new[:coming]
        if not (ratio > 0 and allowed(new, cell, m)):
            continue
        window = draw_change(old, new, images, m)
        log_ratio = math.log(ratio) + log_likelihood_ratio(window, images, m)
        accepted = log_ratio > -rng.standard_exponential()  # the log of a uniform number
        settle(window, accepted, images)
        if accepted:
            count += coming - leaving
            for k in range(coming):
                for entry in FLUX, ROW, COLUMN:
                    z[count - 1 - k, entry] = new[k, entry]
    return count


@inner
def allowed(new: np.ndarray, cell: Cell, m: Model) -> bool:
    """Whether every new source is in the cell, and has a flux that the prior allows."""
    for k in range(len(new)):
        in_rows = cell.top <= new[k, ROW] < cell.bottom
        in_columns = cell.left <= new[k, COLUMN] < cell.right
        if not (in_rows and in_columns and m.S_min <= new[k, FLUX] <= m.S_max):
            return False
    return True


@inner
def lit_pixels(position: float, m: Model) -> tuple[int, int]:
    """The first pixel along an axis that a source lights, and the one after the last."""
    return max(int(position) - m.reach, 0), min(int(position) + m.reach + 1, len(m.x))


@inner
def add_light(
    image: np.ndarray, source: np.ndarray, sign: float, m: Model, share: np.ndarray
) -> None:
    """Add sign × the source's expected photons. `share` is scratch space."""
    for axis in range(2):
        position = source[ROW + axis]
        first, end = lit_pixels(position, m)
        below = math.erf((first - position) / (m.sigma * math.sqrt(2)))
        for i in range(first, end):
            above = math.erf((i + 1 - position) / (m.sigma * math.sqrt(2)))
            share[axis, i] = (above - below) / 2
            below = above
    S = sign * source[FLUX] * m.exposure[int(source[ROW]), int(source[COLUMN])]
    top, bottom = lit_pixels(source[ROW], m)
    left, right = lit_pixels(source[COLUMN], m)
    for i in range(top, bottom):
        for j in range(left, right):
            image[i, j] += S * share[0, i] * share[1, j]


@inner
def draw_change(old: np.ndarray, new: np.ndarray, images: Images, m: Model) -> tuple:
    """Fill `images.change`, and return the window (top, bottom, left, right) that holds it."""
    top, bottom, left, right = len(m.x), 0, len(m.x), 0
    for k in range(len(old) + len(new)):
        is_old = k < len(old)
        source = old[k] if is_old else new[k - len(old)]
        add_light(images.change, source, -1.0 if is_old else 1.0, m, images.share)
        first, end = lit_pixels(source[ROW], m)
        top, bottom = min(top, first), max(bottom, end)
        first, end = lit_pixels(source[COLUMN], m)
        left, right = min(left, first), max(right, end)
    return top, bottom, left, right


@inner
def log_likelihood_ratio(window: tuple, images: Images, m: Model) -> float:
    """The change in Σ (x log μ − μ)."""
    top, bottom, left, right = window
    total = 0.0
    for i in range(top, bottom):
        for j in range(left, right):
            total -= images.change[i, j]
            if m.x[i, j] > 0:
                total += m.x[i, j] * math.log(1 + images.change[i, j] / images.mu[i, j])
    return total


@inner
def settle(window: tuple, accepted: bool, images: Images) -> None:
    """Add the change to μ if it was accepted, and clear it."""
    top, bottom, left, right = window
    for i in range(top, bottom):
        for j in range(left, right):
            images.mu[i, j] += accepted * images.change[i, j]
            images.change[i, j] = 0
