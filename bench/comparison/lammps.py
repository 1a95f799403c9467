"""Runs a case in LAMMPS, with one MPI rank a core."""

import re
from pathlib import Path

import numpy as np

from .common import WARMUP, Case, Result, cores, install, run

MOST_SIZE_CLASSES = 8


def write_data(case: Case, path: Path, types: int, columns: list[object]) -> None:
    """Write the particles. `columns` go between each one's id and its position."""
    ids = np.arange(1, len(case.mass) + 1)
    with path.open("w") as data:
        data.write(f"{case.name}\n\n{len(ids)} atoms\n{types} atom types\n")
        for axis, edge in zip("xyz", case.edges, strict=True):
            data.write(f"0 {edge:.17g} {axis}lo {axis}hi\n")
        data.write("\nAtoms\n\n")
        np.savetxt(data, np.column_stack([ids, *map(np.asarray, columns), case.position]), "%.17g")
        data.write("\nVelocities\n\n")
        spin = np.zeros((len(ids), 3 if len(columns) > 1 else 0))
        np.savetxt(data, np.column_stack([ids, case.velocity, spin]), "%.17g")


def set_up(case: Case, folder: Path) -> list[str]:
    """Write the data file, and return the commands for the fastest pair style that fits."""
    sigmas, first, types = np.unique(case.sigma, return_index=True, return_inverse=True)
    if len(sigmas) > MOST_SIZE_CLASSES:
        density = case.mass / (np.pi / 6 * case.sigma**3)
        write_data(case, folder / "data", 1, [np.ones_like(density), case.sigma, density])
        return [
            "atom_style sphere",
            "read_data data",
            f"pair_style lj/cut/sphere {case.cutoff}",
            "pair_modify mix arithmetic",
            "pair_coeff 1 1 1",
            "neighbor 0.3 bin",
        ]
    write_data(case, folder / "data", len(sigmas), [types + 1])
    commands = ["atom_style atomic", "read_data data", f"pair_style lj/cut {case.cutoff}"]
    for i, own in enumerate(sigmas):
        commands.append(f"mass {i + 1} {case.mass[first[i]]:.17g}")
        for j in range(i, len(sigmas)):
            sigma = (own + sigmas[j]) / 2
            commands.append(f"pair_coeff {i + 1} {j + 1} 1 {sigma:.17g} {case.cutoff * sigma:.17g}")
    if len(sigmas) == 1:
        return [*commands, "neighbor 0.3 bin"]
    return [*commands, "neighbor 0.3 multi", "comm_modify mode multi reduce/multi"]


def execute(script: list[str], folder: Path) -> tuple[str, float]:
    """Return the log, and LAMMPS's own loop time of the last run."""
    programs = install("lammps", "lammps=2025.*=cpu*openmpi*")
    (folder / "in").write_text("\n".join(script) + "\n")
    shared_memory = ["--mca", "pml", "ob1", "--mca", "btl", "self,sm"]
    ranks = ["--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-np", str(cores())]
    lammps: list[str | Path] = [programs / "lmp", "-sf", "opt", "-in", "in", "-log", "none"]
    log = run([programs / "mpirun", *shared_memory, *ranks, *lammps], folder, OMP_NUM_THREADS="1")
    return log, float(re.findall(r"Loop time of (\S+)", log)[-1])


def measure(case: Case, steps: int, folder: Path) -> Result:
    """Time whole steps after the warm-up."""
    script = [
        "units lj",
        *set_up(case, folder),
        "neigh_modify delay 0 every 1 check yes one 20000 page 400000",
        "fix 1 all nve",
        f"timestep {case.dt}",
        "thermo_style custom step pe",
        "thermo_modify format float %.12g",
        f"run {WARMUP}",
        f"run {steps}",
    ]
    log, seconds = execute(script, folder)
    energies = dict(re.findall(r"^ *(\d+) +(-?\d\S*) *$", log, re.M))
    return Result(
        len(case.mass) * steps / seconds,
        (float(energies["0"]), float(energies[str(WARMUP)])),
        log.splitlines()[0],
    )
