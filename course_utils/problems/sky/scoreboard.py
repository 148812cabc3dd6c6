"""Every method on the same skies, as measured by tools/shipped/make_scoreboard.py."""

import json
from typing import Any

import numpy as np
from IPython.display import Markdown

from ... import plots
from ...display import table
from .solved import DATA


def scoreboard() -> dict[str, dict[str, Any]]:
    return json.loads((DATA / "scoreboard.json").read_text())


def duration(seconds: float) -> str:
    return f"{1000 * seconds:.0f} ms" if 0 < seconds < 1 else f"{seconds:.0f} s"


def scoreboard_table() -> Markdown:
    rows = {
        name: [
            np.mean(row["distances"]),
            f"{row['simulations']:,}",
            duration(row["up_front"]),
            duration(row["per_map"]),
        ]
        for name, row in scoreboard().items()
    }
    return table(
        ["Method", "Distance from exact (nats)", "Simulations", "Up front", "Each new map"], rows
    )


def scoreboard_figure() -> Any:
    left, right = plots.panels(2, height=3.3, sharey=True)
    for name, row in scoreboard().items():
        left.barh(name, np.mean(row["distances"]), color=plots.COLOURS[name])
        left.plot(row["distances"], [name] * len(row["distances"]), "k|", alpha=0.5)
        right.barh(name, row["per_map"], color=plots.COLOURS[name])
    left.set(xlabel="distance from exact (nats)")
    right.set(xlabel="seconds for each new map", xscale="log")
    left.invert_yaxis()
    return left.figure
