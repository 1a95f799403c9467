// Streams, ages, deaths and speed limits.
#include <string.h>

#include "api/simulation.h"
#include "support.h"

// Birth k is at k / rate, however the steps fall. Verlet is exact under gravity.
static void a_stream_is_evenly_spaced_at_a_coarse_step(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.25, steps: 1}\ngravity: [0, 0, -2]\n"
                      "emitters: [{type: points, rate: 37, at: 0.1, duration: 9, radius: 0.01, "
                      "velocity: [3, 0, 0], inherit_velocity: 0.5,\n"
                      "  translate: {keys: [[0, [0, 0, 0]], [10, [0, 20, 0]]]}, points: "
                      "[{position: [1, 0, 0]}]}]\noutput: {fields: [age, rest]}");
    assert_int_equal(silt_simulation_count(simulation), 0);
    step(simulation, 40);
    assert_int_equal(silt_simulation_count(simulation), 333);
    double *position = read_field(simulation, "position");
    double *age = read_field(simulation, "age");
    double *rest = read_field(simulation, "rest");
    for (size_t k = 0; k < 333; k++) {
        const double born = 0.1 + (double)k / 37;
        const double expected[3] = {1 + 3 * (10 - born), 2 * born + (10 - born),
                                    -pow(10 - born, 2)};
        assert_near(age[k], 10 - born, 1e-6);
        assert_near(vector_distance(position + 3 * k, expected), 0, 5e-5);
        assert_near(rest[3 * k + 1], 2 * born, 1e-5);
    }
    free(position);
    free(age);
    free(rest);
    silt_simulation_free(simulation);
}

static void a_keyframed_rate_gives_its_integral(void **state)
{
    static const struct {
        const char *rate;
        double born;
    } cases[] = {{"{keys: [[1, 0], [3, 100]]}", 100 + 200},
                 {"{keys: [[1, 0], [3, 100]], interpolation: step}", 200},
                 {"{keys: [[0, 0], [2, 160]], interpolation: smooth, loop: true}",
                  2 * 160 + 160 * 2 * 0.125 * 0.75}};
    for (size_t k = 0; k < LENGTH(cases); k++) {
        silt_simulation *simulation = start(*state,
                                            "time: {dt: 0.1, steps: 1}\nemitters: [{type: sphere, "
                                            "diameter: 1, radius: 0.1, rate: %s}]",
                                            cases[k].rate);
        step(simulation, 50);
        assert_near(observable(simulation, "particle_count"), cases[k].born, 0);
        silt_simulation_free(simulation);
    }
}

static void a_source_that_jumps_throws_nothing(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.07, steps: 1}\nemitters: [{type: points, rate: 100, radius: "
                      "0.01, translate: {keys: [[0, [0, 0, 0]], [0.5, [1, 0, 0]]], loop: true}, "
                      "points: [{position: [0, 0, 0]}]}]");
    step(simulation, 20);
    double *velocity = read_field(simulation, "velocity");
    for (size_t i = 0; i < 140; i++)
        assert_near(velocity[3 * i], 1, 1 + 1e-5);
    free(velocity);
    silt_simulation_free(simulation);
}

// In a ball, the mean square of a coordinate is a fifth of the radius squared.
static void a_stream_fills_its_shape_and_its_spread_evenly(void **state)
{
    silt_simulation *simulation =
        start(*state,
              "time: {dt: 1e-6, steps: 1}\nemitters: [{type: sphere, center: [5, 0, 0], diameter: "
              "4, radius: [0.1, 0.3], rate: 2e10, velocity: [0, 0, 7], velocity_spread: 3}]");
    step(simulation, 1);
    static const char *const fields[] = {"position", "velocity"};
    static const double middles[2][3] = {{5, 0, 0}, {0, 0, 7}};
    for (int k = 0; k < 2; k++) {
        double *values = read_field(simulation, fields[k]);
        double squares[3] = {0, 0, 0};
        for (size_t i = 0; i < 60000; i++)
            squares[i % 3] += pow(values[i] - middles[k][i % 3], 2) / 20000;
        for (int axis = 0; axis < 3; axis++)
            assert_close(squares[axis], (2 + k) * (2 + k) / 5.0, 0.03);
        free(values);
    }
    silt_simulation_free(simulation);
}

