"""Frames with known contents, written with h5py as docs/formats.md lays them out."""

import functools
import tempfile
from pathlib import Path

import h5py
import numpy as np
from conftest import silt

FLOOR = {"point": [0, 0, 0], "normal": [0, 0, 1]}
WATER_MAX = 1.25


def write_frame(folder, position, number=0, colliders=(), extras=None, real="f4", **fields):
    """Each field is an array with a row for each grain, or one number for all."""
    position = np.reshape(position, (-1, 3)).astype(float)
    fields = {"id": np.arange(len(position)), "position": position, "radius": 1.0} | fields
    folder.mkdir(exist_ok=True)
    with h5py.File(folder / f"frame_{number:06}.h5", "w") as frame:
        for name, values in fields.items():
            if values is None:
                continue
            values = np.full(len(position), values) if np.ndim(values) == 0 else np.asarray(values)
            kind = real if values.dtype.kind == "f" else "i8" if name == "id" else "i4"
            element = frame.create_group(f"particles/all/{name}")
            element["value"] = values[None].astype(kind)
            element["step"], element["time"] = [10 * number], [0.5 * number]
        frame.create_group("parameters/silt").attrs["format_version"] = 1
        datasets = {"parameters/silt/fps": [12.0], "parameters/silt/water_max": [WATER_MAX]}
        for index, collider in enumerate(colliders):
            datasets |= {f"colliders/{index}/{key}": value for key, value in collider.items()}
        for path, values in (datasets | (extras or {})).items():
            frame[path] = values
    return folder


@functools.cache
def packing(shape):
    """Positions and radii of a dense random packing. `shape` is an emitter's keys, as YAML."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "scene.yaml").write_text(
            "{silt: 1, packing: 1, time: {dt: 1, steps: 0}, emitters: [{"
            + shape
            + ", radius: [0.8, 1.2]}]}"
        )
        silt("run", folder / "scene.yaml", "-o", folder / "out", "--device", "reference")
        with h5py.File(folder / "out/frame_000000.h5") as frame:
            grains = frame["particles/all"]
            return tuple(grains[f"{key}/value"][0].astype(float) for key in ("position", "radius"))


def ball(radius):
    return packing(f"type: sphere, center: [0, 0, 0], diameter: {2 * radius}")


def slab(x, y, z):
    return packing(f"type: box, min: [0, 0, 0], max: [{x}, {y}, {z}]")


def fracture(position, sites):
    """The fields of grains that have just been cut into Voronoi cells."""
    sites = np.asarray(sites, float)
    cell = np.linalg.norm(position[:, None] - sites, axis=2).argmin(axis=1)
    return {
        "cell": cell,
        "cell_offset": position - sites[cell],
        "fragment": np.array([np.argmax(cell == k) for k in range(len(sites))])[cell],
        "extras": {"fracture/sites": sites},
    }
