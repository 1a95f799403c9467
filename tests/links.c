// Springs, rods and pins, and the shape that they give to drag.
#include <stdio.h>
#include <string.h>

#include "support.h"

// The first time past `after` at which a coordinate falls through a level.
static double crossing_time(silt_simulation *simulation, size_t coordinate, double level,
                            double after)
{
    const double dt = statistic(simulation, "dt");
    step(simulation, (int64_t)(after / dt) - (int64_t)statistic(simulation, "step"));
    double before = read_one(simulation, "position", coordinate) - level;
    for (int k = 0; k < 10000; k++) {
        step(simulation, 1);
        const double now = read_one(simulation, "position", coordinate) - level;
        if (before > 0 && now <= 0)
            return (statistic(simulation, "step") + now / (before - now)) * dt;
        before = now;
    }
    return NAN;
}

// T = 4 sqrt(L / g) K(sin(θ/2)), with K from the arithmetic-geometric mean. The step is automatic.
static void a_pendulum_has_the_period_of_the_elliptic_integral(void **state)
{
    for (int degrees = 5; degrees <= 120; degrees += 115) {
        double mean[2] = {1, cos(degrees * M_PI / 360)};
        for (int round = 0; round < 8; round++)
            memcpy(mean, (const double[2]){(mean[0] + mean[1]) / 2, sqrt(mean[0] * mean[1])},
                   sizeof mean);
        const double period = 2 * M_PI * sqrt(1.5 / 9.81) / mean[0];
        silt_simulation *simulation =
            start(*state,
                  "time: {duration: 1}\ngravity: [0, 0, -9.81]\nemitters: [{type: pendulums, from: "
                  "[7, 0, 2], count: 1, length: 1.5, angle: %d}]",
                  degrees);
        assert_near(read_one(simulation, "position", 0), 7 + 1.5 * sin(degrees * M_PI / 180), 1e-7);
        assert_close(crossing_time(simulation, 0, 7, 5.2 * period), 5.25 * period, 1e-3);
        double *position = read_field(simulation, "position");
        assert_close(vector_distance(position, (const double[3]){7, 0, 2}), 1.5, 1e-6);
        free(position);
        silt_simulation_free(simulation);
    }
}

// A small swing under θ'' = -(g / L) θ - b θ' decays as exp(-b t / 2).
static void a_rods_damping_is_a_rate(void **state)
{
    const double period = 2 * M_PI / sqrt(10 - 0.4 * 0.4 / 4);
    silt_simulation *simulation =
        start(*state,
              "time: {dt: %.17g, steps: 1}\ngravity: [0, 0, -10]\n"
              "emitters: [{type: points, radius: 0.05, mass: 7, points: [{position: [0.01, 0, "
              "-0.99995]}]}]\n"
              "links: [{type: rod, particles: 0, pivot: [0, 0, 0], damping: 0.4}]",
              period / 200);
    step(simulation, 600);
    assert_close(read_one(simulation, "position", 0), 0.01 * exp(-0.2 * 3 * period), 1e-3);
    silt_simulation_free(simulation);
}

// Reeled in with no torque, a bob keeps its angular momentum about a pivot that drifts evenly.
static void a_rod_follows_a_keyframed_pivot_and_length(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.002, steps: 1}\nemitters: [{type: points, radius: 0.05, "
                      "points: [{position: [2, 0, 0], velocity: [0, 1, 3]}]}]\n"
                      "links: [{type: rod, particles: 0, pivot: {keys: [[-1, [0, 0, -3]], [9, [0, "
                      "0, 27]]]}, length: {keys: [[0, 2], [1, 1]], interpolation: smooth}}]");
    step(simulation, 600);
    double *position = read_field(simulation, "position");
    double *velocity = read_field(simulation, "velocity");
    assert_near(position[2], 3.6, 1e-4);
    assert_close(hypot(position[0], position[1]), 1, 1e-5);
    assert_close(position[0] * velocity[1] - position[1] * velocity[0], 2, 1e-4);
    free(position);
    free(velocity);
    silt_simulation_free(simulation);
}

