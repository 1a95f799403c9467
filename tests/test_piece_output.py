"""Rigid pieces, springs and tethers in pictures and exports, from frames with known contents."""

import itertools
import math

import h5py
import numpy as np
import pytest
from conftest import report, silt
from made_frames import ball, write_frame
from numpy.testing import assert_allclose
from pxr import Usd, UsdGeom
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation
from test_render import COLUMNS, HEIGHT, PIXELS, PLAN, ROWS, WIDTH, at, disc, draw, is_mud, on_plan
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkMassProperties
from vtkmodules.vtkIOGeometry import vtkOBJReader, vtkSTLReader
from vtkmodules.vtkIOPLY import vtkPLYReader

CORNERS = np.array(list(itertools.product([-1.0, 1.0], repeat=3)))
QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
TRIANGLES = [face for a, b, c, d in QUADS for face in ((a, b, c), (a, c, d))]
CUBE, FRAGMENT = 0, 1
SHEAR = np.array([[2, 0.5, 0], [0, 1, 0], [0, 0, 0.5]])
UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
X, Y = (COLUMNS - WIDTH / 2) / PIXELS, (HEIGHT / 2 - ROWS) / PIXELS


def piece(name, position, turn=(0, 0, 0), stretch=None, shape=CUBE):
    rotation = Rotation.from_rotvec(turn)
    return {
        "name": name.encode(),
        "shape": shape,
        "position": np.array(position, float),
        "orient": rotation.as_quat(),
        "matrix": rotation.as_matrix() @ (np.eye(3) if stretch is None else stretch),
        "velocity": [1.0, 2, 3],
        "angular_velocity": [0.0, 0, 2],
    }


def corners(item):
    return item["position"] + CORNERS @ item["matrix"].T


def write_pieces(folder, pieces, number=0, mud=(), hinges=(), extras=None):
    """Each piece has one grain, which stands out of it. A hinge is (piece, point, intact)."""
    grains = np.column_stack(ball(5))
    tables = {f"pieces/{key}": np.array([item[key] for item in pieces]) for key in pieces[0]}
    tables |= {
        "shapes/vertex_count": [8, 0],
        "shapes/triangle_count": [12, 0],
        "shapes/grain_count": [0, len(grains)],
        "shapes/vertices": CORNERS,
        "shapes/triangles": TRIANGLES,
        "shapes/grains": grains,
        "constraints/kind": [1] * len(hinges),
        "constraints/active": [int(intact) for _, _, intact in hinges],
        "constraints/anchor_kind": [[1, 0]] * len(hinges),
        "constraints/anchor_index": [[index, -1] for index, _, _ in hinges],
        "constraints/anchor_position": [[point, point] for _, point, _ in hinges],
    }
    position = [item["position"] for item in pieces] + list(mud)
    return write_frame(
        folder,
        position,
        number,
        extras=tables | (extras or {}),
        piece=[*range(len(pieces))] + [-1] * len(mud),
        radius=[1.8] * len(pieces) + [1.0] * len(mud),
        velocity=np.zeros((len(position), 3)),
    )


def covered(picture):
    return np.abs(picture - picture[0, 0]).max(axis=2) > 12


def shadow_of(points):
    planes = ConvexHull(points[:, :2]).equations
    return np.all([a * X + b * Y + c < 0 for a, b, c in planes], axis=0)


@pytest.mark.parametrize("style", [[], ["--surface"], ["--ellipsoids", "1,1,1"]], ids=str)
def test_a_piece_is_drawn_by_its_faces_and_not_its_grains(out, style):
    pieces = [piece("a", [-4, 1, 0], [0.3, 0.5, 0.9], SHEAR), piece("b", [3, -2, 0])]
    write_pieces(out, pieces, mud=[[5, 4, 0]])
    seen = covered(draw(out, *PLAN, *style)[0])
    expected = shadow_of(corners(pieces[0])) | shadow_of(corners(pieces[1]))
    expected |= np.hypot(X - 5, Y - 4) < 1
    assert (seen ^ expected).sum() < 0.06 * expected.sum()


def test_a_sheared_face_is_lit_like_the_same_face_of_a_turned_piece(out):
    slope = np.array([[1, 0, 0], [0, 1, 0], [-math.tan(0.6), 0, 1]])
    write_pieces(out, [piece("a", [-4, 0, 0], stretch=slope), piece("b", [4, 0, 0], [0, 0.6, 0])])
    picture = draw(out, *PLAN, "--color", "velocity")[0]
    rows = HEIGHT // 2 - 14, HEIGHT // 2 - 10
    sheared, turned = (
        picture[slice(*rows), round(WIDTH / 2 + x * PIXELS * 215 / HEIGHT)].mean(axis=0)
        for x in (-4, 4.5)
    )
    assert_allclose(sheared, turned, atol=3)
    assert not np.allclose(sheared, picture[0, 0], atol=20)


