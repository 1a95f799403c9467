"""Prints and plots the results of each study."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.image import imread
from matplotlib.ticker import NullFormatter, ScalarFormatter

from . import heaps

Rows = list[dict[str, Any]]


def table(header: str, rows: Iterable[Iterable[Any]]) -> None:
    """Print a Markdown table."""
    print(f"| {header.replace(',', ' |')} |\n{'|---' * (header.count(',') + 1)}|")
    for row in rows:
        print("|", " | ".join(f"{x:.3g}" if isinstance(x, float) else str(x) for x in row), "|")


def figure(count: int, height: float = 3.4) -> tuple[Figure, Any]:
    """Return a row of plots."""
    page = Figure((4.4 * min(count, 2), height), layout="constrained")
    return page, page.subplots(1, count)


def power_law(plot: Any, rows: Rows, key: str, label: str) -> None:
    """Fit and plot the crack spacing as a power of another measure."""
    x, y = (np.array([row[name] for row in rows]) for name in (key, "spacing"))
    (power, offset), covariance = np.polyfit(np.log(x), np.log(y), 1, cov=True)
    fit = f"exponent {power:.2f} ± {np.sqrt(covariance[0, 0]):.2f}"
    print(fit)
    plot.loglog(x, y, "o", color="saddlebrown", label="silt")
    plot.loglog(np.sort(x), np.exp(offset) * np.sort(x) ** power, color="saddlebrown", label=fit)
    plot.set(xlabel=label, ylabel="crack spacing, in grains")
    for axis, values in ((plot.xaxis, x), (plot.yaxis, y)):
        axis.set_major_formatter(ScalarFormatter())
        axis.set_minor_formatter(NullFormatter())
        axis.set_ticks([float(f"{v:.2g}") for v in np.geomspace(min(values), max(values), 4)])


def by_seed(rows: Rows, key: str) -> None:
    """Print the spacings of each value of a key."""
    groups = {row[key]: [r for r in rows if r[key] == row[key]] for row in rows}
    table(
        f"{key}, dry thickness, grains, spacing for each seed",
        (
            (
                value,
                float(np.mean([row["thickness"] for row in group])),
                group[0]["grains"],
                ", ".join(f"{row['spacing']:.1f}" for row in group),
            )
            for value, group in groups.items()
        ),
    )


def controls(rows: Rows, folder: Path) -> None:
    """Show which layers crack."""
    table(
        "layer, crack length, plates",
        ((r["name"], r["length"], r["plates"]["count"]) for r in rows),
    )
    page, plots = figure(len(rows), 2.5)
    for plot, row in zip(plots, rows, strict=True):
        plot.imshow(imread(row["picture"]))
        plot.set(title=row["name"], xticks=[], yticks=[])
    page.savefig(folder / "validation-controls.png")


def thickness(rows: Rows, folder: Path) -> None:
    """Hold the spacing against the published exponents, and show the junctions."""
    by_seed(rows, "depth")
    page, (spacings, angles) = figure(2)
    power_law(spacings, rows, "thickness", "dry thickness, in grains")
    x = np.sort([row["thickness"] for row in rows])
    middle = np.exp(np.mean(np.log([[row["thickness"], row["spacing"]] for row in rows]), axis=0))
    for power, name, style in ((2 / 3, "2/3", ":"), (1, "1", "--")):
        spacings.plot(x, middle[1] * (x / middle[0]) ** power, style, color="gray", label=name)
    spacings.legend()

    counts: Counter[int] = Counter()
    for row in rows:
        histogram = row["junctions"].get("histogram", {"degrees": [], "counts": []})
        counts.update(dict(zip(histogram["degrees"], histogram["counts"], strict=True)))
    angles.bar(list(counts), list(counts.values()), 13, color="saddlebrown")
    angles.set(xlabel="angle between cracks at a junction, degrees", ylabel="count")
    angles.set_xticks(range(30, 241, 30))
    page.savefig(folder / "validation-thickness.png")
    kinds = ("t_like", "y_like", "crossings")
    table(
        "depth, T junctions, Y junctions, crossings",
        (
            (
                depth,
                *(
                    sum(r["junctions"].get(k, 0) for r in rows if r["depth"] == depth)
                    for k in kinds
                ),
            )
            for depth in sorted({row["depth"] for row in rows})
        ),
    )
    enclosed = [row["plates"].get("enclosed", 0) for row in rows]
    means = [row["plates"].get("mean_sides", 0) for row in rows]
    sides = np.dot(means, enclosed) / max(sum(enclosed), 1)
    print(f"{sum(enclosed)} enclosed plates have {sides:.2f} sides on average")


def grip(rows: Rows, folder: Path) -> None:
    """Show the spacing against the adhesion."""
    by_seed(rows, "adhesion")
    page, plot = figure(1)
    power_law(plot, rows, "adhesion", "adhesion")
    plot.legend()
    page.savefig(folder / "validation-grip.png")


def slump(rows: Rows, folder: Path) -> None:
    """Fit the Pashias curve."""
    factor, misfit = heaps.fit_yield_stress(rows)
    print(
        f"yield stress = {factor:.2f} cohesion; root mean square misfit {misfit:.3f} of the height"
    )
    stresses = np.array([factor * row["cohesion"] for row in rows])
    slumps = [row["slump"] for row in rows]
    table("t, silt, Pashias", zip(stresses, slumps, heaps.pashias(stresses), strict=True))
    page, plot = figure(1)
    curve = np.linspace(0.002, max(0.5, stresses.max()), 200)
    plot.plot(curve, heaps.pashias(curve), color="gray", label="Pashias et al.")
    plot.plot(stresses, slumps, "o", color="saddlebrown", label="silt")
    plot.set(xlabel="yield stress over the weight of the column", ylabel="slump over height")
    plot.legend()
    page.savefig(folder / "validation-slump.png")


def clumps(rows: Rows, _folder: Path) -> None:
    """Print the heaps."""
    table(", ".join(rows[0]), (row.values() for row in rows))


def presets(rows: Rows, _folder: Path) -> None:
    """Print the worst of each preset's runs."""
    groups: dict[tuple[str, float], Rows] = {}
    for row in rows:
        groups.setdefault((row["preset"], row["fall"]), []).append(row)
    keys = ("leaked", "most_energy", "last_motion")
    table(
        "preset, fall, runs, grains leaked, most energy, last motion",
        (
            (*name, len(group), *(max(r[key] for r in group) for key in keys))
            for name, group in groups.items()
        ),
    )
