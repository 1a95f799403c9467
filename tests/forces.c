// The force fields, against their laws.
#include "support.h"

#define UNIT "radius: 0.1, mass: 1"

// Kepler's third law: T = 2π sqrt(a³ / G M), with 1/a = 2/r - v²/G M. The step is the automatic
// one.
static void an_ellipse_closes_after_keplers_period(void **state)
{
    const double attraction = 6.674e-11 * 1.989e30;
    const double distance = 1.496e11;
    const double speed = 24000;
    const double axis = 1 / (2 / distance - speed * speed / attraction);
    const double period = 2 * M_PI * sqrt(pow(axis, 3) / attraction);
    silt_simulation *simulation = start(
        *state,
        "time: {duration: %.17g, fps: %.17g}\n"
        "emitters: [{type: points, radius: 6.4e6, mass: 6e24, points: [{position: [%.17g, 0, 0], "
        "velocity: [0, %g, 0]}]}]\n"
        "forces: [{type: attractor, position: [0, 0, 0], mass: 1.989e30, gravitation: 6.674e-11}]",
        period, 2 / period, distance, speed);
    const int64_t steps = (int64_t)statistic(simulation, "steps");
    step(simulation, steps / 2);
    assert_close(read_one(simulation, "position", 0), distance - 2 * axis, 1e-3);
    step(simulation, steps / 2);
    assert_close(read_one(simulation, "position", 0), distance, 1e-4);
    assert_near(read_one(simulation, "position", 1) / speed, 0, 1e-3 * period);
    silt_simulation_free(simulation);
}

static void an_attractor_is_clamped_and_finite_at_its_source(void **state)
{
    silt_simulation *simulation = start(
        *state, "time: {dt: 0.001, steps: 9}\n"
                "emitters: [{type: points, radius: 0.1, mass: 3, points: [{position: [1, 2, 3]}, "
                "{position: [1, 2, 3.5]}, {position: [1, 6, 3]}, {position: [101, 2, 3]}]}]\n"
                "forces: [{type: attractor, position: [1, 2, 3], mass: 8, gravitation: 2, "
                "min_force: 0.5, max_force: 20}]");
    assert_vector(simulation, "force", 0, 0, 0, 0, 0);
    assert_vector(simulation, "force", 1, 0, 0, -20, 1e-5);
    assert_vector(simulation, "force", 2, 0, -2.0 * 3 * 8 / 16, 0, 1e-6);
    assert_vector(simulation, "force", 3, -0.5, 0, 0, 1e-6);
    step(simulation, 9);
    assert_vector(simulation, "position", 0, 1, 2, 3, 1e-8);
    silt_simulation_free(simulation);

    simulation = start(*state, "time: {dt: 0.01, steps: 9}\nemitters: [{type: points, " UNIT
                               ", points: [{position: [0, 0, 0]}]}]\n"
                               "forces: [{type: attractor, position: [0, 0, 0], mass: 1e6}]");
    step(simulation, 9);
    assert_vector(simulation, "velocity", 0, 0, 0, 0, 0);
    silt_simulation_free(simulation);
}

static void sources_add_up_and_may_repel_move_or_ignore_mass(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {dt: 0.25, steps: 4}\n"
        "emitters: [{type: points, radius: 0.1, mass: 5, stopped: true, points: [{position: [0, 0, "
        "0], group: a}, {position: [0, 0, 0], group: b}, {position: [0, 0, 0], group: c}]}]\n"
        "forces:\n"
        "- {type: attractor, group: a, positions: [[2, 0, 0], [0, -1, 0], [-4, 0, 0]]}\n"
        "- {type: attractor, group: b, position: [0, 0, 3], softening: 4, mass: -50, max_force: "
        "1.5, ignore_mass: true}\n"
        "- {type: attractor, group: c, position: {keys: [[0, [1, 0, 0]], [2, [3, 0, 0]]]}, mass: "
        "{keys: [[0, 1], [2, 7]]}}");
    step(simulation, 4);
    assert_vector(simulation, "force", 0, 5 * (1.0 / 4 - 1.0 / 16), -5, 0, 1e-5);
    assert_vector(simulation, "force", 1, 0, 0, -5 * 1.5, 1e-5);
    assert_vector(simulation, "force", 2, 5 * 4.0 / 4, 0, 0, 1e-5);
    silt_simulation_free(simulation);
}

