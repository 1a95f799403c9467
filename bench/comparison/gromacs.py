"""Runs a case of equal particles in GROMACS, with one thread a core.

Reduced units carry over as they are: nm, ps, atomic mass units and kJ/mol are a consistent set.
"""

import re
from pathlib import Path

from .common import WARMUP, Case, Result, cores, install, run

VERSION_KEYS = ("GROMACS version", "SIMD instructions")


def write_inputs(case: Case, steps: int, folder: Path) -> None:
    """Write the particles, the topology and the parameters."""
    lines = ["TITLE", case.name, "END"]
    for section, rows in (("POSITIONRED", case.position), ("VELOCITYRED", case.velocity)):
        lines += [section, *(f"{x:15.9f}{y:15.9f}{z:15.9f}" for x, y, z in rows), "END"]
    lines += ["BOX", "".join(f"{edge:15.9f}" for edge in case.edges), "END"]
    (folder / "start.g96").write_text("\n".join(lines) + "\n")

    sigma = case.sigma[0]
    (folder / "topol.top").write_text(
        f"[ defaults ]\n1 2\n[ atomtypes ]\nAr {case.mass[0]} 0 A {sigma} 1\n"
        "[ moleculetype ]\nAr 1\n[ atoms ]\n1 Ar 1 Ar Ar 1 0\n"
        f"[ system ]\n{case.name}\n[ molecules ]\nAr {len(case.mass)}\n"
    )
    parameters = {
        "integrator": "md",
        "dt": case.dt,
        "nsteps": WARMUP + steps,
        "continuation": "yes",
        "comm-mode": "None",
        "nstlist": 10,
        "verlet-buffer-tolerance": -1,
        "rlist": (case.cutoff + 0.3) * sigma,
        "rvdw": case.cutoff * sigma,
        "rcoulomb": case.cutoff * sigma,
        "vdw-modifier": "None",
        "nstcalcenergy": WARMUP,
        "nstenergy": WARMUP,
    }
    (folder / "grompp.mdp").write_text("".join(f"{k} = {v}\n" for k, v in parameters.items()))


def measure(case: Case, steps: int, folder: Path) -> Result:
    """Time whole steps after the warm-up, by GROMACS's own counters."""
    gmx = install("gromacs", "gromacs=2026.*=nompi_h*") / "gmx"
    write_inputs(case, steps, folder)
    run([gmx, "-nobackup", "grompp", "-c", "start.g96", "-maxwarn", "2"], folder)
    threads = ["-ntmpi", "1", "-ntomp", str(cores()), "-nb", "cpu", "-pin", "off"]
    timing = ["-resetstep", str(WARMUP), "-noconfout"]
    run([gmx, "-nobackup", "mdrun", *threads, *timing], folder, OMP_NUM_THREADS=str(cores()))
    run([gmx, "-nobackup", "energy", "-dp"], folder, answers="Potential\n")

    log = (folder / "md.log").read_text()
    rows = re.findall(r"^ +[\d.]+ +(\S+)$", (folder / "energy.xvg").read_text(), re.M)
    count = len(case.mass)
    ns_per_day = float(re.findall(r"^Performance: +(\S+)", log, re.M)[0])
    version, simd = (re.findall(rf"^{key}: +(\S+)", log, re.M)[0] for key in VERSION_KEYS)
    return Result(
        count * ns_per_day * 1000 / case.dt / 86400,
        (float(rows[0]) / count, float(rows[1]) / count),
        f"GROMACS {version}, {simd}",
    )
