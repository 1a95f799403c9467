"""Checkpoints: a run that is stopped, killed or lengthened ends as the unbroken one does."""

import fcntl
import random
import shutil
import signal
import time
from contextlib import ExitStack
from itertools import permutations

import h5py
import numpy as np
import pytest
from conftest import BACKENDS, FULL, ROOT, overrides, report, silt
from runs import (
    BUSY,
    DEVICES,
    REFERENCE,
    assert_same_files,
    assert_same_run,
    checkpoint_step,
    contents,
    datasets,
    launch,
    wait_for,
)

ENDLESS = overrides("time={dt: 0.001, steps: 1e12}", "gravity=null")

# Coarser grains, so that each shipped scene runs to its end in a moment. One that is small already
# needs no line.
SCALED = {
    "attractors": "emitters.1.rate=20",
    "drag-shapes": "emitters.0.rate=2 emitters.1.rate=2 emitters.2.count=2 emitters.2.rows=4",
    "fountain": "emitters.0.rate=200",
    "glued-wall": "pieces.0.cells=6 pieces.0.grain_radius=0.06 pieces.1.grain_radius=0.05",
    "lj-liquid": "emitters.0.cells=[4,4,4]",
    "mud-curl": "emitters.0.radius=[0.0018,0.0022] emitters.0.diameter=0.02 "
    "emitters.1.radius=[0.0018,0.0022] emitters.1.diameter=0.02",
    "mud-drop": "emitters.0.grain_radius=[0.02,0.024] emitters.0.drops=3",
    "mud-flat": "emitters.0.grain_radius=[0.0025,0.003] emitters.0.max=[-0.06,-0.05,0.009]",
    "mud-large": "emitters.0.grain_radius=[0.004,0.005] emitters.0.max=[0.07,0.07,0.0186] "
    "domain.max=[0.07,0.07,0.1]",
    "mud-layers": "emitters.0.grain_radius=[0.005,0.006] emitters.0.diameter=0.08 "
    "emitters.1.grain_radius=[0.009,0.011]",
    "mud-rock": "emitters.0.grain_radius=[0.013,0.017]",
    "orbits": "emitters.1.count=20 emitters.2.count=20 emitters.3.rate=10",
    "mud-to-rubble": "emitters.0.grain_radius=[0.007,0.009] fracture.cells=4",
    "rocks-in-mud": "emitters.0.radius=[0.008,0.01]",
    "slump": "emitters.0.grain_radius=[0.007,0.009]",
}
MOST_PARTICLE_STEPS = 3e7

# Streams that outgrow their slots, deaths, a field with a memory, and links.
TOOLKIT = """\
silt: 1
time: {dt: 0.002, steps: 400, frame_every: 150}
gravity: [0, 0, -2]
materials: {sand: {epsilon: 0.01, damping: 0.1}}
emitters:
  - {type: chain, from: [3, 0, 1], to: [5, 0, 1], count: 5, radius: 0.1, mass: 1,
     spring: {stiffness: 400}, pin: [first]}
  - {type: points, rate: 200, velocity_spread: 4, radius: 0.04, mass: 1, life: [0.2, 0.6],
     group: spray, points: [{position: [0.5, 0, 0.6]}, {position: [0, 1, 1]}]}
forces:
  - {type: wind, velocity: [2, 0, 0], turbulence: 1, airresist: 0.5}
  - {type: orbit, group: spray, center: [0, 0, 0], mass: 3, max_speed: 2}
  - {type: kill, region: {type: plane, point: [0, 0, 0.1]}}
"""


def break_and_resume(scene, steps, stops, folder):
    for stop in stops:
        silt("run", *scene, "-o", folder, "--resume", *overrides(f"time.steps={stop}"))
        assert checkpoint_step(folder) == stop
    assert "bit for bit" not in silt("run", *scene, "-o", folder, "--resume").stderr
    assert checkpoint_step(folder) == steps


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("scenes/*.yaml")))
def test_a_shipped_scene_stopped_at_any_steps_ends_as_the_unbroken_run(name, device, tmp_path):
    scene = [ROOT / f"scenes/{name}.yaml", *overrides(*SCALED.get(name, "").split())]
    plan = report("check", *scene)
    steps = int(plan["steps"])
    assert 0 < plan["particles"] * steps < MOST_PARTICLE_STEPS, "give it a line in SCALED"
    steps = steps if FULL else min(steps, 1500)
    # A few frames, each of which costs more than the steps before it.
    every = f"time.frame_every={steps // 5 + 1}"
    scene += [
        *overrides(f"time.dt={plan['dt']!r}", f"time.steps={steps}", every),
        *BACKENDS[device],
    ]
    silt("run", *scene, "-o", tmp_path / "whole")
    draw = random.Random(name + device)
    stops = sorted(draw.sample(range(steps), 3))
    break_and_resume(scene, steps, stops, tmp_path / "broken")
    assert_same_run(tmp_path / "broken", tmp_path / "whole")


