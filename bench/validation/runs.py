"""Runs silt and measures the result."""

import json
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py

ROOT = Path(__file__).resolve().parents[2]
SILT = os.environ.get("SILT", str(ROOT / "build" / "silt"))


def silt(*arguments: str | Path) -> str:
    """Return the command's output, or raise with its messages."""
    done = subprocess.run([SILT, *arguments], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return done.stdout


@dataclass(frozen=True)
class Run:
    """A folder that each simulation replaces."""

    folder: Path
    options: Sequence[str] = ()

    def simulate(self, scene: Path, settings: dict[str, Any]) -> None:
        """Run a scene with some of its keys set."""
        pairs = [f"{key}={json.dumps(value)}" for key, value in settings.items()]
        overrides = [word for pair in pairs for word in ("--set", pair)]
        silt("run", scene, "-o", self.folder, "--overwrite", "--quiet", *overrides, *self.options)

    def analyze(self, frame: int = -1) -> Any:
        """Return the report of `silt analyze`."""
        return json.loads(silt("analyze", self.folder, f"--frame={frame}", "--json"))

    def field(self, name: str, frame: int = -1) -> Any:
        """Return a particle field."""
        with h5py.File(sorted(self.folder.glob("frame_*.h5"))[frame]) as file:
            return file[f"particles/all/{name}/value"][0]
