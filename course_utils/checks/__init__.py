"""The checks under the exercises. Each set's module lists its tasks in `TASKS`."""

import traceback
from importlib import import_module
from typing import Any

import numpy as np

from ..threads import one_thread
from .expect import Wrong

CORRECT, OPEN, WRONG = "✓ Correct", "○ Not attempted yet", "✗ Not right yet"


class Checker:
    """`check = Checker(3)` opens set 3, and `check(2, my_function)` checks its second task."""

    def __init__(self, lecture: int) -> None:
        self.tasks = dict(enumerate(import_module(f"{__name__}.set{lecture:02}").TASKS, 1))
        self.status = dict.fromkeys(self.tasks, OPEN)

    def __call__(self, task: int, answer: Any) -> None:
        if task not in self.tasks:
            raise ValueError(f"This set has tasks 1 to {len(self.tasks)}, not {task}")
        self.status[task], hint = WRONG, ""
        try:
            with np.errstate(all="ignore"), one_thread():
                self.tasks[task](answer, np.random.default_rng(task))
            self.status[task] = CORRECT
        except NotImplementedError:
            self.status[task] = OPEN
        except Wrong as wrong:
            hint = str(wrong)
        except Exception as error:  # the student's to mend, and no reason to stop Run All
            name = getattr(answer, "__name__", None)
            lines = [
                frame.line
                for frame in traceback.extract_tb(error.__traceback__)
                if frame.name in (name, "forward")
            ]
            where = f"The line `{lines[-1]}`" if lines else "Using what it returned"
            hint = f"{where} raised {type(error).__name__}: {error}"
        print(f"Task {task}: {self.status[task]}. {hint}".strip())

    def passed(self, *tasks: int) -> bool:
        """Whether the given tasks, or all of them, were correct when last checked."""
        return all(self.status[task] == CORRECT for task in tasks or self.tasks)

    def progress(self) -> None:
        for number, task in self.tasks.items():
            print(f"{self.status[number]:<20} {number}. {task.__doc__}")
        print(
            f"\n{list(self.status.values()).count(CORRECT)} of {len(self.tasks)} coding tasks done."
        )
