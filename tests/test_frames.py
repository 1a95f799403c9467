"""A run's files, read back by software that is not silt's."""

import csv

import h5py
import MDAnalysis
import numpy as np
import pytest
from conftest import BACKENDS, SELF_TEST, overrides, report, silt
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline
from vtkmodules.vtkIOXdmf2 import vtkXdmfReader


def values(path):
    with h5py.File(path) as frame:
        groups = frame["particles/all"].items()
        return {name: group["value"][0] for name, group in groups if name != "box"}


def test_a_frame_is_h5md_with_the_motion_in_it(flight, out, backend):
    silt("run", flight, "-o", out, *backend)
    assert sorted(path.name for path in out.glob("frame*")) == [
        f"frame_{i:06}.h5" for i in range(4)
    ]
    with h5py.File(out / "frame_000003.h5") as frame:
        assert list(frame["h5md"].attrs["version"]) == [1, 1]
        assert frame["h5md/creator"].attrs["name"] == b"silt"
        assert frame["parameters/silt"].attrs["format_version"] == 1
        assert frame["parameters/silt/scene"][()].decode() in (out / "scene.yaml").read_text()
        box = frame["particles/all/box"]
        assert box.attrs["dimension"] == 3
        assert list(box.attrs["boundary"]) == [b"periodic", b"periodic", b"none"]
        assert box["edges/value"][:].tolist() == [[4, 5, 6]]
        elements = [*frame["particles/all"].values(), *frame["observables"].values()]
        for element in elements:
            if element != box:
                assert (element["step"][:], element["time"][:]) == ([10], [2.5])
                assert element["value"].shape[0] == 1
                assert element.attrs["description"].endswith(".")
        assert frame["observables/momentum/value"][0] == pytest.approx([6, 0, -22])
        assert frame["observables/kinetic_energy/value"][0] == pytest.approx(9 + 50 + 2)

    last = values(out / "frame_000003.h5")
    assert (last["id"].dtype, last["position"].dtype) == (np.int64, np.float32)
    assert last["id"].tolist() == [0, 1, 2]
    expected = [[-0.5, 1, -1.25], [1, 2, -2.25], [2, 2, 1]]
    np.testing.assert_allclose(last["position"], expected, atol=1e-6)
    assert last["image"].tolist() == [[2, 0, 0], [0, 0, 0], [0, 0, 0]]
    assert last["species"].tolist() == [0, 0, 1]
    assert last["water"].tolist() == [1, 1, 1.5]
    assert last["grain_radius"].tolist() == [0.125, 0.125, 0.5]
    assert last["orient"].tolist() == [[0, 0, 0, 1], [0, 1, 0, 0], [0, 0, 0, 1]]


def test_fields_and_precision_can_be_chosen(flight, out, backend):
    choice = overrides("output={fields: [force, dragexp], precision: double}")
    silt("run", flight, "-o", out, *choice, *backend)
    first = values(out / "frame_000000.h5")
    assert set(first) == {"id", "position", "image", "force", "dragexp"}
    assert first["force"].dtype == np.float64
    assert first["force"].tolist() == [[0, 0, -4]] * 2
    assert first["dragexp"].tolist() == [2, 2]


def test_wrapped_positions_stay_inside_the_box_in_single_precision(flight, out):
    silt("run", flight, "-o", out, *overrides("emitters.0.points.0.position=[0, -1e-8, 0]"))
    first = values(out / "frame_000000.h5")
    assert 0 <= first["position"][0, 1] < 5
    assert first["position"][0, 1] + 5 * first["image"][0, 1] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(
    ("time", "steps"),
    [
        ("{dt: 0.25, steps: 0}", [0]),
        ("{dt: 0.25, steps: 7}", [0, 7]),
        ("{dt: 0.1, duration: 1.1, fps: 3}", [0, 3, 7, 10, 11]),
        ("{dt: 0.5, duration: 1}", [0, 1, 2]),
        ("{dt: 0.1, duration: 9, steps: 4, fps: 1, frame_every: 3}", [0, 3, 4]),
        ("{duration: 0.125}", [0, 1, 2, 3]),
    ],
)
def test_frames_fall_on_schedule(flight, out, time, steps):
    silt("run", flight, "-o", out, "--device", "reference", *overrides(f"time={time}"))
    assert [report("info", path)["step"] for path in sorted(out.glob("frame*"))] == steps


def test_the_table_of_observables_has_its_rows_and_every_frames(flight, out, backend):
    silt("run", flight, "-o", out, *overrides("output.observables_every=3"), *backend)
    rows = list(csv.DictReader((out / "observables.csv").read_text().splitlines()))
    assert [int(row["step"]) for row in rows] == [0, 3, 4, 6, 8, 9, 10]
    assert [int(row["particle_count"]) for row in rows] == [2, 2, 2, 3, 3, 3, 3]
    assert float(rows[1]["momentum_z"]) == pytest.approx(-2 * 4 * float(rows[1]["time"]))


