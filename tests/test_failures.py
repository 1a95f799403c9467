"""What can go wrong around a run gives its exit status and a plain message, and loses nothing."""

import ctypes
import random
import re
import resource
import shutil
from collections import Counter

import h5py
import pytest
from conftest import BACKENDS, FULL, ROOT, SILT, faults, overrides, report, silt
from runs import BUSY, DEVICES, REFERENCE, assert_same_files, checkpoint_step, contents

SANITIZED = b"__asan_init" in SILT.read_bytes()
DEVICE_CALLS = [
    *(f"clCreate{what}" for what in ("Context", "CommandQueue", "Buffer", "ProgramWithSource")),
    *("clBuildProgram", "clCreateKernel", "clSetKernelArg", "clEnqueueNDRangeKernel"),
    *(f"clEnqueue{what}Buffer" for what in ("Fill", "Map", "Read", "Write")),
    "clEnqueueUnmapMemObject",
]
if not FULL:
    DEVICE_CALLS = [
        "clBuildProgram",
        "clCreateBuffer",
        "clEnqueueMapBuffer",
        "clEnqueueNDRangeKernel",
    ]


def complaint(*arguments, **options):
    """Run a command that must fail with one plain line."""
    message = silt(*arguments, **options).stderr
    lines = [line for line in message.splitlines() if line and not line.startswith("warning: ")]
    assert len(lines) == 1 and lines[0].startswith("silt: "), message
    return lines[0]


def count_calls(command, folder, log):
    silt(*command, folder, env=faults(fault_log=log))
    return Counter(log.read_text().split())


def assert_nothing_is_lost(command, out, whole):
    """What is there is whole and right, and the run goes on from it to the same bytes."""
    for path in out.glob("frame_*"):
        assert path.read_bytes() == (whole / path.name).read_bytes()
    assert not list(out.glob("*.partial"))
    silt(*command, out)
    assert_same_files(out, whole)
    shutil.rmtree(out)


def test_a_disk_that_fills_at_any_write_exits_5(flight, out, tmp_path):
    command = ["run", flight, "-q", "--resume", "--checkpoint-every=1e-9", *REFERENCE, "-o"]
    writes = count_calls(command, tmp_path / "whole", tmp_path / "log")["disk"]
    assert writes > 100
    for nth in [1, writes, *random.Random(1).sample(range(2, writes), 60 if FULL else 3)]:
        message = complaint(*command, out, status=5, env=faults(fault=f"disk:{nth}"))
        assert re.fullmatch(rf"silt: cannot write {out}/\S+: No space left on device", message)
        assert_nothing_is_lost(command, out, tmp_path / "whole")


def test_a_checkpoint_that_does_not_fit_leaves_the_one_before(out):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size - 1000, size - 1000))

    command = ["run", *BUSY, *REFERENCE, "-q", "--resume", "-o", out]
    silt(*command, *overrides("time.steps=100"))
    size = (out / "checkpoint.h5").stat().st_size
    assert "checkpoint.h5: File too large" in complaint(*command, status=5, preexec_fn=limit)
    assert checkpoint_step(out) == 100
    silt(*command)


