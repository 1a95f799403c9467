// The integrators, the automatic step, and numbers that stay right at any scale.
#include "support.h"

static void free_fall_follows_each_integrators_own_sum(void **state)
{
    for (int euler = 0; euler < 2; euler++) {
        silt_simulation *simulation = start(*state,
                                            "time: {dt: 0.1, steps: 0}\nintegrator: %s\ngravity: "
                                            "[0, 0, -10]\noutput: {fields: [force]}\n"
                                            "emitters: [{type: points, points: [{position: [0, 0, "
                                            "7], velocity: [1, 0, 2], radius: 0.1, mass: 3}]}]",
                                            euler ? "euler" : "verlet");
        step(simulation, 10);
        // Euler moves at the new velocity, so it falls g h² n (n + 1) / 2.
        assert_near(read_one(simulation, "position", 2), 7 + 2 - (euler ? 5.5 : 5), 1e-5);
        assert_near(read_one(simulation, "velocity", 2), -8, 1e-5);
        assert_near(read_one(simulation, "force", 2), -30, 1e-5);
        silt_simulation_free(simulation);
    }
}

// Pressed into a plane by gravity, a grain is a harmonic oscillator. Viscosity damps it.
static void verlet_converges_at_second_order_on_an_oscillator(void **state)
{
    for (int viscous = 0; viscous < 2; viscous++) {
        const double decay = viscous ? 0.25 : 0;
        const double omega = sqrt(25 - decay * decay);
        double errors[3];
        for (int i = 0; i < 3; i++) {
            silt_simulation *simulation = start(
                *state,
                "time: {dt: %g, steps: 0}\ngravity: [0, 0, -10]\nmaterials: {a: {viscosity: %g}}\n"
                "colliders: [{type: plane, stiffness: 25, damping: 0}]\n"
                "emitters: [{type: points, points: [{position: [0, 0, 0.6], velocity: [0, 0, 1], "
                "radius: 1, mass: 1}]}]",
                0.04 / (1 << i), 2 * decay);
            step(simulation, 50 << i);
            const double offset = exp(-2 * decay) * sin(2 * omega) / omega;
            const double velocity = exp(-2 * decay) * cos(2 * omega) - decay * offset;
            errors[i] = hypot(omega * (read_one(simulation, "position", 2) - 0.6 - offset),
                              read_one(simulation, "velocity", 2) - velocity);
            silt_simulation_free(simulation);
        }
        assert_near(log2(errors[0] / errors[1]), 2, 0.05);
        assert_near(log2(errors[1] / errors[2]), 2, 0.05);
    }
}

static void verlet_converges_at_second_order_on_a_pair(void **state)
{
    double ends[3];
    for (int i = 0; i < 3; i++) {
        silt_simulation *simulation =
            start(*state,
                  "time: {dt: %g, steps: 0}\nmaterials: {a: {epsilon: 1}}\n"
                  "emitters: [{type: points, radius: 0.5, mass: 1, points: [{position: [0, 0, 0]}, "
                  "{position: [1.1, 0, 0], velocity: [0, 0.3, 0]}]}]",
                  0.04 / (1 << i));
        step(simulation, 50 << i);
        ends[i] = read_one(simulation, "position", 0);
        silt_simulation_free(simulation);
    }
    assert_near(log2((ends[0] - ends[1]) / (ends[1] - ends[2])), 2, 0.1);
}

// A lump hits a floor, in units of which the base scene's length, mass and time are l, m and t.
static double *positions_in_units(void **state, double l, double m, double t)
{
    silt_simulation *simulation = start(
        *state,
        "time: {duration: %.17g, fps: %.17g}\ngravity: [0, 0, %.17g]\n"
        "materials: {a: {density: %.17g, cohesion: %.17g, damping_ratio: 0.3, viscosity: %.17g}}\n"
        "emitters: [{type: sphere, center: [0, 0, %.17g], diameter: %.17g, radius: [%.17g, %.17g], "
        "velocity: [%.17g, 0, %.17g],\n"
        "            airresist: %.17g, dragexp: 2}]\ncolliders: [{type: plane}]",
        t, 1 / t, -l / (t * t), 2 * m / (l * l * l), m / (l * t * t), 0.1 * m / t, 2.6 * l, 5 * l,
        0.4 * l, 0.6 * l, 0.5 * l / t, -l / t, 0.2 * m / l);
    assert_in_range(silt_simulation_count(simulation), 50, 100);
    step(simulation, (int64_t)statistic(simulation, "steps"));
    double *positions = read_field(simulation, "position");
    for (size_t k = 0; k < 3 * silt_simulation_count(simulation); k++)
        positions[k] /= l;
    silt_simulation_free(simulation);
    return positions;
}

