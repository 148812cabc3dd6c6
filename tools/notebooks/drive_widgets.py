"""Run inside a notebook's kernel: move every control to both ends, and time the redraws."""

import gc
import time

from course_utils.display import Explorer


def drive_widgets() -> list[float]:
    """The slowest redraw of each widget, in seconds. A control that changes nothing is an error."""
    gc.unfreeze()
    slowest, explorers = [], [item for item in gc.get_objects() if type(item) is Explorer]
    gc.freeze()
    for explorer in explorers:
        times = []
        for name, control in explorer.controls.items():
            options, start, pictures = getattr(control, "options", None), control.value, set()
            setting = "index" if options else "value"
            for end in (0, len(options) - 1) if options else (control.min, control.max):
                clock = time.perf_counter()
                setattr(control, setting, end)
                times.append(time.perf_counter() - clock)
                pictures.add(bytes(explorer.image.value))
            control.value = start
            assert len(pictures) == 2, f"The control {name} does not change its figure"
        slowest.append(max(times))
    return slowest


widget_seconds = drive_widgets()
