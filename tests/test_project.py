"""The installation, the docs and the project's own checks."""

import os
import re
import subprocess
import sys

import layers
import pytest
from conftest import ROOT, SILT, report, silt

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def output(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    stage = tmp_path_factory.mktemp("stage")
    output("meson", "install", "-C", ROOT / "build", "--no-rebuild", "--destdir", stage)
    return next(stage.rglob("bin/silt")).parent.parent


def build_against(prefix, source, folder):
    package = next(prefix.rglob("silt.pc"))
    flags = output(
        "pkg-config", "--cflags", "--libs", f"--define-variable=prefix={prefix}", package
    )
    (folder / "program.c").write_text(source)
    strict = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    rpath = f"-Wl,-rpath,{package.parent.parent}"
    output("gcc", *strict, "program.c", "-o", "program", *flags.split(), rpath, cwd=folder)
    return folder / "program"


def test_the_installed_command_runs_an_installed_scene_from_anywhere(prefix, tmp_path):
    scene = prefix / "share/silt/scenes/mud-drop.yaml"
    output(prefix / "bin/silt", "run", scene, "-o", "out", "--set", "time.steps=5", cwd=tmp_path)
    assert report("info", tmp_path / "out")["step"] == 5


def test_the_library_exports_exactly_its_header(prefix):
    declared = re.findall(
        r"SILT_API[^;(#]*?(silt_\w+)\(", (prefix / "include/silt/silt.h").read_text()
    )
    symbols = output("nm", "-D", "--defined-only", "-j", next(prefix.rglob("libsilt.so")))
    assert sorted(symbols.split()) == sorted(declared)


def test_the_librarys_example_builds_and_runs(prefix, tmp_path):
    (source,) = blocks(ROOT / "docs/library.md", "c")
    assert output(build_against(prefix, source, tmp_path), cwd=tmp_path) == "z = 5.095\n"
    assert report("info", tmp_path / "last.h5")["particles"] == 1


def test_the_library_ignores_a_locale_with_decimal_commas(prefix, tmp_path):
    output("localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de")
    (source,) = blocks(ROOT / "docs/library.md", "c")
    source = source.replace("main(void)\n{", 'main(void)\n{ setlocale(LC_ALL, "");')
    program = build_against(prefix, "#include <locale.h>\n" + source, tmp_path)
    german = os.environ | {"LOCPATH": str(tmp_path), "LC_ALL": "de"}
    assert output(program, cwd=tmp_path, env=german) == "z = 5,095\n"
    assert b"[0, 0, -9.81]" in (tmp_path / "last.h5").read_bytes()


def test_completion_offers_commands_and_options(prefix):
    script = prefix / "share/bash-completion/completions/silt"

    def offers(*words):
        program = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))\n'
        program += '_silt "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}"'
        return output("bash", "-c", program, script, SILT, *words).split()

    assert offers("ver") == ["verify"]
    assert offers("run", "--o") == ["--output", "--overwrite"]
    assert offers("run", "--device", "r") == ["reference"]
    assert offers("new", "--from", "lj") == ["lj-liquid"]


def test_the_man_page_and_the_manual_have_every_command_and_option(prefix):
    man = (prefix / "share/man/man1/silt.1").read_text().replace("\\-", "-")
    manual = (prefix / "share/doc/silt/commands.md").read_text()
    commands = re.findall(r"^  (\w+)  ", silt("--help").stdout, re.M)
    assert len(commands) >= 6
    for command in commands:
        options = set(re.findall(r"--[a-z-]+", silt(command, "--help").stdout))
        for word in {command, *options}:
            assert word in man
            assert word in manual


def test_the_scene_reference_is_up_to_date():
    assert (ROOT / "docs/scene-keys.md").read_text() == output(ROOT / "build/tests/scene_keys")


def test_the_docs_scenes_and_the_shipped_ones_are_valid(tmp_path):
    scenes = [text for page in PAGES for text in blocks(page, "yaml") if text.startswith("silt:")]
    assert len(scenes) >= 2
    for text in scenes + [path.read_text() for path in ROOT.glob("scenes/*.yaml")]:
        # mud-large takes minutes to pack, so a corner of it stands in.
        (tmp_path / "scene.yaml").write_text(text.replace("[2.2, 2.2,", "[0.05, 0.05,"))
        assert report("check", tmp_path / "scene.yaml")["warnings"] == []


def test_the_docs_python_reads_a_run(flight, tmp_path):
    silt("run", flight, "-o", tmp_path / "out/mud-drop")
    pages = [page for page in PAGES if page.name != "analysis.md"]  # test_recipes.py has that one
    recipes = [text for page in pages for text in blocks(page, "python")]
    assert recipes
    for recipe in recipes:
        assert "(3, 3)" in output(sys.executable, "-c", recipe, cwd=tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
        assert (page.parent / target).exists(), target


def test_the_layer_check_catches_each_kind_of_breach(tmp_path):
    breaches = {"base": '"model/model.h"', "cli": '"base/text.h"', "api": "<hdf5.h>"}
    breaches["reference"] = '"pipeline/pipeline.h"'
    for folder, header in breaches.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.c").write_text(f"#include <math.h>\n#include {header}\n")
    assert len(list(layers.violations(tmp_path))) == len(breaches)


def test_the_gallery_shows_every_shipped_scene_in_under_5_mb():
    page = (ROOT / "docs/gallery.md").read_text()
    for scene in ROOT.glob("scenes/*.yaml"):
        assert f"](images/{scene.stem}.png)" in page, f"run ci/gallery {scene.stem}"
    assert sum(path.stat().st_size for path in ROOT.glob("docs/images/*")) < 5e6
