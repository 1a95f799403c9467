"""The mesher, through `silt export --mesh`, read back by VTK and held against geometry."""

import math
import os
import resource

import numpy as np
import pytest
from conftest import FULL, report, silt
from made_frames import WATER_MAX, ball, fracture, slab, write_frame
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.transform import Rotation
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersCore import (
    vtkFeatureEdges,
    vtkImplicitPolyDataDistance,
    vtkMassProperties,
    vtkPolyDataConnectivityFilter,
)
from vtkmodules.vtkFiltersGeneral import vtkCurvatures
from vtkmodules.vtkIOGeometry import vtkSTLReader
from vtkmodules.vtkIOPLY import vtkPLYReader


def components(first, second, count):
    graph = coo_array((np.ones(len(first)), (first, second)), shape=(count, count))
    return connected_components(graph, directed=False)


class Mesh:
    """Checked as it is read. An STL's corners are welded by position, as a slicer would."""

    def __init__(self, run, *options, name="mesh.stl"):
        path = run.parent / name
        (self.facts,) = report("export", run, "-o", path, "--mesh", *options)["contents"]
        reader = vtkSTLReader() if path.suffix == ".stl" else vtkPLYReader()
        reader.SetFileName(str(path))
        reader.Update()
        self.data = reader.GetOutput()
        self.points = vtk_to_numpy(self.data.GetPoints().GetData()).astype(float)
        corners = vtk_to_numpy(self.data.GetPolys().GetConnectivityArray())
        self.triangles = corners.reshape(-1, 3).astype(np.int64)
        assert len(self.points) == self.facts["points"]
        assert len(self.triangles) == self.facts["triangles"]
        self.check_manifold()
        a, b, c = self.points[self.triangles.T]
        self.middles = (a + b + c) / 3
        self.areas = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2
        self.normals = np.cross(b - a, c - a) / (2 * self.areas[:, None])
        shares = np.einsum("ij,ij->i", a, self.normals) * self.areas / 3
        self.volumes = np.bincount(self.shell[self.triangles[:, 0]], shares)
        assert (self.volumes > 0).all()
        assert len(self.volumes) == self.facts["shells"]

    def check_manifold(self):
        """Each edge is run once each way, and each vertex's triangles make one fan."""
        count = len(self.points)
        start, end, third = (np.roll(self.triangles, -k, axis=1).ravel() for k in range(3))
        keys = start * count + end
        order = np.argsort(keys)
        assert (np.diff(keys[order]) > 0).all()
        assert (keys[order] == np.sort(end * count + start)).all()
        following = order[np.searchsorted(keys[order], start * count + third)]
        assert components(np.arange(len(keys)), following, len(keys))[0] == count
        self.shell = components(start, end, count)[1]

    def covers(self, x, y):
        """Whether a vertical line meets the mesh."""
        a, b, c = self.points[self.triangles.T][..., :2] - (x, y)
        turns = [p[:, 0] * q[:, 1] - p[:, 1] * q[:, 0] for p, q in [(a, b), (b, c), (c, a)]]
        return (np.min(turns, axis=0) > 0).any()


@pytest.mark.parametrize("water", [1.0, WATER_MAX], ids=["dry", "wet"])
@pytest.mark.parametrize("size", [12, 20])
def test_a_packed_ball_is_one_watertight_shell_with_its_envelopes_volume(out, size, water):
    position, radius = ball(size)
    mesh = Mesh(write_frame(out, position, radius=radius, water=water))
    edges, mass = vtkFeatureEdges(), vtkMassProperties()
    edges.FeatureEdgesOff()
    for measure in (edges, mass):
        measure.SetInputData(mesh.data)
        measure.Update()
    assert edges.GetOutput().GetNumberOfCells() == 0
    assert len(mesh.volumes) == 1
    assert mass.GetVolume() == pytest.approx(4 / 3 * math.pi * size**3, rel=0.1)
    assert mesh.facts["volume"] == pytest.approx(mass.GetVolume(), rel=1e-4)


