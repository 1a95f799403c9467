"""Run silt and its peers in turn, check that their energies agree, and print median ratios."""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from . import gromacs, lammps, mud, silt
from .common import Result, cores

PROGRAMS = {"silt": silt.measure, "lammps": lammps.measure, "gromacs": gromacs.measure}
# GROMACS has one cutoff for all pairs, so it cannot run the mixes.
PEERS = {"lj-liquid": ["lammps", "gromacs"], "lj-mixed": ["lammps"], "lj-wide": ["lammps"]}
CASES = [*PEERS, "mud"]
# In the pair energy of a particle: at step 0, and after rounding has grown through the warm-up.
TOLERANCES = (2e-5, 2e-4)
# Cells along an edge for about 100,000 and 1,000,000 particles.
SCALING_CELLS = (29, 63)


def agree(peer: Result, own: Result) -> bool:
    """Tell whether two programs have run the same physics."""
    pairs = zip(peer.energies, own.energies, TOLERANCES, strict=True)
    return all(abs(theirs - ours) <= tolerance for theirs, ours, tolerance in pairs)


def compare(name: str, rounds: int, steps: int) -> dict[str, Any]:
    """Alternate the programs, so that a drift in the machine's speed falls on all of them."""
    results: dict[str, list[Result]] = {program: [] for program in ["silt", *PEERS[name]]}
    with tempfile.TemporaryDirectory() as scratch:
        case = silt.make_case(name, Path(scratch))
        for number in range(rounds):
            print(f"{name}: round {number + 1} of {rounds}", file=sys.stderr)
            for program, runs in results.items():
                runs.append(PROGRAMS[program](case, steps, Path(scratch)))
    programs = {}
    for program, runs in results.items():
        pairs = list(zip(runs, results["silt"], strict=True))
        ratios = [own.rate / peer.rate for peer, own in pairs]
        programs[program] = {
            "version": runs[0].version,
            "particle_steps_per_second": median(run.rate for run in runs),
            "silt_ratio": median(ratios),
            "ratios": ratios,
            "pair_energies": runs[0].energies,
            "energies_agree": all(agree(peer, own) for peer, own in pairs),
        }
    return {"case": name, "particles": len(case.mass), "programs": programs}


def scale(name: str, rounds: int) -> dict[str, Any]:
    """Compare silt's time per particle-step at a million particles with that at 100,000."""
    ratios = []
    for number in range(rounds):
        print(f"{name}, scaling: round {number + 1} of {rounds}", file=sys.stderr)
        small, large = (
            silt.bench(name, 100, "--set", f"emitters.0.cells=[{n}, {n}, {n}]")
            for n in SCALING_CELLS
        )
        ratios.append(small["particle_steps_per_second"] / large["particle_steps_per_second"])
    return {"case": name, "time_ratio": median(ratios), "ratios": ratios}


def spread(ratios: list[float]) -> str:
    """Format a median with its range."""
    return f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


def print_table(report: dict[str, Any]) -> None:
    """Print the report for people."""
    print(f"Medians of {report['rounds']} rounds on {report['cores']} cores")
    print(
        f"{'case':<10} {'program':<8} {'M/s':>6}  {'silt / program':<22} pair energy at 0 and 100"
    )
    for case in report["cases"]:
        for program, row in case["programs"].items():
            ratio = "" if program == "silt" else spread(row["ratios"])
            energies = " ".join(f"{energy:.6f}" for energy in row["pair_energies"])
            verdict = "" if row["energies_agree"] else "  DISAGREES"
            rate = row["particle_steps_per_second"] / 1e6
            print(f"{case['case']:<10} {program:<8} {rate:6.2f}  {ratio:<22} {energies}{verdict}")
    for row in report["scaling"]:
        print(f"{row['case']}: time per particle-step at 10^6 over 10^5: {spread(row['ratios'])}")
    if "mud" in report:
        for name, rate in report["mud"]["particle_steps_per_second"].items():
            energy = report["mud"]["kinetic_energies"][name]
            print(f"mud        {name:<8} {rate / 1e6:6.2f}  kinetic energy {energy:.4f}")
        print(f"mud-wet over LAMMPS: {spread(report['mud']['wet_over_lammps'])}")
        print(f"mud-dry over mud-wet: {spread(report['mud']['dry_over_wet'])}")
    for row in report.get("memory", []):
        print(f"{row['case']}: {row['bytes_per_particle']:.0f} bytes each at {row['particles']}")


def main() -> int:
    """Return 1 if any peer's energy disagrees with silt's."""
    parser = argparse.ArgumentParser(prog="bench/peers", description=__doc__, allow_abbrev=False)
    parser.add_argument("cases", nargs="*", help=f"of {', '.join(CASES)} (default: all)")
    parser.add_argument("--rounds", type=int, default=5, help="runs of each program (default 5)")
    parser.add_argument("--steps", type=int, default=500, help="steps to time (default 500)")
    parser.add_argument("--cores", type=int, default=cores(), help="cores to use (default: all)")
    parser.add_argument("--scaling", action="store_true", help="also run a million particles")
    parser.add_argument("--json", action="store_true", help="print the results as JSON")
    options = parser.parse_args()
    names = options.cases or CASES
    if unknown := set(names) - set(CASES):
        parser.error(f"unknown case {min(unknown)}; expected {', '.join(CASES)}")
    if min(options.rounds, options.steps, options.cores) < 1 or options.cores > cores():
        parser.error(f"the counts must be at least 1, and the cores at most {cores()}")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.cores])

    cases = [compare(name, options.rounds, options.steps) for name in names if name in PEERS]
    lattices = [name for name in names if options.scaling and name in ("lj-liquid", "lj-mixed")]
    scaling = [scale(name, options.rounds) for name in lattices]
    report = {"cores": cores(), "rounds": options.rounds, "cases": cases, "scaling": scaling}
    if "mud" in names:
        report["mud"] = mud.compare(options.rounds, options.steps)
        report["memory"] = [mud.weigh(name) for name in ("mud-wet", "mud-dry") if options.scaling]
    if options.json:
        print(json.dumps(report, indent=2))
    else:
        print_table(report)
    return int(not all(row["energies_agree"] for c in cases for row in c["programs"].values()))


if __name__ == "__main__":
    sys.exit(main())
