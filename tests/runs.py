"""What the tests of stopping and failing share: scenes, and comparisons of folders."""

import signal
import subprocess
import time

import h5py
import numpy as np
from conftest import BACKENDS, FULL, SELF_TEST, SILT, overrides

REFERENCE = BACKENDS["reference"]
# Each start on a device takes most of a second, so a quick run leaves some tests to the reference.
DEVICES = list(BACKENDS) if FULL else ["reference"]

# The scene that uses every kernel, with a late birth, removals and rows between the frames.
BUSY = [
    SELF_TEST,
    *overrides(
        "time={steps: 240, frame_every: 50}",
        "emitters.2.at=0.02",
        "fracture.at=0.03",
        "erosion={at: 0.05, interval: 0.1, least_bonds: 0.5, remove: true}",
        "materials.mud.bonds.break_strain=0.3",
        "output.observables_every=20",
    ),
]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def datasets(path):
    """Return all the values in a file but the scene's text."""
    found = {}

    def keep(name, item):
        if isinstance(item, h5py.Dataset) and name != "parameters/silt/scene":
            found[name] = np.asarray(item[()]).tobytes()

    with h5py.File(path) as file:
        file.visititems(keep)
    return found


def assert_same_files(folder, expected):
    found, wanted = contents(folder), contents(expected)
    assert sorted(found) == sorted(wanted)
    assert [name for name in wanted if found[name] != wanted[name]] == []


def assert_same_run(folder, expected):
    """As assert_same_files, but a frame may hold the scene as it was before it was lengthened."""
    found, wanted = contents(folder), contents(expected)
    assert sorted(found) == sorted(wanted)
    for name in (name for name in sorted(wanted) if found[name] != wanted[name]):
        assert name.startswith("frame_"), name
        ours, theirs = datasets(folder / name), datasets(expected / name)
        assert ours.keys() == theirs.keys()
        assert [path for path in theirs if ours[path] != theirs[path]] == [], name


def checkpoint_step(folder):
    with h5py.File(folder / "checkpoint.h5") as file:
        return int(file["checkpoint/step"][()])


def launch(*arguments):
    def hear_hangups():  # as from a terminal, even if the tests run under nohup
        signal.signal(signal.SIGHUP, signal.SIG_DFL)

    command = [SILT, *map(str, arguments)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=hear_hangups)


def wait_for(path, process):
    while not path.exists():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.002)
