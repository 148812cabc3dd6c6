"""Compile with numba, into a cache that knows when any of the sky's code has changed.

numba checks only the file that defines a function, so after an edit to `flux_quantile` it would go
on running a simulator with the old one inside. Each version of this folder gets its own cache.
"""

import hashlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numba

HERE = Path(__file__).parent
SOURCE = b"".join(path.read_bytes() for path in sorted(HERE.glob("*.py")))
VERSION = hashlib.sha256(SOURCE).hexdigest()[:16]


def compiled(function: Callable[..., Any], **options: Any) -> Any:
    """The function in machine code, which several threads can run at once."""
    usual = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    folder = Path(usual or HERE / "__pycache__") / f"sky-{VERSION}"
    numba.config.CACHE_DIR = str(folder)  # type: ignore[attr-defined]
    try:
        return numba.njit(function, cache=True, nogil=True, error_model="numpy", **options)
    finally:
        numba.config.CACHE_DIR = usual  # type: ignore[attr-defined]


# For functions that allocate nothing, and so need not count references to their arrays.
inner = partial(compiled, _nrt=False)
