"""What can be learnt about the kernels on other hardware, without having it."""

import itertools
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import FULL, ROOT, SELF_TEST, TOOLKIT_TEST, overrides, report, silt

FAMILIES = ["cpu", "gpu"]
SHIPPED = [*ROOT.glob("scenes/*.yaml"), *ROOT.glob("bench/cases/*.yaml")]
SHORT = overrides("time.steps=30")

# Each is small, and between them they take every branch that the switches choose.
SCENES = {
    "everything": [SELF_TEST, *overrides("time.steps=5", "emitters.1.temperature=40")],
    "mud": [
        SELF_TEST,
        *overrides("time.steps=10", "fracture=null", "emitters=[{type: lattice, material: mud}]"),
        *overrides("emitters.0.cells=[3, 3, 3]", "emitters.0.origin=[1, 1.6, 0.5]"),
        *overrides("emitters.0.radius=0.5", "emitters.0.water=[1.1, 1.16]"),
        *overrides("emitters.0.temperature=4"),
    ],
    "toolkit": [TOOLKIT_TEST, *overrides("time.steps=6", "emitters.2.life=[0.02, 0.1]")],
    "euler": [SELF_TEST, *overrides("time.steps=2", "integrator=euler", "drag.implicit=false")],
    "lj-liquid": [
        ROOT / "scenes/lj-liquid.yaml",
        *overrides("time.steps=9", "emitters.0.cells=[3, 3, 4]"),
    ],
    "drag": [ROOT / "bench/cases/drag.yaml", *overrides("emitters.0.cells=[3, 3, 3]")],
}
if FULL:
    SCENES |= {
        "pieces": [ROOT / "tests/pieces.yaml", *overrides("time.steps=17")],
        "lj-mixed": [
            ROOT / "bench/cases/lj-mixed.yaml",
            *SHORT,
            *overrides("emitters.0.cells=[4, 4, 4]"),
        ],
        "mud-wet": [
            ROOT / "bench/cases/mud-wet.yaml",
            *SHORT,
            *overrides("domain.max=[8, 8, 4]", "emitters.0.max=[8, 8, 4]"),
        ],
        "mud-drop": [
            ROOT / "scenes/mud-drop.yaml",
            *SHORT,
            *overrides("emitters.0.diameter=0.04", "emitters.0.drop_height=0"),
            *overrides("emitters.0.drops=2", "emitters.0.interval=0.0003"),
        ],
    }


# Oclgrind 21.10 miscomputes optimised vector comparisons, and its check of uninitialised values
# crashes on vector shuffles. So the CPU family is checked for races and wild accesses only.
OCLGRIND_OPTIONS = {
    "gpu": [],
    "cpu": ["--build-options", "-cl-opt-disable -DINLINE=static"],
}


# That check also confuses a buffer with the one that it replaces, and these scenes replace none.
SINGLE_LOAD = {"mud", "lj-liquid", "drag"}


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("scene", SCENES)
def test_oclgrind_finds_no_fault(scene, family, out, tmp_path):
    log = tmp_path / "oclgrind.log"
    checks = ["oclgrind", "--data-races", "--check-api", "--log", log, *OCLGRIND_OPTIONS[family]]
    if family == "gpu" and scene in SINGLE_LOAD:
        checks.append("--uninitialized")
    silt("run", *SCENES[scene], "-o", out, "--kernels", family, wrapper=checks)
    assert log.read_text() == ""
    result = report("info", out)
    assert "Oclgrind" in result["device"]
    silt("run", *SCENES[scene], "-o", out, "--overwrite", "--device", "reference")
    expected = report("info", out)["observables"]["kinetic_energy"]
    assert result["observables"]["kinetic_energy"] == pytest.approx(expected, rel=1e-4)


# Here the CPU family also takes the path for processors without AVX2.
@pytest.mark.parametrize(
    ("scene", "family"),
    itertools.product(SCENES, FAMILIES) if FULL else [("everything", "gpu"), ("lj-liquid", "cpu")],
)
def test_a_second_compiler_and_runtime_agree_with_the_reference(scene, family):
    rusticl = {"OCL_ICD_VENDORS": "rusticl.icd", "RUSTICL_ENABLE": "llvmpipe", "LP_CL": "1"}
    result = report("verify", *SCENES[scene], "--kernels", family, env=rusticl)
    assert "llvmpipe" in result["device"]
    assert result["passed"]


