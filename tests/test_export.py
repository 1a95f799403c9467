"""silt export, read back by other people's software."""

import csv
import json
import resource

import ase.io
import h5py
import MDAnalysis
import numpy as np
import pytest
from conftest import ROOT, overrides, report, silt
from made_frames import write_frame
from numpy.testing import assert_allclose, assert_array_equal
from pxr import Usd, UsdGeom
from scipy.spatial.transform import Rotation
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOGeometry import vtkOBJReader, vtkSTLReader
from vtkmodules.vtkIOPLY import vtkPLYReader
from vtkmodules.vtkIOXdmf2 import vtkXdmfReader

IDS = [[], [0, 1, 4], [1, 4, 5, 9, 12], [4, 12]]  # grains are born and removed
TENSOR = ["xx", "xy", "xz", "yy", "yz", "zz"]
LABELS = {
    "position": ["x", "y", "z"],
    "velocity": ["vx", "vy", "vz"],
    "orient": [f"orient_{part}" for part in "xyzw"],
    "stress": [f"stress_{part}" for part in TENSOR],
} | {name: [name] for name in ("id", "radius", "species", "fragment")}
POINT_FORMATS = ["ply", "csv", "xyz", "geo", "usda", "h5md"]
UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])


def make_run(folder, real="f4"):
    random = np.random.default_rng(3)
    frames = []
    for number, ids in enumerate(IDS):
        count = len(ids)
        orient = random.normal(size=(count, 4))
        reals = {
            "position": random.uniform(-9, 9, (count, 3)),
            "velocity": random.normal(size=(count, 3)) * [1e-12, 1, 1e12],
            "radius": random.uniform(0.5, 1, count),
            "orient": orient / np.linalg.norm(orient, axis=1, keepdims=True),
            "stress": random.normal(size=(count, 6)),
        }
        ids = np.array(ids, int)
        frames.append({name: values.astype(real) for name, values in reals.items()})
        frames[-1] |= {"id": ids, "species": ids % 2, "fragment": np.where(ids < 2, -1, ids)}
        write_frame(folder, number=number, real=real, **frames[-1])
    return frames


@pytest.fixture(params=["f4", "f8"])
def frames(request, out):
    return make_run(out, request.param)


def export(run, name, *options):
    return report("export", run, "-o", run.parent / name, *options)["files"]


def assert_same(actual, expected, names=LABELS):
    """To the bit, at the precision of the frame."""
    for name in names:
        values = np.asarray(actual[name], expected[name].dtype).reshape(expected[name].shape)
        assert_array_equal(values, expected[name], name)


def gather(table):
    return {name: np.array([table[key] for key in keys]).T for name, keys in LABELS.items()}


def read_csv(path):
    with open(path, newline="") as file:
        header, *rows = csv.reader(file)
    return dict(zip(header, np.array(rows, float).reshape(-1, len(header)).T, strict=True))


def read_vtk(reader, path):
    reader.SetFileName(str(path))
    reader.Update()
    data = reader.GetOutput()
    corners = vtk_to_numpy(data.GetPolys().GetConnectivityArray()).reshape(-1, 3)
    return vtk_to_numpy(data.GetPoints().GetData()), corners


def read_ply_properties(path):
    """VTK reads only the coordinates, so NumPy reads the rest as the header declares them."""
    with open(path, "rb") as file:
        header = [line.decode().split() for line in iter(file.readline, b"end_header\n")]
        kinds = {"int": "<i4", "float": "<f4", "double": "<f8"}
        row = [(w[2], kinds[w[1]]) for w in header if w[0] == "property" and w[1] != "list"]
        count = next(int(words[2]) for words in header if words[0] == "element")
        if header[1][1] == "ascii":
            return np.array([tuple(file.readline().split()) for _ in range(count)], row)
        return np.fromfile(file, row, count)


def pairs(items):
    return dict(zip(items[::2], items[1::2], strict=True))