// Within a step, one-off emitters come first, and then the streams in order.
static void ids_count_by_birth_and_are_never_reused(void **state)
{
    silt_simulation *simulation =
        start(*state,
              "time: {dt: 1, steps: 1}\nemitters:\n"
              "- {type: points, rate: 2, life: 1.75, radius: 1, points: [{position: [0, 0, 0]}]}\n"
              "- {type: points, rate: 1, life: 1.75, radius: 2, points: [{position: [0, 0, 0]}]}\n"
              "- {type: points, at: 40, radius: 3, points: [{position: [0, 0, 0]}]}");
    step(simulation, 100);
    static const double expected[][2] = {{120, 3}, {296, 1}, {298, 1}, {299, 1}, {300, 2}};
    assert_int_equal(silt_simulation_count(simulation), LENGTH(expected));
    for (size_t i = 0; i < LENGTH(expected); i++) {
        assert_near(read_one(simulation, "id", i), expected[i][0], 0);
        assert_near(read_one(simulation, "radius", i), expected[i][1], 0);
    }
    assert_near(observable(simulation, "born_count"), 301, 0);
    assert_near(observable(simulation, "removed_by_age"), 296, 0);
    silt_simulation_free(simulation);
}

static void a_particle_waits_while_its_age_is_negative_and_dies_past_its_life(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.1, steps: 1}\ngravity: [0, 0, -2]\nemitters: [{type: points, "
                      "radius: 0.1, velocity: [1, 0, 0], points: [\n"
                      "  {position: [0, 0, 0], age: -0.23}, {position: [0, 0, 0], stopped: true}, "
                      "{position: [0, 0, 0], life: 0.3}]}]");
    step(simulation, 2);
    assert_vector(simulation, "position", 0, 0, 0, 0, 0);
    step(simulation, 1);
    assert_vector(simulation, "position", 0, 0.07, 0, -0.07 * 0.07, 1e-7);
    assert_int_equal(silt_simulation_count(simulation), 3);
    step(simulation, 1);
    assert_int_equal(silt_simulation_count(simulation), 2);
    assert_vector(simulation, "position", 1, 0, 0, 0, 0);
    assert_vector(simulation, "velocity", 1, 1, 0, 0, 0);
    assert_near(read_one(simulation, "age", 1), 0.4, 1e-7);
    silt_simulation_free(simulation);
}

static void regions_and_the_boundary_remove_what_enters_them(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 1, steps: 1}\ndomain: {min: [0, 0, 0], max: [9, 9, 9], periodic: "
                      "[x], boundary: kill}\n"
                      "emitters: [{type: points, radius: 0.1, points: [{position: [1, 1, 1], "
                      "velocity: [4, 0, 0]}, {position: [1, 1, 1], velocity: [0, 0, 2.5]},\n"
                      "  {position: [1, 1, 1], velocity: [0, 1, 0], group: frail}, {position: [1, "
                      "1, 1], velocity: [0, 1, 0]}]}]\n"
                      "forces: [{type: kill, group: frail, region: {type: sphere, center: [1, 3.2, "
                      "1], diameter: 1}}]");
    static const size_t counts[] = {4, 4, 3, 3, 2, 2, 2};
    for (size_t k = 0; k < LENGTH(counts); k++, step(simulation, 1))
        assert_int_equal(silt_simulation_count(simulation), counts[k]);
    assert_near(read_one(simulation, "id", 1), 3, 0);
    assert_near(observable(simulation, "removed_by_region"), 2, 0);
    assert_near(observable(simulation, "removed_count"), 2, 0);
    silt_simulation_free(simulation);
}