// ω² = k over the reduced mass. The step is automatic.
static void a_spring_has_its_frequency(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {duration: 1}\nemitters: [{type: points, radius: 0.1, points: "
                      "[{position: [1.3, 0, 0], mass: 2}, {position: [0, 0, 0], mass: 6}]}]\n"
                      "links: [{type: spring, particles: [0, 1], stiffness: 600, rest: 1}]");
    const double period = 2 * M_PI / sqrt(600 / 1.5);
    assert_close(crossing_time(simulation, 0, 1.3 - 0.3 * 0.75, 9.2 * period), 9.25 * period, 1e-3);
    assert_near(2 * read_one(simulation, "velocity", 0) + 6 * read_one(simulation, "velocity", 3),
                0, 1e-4);
    silt_simulation_free(simulation);
}

// m g = k Δ², wherever the point has moved to.
static void a_quadratic_spring_settles_at_the_root_of_the_load(void **state)
{
    silt_simulation *simulation = start(
        *state, "time: {duration: 6}\ngravity: [0, 0, -10]\nemitters: [{type: points, radius: 0.1, "
                "mass: 2, points: [{position: [0, 0, -1]}]}]\n"
                "links: [{type: spring, particles: 0, point: {keys: [[0, [0, 0, 0]], [1, [0, 0, "
                "3]]], interpolation: smooth}, law: quadratic, stiffness: 500, damping: 30}]");
    step(simulation, (int64_t)statistic(simulation, "steps"));
    assert_near(read_one(simulation, "position", 2), 3 - 1 - sqrt(20.0 / 500), 1e-5);
    silt_simulation_free(simulation);
}

static void each_spring_law_gives_its_force(void **state)
{
    static const struct {
        const char *keys;
        double force;
    } cases[] = {
        {"stiffness: 3", 0},
        {"stiffness: 3, rest: 0.5", 3 * 1.5},
        {"stiffness: 3, rest: 4, law: quadratic", -3 * 2 * 2},
        {"stiffness: 3, rest: 0, max_force: 2", 2},
        {"stiffness: 3, rest: 9, max_force: 2", -2},
        {"stiffness: 3, damping: 5", 5 * 0.25},
        {"stiffness: {keys: [[-1, 0], [1, 8]]}, rest: {keys: [[-1, 0], [3, 4]]}", 4},
    };
    for (size_t k = 0; k < LENGTH(cases); k++) {
        silt_simulation *simulation = start(
            *state,
            "time: {dt: 0.01, steps: 1}\ndomain: {min: [0, 0, 0], max: [40, 9, 9], periodic: [x]}\n"
            "emitters: [{type: points, radius: 0.1, points: [{position: [39, 0, 0]}, {position: "
            "[1, 0, 0], velocity: [0.25, 7, 0]}]}]\n"
            "links: [{type: spring, particles: [0, 1], %s}]",
            cases[k].keys);
        assert_vector(simulation, "force", 0, cases[k].force, 0, 0, 1e-5);
        assert_vector(simulation, "force", 1, -cases[k].force, 0, 0, 1e-5);
        silt_simulation_free(simulation);
    }
}

// z = a (cosh(x / a) - cosh(1 / a)), where the length is 2 a sinh(1 / a). The springs stretch by
// under 0.1 %.
static void a_chain_hangs_in_a_catenary(void **state)
{
    const double a = 0.8;
    const double length = 2 * a * sinh(1 / a);
    silt_simulation *simulation =
        start(*state,
              "time: {duration: 5}\ngravity: [0, 0, -10]\n"
              "emitters: [{type: chain, from: [%.17g, 0, 0], to: [%.17g, 0, 0], count: 31, mass: "
              "0.01, velocity_damping: 6, spring: {stiffness: 40000}, pin: [first]}]\n"
              "links: [{type: pin, particles: 30, translate: {keys: [[0, [0, 0, 0]], [1, [%.17g, "
              "0, 0]]], interpolation: smooth}}]",
              -1.0, length - 1, 2 - length);
    step(simulation, (int64_t)statistic(simulation, "steps"));
    double *position = read_field(simulation, "position");
    for (size_t i = 0; i < 31; i++)
        assert_near(position[3 * i + 2], a * (cosh(position[3 * i] / a) - cosh(1 / a)), 2e-3);
    assert_vector(simulation, "position", 0, -1, 0, 0, 1e-8);
    assert_vector(simulation, "position", 30, 1, 0, 0, 1e-6);
    free(position);
    silt_simulation_free(simulation);
}

static void a_link_goes_with_its_particle(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {dt: 0.25, steps: 1}\nemitters: [{type: points, radius: 0.1, stopped: true, points: "
        "[{position: [1, 0, 0], life: 0.6}, {position: [0, 0, 0]}, {position: [0, 2, 0]}]},\n"
        "  {type: points, radius: 0.1, rate: 4, stopped: true, points: [{position: [5, 5, 5]}]}]\n"
        "links: [{type: spring, particles: [0, 1, 2], stiffness: 1, rest: 0}]");
    step(simulation, 2);
    assert_vector(simulation, "force", 1, 1, 2, 0, 1e-6);
    for (int k = 0; k < 2; k++) { // and not to whatever is born in its place
        step(simulation, k ? 70 : 1);
        assert_near(read_one(simulation, "id", 0), 1, 0);
        assert_vector(simulation, "force", 0, 0, 2, 0, 1e-6);
    }
    silt_simulation_free(simulation);
}

static void a_late_emitter_brings_its_links(void **state)
{
    silt_simulation *simulation =
        start(*state,
              "time: {dt: 0.25, steps: 9}\nemitters: [{type: chain, at: 1, from: [0, 0, 0], to: "
              "[2, 0, 0], count: 2, radius: 0.1, stopped: true, spring: {stiffness: 1, rest: 1}},\n"
              "  {type: points, radius: 0.1, points: [{position: [0, 9, 0]}]}]\n"
              "links: [{type: spring, emitter: 0, particles: 1, point: [2, 0, 3], rest: 0, "
              "stiffness: 1}]");
    step(simulation, 5);
    assert_vector(simulation, "force", 0, 0, 0, 0, 0);
    assert_vector(simulation, "force", 2, -1, 0, 3, 1e-6);
    silt_simulation_free(simulation);
}

static void links_come_from_a_file_or_from_neighbours(void **state)
{
    static const char table[] = "B;A;Rest;Stiffness\r\n1;0;0,5;\r\n3;1;;7\r\n2;0;0;2\r\n";
    silt_simulation *simulation = start(*state,
                                        "time: {dt: 0.01, steps: 1}\nemitters: [{type: lattice, "
                                        "cells: [2, 2, 1], spacing: 1, radius: 0.5}]\n"
                                        "links: [{type: file, path: %s, stiffness: 4}, {type: "
                                        "neighbors, search_radius: 1.2, stiffness: 10, rest: 0.9}]",
                                        scratch_file("links.csv", table, sizeof table - 1));
    assert_vector(simulation, "force", 0, 4 * 0.5 + 1, 2 + 1, 0, 1e-5);
    assert_vector(simulation, "force", 3, -1, -1, 0, 1e-5);
    silt_simulation_free(simulation);
}

// The share of a speed that drag leaves after 0.5, with k = 2 factor and dragexp = 1.5.
static double share_left(double factor, double speed)
{
    return exp(-factor * 0.5) / (1 + speed * (1 - exp(-factor * 0.5)));
}

// The springs are slack, and the particles that matter all move alike. `middle` is one of those.
static void expect_split_drag(void **state, const char *emitter, size_t middle,
                              const double axis[3], double along, double across, uint64_t *seed)
{
    const double velocity[3] = {draw(seed, -3, 3), draw(seed, -3, 3), draw(seed, -3, 3)};
    silt_simulation *simulation =
        start(*state,
              "time: {dt: 0.5, steps: 1}\nintegrator: euler\n"
              "emitters: [{%s, mass: 1, radius: 0.1, velocity: [%.17g, %.17g, %.17g], airresist: "
              "2, dragexp: 1.5, dragnormal: 3, dragtangent: 0.2}]\n"
              "links: [{type: pin, particles: 0}]",
              emitter, velocity[0], velocity[1], velocity[2]);
    step(simulation, 1);
    const double onward = vector_dot(velocity, axis);
    const double sideways = sqrt(vector_dot(velocity, velocity) - onward * onward);
    for (size_t k = 0; k < 3; k++)
        assert_near(read_one(simulation, "velocity", 3 * middle + k),
                    onward * axis[k] * share_left(along, fabs(onward)) +
                        (velocity[k] - onward * axis[k]) * share_left(across, sideways),
                    2e-5);
    silt_simulation_free(simulation);
}

static void connections_shape_the_drag_at_any_orientation(void **state)
{
    for (uint64_t k = 0; k < 3 + seeds(4); k++) {
        uint64_t seed = k;
        double n[3] = {k == 0, k == 1, k == 2};
        for (int axis = 0; axis < 3 && k >= 3; axis++)
            n[axis] = draw(&seed, -1, 1);
        double u[3];
        double v[3];
        vector_normalize(n);
        vector_frame(n, u, v);
        char emitter[512];
        snprintf(emitter, sizeof emitter,
                 "type: chain, count: 3, spring: {stiffness: 0}, from: [0, 0, 0], to: [%.17g, "
                 "%.17g, %.17g]",
                 n[0], n[1], n[2]);
        expect_split_drag(state, emitter, 1, n, 0.2, 3, &seed);
        expect_split_drag(state, emitter, 2, n, 0.2, 3, &seed);
        snprintf(emitter, sizeof emitter,
                 "type: sheet, count: 3, rows: 3, diagonals: %s, spring: {stiffness: 0}, from: [0, "
                 "0, 0], to: [%.17g, %.17g, %.17g], across: [%.17g, %.17g, %.17g]",
                 k % 2 ? "true" : "false", u[0], u[1], u[2], v[0], v[1], v[2]);
        expect_split_drag(state, emitter, 4, n, 3, 0.2, &seed);
        // With no connections the factor is 1.
        expect_split_drag(state, "type: lattice, cells: [2, 1, 1], spacing: 1", 1,
                          (const double[3]){0, 0, 0}, 1, 1, &seed);
    }
}

// Connected along all three axes, each eigenvalue is 1/3. A dragshape wins over connections.
static void a_bulk_is_isotropic_and_a_dragshape_wins(void **state)
{
    silt_simulation *simulation =
        start(*state,
              "time: {dt: 0.5, steps: 1}\nintegrator: euler\n"
              "emitters: [{type: lattice, cells: [3, 3, 3], spacing: 1, radius: 0.5, mass: 1, "
              "velocity: [1, 2, 2], airresist: 2, dragexp: 1.5, dragnormal: 3, dragtangent: 0.3},\n"
              "  {type: chain, from: [9, 0, 0], to: [9, 1, 1], count: 2, spring: {stiffness: 0}, "
              "mass: 1, velocity: [1, 2, 2], airresist: 2, dragexp: 1.5, dragnormal: 3, dragshape: "
              "[1, 2, 0]}]\n"
              "links: [{type: neighbors, emitter: 0, search_radius: 1.1, stiffness: 0}]");
    step(simulation, 1);
    const double left = share_left(3 + (0.3 - 3) * 2 / 3, 3);
    assert_vector(simulation, "velocity", 13, left, 2 * left, 2 * left, 1e-5);
    assert_vector(simulation, "velocity", 27, share_left(1, 1), 2 * share_left(2, 2), 2, 1e-5);
    silt_simulation_free(simulation);
}

static void bad_links_are_refused_with_their_place(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"{type: spring, particles: [0, 2], stiffness: 1}",
         "test.yaml:4:39: links.0.particles.1: there is no particle 2: the scene starts with 2"},
        {"{type: spring, particles: [1, 1], stiffness: 1}", "linked to itself"},
        {"{type: spring, particles: 0, stiffness: 1}", "needs two particles, or one and a 'point'"},
        {"{type: spring, particles: [0, 1]}", "'stiffness' is missing"},
        {"{type: pin, group: ends}", "there is no group 'ends'"},
        {"{type: pin, emitter: 1}", "there is no such emitter"},
        {"{type: pin}", "give 'particles', 'group' or 'emitter'"},
        {"{type: pin, particles: 0}, {type: rod, particles: 0, pivot: [0, 0, 1]}",
         "only one rod or pin"},
        {"{type: rod, particles: 0, pivot: [0, 0, 0]}", "born on its pivot"},
        {"{type: rod, particles: 0, pivot: [0, 0, 1], length: 2}", "born 1 from the pivot"},
        {"{type: rod, particles: 0, pivot: {keys: [[0, [0, 0, 1]], [1, [1, 0, 1]]], loop: true}}",
         "a rod cannot jump"},
        {"{type: pin, particles: 0, translate: [1, 0, 0]}", "it needs keyframes"},
    };
    const char *const scene =
        "time: {dt: 1, steps: 1}\nemitters: [{type: lattice, cells: [2, 1, 1], radius: 1}]\n";
    for (size_t k = 0; k < LENGTH(cases); k++)
        assert_contains(complaints(SILT_BAD_INPUT, "%slinks: [%s]", scene, cases[k][0]),
                        cases[k][1]);
    static const char table[] = "a,b\n0,1\n\n1,5\n";
    assert_contains(complaints(SILT_BAD_INPUT, "%slinks: [{type: file, stiffness: 1, path: %s}]",
                               scene, scratch_file("bad.csv", table, sizeof table - 1)),
                    "bad.csv:4: there is no particle 5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(a_pendulum_has_the_period_of_the_elliptic_integral),
        ON_EVERY_BACKEND(a_rods_damping_is_a_rate),
        ON_EVERY_BACKEND(a_rod_follows_a_keyframed_pivot_and_length),
        ON_EVERY_BACKEND(a_spring_has_its_frequency),
        ON_EVERY_BACKEND(a_quadratic_spring_settles_at_the_root_of_the_load),
        ON_EVERY_BACKEND(each_spring_law_gives_its_force),
        ON_EVERY_BACKEND(a_chain_hangs_in_a_catenary),
        ON_EVERY_BACKEND(a_link_goes_with_its_particle),
        ON_EVERY_BACKEND(a_late_emitter_brings_its_links),
        ON_EVERY_BACKEND(links_come_from_a_file_or_from_neighbours),
        ON_EVERY_BACKEND(connections_shape_the_drag_at_any_orientation),
        ON_EVERY_BACKEND(a_bulk_is_isotropic_and_a_dragshape_wins),
        cmocka_unit_test(bad_links_are_refused_with_their_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
