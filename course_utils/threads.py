"""Keep PyTorch and the linear-algebra libraries on one thread.

Their threads wait for each other after every operation. When another program takes a core,
each wait lasts until the late thread is scheduled again, and training slows thirtyfold. The
course's arrays are small, so a second thread gains little even on an idle computer.
"""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController


@lru_cache(maxsize=1)
def thread_pools(modules_imported: int) -> ThreadpoolController:
    """The search for them is slow, so it is repeated only after an import."""
    return ThreadpoolController()


def use_one_thread() -> ExitStack:
    """From now on, in every library imported so far. Closing the result undoes it."""
    undo = ExitStack()
    if torch := sys.modules.get("torch"):
        undo.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(1)
    undo.enter_context(thread_pools(len(sys.modules)).limit(limits=1))
    return undo


@contextmanager
def one_thread() -> Iterator[None]:
    """The same for one block, or as a decorator for one function."""
    with use_one_thread():
        yield