static void speed_limits_hold_after_the_forces(void **state)
{
    for (int euler = 0; euler < 2; euler++) {
        silt_simulation *simulation = start(
            *state,
            "time: {dt: 0.1, steps: 1}\nintegrator: %s\nemitters: [{type: points, radius: 0.1, "
            "mass: 1, airresist: 0, points: [\n"
            "  {position: [0, 0, 0], velocity: [3, 0, 4], speedmax: 5, group: pushed}, {position: "
            "[0, 0, 0], velocity: [0.3, 0, -0.4], speedmin: 2},\n"
            "  {position: [0, 0, 0], speedmin: 2}, {position: [0, 0, 0], velocity: [1, 0, 0], "
            "speedmin: 9, speedmax: 2},\n"
            "  {position: [0, 0, 0], velocity: [1, 0, 0], velocity_damping: 0.7, mass: 50}]}]\n"
            "forces: [{type: uniform, force: [6, 0, 8], group: pushed}]",
            euler ? "euler" : "verlet");
        step(simulation, 10);
        static const double velocities[4][3] = {{3, 0, 4}, {1.2, 0, -1.6}, {0, 0, 0}, {2, 0, 0}};
        for (size_t i = 0; i < 4; i++) {
            assert_vector(simulation, "velocity", i, velocities[i][0], 0, velocities[i][2], 1e-5);
            assert_vector(simulation, "position", i, velocities[i][0], 0, velocities[i][2], 1e-5);
        }
        assert_close(read_one(simulation, "velocity", 12), exp(-0.7), 1e-5);
        silt_simulation_free(simulation);
    }
}

// They act as one wind, with airresist Σ a and velocity Σ a v / Σ a.
static void winds_add_up_with_the_particles_own(void **state)
{
    silt_simulation *simulation = start(
        *state, "time: {dt: 0.1, steps: 1}\nintegrator: euler\n"
                "emitters: [{type: points, radius: 0.1, mass: 4, dragexp: 1, drag: 0.5, airresist: "
                "1, targetv: [0, 0, 6], points: [{position: [0, 0, 0]}]}]\n"
                "forces: [{type: wind, velocity: [3, 0, 0], airresist: 3}, {type: wind, velocity: "
                "[0, 6, 0], airresist: 0.5, ignore_mass: true},\n"
                "  {type: wind, velocity: [9, 9, 9], at: 5}, {type: uniform, force: [0, 0, 0]}]");
    step(simulation, 10);
    const double share = 1 - exp(-6 * 0.5 / 4);
    assert_vector(simulation, "velocity", 0, 1.5 * share, 2 * share, share, 1e-5);
    silt_simulation_free(simulation);
}

// Dust follows the air at once, so its speed about the mean is the turbulence.
static void turbulence_is_the_airs_root_mean_square_speed(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.001, steps: 1}\nintegrator: euler\nemitters: [{type: lattice, "
                      "cells: [10, 10, 10], spacing: 1.7, radius: 0.1, mass: 1, dragexp: 1}]\n"
                      "forces: [{type: wind, velocity: [5, 0, 0], airresist: 1e5, turbulence: 2}, "
                      "{type: uniform, force: [0, 0, 0]}]");
    step(simulation, 1);
    assert_close(2 * observable(simulation, "kinetic_energy") / 1000, 5 * 5 + 2 * 2, 0.03);
    silt_simulation_free(simulation);
}

// Mud pours, sets and bonds on a floor, while a spring holds a grain, old grains die, and the heap
// grows into the nozzle.
#define POUR                                                                                       \
    "time: {dt: 0.02, steps: 300}\ngravity: [0, 0, -0.5]\n"                                        \
    "materials: {mud: {epsilon: 0.5, damping: 1, water: {max: 1.25, drying_rate: 0.05, exposure: " \
    "0.3, exchange: 0.2},\n"                                                                       \
    "  bonds: {stiffness: 50, damping: 1, break_strain: 0.3}}, air: {}}\n"                         \
    "emitters:\n"                                                                                  \
    "- {type: cylinder, material: mud, center: [0, 0, 2.2], diameter: 4, height: 0.2, rate: 6, "   \
    "velocity: [0, 0, -1], radius: [0.4, 0.5], water: 1.25, mass: 1, life: [4, 30]}\n"             \
    "- {type: points, material: mud, radius: 1.1, mass: 9, water: 1.1, points: [{position: [1.5, " \
    "0, 1.1]}]}\n"                                                                                 \
    "- {type: sphere, material: air, center: [9, 0, 4], diameter: 1, rate: 20, radius: 0.1, "      \
    "mass: 1, life: 1}\n"                                                                          \
    "colliders: [{type: plane, stiffness: 100, damping: 4}]\n"                                     \
    "links: [{type: spring, particles: 0, point: [3, 0, 1.1], stiffness: 2}]\n"

