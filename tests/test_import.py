"""The file emitter, on what silt and other programs write."""

import shutil

import ase
import ase.io
import h5py
import numpy as np
import pytest
import vtk
import yaml
from conftest import FULL, ROOT, report, silt
from made_frames import write_frame
from vtk.util.numpy_support import numpy_to_vtk

# Written by LAMMPS, from one run of three spheres in a tilted, periodic box.
FROM_LAMMPS = ROOT / "tests/fuzz/seeds"
STILL = {"silt": 1, "time": {"dt": 1, "steps": 0}, "output": {"precision": "double"}}


def run(folder, scene, device=("--device", "reference")):
    path = folder.with_suffix(".yaml")
    path.write_text(yaml.safe_dump(scene, sort_keys=False))
    return silt("run", path, "-o", folder, "--overwrite", *device).stderr


def read(folder, number=-1):
    with h5py.File(sorted(folder.glob("frame_*.h5"))[number]) as frame:
        grains = frame["particles/all"]
        fields = {name: grains[name]["value"][0] for name in grains if name != "box"}
        return fields | {name: data[:] for name, data in frame.get("connectivity", {}).items()}


def starting_from(path, scene=STILL, **keys):
    return scene | {"emitters": [{"type": "file", "path": str(path), **keys}]}


def imported(path, folder, scene=STILL, **keys):
    run(folder / "imported", starting_from(path, scene, **keys))
    return read(folder / "imported")


def random_scene(random):
    size = 10 ** random.uniform(-6, 3)
    choices = {
        "velocity": lambda: random.normal(size=3) * size,
        "mass": lambda: np.exp(random.normal() * 5),
        "orient": lambda: random.normal(size=4),
        "airresist": random.uniform,
        "targetv": lambda: random.normal(size=3),
        "dragexp": lambda: random.uniform(1, 2),
        "life": lambda: random.uniform(1, 2),
        "age": random.uniform,
        "speedmax": lambda: random.uniform(9, 99) * size,
        "stopped": lambda: random.integers(2),
        "dragshape": lambda: random.uniform(size=3),
    }
    used = [name for name in choices if random.random() < 0.7]

    def point(**given):
        given |= {name: choices[name]() for name in used if random.random() < 0.7}
        given |= {
            "position": random.normal(size=3) * 9 * size,
            "radius": size / random.uniform(1, 9),
        }
        return {name: np.asarray(value).tolist() for name, value in given.items()}

    clay = [point(water=random.uniform(1, 2)) for _ in range(random.integers(1, 20))]
    return STILL | {
        "domain": {"min": [-size] * 3, "max": [size, 2 * size, 3 * size], "periodic": ["x", "z"]},
        "materials": {"sand": {}, "clay": {"water": {"max": 2}}},
        "emitters": [
            {"type": "points", "material": "clay", "points": clay},
            {"type": "points", "material": "sand", "points": [point() for _ in range(9)]},
        ],
        "output": {"precision": random.choice(["single", "double"]).item()},
    }


@pytest.mark.parametrize("seed", range(40 if FULL else 4))
def test_export_then_import_gives_the_same_particles(seed, out, tmp_path):
    random = np.random.default_rng(seed)
    scene = random_scene(random)
    run(out, scene)
    expected = read(out)
    turned = seed % 2
    tolerance = 50 * np.finfo(expected["position"].dtype).eps
    sources = {out: {}}
    for name, *flags in (["a.csv"], ["a.ply"], ["b.ply", "--ascii"], ["a.xyz"]):
        flags += ["--up", "y", "--scale", 100] if turned else []
        silt("export", out, "-o", tmp_path / name, *flags)
        sources[tmp_path / name] = {"up": "y", "scale": 0.01} if turned else {}
    for path, keys in sources.items():
        actual = imported(path, tmp_path, scene, **keys)
        assert actual.keys() == expected.keys()
        for name, values in expected.items():
            # Wrapping and normalising round once more. The rest must come back bit for bit.
            rounded = keys or name in ("position", "orient")
            error = tolerance * np.abs(values).max() if rounded else 0
            assert np.abs(actual[name] - values).max() <= error, (path, name)


