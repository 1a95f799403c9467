"""What a run's frames hold of rigid pieces and their constraints."""

import h5py
import numpy as np
import pytest
from conftest import report, silt
from numpy.testing import assert_allclose, assert_array_equal
from pxr import Usd, UsdGeom
from scipy.spatial.transform import Rotation

# A ball flies and spins, a cube hangs, a weak hook lets go, and a cut slab falls as one.
SCENE = """\
silt: 1
time: {dt: 0.0002, steps: 500, frame_every: 250}
gravity: [0, 0, -10]
output: {fields: [radius]}
materials: {stone: {density: 1000}}
pieces:
  - {name: ball, type: sphere, diameter: 0.2, position: [0, 0, 1], velocity: [3, 0, 0],
     spin: [0, 4, 0], scale: 2}
  - {name: cubes, type: box, size: [0.2, 0.2, 0.2],
     copies: [{name: hung, position: [0, 2, 0]}, {name: dropped, position: [0, 3, 0]}]}
  - {name: slab, type: box, size: [0.6, 0.4, 0.2], sites: [[-0.1, 0, 0], [0.3, 0, 0]],
     position: [0, -2, 0]}
constraints:
  - {type: hard, from: {piece: hung, offset: [0, 0, 0.1]}}
  - {type: hard, from: {piece: dropped}, break_force: 1}
  - {type: glue, strength: -1, connect: {pieces: slab}}
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pieces")
    (folder / "scene.yaml").write_text(SCENE)
    silt("run", folder / "scene.yaml", "-o", folder / "out", "--device", "reference")
    return folder / "out"


@pytest.fixture
def frame(run):
    with h5py.File(run / "frame_000002.h5") as opened:
        yield opened


def placed_shapes(frame):
    """The corners of each piece's triangles, in the world."""
    vertices, triangles = (
        np.split(frame[f"shapes/{name}"][:], np.cumsum(frame[f"shapes/{count}_count"]))
        for name, count in (("vertices", "vertex"), ("triangles", "triangle"))
    )
    for shape, transform in zip(frame["pieces/shape"], frame["pieces/transform"], strict=True):
        yield (vertices[shape] @ transform[:3, :3].T + transform[:3, 3])[triangles[shape]]


def test_a_frame_holds_a_flying_pieces_transform_and_velocities(frame):
    pieces = frame["pieces"]
    assert list(pieces["name"].asstr()) == ["ball", "hung", "dropped", "slab/0", "slab/1"]
    turn = Rotation.from_rotvec([0, 0.4, 0])
    assert_allclose(pieces["position"][0], [0.3, 0, 0.95], atol=1e-6)
    assert_allclose(pieces["velocity"][0], [3, 0, -1], atol=1e-6)
    assert_allclose(pieces["angular_velocity"][0], [0, 4, 0], atol=1e-5)
    assert_allclose(pieces["orient"][0], turn.as_quat(), atol=1e-5)
    assert_allclose(pieces["matrix"][0], 2 * turn.as_matrix(), atol=1e-5)
    assert_array_equal(pieces["transform"][:, :3, :3], pieces["matrix"])
    assert_array_equal(pieces["transform"][:, :3, 3], pieces["position"])
    assert_array_equal(pieces["transform"][:, 3], [[0, 0, 0, 1]] * 5)


def test_copies_share_a_shape_and_each_shape_holds_its_mass_and_grains(frame):
    assert list(frame["pieces/shape"]) == [0, 1, 1, 2, 3]
    assert_allclose(frame["pieces/mass"][1:], [8, 8, 32, 16], rtol=1e-6)
    grains, owner = (frame[f"particles/all/{name}/value"][0] for name in ("position", "piece"))
    for index, corners in enumerate(placed_shapes(frame)):
        volume = np.linalg.det(corners - corners[0, 0]).sum() / 6
        assert 1000 * volume == pytest.approx(frame["pieces/mass"][index], rel=0.005)
        own = grains[owner == index]
        assert len(own) > 0
        assert (own > corners.min(axis=(0, 1))).all()
        assert (own < corners.max(axis=(0, 1))).all()


def test_a_frame_holds_each_constraints_anchors_values_and_state(frame):
    constraints = frame["constraints"]
    assert list(constraints["kind"]) == [1, 1, 0]
    assert list(constraints["broken"]) == [0, 1, 0]
    assert list(constraints["active"]) == [1, 0, 1]
    assert constraints["force"][0] == pytest.approx(8 * 10, rel=1e-3)
    assert_array_equal(constraints["anchor_kind"], [[1, 0], [1, 0], [1, 1]])
    assert_array_equal(constraints["anchor_index"], [[1, -1], [2, -1], [3, 4]])
    # A hard constraint's least give, for an anchor that has a quarter of the cube's mass.
    give = 4 * 100 * 2**-23 * (0.1 + 0.03**0.5)
    assert_allclose(constraints["anchor_position"][0], [[0, 2, 0.1 - give], [0, 2, 0.1]], atol=2e-6)
    assert frame["pieces/body"][3] == frame["pieces/body"][4] != frame["pieces/body"][0]
    for group in ("pieces", "shapes", "constraints"):
        assert all(dataset.attrs["description"] for dataset in frame[group].values())


def test_info_counts_them_and_check_foresees_their_size(run):
    facts = report("info", run)
    counts = [facts[name] for name in ("pieces", "shapes", "constraints", "broken_constraints")]
    assert counts == [5, 4, 3, 1]
    size = sum(path.stat().st_size for path in run.glob("frame_*.h5"))
    assert report("check", run / "scene.yaml")["disk_bytes"] == pytest.approx(size, rel=0.25)


def test_usd_puts_the_pieces_where_the_frame_has_them(run, frame, tmp_path):
    silt("export", run, "-o", tmp_path / "a.usda", "--frames", "all")
    stage = Usd.Stage.Open(str(tmp_path / "a.usda"))
    assert not stage.GetPrimAtPath("/silt/particles")
    prims = stage.GetPrimAtPath("/silt/pieces").GetChildren()
    for prim, transform in zip(prims, frame["pieces/transform"], strict=True):
        matrix = UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(2)
        assert_allclose(np.transpose(matrix), transform, atol=1e-5)