@pytest.mark.parametrize("name", DEVICE_CALLS)
def test_a_failing_device_call_exits_3(name, flight, out, tmp_path):
    scene = [*BUSY, *overrides("time={steps: 20, frame_every: 8}")] if FULL else [flight]
    command = ["run", *scene, "-q", "--resume", "--checkpoint-every=1e-9", "-o"]
    calls = count_calls(command, tmp_path / "whole", tmp_path / "log")[name]
    draw = random.Random(name)
    some = {1, calls, *(draw.randint(1, calls) for _ in range(3))} if FULL else {(calls + 1) // 2}
    for nth in sorted(some):
        message = complaint(*command, out, status=3, env=faults(fault=f"{name}:{nth}"))
        assert "(OpenCL error -5)" in message
        if out.exists():
            assert_nothing_is_lost(command, out, tmp_path / "whole")


def test_a_read_only_folder_exits_5_and_stays_as_it_is(flight, out):
    def respect_permissions():
        drop_from_bounding_set, override_permissions = 24, 1  # see capabilities(7)
        ctypes.CDLL(None).prctl(drop_from_bounding_set, override_permissions, 0, 0, 0)

    silt("run", flight, "-o", out, *REFERENCE)
    before = contents(out)
    out.chmod(0o555)
    try:
        for where in ([out, "--overwrite"], [out, "--resume"], [out / "inner"]):
            command = ["run", flight, "-q", *overrides("time.steps=20"), *REFERENCE, "-o", *where]
            message = complaint(*command, status=5, preexec_fn=respect_permissions)
            assert str(out) in message and "Permission denied" in message
        assert report("info", out, preexec_fn=respect_permissions)["step"] == 10
    finally:
        out.chmod(0o755)
    assert contents(out) == before


def damages(data, seed, count):
    """Yield the file cut short, with a bit flipped, and with a block of zeros."""
    draw = random.Random(seed)
    yield b""
    for _ in range(count):
        at = draw.randrange(len(data) - 600)
        yield data[:at]
        yield data[:at] + bytes([data[at] ^ 1 << draw.randrange(8)]) + data[at + 1 :]
        if any(data[at : at + 512]):
            yield data[:at] + bytes(512) + data[at + 512 :]


def test_a_damaged_checkpoint_is_refused_and_nothing_is_touched(out):
    command = ["run", *BUSY, *REFERENCE, "-q", "-o", out]
    silt(*command, *overrides("time.steps=60"))
    path = out / "checkpoint.h5"
    whole = path.read_bytes()
    for damaged in [whole[:-1], *damages(whole, 1, 60 if FULL else 3)]:
        path.write_bytes(damaged)
        before = contents(out)
        message = complaint(*command, "--resume", status=2)
        assert re.match(rf"silt: {path} is (damaged|cut short)", message)
        assert "remove it" in message
        assert contents(out) == before
    silt(*command, "--overwrite", *overrides("time.steps=0"))


@pytest.mark.parametrize("reader", [["info"], ["analyze"], ["export", "-q", "-o", "a.ply"]])
def test_a_damaged_frame_is_refused(reader, out, tmp_path):
    silt("run", *BUSY, *REFERENCE, *overrides("time.steps=1"), "-o", out)
    path = out / "frame_000001.h5"
    for damaged in damages(path.read_bytes(), reader[0], 30 if FULL else 1):
        path.write_bytes(damaged)
        message = complaint(*reader, out, status=2, cwd=tmp_path)
        assert re.match(rf"silt: {path} is (damaged|.* cut short)", message)
    silt(*reader, out / "frame_000000.h5", cwd=tmp_path)


def test_newer_edited_and_foreign_checkpoints_are_told_apart(flight, out):
    command = ["run", flight, "-q", "--resume", *REFERENCE, "-o", out]
    silt(*command)
    path = out / "checkpoint.h5"
    assert "is a checkpoint, not a frame" in complaint("analyze", path, status=2)
    with h5py.File(path, "r+") as file:
        file["state/particles/mass"][0] = 5
    assert "cut short or edited" in complaint(*command, status=2)
    with h5py.File(path, "r+") as file:
        file["parameters/silt"].attrs["format_version"] = 2
    assert "checkpoint format version 2, and this silt reads up to 1" in complaint(
        *command, status=2
    )
    shutil.copy(out / "frame_000000.h5", path)
    assert "not a silt checkpoint" in complaint(*command, status=2)


@pytest.mark.parametrize("device", DEVICES)
def test_an_unstable_run_keeps_a_good_state_and_goes_on_as_it_advises(device, out):
    # A calm liquid, until a fast grain is born that this time step cannot follow.
    bullet = "{type: points, at: 1.5, radius: 0.5, points: [{position: [1.7, 1.7, 9], mass: 1}]}"
    scene = overrides(
        "time={dt: 0.005, steps: 400, frame_every: 120}",
        "domain=null",
        "emitters.0.cells=[2, 2, 2]",
        "emitters.0.temperature=0.3",
        f"emitters.1={bullet}",
        "emitters.1.velocity=[0, 0, -150]",
    )
    command = ["run", ROOT / "scenes/lj-liquid.yaml", *scene, *BACKENDS[device], "-o", out]
    message = silt(*command, status=4).stderr
    step = int(re.search(r"unstable at step (\d+): particle \d+ ", message)[1])
    assert 300 < step < 315  # it takes 12 steps to reach the far side
    assert "The likely cause is the time step" in message
    assert checkpoint_step(out) == step - 100
    assert report("info", out)["step"] == 240

    advice = re.search(r"To go on from there, add (.*)", message)[1].split()
    uneven = silt(*command, "--resume", *overrides("time.dt=0.003"), status=2).stderr
    assert "divided by a whole number" in uneven
    silt(*command, *advice)
    frames = [report("info", path) for path in sorted(out.glob("frame*"))]
    assert [frame["time"] for frame in frames] == pytest.approx([0, 0.6, 1.2, 1.8, 2])
    calm, end = (frames[k]["observables"] for k in (0, -1))
    gained = sum(end[key] - calm[key] for key in ("kinetic_energy", "potential_energy"))
    assert gained == pytest.approx(150**2 / 2, rel=0.02)
    rows = (out / "observables.csv").read_text().splitlines()[1:]
    assert [float(row.split(",")[1]) for row in rows] == [frame["time"] for frame in frames]


def advised_count(message):
    return int(re.search(r"about (\d+) would fit", message)[1])


def test_a_scene_too_large_for_the_device_is_refused_before_it_is_packed(out):
    # Packing it would take minutes.
    command = ["run", ROOT / "scenes/mud-large.yaml", "-q", "-o", out]
    small = faults(fault_memory=4_000_000)
    message = complaint(*command, status=3, env=small)
    assert re.search(r"emitters.0: this would emit \d{7,8} particles, too many for", message)
    assert not out.exists()
    # That many pass the exact count as well, and half as many again do not.
    count = advised_count(message)
    for share, cause in ((1, "open a context"), (1.5, "would fit")):
        layer = f"{{type: box, min: [0, 0, 0], max: [0.1, 0.1, 0.02], count: {int(share * count)}}}"
        done = faults(fault_memory=4_000_000, fault="clCreateContext:1")
        assert cause in complaint(*command, *overrides(f"emitters.0={layer}"), status=3, env=done)


@pytest.mark.skipif(SANITIZED, reason="ASan cannot start under a limit on its address space")
def test_a_scene_too_large_for_the_host_says_how_many_fit(out):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    lattice = overrides("emitters.0.cells=[100, 100, 150]")
    command = ["run", ROOT / "scenes/lj-liquid.yaml", *lattice, *REFERENCE, "-q", "-o", out]
    message = complaint(*command, status=3, preexec_fn=limit)
    assert "6000000 particles, too many for the 1.07 GB" in message
    assert (1 << 30) / 600 < advised_count(message) < (1 << 30) / 250
