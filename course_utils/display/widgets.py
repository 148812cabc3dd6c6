"""Figures with sliders."""

import base64
import gc
import io
from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets
import matplotlib.pyplot as plt


class Explorer(ipywidgets.VBox):
    """Controls above a figure that `draw` makes from their values.

    Its output carries the first figure as a plain image too, for readers who have no kernel.
    """

    def __init__(self, draw: Callable[..., Any], controls: dict[str, ipywidgets.Widget]) -> None:
        self.draw, self.controls = draw, controls
        self.image = ipywidgets.Image(layout={"max_width": "100%", "align_self": "flex-start"})
        row = ipywidgets.HBox(list(controls.values()), layout={"flex_flow": "row wrap"})
        super().__init__([row, self.image])
        for control in controls.values():
            control.observe(self.redraw, "value")
        self.redraw()
        # A full garbage collection walks through all of PyTorch, and would stall a slider.
        gc.collect()
        gc.freeze()

    def redraw(self, change: Any = None) -> None:
        png = io.BytesIO()
        try:
            self.draw(**{name: control.value for name, control in self.controls.items()})
            plt.savefig(png, format="png")
        finally:
            plt.close()
        self.image.value = png.getvalue()

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        still = {"image/png": base64.b64encode(self.image.value).decode(), "text/plain": "<Figure>"}
        return super()._repr_mimebundle_(**kwargs) | still


def explore(draw: Callable[..., Any], **controls: ipywidgets.Widget) -> Explorer:
    """An interactive figure: `explore(draw, n=slider("n", -2, -1, -1.2))` calls `draw(n=...)`."""
    return Explorer(draw, controls)


def slider(
    label: str, low: float, high: float, value: float, step: float = 0.05
) -> ipywidgets.Widget:
    """A slider over a range. A whole-number `step` gives whole numbers."""
    kind = ipywidgets.IntSlider if isinstance(step, int) else ipywidgets.FloatSlider
    return kind(
        value,
        min=low,
        max=high,
        step=step,
        description=label,
        style={"description_width": "initial"},
    )


def choice(label: str, options: Sequence[Any], value: Any) -> ipywidgets.Widget:
    """A slider over a list of values."""
    return ipywidgets.SelectionSlider(
        options=options, value=value, description=label, style={"description_width": "initial"}
    )