def test_a_fragment_is_drawn_as_mud(out):
    write_pieces(out, [piece("a", [2, 0, 0], stretch=np.eye(3) / 2, shape=FRAGMENT)])
    assert disc(is_mud(draw(out, *PLAN)[0])) == pytest.approx(
        (*on_plan(2, 0), 2.4 * PIXELS), abs=0.15 * PIXELS
    )


def test_links_show_intact_constraints(out):
    write_pieces(out, [piece("a", [0, 0, 0])], hinges=[(0, [5, 0, 0], True), (0, [0, 4, 0], False)])
    scale = PIXELS * 215 / HEIGHT
    rows, columns = np.nonzero(covered(draw(out, *PLAN, "--links")[0][: HEIGHT - 25]))
    assert np.ptp(rows) == pytest.approx(1.2 * scale, abs=2)
    assert columns.max() - WIDTH / 2 == pytest.approx(5.15 * scale, abs=2)
    assert not covered(draw(out, *PLAN)[0])[:, WIDTH // 2 + 2 * PIXELS :].any()


def test_springs_rods_and_tethers_are_drawn_by_default_and_bonds_are_not(out):
    links = {
        "connectivity/springs": [[3, 8]],
        "connectivity/rods": [[8, 20]],
        "connectivity/bonds": [[3, 20]],
        "connectivity/tethers": [99, 3],
        "connectivity/tether_points": [[0.0, 0, 0], [-5, 4, 0]],
    }
    write_frame(out, [[-5, -4, 0], [5, -4, 0], [5, 4, 0]], id=[3, 8, 20], extras=links)
    picture = draw(out, *PLAN)[0]
    for place in [(0, -4), (5, 0), (-5, 0), (-5, 4.1), (-5.8, -4)]:
        assert np.abs(at(picture, *place) - picture[0, 0]).max() > 30
    assert_allclose(at(picture, 0, 0), picture[0, 0], atol=1)


def test_the_camera_takes_in_a_pendulums_pivot(out):
    tether = {"connectivity/tethers": [0], "connectivity/tether_points": [[0.0, 0, 50]]}
    write_frame(out, [0, 0, 0], extras=tether)
    camera = draw(out, "--view", "side")[1]["camera"]
    assert camera["target"][2] == pytest.approx(24.5)
    assert camera["height"] > 51


def test_the_camera_takes_in_a_ball_that_is_only_one_of_many_grains(out):
    write_pieces(out, [piece("ball", [28, 0, 0])], mud=ball(10)[0])
    assert draw(out, "--view", "side")[1]["camera"]["target"][0] > 9


@pytest.mark.parametrize("shape", ["4,1,2", "dragshape"])
def test_an_ellipsoid_turns_with_orient_and_is_thin_where_drag_is_large(out, shape):
    orient = [Rotation.from_rotvec([0, 0, 0.5]).as_quat()]
    write_frame(out, [1, 0, 0], radius=5.0, orient=orient, dragshape=[[1.0, 4, 2]])
    along, across = (X - 1) * math.cos(0.5) + Y * math.sin(0.5), Y * math.cos(0.5)
    expected = np.hypot(along / 5, (across - (X - 1) * math.sin(0.5)) / 1.25) < 1
    seen = covered(draw(out, *PLAN, "--ellipsoids", shape)[0])
    assert (seen ^ expected).sum() < 0.06 * expected.sum()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--ellipsoids", "1,2"], "three proportions"),
        (["--ellipsoids", "1,0,1"], "above 0"),
        (["--ellipsoids", "dragshape"], "dragshape"),
        (["--ellipsoids", "1,1,2", "--surface"], "not both"),
    ],
)
def test_bad_ellipsoids_are_refused(out, options, message):
    write_frame(out, [0, 0, 0])
    assert message in silt("render", out, "-o", out / "a.png", *options, status=2).stderr


def moving(number):
    """Names that clash once they are identifiers. One piece shrinks, and the last comes late."""
    return [
        piece("wall.1", [number, 0, 0], [0, 0, 2 * number], SHEAR),
        piece("wall_1", [0, 9, number], stretch=np.eye(3) / (1 + number)),
        piece("3 rocks", [0, -9, 0], [number, 1, 0]),
    ][: 2 + (number > 0)]


