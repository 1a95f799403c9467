"""Measure set-up, steps and memory against size, the cost of frames, and start-up, on the CPU.

Ten million particles need about 4 GB of memory and 6 GB of disk."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from comparison.common import ROOT, cores

from . import measures

CASES = ["mud-wet", "lj-liquid"]
PARTS = ["sizes", "frames", "start-up"]
COUNTS = [1e5, 3e5, 1e6, 3e6, 1e7]


def print_sizes(cases: dict[str, list[Any]]) -> None:
    """Print a Markdown table."""
    print("| case | particles | set-up, s | ns a particle-step | over the first | bytes each |")
    print("|---|---|---|---|---|---|")
    for case, rows in cases.items():
        for row in rows:
            time = row["ns_per_particle_step"]
            print(
                f"| `{case}` | {row['particles']:,} | {row['setup_seconds']:.1f} | {time:.1f} "
                f"| {time / rows[0]['ns_per_particle_step']:.2f} "
                f"| {row['bytes_per_particle']:.0f} |"
            )


def print_report(report: dict[str, Any]) -> None:
    """Print the report for people."""
    print(f"Cores: {report['cores']}")
    if "sizes" in report:
        print_sizes(report["sizes"])
    for row in report.get("frames", []):
        print(
            f"A frame of {row['particles']:,} grains every {measures.FRAME_EVERY} steps, with "
            f"{row['stepping_cores']} stepping and {row['spare_cores']} to spare: "
            f"{row['share']:.1%} of the run ({min(row['shares']):.1%} to {max(row['shares']):.1%})"
        )
    if row := report.get("start_up"):
        print(
            f"One step of {row['particles']} grains, start to end: {row['cached_seconds']:.2f} s, "
            f"or {row['first_seconds']:.1f} s with no kernels cached"
        )


def parse() -> argparse.Namespace:
    """Read the arguments, and refuse bad ones before anything is run."""
    parser = argparse.ArgumentParser(prog="bench/scale", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("parts", nargs="*", help=f"of {', '.join(PARTS)} (default: all)")
    add("--most", type=float, default=COUNTS[-1], help="the largest size (default 1e7)")
    add("--steps", type=int, default=100, help="to time, after as many of warm-up (default 100)")
    add("--frame-grains", type=float, default=2e5, help="the frames' size (default 2e5)")
    add("--rounds", type=int, default=3, help="of all but the large sizes (default 3)")
    add("--folder", type=Path, default=ROOT / "build", help="where runs write (default: build)")
    add("--plot", type=Path, help="draw the sizes in a PNG or SVG file")
    add("--json", action="store_true", help="print the results as JSON")
    options = parser.parse_args()
    options.parts = options.parts or PARTS
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"unknown part {min(unknown)}; expected {', '.join(PARTS)}")
    if not (min(options.steps, options.rounds) >= 1 and options.most >= COUNTS[0]):
        parser.error(f"--steps and --rounds must be at least 1, and --most {COUNTS[0]:.0e}")
    if not 1 <= options.frame_grains <= 1e9:
        parser.error("--frame-grains must be from 1 to 1e9")
    if options.plot and (
        "sizes" not in options.parts or options.plot.suffix not in (".png", ".svg")
    ):
        parser.error("--plot needs the part sizes, and a name that ends in .png or .svg")
    for folder in [options.folder, options.plot and options.plot.parent]:
        if folder and not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    return options


def main() -> int:
    """Take the measurements that were asked for."""
    options = parse()
    rounds, scratch = options.rounds, options.folder.resolve()
    report: dict[str, Any] = {"cores": cores()}
    if "sizes" in options.parts:
        counts = [count for count in COUNTS if count <= options.most]
        report["sizes"] = {
            case: measures.sizes(case, counts, options.steps, rounds, scratch) for case in CASES
        }
    if "frames" in options.parts:
        report["frames"] = [
            measures.frames(options.frame_grains, threads, rounds, scratch)
            for threads in (cores() - 1, cores())
            if threads
        ]
    if "start-up" in options.parts:
        report["start_up"] = measures.start_up(rounds, scratch)
    if options.json:
        print(json.dumps(report, indent=2))
    else:
        print_report(report)
    if options.plot:
        # Not before, since a child's peak memory starts from its parent's.
        from .plot import draw

        draw(report["sizes"], options.plot)
    return 0


if __name__ == "__main__":
    sys.exit(main())
