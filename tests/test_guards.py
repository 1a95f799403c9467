"""A run loses nobody's files, and does not pass runaway energy off as a result."""

import re
import shutil

import pytest
from conftest import BACKENDS, overrides, report, silt
from runs import DEVICES, REFERENCE, checkpoint_step, contents

ONE = "{type: points, radius: 0.01, mass: 0.01, points: [{position: [0, 0, 0.3]}]}"
FROM_FILE = "{silt: 1, time: {dt: 0.1, steps: 4}, emitters: [{type: file, path: g.csv}]}"


def refusal(out, *arguments):
    before = contents(out)
    message = silt("run", *arguments, "-o", out, *REFERENCE, status=2).stderr
    assert contents(out) == before
    return message


@pytest.fixture
def from_file(tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    (folder / "g.csv").write_text("x,y,z,radius\n1,2,3,0.5\n")
    (folder / "s.yaml").write_text(FROM_FILE)
    return folder / "s.yaml"


@pytest.mark.parametrize("name", ["frame_000500.h5", "run.xdmf"])
def test_resume_leaves_results_that_have_no_scene(name, flight, out):
    out.mkdir()
    (out / name).write_text("a week's work")
    assert "no scene.yaml" in refusal(out, flight, "--resume")


def test_starting_over_replaces_only_frames_that_it_will_reach_again(flight, out, tmp_path):
    silt("run", flight, "-o", out, *REFERENCE)
    (out / "checkpoint.h5").unlink()
    shorter = overrides("time.steps=9")
    assert "at step 10, past the scene's end" in refusal(out, flight, "--resume", *shorter)
    silt("run", flight, "-o", tmp_path / "other", *overrides("seed=3"), *REFERENCE)
    stray = out / "frame_000500.h5"
    shutil.copy(tmp_path / "other/frame_000001.h5", stray)
    assert f"{stray} is a frame of another scene" in refusal(out, flight, "--resume")
    stray.write_text("a week's work")
    assert str(stray) in refusal(out, flight, "--resume")
    stray.unlink()
    done = silt("run", flight, "-o", out, "--resume", *REFERENCE)
    assert "no checkpoint; 4 frames are replaced" in done.stderr


def test_starting_over_notices_a_changed_input(from_file, out):
    silt("run", from_file, "-o", out, *REFERENCE)
    (out / "checkpoint.h5").unlink()
    silt("run", from_file, "-o", out, "--resume", *REFERENCE)
    (out / "checkpoint.h5").unlink()
    from_file.with_name("g.csv").write_text("x,y,z,radius\n1,2,4,0.5\n")
    assert "emitters.0.path names a file whose contents" in refusal(out, from_file, "--resume")


def test_a_moved_input_is_found_again_as_the_message_says(from_file, out, tmp_path):
    silt("run", from_file, "-o", out, *REFERENCE)
    from_file.parent.rename(tmp_path / "moved")
    assert "--set emitters.0.path=NEW_PATH" in refusal(out, out / "scene.yaml", "--resume")
    found = overrides(f"emitters.0.path={tmp_path}/moved/g.csv", "time.steps=6")
    silt("run", out / "scene.yaml", "-o", out, "--resume", *found, *REFERENCE)
    assert checkpoint_step(out) == 6


def test_overwrite_leaves_the_runs_own_input(from_file, out, tmp_path):
    silt("run", from_file, "-o", out, *REFERENCE)
    (tmp_path / "link").symlink_to(out / "frame_000001.h5")
    for path in (out, out / "frame_000000.h5", tmp_path / "link"):
        own = overrides(f"emitters.0.path={path}")
        assert "emitters.0.path reads" in refusal(out, from_file, "--overwrite", *own)
    beside = overrides(f"emitters.0.path={shutil.copy(from_file.with_name('g.csv'), out)}")
    silt("run", from_file, "-o", out, "--overwrite", *beside, *REFERENCE)


def test_overwrite_removes_only_silts_checkpoint(flight, out):
    silt("run", flight, "-o", out, *REFERENCE)
    path = out / "checkpoint.h5"
    path.write_bytes(path.read_bytes()[:-100])
    silt("run", flight, "-o", out, "--overwrite", *REFERENCE)
    path.write_text("a week's work")
    assert "checkpoint.h5 was not written by silt" in refusal(out, flight, "--overwrite")


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace(b",", b";"),
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.replace(b"\n", b",note\n"),
        lambda text: text.replace(b"\n4,", b"\nsplash\n4,"),
        lambda text: text.decode().encode("utf-16"),
        lambda text: text.rstrip(),
    ],
)
def test_resume_keeps_a_copy_of_an_edited_table(edit, flight, out):
    silt("run", flight, "-o", out, *REFERENCE)
    table = out / "observables.csv"
    for number in (1, 2):
        edited = edit(table.read_bytes())
        if edited == table.read_bytes():  # the row that it edits is gone
            break
        table.write_bytes(edited)
        longer = overrides(f"time.steps={10 + 4 * number}")
        message = silt("run", flight, "-o", out, "--resume", *longer, *REFERENCE).stderr
        assert f"observables.edited-{number}.csv" in message
        assert (out / f"observables.edited-{number}.csv").read_bytes() == edited
    assert (out / "observables.edited-1.csv").exists()


