"""silt analyze, on random packings cut to shapes whose measures follow from geometry."""

import functools
import itertools
import json
import math
import shutil

import h5py
import numpy as np
import pytest
from conftest import FULL, ROOT, report, silt

SEEDS = range(10 if FULL else 1)
GRAINS = "particles/all"
GROUND = {"point": [0, 0, 0], "normal": [0, 0, 1]}

# Lengths are in mean diameters. Each net is a repeating cell, its cracks, and a plate's sides.
ROOT3 = math.sqrt(3)
NETS = {
    "square": ((1, 1), [[(0, 0), (1, 0)], [(0, 0), (0, 1)]], 4),
    "brick": (
        (1, 1),
        [[(0, 0), (1, 0)], [(0, 0.5), (1, 0.5)], [(0, 0), (0, 0.5)], [(0.5, 0.5), (0.5, 1)]],
        4,
    ),
    "hexagon": (
        (3, ROOT3),
        [
            [(0, 0), (1, 0)],
            [(1, 0), (1.5, ROOT3 / 2)],
            [(1.5, ROOT3 / 2), (1, ROOT3)],
            [(1.5, ROOT3 / 2), (2.5, ROOT3 / 2)],
            [(2.5, ROOT3 / 2), (3, 0)],
            [(2.5, ROOT3 / 2), (3, ROOT3)],
        ],
        6,
    ),
}
KINDS = {"square": "crossings", "brick": "t_like", "hexagon": "y_like"}
ANGLES = {"square": [90] * 4, "brick": [90, 90, 180], "hexagon": [120] * 3}


class Workshop:
    """Packs grains with silt, and writes edited copies of its frames."""

    def __init__(self, folder):
        self.folder = folder
        self.frame = functools.cache(self.run)

    def run(self, scene):
        (self.folder / "scene.yaml").write_text(f"silt: 1\ntime: {{dt: 1, steps: 0}}\n{scene}")
        out = self.folder / f"run{self.frame.cache_info().misses}"
        silt("run", self.folder / "scene.yaml", "-o", out, "--device", "reference")
        return out / "frame_000000.h5"

    def packing(self, depth, size=(100, 100), tiles=4, seed=0):
        """Return rows of x, y, z and radius for a layer that repeats, centred on the z axis."""
        x, y = size[0] / tiles, size[1] / tiles
        scene = f"seed: {seed}\ndomain: {{min: [0, 0, 0], max: [{x}, {y}, 99], periodic: [x, y]}}\n"
        scene += f"packing: 1\nemitters: [{{type: box, min: [0, 0, 0], max: [{x}, {y}, {depth}], "
        with h5py.File(self.frame(scene + "radius: [0.4, 0.6]}]")) as frame:
            tile = np.c_[frame[f"{GRAINS}/position/value"][0], frame[f"{GRAINS}/radius/value"][0]]
        shifts = [(i * x, j * y, 0, 0) for i in range(tiles) for j in range(tiles)]
        return np.concatenate([tile + shift for shift in shifts]) - [size[0] / 2, size[1] / 2, 0, 0]

    def write(self, grains, scene="", colliders=(), bonds=None, **fields):
        path = self.folder / "edited.h5"
        point = "\nemitters: [{type: points, points: [{position: [0, 0, 5], radius: 1e-5}]}]"
        shutil.copy(self.frame(scene + point), path)
        columns = {"id": np.arange(len(grains)), "position": grains[:, :3], "radius": grains[:, 3]}
        with h5py.File(path, "r+") as frame:
            group = frame[GRAINS]
            step, time = group["id/step"][:], group["id/time"][:]
            for name in set(group) - {"box"}:
                del group[name]
            for name, values in (columns | fields).items():
                if values is not None:
                    group[f"{name}/value"] = np.asarray(values)[None]
                    group[f"{name}/step"], group[f"{name}/time"] = step, time
            if bonds is not None:
                frame.pop("connectivity/bonds", None)
                frame["connectivity/bonds"] = bonds
            for number, collider in enumerate(colliders):
                for name, values in collider.items():
                    frame[f"colliders/{number}/{name}"] = values
        return path

    def analyze(self, grains, scene="", **fields):
        text = silt("analyze", self.write(grains, scene, **fields), "--json").stdout
        assert "null" not in text
        return json.loads(text)

    def cracks(self, grains, scene=""):
        return self.analyze(grains, scene)["cracks"]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return Workshop(tmp_path_factory.mktemp("analysis"))