def test_a_stop_at_or_beside_any_event_changes_nothing(backend, tmp_path):
    silt("run", *BUSY, *backend, "-o", tmp_path / "whole")
    last = report("info", tmp_path / "whole")["observables"]
    assert min(last["bond_count"], last["removed_count"]) > 0
    dt = report("check", *BUSY)["dt"]
    events = [int(np.ceil(time / dt)) for time in (0.02, 0.03, 0.05)] + [20, 50]
    stops = sorted({0, *(step + k for step in events for k in (-1, 0, 1))})
    if not FULL:
        stops = [0, *sorted(events)] if backend == REFERENCE else [events[1], 51]
    break_and_resume([*BUSY, *backend], 240, stops, tmp_path / "broken")
    assert_same_run(tmp_path / "broken", tmp_path / "whole")


@pytest.mark.parametrize("device", DEVICES)
def test_streams_fields_and_links_go_on_as_they_would_have(device, tmp_path):
    (tmp_path / "toolkit.yaml").write_text(TOOLKIT)
    scene = [tmp_path / "toolkit.yaml", *BACKENDS[device]]
    silt("run", *scene, "-o", tmp_path / "whole")
    last = report("info", tmp_path / "whole")["observables"]
    assert min(last["removed_by_age"], last["removed_by_region"], last["removed_by_blocking"]) > 0
    break_and_resume(scene, 400, [1, 64, 150, 333], tmp_path / "broken")
    assert_same_run(tmp_path / "broken", tmp_path / "whole")


@pytest.mark.parametrize("device", DEVICES)
def test_checkpoints_and_the_frame_rate_change_nothing(device, tmp_path):
    backend = BACKENDS[device]
    silt("run", *BUSY, *backend, "-o", tmp_path / "plain")
    silt("run", *BUSY, *backend, "-o", tmp_path / "saved", "--checkpoint-every", "0.002")
    assert_same_files(tmp_path / "saved", tmp_path / "plain")
    silt("run", *BUSY, *backend, "-o", tmp_path / "dense", *overrides("time.frame_every=17"))
    dense, plain = (datasets(max((tmp_path / name).glob("frame*"))) for name in ("dense", "plain"))
    assert dense == plain


@pytest.mark.parametrize("device", DEVICES)
def test_a_run_killed_at_random_moments_ends_in_the_same_bytes(device, tmp_path):
    backend = BACKENDS[device]
    scene = [*BUSY, *backend, *overrides("time={steps: 600, frame_every: 40}")]
    command = ["run", *scene, "--resume", "--checkpoint-every", "0.01", "-o"]
    whole, out = tmp_path / "whole", tmp_path / "killed"
    with launch(*command, whole) as process:
        wait_for(whole / "scene.yaml", process)
        start = time.monotonic()
        assert process.wait() == 0
    length = time.monotonic() - start
    draw = random.Random(device)
    kills = 0
    while kills < (34 if FULL else 4):
        with launch(*command, out) as process:
            while "particles at" not in process.stderr.readline():
                assert process.poll() is None
            time.sleep(draw.uniform(0, length / 3))
            process.kill()
        assert process.returncode in (0, -signal.SIGKILL)
        kills += process.returncode != 0
        for path in out.glob("frame_*.h5"):
            assert path.read_bytes() == (whole / path.name).read_bytes()
        if process.returncode == 0:
            assert_same_files(out, whole)
            shutil.rmtree(out)
    silt(*command, out)
    assert_same_files(out, whole)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_a_checkpoint_even_if_it_comes_twice(number, flight, out, tmp_path):
    with launch("run", flight, "-o", out, *ENDLESS, *REFERENCE) as process:
        wait_for(out / "frame_000000.h5", process)
        process.send_signal(number)
        time.sleep(0.001)
        process.send_signal(number)  # as `timeout` does
        message = process.communicate(timeout=60)[1]
    assert process.returncode == 128 + number
    step = checkpoint_step(out)
    assert f"stopped at step {step}\n" in message
    assert "--resume" in message
    scene = [flight, *ENDLESS, *REFERENCE, *overrides(f"time.steps={step + 9}")]
    silt("run", *scene, "-o", out, "--resume")
    silt("run", *scene, "-o", tmp_path / "whole")
    assert_same_run(out, tmp_path / "whole")


