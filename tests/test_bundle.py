"""The archive of ci/bundle, unpacked elsewhere and run with no environment."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import FULL, ROOT, SILT, mock_driver

GLIBC = r"(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|util|anl|mvec))\.so\.\d+"


def bare(*command, status=0, cwd=None, **env):
    done = subprocess.run(command, env=env, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def foreign_libraries(bundle, *arguments):
    """Return what the loader maps from outside the bundle, once the launcher is done."""
    log = bare(bundle / "bin/silt", *arguments, LD_DEBUG="libs").stderr
    paths = re.findall(r"calling init: (.*)", log[log.rindex("find library=libOpenCL.so.1") :])
    assert f"{bundle}/lib/libOpenCL.so.1" in paths
    return {Path(path) for path in paths if not path.startswith(f"{bundle}/")}


def check_licences(bundle):
    listed = re.findall(r"^(\S+) +apt-get source", (bundle / "licenses/README").read_text(), re.M)
    assert {"libc6", "libembree3-3", "ocl-icd-libopencl1", "fonts-dejavu-core"} <= set(listed)
    assert all((bundle / f"licenses/{name}.txt").stat().st_size > 200 for name in listed)
    assert (bundle / "licenses/common-licenses/LGPL-3").exists()


def check_libraries(bundle, flight, folder):
    run = ["run", flight, "-o", folder / "out", "--overwrite", "--device=reference"]
    for command in (run, ["render", folder / "out", "-o", folder / "a.png", "--color=velocity"]):
        size = ["--size=200x150", "--samples=1"] if command is not run else []
        foreign = foreign_libraries(bundle, *command, *size)
        assert foreign
        assert [path for path in foreign if not re.fullmatch(GLIBC, path.name)] == []

    # A newer C++ library of the machine's is preferred.
    newer = shutil.copy(bundle / "lib/c++/libstdc++.so.6", folder / "libstdc++.so.6.0.99")
    (folder / "libstdc++.so.6").symlink_to(newer)
    log = bare(bundle / "bin/silt", "--version", LD_DEBUG="libs", LD_LIBRARY_PATH=folder).stderr
    assert re.findall(r"calling init: (.*libstdc.*)", log)[-1] == f"{folder}/libstdc++.so.6"

    # Where the machine's glibc will not do, the bundle's loads the driver too.
    settings = bundle / "lib/built-with"
    original = settings.read_text()
    settings.write_text(original.replace("loader=", "loader=/nowhere"))
    assert foreign_libraries(bundle, *run) == set()
    assert "Portable Computing Language" in bare(bundle / "bin/silt", "devices", HOME=folder).stdout
    settings.write_text(original)


def check_report(bundle, flight, folder):
    library, env = mock_driver(folder, "NVIDIA")
    # PoCL starts a linker, and keeps what it has compiled.
    kept = ("HOME", "XDG_CACHE_HOME", "POCL_CACHE_DIR", "POCL_MAX_PTHREAD_COUNT")
    env |= {"PATH": os.defpath} | {name: os.environ[name] for name in kept if name in os.environ}
    items = ["--particles", "1e3:3e3", "missing.yaml", flight, "drag"]
    (folder / "link").symlink_to(bundle / "bin/silt-report")
    bare(folder / "link", *items, status=1, cwd=folder, **env)
    (path,) = folder.glob("silt-report-*")
    result = json.loads(path.read_text())
    assert (result["finished"], result["failures"]) == (True, 1)
    assert result["registered_for_this_report"] == str(library)
    devices, missing, verify, bench = result["steps"]
    assert devices["result"]["devices"][0]["passed"]
    assert (missing["status"], missing["result"]) == (2, None)
    assert "cannot read missing.yaml" in missing["messages"]
    assert verify["result"]["passed"]
    assert [case["particles"] for case in bench["result"]["cases"]] == [1000, 2940]
    if FULL:
        bare(folder / "link", "--particles", "1e5", "-o", "whole.json", cwd=folder, **env)
        assert len(json.loads((folder / "whole.json").read_text())["steps"]) == 11


# One test, so that workers side by side do not each make an archive.
def test_the_bundle_runs_anywhere(flight, tmp_path):
    archive = tmp_path / "an archive.tar.gz"
    subprocess.run([ROOT / "ci/bundle", archive], env=os.environ | {"SILT": str(SILT)}, check=True)
    assert archive.stat().st_size < 50e6
    (tmp_path / "far away").mkdir()
    subprocess.run(["tar", "xf", archive, "-C", tmp_path / "far away"], check=True)
    (bundle,) = (tmp_path / "far away").iterdir()
    assert sorted(os.listdir(bundle / "scenes")) == sorted(os.listdir(ROOT / "scenes"))
    check_licences(bundle)
    check_libraries(bundle, flight, tmp_path)
    check_report(bundle, flight, tmp_path)
    shutil.rmtree(bundle)


# It prints one whole case and part of another, and is killed: with the report's script, for "all".
DYING = r"""#!/bin/sh
[ "$1" = bench ] || exit 0
printf '{\n  "cases": [\n    {\n      "particles": 7\n    },\n    {\n      "part'
printf 'a "quote", a \\, a\ttab, \033[K, \377 and\ntwo lines\n' >&2
[ "$2" != all ] || kill -KILL 0
kill -KILL $$
"""


@pytest.mark.parametrize(("last", "status", "steps"), [("two", 1, 3), ("all", -9, 2)])
def test_a_report_keeps_what_came_before_a_crash(last, status, steps, tmp_path):
    (tmp_path / "bin").mkdir()
    script = shutil.copy(ROOT / "ci/bundled/silt-report", tmp_path / "bin")
    (tmp_path / "bin/silt").write_text(DYING)
    (tmp_path / "bin/silt").chmod(0o755)
    command = [script, "one", "-o", tmp_path / "r.json", last]
    env = {"TMPDIR": tmp_path}
    assert subprocess.run(command, env=env, start_new_session=True).returncode == status
    result = json.loads((tmp_path / "r.json").read_text())
    assert (result["finished"], len(result["steps"])) == (last == "two", steps)
    crash = result["steps"][1]
    assert (crash["status"], crash["result"]) == (137, {"cases": [{"particles": 7}]})
    assert crash["messages"].startswith('a "quote", a \\, a tab, [K, ? and\ntwo lines')