def domain(size, rest="periodic: [x, y]"):
    x, y = size[0] / 2, size[1] / 2
    return f"domain: {{min: [{-x}, {-y}, 0], max: [{x}, {y}, 99], {rest}}}"


def box(low, high):
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    return {
        "vertices": list(itertools.product(*zip(low, high, strict=True))),
        "triangles": [half for a, b, c, d in faces for half in [(a, b, c), (a, c, d)]],
    }


def turn(points, degrees):
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.asarray(points) @ [[cosine, sine], [-sine, cosine]]


def net(name, scale, degrees, offset=(0, 0)):
    cell, lines, _ = NETS[name]
    reach = range(-math.ceil(180 / scale), math.ceil(180 / scale))
    lines = np.concatenate([np.add(lines, np.multiply(cell, (i, j))) for i in reach for j in reach])
    lines = turn(scale * lines, degrees) + offset
    return lines[np.abs(lines).min(axis=1).max(axis=1) < 70]


def distance_to(lines, grains):
    nearest = np.full(len(grains), np.inf)
    points = grains[:, 0] + 1j * grains[:, 1]
    for start, end in np.asarray(lines) @ [1, 1j]:
        along = (points - start) / (end - start)
        nearest = np.minimum(nearest, abs(along - along.real.clip(0, 1)) * abs(end - start))
    return nearest


def cut(grains, lines, width=1):
    """Remove each grain that reaches into a strip, which leaves ragged edges."""
    return grains[distance_to(lines, grains) > width / 2 + grains[:, 3]]


def disc(grains, radius, center=(0, 0)):
    return grains[np.hypot(*(grains[:, :2] - center).T) + grains[:, 3] < radius]


def length_within(lines, radius):
    along = np.linspace(0, 1, 1000)[:, None, None]
    inside = np.linalg.norm(lines[:, 0] + along * (lines[:, 1] - lines[:, 0]), axis=2) < radius
    return inside.mean(axis=0) @ np.linalg.norm(lines[:, 1] - lines[:, 0], axis=1)


def samples(histogram, name):
    return np.repeat(histogram[name], histogram["counts"])


# name, scale, degrees, the periodic box, and the plates in it. A turn of atan(1/2) or 45 degrees
# keeps a square cell periodic.
TILT = math.degrees(math.atan(1 / 2))
TILINGS = [
    ("square", 20, 0, (100, 100), 25),
    ("square", 50 / math.sqrt(5), TILT, (100, 100), 20),
    ("square", 25 / math.sqrt(2), 45, (100, 100), 32),
    ("brick", 25, 0, (100, 100), 32),
    ("brick", 100 / 2 / math.sqrt(2), 45, (100, 100), 16),
    ("brick", 100 / math.sqrt(5), TILT, (100, 100), 10),
    ("hexagon", 10, 0, (90, 50 * ROOT3), 30),
    ("hexagon", 10, 90, (50 * ROOT3, 90), 30),
]


def assert_tiling(cracks, name, scale, size, plates, unit=1):
    cell, lines, sides = NETS[name]
    spacing = scale * np.prod(cell) / np.linalg.norm(np.diff(lines, axis=1), axis=2).sum()
    assert cracks["layer_area"] == pytest.approx(np.prod(size) * unit**2)
    assert cracks["spacing"] == pytest.approx(spacing * unit, rel=0.03)
    assert cracks["plates"] == {
        "count": plates,
        "mean_area": pytest.approx(np.prod(size) * unit**2 / plates),
        "enclosed": plates,
        "mean_sides": sides,
        "histogram": {"sides": [sides], "counts": [plates]},
    }
    # By Euler's formula, a tiling of a torus has one crossing or two forks for each plate.
    count = plates if name == "square" else 2 * plates
    junctions = cracks["junctions"]
    assert junctions["count"] == junctions[KINDS[name]] == count
    errors = samples(junctions["histogram"], "degrees") - np.sort(ANGLES[name] * count)
    assert np.abs(errors).max() <= 15
    assert np.mean(errors == 0) > 2 / 3


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("name", "scale", "degrees", "size", "plates"), TILINGS)
def test_a_periodic_net_has_its_spacing_angles_and_sides(
    shop, name, scale, degrees, size, plates, seed
):
    # Seed 0 lays cracks along the seams.
    lines = net(name, scale, degrees, np.divide(size, 2) - np.multiply(seed, (3.7, 1.1)))
    grains = cut(shop.packing(4, size, seed=seed), lines)
    assert_tiling(shop.cracks(grains, domain(size)), name, scale, size, plates)