def test_wet_mud_is_smooth_and_dry_mud_shows_its_grains(out):
    """A ball cut from a larger packing is rough by a whole grain."""
    position, radius = ball(20)
    kept = np.linalg.norm(position, axis=1) < 15
    curvatures = []
    for water in (WATER_MAX, 1.0):
        mesh = Mesh(write_frame(out, position[kept], radius=radius[kept], water=water))
        measure = vtkCurvatures()
        measure.SetCurvatureTypeToMean()
        measure.SetInputData(mesh.data)
        measure.Update()
        curvatures.append(np.abs(vtk_to_numpy(measure.GetOutput().GetPointData().GetScalars())))
    wet, dry = (np.percentile(values, 90) for values in curvatures)
    assert 1 / wet > 4  # radii of curvature, in those of a grain
    assert 1 / dry < 2


@pytest.mark.parametrize("water", [1.0, WATER_MAX])
def test_lone_grains_of_any_size_are_spheres(out, water):
    radius = np.array([0.01, 1, 100])
    centres = np.array([[0, 0, 0], [5, 0, 0], [-300, 0, 0]])
    mesh = Mesh(write_frame(out, centres, radius=radius, water=water), "--detail", 2)
    distance = np.linalg.norm(mesh.points - centres[mesh.shell], axis=1)
    assert distance == pytest.approx(radius[mesh.shell], rel=0.03)


def test_a_boulder_among_grains_keeps_its_size_and_so_do_they(out):
    position, radius = ball(8)
    position, radius = np.vstack([position, [0, 0, -1008]]), np.append(radius, 1000)
    mesh = Mesh(write_frame(out, position, radius=radius), "--detail", 2)
    assert np.cbrt(3 * mesh.volumes / (4 * math.pi)) == pytest.approx([8, 1000], rel=0.04)


def test_two_fragments_that_touch_are_two_shells_with_a_gap_between(out):
    position, radius = ball(12)
    fragment = np.where(position[:, 0] < 0, 0, 7)
    mesh = Mesh(write_frame(out, position, radius=radius, fragment=fragment))
    assert mesh.volumes == pytest.approx([2 / 3 * math.pi * 12**3] * 2, rel=0.1)
    for own in range(2):
        shell = vtkPolyDataConnectivityFilter()
        shell.SetInputData(mesh.data)
        shell.SetExtractionModeToPointSeededRegions()
        shell.AddSeed(int(np.argmax(mesh.shell == own)))
        shell.Update()
        distance = vtkImplicitPolyDataDistance()
        distance.SetInput(shell.GetOutput())
        assert min(map(distance.EvaluateFunction, mesh.points[mesh.shell != own])) > 0


def test_a_crack_of_one_diameter_within_a_fragment_is_left_open(out):
    position, radius = slab(40, 40, 8)
    kept = (np.abs(position[:, 0] - 20) > radius + 1) | (position[:, 1] > 28)
    mesh = Mesh(write_frame(out, position[kept], radius=radius[kept], fragment=0))
    assert len(mesh.volumes) == 1
    assert not any(mesh.covers(20, y) for y in range(1, 26))
    assert all(mesh.covers(x, y) for x in (5, 15, 25, 35) for y in range(3, 38, 3))


def test_mud_that_is_setting_is_still_one_lump(out):
    position, radius = ball(12)
    chance = np.random.default_rng(0).random(len(position))
    for share in (0.05, 0.5, 0.95):
        fragment = np.where(chance < share, 0, -1)
        mesh = Mesh(write_frame(out, position, radius=radius, water=1.15, fragment=fragment))
        assert mesh.volumes == pytest.approx([4 / 3 * math.pi * 12**3], rel=0.1)