static void poured_mud_is_never_born_into_anything(void **state)
{
    silt_simulation *simulation = start(*state, POUR);
    step(simulation, 800);
    assert_true(observable(simulation, "removed_by_blocking") > 0);
    assert_true(observable(simulation, "bond_count") > 20);
    assert_near(observable(simulation, "born_count"), 1 + 16 * (6 + 20), 0);
    assert_near(observable(simulation, "particle_count") + observable(simulation, "removed_count"),
                1 + 16 * (6 + 20), 0);
    double *velocity = read_field(simulation, "velocity");
    double *species = read_field(simulation, "species");
    for (size_t i = 0; i < silt_simulation_count(simulation); i++)
        assert_true(species[i] == 1 || vector_length(velocity + 3 * i) < 3);
    free(velocity);
    free(species);
    silt_simulation_free(simulation);
}

static void a_free_stream_of_mud_loses_no_grain(void **state)
{
    (void)state;
    silt_simulation *simulation =
        start(&ON_REFERENCE, "time: {dt: 0.02, steps: 1}\nmaterials: {mud: {epsilon: 0.001}}\n"
                             "emitters: [{type: cylinder, axis: [1, 1, 0], diameter: 6, height: "
                             "0.1, rate: 40, velocity: [2, 2, 0], radius: [0.4, 0.5], mass: 1}]");
    step(simulation, 300);
    assert_int_equal(silt_simulation_count(simulation), 240);
    assert_true(closest_approach(simulation, 0) > 0.95);
    silt_simulation_free(simulation);
}

// With every table too small, slots are added again and again.
static void poured_mud_follows_the_reference(void **state)
{
    silt_options cramped = *(const silt_options *)*state;
    cramped.flags = OPTION_CRAMPED;
    silt_simulation *sides[3] = {start(&ON_REFERENCE, POUR), start(*state, POUR),
                                 start(&cramped, POUR)};
    for (int side = 0; side < 3; side++)
        step(sides[side], 300);
    assert_true(observable(sides[0], "removed_by_blocking") > 0 &&
                observable(sides[0], "bond_count") > 5);
    double *expected = read_field(sides[0], "position");
    for (int side = 1; side < 3; side++) {
        static const char *const names[] = {"particle_count",      "removed_by_age",
                                            "removed_by_blocking", "bond_count",
                                            "mean_water",          "potential_energy"};
        for (size_t k = 0; k < LENGTH(names); k++)
            assert_close(observable(sides[side], names[k]), observable(sides[0], names[k]), 1e-3);
        double *position = read_field(sides[side], "position");
        for (size_t k = 0; k < 3 * silt_simulation_count(sides[0]); k++)
            assert_near(position[k], expected[k], 2e-3);
        free(position);
    }
    free(expected);
    for (int side = 0; side < 3; side++)
        silt_simulation_free(sides[side]);
}

static void how_steps_are_divided_changes_no_bit(void **state)
{
    silt_simulation *whole = start(*state, POUR);
    silt_simulation *divided = start(*state, POUR);
    step(whole, 400);
    uint64_t seed = 1;
    for (int64_t left = 400; left > 0;) {
        const int64_t steps = (int64_t)fmin(draw(&seed, 1, 12), (double)left);
        step(divided, steps);
        observable(divided, "kinetic_energy");
        left -= steps;
    }
    double *first = read_field(whole, "velocity");
    double *second = read_field(divided, "velocity");
    assert_int_equal(silt_simulation_count(whole), silt_simulation_count(divided));
    assert_memory_equal(first, second, 3 * silt_simulation_count(whole) * sizeof *first);
    assert_near(observable(whole, "kinetic_energy"), observable(divided, "kinetic_energy"), 0);
    free(first);
    free(second);
    silt_simulation_free(whole);
    silt_simulation_free(divided);
}