@pytest.mark.parametrize("unit", [1e-5, 100])
def test_cracks_scale_with_the_unit_of_length(shop, unit):
    grains = cut(shop.packing(4), net("brick", 25, 0, (3, 4)))
    cracks = shop.cracks(grains * unit, domain((100 * unit, 100 * unit)))
    assert_tiling(cracks, "brick", 25, (100, 100), 32, unit)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("name", "scale"), [("square", 22), ("brick", 30), ("hexagon", 12)])
@pytest.mark.parametrize("width", [0.7, 3])
def test_a_round_layer_has_the_cracks_within_its_rim(shop, name, scale, width, seed):
    lines = net(name, scale, 17 + 31 * seed, (5, 3))
    cracks = shop.cracks(disc(cut(shop.packing(4, seed=seed), lines, width), 48))
    assert cracks["layer_area"] == pytest.approx(math.pi * 48**2, rel=0.05)
    # A crack that grazes the rim is a notch in the outline, and one arm less at a junction.
    assert length_within(lines, 46 - width) < cracks["length"] < 1.02 * length_within(lines, 48)
    assert cracks["junctions"][KINDS[name]] > cracks["junctions"]["count"] / 2
    assert cracks["plates"]["mean_sides"] == pytest.approx(NETS[name][2], abs=0.3)


def test_a_layer_in_a_tray_has_no_cracks_along_the_walls(shop):
    # Three by three plates, of which only the middle one is enclosed, on a tray above the ground.
    grains = np.add(cut(shop.packing(4), net("square", 36, 0, (18, 18))), [0, 0, 7, 0])
    tray = [box((-53, -53, 6), (53, 53, 7))]
    tray += [box((x, -53, 7), (x + 1, 53, 15)) for x in (-53, 52)]
    tray += [box((-53, y, 7), (53, y + 1, 15)) for y in (-53, 52)]
    result = shop.analyze(grains, colliders=[GROUND, *tray])
    heap, cracks = result["heap"], result["cracks"]
    assert (heap["floor"], heap["floor_from"]) == (pytest.approx(7), "mesh")
    assert heap["grains"] == len(grains)
    assert heap["height"] == pytest.approx(4, rel=0.03)
    assert heap["thickness"] == pytest.approx(4, rel=0.03)
    assert cracks["spacing"] == pytest.approx(100**2 / 400, rel=0.04)
    assert cracks["junctions"]["count"] == cracks["junctions"]["crossings"] == 4
    assert cracks["plates"]["count"] == 9
    assert cracks["plates"]["histogram"] == {"sides": [4], "counts": [1]}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("depth", "shrinkage"), [(2, 1), (3, 0.8), (4, 0.8)])
@pytest.mark.parametrize("scene", ["", domain((100, 100))], ids=["open", "periodic"])
def test_pores_are_not_cracks(shop, depth, shrinkage, scene, seed):
    grains = shop.packing(depth, seed=seed) * [1, 1, 1, shrinkage]
    holes = [[(x, y), (x + 0.01, y)] for x in range(-40, 50, 16) for y in range(-40, 50, 16)]
    cracks = shop.cracks(cut(grains, holes, width=1.5), scene)
    area = pytest.approx(100**2, rel=0.03)
    assert cracks == {"seen_in": "grains", "layer_area": area, "length": 0}


