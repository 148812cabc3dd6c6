"""The course's progress bar, which appears only after a second's wait and vanishes at the end."""

import time
from collections.abc import Iterable, Iterator, Sized
from typing import Any

PATIENCE = 1.0  # seconds


def progress_bar(label: str, total: int | None, **options: Any) -> Any:
    from tqdm.auto import tqdm

    return tqdm(desc=label, total=total, mininterval=0.5, leave=False, disable=None, **options)


def progress(items: Iterable[Any], label: str, total: int | None = None) -> Iterator[Any]:
    """Loop over `items`. A quick loop makes no bar, since even a hidden one floods a notebook."""
    total = len(items) if isinstance(items, Sized) else total
    start, remaining = time.monotonic(), iter(items)
    for done, item in enumerate(remaining, 1):
        yield item
        if time.monotonic() - start > PATIENCE:
            yield from progress_bar(label, total, iterable=remaining, initial=done)
            return
