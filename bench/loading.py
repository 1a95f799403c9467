#!/usr/bin/env python3
"""Time silt check on CSV files of a million and ten million rows, and print a Markdown table."""

import argparse
import json
import random
import resource
import subprocess
import tempfile
import time
from pathlib import Path

BLOCK = 100_000
SCENE = "{silt: 1, time: {dt: 0.001, steps: 1}, emitters: [{type: file, path: grains.csv}]}"


def write_table(path: Path, rows: int, digits: int) -> None:
    """Write blocks of rows that differ only in the whole part of x, which saves formatting."""
    draw = random.Random(1).uniform
    tails = [
        f"{draw(0.1, 0.9):.{digits}g}"[1:]
        + "".join(f",{draw(-10, 10):.{digits}g}" for _ in range(5))
        + f",{draw(0.001, 0.002):.{digits}g}\n"
        for _ in range(BLOCK)
    ]
    with path.open("w") as file:
        file.write("x,y,z,vx,vy,vz,radius\n")
        for first in range(0, rows, BLOCK):
            whole = str(first // BLOCK)
            file.write(whole + whole.join(tails[: rows - first]))


def time_check(silt: Path, scene: Path, rows: int) -> tuple[float, float]:
    """Return the seconds on the clock, and of CPU time."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    report = subprocess.run([silt, "check", scene, "--json"], stdout=subprocess.PIPE, check=True)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if json.loads(report.stdout)["particles"] != rows:
        raise SystemExit(f"silt did not read {rows} particles")
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    """Print a row of a table for each size."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="*", default=[1_000_000, 10_000_000])
    parser.add_argument("--silt", type=Path, default=Path(__file__).parent.parent / "build/silt")
    parser.add_argument("--digits", type=int, default=17, help="of each number; 17 is a double's")
    parser.add_argument("--repeats", type=int, default=3, help="the median is shown")
    options = parser.parse_args()
    print("| rows | MB | seconds | CPU seconds |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        scene, table = Path(folder, "scene.yaml"), Path(folder, "grains.csv")
        scene.write_text(SCENE)
        for rows in options.rows:
            write_table(table, rows, options.digits)
            times = sorted(time_check(options.silt, scene, rows) for _ in range(options.repeats))
            wall, cpu = times[len(times) // 2]
            print(f"| {rows:,} | {table.stat().st_size / 1e6:.0f} | {wall:.2f} | {cpu:.2f} |")


if __name__ == "__main__":
    main()
