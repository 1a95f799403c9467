// Force fields and drag on rigid pieces, which feel them as a particle of their mass would.
#include "rigid.h"

// One grain, eight, ninety-eight, and two cells that glue makes one body.
#define FOUR(keys)                                                                                 \
    "pieces:\n- {" BALL ", mass: 2" keys "}\n- {" CUBE ", mass: 2, position: [0, 1, 0]" keys "}\n" \
    "- {type: box, size: [0.2, 0.2, 0.2], grain_radius: 0.02, mass: 2, position: [0, 2, 0]" keys   \
    "}\n"                                                                                          \
    "- {name: cut, " CUBE ", mass: 4, sites: [[-1, 0, 0], [1, 0, 0]], position: [0, 3, 0]" keys    \
    "}\n"                                                                                          \
    "constraints: [{type: glue, connect: {pieces: cut}}]\n"

static void assert_velocities(silt_simulation *simulation, double x, double z, double tolerance)
{
    for (size_t p = 0; p < 5; p++)
        assert_vector(simulation, "piece.velocity", p, x, 0, z, tolerance);
}

static void a_force_is_the_same_whatever_the_lining(void **state)
{
    static const struct {
        const char *field;
        double force;
    } cases[] = {
        {"uniform, force: [3, 0, 0]", 3},
        {"attractor, position: [1e5, 0, 0], mass: 1e10", 2},
        {"attractor, position: [1e5, 0, 0], mass: 1e10, max_force: 0.5", 0.5},
        {"container, shape: {type: box, min: [9, -9, -9], max: [10, 9, 9]}, force: 4", 4},
    };
    struct text forces = {0};
    double sum = 0;
    for (size_t k = 0; k < LENGTH(cases); k++) {
        text_add(&forces, "- {type: %s}\n", cases[k].field);
        sum += cases[k].force;
    }
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.01, steps: 1}\n" FOUR("") "forces:\n%s", forces.data);
    text_free(&forces);
    step(simulation, 50);
    assert_velocities(simulation, sum / 2 * 0.5, 0, 1e-4);
    silt_simulation_free(simulation);
}

// With k = airresist / m, the speed through the air decays as exp(-k t), or as 1 / (1 + k u t).
static void wind_carries_a_piece_by_the_drag_law(void **state)
{
    static const char *const winds[] = {"airresist: 4}]", "airresist: 2, ignore_mass: true}]",
                                        "airresist: 2}]\ndrag: {ignore_mass: true}"};
    for (uint64_t k = 0; k < (getenv("SILT_TEST_FULL") || *state == &ON_REFERENCE ? 6 : 2); k++) {
        silt_simulation *simulation = start(
            *state, "time: {dt: 0.002, steps: 1}\n%sforces: [{type: wind, velocity: [3, 0, 0], %s",
            k % 2 ? FOUR("") : FOUR(", dragexp: 1"), winds[(k / 2 + k % 2) % 3]);
        step(simulation, 250);
        assert_velocities(simulation, 3 - 3 * (k % 2 ? 1 / (1 + 2 * 3 * 0.5) : exp(-2 * 0.5)), 0,
                          2e-4);
        silt_simulation_free(simulation);
    }
}

// g / k, and sqrt(g / k). The second pair would need a step 10 and 1000 times shorter to be
// explicit.
static void a_piece_falls_at_its_terminal_speed_at_any_drag(void **state)
{
    silt_simulation *simulation = start(
        *state, "time: {dt: 0.01, steps: 1}\n" GRAVITY "pieces:\n"
                "- &a {" CUBE ", mass: 2, airresist: 10, drag: 2, dragexp: 1, spin: [1, 2, 3]}\n"
                "- {<<: *a, position: [1, 0, 0], dragexp: 2, spin: [0, 0, 0]}\n"
                "- {<<: *a, position: [2, 0, 0], airresist: 1e5}\n"
                "- {<<: *a, position: [3, 0, 0], airresist: 1e5, dragexp: 2}\n"
                "- {<<: *a, position: [4, 0, 0], drag: 0}");
    step(simulation, 150);
    const double speeds[5] = {G / 10, sqrt(G / 10), G / 1e5, sqrt(G / 1e5), 1.5 * G};
    for (size_t p = 0; p < 5; p++) {
        assert_close(read_one(simulation, "piece.velocity", 3 * p + 2), -speeds[p], 2e-3);
        assert_near(read_one(simulation, "piece.spin", 3 * p + 2), p == 4 ? 3 : 0, 1e-3);
    }
    silt_simulation_free(simulation);
}

// The eight grains of a cube of side a have an inertia of m a²/8, against its own m a²/6.
static void drag_slows_a_spin_and_the_automatic_step_follows_it(void **state)
{
    silt_simulation *simulation = start(
        *state, "time: {duration: 1}\npieces: [{" CUBE
                ", mass: 1, airresist: 40, dragexp: 1, spin: [0, 0, 1], velocity: [0.1, 0, 0]}]");
    assert_true(40 * statistic(simulation, "dt") <= 0.1);
    run_for(simulation, 0.025);
    const double time = observable(simulation, "time");
    assert_close(read_one(simulation, "piece.velocity", 0), 0.1 * exp(-40 * time), 0.005);
    assert_close(read_one(simulation, "piece.spin", 2), exp(-40 * 0.75 * time), 0.1);
    silt_simulation_free(simulation);
}

// Houdini's order gives v = a n h, and x = a n (n + 1) h² / 2.
static void pieces_take_eulers_steps(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.01, steps: 1}\nintegrator: euler\n" GRAVITY FOUR(
                          "") "forces: [{type: uniform, force: [2, 0, 0]}]");
    step(simulation, 10);
    assert_velocities(simulation, 0.1, -0.1 * G, 1e-6);
    for (size_t p = 0; p < 5; p++)
        assert_close(read_one(simulation, "piece.position", 3 * p + 2), -G * 55e-4, 1e-5);
    silt_simulation_free(simulation);
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(a_force_is_the_same_whatever_the_lining),
        ON_EVERY_BACKEND(wind_carries_a_piece_by_the_drag_law),
        ON_EVERY_BACKEND(a_piece_falls_at_its_terminal_speed_at_any_drag),
        ON_EVERY_BACKEND(drag_slows_a_spin_and_the_automatic_step_follows_it),
        ON_EVERY_BACKEND(pieces_take_eulers_steps),
    };
    if (count > 1)
        cmocka_set_test_filter(words[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
