"""Times wet mud against LAMMPS's granular pair style and against dry mud, and weighs its memory."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from . import lammps, silt
from .common import ROOT, Case

WARMUP = 500
MILLION_SIDE = 358  # of the cases' layer, for a million grains
# With these, two mean grains have the pair's stiffness at rest (17) and its pull-off force (0.5).
CONTACT = "dmt 144 1 0.3 0.15 tangential linear_nohistory 0 0 damping velocity"
FLOOR = "hooke 60 4 tangential linear_history 60 1 0.5 damping velocity"


def granular(case: Case, steps: int, folder: Path) -> tuple[float, float]:
    """Return LAMMPS's rate, and the kinetic energy of a grain after the warm-up."""
    diameter = case.sigma * 2 ** (1 / 6)
    density = case.mass / (np.pi / 6 * diameter**3)
    lammps.write_data(case, folder / "data", 1, [np.ones_like(density), diameter, density])
    script = [
        "units lj",
        "atom_style sphere",
        "boundary p p f",
        "processors * * 1",
        "comm_modify vel yes",
        "read_data data",
        "change_box all z final -1 14",
        "pair_style granular",
        f"pair_coeff * * {CONTACT}",
        "neighbor 0.3 bin",
        "neigh_modify delay 0 every 1 check yes",
        "fix 1 all nve",
        f"fix 2 all gravity {0.02 * 2**0.5} vector 1 0 -1",
        "fix 3 all viscous 0.002",
        f"fix 4 all wall/gran granular {FLOOR} zplane 0 NULL",
        f"timestep {case.dt}",
        "thermo_style custom step ke",
        f"run {WARMUP}",
        f"run {steps}",
    ]
    log, seconds = lammps.execute(script, folder)
    return len(case.mass) * steps / seconds, float(
        re.findall(rf"^ *{WARMUP} +(\S+) *$", log, re.M)[0]
    )


def compare(rounds: int, steps: int) -> dict[str, Any]:
    """Alternate the three, and return their rates in each round."""
    rates: dict[str, list[float]] = {"mud-wet": [], "lammps": [], "mud-dry": []}
    energies = {}
    with tempfile.TemporaryDirectory() as scratch:
        case = silt.make_case("mud-wet", Path(scratch))
        for number in range(rounds):
            print(f"mud: round {number + 1} of {rounds}", file=sys.stderr)
            rate, energies["lammps"] = granular(case, steps, Path(scratch))
            rates["lammps"].append(rate)
            for name in ("mud-wet", "mud-dry"):
                report = silt.bench(name, steps, warmup=WARMUP)
                rates[name].append(report["particle_steps_per_second"])
                energies[name] = report["warm_observables"]["kinetic_energy"] / len(case.mass)
    return {
        "particles": len(case.mass),
        "particle_steps_per_second": {name: median(values) for name, values in rates.items()},
        "kinetic_energies": energies,
        "wet_over_lammps": np.divide(rates["mud-wet"], rates["lammps"]).tolist(),
        "dry_over_wet": np.divide(rates["mud-dry"], rates["mud-wet"]).tolist(),
    }


def peak_bytes(name: str, side: float) -> tuple[int, int]:
    """Return the peak resident memory of a whole `silt run` with its frames, and its grains."""
    corner = f"[{side}, {side}, 9.2]"
    settings = [f"domain.max={corner}", f"emitters.0.max={corner}", "time.steps=400"]
    with tempfile.TemporaryDirectory() as scratch:
        command: list[str | Path] = [silt.SILT, "run", ROOT / "bench" / "cases" / f"{name}.yaml"]
        command += ["-o", scratch, "--quiet", "--device", "cpu"]
        child = subprocess.Popen(command + [word for key in settings for word in ("--set", key)])
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode:
            sys.exit(f"silt failed on {name}")
        grains = (Path(scratch) / "observables.csv").read_text().splitlines()[-1].split(",")[2]
    return 1024 * usage.ru_maxrss, int(grains)


def weigh(name: str) -> dict[str, Any]:
    """Return the bytes a grain at a million grains, above a run of a few hundred."""
    print(f"{name}: memory", file=sys.stderr)
    peak_bytes(name, 5)  # so that no compiler runs in the next
    empty, _ = peak_bytes(name, 5)
    full, grains = peak_bytes(name, MILLION_SIDE)
    return {"case": name, "particles": grains, "bytes_per_particle": (full - empty) / grains}
