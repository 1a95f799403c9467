"""The three measurements: of size, of frames and of start-up."""

import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from comparison.common import cores

from .runs import resized, run

FRAME_EVERY = 100
TIMED_FRAMES = 3
MOST_REPEATED = 3e5  # a larger size takes long enough to be run once


def timed(steps: int) -> list[str]:
    """Return the settings for a warm-up of so many steps, a row, and as many steps again."""
    return [f"time.steps={2 * steps}", f"output.observables_every={steps}"]


def sizes(case: str, counts: list[float], steps: int, rounds: int, scratch: Path) -> list[Any]:
    """Measure whole runs, each with a frame at both ends and a checkpoint."""
    small = resized(case, 0) + timed(steps)
    run(case, small, cores(), scratch)  # so that no compiler runs in the others
    empty = run(case, small, cores(), scratch).peak_bytes
    results = []
    for count in counts:
        print(f"{case}: {count:.0e} particles", file=sys.stderr)
        runs = [
            run(case, resized(case, count) + timed(steps), cores(), scratch)
            for _ in range(rounds if count <= MOST_REPEATED else 1)
        ]
        particles = runs[0].particles
        seconds = median(one.between(steps, 2 * steps) for one in runs)
        peak = max(one.peak_bytes for one in runs)
        results.append(
            {
                "particles": particles,
                "setup_seconds": median(one.setup_seconds for one in runs),
                "ns_per_particle_step": 1e9 * seconds / (steps * particles),
                "peak_bytes": peak,
                "bytes_per_particle": (peak - empty) / particles,
            }
        )
    return results


def frames(count: float, threads: int, rounds: int, scratch: Path) -> dict[str, Any]:
    """Alternate runs of mud-wet with and without frames, and return what the frames add."""
    steps = TIMED_FRAMES * FRAME_EVERY
    settings = resized("mud-wet", count) + timed(steps)
    shares = []
    for number in range(rounds):
        print(f"frames, {threads} stepping: round {number + 1} of {rounds}", file=sys.stderr)
        runs = {
            every: run("mud-wet", [*settings, f"time.frame_every={every}"], threads, scratch)
            for every in sorted((FRAME_EVERY, 2 * steps), reverse=number % 2 == 1)
        }
        framed, bare = (runs[every].between(steps, 2 * steps) for every in sorted(runs))
        shares.append(1 - bare / framed)
    return {
        "particles": runs[FRAME_EVERY].particles,
        "stepping_cores": threads,
        "spare_cores": cores() - threads,
        "share": median(shares),
        "shares": shares,
    }


def start_up(rounds: int, scratch: Path) -> dict[str, float]:
    """Time the whole of a one-step run of a few hundred grains, from empty caches and full ones."""
    print("start-up", file=sys.stderr)
    settings = [*resized("mud-wet", 0), "time.steps=1"]
    with tempfile.TemporaryDirectory(dir=scratch) as caches:
        homes = dict.fromkeys(("XDG_CACHE_HOME", "POCL_CACHE_DIR", "SILT_KERNEL_CACHE"), caches)
        first, *later = (
            run("mud-wet", settings, cores(), scratch, **homes) for _ in range(1 + rounds)
        )
    return {
        "particles": first.particles,
        "first_seconds": first.seconds,
        "cached_seconds": median(one.seconds for one in later),
    }
