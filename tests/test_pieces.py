"""Rigid pieces through the command: checkpoints, the resolved scene, and the docs' example."""

import re

import h5py
import numpy as np
import pytest
from conftest import BACKENDS, FULL, ROOT, overrides, report, silt
from runs import assert_same_run

SCENE = ROOT / "tests/pieces.yaml"


def last_frame(folder, path):
    with h5py.File(max(folder.glob("frame_*.h5"))) as frame:
        return frame[path][()]


@pytest.mark.parametrize("backend", BACKENDS if FULL else ["reference", "cpu"])
def test_a_stop_beside_any_event_changes_no_bit(backend, tmp_path):
    scene = [SCENE, *BACKENDS[backend], *overrides("time.frame_every=20")]
    silt("run", *scene, "-o", tmp_path / "whole")
    for stop in (1, 2, 6, 14, 15, 25, 40) if FULL or backend == "reference" else (6, 15, 40):
        done = silt(
            "run", *scene, "-o", tmp_path / "broken", "--resume", *overrides(f"time.steps={stop}")
        )
        assert "bit for bit" not in done.stderr
    assert_same_run(tmp_path / "broken", tmp_path / "whole")


@pytest.mark.parametrize(("first", "second"), [("cpu", "reference"), ("reference", "cpu")])
def test_another_back_end_takes_up_the_pieces(first, second, tmp_path):
    silt("run", SCENE, "-o", tmp_path / "whole", *BACKENDS[first])
    silt("run", SCENE, "-o", tmp_path / "moved", *BACKENDS[first], *overrides("time.steps=20"))
    silt("run", SCENE, "-o", tmp_path / "moved", *BACKENDS[second], "--resume")
    for field in ("piece", "position", "velocity"):
        path = f"particles/all/{field}/value"
        np.testing.assert_allclose(
            last_frame(tmp_path / "moved", path), last_frame(tmp_path / "whole", path), atol=2e-3
        )
    assert last_frame(tmp_path / "moved", "particles/all/piece/value").max() == 6


def test_the_resolved_scene_gives_the_same_bits(tmp_path):
    automatic = overrides("time.dt=auto", "materials.rock={restitution: 0.4}", "time.steps=300")
    silt("run", SCENE, "-o", tmp_path / "first", "--device", "reference", *automatic)
    silt("run", tmp_path / "first/scene.yaml", "-o", tmp_path / "again", "--device", "reference")
    assert_same_run(tmp_path / "again", tmp_path / "first")


@pytest.mark.skipif(not FULL, reason="it compiles kernels of its own; ci/test --full runs it")
@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_pieces_agree_with_euler_periodic_space_and_a_stream(backend):
    scene = ROOT / "tests/fuzz/seeds/scene/pieces.yaml"
    assert report("verify", scene, *BACKENDS[backend])["passed"]


def test_the_docs_example_has_no_warnings(tmp_path):
    example = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/pieces.md").read_text(), re.S)
    (tmp_path / "slab.yaml").write_text(example[1])
    plan = report("check", tmp_path / "slab.yaml")
    assert (plan["pieces"], plan["warnings"]) == (12, [])
    assert plan["constraints"] >= 11


@pytest.mark.parametrize("backend", ["cpu", "gpu"] if FULL else ["cpu"])
def test_a_custom_force_sees_the_mass_of_the_whole_piece(backend, tmp_path):
    (tmp_path / "scene.yaml").write_text(
        "silt: 1\ntime: {dt: 0.01, steps: 50}\n"
        "pieces: [{type: box, size: [1, 1, 1], mass: 4}]\n"
        "forces: [{type: custom, code: 'force = (float3)(2, 3 * mass, 0);'}]\n"
    )
    silt("run", tmp_path / "scene.yaml", "-o", tmp_path / "out", "--allow-code", *BACKENDS[backend])
    velocity = last_frame(tmp_path / "out", "pieces/velocity")[0]
    assert velocity == pytest.approx([2 / 4 * 0.5, 3 * 0.5, 0], abs=1e-5)
