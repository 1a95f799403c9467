"""Lets wet mud slump, and measures the heap."""

from pathlib import Path
from typing import Any

import numpy as np

from .runs import ROOT, Run

CLUMP = Path(__file__).with_name("clump.yaml")
SLUMP = ROOT / "scenes" / "slump.yaml"
GRAVITY = 9.81


def pashias(stress: Any) -> Any:
    """Return the slump over the height, for a yield stress over rho g H (Pashias et al., 1996)."""
    twice = np.minimum(2 * stress, 1)
    return 1 - twice * (1 - np.log(twice))


def slumps(run: Run, cohesions: list[float], settings: dict[str, Any]) -> list[dict[str, float]]:
    """Return each cohesion over rho g H, and the slump over the height.

    A fresh packing draws itself together, so H and rho are those of a weightless twin.
    """

    def settle(cohesion: float, changes: dict[str, Any]) -> float:
        keys = {"materials.mud.cohesion": cohesion, "time.fps": 0.1}
        run.simulate(SLUMP, keys | settings | changes)
        return float(run.analyze()["heap"]["middle_height"])

    height = settle(600, {"gravity": None, "colliders": None, "time.duration": 0.4})
    radius = np.sqrt(2 * run.field("position")[:, :2].var(axis=0).sum())
    pressure = GRAVITY * float(run.field("mass").sum() / (np.pi * radius**2))
    return [{"cohesion": c / pressure, "slump": 1 - settle(c, {}) / height} for c in cohesions]


def fit_yield_stress(points: list[dict[str, float]]) -> tuple[float, float]:
    """Return the yield stress per cohesion that fits best, and the root mean square misfit."""
    cohesions, slumps = (np.array([p[key] for p in points]) for key in ("cohesion", "slump"))
    factors = np.geomspace(0.05, 20, 2000)
    misfits = np.sqrt(np.mean((pashias(np.outer(factors, cohesions)) - slumps) ** 2, axis=1))
    return float(factors[misfits.argmin()]), float(misfits.min())


def drop(run: Run, preset: str, count: int, water: float) -> dict[str, Any]:
    """Return the heap that a clump settles to, if it does not dry."""
    material = {"preset": preset, "water": {"drying_rate": 0}}
    clump = {"emitters.0.count": count, "emitters.0.water": water}
    run.simulate(CLUMP, {"materials.mud": material} | clump)
    heap = run.analyze()["heap"]
    sizes = {key: heap[key] for key in ("height", "middle_height", "thickness", "spread")}
    return {"preset": preset, "grains": count, "water": water} | sizes
