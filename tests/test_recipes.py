"""Runs the recipes of docs/analysis.md as they are printed, on grains in free fall."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT, SILT, report, silt

SECTIONS = dict(
    re.findall(r"^## (\w+)\n(.*?)(?=^## |\Z)", (ROOT / "docs/analysis.md").read_text(), re.M | re.S)
)
INTERPRETERS = {
    "ParaView": ["pvpython"],
    "Blender": ["blender", "--background", "--python-exit-code", "1", "--python"],
}
# The flight's first grain falls from z = 5 at g = 2. Another is born at z = 2 when t = 1.5.
COUNTS = [2, 2, 3, 3]
TOPS = [5, 4, 2 - 0.5**2, 2 - 1**2]


def follow(program, flight, folder):
    silt("run", flight, "-o", folder / "out/mud-drop", "--device", "reference")
    blocks = dict(re.findall(r"^```(\w+)\n(.*?)^```", SECTIONS[program], re.M | re.S))
    options = {"cwd": folder, "stdout": subprocess.PIPE, "text": True, "check": True}
    path = f"{SILT.parent}:{os.environ['PATH']}"
    subprocess.run(["sh", "-ec", blocks.get("sh", "")], env=os.environ | {"PATH": path}, **options)
    if "python" not in blocks:
        return []
    command = INTERPRETERS.get(program, [sys.executable])
    if not shutil.which(command[0]):
        pytest.skip(f"{program} is not installed; ci/test --full installs it")
    if program in INTERPRETERS:
        # They would take the first Python on the PATH for their own, and Blender trusts PWD.
        options["env"] = os.environ | {"PATH": os.defpath, "PWD": str(folder)}
        command = [shutil.which(command[0]), *command[1:]]
    (folder / "recipe.py").write_text(blocks["python"])
    printed = subprocess.run([*command, "recipe.py"], **options).stdout
    return [(int(n), float(top)) for n, top in re.findall(r"(\d+) \w+, top (\S+)", printed)]


@pytest.mark.parametrize("program", sorted(SECTIONS.keys() - {"Blender", "Houdini"}))
def test_a_recipe_finds_each_frames_grains(program, flight, tmp_path):
    assert follow(program, flight, tmp_path) == list(zip(COUNTS, TOPS, strict=True))


def test_blender_imports_the_surface_upright(flight, tmp_path):
    ((triangles, top),) = follow("Blender", flight, tmp_path)
    facts = report("export", tmp_path / "out/mud-drop", "-o", tmp_path / "a.stl", "--mesh")
    assert triangles == facts["contents"][0]["triangles"]
    assert top == pytest.approx(TOPS[-1] + 0.75, abs=0.05)


def test_the_houdini_recipe_writes_the_files_that_it_names(flight, tmp_path):
    follow("Houdini", flight, tmp_path)
    names = sorted(path.name for path in tmp_path.glob("*.geo"))
    assert names == [f"mud_{frame:06}.geo" for frame in range(4)]
