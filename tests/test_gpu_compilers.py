"""Every program compiles for NVIDIA's and AMD's GPUs, in few registers and with no spills."""

import re
import subprocess
from importlib.metadata import distribution
from pathlib import Path

import pytest
from conftest import ROOT

PROGRAMS = {path.stem: path for path in sorted(ROOT.glob("kernels/*/*.cl"))}
TABLE = re.findall(r'\{"([A-Z_]+)", PROGRAM_(\w+),', (ROOT / "host/pipeline/kernels.c").read_text())
SWITCHES = {name: {switch for switch, of in TABLE if of.lower() == name} for name in PROGRAMS}
MUD = {"SIZES_VARY", "STRENGTHS_VARY", "SHIFTED", "DAMPED"}
MUD |= {"PAIRS", "COLLIDERS", "CONTACTS", "DRAGGED", "DRYING"}
USUAL = [MUD, MUD | {"GUIDED"}, MUD | {"AIR", "QUADRATIC", "SHAPED"}]
# Each with no switch, with the usual ones, and with all.
BUILDS = sorted(
    {
        (name, "+".join(sorted(switches & chosen)))
        for name, switches in SWITCHES.items()
        for chosen in (set(), *USUAL, switches)
    }
)
# In place of what the host writes for a scene.
CUSTOM_FORCE = re.search(r"static float3 custom_force[^;]*", PROGRAMS["custom"].read_text())[0]
CUSTOM_FORCE += "{ return (float3)(POSITION(0) * MASS, AGE, WHOLE_ATTRIBUTE(FIELD_ID)); }"


def compile_for(target, library, name, switches):
    command = ["clang-15", "-x", "cl", "-cl-std=CL1.2", "-O3", "-S", "-o", "-", *target]
    command += ["-Wall", "-Werror", "-Wno-linker-warnings", "-Wno-bitwise-instead-of-logical"]
    command += ["-DCPU_FAMILY=0", "-DGROUP_SIZE=128"]
    command += [f"-D{switch}={int(switch in switches.split('+'))}" for switch in SWITCHES[name]]
    command += ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", Path("/usr/lib/clc") / library]
    source = f'#include "{PROGRAMS[name]}"\n' + CUSTOM_FORCE * (name == "custom")
    command += ["-I", ROOT / "kernels", "-"]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def most_registers(name):
    return 64 if name == "pair" else 128


def test_the_hosts_switches_are_all_found():
    assert {of.lower() for _, of in TABLE} <= set(PROGRAMS)
    assert set().union(*USUAL) < set().union(*SWITCHES.values())


@pytest.mark.parametrize(("name", "switches"), BUILDS)
def test_nvidia_code_has_no_doubles_few_registers_and_no_spills(name, switches, tmp_path):
    ptx = compile_for(["-target", "nvptx64-nvidia-nvcl"], "nvptx64--nvidiacl.bc", name, switches)
    assert ".entry" in ptx
    assert ".f64" not in ptx
    (tmp_path / "kernels.ptx").write_text(ptx)
    ptxas = distribution("nvidia-cuda-nvcc-cu12").locate_file("nvidia/cuda_nvcc/bin/ptxas")
    command = [ptxas, "-arch=sm_90", "-v", "kernels.ptx"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    assert set(re.findall(r"(\d+) bytes spill", log)) == {"0"}
    assert max(map(int, re.findall(r"Used (\d+) registers", log))) <= most_registers(name)


@pytest.mark.parametrize(("name", "switches"), BUILDS)
def test_amd_code_has_few_registers_and_no_spills(name, switches):
    target = ["-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-nogpulib"]
    assembly = compile_for(target, "amdgcn--amdhsa.bc", name, switches)
    assert set(re.findall(r"\.vgpr_spill_count: +(\d+)", assembly)) == {"0"}
    assert max(map(int, re.findall(r"\.vgpr_count: +(\d+)", assembly))) <= most_registers(name)
