"""The CPU family has code of its own for AVX2, which a machine with AVX-512 would never run."""

from pathlib import Path

import pytest
from conftest import ROOT, SELF_TEST, overrides, report

SCENES = {
    "everything": [SELF_TEST],
    "lj-liquid": [ROOT / "scenes/lj-liquid.yaml", *overrides("emitters.0.cells=[6, 6, 7]")],
}


@pytest.mark.skipif(
    "avx512dq" not in Path("/proc/cpuinfo").read_text(),
    reason="without AVX-512 every other test runs the narrow code",
)
@pytest.mark.parametrize("scene", SCENES)
def test_the_code_for_avx2_agrees_with_the_reference(scene):
    result = report("verify", *SCENES[scene], "--kernels=cpu", env={"POCL_KERNELLIB_NAME": "avx2"})
    assert "haswell" in result["device"]
    assert result["passed"]
