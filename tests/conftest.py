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

# silt, PoCL and Mesa keep compiled kernels here, and not among the user's.
os.environ["XDG_CACHE_HOME"] = str(ROOT / "build" / "cache")
os.environ.pop("SILT_KERNEL_CACHE", None)

RUSTICL = {"OCL_ICD_VENDORS": "rusticl.icd", "RUSTICL_ENABLE": "llvmpipe", "LP_CL": "1"}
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


def faults(**settings):
    """Return the environment in which tests/faults.c acts. A cached program would dodge some."""
    asan = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    env = {"LD_PRELOAD": str(SILT.parent / "tests/faults.so"), "ASAN_OPTIONS": asan}
    settings = {"kernel_cache": "off"} | settings
    return env | {f"SILT_{name.upper()}": str(value) for name, value in settings.items()}


DRIVERS = {
    "NVIDIA": "libnvidia-opencl.so.1",
    "AMD": "libamdocl64.so",
    "Intel": "intel-opencl/libigdrcl.so",
}


def mock_driver(folder, vendor):
    """Put PoCL under a vendor's name, and return an environment with no driver registered."""
    library = folder / "it's [a] driver" / DRIVERS[vendor]
    library.parent.mkdir(parents=True)
    link = ["gcc", "-shared", "-Wl,--no-as-needed", "-l:libpocl.so.2", "-o", library]
    subprocess.run(link, check=True)
    (folder / "none").mkdir()
    search = f"/nowhere::{folder}/it's [a] driver"
    return library, {"LD_LIBRARY_PATH": search, "OCL_ICD_VENDORS": str(folder / "none")}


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
