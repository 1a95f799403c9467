"""Dries layers, and measures their cracks."""

from pathlib import Path
from typing import Any

from .runs import Run

RECIPE = Path(__file__).with_name("recipe.yaml")
CONTROLS: dict[str, dict[str, Any]] = {
    "recipe": {},
    "no bonds": {"materials.clay.bonds": None},
    "grip without bonds": {"materials.clay.bonds.reach": 0},
    "adhesion 1": {"colliders.0.adhesion": 1},
}
# The recipe from just before it sets, which takes a third of the steps.
SHORT = {
    "time": {"dt": 0.03, "steps": 3600},
    "materials.clay.water.drying_starts": 10,
    "emitters.0.water": 1.16,
    "emitters.0.grain_radius": [0.345, 0.517],
}
# Gravity presses a layer of any depth evenly onto the floor, and only adhesion holds it there. It
# sets early and breaks early, so that its cracks open wide enough to be seen.
PRESSED = {
    "time": {"dt": 0.033, "steps": 3700},
    "gravity": [0, 0, -0.2],
    "emitters.0.water": 1.19,
    "materials.clay.water.drying_starts": 12,
    "materials.clay.bonds.set_below": 1.188,
    "materials.clay.bonds.break_strain": 0.03,
    "colliders.0.friction": 0.05,
}


def dry(run: Run, settings: dict[str, Any]) -> dict[str, Any]:
    """Return the measures of the dried layer. Lengths are in dry grain diameters."""
    run.simulate(RECIPE, settings)
    report = run.analyze()
    diameter = report["mean_diameter"]
    cracks = report["cracks"]
    return {
        "grains": report["particles"],
        "thickness": report["heap"]["thickness"] / diameter,
        "length": cracks["length"] / diameter,
        "spacing": cracks.get("spacing", float("inf")) / diameter,
        "plates": cracks.get("plates", {"count": 1}),
        "junctions": cracks.get("junctions", {"count": 0}),
    }


def dry_endless(run: Run, side: float, depth: float, adhesion: float, seed: int) -> dict[str, Any]:
    """Dry a periodic layer, which has no edge to shrink from."""
    corner = [side, side, depth]
    settings = {
        "seed": seed,
        "domain": {"min": [0, 0, 0], "max": corner, "periodic": ["x", "y"]},
        "emitters.0.max": corner,
        "colliders.0.adhesion": adhesion,
    }
    own = Run(run.folder / f"{depth}-{adhesion}-{seed}", run.options)
    return {"depth": depth, "adhesion": adhesion} | dry(own, PRESSED | settings)
