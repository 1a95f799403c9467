#!/usr/bin/env python3
"""Time silt render and silt export --mesh on a million grains, and print a Markdown table."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent

# Random packings: one with the least surface, and one four grains thick, with a great deal.
SHAPES = {
    "wet ball": "type: sphere, center: [0, 0, 123], diameter: 246, water: 1.25",
    "dry layer": "type: box, min: [0, 0, 0], max: [1012, 1012, 8], water: 1",
}
TASKS = {
    "render, 1920 x 1080": ["render", "picture.png", "--size", "1920x1080"],
    "the same, --surface": ["render", "picture.png", "--size", "1920x1080", "--surface"],
    "mesh, to PLY": ["export", "mesh.ply", "--mesh"],
}


def measure(command: list[str]) -> tuple[Any, list[str]]:
    """Return a command's JSON report, and its wall time, processor time and peak memory."""
    start = time.perf_counter()
    with subprocess.Popen([*command, "--json"], stdout=subprocess.PIPE) as child:
        assert child.stdout
        printed = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    times = [time.perf_counter() - start, usage.ru_utime + usage.ru_stime]
    return json.loads(printed), [*(f"{t:.1f}" for t in times), f"{usage.ru_maxrss * 1024e-9:.2f}"]


def pack(silt: str, name: str) -> Path:
    """Return the folder of a case's frame, which is made once and kept."""
    folder = ROOT / "build" / "bench-pictures" / name.replace(" ", "-")
    if not (folder / "frame_000000.h5").exists():
        print(f"packing the {name}", file=sys.stderr)
        folder.parent.mkdir(parents=True, exist_ok=True)
        scene = folder.with_suffix(".yaml")
        scene.write_text(
            "silt: 1\ntime: {dt: 0.001, steps: 0}\nmaterials: {mud: {water: {max: 1.25}}}\n"
            f"emitters: [{{{SHAPES[name]}, material: mud, radius: [0.8, 1.2]}}]\n"
            "colliders: [{type: plane}]\n"
        )
        options = ["--device", "reference", "--overwrite", "--quiet"]
        subprocess.run([silt, "run", str(scene), "-o", str(folder), *options], check=True)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", type=Path, help="runs or frames to time instead")
    parser.add_argument("--silt", default=str(ROOT / "build" / "silt"), help="the command")
    parser.add_argument("--cores", type=int, default=2, help="how many to use (default 2)")
    arguments = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: arguments.cores])
    cases = {str(run): run for run in arguments.runs}
    cases = cases or {name: pack(arguments.silt, name) for name in SHAPES}

    print("| case | grains | task | seconds | processor seconds | peak memory, GB | triangles |")
    print("|---|---|---|---|---|---|---|")
    for name, run in cases.items():
        grains = measure([arguments.silt, "info", str(run)])[0]["particles"]
        for task, (verb, output, *options) in TASKS.items():
            with tempfile.TemporaryDirectory() as folder:
                command = [arguments.silt, verb, str(run), "-o", f"{folder}/{output}", "--quiet"]
                facts, costs = measure(command + options)
            triangles = f"{facts['contents'][0]['triangles']:,}" if "contents" in facts else ""
            row = [name, f"{grains:,}", task, *costs, triangles]
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