def test_lammps_files_of_every_kind_give_the_state_that_it_printed(tmp_path):
    printed = np.loadtxt((FROM_LAMMPS / "lammps/custom.dump").read_text().splitlines()[-3:])
    printed = printed[printed[:, 0].argsort()]
    position, image, velocity = printed[:, 2:5], printed[:, 5:8], printed[:, 8:11]
    scene = STILL | {"materials": {"first": {}, "second": {}}}
    for name in ("custom.dump", "sphere.data"):
        grains = imported(FROM_LAMMPS / "lammps" / name, tmp_path, scene)
        assert grains["position"] == pytest.approx(position, rel=1e-11)
        assert grains["velocity"] == pytest.approx(velocity, rel=1e-11)
        assert np.c_[grains["radius"], grains["mass"]] == pytest.approx(printed[:, 11:], rel=1e-11)
        assert list(grains["species"]) == list(printed[:, 1] - 1)
    for name in ("lammps/scaled.dump", "xyz/plain.xyz"):
        grains = imported(FROM_LAMMPS / name, tmp_path, scene)
        assert grains["position"] == pytest.approx(position, abs=1e-5)
    grains = imported(FROM_LAMMPS / "lammps/unwrapped.dump", tmp_path)
    edges = [[6, 0, 0], [-1.5, 5, 0], [0, 0, 9]]
    assert grains["position"] == pytest.approx(position + image @ edges, abs=1e-9)
    assert grains["radius"] == pytest.approx(printed[:, 11])

    scene["domain"] = {"min": [-1, 2, 0], "max": [5, 7, 9], "periodic": ["x", "y"]}
    for name in ("scaled.dump", "sphere.data"):
        assert "box is tilted" in run(
            out := tmp_path / "out", starting_from(FROM_LAMMPS / "lammps" / name, scene)
        )
        assert np.array_equal(read(out)["image"], image)
        assert read(out)["position"] == pytest.approx(position, abs=1e-5)


@pytest.mark.parametrize("style", ["extxyz", "atomic", "charge", "full"])
def test_what_ase_writes_is_read(style, tmp_path):
    random = np.random.default_rng(1)
    atoms = ase.Atoms("ArKr3Ar", random.uniform(0, 9, (5, 3)), cell=[9, 10, 11], pbc=True)
    atoms.set_masses(atoms.get_masses())
    atoms.set_velocities(random.normal(size=(5, 3)))
    atoms.info["note"] = 'a "quoted" Properties'
    options = {"format": "lammps-data", "atom_style": style, "masses": True, "velocities": True}
    ase.io.write(tmp_path / "atoms", atoms, **({"format": style} if style == "extxyz" else options))
    grains = imported(tmp_path / "atoms", tmp_path, STILL | {"materials": {"Ar": {}, "Kr": {}}})
    per_picosecond = 1 if style == "extxyz" else 1000 * ase.units.fs
    assert grains["position"] == pytest.approx(atoms.positions, abs=1e-7)
    assert grains["velocity"] == pytest.approx(atoms.get_velocities() * per_picosecond, rel=1e-6)
    assert grains["mass"] == pytest.approx(atoms.get_masses())
    assert list(grains["species"]) == [0, 1, 1, 1, 0]


@pytest.mark.parametrize("form", ["ASCII", "LittleEndian", "BigEndian"])
def test_what_vtk_writes_as_ply_is_read(form, tmp_path):
    sphere = vtk.vtkSphereSource()
    sphere.Update()
    mesh = sphere.GetOutput()
    position = np.random.default_rng(2).normal(size=(mesh.GetNumberOfPoints(), 3)).astype("f4")
    mesh.GetPoints().SetData(numpy_to_vtk(position))
    writer = vtk.vtkPLYWriter()
    writer.SetInputData(mesh)
    writer.SetFileName(str(tmp_path / "sphere.ply"))
    getattr(writer, "SetFileTypeToASCII" if form == "ASCII" else f"SetDataByteOrderTo{form}")()
    writer.Write()
    assert form[:3].lower().encode() in (tmp_path / "sphere.ply").read_bytes()[:30]
    assert np.array_equal(
        imported(tmp_path / "sphere.ply", tmp_path)["position"].astype("f4"), position
    )


