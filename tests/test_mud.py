"""Quick versions of the studies in docs/validation.md, and what frames hold of mud."""

import csv
import functools
import re

import h5py
import numpy as np
import pytest
import yaml
from conftest import FULL, ROOT, overrides, silt
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from validation import abuse, cracks, heaps
from validation.runs import Run

# The laws are tested on every back end. What emerges from many grains is, under ci/test --full.
EMERGENT = {"cpu": ["--kernels", "cpu"]}
if FULL:
    EMERGENT |= {"gpu": ["--kernels", "gpu"], "reference": ["--device", "reference"]}


@pytest.fixture(params=EMERGENT)
def run(request, out):
    return Run(out, EMERGENT[request.param])


@pytest.mark.parametrize("control", cracks.CONTROLS)
def test_the_recipe_cracks_and_its_controls_do_not(run, control):
    small = cracks.SHORT | {"emitters.0.max": [50, 50, 2.8]}
    if control == "recipe":
        # In so small a layer, the cracks now and then stop short of the edges.
        layers = [cracks.dry(run, small | {"seed": seed}) for seed in (7, 8, 9)]
        assert np.median([layer["plates"]["count"] for layer in layers]) >= 3
        assert all(layer["length"] > 0 for layer in layers)
    else:
        assert cracks.dry(run, small | cracks.CONTROLS[control])["length"] == 0


def test_thicker_layers_and_weaker_grip_give_larger_plates(run):
    thin, thick, loose = (
        cracks.dry_endless(run, 44, depth, adhesion, 1)
        for depth, adhesion in [(3.2, 0.7), (6, 0.7), (3.2, 0.25)]
    )
    assert thick["spacing"] > 1.2 * thin["spacing"]
    assert loose["spacing"] > 1.2 * thin["spacing"]


def test_slump_follows_the_pashias_curve(run):
    coarse = {"emitters.0.grain_radius": [0.0022, 0.0032]}
    points = heaps.slumps(run, [200, 600, 1200], coarse)
    assert points[0]["slump"] > points[2]["slump"] + 0.3
    assert heaps.fit_yield_stress(points)[1] < 0.06


def test_wetter_mud_spreads_further_and_finer_grains_settle_to_the_same_height(run):
    wet, damp = (heaps.drop(run, "mud", 1000, water) for water in (1.25, 1.2))
    assert wet["spread"] > 1.1 * damp["spread"]
    fine = heaps.drop(run, "mud", 8000, 1.25)
    assert fine["thickness"] == pytest.approx(wet["thickness"], rel=0.15)


def assert_calm_and_inside(result):
    assert result["leaked"] == 0
    assert result["most_energy"] < 1.001
    assert result["last_motion"] < 1e-4