@pytest.mark.parametrize(
    ("width", "length", "counts"),
    [(0.35, 30, False), (0.65, 30, True), (1, 4, False), (1, 7, True)],
)
def test_a_crack_is_half_a_diameter_wide_and_five_long(shop, width, length, counts):
    # Rows of overlapping grains have smooth sides, so that the slot is as wide as stated.
    x, y = np.meshgrid(np.arange(-25, 25, 0.25), 0.5 + width / 2 + np.arange(0, 10, 0.5))
    plug = np.arange(length / 2 + 0.5, 25, 0.25)
    x, y = np.r_[x.flat, x.flat, plug, -plug], np.r_[y.flat, -y.ravel(), 0 * plug, 0 * plug]
    grains = np.c_[turn(np.c_[x, y], 20), np.full((len(x), 2), 0.5)]
    assert shop.cracks(grains)["length"] == pytest.approx(length * counts, abs=counts)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_groove_is_a_crack_if_it_is_deep(shop, seed):
    layer, lines = shop.packing(6, seed=seed), net("brick", 25, 0, (3, 4))

    def grooved(depth):
        crust = layer[:, 2] > 6 - depth
        return shop.cracks(np.r_[layer[~crust], cut(layer[crust], lines)], domain((100, 100)))

    assert_tiling(grooved(3.5), "brick", 25, (100, 100), 32)
    assert grooved(1)["length"] == 0


def test_a_step_is_not_a_crack(shop):
    grains = shop.packing(6)
    grains = grains[(grains[:, 2] < 2) | (np.hypot(*grains[:, :2].T) < 30)]
    assert shop.cracks(grains, domain((100, 100)))["length"] == 0


def test_a_dead_end_adds_length_but_no_plate_or_side(shop):
    lines = net("square", 50, 0, (25, 25))
    spur = [[(0, 25), (0, 5)]]
    cracks = shop.cracks(cut(shop.packing(4), np.r_[lines, spur]), domain((100, 100)))
    assert cracks["length"] == pytest.approx(420, rel=0.015)
    assert (cracks["junctions"]["t_like"], cracks["junctions"]["crossings"]) == (1, 4)
    assert cracks["plates"]["histogram"] == {"sides": [4], "counts": [4]}


def test_a_crack_round_a_period_has_no_junctions(shop):
    grains = cut(shop.packing(4), [[(-60, 10), (60, 10)]])
    cracks = shop.cracks(grains, domain((100, 100), "periodic: [x]"))
    assert cracks["length"] == pytest.approx(100, rel=0.02)
    assert cracks["junctions"]["count"] == 0
    assert (cracks["plates"]["count"], cracks["plates"]["enclosed"]) == (2, 0)


def test_grains_that_fall_into_a_crack_do_not_break_it(shop):
    grains = cut(shop.packing(4), net("brick", 50, 0, (10, 12)))
    fallen = [(x, 12, 0.5, 0.5) for x in range(-46, 50, 9)]
    cracks = shop.cracks(np.r_[grains, fallen], domain((100, 100)))
    assert_tiling(cracks, "brick", 50, (100, 100), 8)


def neighbors(grains, period):
    """Return the pairs of rows within 1.5 diameters, in a layer that repeats."""
    pairs = []
    for i, grain in enumerate(grains):
        way = grains[:i, :3] - grain[:3]
        way[:, :2] -= period * np.rint(way[:, :2] / period)
        pairs += [(j, i) for j in np.flatnonzero(np.einsum("ij,ij->i", way, way) < 1.5**2)]
    return np.array(pairs)


def test_bonds_show_cracks_that_the_grains_hide(shop):
    size, lines = (50, 50), net("square", 25, 0, (25, 25))
    layer = shop.packing(3, size, tiles=2)
    # The grains on the two sides of a cut still overlap from above, and a few bonds cross it.
    grains = layer[distance_to(lines, layer) > 0.35]
    pairs = neighbors(grains, 50)
    plate = (grains[:, :2] > 0) @ [1, 2]
    across = plate[pairs[:, 0]] != plate[pairs[:, 1]]
    bonds = np.r_[pairs[~across], pairs[across][::20]]
    ids = 3 * np.arange(len(grains)) + 5

    def cracks(bonds):
        return shop.analyze(grains, domain(size), id=ids, bonds=3 * bonds + 5)["cracks"]

    cracked = cracks(bonds)
    assert cracked["seen_in"] == "bonds"
    assert_tiling(cracked, "square", 25, size, 4)
    hidden = shop.cracks(grains, domain(size))
    assert (hidden["seen_in"], hidden["length"]) == ("grains", 0)
    assert cracks(bonds[plate[bonds[:, 0]] == 0]) == hidden


