"""Run the studies of docs/validation.md, print their results, and draw their plots."""

import argparse
import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from . import abuse, cracks, heaps, report
from .runs import ROOT, Run, silt

RESULTS = ROOT / "build" / "validation"
SEEDS = (1, 2, 3)
Rows = Iterator[dict[str, Any]]


def controls(run: Run) -> Rows:
    """Dry the recipe and its three controls."""
    for number, (name, settings) in enumerate(cracks.CONTROLS.items()):
        row = cracks.dry(run, settings)
        picture = RESULTS / f"control-{number}.png"
        silt("render", run.folder, "-o", picture, "--view", "top", "--size", "360x360", "--quiet")
        yield {"name": name, "picture": str(picture)} | row


def thickness(run: Run) -> Rows:
    """Vary a layer's depth. Its width grows too, with its plates."""
    for seed in SEEDS:
        for depth in (3.2, 4, 5, 6.4):
            yield cracks.dry_endless(run, 5 * depth + 40, depth, 0.7, seed)


def grip(run: Run) -> Rows:
    """Vary the floor's adhesion."""
    for seed in SEEDS[:2]:
        for adhesion in (0.3, 0.5, 0.8, 1.3):
            yield cracks.dry_endless(run, 60, 4, adhesion, seed)


def slump(run: Run) -> Rows:
    """Vary the cohesion of a cylinder."""
    yield from heaps.slumps(run, [60, 150, 300, 450, 600, 800, 1100, 1500], {})


def clumps(run: Run) -> Rows:
    """Vary a clump's water, and its count of grains."""
    for preset, count, water in [
        *(("mud", 2000, water) for water in (1.2, 1.225, 1.25)),
        ("mud", 16000, 1.225),
        *(("clay", count, 1.2) for count in (2000, 16000)),
    ]:
        yield heaps.drop(run, preset, count, water)


def presets(run: Run) -> Rows:
    """Give each preset 20 seeds with grains from 10 um to 10 cm, and 20 clumps that fall far."""
    for preset in abuse.PRESETS:
        for seed, diameter in enumerate(np.geomspace(1e-5, 0.1, 20)):
            yield abuse.abuse(run, preset, abuse.VESSELS[seed % 3], float(diameter), seed, 20)
        for vessel, size in zip(abuse.VESSELS, (0.1, 1e-5, 1e-3), strict=True):
            yield abuse.abuse(run, preset, vessel, size, 0, 1000, drops=7)


STUDIES: dict[str, Callable[[Run], Rows]] = {
    study.__name__: study for study in (controls, thickness, grip, slump, clumps, presets)
}


def main() -> None:
    """Each study keeps its results, so one can be run again without the others."""
    parser = argparse.ArgumentParser(prog="bench/validate", description=__doc__)
    parser.add_argument("studies", nargs="*", help=f"of {', '.join(STUDIES)} (default: all)")
    parser.add_argument("--device", default="auto", help="as for silt run")
    parser.add_argument("--reuse", action="store_true", help="do not run a study that has results")
    parser.add_argument("--plots", type=Path, default=RESULTS, help="the folder for the plots")
    options = parser.parse_args()
    if unknown := set(options.studies) - set(STUDIES):
        parser.error(f"unknown study {min(unknown)}; expected {', '.join(STUDIES)}")
    RESULTS.mkdir(parents=True, exist_ok=True)
    options.plots.mkdir(parents=True, exist_ok=True)
    for name in options.studies or STUDIES:
        kept = RESULTS / f"{name}.json"
        if not (options.reuse and kept.exists()):
            rows = []
            for row in STUDIES[name](Run(RESULTS / name, ["--device", options.device])):
                rows.append(row)
                print(f"{name}: run {len(rows)} is done", file=sys.stderr)
            kept.write_text(json.dumps(rows, indent=1))
        print(f"\n{name}")
        getattr(report, name)(json.loads(kept.read_text()), options.plots)


if __name__ == "__main__":
    main()