def read_geo(path):
    """Follows hgeo.py, the description of the format that comes with Houdini."""
    with open(path) as file:
        geometry = pairs(json.load(file, parse_constant=pytest.fail))
    assert (geometry["vertexcount"], geometry["primitivecount"]) == (0, 0)
    assert geometry["topology"] == ["pointref", ["indices", []]]
    assert geometry["primitives"] == []
    arrays, meanings = {}, {}
    for definition, data in pairs(geometry["attributes"])["pointattributes"]:
        definition, data = pairs(definition), pairs(data)
        assert (definition["scope"], definition["type"]) == ("public", "numeric")
        values = pairs(data["values"])
        assert (values["size"], values["storage"]) == (data["size"], data["storage"])
        array = values["arrays"][0] if values["size"] == 1 else values["tuples"]
        assert len(array) == geometry["pointcount"]
        arrays[definition["name"]] = np.array(array, values["storage"].replace("fpreal", "float"))
        meanings[definition["name"]] = definition["options"].get("type", {}).get("value")
    return arrays, meanings


def test_csv_holds_every_value(out, frames):
    for path, expected in zip(export(out, "a.csv", "--frames", "all"), frames, strict=True):
        assert_same(gather(read_csv(path)), expected)


@pytest.mark.parametrize("form", [[], ["--ascii"]], ids=["binary", "ascii"])
def test_ply_holds_every_value(out, frames, form):
    for path, expected in zip(export(out, "a.ply", "--frames", "all", *form), frames, strict=True):
        with open(path, "rb") as file:
            assert (b"binary_little_endian" in file.read(40)) != bool(form)
        assert_same(gather(read_ply_properties(path)), expected)
        assert_array_equal(read_vtk(vtkPLYReader(), path)[0], expected["position"].astype("f4"))


def test_ase_reads_extended_xyz(out, frames):
    (path,) = export(out, "a.xyz", "--frames", "all")
    names = {"positions": "position", "velo": "velocity", "orientation": "orient"}
    names["material"] = "species"
    for number, (atoms, expected) in enumerate(zip(ase.io.read(path, ":"), frames, strict=True)):
        assert (atoms.info["Time"], atoms.info["Step"]) == (0.5 * number, 10 * number)
        actual = {names.get(key, key): value for key, value in atoms.arrays.items()}
        actual["stress"] = np.array([actual[label] for label in LABELS["stress"]]).T
        assert_same(actual, expected)


def test_geo_has_houdinis_names_and_layout(out, frames):
    names = {"P": "position", "v": "velocity", "pscale": "radius"}
    for path, expected in zip(export(out, "a.geo", "--frames", "all"), frames, strict=True):
        arrays, meanings = read_geo(path)
        assert_same({names.get(key, key): value for key, value in arrays.items()}, expected)
        assert [meanings[name] for name in ("P", "v", "orient")] == [
            "point",
            "vector",
            "quaternion",
        ]
        assert arrays["id"].dtype == np.int32


def test_usd_reads_time_sampled_points(out):
    frames = make_run(out)
    stage = Usd.Stage.Open(*export(out, "a.usda", "--frames", "all"))
    assert (stage.GetStartTimeCode(), stage.GetEndTimeCode()) == (0, 3)
    assert (stage.GetTimeCodesPerSecond(), UsdGeom.GetStageUpAxis(stage)) == (12, "Z")
    points = UsdGeom.Points(stage.GetDefaultPrim())
    primvars = UsdGeom.PrimvarsAPI(points).GetAuthoredPrimvars()
    assert {primvar.GetInterpolation() for primvar in primvars} == {"vertex"}
    for time, expected in enumerate(frames):
        actual = {primvar.GetPrimvarName(): primvar.Get(time) for primvar in primvars}
        actual |= {
            "position": points.GetPointsAttr().Get(time),
            "velocity": points.GetVelocitiesAttr().Get(time),
            "radius": np.array(points.GetWidthsAttr().Get(time)) / 2,
            "id": points.GetIdsAttr().Get(time),
            "orient": [[*q.GetImaginary(), q.GetReal()] for q in actual["orient"]],
            "stress": np.array([actual[label] for label in LABELS["stress"]]).T,
        }
        assert_same(actual, expected)
        assert points.GetPrim().GetAttribute("silt:time").Get(time) == 0.5 * time
        if time:
            extent = UsdGeom.Boundable.ComputeExtentFromPlugins(points, time)
            assert_allclose(points.GetExtentAttr().Get(time), extent, rtol=1e-6)