// Two bodies circle their centre of mass with ω² = G (m + M) / l³.
static void a_group_attracts_itself_with_its_own_masses(void **state)
{
    const double rate = sqrt(0.5 * (1 + 3) / 8);
    silt_simulation *simulation =
        start(*state,
              "time: {dt: %.17g, steps: 500}\n"
              "emitters: [{type: points, radius: 0.1, group: stars, points: [{position: [1.5, 0, "
              "0], velocity: [0, %.17g, 0], mass: 1}, {position: [-0.5, 0, 0], velocity: [0, "
              "%.17g, 0], mass: 3}]}]\n"
              "forces: [{type: attractor, sources: stars, gravitation: 0.5}]",
              M_PI / rate / 500, 1.5 * rate, -0.5 * rate);
    step(simulation, 500);
    assert_vector(simulation, "position", 0, -1.5, 0, 0, 2e-4);
    assert_vector(simulation, "position", 1, 0.5, 0, 0, 2e-4);
    silt_simulation_free(simulation);
}

static void a_field_keeps_to_its_group_region_and_time(void **state)
{
    silt_simulation *simulation =
        start(*state,
              "time: {dt: 0.1, steps: 9}\n"
              "emitters: [{type: points, radius: 0.1, mass: 2, stopped: true, group: all, points: "
              "[{position: [0, 0, 0], group: one}, {position: [3, 0, 0], group: [two, three]}]}]\n"
              "forces:\n"
              "- {type: uniform, force: [1, 0, 0], group: [one, three], at: 0.3, duration: 0.2}\n"
              "- {type: uniform, force: [0, 1, 0], ignore_mass: true, region: {type: sphere, "
              "diameter: 1, translate: {keys: [[0, [0, 0, 0]], [0.6, [3, 0, 0]]]}}}\n"
              "- {type: uniform, force: [0, 0, 1], group: two, region: {type: box, min: [-1, -1, "
              "-1], max: [1, 1, 1], outside: true}}");
    for (int k = 0; k < 8; k++, step(simulation, 1)) {
        if (k == 1 || k == 5) // the sphere's surface is on a particle
            continue;
        assert_vector(simulation, "force", 0, k == 3 || k == 4, 2 * (k == 0), 0, 1e-6);
        assert_vector(simulation, "force", 1, k == 3 || k == 4, 2 * (k > 5), 1, 1e-6);
    }
    silt_simulation_free(simulation);
}

// By central differences at scattered points, against the size of the terms that must cancel.
static void curl_noise_has_its_amplitude_and_no_divergence(void **state)
{
    enum {
        POINTS = 150
    };
    const double gap = 0.002;
    struct text points = {0};
    uint64_t seed = 5;
    for (int k = 0; k < POINTS; k++) {
        const double at[3] = {draw(&seed, -9, 9), draw(&seed, -9, 9), draw(&seed, -9, 9)};
        for (int side = 0; side < 6; side++) {
            const double shift = side % 2 ? gap : -gap;
            text_add(&points, "{position: [%.17g, %.17g, %.17g]},", at[0] + shift * (side / 2 == 0),
                     at[1] + shift * (side / 2 == 1), at[2] + shift * (side / 2 == 2));
        }
    }
    silt_simulation *simulation =
        start(*state,
              "time: {dt: 0.5, steps: 2}\nemitters: [{type: points, " UNIT
              ", stopped: true, points: [%s]}]\n"
              "forces: [{type: curl_noise, amplitude: 3, size: 2, frequency: 1, octaves: 3}]",
              points.data);
    double *first = read_field(simulation, "force");
    step(simulation, 2);
    double *force = read_field(simulation, "force");
    double divergence = 0;
    double slopes = 0;
    double power = 0;
    double memory = 0;
    for (size_t k = 0; k < POINTS; k++) {
        double sum = 0;
        for (size_t axis = 0; axis < 3; axis++) {
            const double slope = force[18 * k + 7 * axis + 3] - force[18 * k + 7 * axis];
            sum += slope;
            slopes += slope * slope;
        }
        divergence += sum * sum;
        power += vector_dot(force + 18 * k, force + 18 * k) / POINTS;
        memory += vector_dot(force + 18 * k, first + 18 * k) / POINTS;
    }
    assert_near(sqrt(divergence / slopes), 0, 2e-3);
    assert_close(sqrt(power), 3, 0.1);
    assert_near(memory / power, 0, 0.5);
    free(first);
    free(force);
    text_free(&points);
    silt_simulation_free(simulation);
}

