"""The toolkit as the command shows it: custom forces, frames, and resuming."""

import h5py
import numpy as np
import pytest
from conftest import BACKENDS, FULL, TOOLKIT_TEST, overrides, report, silt
from runs import assert_same_run

CUSTOM = """\
silt: 1
time: {dt: 0.001, steps: 500}
emitters:
  - type: points
    radius: 0.002
    mass: 300
    points: [{position: [0.25, 0, 40], group: held}, {position: [1, 2, 3], velocity: [0, 0, 4]}]
forces:
  - type: custom
    group: held
    parameters: {k: 9, center: {keys: [[-1, [0, 0, 40]], [1, [0, 0, 40]]]}}
    code: |
      // a spring
      force = -k * mass * (position - center);
  - type: custom
    ignore_mass: true
    parameters: {ramp: {keys: [[0, 0], [1, 3]]}}
    code: force.y = id * (ramp + time + 2 * age + 1000 * radius) + 0 * velocity.z;
output: {precision: double}
"""


@pytest.fixture
def custom(tmp_path):
    path = tmp_path / 'my "scene".yaml'
    path.write_text(CUSTOM)
    return path


def last(folder, path):
    with h5py.File(max(folder.glob("frame_*.h5"))) as frame:
        return frame[path][()]


@pytest.mark.parametrize("family", ["cpu", "gpu"])
def test_custom_forces_read_attributes_time_and_parameters_in_scene_units(custom, family, out):
    silt("run", custom, "-o", out, "--allow-code", "--kernels", family)
    position = last(out, "particles/all/position/value")[0]
    # x'' = -9 x for one, and y'' = 6 t + 2 for the other.
    assert position[0] == pytest.approx([0.25 * np.cos(1.5), 0, 40], abs=2e-6)
    assert position[1] == pytest.approx([1, 2 + 0.5**3 + 0.5**2, 5], abs=2e-6)
    silt("run", out / "scene.yaml", "-o", out / "again", "--allow-code", "--kernels", family)
    assert (last(out / "again", "particles/all/position/value")[0] == position).all()


def test_code_runs_only_when_it_is_allowed_and_never_on_the_reference(custom, out):
    assert report("check", custom)["particles"] == 2
    for command in (["run", "-o", out], ["run", "-o", out, "--resume"], ["bench"], ["verify"]):
        message = silt(*command, custom, status=2).stderr
        assert ".yaml:13: the scene carries code" in message
        assert "--allow-code" in message
    refusal = silt("run", custom, "-o", out, "--allow-code", *BACKENDS["reference"], status=2)
    assert "the reference cannot run" in refusal.stderr
    assert not out.exists()


@pytest.mark.parametrize(
    ("right", "wrong", "line"), [("- center", "- centre", 14), ("* age", "* aeg", 18)]
)
def test_a_compiler_error_points_at_the_scenes_line(custom, right, wrong, line, out):
    custom.write_text(CUSTOM.replace(right, wrong))
    message = silt("run", custom, "-o", out, "--allow-code", status=2).stderr
    assert f'my "scene".yaml:{line}:' in message
    assert wrong[2:] in message


def test_frames_hold_groups_and_the_links_that_are_left(out):
    scene = [TOOLKIT_TEST, *BACKENDS["reference"], *overrides("emitters.2.life=0.3")]
    silt("run", *scene, "-o", out)
    with h5py.File(out / "frame_000000.h5") as frame:
        assert frame["parameters/silt/groups"][()].decode().split() == ["cloth", "swarm"]
        assert list(frame["particles/all/groups/value"][0]) == [1] * 9 + [0] * 7
        springs = frame["connectivity/springs"][()].tolist()
        assert list(frame["connectivity/tethers"]) == [9]
        assert frame["connectivity/tether_points"][()].tolist() == [[5, 5, 4]]
    assert len(springs) == 2 * 6 + 2 * 4 + 1
    assert last(out, "connectivity/springs").tolist() == [
        pair for pair in springs if pair != [8, 10]
    ]


@pytest.mark.parametrize("device", BACKENDS if FULL else ["reference", "cpu"])
def test_a_run_with_all_of_the_toolkit_is_lengthened_bit_for_bit(device, tmp_path):
    scene = [TOOLKIT_TEST, *BACKENDS[device], *overrides("time.frame_every=25")]
    silt("run", *scene, "-o", tmp_path / "whole", *overrides("time.steps=100"))
    for steps in (0, 31, 32, 33, 70, 100):
        done = silt(
            "run", *scene, "-o", tmp_path / "parts", "--resume", *overrides(f"time.steps={steps}")
        )
        assert "bit for bit" not in done.stderr
    assert_same_run(tmp_path / "parts", tmp_path / "whole")


def test_a_run_with_all_of_the_toolkit_goes_on_on_another_device(tmp_path):
    scene = [TOOLKIT_TEST, *overrides("time.frame_every=25")]
    silt("run", *scene, "-o", tmp_path / "whole", *BACKENDS["reference"])
    for device, steps in (("cpu", 20), ("reference", 45), ("cpu", 60)):
        silt(
            "run",
            *scene,
            "-o",
            tmp_path / "parts",
            "--resume",
            *BACKENDS[device],
            *overrides(f"time.steps={steps}"),
        )
    whole, parts = (report("info", tmp_path / name)["observables"] for name in ("whole", "parts"))
    for name in ("particle_count", "removed_by_age", "removed_by_region", "removed_by_blocking"):
        assert parts[name] == whole[name] > 0
    for field in ("id", "age", "position"):
        whole, parts = (
            last(tmp_path / name, f"particles/all/{field}/value") for name in ("whole", "parts")
        )
        assert parts == pytest.approx(whole, abs=2e-3)