@pytest.mark.parametrize("seed", range(21 if FULL else 3))
def test_presets_neither_explode_nor_leak_at_any_grain_size(seed, backend, out):
    diameter = (1e-5, 1e-3, 0.1)[(seed + seed // 3) % 3]
    preset, vessel = abuse.PRESETS[seed % 3], abuse.VESSELS[(seed + seed // 9) % 3]
    assert_calm_and_inside(abuse.abuse(Run(out, backend), preset, vessel, diameter, seed, 20))


@pytest.mark.parametrize("preset", abuse.PRESETS if FULL else ["slurry"])
def test_presets_survive_a_fall_from_a_thousand_diameters(preset, run):
    assert_calm_and_inside(abuse.abuse(run, preset, "tray", 0.001, 0, 1000))


ROCK = """\
silt: 1
time: {duration: 0.5, fps: 8, speed: {keys: [[0, 1], [0.5, 0.25]]}}
gravity: [0, 0, -9.81]
materials:
  mud:
    preset: mud
    water: {drying_starts: 0, drying_time: 0.3}
    bonds: {mismatch: 2, hardening: 1.5}
emitters: [{type: clump, count: 300, drop_height: 0}]
fracture: {at: 0.2, cells: 5}
erosion: {at: 0.3, interval: 0.1, remove: true}
colliders:
  - {type: plane}
  - {type: box, tray: true, min: [-1, -1, 0], max: [1, 1, 0.1], thickness: 0.5,
     translate: {keys: [[0, [0, 0, -0.01]], [1, [0.2, 0, -0.01]]]}}
output: {bonds: [strain, strength], precision: double}
"""


def test_frames_hold_bonds_fragments_cells_and_colliders(backend, out, tmp_path):
    (tmp_path / "rock.yaml").write_text(ROCK)
    silt("run", tmp_path / "rock.yaml", "-o", out, *backend)
    with h5py.File(max(out.glob("*.h5"))) as frame:
        ids, water, fragment, cell, position, offset = (
            frame[f"particles/all/{name}/value"][0]
            for name in ("id", "water", "fragment", "cell", "position", "cell_offset")
        )
        bonds = frame["connectivity/bonds"][:]
        assert frame[frame["connectivity/bonds"].attrs["particles_group"]].name == "/particles/all"
        strain, strength = (
            frame[f"connectivity/bond_{name}"][:] for name in ("strain", "strength")
        )
        totals = {name: group["value"][0] for name, group in frame["observables"].items()}
        sites = frame["fracture/sites"][:]
        corner = frame["colliders/1/vertices"][:].max(axis=0)
        time = frame["particles/all/id/time"][0]
    assert totals["born_count"] == 300 == len(ids) + totals["removed_by_erosion"] > len(ids)
    assert totals["bond_count"] == len(bonds) > 500
    assert np.array_equal(bonds, np.unique(np.sort(bonds), axis=0))
    assert corner == pytest.approx([1.5 + 0.2 * time, 1.5, 0.09])

    first, second = np.searchsorted(ids, bonds).T
    graph = coo_matrix((np.ones(len(bonds)), (first, second)), shape=(len(ids), len(ids)))
    sets = connected_components(graph, directed=False)[1]
    expected = [ids[sets == own].min() if (sets == own).sum() > 1 else -1 for own in sets]
    assert list(fragment) == expected
    assert np.array_equal(cell[first], cell[second])
    assert len(set(cell)) > 2
    then = sites[cell] + offset
    assert np.array_equal(np.linalg.norm(then[:, None] - sites, axis=2).argmin(axis=1), cell)
    assert np.median(np.linalg.norm(then - position, axis=1)) < 0.03

    dryness = 1 - ((water[first] + water[second]) / 2 - 1) / 0.25
    law = np.exp(-2 * np.abs(water[first] - water[second])) * (1 + 0.5 * dryness)
    assert strength == pytest.approx(law)
    assert 0 < (strain / strength).max() <= 0.05 * 1.1

    silt("run", out / "scene.yaml", "-o", tmp_path / "again", *backend)
    assert (tmp_path / "again/observables.csv").read_text() == (out / "observables.csv").read_text()


def frame_times(flight, out, *settings):
    silt("run", flight, "-o", out, "--overwrite", "--device", "reference", *overrides(*settings))
    with (out / "observables.csv").open() as table:
        return np.array([float(row["time"]) for row in csv.DictReader(table)])


def test_frames_are_evenly_spaced_in_playback_time(flight, out):
    times = frame_times(flight, out, "time={duration: 0.5, fps: 10, speed: 0.5}")
    assert times == pytest.approx(np.arange(11) * 0.05)
    # dt/dτ = 0.1 + t, so t = 0.1 (exp(τ) - 1).
    speed = "speed: {keys: [[0, 0.1], [1, 1.1]]}"
    times = frame_times(flight, out, f"time={{dt: 0.0001, duration: 1, fps: 5, {speed}}}")
    assert times == pytest.approx([*(0.1 * np.expm1(np.arange(12) / 5)), 1], abs=6e-5)


def test_a_file_emitter_undoes_an_export_with_y_up_and_a_scale(flight, out, tmp_path):
    silt("run", flight, "-o", out, "--device", "reference")
    silt("export", out, "-o", tmp_path / "points.csv", "--up", "y", "--scale", "100")
    emitter = "emitters=[{type: file, material: clay, path: points.csv, up: y, scale: 0.01}]"
    again = Run(tmp_path / "again")
    silt("run", flight, "-o", again.folder, "--device", "reference", *overrides(emitter))
    for name in ("position", "velocity", "radius", "mass", "orient"):
        assert again.field(name, 0) == pytest.approx(Run(out).field(name), abs=1e-5)


def test_the_quickstart_scene_lands_in_one_heap_dries_and_comes_to_rest(out):
    run = Run(out)
    run.simulate(ROOT / "scenes/mud-drop.yaml", {"emitters.0.grain_radius": [0.008, 0.011]})
    assert run.analyze()["heap"]["stray_grains"] < 0.05 * len(run.field("id"))
    assert (run.field("position")[:, 2] > 0.5 * run.field("radius")).all()
    assert run.field("water").mean() < 1.02
    assert np.linalg.norm(run.field("velocity"), axis=1).mean() < 0.02


@pytest.mark.parametrize("column", range(3))
def test_the_manual_gives_each_presets_values(column, flight, out):
    material = f"materials.sand={{preset: {abuse.PRESETS[column]}, length_scale: 8, density: 3}}"
    settings = overrides(material, "time.steps=0", "time.dt=0.001")
    silt("run", flight, "-o", out, "--device", "reference", *settings)
    resolved = yaml.safe_load((out / "scene.yaml").read_text())["materials"]["sand"]
    units = {"S": 3 * 2 * 8, "T": 2, "1/T": 0.5, "1": 1, "wetness": 0.25}
    coarseness = (45, 45, 12)[column]
    units["S·f"] = units["S"] * (1 + coarseness / 14) / (1 + coarseness * 0.25 / 8)
    page = (ROOT / "docs/mud.md").read_text()
    rows = re.findall(r"^\| `([\w.]+)` \| (\S+) \| (.+) \|$", page, re.M)
    assert len(rows) > 15
    for key, unit, values in rows:
        expected = float(values.split("|")[column]) * units[unit] + (unit == "wetness")
        assert functools.reduce(dict.get, key.split("."), resolved) == pytest.approx(expected), key