def test_a_trajectory_keeps_each_grain_in_one_row(out, frames):
    (path,) = export(out, "a.h5md")
    with h5py.File(path) as file:
        assert list(file["h5md"].attrs["version"]) == [1, 1]
        grains = file["particles/all"]
        assert grains["id/value"].fillvalue == -1
        assert list(grains["position/step"]) == [0, 10, 20, 30]
        assert list(grains["radius/time"]) == [0, 0.5, 1, 1.5]
        assert list(file["observables/particle_count/value"]) == [0, 3, 5, 2]
        assert grains["position/value"].dtype == frames[0]["position"].dtype
        for k, expected in enumerate(frames):
            there = np.isin([0, 1, 4, 5, 9, 12], expected["id"])
            assert_same({name: grains[f"{name}/value"][k][there] for name in LABELS}, expected)
            assert (grains["id/value"][k][~there] == -1).all()
            assert np.isnan(grains["position/value"][k][~there]).all()
    universe = MDAnalysis.Universe.empty(6).load_new(path, format="H5MD", convert_units=False)
    for step, expected in zip(universe.trajectory, frames, strict=True):
        there = ~np.isnan(step.positions[:, 0])
        assert_array_equal(step.positions[there], expected["position"].astype("f4"))
        assert_array_equal(step.velocities[there], expected["velocity"].astype("f4"))
    universe.trajectory.close()


def test_ids_past_32_bits_are_kept(out):
    ids = [5, 2**40 + 1]
    write_frame(out, [[0, 0, 0], [1, 1, 1]], id=ids)
    assert list(read_ply_properties(*export(out, "a.ply"))["id"]) == ids
    assert list(read_geo(*export(out, "a.geo"))[0]["id"]) == ids
    assert list(read_csv(*export(out, "a.csv"))["id"]) == ids


def test_every_mesh_format_holds_the_same_triangles(out):
    make_run(out)
    paths = export(out, "a.ply", "--mesh", "--frames", "all")
    stage = Usd.Stage.Open(*export(out, "a.usda", "--mesh", "--frames", "all"))
    mesh = UsdGeom.Mesh(stage.GetDefaultPrim())
    assert mesh.GetSubdivisionSchemeAttr().Get() == "none"
    others = [
        (reader, export(out, name, "--mesh", "--frames", "all", *form))
        for reader, name, form in [
            (vtkPLYReader, "b.ply", ["--ascii"]),
            (vtkSTLReader, "a.stl", []),
            (vtkSTLReader, "b.stl", ["--ascii"]),
            (vtkOBJReader, "a.obj", []),
        ]
    ]
    assert (out.parent / "a_000000.stl").stat().st_size == 84
    assert len(mesh.GetPointsAttr().Get(0)) == len(read_vtk(vtkPLYReader(), paths[0])[0]) == 0
    for time in (1, 2, 3):
        points, corners = read_vtk(vtkPLYReader(), paths[time])
        assert (out.parent / f"a_{time:06}.stl").stat().st_size == 84 + 50 * len(corners)
        assert_array_equal(mesh.GetPointsAttr().Get(time), points)
        assert_array_equal(mesh.GetFaceVertexIndicesAttr().Get(time), corners.ravel())
        assert list(mesh.GetFaceVertexCountsAttr().Get(time)) == [3] * len(corners)
        for reader, files in others:
            their_points, their_corners = read_vtk(reader(), files[time])
            assert_array_equal(their_points[their_corners].astype("f4"), points[corners])


def test_a_meshs_vertices_carry_the_fields_of_the_grains_beside_them(out):
    write_frame(out, [[0, 0, 0], [9, 0, 0], [20, 0, 0]], fragment=[7, -1, 2], mass=[1.0, 2, 3])
    vertices = read_ply_properties(*export(out, "a.ply", "--mesh", "--fields", "mass,fragment"))
    nearest = np.rint(vertices["x"] / 10).astype(int)
    assert_array_equal(vertices["mass"], 1 + nearest)
    assert_array_equal(vertices["fragment"], np.array([7, -1, 2])[nearest])
    export(out, "a.obj", "--mesh")
    names = [line for line in (out.parent / "a.obj").read_text().splitlines() if line[0] == "o"]
    assert names == ["o loose", "o fragment_2", "o fragment_7"]