static void a_steady_stream_reuses_its_slots(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.01, steps: 1}\nemitters: [{type: sphere, diameter: 1, radius: "
                      "0.1, rate: 1000, life: [0.5, 1]}]");
    step(simulation, 400);
    const double bytes = statistic(simulation, "device_memory_bytes");
    step(simulation, 2000);
    assert_near(statistic(simulation, "device_memory_bytes"), bytes, 0);
    assert_close(observable(simulation, "particle_count"), 750, 0.05);
    silt_simulation_free(simulation);
}

// Free particles that turn over so fast that their births are admitted a few steps at a time, and
// grains with neighbours.
static void a_steady_stream_seldom_waits_for_the_host(void **state)
{
    static const char *const scenes[] = {
        "emitters: [{type: sphere, diameter: 1, radius: 0.1, rate: 300000, life: [0.02, 0.04]}]",
        "materials: {a: {epsilon: 0.001}}\nemitters: [{type: sphere, diameter: 9, radius: 0.05, "
        "mass: 1, rate: 300, life: 0.5, velocity: [0, 0, 0.1]}]"};
    for (size_t k = 0; k < LENGTH(scenes); k++) {
        silt_simulation *simulation = start(*state, "time: {dt: 0.01, steps: 1}\n%s", scenes[k]);
        step(simulation, 200);
        const double waits = statistic(simulation, "waits");
        step(simulation, 400);
        assert_in_range(statistic(simulation, "waits") - waits, 1, 400 / 20);
        assert_close(observable(simulation, "particle_count"), k ? 150 : 9000, 0.2);
        silt_simulation_free(simulation);
    }
}

static void bad_streams_are_refused_or_warned_of(void **state)
{
    (void)state;
    const char *const scene = "time: {dt: 0.001, steps: 10}\nmaterials: {mud: {epsilon: "
                              "1}}\nemitters: [{type: sphere, diameter: 2, radius: 0.5, ";
    assert_contains(complaints(SILT_BAD_INPUT, "%svelocity_spread: 1}]", scene),
                    "give a 'rate' too");
    assert_contains(complaints(SILT_BAD_INPUT, "%srate: 1, count: 5}]", scene),
                    "a stream has no 'count'");
    assert_contains(complaints(SILT_BAD_INPUT, "%srate: 1e12}]", scene), "the limit is 2000000000");
    assert_contains(complaints(SILT_OK, "%srate: 20, velocity: [1, 0, 0]}]", scene),
                    "find no room");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(a_stream_is_evenly_spaced_at_a_coarse_step),
        ON_EVERY_BACKEND(a_keyframed_rate_gives_its_integral),
        ON_EVERY_BACKEND(a_source_that_jumps_throws_nothing),
        ON_EVERY_BACKEND(a_stream_fills_its_shape_and_its_spread_evenly),
        ON_EVERY_BACKEND(ids_count_by_birth_and_are_never_reused),
        ON_EVERY_BACKEND(a_particle_waits_while_its_age_is_negative_and_dies_past_its_life),
        ON_EVERY_BACKEND(regions_and_the_boundary_remove_what_enters_them),
        ON_EVERY_BACKEND(speed_limits_hold_after_the_forces),
        ON_EVERY_BACKEND(winds_add_up_with_the_particles_own),
        ON_EVERY_BACKEND(turbulence_is_the_airs_root_mean_square_speed),
        ON_EVERY_BACKEND(poured_mud_is_never_born_into_anything),
        cmocka_unit_test(a_free_stream_of_mud_loses_no_grain),
        ON_BOTH_FAMILIES(poured_mud_follows_the_reference),
        ON_EVERY_BACKEND(how_steps_are_divided_changes_no_bit),
        ON_BOTH_FAMILIES(a_steady_stream_reuses_its_slots),
        ON_BOTH_FAMILIES(a_steady_stream_seldom_waits_for_the_host),
        cmocka_unit_test(bad_streams_are_refused_or_warned_of),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
