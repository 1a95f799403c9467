"""The command, as a user meets it: help, exit statuses, and what is left on disk."""

import resource
import signal
import subprocess
import time

import h5py
import pytest
from conftest import ROOT, SELF_TEST, SILT, overrides, report, silt

COMMANDS = ["run", "check", "devices", "verify", "bench", "info", "analyze"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command):
    assert f"  {command} " in silt("--help").stdout
    assert f"Example:\n  silt {command}" in silt(command, "--help").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Usage"),
        (["fly"], "unknown command 'fly'"),
        (["run"], "expected SCENE"),
        (["run", "a.yaml"], "-o DIR"),
        (["run", "a.yaml", "-o"], "a value must follow"),
        (["run", "a.yaml", "-o", "x", "--over"], "unknown option --over"),
        (["run", "a.yaml", "-o", "x"], "cannot read a.yaml: No such file"),
        (["check", "a.yaml", "b.yaml"], "unexpected argument b.yaml"),
        (["check", "."], "Is a directory"),
        (["check", SELF_TEST, "--set", "seed"], "KEY=VALUE"),
        (["check", SELF_TEST, "--set=seed=x"], "override: seed: expected a whole number"),
        (["verify", SELF_TEST, "--device", "reference"], "compares an OpenCL device"),
        (["verify", SELF_TEST, "--device", "quick"], "unknown device 'quick'"),
        (["bench", "lj"], "The cases are: lj-liquid"),
        (["bench", "--steps", "0"], "at least 1"),
        (["info", "."], "holds no frames"),
        (["info", SELF_TEST], "not an HDF5 file"),
    ],
)
def test_bad_arguments_exit_2_with_the_cause(arguments, cause, tmp_path):
    done = silt(*arguments, status=2, cwd=tmp_path)
    assert cause in done.stderr
    assert "HDF5-DIAG" not in done.stderr
    assert done.stdout == ""
    assert contents(tmp_path) == {}


def test_a_bad_scene_gives_file_line_and_cause_and_writes_nothing(flight, out, backend):
    flight.write_text(flight.read_text().replace("velocity", "velocty"))
    done = silt("run", flight, "-o", out, *backend, status=2)
    cause = "emitters.0.points.0.velocty: unknown key; did you mean 'velocity'?"
    assert done.stderr == f"silt: {flight}:12:31: {cause}\n"
    assert not out.exists()


def test_with_no_device_it_says_what_to_install_and_does_not_fall_back(flight, out, tmp_path):
    (tmp_path / "vendors").mkdir()
    bare = {"OCL_ICD_VENDORS": str(tmp_path / "vendors"), "OCL_ICD_FILENAMES": ""}
    for arguments in (["devices"], ["run", flight, "-o", out]):
        message = silt(*arguments, status=3, env=bare).stderr
        assert all(word in message for word in ("pocl-opencl-icd", "NVIDIA", "AMD", "Intel"))
    assert not out.exists()
    assert report("check", flight, env=bare)["particles"] == 3
    silt("run", flight, "-o", out, "--device", "reference", env=bare)


def test_a_run_is_replaced_only_on_request_and_other_files_never(flight, out):
    silt("run", flight, "-o", out)
    (out / "frame_notes.h5").write_text("mine")
    (out / "frame_000009.h5.partial").write_text("left by a crash")
    before = contents(out)
    assert "--overwrite" in silt("run", flight, "-o", out, status=2).stderr
    silt("run", flight, "-o", out, "--overwrite", *overrides("time.dt=-1"), status=2)
    assert contents(out) == before
    silt("run", flight, "-o", out, "--overwrite", *overrides("time.steps=0"))
    names = {"frame_000000.h5", "frame_notes.h5", "observables.csv", "run.xdmf", "scene.yaml"}
    assert set(contents(out)) == names | {"checkpoint.h5"}


def test_a_users_own_scene_yaml_is_never_replaced(flight, tmp_path):
    scene = flight.rename(tmp_path / "scene.yaml")
    before = contents(tmp_path)
    done = silt("run", scene, "-o", tmp_path, "--overwrite", status=2)
    assert "not written by silt" in done.stderr
    assert contents(tmp_path) == before


def test_an_unwritable_folder_exits_5(flight):
    assert "Not a directory" in silt("run", flight, "-o", flight / "out", status=5).stderr