# Two muds dry in a periodic box, which they cannot shrink from, so bonds stretch and break. With
# these grains, none is just about to at a frame, where a new start would tip it.
CRACKING = yaml.safe_load("""
silt: 1
packing: 1
time: {dt: 0.02, steps: 600, frame_every: 300}
domain: {min: [0, 0, 0], max: [6, 6, 6], periodic: [x, y]}
materials:
  clay: &clay
    {epsilon: 1, damping: 1, viscosity: 0.5, water: {max: 1.25, drying_rate: 0.015},
     bonds: {set_below: 1.2, reach: 1.25, stiffness: 100, break_strain: 0.03, scatter: 0.15}}
  loam: {<<: *clay, epsilon: 2, mass_follows_water: true}
emitters:
  - &layer {type: box, material: clay, min: [0, 0, 0], max: [6, 6, 2], grain_radius: [0.34, 0.5],
            water: [1.21, 1.25], mass: 1}
  - {<<: *layer, material: loam, min: [0, 0, 2], max: [6, 6, 4]}
output: {precision: double, bonds: [strain]}
""")
AT_ONCE = CRACKING | {"time": {"dt": 0.02, "steps": 0}}


@pytest.fixture(scope="module")
def cracked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cracked") / "run"
    run(folder, CRACKING)
    return folder


def pairs(grains):
    return set(map(tuple, grains["bonds"]))


def test_a_run_started_from_a_frame_goes_on_as_the_first_did(cracked, out):
    scene = CRACKING | {"time": {"dt": 0.02, "steps": 300}}
    assert "warning" not in run(out, starting_from(cracked, scene, frame=1))
    middle, expected, actual = read(cracked, 1), read(cracked), read(out)
    assert len(pairs(middle) - pairs(expected)) > 10
    assert pairs(actual) == pairs(expected)
    # The dashpots' forces are taken half a step later at a start, so the match is not to the bit.
    travel = np.abs(expected["position"] - middle["position"]).mean()
    assert np.abs(actual["position"] - expected["position"]).max() < 0.01 * travel
    for name in ("water", "birth_water", "mass", "species", "phase", "bond_rest_ratio"):
        assert actual[name] == pytest.approx(expected[name], rel=1e-9), name


def test_bonds_keep_their_strain_and_cracks_stay_open(backend, cracked, out):
    swapped = AT_ONCE | {"materials": dict(reversed(CRACKING["materials"].items()))}
    run(out, starting_from(cracked, swapped), backend)
    expected, actual = read(cracked), read(out)
    assert np.array_equal(actual["bonds"], expected["bonds"])
    assert actual["bond_strain"] == pytest.approx(expected["bond_strain"], abs=1e-6)
    assert np.array_equal(actual["species"], 1 - expected["species"])
    assert yaml.safe_load((out / "scene.yaml").read_text())["emitters"][0]["frame"] == 2


def edited(cracked, folder, *without, **replacements):
    shutil.copy(cracked / "frame_000002.h5", folder / "edited.h5")
    with h5py.File(folder / "edited.h5", "r+") as frame:
        for path in without:
            del frame[path]
        for name, (index, value) in replacements.items():
            frame["connectivity/bonds" if name == "bonds" else f"particles/all/{name}/value"][
                index
            ] = value
    return folder / "edited.h5"


def test_frames_that_hold_less_give_what_they_can_and_say_so(cracked, out, tmp_path):
    expected = read(cracked)
    ratios, strains = "connectivity/bond_rest_ratio", "connectivity/bond_strain"
    frame = edited(cracked, tmp_path, ratios, "particles/all/phase", "particles/all/radius")
    assert "warning" not in run(out, starting_from(frame, AT_ONCE))
    assert read(out)["bond_rest_ratio"] == pytest.approx(expected["bond_rest_ratio"], rel=1e-12)

    assert "start at rest" in run(
        out, starting_from(edited(cracked, tmp_path, ratios, strains), AT_ONCE)
    )
    assert pairs(read(out)) == pairs(expected)
    assert read(out)["bond_strain"] == pytest.approx(0, abs=1e-12)

    assert "bond anew" in run(
        out, starting_from(edited(cracked, tmp_path, "connectivity"), AT_ONCE)
    )
    assert len(pairs(read(out)) - pairs(expected)) > 10


