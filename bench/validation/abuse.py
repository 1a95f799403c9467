"""Drops the presets hard onto thin floors, and sees whether they stay calm and inside."""

from pathlib import Path
from typing import Any

import numpy as np

from .heaps import CLUMP, GRAVITY
from .runs import Run

PRESETS = ("mud", "slurry", "clay")
VESSELS = ("walls", "tray", "shell")
GRAINS = 60
WIDTH = 5.5  # of a clump, in grain diameters


def vessel(kind: str, half: float, diameter: float) -> dict[str, Any]:
    """Return the keys for a floor at z = 0, with walls `half` from the middle."""
    box = {"min": [-half, -half, 0], "max": [half, half, 3000 * diameter]}
    if kind == "walls":
        return {"colliders": None, "domain": box | {"boundary": "wall"}}
    if kind == "tray":
        return {"colliders": [box | {"type": "box", "tray": True, "thickness": diameter / 10}]}
    sheet = {
        "type": "mesh",
        "path": str(Path(__file__).with_name("sheet.obj")),
        "scale": 1.2 * half,
    }
    box["min"] = [-half, -half, -99 * diameter]
    return {"colliders": [sheet], "domain": box | {"boundary": "wall"}}


def abuse(
    run: Run, preset: str, kind: str, diameter: float, seed: int, fall: float, drops: int = 1
) -> dict[str, Any]:
    """Drop clumps from `fall` grain diameters, and wait until they are dry."""
    half = WIDTH * diameter * (2 + 2 * np.sqrt(drops - 1))
    clump = {"type": "clump", "count": GRAINS, "radius": [0.4 * diameter, 0.6 * diameter]}
    clump |= {"drop_height": fall * diameter, "drops": drops, "spread": half - 2 * WIDTH * diameter}
    duration = np.sqrt(diameter / GRAVITY) * (np.sqrt(2 * fall) + 20 * np.sqrt(WIDTH))
    time = {"duration": duration, "fps": 12 / duration}
    settings = {"seed": seed, "time": time, "materials.mud.preset": preset, "emitters": [clump]}
    run.simulate(CLUMP, settings | vessel(kind, half, diameter))

    frames = range(len(list(run.folder.glob("frame_*.h5"))))
    mass = run.field("mass").astype(float)
    positions = np.array([run.field("position", frame) for frame in frames], dtype=float)
    velocities = np.array([run.field("velocity", frame) for frame in frames], dtype=float)
    energies = (GRAVITY * positions[..., 2] + (velocities**2).sum(axis=2) / 2) @ mass
    outside = (positions[..., 2] < 0) | (np.abs(positions[..., :2]).max(axis=2) > half)
    return {
        "preset": preset,
        "vessel": kind,
        "diameter": diameter,
        "fall": fall,
        "leaked": int(outside.any(axis=0).sum()),
        "most_energy": float(energies[1:].max() / energies[0]),
        "last_motion": float((velocities[-1] ** 2).sum(axis=1) @ mass / 2 / energies[0]),
    }