def test_a_bonded_layer_without_cuts_has_no_cracks(shop):
    grains = shop.packing(3, (50, 50), tiles=2)
    cracks = shop.analyze(grains, domain((50, 50)), bonds=neighbors(grains, 50))["cracks"]
    assert cracks == {"seen_in": "bonds", "layer_area": pytest.approx(50**2), "length": 0}


def cone(shop, radius=18, height=12):
    grains = shop.packing(height, (40, 40))
    return grains[np.hypot(*grains[:, :2].T) / radius + grains[:, 2] / height < 1]


def test_a_cone_has_its_height_and_spread(shop):
    grains = np.add(cone(shop), [3, -4, 0, 0])
    result = shop.analyze(grains, colliders=[GROUND])
    heap = result["heap"]
    assert (heap["floor"], heap["floor_from"]) == (0, "plane")
    assert heap["height"] == pytest.approx(12, abs=1)
    # The mean distance from the centre of a square of side 5 is 1.91.
    assert heap["middle_height"] == pytest.approx(12 - 1.91 * 12 / 18, abs=0.5)
    assert heap["spread"] == pytest.approx(36, abs=1)
    assert heap["center"] == pytest.approx([3, -4, 12 / 4], abs=0.25)
    assert heap["grain_volume"] == pytest.approx(4 / 3 * math.pi * np.sum(grains[:, 3] ** 3))
    assert result["cracks"]["length"] == 0


def test_a_heap_on_a_seam_is_whole(shop):
    grains = cone(shop)
    whole = shop.analyze(grains)["heap"]
    grains[:, :2] = grains[:, :2] % 100 - 50
    split = shop.analyze(grains, domain((100, 100)))["heap"]
    for name in ("grains", "height", "middle_height", "spread"):
        assert split[name] == pytest.approx(whole[name])


def test_height_is_taken_from_a_sloping_floor(shop):
    grains = cone(shop)
    level = shop.analyze(grains, colliders=[GROUND])["heap"]
    grains[:, 2] += 2 + 0.1 * grains[:, 0]
    wall = {"point": [-30, 0, 0], "normal": [1, 0, 0]}
    slope = {"point": [0, 0, 2], "normal": np.array([-0.1, 0, 1]) / math.hypot(0.1, 1)}
    heap = shop.analyze(grains, colliders=[wall, slope])["heap"]
    assert heap["floor"] == pytest.approx(2, abs=0.02)
    assert heap["height"] == pytest.approx(level["height"])


def test_a_buried_obstacle_is_not_the_floor(shop):
    grains = cone(shop)
    grains = grains[(np.abs(grains[:, :2]).max(axis=1) > 2.5) | (grains[:, 2] > 3)]
    heap = shop.analyze(grains, colliders=[GROUND, box((-2, -2, 0), (2, 2, 2.5))])["heap"]
    assert (heap["floor"], heap["floor_from"]) == (0, "plane")


def test_strays_and_falling_clumps_are_no_part_of_the_heap(shop):
    grains = cone(shop)
    alone = shop.analyze(grains)
    clump = np.add(cone(shop, 6), [0, 0, 40, 0])
    strays = [(1e9, -1e9, 0.5, 0.5), (0, 0, -1e6, 0.5), (30, 0, 0.5, 0.5)]
    result = shop.analyze(np.r_[grains, clump, strays])
    heap = result["heap"]
    assert (heap["grains"], heap["stray_grains"]) == (len(grains), len(clump) + 3)
    assert heap["floor_from"] == "grains"
    for name in ("floor", "height", "spread", "thickness"):
        assert heap[name] == pytest.approx(alone["heap"][name])
    assert heap["max_height"] == pytest.approx(np.max(clump[:, 2] + clump[:, 3]) - heap["floor"])
    assert heap["max_spread"] == pytest.approx(math.hypot(1e9, 1e9))
    assert result["cracks"].pop("seen_in") == alone["cracks"].pop("seen_in")
    assert result["cracks"] == pytest.approx(alone["cracks"], rel=0.02)


