"""Draws the costs against the number of particles."""

import math
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

PANELS = {
    "ns_per_particle_step": "ns a particle-step",
    "setup_seconds": "set-up, seconds",
    "bytes_per_particle": "peak bytes a particle",
}
STYLES: list[dict[str, Any]] = [
    {"color": "#8c5a2b", "marker": "o"},
    {"color": "#1f6fb2", "marker": "s"},
]


def draw(cases: dict[str, list[Any]], path: Path) -> None:
    """Write a picture, in the format that its extension names."""
    figure = Figure(figsize=(9, 2.8), dpi=100, layout="constrained")
    for place, (key, title) in enumerate(PANELS.items(), 1):
        axes = figure.add_subplot(1, len(PANELS), place)
        for (case, rows), style in zip(cases.items(), STYLES, strict=False):
            counts, values = ([row[name] for row in rows] for name in ("particles", key))
            axes.plot(counts, values, label=case, markersize=4, **style)
        axes.set(xscale="log", xlabel="particles")
        axes.set_title(title, loc="left", fontsize=11)
        if key == "setup_seconds":
            axes.set_yscale("log")
            low, high = (math.log10(limit) for limit in axes.dataLim.intervaly)
            axes.set_ylim(10 ** math.floor(low - 0.05), 10 ** math.ceil(high + 0.05))
            axes.yaxis.set_major_formatter("{x:g}")
            axes.yaxis.set_minor_formatter("")
        else:
            axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="0.9")
    figure.axes[0].legend(frameon=False, loc="lower right")
    figure.savefig(path)