static void noise_is_continuous_across_a_periodic_face(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {dt: 0.1, steps: 1}\ndomain: {min: [0, 0, 0], max: [3.3, 5, 5], periodic: [x]}\n"
        "emitters: [{type: points, " UNIT
        ", points: [{position: [1.65001, 1, 2]}, {position: [1.64999, 1, 2]}]}]\n"
        "forces: [{type: curl_noise, amplitude: 1}]");
    double *force = read_field(simulation, "force");
    assert_true(vector_length(force) > 0.1);
    assert_near(vector_distance(force, force + 3), 0, 1e-3);
    free(force);
    silt_simulation_free(simulation);
}

static void a_container_pushes_back_only_from_outside(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.01, steps: 1}\n"
                      "emitters: [{type: points, " UNIT
                      ", points: [{position: [1.9, 0, 0]}, {position: [5, 6, 0], velocity: [0, 5, "
                      "0]}, {position: [0, 0, -3], velocity: [0, 0, 5]}]}]\n"
                      "forces: [{type: container, shape: {type: box, min: [-2, -2, -2], max: [2, "
                      "2, 2]}, force: 1, stiffness: 2, damping: 0.5}]");
    const double push = 1 + 2 * 5 + 0.5 * 4;
    assert_vector(simulation, "force", 0, 0, 0, 0, 0);
    assert_vector(simulation, "force", 1, -0.6 * push, -0.8 * push, 0, 1e-5);
    assert_vector(simulation, "force", 2, 0, 0, 3, 1e-5);
    silt_simulation_free(simulation);
}

// The angular speed grows at G m M / l² = 3 · 2 · 4 / 25, or at max_force, until max_speed.
static void an_orbit_speeds_up_to_its_limit_and_shows_in_the_velocity(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.0625, steps: 64}\n"
                      "emitters: [{type: points, radius: 0.1, mass: 2, points: [{position: [4, 1, "
                      "4]}, {position: [1.5, 1, 0]}]}]\n"
                      "forces: [{type: orbit, center: [1, 1, 0], axis: [0, 0, 2], gravitation: 3, "
                      "mass: 4, max_force: 2, max_speed: 3}]");
    step(simulation, 32);
    const double angles[2] = {0.96 * 2 * 2 / 2, 3 * 1.5 / 2 + 3 * 0.5};
    const double speeds[2] = {0.96 * 2, 3};
    for (size_t i = 0; i < 2; i++) {
        const double arm = i ? 0.5 : 3;
        assert_vector(simulation, "position", i, 1 + arm * cos(angles[i]), 1 + arm * sin(angles[i]),
                      i ? 0 : 4, 2e-5);
        assert_vector(simulation, "velocity", i, -arm * speeds[i] * sin(angles[i]),
                      arm * speeds[i] * cos(angles[i]), 0, 4e-5);
    }
    silt_simulation_free(simulation);
}

static void a_copy_does_not_count_an_orbits_velocity_twice(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.1, steps: 10}\nemitters: [{type: points, " UNIT
                      ", points: [{position: [2, 0, 0], velocity: [0, 0, 1]}]}]\n"
                      "forces: [{type: orbit, speed: 1.5}]");
    assert_vector(simulation, "velocity", 0, 0, 3, 1, 1e-6);
    step(simulation, 5);
    silt_simulation *copy = NULL;
    assert_int_equal(silt_simulation_copy(simulation, *state, &copy, NULL), SILT_OK);
    step(copy, 5);
    assert_vector(copy, "position", 0, 2 * cos(1.5), 2 * sin(1.5), 1, 1e-5);
    assert_vector(copy, "velocity", 0, -3 * sin(1.5), 3 * cos(1.5), 1, 1e-5);
    silt_simulation_free(copy);
    silt_simulation_free(simulation);
}

static void spin_turns_the_orientation_about_a_world_axis(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.125, steps: 16}\n"
                      "emitters: [{type: points, radius: 0.1, mass: 4, orient: [1, 0, 0, 1], "
                      "points: [{position: [0, 0, 0]}]}]\n"
                      "forces: [{type: spin, axis: [0, 0, 1], gravitation: 0.5, max_speed: 1}]");
    step(simulation, 16);
    const double half = (0.5 * 1 / 2 + 1.5) / 2;
    const double expected[4] = {cos(half), sin(half), sin(half), cos(half)};
    for (size_t k = 0; k < 4; k++)
        assert_near(read_one(simulation, "orient", k), expected[k] * M_SQRT1_2, 2e-6);
    silt_simulation_free(simulation);
}