def test_up_and_scale_turn_vectors_rotations_and_tensors(out):
    before = make_run(out, "f8")[-1]
    turned = gather(read_csv(*export(out, "a.csv", "--up", "y")))
    scaled = gather(read_csv(*export(out, "a.csv", "--up", "y", "--scale", 100)))
    for name in ("position", "velocity"):
        assert_allclose(scaled[name], 100 * before[name] @ UP.T)
    assert_allclose(scaled["radius"][:, 0], 100 * before["radius"])
    rotations = [Rotation.from_quat(side["orient"]).as_matrix() for side in (scaled, before)]
    assert_allclose(rotations[0], UP @ rotations[1], atol=1e-14)
    square = [[0, 1, 2], [1, 3, 4], [2, 4, 5]]
    assert_allclose(turned["stress"][:, square], UP @ before["stress"][:, square] @ UP.T)
    stage = Usd.Stage.Open(*export(out, "a.usda", "--up", "y"))
    assert UsdGeom.GetStageUpAxis(stage) == "Y"
    plain, corners = read_vtk(vtkSTLReader(), *export(out, "a.stl", "--mesh"))
    moved = read_vtk(vtkSTLReader(), *export(out, "a.stl", "--mesh", "--up", "y", "--scale", 8))
    assert_array_equal(moved[0][moved[1]], 8 * plain[corners] @ UP.T)


def test_a_periodic_box_turns_with_its_grains(flight, out):
    silt("run", flight, "-o", out, "--device", "reference")
    atoms = ase.io.read(*export(out, "a.xyz", "--up", "y", "--scale", 2))
    assert (list(atoms.cell.lengths()), list(atoms.pbc)) == ([8, 12, 10], [True, False, True])
    assert list(atoms.info["Origin"]) == [-2, 0, -10]
    unwrapped = atoms.positions + atoms.arrays["image"] * atoms.cell.lengths()
    assert_allclose(unwrapped[0], 2 * np.array([3 * 2.5, 5 - 2.5**2, -1]))
    (path,) = export(out, "a.h5md", "--up", "y")
    universe = MDAnalysis.Universe.empty(3).load_new(path, format="H5MD", convert_units=False)
    assert list(universe.trajectory[-1].dimensions[:3]) == [4, 6, 5]
    universe.trajectory.close()


def test_an_exported_csv_starts_a_run_from_the_same_state(flight, out, tmp_path):
    exact = ["--device", "reference", *overrides("output.precision=double")]
    silt("run", flight, "-o", out, *exact)
    first = read_csv(*export(out, "a.csv", "--fields", "velocity,radius,mass,orient"))
    again = overrides("emitters=[{type: file, path: a.csv, material: sand}]", "time.steps=0")
    silt("run", flight, "-o", tmp_path / "again", *exact, *again)
    second = read_csv(*export(tmp_path / "again", "b.csv"))
    for label, values in first.items():
        assert_allclose(second[label], values, rtol=1e-14, err_msg=label)