def test_sigusr1_writes_a_checkpoint_and_goes_on_and_a_second_run_is_kept_out(flight, out):
    command = ["run", flight, "-o", out, *ENDLESS, *REFERENCE]
    with launch(*command) as process:
        try:
            wait_for(out / "frame_000000.h5", process)
            assert not (out / "checkpoint.h5").exists()
            process.send_signal(signal.SIGUSR1)
            wait_for(out / "checkpoint.h5", process)
            first = checkpoint_step(out)
            for flags in ([], ["--overwrite"], ["--resume"]):
                assert "in use by another run" in silt(*command, *flags, status=2).stderr
        finally:
            process.terminate()
    assert process.returncode == 128 + signal.SIGTERM
    assert checkpoint_step(out) > first


@pytest.mark.parametrize("device", DEVICES)
def test_the_wall_time_limit_stops_with_a_checkpoint(device, tmp_path):
    backend = BACKENDS[device]
    command = ["run", *BUSY, *backend, "--resume", "-o", tmp_path / "broken"]
    for step, limit in enumerate(["1e-6", "0.000001m", "0:00:00.0001"], 1):
        silt(*command, "--max-wall-time", limit, status=128 + signal.SIGALRM)
        assert checkpoint_step(tmp_path / "broken") == step
        assert report("info", tmp_path / "broken")["frames"] == 2
    silt(*command, "--max-wall-time", "2d")
    silt("run", *BUSY, *backend, "-o", tmp_path / "whole")
    assert_same_files(tmp_path / "broken", tmp_path / "whole")


@pytest.mark.parametrize("text", ["0", "-5", "soon", "5x", "1:2:3:4", "1:30m", "1:", ".", "1e999"])
def test_a_time_that_cannot_be_read_is_refused(text, flight, out):
    message = silt("run", flight, "-o", out, f"--max-wall-time={text}", status=2).stderr
    assert f"not '{text}'" in message
    assert not out.exists()


def test_resuming_a_finished_run_changes_nothing_even_on_another_device(out):
    silt("run", *BUSY, "-o", out, *REFERENCE)
    before = contents(out)
    for device in (REFERENCE, BACKENDS["cpu"]):
        assert "finished already" in silt("run", *BUSY, "-o", out, "--resume", *device).stdout
        assert contents(out) == before
    shorter = overrides("time.steps=100")
    message = silt("run", *BUSY, "-o", out, "--resume", *shorter, *REFERENCE, status=2).stderr
    assert "at step 240 already" in message
    assert "not both" in silt("run", *BUSY, "-o", out, "--resume", "--overwrite", status=2).stderr
    assert contents(out) == before


@pytest.mark.parametrize(
    ("first", "second"),
    list(permutations(BACKENDS, 2)) if FULL else [("reference", "gpu"), ("cpu", "reference")],
)
def test_a_run_goes_on_on_another_device(first, second, tmp_path):
    def state(name):
        with h5py.File(tmp_path / name / "checkpoint.h5") as file:
            found = {key: file["state/particles"][key][()] for key in ("id", "position", "water")}
            return found | {"bonds": file["state/bonds/rows"][()]}

    until = overrides("time.steps=110")
    silt("run", *BUSY, *until, *BACKENDS[first], "-o", tmp_path / "whole")
    silt("run", *BUSY, *overrides("time.steps=90"), *BACKENDS[first], "-o", tmp_path / "moved")
    start = state("moved")
    done = silt("run", *BUSY, *until, *BACKENDS[second], "-o", tmp_path / "moved", "--resume")
    assert "not bit for bit" in done.stderr
    whole, moved = state("whole"), state("moved")
    assert np.array_equal(moved["id"], whole["id"])
    assert np.array_equal(moved["bonds"], whole["bonds"])
    assert np.allclose(moved["water"], whole["water"], rtol=1e-6, atol=0)
    # The tolerance of `silt verify`, on the move in these 20 steps.
    move = whole["position"] - start["position"][np.isin(start["id"].ravel(), whole["id"])]
    assert np.linalg.norm(moved["position"] - whole["position"]) < 1e-3 * np.linalg.norm(move)
    assert report("info", tmp_path / "moved")["frames"] == 4


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("gravity=[0, 0, -2]", "gravity.2 was -1, and is now -2"),
        ("seed=1", "seed was 0, and is now 1"),
        ("time.dt=0.0001", "time.dt was"),
        ("materials.mud.bonds.break_strain=0.03", "materials.mud.bonds.break_strain was 0.3"),
        ("colliders.1=null", "colliders was a list of 2, and is now a list of 1"),
        ("erosion=null", "erosion was a map of"),
        ("emitters.1.drag=2", "emitters.1.drag was not given, and is now 2"),
        ("output.fields=[rest]", "'rest' cannot be added"),
    ],
)
def test_changed_physics_is_refused_by_its_key(change, named, out):
    silt("run", *BUSY, *REFERENCE, *overrides("time.steps=5"), "-o", out)
    before = contents(out)
    command = ["run", *BUSY, *REFERENCE, *overrides(change), "-o", out, "--resume"]
    assert named in silt(*command, status=2).stderr
    assert contents(out) == before