@pytest.mark.skipif(not FULL, reason="a long sweep: ci/test --full runs it")
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    "path", [path for path in SHIPPED if path.stem != "mud-large"], ids=lambda p: p.stem
)
def test_every_scene_verifies_at_full_size(path, family):
    short = [] if "steps:" in path.read_text() else overrides("time.steps=2000")
    assert report("verify", path, "--kernels", family, *short)["passed"]


MUD = [
    "SIZES_VARY",
    "STRENGTHS_VARY",
    "SHIFTED",
    "DAMPED",
    "PAIRS",
    "COLLIDERS",
    "CONTACTS",
    "DRAGGED",
    "DRYING",
]
AIR = ["AIR", "QUADRATIC", "SHAPED"]
OTHERS = [
    "EULER",
    "EXPLICIT_DRAG",
    "SOLIDS",
    "MIXED",
    "FRACTURED",
    "GUIDED",
    "FRAMED",
    "WITH_PIECES",
]
BUILDS = [
    ("neighbors/neighbors.cl", []),
    ("forces/pair.cl", []),
    ("forces/pair.cl", MUD),
    ("forces/pair.cl", MUD + OTHERS),
    ("pieces/pieces.cl", []),
    ("pieces/glue.cl", []),
    ("material/bonds.cl", []),
    ("material/bonds.cl", OTHERS),
    ("material/soak.cl", OTHERS),
    ("motion/control.cl", []),
    ("toolkit/fields.cl", OTHERS),
    ("toolkit/links.cl", []),
    ("toolkit/lives.cl", OTHERS),
    ("motion/motion.cl", [*MUD, "GUIDED"]),
    ("motion/motion.cl", []),
    ("motion/motion.cl", MUD),
    ("motion/motion.cl", MUD + AIR),
    ("motion/motion.cl", MUD + AIR + OTHERS),
]


def compile_for(target, library, source, switches):
    defines = [f"-D{name}={int(name in switches)}" for name in MUD + AIR + OTHERS]
    command = ["clang-15", "-x", "cl", "-cl-std=CL1.2", "-O3", "-S", "-o", "-", *target]
    command += ["-Wall", "-Werror", "-Wno-linker-warnings"]
    command += ["-Wno-bitwise-instead-of-logical", "-DCPU_FAMILY=0", "-DGROUP_SIZE=128", *defines]
    command += ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", Path("/usr/lib/clc") / library]
    done = subprocess.run(
        [*command, "-I.", source], cwd=ROOT / "kernels", capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(("source", "switches"), BUILDS)
def test_nvidia_code_has_no_doubles_few_registers_and_no_spills(source, switches, tmp_path):
    target = ["-target", "nvptx64-nvidia-nvcl"]
    ptx = compile_for(target, "nvptx64--nvidiacl.bc", source, switches)
    assert ".entry" in ptx
    assert ".f64" not in ptx
    if not shutil.which("ptxas"):
        pytest.skip("it compiles to PTX; counting registers needs ptxas from the CUDA toolkit")
    (tmp_path / "kernels.ptx").write_text(ptx)
    command = ["ptxas", "-arch=sm_90", "-v", "kernels.ptx"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    assert set(re.findall(r"(\d+) bytes spill", log)) == {"0"}
    registers = max(map(int, re.findall(r"Used (\d+) registers", log)))
    assert registers <= (64 if "pair" in source else 128)


@pytest.mark.parametrize(("source", "switches"), BUILDS)
def test_amd_code_has_few_registers_and_no_spills(source, switches):
    target = ["-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-nogpulib"]
    assembly = compile_for(target, "amdgcn--amdhsa.bc", source, switches)
    assert set(re.findall(r"\.vgpr_spill_count: +(\d+)", assembly)) == {"0"}
    registers = max(map(int, re.findall(r"\.vgpr_count: +(\d+)", assembly)))
    assert registers <= (64 if "pair" in source else 128)