def test_names_stay_plain_text(tmp_path):
    name = "=a\",<b>&'@x@ $(touch y)\n}"
    scene = {"silt": 1, "time": {"dt": 1, "steps": 0}, "materials": {name: {}}}
    scene["emitters"] = [
        {"type": "points", "material": name, "points": [{"position": [1, 2, 3], "radius": 1}]}
    ]
    run = tmp_path / '<a> & "b"'
    (tmp_path / "scene.json").write_text(json.dumps(scene))
    silt("run", tmp_path / "scene.json", "-o", run, "--device", "reference")
    index = vtkXdmfReader()
    index.SetFileName(str(run / "run.xdmf"))
    index.Update()
    assert index.GetOutputDataObject(0).GetNumberOfPoints() == 1
    write_frame(run, [1, 2, 3], **{name: 5.0})
    plain = "_a___b____x____touch_y___"
    assert read_csv(*export(run, "a.csv"))[plain] == [5]
    assert read_geo(*export(run, "a.geo"))[0][plain] == [5]
    assert ase.io.read(*export(run, "a.xyz")).arrays[plain] == [5]
    stage = Usd.Stage.Open(*export(run, "a.usda"))
    assert list(stage.GetDefaultPrim().GetAttribute(f"primvars:{plain}").Get(0)) == [5]


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        *((["-o", f"a.{kind}", "--frame", 0], 2, "has no particles") for kind in POINT_FORMATS),
        (["-o", "a.stl", "--mesh", "--frame", 0], 2, "has no particles"),
        (["-o", "a.usda", "--fields", "radius,watr"], 2, "no field 'watr'; choose from fragment,"),
        (["-o", "a.abc"], 2, "expected .ply, .csv"),
        (["-o", "a"], 2, "expected .ply, .csv"),
        (["-o", "a.stl"], 2, "add --mesh"),
        (["-o", "a.csv", "--mesh"], 2, "holds points"),
        (["-o", "a.obj", "--mesh", "--fields", "id"], 2, "holds no --fields"),
        (["-o", "a.ply", "--up", "x"], 2, "--up takes y or z"),
        (["-o", "a.ply", "--scale", 0], 2, "--scale takes"),
        (["-o", "a.ply", "--frames", "3:1"], 2, "after its end"),
        (["-o", "out/frame_000001.h5"], 2, "a run's own file"),
        (["-o", "out/observables.csv"], 2, "a run's own file"),
        (["-o", "missing/a.h5md"], 5, "missing/a.h5md: No such file"),
    ],
)
def test_a_mistake_is_named_and_changes_no_file(out, tmp_path, options, status, message):
    make_run(out)
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.*")}
    assert message in silt("export", out, *options, status=status, cwd=tmp_path).stderr
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.*")} == before


@pytest.mark.parametrize("kind", POINT_FORMATS)
def test_a_full_disk_leaves_the_earlier_file_as_it_was(out, tmp_path, kind):
    write_frame(out, np.random.default_rng(0).random((1000, 3)))
    path = tmp_path / f"a.{kind}"
    path.write_text("earlier")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    assert "File too large" in silt("export", out, "-o", path, preexec_fn=limit, status=5).stderr
    assert set(tmp_path.iterdir()) == {out, path}
    assert path.read_text() == "earlier"


def test_a_bad_frame_is_named_and_leaves_no_file(out, tmp_path):
    def refusal(name, *options):
        return silt("export", out, "-o", tmp_path / name, *options, status=2).stderr

    write_frame(out, [0, 0, 0], mass=1.0)
    write_frame(out, [0, np.nan, 0], 1, radius=None)
    assert "frame_000001.h5 has no field 'radius'" in refusal("a.h5md")
    assert "has no field 'radius'" in refusal("a.usda", "--mesh", "--frames", "all")
    assert "position in row 0 is not finite" in refusal("a.geo")
    (out / "frame_000001.h5").write_bytes(b"half a frame")
    assert "frame_000001.h5" in refusal("a.xyz", "--frames", "all")
    assert list(tmp_path.iterdir()) == [out]


def test_new_copies_each_shipped_scene(tmp_path):
    scenes = sorted(ROOT.glob("scenes/*.yaml"))
    listed = [line.split()[0] for line in silt("new", "--list").stdout.splitlines()]
    assert sorted(listed) == sorted(scene.stem for scene in scenes)
    for scene in scenes:
        silt("new", scene.stem, cwd=tmp_path)
        assert (tmp_path / scene.name).read_text() == scene.read_text()
        assert scene.read_text().startswith("# ")
    silt("new", "mine", cwd=tmp_path)
    assert (tmp_path / "mine.yaml").read_text() == (ROOT / "scenes/mud-drop.yaml").read_text()


def test_new_replaces_a_file_only_when_told_to(tmp_path):
    path = tmp_path / "mine.yml"
    path.write_text("my work")
    assert "--overwrite" in silt("new", path, status=2).stderr
    assert "lj-liquid" in silt("new", path, "--from", "lj", "--overwrite", status=2).stderr
    assert "No such file" in silt("new", tmp_path / "missing/a", status=5).stderr
    assert "NAME" in silt("new", status=2).stderr
    assert path.read_text() == "my work"
    silt("new", path, "--from", "lj-liquid", "--overwrite")
    assert path.read_text() == (ROOT / "scenes/lj-liquid.yaml").read_text()
    assert list(tmp_path.iterdir()) == [path]