def test_files_that_the_scene_reads_may_move_but_not_change(tmp_path, out):
    first, second = tmp_path / "first", tmp_path / "second"
    first.mkdir()
    (first / "g.csv").write_text("x,y,z,radius\n1,2,3,0.5\n")
    (first / "s.yaml").write_text(
        "{silt: 1, time: {dt: 0.1, steps: 4}, emitters: [{type: file, path: g.csv}]}"
    )
    silt("run", first / "s.yaml", "-o", out, *REFERENCE)
    first.rename(second)
    command = ["run", second / "s.yaml", "-o", out, "--resume", *REFERENCE]
    silt(*command, *overrides("time.steps=6"))
    (second / "g.csv").write_text("x,y,z,radius\n1,2,4,0.5\n")
    message = silt(*command, *overrides("time.steps=8"), status=2).stderr
    assert "emitters.0.path names a file whose contents differ" in message


def test_the_output_and_the_frame_rate_may_change(flight, out):
    silt("run", flight, "-o", out, *REFERENCE)
    changes = overrides("time.steps=14", "time.frame_every=2", "output.fields=[force]")
    silt("run", out / "scene.yaml", "-o", out, "--resume", *changes, *REFERENCE)
    frames = [report("info", path) for path in sorted(out.glob("frame*"))]
    assert [frame["step"] for frame in frames] == [0, 4, 8, 10, 12, 14]
    assert ["force" in frame["fields"] for frame in frames] == [False] * 4 + [True] * 2
    assert (out / "run.xdmf").read_text().count('Name="force"') == 2
    assert frames[-1]["min"][2] == 4 - 2 * 3.5**2 / 2


def test_with_no_checkpoint_it_starts_over_but_only_the_same_scene(flight, out):
    silt("run", flight, "-o", out, "--resume", *REFERENCE)
    whole = contents(out)
    (out / "checkpoint.h5").unlink()
    before = contents(out)
    other = overrides("gravity=[0, 0, -3]")
    assert "gravity.2" in silt("run", flight, "-o", out, "--resume", *other, status=2).stderr
    assert contents(out) == before
    silt("run", flight, "-o", out, "--resume", *REFERENCE)
    assert contents(out) == whole


def test_a_frame_whose_number_was_reused_is_written_again(flight, out):
    silt("run", flight, "-o", out, *REFERENCE)
    before = contents(out)
    # A longer run, killed before its first checkpoint.
    silt("run", flight, "-o", out, "--resume", *overrides("time.steps=20"), *REFERENCE)
    (out / "checkpoint.h5").write_bytes(before["checkpoint.h5"])
    with (out / "observables.csv").open("a") as table:
        table.write("2")
    silt("run", flight, "-o", out, "--resume", *REFERENCE)
    assert contents(out) == before


@pytest.mark.parametrize("name", ["checkpoint.h5", "observables.csv"])
def test_another_programs_file_of_the_same_name_is_never_replaced(name, flight, out):
    out.mkdir()
    (out / name).write_text("a week's work")
    for flag in ("--overwrite", "--resume"):
        assert name in silt("run", flight, "-o", out, flag, *REFERENCE, status=2).stderr
        assert contents(out) == {name: b"a week's work"}


def test_nothing_depends_on_hdf5s_locks(flight, out):
    silt("run", flight, "-o", out, *REFERENCE)
    with ExitStack() as stack:
        for path in out.glob("*.h5"):
            fcntl.flock(stack.enter_context(path.open("rb")), fcntl.LOCK_EX)
        assert report("info", out)["step"] == 10
        silt("run", flight, "-o", out, "--resume", *overrides("time.steps=12"), *REFERENCE)
    assert checkpoint_step(out) == 12