@pytest.mark.parametrize("options", [[], ["--mesh", "--up", "y", "--scale", 10]], ids=str)
def test_usd_holds_each_shape_once_and_moves_its_instances(out, tmp_path, options):
    for number in range(3):
        write_pieces(out, moving(number), number, mud=[[20, 0, 0]])
    path = tmp_path / "a.usda"
    silt("export", out, "-o", path, "--frames", "all", *options)
    stage = Usd.Stage.Open(str(path))
    prims = stage.GetPrimAtPath("/silt/pieces").GetChildren()
    assert [prim.GetName() for prim in prims] == ["wall_1", "wall_1_1", "_3_rocks"]
    assert len(stage.GetPrototypes()) == 1
    change = 10 * UP if options else np.eye(3)

    def placed(prim, time):
        points = np.array(UsdGeom.Mesh(prim.GetChild("mesh")).GetPointsAttr().Get())
        matrix = np.array(UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(time))
        return points @ matrix[:3, :3] + matrix[3, :3]

    for number in range(3):
        for prim, item in zip(prims, moving(number), strict=False):
            assert_allclose(placed(prim, number), corners(item) @ change.T, atol=1e-4)
    # Between frames it turns, and does not shrink.
    assert_allclose(placed(prims[0], 1.5), corners(moving(1.5)[0]) @ change.T, atol=1e-4)
    late = UsdGeom.Imageable(prims[2])
    assert [late.ComputeVisibility(time) for time in (0, 1)] == ["invisible", "inherited"]
    mud = UsdGeom.PointBased(stage.GetPrimAtPath("/silt/particles")).GetPointsAttr().Get(1)
    assert np.linalg.norm(np.array(mud) @ np.linalg.inv(change).T - [20, 0, 0], axis=1).max() < 1.1


@pytest.mark.parametrize(
    ("extension", "reader"), [("obj", vtkOBJReader), ("ply", vtkPLYReader), ("stl", vtkSTLReader)]
)
def test_a_mesh_holds_the_pieces_where_they_are(out, tmp_path, extension, reader):
    pieces = [*moving(1), piece("mirror", [9, 9, 9], stretch=np.diag([-1.0, 1, 1]))]
    write_pieces(out, pieces)
    path = tmp_path / f"a.{extension}"
    facts = report("export", out, "-o", path, "--mesh")["contents"][0]
    reader = reader()
    reader.SetFileName(str(path))
    reader.Update()
    points = vtk_to_numpy(reader.GetOutput().GetPoints().GetData())
    expected = np.concatenate([corners(item) for item in pieces])
    assert len(points) == len(expected)
    assert np.linalg.norm(points[:, None] - expected, axis=2).min(axis=0).max() < 1e-5
    mass = vtkMassProperties()
    mass.SetInputData(reader.GetOutput())
    assert (mass.GetVolume(), facts["volume"]) == pytest.approx((25, 25), rel=1e-5)
    if extension == "obj":
        names = [line[2:] for line in path.read_text().splitlines() if line.startswith("o ")]
        assert names == ["wall.1", "wall_1", "3_rocks", "mirror"]


def test_a_pieces_vertices_have_its_number_and_their_own_velocities(out, tmp_path):
    write_pieces(out, moving(0), mud=[[20, 0, 0]])
    path = tmp_path / "a.ply"
    silt("export", out, "-o", path, "--mesh", "--ascii", "--fields", "velocity,piece")
    lines = path.read_text().split("end_header\n")[1].splitlines()
    rows = np.array([line.split() for line in lines if line.count(" ") == 6], float)
    assert_allclose(np.linalg.norm(rows[rows[:, 6] < 0, :3] - [20, 0, 0], axis=1), 1, atol=0.1)
    for index, item in enumerate(moving(0)):
        own = rows[rows[:, 6] == index]
        assert_allclose(own[:, :3], corners(item))
        turning = np.cross(item["angular_velocity"], own[:, :3] - item["position"])
        assert_allclose(own[:, 3:6], turning + item["velocity"])


def test_analysis_measures_the_mud_alone(out, tmp_path):
    mud = ball(5)[0]
    write_pieces(out, [piece("a", [0, 0, 6])], mud=mud)
    write_frame(tmp_path / "mud", mud)
    with_piece, alone = report("analyze", out), report("analyze", tmp_path / "mud")
    assert with_piece.pop("piece_grains_left_out") == 1
    assert with_piece == alone


@pytest.mark.parametrize(
    ("path", "values"),
    [
        ("pieces/shape", [2]),
        ("pieces/position", [[0, 0, np.nan]]),
        ("pieces/matrix", [1.0]),
        ("pieces/name", [7]),
        ("shapes/triangles", [[0, 1, 8]] * 12),
        ("shapes/vertex_count", [8, -1]),
        ("shapes/grain_count", [0, 10**9]),
        ("constraints/anchor_index", [[1, -1]]),
        ("particles/all/piece/value", [[1]]),
    ],
)
def test_damaged_pieces_are_refused(out, tmp_path, path, values):
    write_pieces(out, [piece("a", [0, 0, 0])], hinges=[(0, [1, 0, 0], True)])
    silt("export", out, "-o", tmp_path / "a.usda")
    with h5py.File(out / "frame_000000.h5", "r+") as frame:
        del frame[path]
        frame[path] = values
    assert "is damaged" in silt("export", out, "-o", tmp_path / "a.usda", status=2).stderr