static void align_points_an_axis_along_the_velocity(void **state)
{
    silt_simulation *simulation = start(
        *state, "time: {dt: 0.05, steps: 20}\nemitters: [{type: points, " UNIT ", points: [\n"
                "  {position: [0, 0, 0], velocity: [1, 2, 5], group: thrown}, {position: [0, 0, "
                "0], velocity: [-3, 0, 0]}, {position: [0, 0, 0], orient: [0, 0, 1, 0]}]}]\n"
                "forces: [{type: align, axis: [1, 0, 0]}, {type: uniform, force: [0, 0, -10], "
                "group: thrown}]");
    for (int k = 0; k <= 20; k += 10, step(simulation, 10)) {
        double *orient = read_field(simulation, "orient");
        double expected[3][3] = {{1, 2, 5 - 0.5 * k}, {-1, 0, 0}, {-1, 0, 0}};
        for (size_t i = 0; i < 3; i++) {
            const double *q = orient + 4 * i;
            const double x[3] = {1 - 2 * (q[1] * q[1] + q[2] * q[2]),
                                 2 * (q[0] * q[1] + q[2] * q[3]), 2 * (q[0] * q[2] - q[1] * q[3])};
            vector_normalize(expected[i]);
            assert_near(vector_distance(x, expected[i]), 0, 2e-6);
        }
        free(orient);
    }
    silt_simulation_free(simulation);
}

static void an_orbits_limit_leaves_no_debt_and_a_pin_stays_still(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.1, steps: 10}\nemitters: [{type: points, " UNIT
                      ", points: [{position: [1, 0, 0]}, {position: [2, 0, 0]}]}]\n"
                      "forces: [{type: orbit, speed: {keys: [[0, 10], [0.5, -10], [1, 0]]}, "
                      "max_speed: 2}]\nlinks: [{type: pin, particles: 1}]");
    static const double speeds[] = {2, -2, 0};
    for (int k = 0; k < 3; k++, step(simulation, 5)) {
        double *position = read_field(simulation, "position");
        assert_vector(simulation, "velocity", 0, -speeds[k] * position[1], speeds[k] * position[0],
                      0, 1e-5);
        assert_vector(simulation, "velocity", 1, 0, 0, 0, 1e-6);
        free(position);
    }
    silt_simulation_free(simulation);
}

// Each runs to its end, in a modest number of steps, and its kinetic energy stays within what its
// fields can give.
static void the_automatic_step_suits_ordinary_scenes(void **state)
{
    (void)state;
    static const struct {
        const char *scene;
        double most_energy;
    } cases[] = {
        // k d² / 2
        {"emitters: [{type: points, " UNIT
         ", points: [{position: [2.5, 0, 0]}]}]\nforces: [{type: container, shape: {type: sphere, "
         "diameter: 1}, stiffness: 10}]",
         20},
        // Launched from the bottom of the well, none is ever faster than at birth.
        {"emitters: [{type: points, rate: 20, radius: 0.01, mass: 1, velocity_spread: 1, "
         "translate: [7, 0, 0], points: [{position: [0, 0, 0]}]}]\n"
         "forces: [{type: attractor, position: [7, 0, 0], softening: 0.05}]",
         20 * 0.5},
        // G M over the least distance
        {"emitters: [{type: sphere, diameter: 1, rate: 5, " UNIT
         "}]\nforces: [{type: attractor, position: [0, 0, 0], mass: -1}]",
         5 * 10},
        {"emitters: [{type: points, " UNIT
         ", points: [{position: [0, 0, 0]}]}]\nforces: [{type: uniform, force: [0, 0, 100], at: "
         "0.51, duration: 0.02}]",
         2},
        // Nothing moves at more than twice the pin's speed.
        {"emitters: [{type: chain, from: [0, 0, 0], to: [1, 0, 0], count: 10, mass: 0.01, pin: "
         "[first], spring: {stiffness: 1000, law: quadratic}}]\n"
         "links: [{type: pin, particles: 9, translate: {keys: [[0, [0, 0, 0]], [2, [0.5, 0, "
         "0]]]}}]",
         0.1 * 0.5 * 0.5 / 2},
        // m g h
        {"gravity: [0, 0, -10]\nmaterials: {s: {cohesion: 1000}}\nemitters: [{type: points, " UNIT
         ", points: [{position: [0, 0, 3]}, {position: [0, 0, 0], stopped: true}]}]",
         30},
    };
    for (size_t k = 0; k < LENGTH(cases); k++) {
        silt_simulation *simulation =
            start(&ON_REFERENCE, "time: {duration: 1}\n%s", cases[k].scene);
        assert_in_range(statistic(simulation, "steps"), 24, 20000);
        step(simulation, (int64_t)statistic(simulation, "steps"));
        const double energy = observable(simulation, "kinetic_energy");
        assert_true(energy > 0 && energy < 1.05 * cases[k].most_energy);
        silt_simulation_free(simulation);
    }
    assert_contains(
        complaints(SILT_OK,
                   "time: {duration: 1}\nemitters: [{type: sphere, diameter: 1, rate: 1000, "
                   "radius: 0.01}]\nforces: [{type: attractor, position: [0, 0, 0]}]"),
        "a 'softening' or a 'max_force' would lengthen it");
}