def test_resume_names_lost_frames_and_a_duration_that_has_no_effect(flight, out):
    silt("run", flight, "-o", out, *REFERENCE)
    command = ["run", flight, "-o", out, "--resume", *REFERENCE]
    assert "warning" not in silt(*command).stderr
    assert "time.steps wins" in silt(*command, *overrides("time.duration=8")).stderr
    silt(*command, *overrides("time.duration=8", "time.steps=null"))
    assert checkpoint_step(out) == 32
    (out / "frame_000000.h5").unlink()
    (out / "frame_000002.h5").write_bytes((out / "frame_000002.h5").read_bytes()[:500])
    message = silt(*command, *overrides("time.steps=33")).stderr
    assert "not written again: frame_000000.h5, frame_000002.h5\n" in message


def test_a_stream_counts_toward_memory(flight, out):
    flood = "{type: points, material: sand, rate: 7e8, radius: 1, points: [{position: [0, 0, 0]}]}"
    command = ["run", flight, "-o", out, *overrides(f"emitters=[{flood}]"), *REFERENCE]
    assert "has 1750000000 particles, too many" in silt(*command, status=3).stderr


def write_scene(tmp_path, text):
    path = tmp_path / "scene.yaml"
    path.write_text(f"silt: 1\n{text}")
    return path


RUNAWAYS = {
    "chain": """\
time: {dt: 0.0085, steps: 125}
gravity: [0, 0, -9.81]
emitters: [{type: chain, from: [-1, 0, 1], to: [1, 0, 1], count: 11, radius: 0.016, mass: 0.01,
            spring: {stiffness: 150, rest: 0.015}, pin: [first, last]}]
""",
    "explicit drag": """\
time: {dt: 0.01, steps: 100}
drag: {implicit: false}
emitters: [{type: points, radius: 0.01, mass: 0.01, airresist: 2.1, dragexp: 1,
            points: [{position: [0, 0, 0], velocity: [1, 0, 0]}]}]
""",
    "attractor": f"""\
time: {{dt: 0.01, steps: 300}}
gravity: [0, 0, -9.81]
emitters: [{ONE}]
colliders: [{{type: plane, stiffness: 700, damping: 0}}]
forces: [{{type: attractor, position: [5, 0, 0], mass: 1e-9}}]
""",
}


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", RUNAWAYS)
def test_runaway_energy_exits_4_and_the_advice_mends_it(name, device, tmp_path, out):
    command = ["run", write_scene(tmp_path, RUNAWAYS[name]), "-o", out, *BACKENDS[device]]
    message = silt(*command, status=4).stderr
    assert re.search(r"particle \d+ has a speed of .* far more than the scene has to give", message)
    assert checkpoint_step(out) == 0
    silt(*command, *re.search(r"To go on from there, add (.*)", message)[1].split())
    # The most that any has is the chain's: ten springs of 150, each stretched by 0.185.
    assert report("info", out)["observables"]["kinetic_energy"] < 10 * 150 * 0.185**2 / 2


@pytest.mark.parametrize(
    ("work", "speed"),
    [
        ("gravity: [0, 0, -10]", 1000),
        ("gravity: [6, 0, -8]\ncolliders: [{type: plane, point: [0, 0, -1e5]}]", 1000),
        ("forces: [{type: uniform, force: {keys: [[0, [0, 0, 0]], [100, [0.2, 0, 0]]]}}]", 1000),
        ("forces: [{type: wind, velocity: [500, 0, 0], airresist: 1}]", 500),
    ],
)
def test_work_that_the_scene_does_is_no_runaway(work, speed, tmp_path, out):
    scene = write_scene(tmp_path, f"time: {{dt: 0.1, steps: 1000}}\nemitters: [{ONE}]\n{work}\n")
    silt("run", scene, "-o", out, *REFERENCE)
    energy = report("info", out)["observables"]["kinetic_energy"]
    assert energy == pytest.approx(0.01 * speed**2 / 2, rel=0.01)