def test_a_failed_write_exits_5_and_leaves_earlier_frames_whole(flight, out):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    crowd = overrides("emitters.1={type: lattice, material: sand, cells: [20, 20, 20], at: 2}")
    crowd += overrides("emitters.1.radius=0.1")
    done = silt("run", flight, "-o", out, "--device=reference", *crowd, status=5, preexec_fn=limit)
    assert "frame_000002.h5: File too large" in done.stderr
    assert "HDF5" not in done.stderr
    assert report("info", out)["frames"] == 2
    assert not list(out.glob("*.partial"))


def test_an_unstable_run_exits_4(out, backend):
    wild = overrides("time.dt=0.2", "time.steps=2000", "emitters.0.cells=[4, 4, 4]")
    done = silt("run", ROOT / "scenes/lj-liquid.yaml", "-o", out, *wild, *backend, status=4)
    assert "may be unstable" in done.stderr
    assert "became unstable at step" in done.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_run_after_a_last_frame(flight, out, number):
    endless = overrides("time={dt: 0.001, steps: 1e12}", "gravity=null")
    command = [SILT, "run", flight, "-o", out, *endless]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not (out / "frame_000000.h5").exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(number)
        message = process.communicate(timeout=60)[1]
    assert process.returncode == 128 + number
    assert f"stopped at step {report('info', out)['step']}\n" in message


def test_quiet_prints_nothing(flight, out):
    done = silt("run", flight, "-o", out, "--quiet")
    assert done.stdout + done.stderr == ""


def test_check_foretells_the_run(out):
    scene = [ROOT / "scenes/lj-liquid.yaml", *overrides("time.steps=10", "time.frame_every=4")]
    plan = report("check", *scene)
    silt("run", *scene, "-o", out)
    result = report("info", out)
    assert (plan["particles"], plan["frames"], plan["warnings"]) == (32000, 4, [])
    assert (result["particles"], result["frames"], result["step"]) == (32000, 4, 10)
    assert plan["disk_bytes"] == pytest.approx(result["disk_bytes"], rel=0.05)
    used = report("bench", *scene, "--brief", "--steps=1")["cases"][0]["bytes_per_particle"]
    assert plan["device_memory_bytes"] == pytest.approx(32000 * used, rel=0.25)


def test_info_refuses_foreign_and_newer_files(flight, out):
    silt("run", flight, "-o", out, "--device", "reference")
    frame = out / "frame_000000.h5"
    assert "kind:" in silt("info", frame).stdout
    with h5py.File(frame, "r+") as file:
        del file["particles/all/position"]
    assert "damaged" in silt("info", frame, status=2).stderr
    with h5py.File(frame, "r+") as file:
        file["parameters/silt"].attrs["format_version"] = 2
    assert "format version 2" in silt("info", frame, status=2).stderr
    h5py.File(frame, "w").close()
    assert "not a silt frame" in silt("info", frame, status=2).stderr


def test_paths_are_relative_to_the_scene_and_the_resolved_scene_runs_anywhere(tmp_path, out):
    folder = tmp_path / "grès: 泥"
    folder.mkdir()
    (folder / "g.csv").write_text("x,y,z,radius\n1,2,3,0.5\n")
    (folder / "s.json").write_text(
        '{"silt": 1, "time": {"steps": 1}, "emitters": [{"type": "file", "path": "g.csv"}]}'
    )
    silt("run", f"{folder.name}/s.json", "-o", out, cwd=tmp_path)
    silt("run", out / "scene.yaml", "-o", tmp_path / "again", cwd="/")
    assert report("info", out)["min"] == [1, 2, 3]
    assert contents(out) == contents(tmp_path / "again")


@pytest.mark.parametrize("family", ["cpu", "gpu"])
def test_every_device_passes_its_test(family):
    devices = report("devices", "--test", "--kernels", family)["devices"]
    assert sum(device["default"] for device in devices) == 1
    assert all(0 < device["test"]["points"][-1]["force_error"] < 1e-4 for device in devices)


def test_verify_fails_where_the_device_is_wrong(flight):
    assert silt("verify", flight).stdout.endswith("passed\n")
    # This gravity is below the smallest float.
    blind = overrides(
        "emitters=[{type: lattice, material: sand, cells: [1, 1, 1], radius: 1, mass: 1}]",
        "gravity=[0, 0, -1e-46]",
        "output.fields=[force]",
    )
    assert silt("verify", flight, *blind, status=1).stdout.endswith("FAILED\n")
