"""Runs silt: for a case's starting state, and for its speed."""

import json
import re
from pathlib import Path
from typing import Any

import h5py

from .common import ROOT, WARMUP, Case, Result, cores, run

SILT = ROOT / "build" / "silt"


def on_cpu(*arguments: str | Path) -> str:
    """Run silt on the CPU device, with one thread for each core that the peers get."""
    threads = str(cores())
    command: list[str | Path] = [SILT, *arguments, "--device", "cpu"]
    return run(command, ROOT, POCL_MAX_PTHREAD_COUNT=threads, POCL_CPU_MAX_CU_COUNT=threads)


def bench(name: str, steps: int, *arguments: str, warmup: int = WARMUP) -> Any:
    """Return the report of `silt bench`."""
    counts = ["--warmup", str(warmup), "--steps", str(steps)]
    report = on_cpu("bench", name, *counts, "--brief", "--json", *arguments)
    return json.loads(report)["cases"][0]


def make_case(name: str, folder: Path) -> Case:
    """Have silt emit a case, so that every program starts from the very same particles."""
    scene = ROOT / "bench" / "cases" / f"{name}.yaml"
    settings = ["--set", "time.steps=0", "--set", "output.precision=double"]
    on_cpu("run", scene, "-o", folder / "start", *settings)
    with h5py.File(folder / "start" / "frame_000000.h5") as frame:
        resolved = frame["parameters/silt/scene"][()].decode()
        keys = dict(re.findall(r"^ +(\w+): (\S+)$", resolved, re.M))
        particles = frame["particles/all"]
        return Case(
            name=name,
            dt=float(keys["dt"]),
            cutoff=float(keys["cutoff"]),
            edges=particles["box/edges/value"][0],
            position=particles["position/value"][0],
            velocity=particles["velocity/value"][0],
            sigma=2 * float(keys["sigma_scale"]) * particles["radius/value"][0],
            mass=particles["mass/value"][0],
        )


def measure(case: Case, steps: int, _folder: Path) -> Result:
    """Time whole steps after the warm-up."""
    report = bench(case.name, steps)
    first, warm = (
        report[moment]["potential_energy"] / report["particles"]
        for moment in ("first_observables", "warm_observables")
    )
    version = f"{run([SILT, '--version'], ROOT).strip()} on {report['device']}"
    return Result(report["particle_steps_per_second"], (first, warm), version)
