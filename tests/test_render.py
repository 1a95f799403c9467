"""silt render, against what a pinhole camera and a distant sun must show."""

import math
import shutil
import subprocess

import numpy as np
import pytest
from conftest import report, silt
from made_frames import FLOOR, WATER_MAX, ball, write_frame
from PIL import Image

WIDTH, HEIGHT = 320, 240
ROWS, COLUMNS = np.mgrid[:HEIGHT, :WIDTH] + 0.5
# Straight down and orthographic, on 16 by 12 lengths: 2 distance tan(15 degrees) is the height.
PLAN = ["--eye", f"0,0,{6 / math.tan(math.radians(15))}", "--target", "0,0,0", "--fov", 0]
PIXELS = 20
RAW_FRAMES = ["-vsync", "passthrough", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")


def load(path):
    return np.asarray(Image.open(path), float)


def draw(run, *options, size=f"{WIDTH}x{HEIGHT}"):
    path = run.parent / "picture.png"
    facts = report("render", run, "-o", path, "--size", size, *options)
    return load(path), facts


def linear(picture):
    """Undoes sRGB's transfer function."""
    value = picture / 255
    return np.where(value < 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def is_mud(picture):
    """Mud is brown, and the floor and the sky are grey or blue."""
    return picture[..., 0] > 1.12 * picture[..., 2]


def disc(weights):
    """The centre of a round patch, and the radius of a circle of its area."""
    area = weights.sum()
    centre = (weights * COLUMNS).sum() / area, (weights * ROWS).sum() / area
    return (*centre, math.sqrt(area / math.pi))


def on_plan(x, y):
    return WIDTH / 2 + PIXELS * x, HEIGHT / 2 - PIXELS * y


def at(picture, x, y):
    column, row = map(round, on_plan(x, y))
    return picture[row - 2 : row + 2, column - 2 : column + 2].mean(axis=(0, 1))


@pytest.mark.parametrize("style", [[], ["--surface", "--detail", 4]], ids=["spheres", "surface"])
def test_a_sphere_has_the_place_and_size_that_a_pinhole_gives(out, style):
    write_frame(out, [1.5, 20, -1], radius=2.0)
    picture, _ = draw(out, "--eye", "0,0,0", "--target", "0,1,0", "--fov", 40, *style)
    focal = HEIGHT / 2 / math.tan(math.radians(20))
    across, down = (COLUMNS - WIDTH / 2) / focal, (ROWS - HEIGHT / 2) / focal
    along = (1.5 * across + 20 + down) / np.sqrt(across**2 + 1 + down**2)
    expected = 1.5**2 + 20**2 + 1 - along**2 < 2**2
    assert disc(is_mud(picture)) == pytest.approx(disc(expected), abs=0.5)


def test_a_sphere_casts_a_soft_shadow_along_the_suns_rays(out):
    centre = np.array([-3, 2, 4])
    write_frame(out, centre, radius=1.5, colliders=[FLOOR])
    picture, facts = draw(out, *PLAN, "--samples", 32)
    sun = np.array(facts["sun"])
    x, y, _ = centre - sun * centre[2] / sun[2]
    light = linear(picture)[..., 1]
    assert linear(at(picture, x, y))[1] < 0.55 * linear(at(picture, x + 3, y + 3))[1]
    near = np.hypot(COLUMNS - on_plan(x, y)[0], ROWS - on_plan(x, y)[1]) < 3.3 * PIXELS
    # The floor fades with distance from the subject, so a curve is fitted to its lit part.
    away = np.hypot(COLUMNS - on_plan(-3, 2)[0], ROWS - on_plan(-3, 2)[1]) / PIXELS
    clear = ~near & (away > 2)
    lit = np.polyval(np.polyfit(away[clear], light[clear], 3), away)
    shade = (lit - light) * near / np.percentile((lit - light)[near], 95)
    radius = disc(shade)[2]  # a wide sun spreads the shadow, and keeps its sum
    assert disc(shade > 0.5)[:2] == pytest.approx(on_plan(x, y), abs=1.5)
    assert radius == pytest.approx(1.5 * PIXELS / math.sqrt(sun[2]), rel=0.03)
    assert ((shade > 0.2) & (shade < 0.8)).sum() > 6 * 2 * math.pi * radius


def test_the_floor_beside_a_sphere_sees_less_sky_even_in_the_sun(out):
    write_frame(out, [0, 0, 2], radius=2.0, colliders=[FLOOR])
    picture, facts = draw(out, *PLAN, "--samples", 32)
    toward = np.array(facts["sun"][:2]) / np.hypot(*facts["sun"][:2])
    assert linear(at(picture, *2.25 * toward))[1] < 0.94 * linear(at(picture, *6 * toward))[1]


def test_an_edges_pixels_take_the_share_of_each_side(out):
    write_frame(out, [0, 0, 0], radius=4.0, water=WATER_MAX)
    light = linear(draw(out, *PLAN, "--samples", 16)[0])[..., 2]
    outside = np.hypot(COLUMNS - WIDTH / 2, ROWS - HEIGHT / 2) - 4 * PIXELS
    rim = np.abs(outside) < 0.5
    assert np.corrcoef(light[rim], outside[rim])[0, 1] > 0.95


def test_wet_mud_is_dark_and_glossy_and_dry_mud_is_pale_and_matte(out):
    write_frame(out, [[-4, 0, 0], [4, 0, 0]], radius=3.0, water=[WATER_MAX, 1.0])
    light = linear(draw(out, *PLAN)[0]).mean(axis=2)
    wet, dry = (
        light[np.hypot(COLUMNS - on_plan(x, 0)[0], ROWS - HEIGHT / 2) < 2.5 * PIXELS]
        for x in (-4, 4)
    )
    assert np.median(wet) < np.median(dry) / 3
    assert wet.max() > 8 * np.median(wet)
    assert dry.max() < 1.6 * np.median(dry)


@pytest.mark.parametrize("view", ["top", "side", "iso", "200,20"])
@pytest.mark.parametrize("unit", [1e-6, 1e3])
def test_the_camera_frames_the_subject_and_leaves_a_stray_out(out, view, unit):
    position, radius = ball(8)
    position = np.vstack([position + 500, [-4000, 0, 0]])
    write_frame(out, unit * position, radius=unit * np.append(radius, 1))
    rows, columns = np.nonzero(is_mud(draw(out, "--view", view)[0]))
    assert 0.8 * HEIGHT < np.ptp(rows) < 0.95 * HEIGHT
    assert (columns.mean(), rows.mean()) == pytest.approx((WIDTH / 2, HEIGHT / 2), abs=8)


def test_the_top_view_shows_x_and_y_and_the_side_view_x_and_z(out):
    write_frame(out, [[0, 0, 0], [6, 4, -4]], radius=[1.0, 0.5])
    for view, rise in [("top", 4), ("side", -4)]:
        mud = is_mud(draw(out, "--view", view)[0])
        left, right = disc(mud * (COLUMNS < WIDTH / 2)), disc(mud * (COLUMNS > WIDTH / 2))
        step = np.subtract(right, left) / left[2]
        assert step == pytest.approx([6, -rise, -0.5], rel=0.03)


def test_a_field_takes_the_colours_of_its_legend(out):
    stress = np.outer([-2.0, 1, 4], [0, 0, 0, 0, 0, 1])
    write_frame(out, [[-5, 0, 0], [0, 0, 0], [5, 0, 0]], radius=2.0, stress=stress)
    picture, facts = draw(out, *PLAN, "--color", "stress_zz")
    assert facts["range"] == [-2, 4]
    bar = picture[HEIGHT - 12]
    places = []
    for x, viridis in zip(
        [-4.5, 0, 4.5], [(68, 1, 84), (33, 145, 140), (253, 231, 37)], strict=True
    ):
        seen = at(picture, x, 0.6)
        assert seen @ viridis / np.linalg.norm(seen) / np.linalg.norm(viridis) > 0.98
        distance = np.linalg.norm(bar - viridis, axis=1)
        assert distance.min() < 3
        places.append(distance.argmin())
    assert places[1] == pytest.approx((places[0] + places[2]) / 2, abs=2)
    assert (picture[HEIGHT - 24 :, : places[0] - 1].max(axis=2) < 120).sum() > 40  # the words


def test_each_fragment_has_one_colour_of_its_own(out):
    places = [-6, -2, 2, 6]
    write_frame(out, [[x, 0, 0] for x in places], fragment=[0, 1, 0, -1])
    picture, _ = draw(out, *PLAN, "--color", "fragment")
    first, second, again, none = (at(picture, 0.9 * x, 0.6) for x in places)
    assert np.abs(first - again).max() < 6
    assert np.abs(first - second).max() > 40
    assert np.ptp(none) < 8


def test_links_join_grains_by_their_ids(out):
    bonds = {"connectivity/bonds": [[3, 8]]}
    write_frame(out, [[-5, 0, 0], [5, 0, 0], [5, 4, 0]], id=[3, 8, 20], radius=2.0, extras=bonds)
    picture = draw(out, *PLAN, "--links")[0][: HEIGHT - 25]
    rows, columns = np.nonzero(picture[..., 0] > 2 * picture[..., 1])
    assert np.ptp(rows) < PIXELS
    assert np.ptp(columns) == pytest.approx((10 - 2 * 0.9) * PIXELS * 215 / HEIGHT, abs=4)


def test_a_mesh_collider_is_drawn_unless_hidden(out):
    wedge = {"vertices": [[0, 0, 1], [6, 0, 1], [0, 4, 1]], "triangles": [[0, 1, 2]]}
    write_frame(out, [-6, -4, -9], colliders=[wedge])
    changed = np.abs(draw(out, *PLAN)[0] - draw(out, *PLAN, "--hide-colliders")[0]).max(axis=2) > 25
    assert changed.sum() == pytest.approx(12 * PIXELS**2, rel=0.03)
    assert disc(changed)[:2] == pytest.approx(on_plan(2, 4 / 3), abs=1)


@pytest.fixture
def passing(out):
    """One grain stands still while another passes it. The first frame is empty."""
    write_frame(out, [])
    for number in (1, 2, 3):
        write_frame(out, [[0, -3, 0], [4 * number, 3, 0]], number)
    return out


def test_the_camera_holds_still_over_a_sequence(passing, tmp_path):
    options = ["--size", f"{WIDTH}x{HEIGHT}", "--view", "top", "--frames", "all"]
    files = report("render", passing, "-o", tmp_path / "a.png", *options)["files"]
    assert files == [str(tmp_path / f"a_{number:06}.png") for number in range(4)]
    empty, *others = (is_mud(load(path)) for path in files)
    assert not empty.any()
    still = disc(others[0] * (ROWS > HEIGHT / 2))
    for number, mud in enumerate(others, start=1):
        assert disc(mud * (ROWS > HEIGHT / 2)) == pytest.approx(still, abs=0.1)
        moving = disc(mud * (ROWS < HEIGHT / 2))
        assert (moving[0] - still[0]) / still[2] == pytest.approx(4 * number, rel=0.03)


def test_a_sheet_shows_the_frames_in_reading_order(passing):
    picture, facts = draw(passing, "--sheet", 4, "--view", "top", size="640x480")
    assert facts["frames"] == [0, 1, 2, 3]
    tiles = [tile for row in np.split(is_mud(picture), 2) for tile in np.split(row, 2, axis=1)]
    assert not tiles[0].any()
    columns = [disc(tile * (ROWS < HEIGHT / 2))[0] for tile in tiles[1:]]
    assert np.diff(columns) == pytest.approx([4 * disc(tiles[1])[2] / math.sqrt(2)] * 2, rel=0.04)


@needs_ffmpeg
@pytest.mark.parametrize("name", ["a.mp4", "a.gif", "-y $(touch x); `touch y` %d'\".webm"])
def test_a_movie_holds_the_frames_whatever_its_name(passing, tmp_path, name):
    silt("render", passing, f"--output={name}", "--size", "128x96", cwd=tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"out", name}
    (tmp_path / name).rename(tmp_path / "movie")
    decoded = subprocess.run(
        ["ffmpeg", "-i", tmp_path / "movie", *RAW_FRAMES],
        capture_output=True,
        check=True,
    )
    assert b"Duration: 00:00:00.33" in decoded.stderr  # 4 frames at 12 a second
    movie = np.frombuffer(decoded.stdout, np.uint8).reshape(4, 96, 128, 3)
    silt("render", passing, "-o", tmp_path / "a.png", "--size", "128x96", "--frames", "all")
    pictures = np.array([load(path) for path in sorted(tmp_path.glob("a_*.png"))])
    errors = np.abs(movie[:, None] - pictures).mean(axis=(2, 3, 4))
    assert list(errors.argmin(axis=1)) == [0, 1, 2, 3]


def test_without_ffmpeg_a_movie_is_a_numbered_sequence(passing, tmp_path):
    done = silt(
        "render", passing, "-o", tmp_path / "a.mp4", "--size", "64x64", env={"PATH": "/none"}
    )
    assert "ffmpeg is not installed" in done.stderr
    assert sorted(path.name for path in tmp_path.glob("a*")) == [f"a_{k:06}.png" for k in range(4)]


def test_a_failing_encoder_is_quoted_and_leaves_no_file(passing, tmp_path):
    (tmp_path / "ffmpeg").write_text("#!/bin/sh\necho no such codec >&2\nexit 1\n")
    (tmp_path / "ffmpeg").chmod(0o755)
    done = silt("render", passing, "-o", tmp_path / "a.mp4", env={"PATH": str(tmp_path)}, status=5)
    assert "no such codec" in done.stderr
    assert not list(tmp_path.glob("a*"))


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--frame", 0], 2, "has no particles"),
        (["--frame", 9], 2, "has no frame 9"),
        (["--color", "watr"], 2, "has no field 'watr'; choose from id, position or radius"),
        (["--color", "position_w"], 2, "the components of position are x to z"),
        (["--links"], 2, "no links"),
        (["--view", "up"], 2, "--view takes top"),
        (["--size", "10x10"], 2, "--size takes"),
        (["-o", "a.jpg"], 2, "expected .png"),
        (["-o", "missing/a.png"], 5, "missing/a.png: No such file"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_file(passing, tmp_path, options, status, message):
    done = silt("render", passing, "-o", "a.png", *options, status=status, cwd=tmp_path)
    assert message in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
