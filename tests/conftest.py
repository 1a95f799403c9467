"""What the Python tests share: the command, and small scenes."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SILT = Path(os.environ.get("SILT", ROOT / "build" / "silt"))
FULL = "SILT_TEST_FULL" in os.environ
SELF_TEST = ROOT / "host" / "cli" / "self_test.yaml"
TOOLKIT_TEST = SELF_TEST.with_name("self_test_toolkit.yaml")

BACKENDS = {
    "reference": ["--device", "reference"],
    "cpu": ["--kernels", "cpu"],
    "gpu": ["--kernels", "gpu"],
}

# Two grains fly through a periodic box, and a third is born on the way.
FLIGHT = """\
silt: 1
time: {dt: 0.25, steps: 10, frame_every: 4}
gravity: [0, 0, -2]
domain: {min: [-1, 0, 0], max: [3, 5, 6], periodic: [x, y]}
materials: {sand: {}, clay: {water: {max: 2}}}
emitters:
  - type: points
    material: sand
    radius: 0.125
    mass: 2
    points:
      - {position: [0, 1, 5], velocity: [3, 0, 0]}
      - {position: [1, 2, 4], orient: [0, 1, 0, 0]}
  - {type: points, material: clay, at: 1.5, mass: 1, water: 1.5, radius: 0.75,
     points: [{position: [2, 2, 2]}]}
"""


def silt(*arguments, status=0, wrapper=(), env=None, **options):
    done = subprocess.run(
        [*wrapper, SILT, *map(str, arguments)],
        capture_output=True,
        text=True,
        env=os.environ | (env or {}),
        timeout=300,
        **options,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def report(*arguments, **options):
    return json.loads(silt(*arguments, "--json", **options).stdout)


def overrides(*settings):
    return [word for setting in settings for word in ("--set", setting)]


@pytest.fixture(params=BACKENDS)
def backend(request):
    return BACKENDS[request.param]


@pytest.fixture
def flight(tmp_path):
    path = tmp_path / "flight.yaml"
    path.write_text(FLIGHT)
    return path


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"
