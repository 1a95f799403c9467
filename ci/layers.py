"""Check that the host's includes point down its layers, and that each library has one user."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

HOST = Path(__file__).resolve().parent.parent / "host"

# From the bottom up. Within a layer, the folders of one group may include each other.
LAYERS = [
    [{"silt", "include", "base", "common"}],
    [{"device"}, {"geometry"}],
    [{"model"}],
    [{"scene", "emit", "import", "pieces"}, {"pipeline"}, {"reference"}, {"store"}],
    [{"analysis"}, {"render", "export", "surface"}],
    [{"api"}],
]
# A frame can start a run.
ALSO_VISIBLE = {"import": {"store"}}
LIBRARY_USERS = {"CL/cl.h": "device", "hdf5.h": "store", "yaml.h": "scene"}
LIBRARY_USERS |= dict.fromkeys(["embree3/rtcore.h", "png.h", "ft2build.h"], "render")
LIBRARY_USERS["assimp/cimport.h"] = "import"
LIBRARY_USERS["libqhull_r/qhull_ra.h"] = "geometry"


def visible_from(folder: str) -> set[str]:
    """Return the folders whose headers a folder may include."""
    if folder == "cli":
        return {"cli", "silt"}
    below: set[str] = set()
    for layer in LAYERS:
        for group in layer:
            if folder in group:
                return below | group | ALSO_VISIBLE.get(folder, set())
        below = below.union(*layer)
    return set()


def violations(host: Path) -> Iterator[str]:
    """Yield a message for each include that breaks a rule."""
    for path in sorted(host.rglob("*.[ch]")):
        folder = path.relative_to(host).parts[0]
        for mark, header in re.findall(r'^#include ([<"])(.+)[>"]', path.read_text(), re.M):
            if mark == '"':
                allowed = header.split("/")[0] in visible_from(folder)
            else:
                allowed = LIBRARY_USERS.get(header, folder) == folder
            if not allowed:
                yield f"{path}: {folder}/ may not include {header}"


if __name__ == "__main__":
    sys.exit("\n".join(violations(HOST)) or 0)