static void a_scene_moves_alike_in_any_units(void **state)
{
    static const double units[][3] = {
        {1e-6, 1e-15, 1e-4}, {1e3, 1e12, 60}, {1e6, 1, 1}, {3e-10, 7e-26, 2e-12}};
    double *base = positions_in_units(state, 1, 1, 1);
    for (size_t i = 0; i < LENGTH(units); i++) {
        double *restated = positions_in_units(state, units[i][0], units[i][1], units[i][2]);
        for (size_t k = 0; k < 150; k++)
            assert_near(restated[k], base[k], 1e-4);
        free(restated);
    }
    free(base);
}

// At a million diameters, neighbouring floats are 0.06 apart.
static void a_slow_particle_far_away_covers_the_right_distance(void **state)
{
    static const double moves[] = {1e-5, -1e-7, 1e-9};
    for (int paired = 0; paired < 2; paired++) {
        silt_simulation *simulation =
            start(*state,
                  "time: {dt: 0.01, steps: 0}\nmaterials: {a: {epsilon: %d}}\n"
                  "emitters: [{type: points, points: [{position: [1e6, -1e6, 1000], velocity: [%g, "
                  "%g, %g], radius: 0.5}]}]",
                  paired, moves[0] / 0.01, moves[1] / 0.01, moves[2] / 0.01);
        double *before = read_field(simulation, "position");
        step(simulation, 10000);
        for (size_t axis = 0; axis < 3; axis++)
            assert_near(read_one(simulation, "position", axis) - before[axis], 10000 * moves[axis],
                        1e-7);
        free(before);
        silt_simulation_free(simulation);
    }
}

static void a_fast_particle_counts_its_periodic_images(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {dt: 1, steps: 0}\ndomain: {min: [-1, 5, 0], max: [2, 105, 1], periodic: [x, y]}\n"
        "emitters: [{type: points, points: [{position: [6.5, 6, 0], velocity: [7.25, -64, 1], "
        "radius: 0.1}]}]");
    step(simulation, 10);
    const double expected[3][2] = {{1, 26}, {66, -7}, {10, 0}};
    for (size_t axis = 0; axis < 3; axis++) {
        assert_near(read_one(simulation, "position", axis), expected[axis][0], 1e-4);
        assert_near(read_one(simulation, "image", axis), expected[axis][1], 0);
    }
    silt_simulation_free(simulation);
}

static void the_automatic_step_divides_a_frame(void **state)
{
    static const char *const settings[] = {"", "colliders: [{type: plane}]"};
    for (size_t i = 0; i < LENGTH(settings); i++) {
        silt_simulation *simulation =
            start(*state,
                  "time: {duration: 2, fps: 30}\ngravity: [0, 0, -10]\n%s\n"
                  "emitters: [{type: points, points: [{position: [0, 0, 1], radius: 0.01}]}]",
                  settings[i]);
        const double per_frame = 1 / (30 * statistic(simulation, "dt"));
        assert_near(per_frame, round(per_frame), 1e-9);
        assert_true(i == 0 ? round(per_frame) == 1 : per_frame > 10);
        assert_near(statistic(simulation, "steps"), 60 * round(per_frame), 0);
        silt_simulation_free(simulation);
    }
}

// With the floor's own energy left out, the total can only fall below its start.
static void the_automatic_step_is_stable_in_random_drops(void **state)
{
    for (uint64_t seed = 0; seed < seeds(5); seed++) {
        uint64_t random = seed;
        const double radius = exp(draw(&random, log(1e-5), log(0.1)));
        const double speed = sqrt(2 * 9.81 * radius * exp(draw(&random, 0, log(2000))));
        const double cohesion = 2650 * 9.81 * radius * exp(draw(&random, 0, log(300)));
        const double ratio = seed % 2 ? draw(&random, 0, 2) : 0;
        const double spread = draw(&random, 0.4, 1);
        silt_simulation *simulation =
            start(*state,
                  "seed: %d\ntime: {duration: %g, fps: %g}\nmaterials: {a: {cohesion: %g, "
                  "damping_ratio: %g}}\ncolliders: [{type: plane}]\n"
                  "emitters: [{type: sphere, center: [0, 0, %g], diameter: %g, radius: [%g, %g], "
                  "velocity: [0, 0, %g]}]",
                  (int)seed, 15 * radius / speed, speed / radius, cohesion, ratio, 4.1 * radius,
                  8 * radius, spread * radius, radius, -speed);
        const double kinetic = observable(simulation, "kinetic_energy");
        const double potential = observable(simulation, "potential_energy");
        step(simulation, (int64_t)statistic(simulation, "steps"));
        assert_true(observable(simulation, "kinetic_energy") +
                        observable(simulation, "potential_energy") <
                    kinetic + potential + 0.02 * (kinetic - potential));
        silt_simulation_free(simulation);
    }
}