static void bad_fields_are_refused_with_their_place(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"{type: uniform, force: [1, 0, 0], group: brids}",
         "test.yaml:4:51: forces.0.group: there is no group 'brids'; did you mean 'birds'"},
        {"{type: attractor, sources: rain}", "emitters.1 streams into this group"},
        {"{type: attractor}", "give one of 'position', 'positions' and 'sources'"},
        {"{type: attractor, position: {keys: [[1, [0, 0, 0]], [0, [1, 0, 0]]]}}",
         "test.yaml:4:63: forces.0.position.keys.1.0: each key must come later"},
        {"{type: attractor, position: [0, 0, 0], min_force: 2, max_force: 1}", "above 'max_force'"},
        {"{type: spin, axis: [0, 0, 0]}", "an axis needs a direction"},
        {"{type: container, shape: {type: sphere, diameter: 1}}",
         "give 'force', 'stiffness' or both"},
        {"{type: kill}", "would remove everything"},
        {"{type: wind, amplitude: 1}", "unknown key"},
        {"{type: custom, code: '', parameters: {mass: 1}}", "already knows 'mass'"},
        {"{type: custom, code: '', parameters: {'a b': 1}}", "a parameter's name"},
    };
    for (size_t k = 0; k < LENGTH(cases); k++)
        assert_contains(
            complaints(SILT_BAD_INPUT,
                       "time: {dt: 1, steps: 1}\n"
                       "emitters: [{type: lattice, cells: [1, 1, 1], radius: 1, group: birds}, "
                       "{type: sphere, diameter: 1, radius: 1, rate: 1, group: rain}]\n"
                       "forces: [%s]",
                       cases[k][0]),
            cases[k][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(an_ellipse_closes_after_keplers_period),
        ON_EVERY_BACKEND(an_attractor_is_clamped_and_finite_at_its_source),
        ON_EVERY_BACKEND(sources_add_up_and_may_repel_move_or_ignore_mass),
        ON_EVERY_BACKEND(a_group_attracts_itself_with_its_own_masses),
        ON_EVERY_BACKEND(a_field_keeps_to_its_group_region_and_time),
        ON_EVERY_BACKEND(curl_noise_has_its_amplitude_and_no_divergence),
        ON_EVERY_BACKEND(noise_is_continuous_across_a_periodic_face),
        ON_EVERY_BACKEND(a_container_pushes_back_only_from_outside),
        ON_EVERY_BACKEND(an_orbit_speeds_up_to_its_limit_and_shows_in_the_velocity),
        ON_EVERY_BACKEND(a_copy_does_not_count_an_orbits_velocity_twice),
        ON_EVERY_BACKEND(spin_turns_the_orientation_about_a_world_axis),
        ON_EVERY_BACKEND(align_points_an_axis_along_the_velocity),
        ON_EVERY_BACKEND(an_orbits_limit_leaves_no_debt_and_a_pin_stays_still),
        cmocka_unit_test(the_automatic_step_suits_ordinary_scenes),
        cmocka_unit_test(bad_fields_are_refused_with_their_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
