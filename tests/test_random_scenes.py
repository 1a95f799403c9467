"""Seeded random scenes, all valid: each passes `silt verify`."""

import json
import random

import pytest
from conftest import FULL, report

# Each new set of features costs the driver many seconds, so the quick run draws only the numbers,
# within the features of `silt devices --test`.
SEEDS = range(10 if FULL else 1)


def random_scene(draw, has):
    """Mud and dust among colliders, in units of any size."""
    length, time, density = (10 ** draw.uniform(-3, 2) for _ in range(3))
    stress = density * (length / time) ** 2

    def vector(unit, low=-1, high=1):
        return [unit * draw.uniform(low, high) for _ in range(3)]

    def place(*numbers):
        return [length * number for number in numbers]

    mud = {
        "density": 2 * density,
        "cohesion": {"wet": stress * draw.uniform(0.1, 1), "dry": stress * draw.uniform(0.5, 2)},
        "damping_ratio": draw.uniform(0.05, 0.5),
        "viscous_rate": draw.uniform(0.01, 1) / time,
        "friction": draw.uniform(0, 1),
        "water": {"max": 1.25},
    }
    if has(0.7):
        mud["adhesion_stress"] = stress * draw.uniform(0, 2)
        mud["water"] |= {"drying_rate": draw.uniform(0.1, 0.5) / time, "exposure": draw.random()}
        mud["water"]["exchange"] = draw.uniform(0, 0.2) / time
        mud["bonds"] = {"modulus": stress * draw.uniform(5, 40), "damping_ratio": 0.1}
        mud["bonds"] |= {"break_strain": draw.uniform(0.02, 0.2), "mismatch": draw.random()}
    grains = {"material": "mud", "radius": place(draw.uniform(0.25, 0.5), 0.5), "water": [1, 1.25]}
    grains["velocity"] = vector(length / time)
    shape = draw.choice(
        [
            {"type": "box", "min": place(0, 0, 0), "max": place(*vector(1, 3, 6))},
            {"type": "sphere", "center": place(4, 4, 3), "diameter": length * draw.uniform(3, 6)},
            {"type": "clump", "center": place(4, 4, 0), "count": draw.randrange(30, 150)},
        ]
    )
    scene = {
        "silt": 1,
        "seed": draw.randrange(1 << 30),
        "time": {"steps": draw.randrange(30, 200), "fps": 24 / time},
        "gravity": [*vector(0.3 * length / time**2)[:2], -length / time**2],
        "pair": {"cutoff": draw.uniform(1.4, 2)},
        "materials": {"mud": mud, "dust": {"density": density}},
        "emitters": [shape | grains],
        "colliders": [{"type": "plane"}],
    }
    if has(0.6):
        dust = {"type": "sphere", "material": "dust", "center": place(4, 4, 9), "count": 9}
        dust |= {"diameter": 2 * length, "dragshape": vector(1, 0, 3), "dragexp": [1, 2]}
        dust["airresist"] = density * length**3 / max(time, length) * draw.uniform(0.1, 2)
        scene["emitters"].append(dust | {"targetv": vector(length / time)})
    if has(0.5):
        keys = [[0, place(0, 0, 0)], [time, vector(length)]]
        ball = {"type": "sphere", "center": place(*vector(1, 0, 2)), "diameter": 2 * length}
        scene["colliders"].append(ball | {"translate": {"keys": keys}})
    if has(0.4) and "bonds" in mud:
        scene["fracture"] = {"at": 0, "cells": draw.randrange(2, 6), "bond_factor": draw.random()}
    if not has(0.8):
        scene["integrator"] = "euler"
    periodic = [axis for axis in "xy" if draw.random() < 0.5]
    scene["domain"] = {"min": place(-1, -1, 0), "max": place(9, 9, 20), "periodic": periodic}
    return scene


@pytest.mark.parametrize("family", ["cpu", "gpu"])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_valid_scene_passes_verify(seed, family, tmp_path):
    draw = random.Random(f"{family} {seed}")
    scene = random_scene(draw, lambda chance: seed < 5 or draw.random() < chance)
    (tmp_path / "scene.json").write_text(json.dumps(scene))
    result = report("verify", tmp_path / "scene.json", "--kernels", family)
    assert result["passed"]
    assert all(point["particles"] > 9 and point["force_error"] > 0 for point in result["points"])