static void a_grain_does_not_fall_through_one_that_the_air_holds_up(void **state)
{
    silt_simulation *simulation = start(
        *state, "time: {duration: 0.5}\ngravity: [0, 0, -10]\nmaterials: {a: {cohesion: 60}}\n"
                "emitters: [{type: points, radius: 0.005, points: [{position: [0, 0, 0], "
                "airresist: 1, dragexp: 1}, {position: [0, 0, 0.5]}]}]");
    step(simulation, (int64_t)statistic(simulation, "steps"));
    assert_true(read_one(simulation, "position", 5) > read_one(simulation, "position", 2));
    assert_near(read_one(simulation, "position", 5), 0, 0.1);
    silt_simulation_free(simulation);
}

static void an_unstable_run_stops_and_says_so(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {dt: 0.5, steps: 0}\ndomain: {fit: lattice, periodic: [x, y, z]}\n"
        "materials: {a: {epsilon: 1}}\n"
        "emitters: [{type: lattice, cells: [5, 5, 5], radius: 0.5, mass: 1, temperature: 1}]");
    silt_error error;
    assert_int_equal(silt_simulation_step(simulation, 5000, &error), SILT_UNSTABLE);
    assert_contains(error.message, "unstable at step");
    double values[3 * 125];
    assert_int_equal(silt_simulation_read(simulation, "position", values, LENGTH(values), &error),
                     SILT_UNSTABLE);
    silt_simulation_free(simulation);
}

// Uses every stage, with a birth on the way.
static silt_simulation *start_busy(const silt_options *options)
{
    return start(
        options,
        "time: {dt: 0.004, steps: 0}\ngravity: [0.5, 0, -2]\ncolliders: [{type: plane}]\n"
        "materials: {a: {density: 2, cohesion: 1, damping: 0.5, viscosity: 0.1}}\nemitters:\n"
        "- {type: box, min: [0, 0, 0], max: [14, 14, 6], radius: [0.2, 0.6], temperature: 0.1, "
        "airresist: 0.1, dragshape: [1, 2, 3]}\n"
        "- {type: sphere, at: 0.3, center: [7, 7, 8], diameter: 4, radius: 0.4, velocity: [0, 0, "
        "-3]}");
}

static void bits_do_not_depend_on_how_steps_are_divided_or_watched(void **state)
{
    silt_simulation *whole = start_busy(*state);
    silt_simulation *pieces = start_busy(*state);
    step(whole, 210);
    for (int64_t length = 0; length <= 20; length++) {
        step(pieces, length);
        assert_true(observable(pieces, "kinetic_energy") > 0);
    }
    assert_true(statistic(whole, "rebuilds") > 5);
    static const char *const fields[] = {"position", "velocity", "force"};
    for (size_t i = 0; i < LENGTH(fields); i++) {
        double *expected = read_field(whole, fields[i]);
        double *actual = read_field(pieces, fields[i]);
        assert_memory_equal(actual, expected, 3 * silt_simulation_count(whole) * sizeof *actual);
        free(expected);
        free(actual);
    }
    silt_simulation_free(whole);
    silt_simulation_free(pieces);
}

static void a_busy_scene_agrees_with_the_reference(void **state)
{
    silt_simulation *simulation = start_busy(*state);
    step(simulation, 70);
    silt_report *report = NULL;
    assert_int_equal(silt_simulation_verify(simulation, &report, NULL), SILT_OK);
    assert_near(silt_report_number(silt_report_find(report, "passed")), 1, 0);
    silt_report_free(report);
    silt_simulation_free(simulation);
}

static void the_host_waits_once_for_many_steps(void **state)
{
    silt_simulation *simulation = start_busy(*state);
    step(simulation, 100);
    const double before = statistic(simulation, "waits");
    step(simulation, 400);
    assert_true(statistic(simulation, "waits") - before <= 400 / 20.0);
    silt_simulation_free(simulation);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(free_fall_follows_each_integrators_own_sum),
        ON_EVERY_BACKEND(verlet_converges_at_second_order_on_an_oscillator),
        ON_EVERY_BACKEND(verlet_converges_at_second_order_on_a_pair),
        ON_EVERY_BACKEND(a_scene_moves_alike_in_any_units),
        ON_EVERY_BACKEND(a_slow_particle_far_away_covers_the_right_distance),
        ON_EVERY_BACKEND(a_fast_particle_counts_its_periodic_images),
        ON_EVERY_BACKEND(the_automatic_step_divides_a_frame),
        ON_EVERY_BACKEND(the_automatic_step_is_stable_in_random_drops),
        ON_EVERY_BACKEND(a_grain_does_not_fall_through_one_that_the_air_holds_up),
        ON_EVERY_BACKEND(an_unstable_run_stops_and_says_so),
        ON_EVERY_BACKEND(bits_do_not_depend_on_how_steps_are_divided_or_watched),
        ON_BOTH_FAMILIES(a_busy_scene_agrees_with_the_reference),
        ON_BOTH_FAMILIES(the_host_waits_once_for_many_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
