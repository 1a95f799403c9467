"""The runs in version-1/ and version-1-pieces/ were written in format version 1. Never write them
again: every later release must open and resume them as they are."""

import csv
import shutil

import h5py
import numpy as np
import pytest
from conftest import BACKENDS, FULL, ROOT, overrides, report, silt

KEPT = ROOT / "tests/version-1"
PIECES = ROOT / "tests/version-1-pieces"


def test_its_frames_and_checkpoint_open(tmp_path):
    run = report("info", KEPT)
    assert (run["format_version"], run["frames"], run["step"], run["particles"]) == (1, 2, 100, 12)
    assert run["observables"]["bond_count"] == 20  # the edges of a lattice of 3 x 2 x 2
    assert run["observables"]["mean_water"] == pytest.approx(1.25 * np.exp(-0.1), rel=1e-9)
    checkpoint = report("info", KEPT / "checkpoint.h5")
    assert (checkpoint["format_version"], checkpoint["step"], checkpoint["particles"]) == (
        1,
        100,
        12,
    )
    assert report("analyze", KEPT)["particles"] == 12
    silt("export", KEPT, "--frame=0", "-o", tmp_path / "first.csv")
    with (tmp_path / "first.csv").open() as file:
        places = {tuple(float(row[axis]) for axis in "xyz") for row in csv.DictReader(file)}
    assert places == {(x, y, z + 0.5) for x in range(3) for y in range(2) for z in range(2)}


@pytest.mark.parametrize("device", BACKENDS if FULL else ["reference"])
@pytest.mark.parametrize("changes", [[], ["output.fields=[stress]"]])  # which rules out the cache
def test_it_resumes_as_a_run_of_today_goes_on(device, changes, tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    shutil.copytree(KEPT, old)
    longer = [KEPT / "scene.yaml", *overrides("time.steps=150", *changes)]
    silt("run", *longer, "-o", old, "--resume", *BACKENDS[device])
    silt("run", *longer, "-o", new, "--device=reference")
    for name in ("frame_000000.h5", "frame_000001.h5"):
        assert (old / name).read_bytes() == (KEPT / name).read_bytes()
    with h5py.File(old / "frame_000002.h5") as ours, h5py.File(new / "frame_000002.h5") as theirs:
        assert np.array_equal(ours["connectivity/bonds"], theirs["connectivity/bonds"])
        path = "particles/all/position/value"
        assert ours[path].shape == (1, 13, 3)
        assert np.abs(ours[path][()] - theirs[path][()]).max() < 1e-3  # of a diameter
    tables = [(folder / "observables.csv").read_text().splitlines() for folder in (old, new)]
    assert tables[0][0] == tables[1][0]
    assert [row["step"] for row in csv.DictReader(tables[0])] == ["0", "50", "100", "150"]


def test_columns_that_its_table_lacks_are_left_empty(tmp_path):
    out = tmp_path / "out"
    shutil.copytree(KEPT, out)
    (out / "observables.csv").write_text("step,time,bond_count\n0,0,0\n100,1,20\n")
    silt("run", out / "scene.yaml", "-o", out, "--resume", "--device=reference")
    with (out / "observables.csv").open() as file:
        rows = [(row["step"], row["bond_count"], row["mean_water"]) for row in csv.DictReader(file)]
    assert rows == [("0", "0", ""), ("100", "20", "")]


def test_its_pieces_open(tmp_path):
    assert report("info", PIECES)["particles"] == 290
    assert report("info", PIECES / "checkpoint.h5")["step"] == 60
    silt("export", PIECES, "-o", tmp_path / "pieces.usda")
    assert "small" in (tmp_path / "pieces.usda").read_text()


@pytest.mark.parametrize("device", BACKENDS if FULL else ["reference", "cpu"])
@pytest.mark.parametrize("scene", [PIECES / "scene.yaml", PIECES.with_suffix(".yaml")])
def test_its_pieces_go_on_as_they_began(device, scene, tmp_path):
    """Since then the default grain radius has changed, and constraints cross periodic faces."""
    out = tmp_path / "out"
    shutil.copytree(PIECES, out)
    longer = overrides("time.steps=600", "time.frame_every=600")
    done = silt("run", scene, *longer, "-o", out, "--resume", *BACKENDS[device])
    assert ("keeps its own" in done.stderr) == (scene.parent != PIECES)
    assert (out / "frame_000000.h5").read_bytes() == (PIECES / "frame_000000.h5").read_bytes()
    with h5py.File(max(out.glob("frame_*.h5"))) as frame:
        time = frame["particles/all/position/time"][0]
        position = frame["pieces/position"][()]
        assert time == pytest.approx(600 * 1.2038909756332467e-05)
        fallen = 9.81 * time**2 / 2
        assert position[1] == pytest.approx([2, 4, 1 - fallen], abs=1e-6)
        assert position[4] == pytest.approx([7.5, time, 3 - fallen], abs=1e-6)  # still loose
        assert frame["constraints/distance"][1] == pytest.approx(6, abs=1e-5)
        give = 100 * 2**-23 * (2 + 0.75**0.5)  # of the longest rod, with its piece's reach
        assert 0 < frame["constraints/distance"][2] - 1 < 1.5 * give  # it still rings
        assert list(frame["constraints/active"]) == [1, 1, 1, 0]


def test_a_real_change_to_its_pieces_is_still_refused(tmp_path):
    shutil.copytree(PIECES, tmp_path / "out")
    changed = [PIECES.with_suffix(".yaml"), *overrides("pieces.0.grain_radius=0.1")]
    done = silt("run", *changed, "-o", tmp_path / "out", "--resume", "--device=reference", status=2)
    assert "pieces.0.grain_radius was" in done.stderr


CLUMP = """\
silt: 1
time: {steps: 40, frame_every: 20}
gravity: [0, 0, -9.81]
materials: {mud: {preset: mud}}
emitters: [{type: clump, material: mud, count: 30}]
colliders: [{type: plane}]
"""


@pytest.mark.parametrize("kept", [["scene.yaml", "checkpoint.h5"], ["scene.yaml"]])
def test_a_run_from_before_the_key_packing_resumes_with_its_own_grains(kept, tmp_path):
    """Its time step and modulus followed from where its grains were packed."""
    scene, old, new = tmp_path / "clump.yaml", tmp_path / "old", tmp_path / "new"
    scene.write_text(CLUMP)
    old.mkdir()
    for name in kept:
        shutil.copy(ROOT / "tests/version-1-clump" / name, old)
    for steps in (30, 40):
        settings = overrides(f"time.steps={steps}")
        silt("run", scene, "-o", old, "--resume", "--device=reference", *settings)
    silt("run", scene, "-o", new, "--device=reference", *overrides("packing=1"))
    assert (old / "scene.yaml").read_text() == (new / "scene.yaml").read_text()
    with h5py.File(old / "checkpoint.h5") as ours, h5py.File(new / "checkpoint.h5") as theirs:
        path = "state/particles/position"
        assert np.abs(ours[path][()] - theirs[path][()]).max() < 1e-9
    other = silt("run", scene, "-o", old, "--resume", *overrides("packing=2"), status=2)
    assert "packing was 1, and is now 2" in other.stderr
