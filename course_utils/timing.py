"""How long a call takes."""

import time
from collections.abc import Callable
from typing import Any


def timed(
    function: Callable[..., Any],
    *arguments: Any,
    clock: Callable[[], float] = time.perf_counter,
    **options: Any,
) -> tuple[Any, float]:
    """The result of function(*arguments, **options), and the seconds that it took."""
    start = clock()
    result = function(*arguments, **options)
    return result, clock() - start


def best_time(function: Callable[..., Any], *arguments: Any, repeats: int = 3) -> float:
    """The seconds of the quickest of a few calls, which is the one least disturbed."""
    return min(timed(function, *arguments)[1] for _ in range(repeats))
