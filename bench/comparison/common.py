"""What the programs under comparison share: the starting state, the result, and running them."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
WARMUP = 100


@dataclass(frozen=True)
class Case:
    """A benchmark case at step 0, as silt made it. Its law is the textbook one with a well of 1."""

    name: str
    dt: float
    cutoff: float
    edges: NDArray[np.float64]
    position: NDArray[np.float64]
    velocity: NDArray[np.float64]
    sigma: NDArray[np.float64]
    mass: NDArray[np.float64]


@dataclass(frozen=True)
class Result:
    """One timed run. The pair energies are per particle, at step 0 and after the warm-up."""

    rate: float
    energies: tuple[float, float]
    version: str


def cores() -> int:
    """Return how many cores this process and its children may use."""
    return len(os.sched_getaffinity(0))


def run(command: list[str | Path], folder: Path, answers: str = "", **environment: str) -> str:
    """Run a program and return its output, or exit with that output if it fails."""
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | environment,
        input=answers,
        capture_output=True,
        text=True,
    )
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stdout[-2000:]}\n{done.stderr[-2000:]}")
    return done.stdout


def install(name: str, package: str) -> Path:
    """Install a conda-forge package in an environment of its own, and return its bin folder."""
    prefix = ROOT / "build" / "peers" / name
    if not (prefix / "installed").exists():
        manager = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
        if manager is None:
            sys.exit(f"Installing {name} needs micromamba, mamba or conda on the PATH.")
        print(f"Installing {package} in {prefix}", file=sys.stderr)
        shutil.rmtree(prefix, ignore_errors=True)
        channel = ["--override-channels", "-c", "conda-forge"]
        run([manager, "create", "-y", "-q", "-p", prefix, *channel, package], ROOT)
        (prefix / "installed").touch()
    return prefix / "bin"