def test_layers_far_apart_are_both_measured(shop):
    grains = disc(cut(shop.packing(4), [[(-60, 0), (60, 0)]]), 20)
    cracks = shop.cracks(np.r_[grains, np.add(grains, [1e8, 1e8, 0, 0])])
    assert cracks["length"] == pytest.approx(2 * 40, rel=0.08)
    assert cracks["plates"]["count"] == 4


def test_a_spray_is_not_a_layer(shop):
    grains = np.c_[np.random.default_rng(1).uniform(0, 1e6, (500, 3)), np.full(500, 0.5)]
    assert "too scattered" in shop.cracks(grains)["note"]


def test_fragments_are_counted_by_label(shop):
    grains = cone(shop)[:120]
    ids = 3 * np.arange(120) + 5
    sets = np.random.default_rng(1).permutation(np.repeat(range(5), [7, 2, 3, 8, 100]))
    labels = np.array([ids[sets == k].min() if k else -1 for k in sets], np.int32)
    volumes = [4 / 3 * math.pi * np.sum(grains[sets == k, 3] ** 3) for k in (4, 3, 2, 1)]
    fragments = shop.analyze(grains, id=ids, fragment=labels)["fragments"]
    assert fragments.pop("volume")["ten_largest"] == pytest.approx(sorted(volumes, reverse=True))
    assert fragments == {
        "count": 4,
        "unbonded_grains": 7,
        "grains": {"largest": 100, "median": 5.5, "mean": 28.25, "ten_largest": [100, 8, 3, 2]},
        "histogram": {"least_grains": [2, 4, 8, 16, 32, 64], "counts": [2, 0, 1, 0, 0, 1]},
    }


def test_a_frame_without_bonds_has_no_fragments(shop):
    grains = cone(shop)
    fragments = shop.analyze(grains, fragment=np.full(len(grains), -1, np.int32))["fragments"]
    assert fragments == {"count": 0, "unbonded_grains": len(grains)}
    assert "no fragment field" in shop.analyze(grains)["fragments"]["note"]


def test_a_frame_without_radii_is_measured_by_its_centres(shop):
    grains = cone(shop)
    result = shop.analyze(grains, radius=None)
    assert result["heap"]["height"] == pytest.approx(np.ptp(grains[:, 2]))
    assert "no radius field" in result["cracks"]["note"]


def test_an_empty_frame_says_so(shop):
    result = shop.analyze(np.zeros((0, 4)))
    assert result["particles"] == 0
    assert "no particles" in result["note"]


@pytest.mark.parametrize("scene", ["", domain((1, 1)), domain((1e6, 1e6))])
def test_one_grain_is_a_heap_of_its_own_size(shop, scene):
    result = shop.analyze(np.array([[0, 0, 3, 0.25]]), scene)
    assert result["heap"]["height"] == result["heap"]["thickness"] == 0.5
    assert result["heap"]["spread"] == pytest.approx(0.5)
    assert "spacing" not in result["cracks"]


@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("position", [[0, math.nan, 0]]),
        ("position", [[math.inf, 0, 0]]),
        ("radius", [-1.0]),
        ("radius", [[1.0, 1.0]]),
        ("fragment", [-2]),
    ],
)
def test_a_damaged_field_is_named(shop, field, values):
    path = shop.write(np.ones((1, 4)), **{field: values})
    message = silt("analyze", path, status=2).stderr
    assert f"{path} is damaged: a {field}" in message


def test_a_frame_of_a_run_is_chosen_by_number(flight, out):
    silt("run", flight, "-o", out, "--device", "reference")
    first, last = report("analyze", out, "--frame", 0), report("analyze", out)
    assert (first["step"], first["particles"], last["step"], last["particles"]) == (0, 2, 10, 3)
    assert "whole number" in silt("analyze", out, "--frame", "x", status=2).stderr


def test_the_manual_names_every_measure_and_the_text_shows_it(shop):
    def names(node):
        for name, value in node.items():
            yield name
            if isinstance(value, dict):
                yield from names(value)

    grains = cut(shop.packing(4), net("brick", 25, 0, (3, 4)))
    path = shop.write(grains, fragment=np.zeros(len(grains), np.int32))
    text = silt("analyze", path).stdout.replace("_", " ")
    manual = (ROOT / "docs" / "measures.md").read_text()
    for name in names(report("analyze", path)):
        assert f"`{name}`" in manual
        assert name.replace("_", " ") in text
