"""Runs a resized case with `silt run`, and times it from outside by the files that it writes."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from comparison.common import ROOT

POLL_SECONDS = 0.01
GRAINS_PER_AREA = 7.8  # of mud-wet's layer
LEAST_SIDE = 6  # a periodic box must hold two pair ranges
LEAST_CELLS = 4


@dataclass(frozen=True)
class Run:
    """What one run took."""

    particles: int
    seconds: float
    setup_seconds: float
    peak_bytes: int
    rows: dict[int, float]  # when each step's row of observables was written, if that was seen

    def between(self, first: int, last: int) -> float:
        """Return the seconds from one step's row to another's."""
        if first not in self.rows or last not in self.rows:
            sys.exit(f"{self.particles} particles are too few to time; ask for more, or more steps")
        return self.rows[last] - self.rows[first]


def resized(case: str, particles: float) -> list[str]:
    """Return the settings that give a case about this many particles."""
    if case == "lj-liquid":
        cells = max(round((particles / 4) ** (1 / 3)), LEAST_CELLS)
        return [f"emitters.0.cells={[cells] * 3}"]
    side = max(round((particles / GRAINS_PER_AREA) ** 0.5), LEAST_SIDE)
    return [f"{key}.{axis}={side}" for key in ("domain.max", "emitters.0.max") for axis in (0, 1)]


def last_row(table: Path) -> tuple[list[str], float]:
    """Return a table's last row and its time, or no row if it has none or is just growing."""
    if not table.exists():
        return [], 0
    before = table.stat()
    lines = table.read_bytes().decode().splitlines(keepends=True)
    whole = len(lines) > 1 and sum(map(len, lines)) == before.st_size
    return lines[-1].split(",") if whole else [], before.st_mtime


def run(case: str, settings: list[str], threads: int, scratch: Path, **environment: str) -> Run:
    """Run a case on so many of the CPU driver's threads. Its files are then removed."""
    environment |= {"POCL_MAX_PTHREAD_COUNT": str(threads), "POCL_CPU_MAX_CU_COUNT": str(threads)}
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        table = Path(folder, "observables.csv")
        command: list[str | Path] = [ROOT / "build/silt", "run", ROOT / f"bench/cases/{case}.yaml"]
        command += ["-o", folder, "--quiet", "--device", "cpu"]
        command += [word for setting in settings for word in ("--set", setting)]
        rows: dict[int, float] = {}
        start = time.time()
        with subprocess.Popen(command, env=os.environ | environment) as child:
            ended = 0
            while not ended:
                time.sleep(POLL_SECONDS)
                ended, status, usage = os.wait4(child.pid, os.WNOHANG)
                row, written = last_row(table)
                if row:
                    rows.setdefault(int(row[0]), written)
            seconds = time.time() - start
            child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            sys.exit(f"silt failed on {case} with {' '.join(settings)}")
        # The scene is written once the first forces have been found.
        setup = Path(folder, "scene.yaml").stat().st_mtime - start
        return Run(int(row[2]), seconds, setup, 1024 * usage.ru_maxrss, rows)