def test_bonds_dissolve_in_a_material_that_has_none(cracked, out):
    scene = AT_ONCE | {"materials": {"sand": {"water": {"max": 2}}}}
    count = len(read(cracked)["bonds"])
    assert f"{count} imported bonds dissolve" in run(
        out, starting_from(cracked, scene, material="sand")
    )
    assert "phase" not in read(out)


def test_a_frame_born_later_keeps_its_bonds_after_other_grains(cracked, out):
    scene = starting_from(cracked, CRACKING | {"time": {"dt": 0.02, "steps": 1}}, at=0.02)
    scene["emitters"].append({"type": "points", "material": "clay", "points": [{"P": [0, 0, 50]}]})
    run(out, scene)
    assert np.array_equal(read(out)["bonds"], read(cracked)["bonds"] + 1)


def test_a_preset_keeps_its_scale_and_dust_stays_dust(out, tmp_path):
    scene = STILL | yaml.safe_load("""
        time: {duration: 0.12, fps: 5}
        materials:
          mud: {preset: mud, cohesion: {wet: 99}, water: {drying_starts: 0, drying_time: 0.1}}
        emitters: [{type: clump, count: 60, drops: 2}]
        erosion: {at: 0.1, rounds: 1, least_bonds: 6}
    """)
    run(tmp_path / "first", scene)
    run(
        out,
        starting_from(
            tmp_path / "first", {"silt": 1, "time": {"steps": 0}, "materials": scene["materials"]}
        ),
    )
    expected, actual = (report("info", run)["observables"] for run in (tmp_path / "first", out))
    assert expected["dust_count"] > 10
    for name in ("dust_count", "bond_count", "potential_energy"):
        assert actual[name] == pytest.approx(expected[name], rel=1e-9)


def test_pieces_and_springs_are_left_out_with_a_warning(out, tmp_path):
    links = {"connectivity/bonds": [[1, 3]], "connectivity/springs": [[1, 3]]}
    write_frame(tmp_path / "first", 3 * np.arange(12), extras=links, piece=[0, -1, 1, -1])
    warnings = run(out, starting_from(tmp_path / "first"))
    assert "pieces, with their 2 grains, are left out" in warnings
    assert "'springs' is left out" in warnings
    assert list(read(out)["position"][:, 0]) == [9, 27]


def test_a_damaged_frame_is_refused_with_the_cause(cracked, tmp_path):
    first = read(cracked)["bonds"][0]
    cases = {
        "row 3: column": {"position": ((0, 2, 1), np.nan)},
        "row 1: expected a phase": {"phase": ((0, 0), 7)},
        "the ids do not rise at row 2": {"id": ((0, 1), 0)},
        "is listed twice": {"bonds": (1, first[::-1])},
        "has no rest length": {"bonds": (0, [3, 3])},
    }
    scene = tmp_path / "scene.yaml"
    for cause, change in cases.items():
        scene.write_text(
            yaml.safe_dump(starting_from(edited(cracked, tmp_path, **change), AT_ONCE))
        )
        assert cause in silt("check", scene, status=2).stderr
    scene.write_text(
        yaml.safe_dump(starting_from(cracked, STILL | {"materials": {"a": {}, "b": {}}}))
    )
    assert "of the material 'clay', which this scene lacks" in silt("check", scene, status=2).stderr
    scene.write_text(yaml.safe_dump(starting_from(cracked, AT_ONCE, frame=3)))
    assert "has no frame 3; its frames are 0 to 2" in silt("check", scene, status=2).stderr
    assert report("check", scene, "--set", "emitters.0.frame=0")["warnings"] == []
