"""The GPU kernels on three runtimes: each kernel is run on PoCL, Oclgrind and rusticl."""

import re

import pytest
from conftest import FULL, ROOT, RUSTICL, SELF_TEST, TOOLKIT_TEST, faults, overrides, report, silt

FAMILIES = ["cpu", "gpu"]
SHIPPED = [*ROOT.glob("scenes/*.yaml"), *ROOT.glob("bench/cases/*.yaml")]
SHORT = overrides("time.steps=30")

# Each is small, and between them they take every branch that the switches choose.
SCENES = {
    "everything": [
        SELF_TEST,
        *overrides("time.steps=5", "emitters.1.temperature=40", "erosion.at=0.001"),
    ],
    "mud": [
        SELF_TEST,
        *overrides("time.steps=10", "fracture=null", "emitters=[{type: lattice, material: mud}]"),
        *overrides("emitters.0.cells=[3, 3, 3]", "emitters.0.origin=[1, 1.6, 0.5]"),
        *overrides("emitters.0.radius=0.5", "emitters.0.water=[1.1, 1.16]"),
        *overrides("emitters.0.temperature=4"),
    ],
    "toolkit": [TOOLKIT_TEST, *overrides("time.steps=6", "emitters.2.life=[0.02, 0.1]")],
    "pieces": [
        ROOT / "tests/pieces.yaml",
        *overrides("time.steps=5", "emitters.2={type: box, material: clay, radius: 0.3, mass: 1}"),
        *overrides("emitters.2.min=[2.9, -0.1, 0.4]", "emitters.2.max=[3.1, 0.1, 3]"),
        *overrides("emitters.2.rate=300", "emitters.2.duration=1", "pieces.3.at=0.015"),
    ],
    "euler": [SELF_TEST, *overrides("time.steps=2", "integrator=euler", "drag.implicit=false")],
    "lj-liquid": [
        ROOT / "scenes/lj-liquid.yaml",
        *overrides("time.steps=9", "emitters.0.cells=[3, 3, 4]"),
    ],
    "drag": [ROOT / "bench/cases/drag.yaml", *overrides("emitters.0.cells=[3, 3, 3]")],
}
if FULL:
    SCENES |= {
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


# The files in kernels/ whose every kernel a scene must launch. The last two have their own tests.
DUTIES = {
    "everything": r"forces/|material/|motion/|neighbors/(?!jumps)",
    "toolkit": r"toolkit/(?!custom)",
    "pieces": r"pieces/",
    "shot": r"toolkit/custom|neighbors/jumps",
    "bandwidth": r"primitives/",
}
KERNELS = {
    name: str(path.relative_to(ROOT / "kernels"))
    for path in ROOT.glob("kernels/*/*")
    for name in re.findall(r"^KERNEL\((\w+)\)", path.read_text(), re.M)
}

# What each runtime's device is called, and how it is chosen.
RUNTIMES = {
    "pocl": ("pthread|cpu", {"OCL_ICD_VENDORS": "pocl.icd"}),
    "oclgrind": ("Oclgrind", {}),
    "rusticl": ("llvmpipe", RUSTICL),
}


def cases(names):
    """Unless the run is full, only Oclgrind takes the scenes that have no duties."""
    return [
        (name, runtime, family)
        for name in names
        for runtime in RUNTIMES
        for family in FAMILIES
        if FULL
        or (runtime == "oclgrind" and (family == "gpu" or name != "pieces"))
        or (family == "gpu" and name in DUTIES)
        # Here the CPU family takes the path for processors without AVX2.
        or (name, runtime, family) == ("lj-liquid", "rusticl", "cpu")
    ]


def oclgrind_options(name, family):
    """Oclgrind 21.10 miscomputes optimised vector comparisons. Its check of uninitialised values
    crashes on the vector shuffles of the CPU family, and on those that optimising the pieces makes.
    """
    options = ["--data-races", "--check-api"]
    if family == "gpu":
        options.append("--uninitialized")
    if family == "cpu" or name == "pieces":
        options += ["--build-options", "-cl-opt-disable -DINLINE=static"]
    if name != "mud":  # fewer work-items are idle, and more groups can race
        options += ["--max-wgsize", "8"]
    return options


class Runtime:
    """Runs silt on one runtime, and notes each launch."""

    def __init__(self, name, runtime, family, folder, **settings):
        self.name, self.family = name, family
        self.device, env = RUNTIMES[runtime]
        self.log, self.complaints = folder / "launches", folder / "complaints"
        self.env = env | faults(kernel_cache="", fault_launches=self.log, **settings)
        self.wrapper = []
        if runtime == "oclgrind":
            self.wrapper = ["oclgrind", "--log", self.complaints, *oclgrind_options(name, family)]
            # It confuses a buffer with a released one whose place it takes.
            self.env["SILT_FAULT_HOARD"] = "1"
            # Ours must come before the library that Oclgrind preloads.
            script = 'LD_PRELOAD="$0:$LD_PRELOAD" exec "$@"'
            self.wrapper += ["sh", "-c", script, self.env.pop("LD_PRELOAD")]

    def __call__(self, *arguments, **options):
        command = [*arguments, "--kernels", self.family]
        done = silt(*command, wrapper=self.wrapper, env=self.env, **options)
        assert not self.wrapper or self.complaints.read_text() == ""
        return done

    def launches(self):
        return dict(line.split() for line in self.log.read_text().splitlines())

    def check(self, device):
        assert re.search(self.device, device)
        duty = DUTIES.get(self.name) if self.family == "gpu" else None
        due = {name for name, path in KERNELS.items() if duty and re.match(duty, path)}
        assert due - set(self.launches()) == set()


def test_each_kernel_is_the_duty_of_one_scene():
    assert "pair_forces" in KERNELS
    for name, path in KERNELS.items():
        assert sum(bool(re.match(duty, path)) for duty in DUTIES.values()) == 1, name


@pytest.mark.parametrize(("scene", "runtime", "family"), cases(SCENES))
def test_a_scene_agrees_with_the_reference(scene, runtime, family, out, tmp_path):
    run = Runtime(scene, runtime, family, tmp_path)
    if runtime != "oclgrind":  # on which this would take minutes
        run.check(run("verify", *SCENES[scene]).stdout)
        return
    run("run", *SCENES[scene], "-o", out)
    result = report("info", out)
    run.check(result["device"])
    silt("run", *SCENES[scene], "-o", out, "--overwrite", "--device", "reference")
    expected = report("info", out)["observables"]["kinetic_energy"]
    assert result["observables"]["kinetic_energy"] == pytest.approx(expected, rel=1e-4)


# The reference cannot run a custom force. After n steps this one has moved a grain by
# a (n dt)² / 2 = n² / 4, so it passes from 9 to 12.25 in the step that follows the sixth.
SHOT = """\
silt: 1
time: {dt: 0.001, steps: 20}
pair: {truncation: plain}
materials: {m: {epsilon: 1}}
emitters:
  - {type: points, radius: 0.5, mass: 1, points: [{position: [0, 0, 0]}, {position: [-10.6, 0, 0]}]}
forces: [{type: custom, code: 'force.x = 5e5f * id;'}]
"""


@pytest.mark.parametrize(("name", "runtime", "family"), cases(["shot"]))
def test_a_custom_force_shoots_a_grain_through_another(name, runtime, family, out, tmp_path):
    (tmp_path / "shot.yaml").write_text(SHOT)
    run = Runtime(name, runtime, family, tmp_path)
    message = run("run", tmp_path / "shot.yaml", "-o", out, "--allow-code", status=4).stderr
    assert "at step 6: particle 1 jumped through particle 0" in message
    run.check(message)


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_the_bandwidth_is_measured(runtime, tmp_path):
    run = Runtime("bandwidth", runtime, "gpu", tmp_path, fault_memory=1 << 20)
    shown = run("bench", "drag", "--particles=27", "--warmup=0", "--steps=1").stdout
    run.check(shown)
    assert "share of bandwidth" in shown


@pytest.mark.skipif(not FULL, reason="a long sweep: ci/test --full runs it")
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    "path", [path for path in SHIPPED if path.stem != "mud-large"], ids=lambda p: p.stem
)
def test_every_scene_verifies_at_full_size(path, family):
    short = [] if "steps:" in path.read_text() else overrides("time.steps=2000")
    assert report("verify", path, "--kernels", family, *short)["passed"]