def test_mdanalysis_reads_a_frame(flight, out):
    for domain in ([], overrides("domain=null")):
        silt("run", flight, "-o", out, "--overwrite", *domain)
        path = out / "frame_000003.h5"
        universe = MDAnalysis.Universe.empty(3)
        universe.load_new(str(path), format="H5MD", convert_units=False)
        np.testing.assert_array_equal(universe.atoms.positions, values(path)["position"])
        np.testing.assert_array_equal(universe.atoms.velocities, values(path)["velocity"])
        assert universe.dimensions is None if domain else list(universe.dimensions[:3]) == [4, 5, 6]
        universe.trajectory.close()


@pytest.mark.parametrize("precision", ["single", "double"])
def test_vtk_reads_the_index_with_a_changing_count(flight, out, precision):
    settings = overrides(f"output.precision={precision}", "emitters.0.at=0.5")
    silt("run", flight, "-o", out, *settings)
    assert len(values(out / "frame_000000.h5")["id"]) == 0
    reader = vtkXdmfReader()
    reader.SetFileName(str(out / "run.xdmf"))
    reader.UpdateInformation()
    times = reader.GetOutputInformation(0).Get(vtkStreamingDemandDrivenPipeline.TIME_STEPS())
    assert times == (1, 2, 2.5)
    for number, time in enumerate(times, start=1):
        reader.UpdateTimeStep(time)
        grid = reader.GetOutputDataObject(0)
        expected = values(out / f"frame_{number:06}.h5")
        np.testing.assert_array_equal(
            vtk_to_numpy(grid.GetPoints().GetData()), expected["position"]
        )
        assert grid.GetNumberOfCells() == len(expected["id"])
        expected |= dict(
            zip(map("orient_{}".format, "xyzw"), expected.pop("orient").T, strict=True)
        )
        for name in expected.keys() - {"position", "image"}:
            actual = vtk_to_numpy(grid.GetPointData().GetArray(name))
            np.testing.assert_array_equal(actual, expected[name], name)


def test_the_index_of_many_frames_is_complete(flight, out):
    many = overrides("time={dt: 0.01, steps: 150, frame_every: 1}")
    silt("run", flight, "-o", out, "--device", "reference", *many)
    assert (out / "run.xdmf").read_text().count("<Time ") == 151


@pytest.mark.parametrize("name", BACKENDS)
def test_the_same_bits_come_at_any_thread_count_and_frame_rate(name, tmp_path):
    larger = overrides("emitters.1.max=[8, 90, 6]", "time.steps=300", "output.precision=double")

    def last_frame(label, threads, *more):
        env = {"POCL_MAX_PTHREAD_COUNT": threads, "POCL_CPU_MAX_CU_COUNT": threads}
        silt("run", SELF_TEST, "-o", tmp_path / label, *BACKENDS[name], *larger, *more, env=env)
        return max((tmp_path / label).glob("frame*"))

    first = last_frame("first", "1")
    assert len(values(first)["id"]) > 5000
    assert last_frame("again", "1").read_bytes() == first.read_bytes()
    assert last_frame("two", "2").read_bytes() == first.read_bytes()
    watched = last_frame(
        "watched", "2", *overrides("time.frame_every=7", "output.observables_every=5")
    )
    for field, expected in values(first).items():
        assert values(watched)[field].tobytes() == expected.tobytes()


@pytest.mark.parametrize("killed", [False, True])
def test_a_frame_that_threads_share_has_every_row_in_its_place(killed, out, backend, tmp_path):
    side = 52  # whose cube is over twice what a thread takes
    scene = tmp_path / "block.yaml"
    scene.write_text(f"""\
silt: 1
time: {{dt: 1, steps: 1}}
domain: {{fit: lattice, periodic: [x, y, z]}}
emitters: [{{type: lattice, cell: sc, cells: {[side] * 3}, radius: 0.5,
            velocity: [7.25, -3.5, 0]}}]
""")
    life = overrides("emitters.0.life=[0.95, 2]") if killed else []
    silt("run", scene, "-o", out, *backend, *life)
    first, last = (values(out / f"frame_00000{number}.h5") for number in (0, 1))
    assert np.array_equal(first["id"], np.arange(side**3))
    assert len(np.unique(first["position"], axis=0)) == side**3
    alive = np.isin(first["id"], last["id"])
    lives = first["life"] if killed else np.full(side**3, 2)
    assert alive[lives > 1].all() and not alive[lives < 0.9999].any()
    assert np.array_equal(last["id"], first["id"][alive])
    moved = first["position"][alive] + [7.25, -3.5, 0]
    assert np.abs(last["position"] + side * last["image"] - moved).max() < 1e-4
    assert np.array_equal(last["image"][:, :2], moved[:, :2] // side)
    assert np.all(last["velocity"] == [7.25, -3.5, 0])
