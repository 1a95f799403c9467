"""silt bench: what it reports, and how it resizes its cases."""

import json

import pytest
from conftest import FULL, faults, overrides, report, silt

BRIEF = ["--brief", "--warmup=0", "--steps=1"]


def sizes(result):
    return [case["particles"] for case in result["cases"]]


def test_bench_reports_stages_and_the_speedup():
    small = overrides("emitters.0.cells=[6, 6, 6]")
    (case,) = report("bench", "lj-liquid", "--steps", 30, *small)["cases"]
    assert (case["particles"], case["warmup_steps"], case["steps"]) == (864, 100, 30)
    assert case["particle_steps_per_second"] == pytest.approx(864 * 30 / case["seconds"], abs=1)
    assert case["speedup"] * case["reference_per_second"] == pytest.approx(
        case["particle_steps_per_second"], rel=1e-4
    )
    assert set(case["ns_per_particle_step"]) == {"bin", "sort", "list", "pair", "motion"}
    energy = case["first_observables"]["potential_energy"]
    assert energy / 864 == pytest.approx(-6.7733681, abs=1e-5)


def test_bench_counts_what_the_driver_is_asked_to_do(tmp_path):
    def count(steps):
        log = tmp_path / f"{steps}.log"
        command = ["bench", "lj-liquid", "--particles=500", "--kernels=gpu", "--brief"]
        (case,) = report(*command, "--steps", steps, env=faults(fault_log=log))["cases"]
        calls = log.read_text().split()
        return [
            calls.count("clEnqueueNDRangeKernel") - steps * case["launches_per_step"],
            calls.count("clEnqueueReadBuffer") - steps * case["waits_per_step"],
        ], case

    # What is left is the same set-up and warm-up.
    (short, _), (long, case) = count(1), count(400)
    assert long == pytest.approx(short)
    assert 0 < case["waits_per_step"] < 1 / 20
    assert 0 < case["host_transfer_per_step_bytes"] < 500  # far from a byte for each particle


def test_a_large_case_has_its_stages_and_bandwidth_but_no_reference():
    command = ["bench", "drag", "--particles=216000", "--warmup=1", "--steps=2"]
    (case,) = report(*command)["cases"]
    assert "speedup" not in case
    assert case["ns_per_particle_step"]["motion"] > 0
    assert case["traffic_per_step_bytes"] == 216000 * case["bytes_per_particle_step"]
    assert case["share_of_bandwidth"] * case["copy_bytes_per_second"] == pytest.approx(
        case["traffic_per_step_bytes"] * 2 / case["seconds"]
    )


def test_the_traffic_of_a_cold_crystal_has_its_five_shells_of_neighbours():
    cold = overrides("emitters.0.temperature=0")
    (case,) = report("bench", "lj-liquid", "--particles=864", "--warmup=1", "--steps=600", *cold)[
        "cases"
    ]
    # Read and written: position, velocity, force and site. Read: mass, radius and anchor.
    own = 2 * (3 + 3 + 3 + 4) + 1 + 1 + 3
    # The shells of fcc within 2.84 sigma. Rebuilds have all but ceased.
    assert case["bytes_per_particle_step"] == pytest.approx(
        4 * (own + 12 + 6 + 24 + 12 + 24), abs=8
    )


@pytest.mark.parametrize(
    ("name", "asked"),
    [
        *(
            (name, 3000)
            for name in ("lj-liquid", "lj-mixed", "mud-wet", "mud-dry", "drag", "spray")
        ),
        ("fountain", 3000),
        ("rubble", 4000),
        *([("lj-wide", 190000)] if FULL else []),
    ],
)
def test_a_resized_case_has_about_the_particles_asked_for(name, asked):
    quick = ["--steps=1"] if name == "fountain" else BRIEF
    result = report("bench", name, "--particles", asked, "--device=reference", *quick)
    assert sizes(result) == [pytest.approx(asked, rel=0.06)]


def test_a_resized_liquid_is_the_same_crystal():
    (case,) = report("bench", "lj-liquid", "--particles=1200", "--device=reference", *BRIEF)[
        "cases"
    ]
    energy = case["first_observables"]["potential_energy"]
    assert energy / case["particles"] == pytest.approx(-6.7733681, abs=1e-7)


def test_a_range_takes_two_sizes_a_decade_and_ends_on_its_last_or_on_time():
    command = ["bench", "drag", "--device=reference", *BRIEF]
    expected = [1000, 3000, 10000, 20000]
    assert sizes(report(*command, "--particles=1e3:2e4")) == pytest.approx(expected, rel=0.03)
    done = silt(*command, "--particles=1e3:", "--max-wall-time=1e-6", "--json")
    assert sizes(json.loads(done.stdout)) == [1000]
    assert "not tried at 3000 particles" in done.stderr


def test_an_open_range_closes_in_on_what_fits():
    small = faults(fault_memory=8_000_000)  # and 2 MB for one buffer
    done = silt("bench", "drag", "--particles=1e3:", *BRIEF, "--json", env=small)
    largest = json.loads(done.stdout)["cases"][-1]
    assert 2e6 / 1.55 < largest["particles"] * largest["bytes_per_particle"] < 2.1e6
    assert "drag does not fit at" in done.stderr
    assert silt("bench", "drag", "--particles=1e6:", status=3, env=small).stdout == ""


def test_a_fault_is_not_taken_for_the_end_of_a_range():
    broken = faults(fault="clCreateContext:2")
    done = silt("bench", "drag", "--particles=1e3:", *BRIEF, "--json", status=3, env=broken)
    assert sizes(json.loads(done.stdout)) == [1000]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        *(
            ([f"--particles={text}"], f"not '{text}'")
            for text in ("0", "nan", "9:1", ":9", "1:2:3")
        ),
        (["a.yaml", "--particles=9"], "not a.yaml; resize a scene with --set"),
        (["--max-wall-time=1m"], "needs --particles"),
        (["--particles=9:", "--max-wall-time=soon"], "silt bench: --max-wall-time takes a time"),
    ],
)
def test_a_bad_range_exits_2(arguments, cause):
    assert cause in silt("bench", *arguments, status=2).stderr