@pytest.mark.parametrize("turn", [[0, 0, 0], [0.3, -1.1, 0.6], [math.pi, 0, 0]], ids=str)
def test_a_voronoi_cell_is_the_polyhedron_that_its_sites_define(out, turn):
    """A site with six others at 14 along the axes has a cube of side 14 for its cell."""
    position, radius = ball(20)
    askew = Rotation.from_rotvec([0.5, 0.2, 0.1])
    fields = fracture(
        position, askew.apply(np.vstack([[0, 0, 0], 14 * np.eye(3), -14 * np.eye(3)]))
    )
    inner = fields["cell"] == 0
    moved, shift = position.copy(), np.array([60, 0, 0])
    moved[inner] = Rotation.from_rotvec(turn).apply(0.9 * position[inner]) + shift
    mesh = Mesh(write_frame(out, moved, radius=radius * np.where(inner, 0.9, 1), **fields))
    assert len(mesh.volumes) == 7
    local = (Rotation.from_rotvec(turn) * askew).inv()
    points = np.abs(local.apply(mesh.points[mesh.points[:, 0] > 40] - shift))
    assert points.max(axis=1) == pytest.approx(6.3, abs=0.1)
    # An edge rounded to a tenth of a grain's radius would have no vertices this near to it.
    assert (np.sort(points, axis=1)[:, 1] > 6.24).sum() > 12 * 12.6
    own = mesh.middles[:, 0] > 40
    square_on = np.abs(local.apply(mesh.normals[own])).max(axis=1) > math.cos(math.radians(1))
    assert np.average(square_on, weights=mesh.areas[own]) > 0.98


@pytest.mark.parametrize("gap", [0, 2.5])
def test_cells_of_one_fragment_have_a_face_between_them_only_if_they_have_parted(out, gap):
    position, radius = slab(40, 40, 8)
    fields = fracture(position, [[10, 20, 4], [30, 20, 4]]) | {"fragment": 0}
    moved = position + np.outer(fields["cell"], [gap, 0, 0])
    mesh = Mesh(write_frame(out, moved, radius=radius, **fields))
    for x in (20, 20 + gap):
        flat = (np.abs(mesh.middles[:, 0] - x) < 0.1) & (np.abs(mesh.normals[:, 0]) > 0.999)
        assert mesh.areas[flat].sum() == pytest.approx(40 * 8 if gap else 0, rel=0.1)


@pytest.mark.parametrize("seed", range(30 if FULL else 3))
def test_a_jumble_of_grains_is_manifold_at_any_detail(out, seed):
    random = np.random.default_rng(seed)
    position = random.uniform(0, 40, (2000, 3))
    fields = fracture(position, random.uniform(0, 40, (12, 3)))
    fields["fragment"] = np.where(random.random(2000) < 0.1, -1, fields["cell"] // 2)
    position += random.normal(0, 1.5, (12, 3))[fields["cell"]]
    water = 1 + 0.25 * random.random(2000) * (seed % 2)
    write_frame(out, position, radius=random.lognormal(0, 0.3, 2000), water=water, **fields)
    coarse, usual = (Mesh(out, "--detail", detail, name="a.ply") for detail in (0.25, 1))
    assert len(usual.triangles) > 1.5 * len(coarse.triangles)


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="ASan reserves terabytes of addresses")
def test_memory_follows_the_surface_and_not_the_box_round_it(out):
    """A grid over this thread's box would have 10^13 nodes."""

    def limit():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        resource.setrlimit(resource.RLIMIT_DATA, (200 << 20, 200 << 20))

    write_frame(out, np.outer(np.arange(20000), [1, 1, 1]), real="f8")
    facts = report("export", out, "-o", out / "a.ply", "--mesh", preexec_fn=limit)
    assert facts["contents"][0]["shells"] == 1


def test_the_mesh_has_the_same_bits_on_one_thread(out):
    position, radius = ball(20)
    write_frame(out, position, radius=radius, **fracture(position, 9 * np.eye(3)))
    silt("export", out, "-o", out / "all.ply", "--mesh")
    one = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    silt("export", out, "-o", out / "one.ply", "--mesh", wrapper=one)
    assert (out / "one.ply").read_bytes() == (out / "all.ply").read_bytes()


def test_a_mesh_that_single_precision_would_spoil_is_warned_of(out):
    write_frame(out, [1e6, 0, 0], real="f8")
    assert "single precision" in silt("export", out, "-o", out / "a.stl", "--mesh").stderr
    assert not silt("export", out, "-o", out / "a.ply", "--mesh", "--quiet").stderr
