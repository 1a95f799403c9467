"""silt among OpenCL drivers: the cache of kernels, work-groups, and hidden libraries."""

import os
import pty
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import DRIVERS, RUSTICL, SILT, faults, mock_driver, report, silt
from runs import assert_same_files, contents

NOTICE = "compiling kernels for this device and kind of scene"
PUSHED = """\
silt: 1
time: {dt: 0.25, steps: 4}
emitters: [{type: points, radius: 0.1, mass: 1, points: [{position: [0, 0, 0]}]}]
forces:
  - type: custom
    code: |
      %s
"""


@pytest.fixture
def scene(tmp_path):
    path = tmp_path / "scene.yaml"
    path.write_text(PUSHED % "force.x = 2;")
    return path


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "a cache"


@pytest.fixture
def run(scene, cache, tmp_path):
    """Run on rusticl, and count the programs made from source and from binaries."""

    def run(name, *arguments, status=0, **settings):
        log = tmp_path / f"{name}.log"
        env = RUSTICL | faults(**{"kernel_cache": cache, "fault_log": log} | settings)
        command = ["run", scene, "-o", tmp_path / name, "--allow-code", "--kernels=gpu"]
        said = silt(*command, *arguments, status=status, env=env).stderr
        calls = Counter(log.read_text().split())
        compiled = calls["clCreateProgramWithSource"]
        assert said.count(NOTICE) == (compiled > 0 and "-q" not in arguments)
        return compiled, calls["clCreateProgramWithBinary"]

    return run


def reach(folder):
    return report("info", folder)["max"][0]


def test_cached_kernels_give_the_same_bytes_and_are_rebuilt_when_they_must_be(
    run, scene, cache, tmp_path
):
    with ThreadPoolExecutor() as pool:
        programs = sum(max(pool.map(run, ["first", "rival"])))
    assert len(contents(cache)) == programs > 2
    assert run("warm") == (0, programs)

    # One entry is damaged, and the driver refuses another.
    next(cache.iterdir()).write_bytes(b"silt cache 1")
    assert run("mended", "-q", fault="clCreateProgramWithBinary:1") == (2, programs - 1)
    for name in ("rival", "warm", "mended"):
        assert_same_files(tmp_path / name, tmp_path / "first")

    # New code for one program, and a new switch for another.
    # x = a t² / 2, and by Euler a t (t + dt) / 2.
    scene.write_text(PUSHED % "force.x = 6;")
    assert run("edited", "--set=integrator=euler") == (2, programs - 2)
    assert [reach(tmp_path / name) for name in ("warm", "edited")] == pytest.approx([1, 3.75])

    # The key would miss a change to a file that the code includes.
    (tmp_path / "push.h").write_text("force.x = 4;\n")
    scene.write_text(PUSHED % f'#include "{tmp_path}/push.h"')
    assert run("included", fault="clEnqueueNDRangeKernel:1", status=3) == (1, programs - 1)
    assert len(contents(cache)) == programs + 2
    first_only = {"fault": "clCreateKernelsInProgram:1", "status": 3}
    assert run("upgraded", fault_version="99", **first_only) == (1, 0)
    assert run("unwritable", kernel_cache=scene / "cache", **first_only) == (1, 0)


def test_pocl_keeps_its_own_cache_and_a_terminal_shows_it_compiling(scene, cache, out):
    env = {"SILT_KERNEL_CACHE": str(cache), "OCL_ICD_VENDORS": "pocl.icd"}
    ours, theirs = pty.openpty()
    command = [SILT, "run", scene, "-o", out, "--allow-code"]
    subprocess.run(command, stderr=theirs, stdout=theirs, env=os.environ | env, check=True)
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    assert f"\r{NOTICE}: part 2" in shown
    entries = contents(cache)
    assert entries
    assert all(entry.endswith(b"\n\0") for entry in entries.values())  # a key, and no binary


# Enough grains for a prefix sum in two parts, within open sides, and they fill no group exactly.
CRYSTAL = """\
silt: 1
time: {dt: 0.001, steps: 1}
pair: {cutoff: 1.2}
materials: {m: {epsilon: 1}}
emitters: [{type: lattice, cells: [13, 11, 11], radius: 0.5, mass: 1, temperature: 1}]
"""


def test_work_groups_suit_the_device_and_change_no_bit(scene, tmp_path):
    def sizes(name, device_limit=1024, **settings):
        log = tmp_path / f"{name}.log"
        env = faults(kernel_cache="", fault_launches=log, **settings)
        env |= {"OCL_ICD_VENDORS": "pocl.icd", "POCL_MAX_WORK_GROUP_SIZE": str(device_limit)}
        silt("run", scene, "-o", tmp_path / name, "--kernels=gpu", env=env)
        return {int(size) for size in log.read_text().split()[1::2]}

    scene.write_text(CRYSTAL)
    assert sizes("usual") == {128}
    assert sizes("small kernels", fault_group=3, fault_multiple=64) == {2}
    assert sizes("small device", device_limit=3) == {2}
    frames = [path.read_bytes() for path in tmp_path.glob("*/frame_000001.h5")]
    assert frames == [frames[0]] * 3
    scene.write_text(CRYSTAL.replace("epsilon: 1", ""))  # which has little to compile
    assert sizes("wide", fault_multiple=256) == {256}


@pytest.mark.parametrize("vendor", DRIVERS)
def test_the_advice_for_an_unregistered_driver_works_as_it_is_printed(vendor, tmp_path):
    library, env = mock_driver(tmp_path, vendor)
    message = silt("devices", status=3, env=env).stderr
    advice = message.split(f"{vendor}'s OpenCL library is not registered")[1].splitlines()
    assert advice[0].endswith(f": {library}")
    script = "\n".join([*advice[2:5], 'exec "$0" "$@"'])
    result = report("devices", wrapper=["sh", "-ec", script], env=env | {"HOME": str(tmp_path)})
    assert len(result["devices"]) == 1
    assert {"vendor": vendor, "library": str(library), "registered": True} in result["drivers"]


def test_a_cpu_device_does_not_hide_an_unregistered_gpu(flight, out, tmp_path):
    library, env = mock_driver(tmp_path, "NVIDIA")
    env["OCL_ICD_VENDORS"] = "pocl.icd"
    advice = f"NVIDIA's OpenCL library is not registered with the loader: {library}\n"
    assert advice in silt("devices", env=env).stderr
    assert advice in report("devices", env=env)["drivers"][0]["advice"]
    assert advice in silt("run", flight, "-o", out, "--device=gpu", status=3, env=env).stderr
    library.unlink()
    library.touch()
    assert str(library) not in silt("devices", env=env).stderr


@pytest.mark.parametrize("way", ["folder", "file", "library"])
def test_a_registered_driver_with_no_gpu_gets_other_advice(way, flight, out, tmp_path):
    library, env = mock_driver(tmp_path, "NVIDIA")
    entry = tmp_path / "none/any.icd"
    entry.write_text(f"{library.name}\n")
    env["OCL_ICD_VENDORS"] = str({"folder": entry.parent, "file": entry, "library": library}[way])
    message = silt("run", flight, "-o", out, "--device=gpu", status=3, env=env).stderr
    assert f"NVIDIA's OpenCL library is registered ({library}), but gives no device" in message
