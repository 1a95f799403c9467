// Constraints between rigid pieces: hard ones and springs.
#include "rigid.h"

// The time from the first to the third of a value's crossings of zero.
static double period_of(silt_simulation *simulation, const char *field, size_t k, int64_t stride)
{
    double crossings[3];
    double last = read_one(simulation, field, k);
    for (int found = 0, tries = 0; found < 3; tries++) {
        assert_true(tries < 1000);
        step(simulation, stride);
        const double value = read_one(simulation, field, k);
        if (value * last < 0)
            crossings[found++] = observable(simulation, "time") - (double)stride *
                                                                      statistic(simulation, "dt") *
                                                                      value / (value - last);
        last = value;
    }
    return crossings[2] - crossings[0];
}

// 2π sqrt(I / (m g d)), times 1 + θ²/16 + 11 θ⁴/3072.
static void a_hinged_bar_has_the_compound_pendulums_period(void **state)
{
    silt_simulation *simulation =
        start(*state,
              "time: {duration: 1}\n" GRAVITY "pieces: [{name: bar, type: box, size: [0.2, 0.1, "
              "1], grain_radius: 0.05, rotate: [0, 20, 0],\n"
              "  copies: [{name: bar, position: [0, 0, -0.5]}], spin: [0, 0, 0.3]}]\nconstraints:\n"
              "- {type: hard, from: {piece: bar, offset: [0, 0, 0.5]}}\n"
              "- {type: hard, from: {piece: bar}, holds: rotation, condof: 2, condir: [0, 1, 0]}");
    const double swing = 20 * M_PI / 180;
    const double inertia = (1 + 0.04) / 12 + 0.25;
    assert_close(period_of(simulation, "piece.position", 0, 20),
                 2 * M_PI * sqrt(inertia / (G * 0.5)) *
                     (1 + swing * swing / 16 + 11 * pow(swing, 4) / 3072),
                 1e-3);
    assert_near(read_one(simulation, "constraint.distance", 0), 0, 1e-3);
    assert_near(read_one(simulation, "piece.position", 1), 0, 1e-4);
    silt_simulation_free(simulation);
}

// The part of a vector that `condof` leaves free.
static void free_part(int condof, const double direction[3], const double v[3], double out[3])
{
    const double along = vector_dot(v, direction);
    for (int axis = 0; axis < 3; axis++) {
        const double parts[4] = {v[axis], v[axis] - along * direction[axis],
                                 along * direction[axis], 0};
        out[axis] = parts[condof];
    }
}

static void each_condof_frees_some_directions_and_holds_the_rest(void **state)
{
    static const char *const holdings[] = {"position", "rotation", "all"};
    for (uint64_t seed = 0; seed < seeds(1); seed++) {
        uint64_t random = seed;
        double drawn[3][3]; // condir, the velocity and the spin
        for (int k = 0; k < 9; k++)
            drawn[k / 3][k % 3] = draw(&random, 0.3, 1) * (k % 4 ? 1 : -1);
        struct text scene = {0};
        text_add(&scene,
                 "pieces: [{name: p, " CUBE ", grid: [12, 1, 1], spacing: [5, 0, 0],\n"
                 "  velocity: [%.17g, %.17g, %.17g], spin: [%.17g, %.17g, %.17g]}]\n"
                 "constraints:\n- type: hard\n  condir: [%.17g, %.17g, %.17g]\n  each:\n",
                 drawn[1][0], drawn[1][1], drawn[1][2], drawn[2][0], drawn[2][1], drawn[2][2],
                 drawn[0][0], drawn[0][1], drawn[0][2]);
        for (int p = 0; p < 12; p++)
            text_add(&scene, "  - {from: {piece: p/%d}, holds: %s, condof: %d}\n", p,
                     holdings[p / 4], p % 4);
        silt_simulation *simulation = start(*state, "time: {dt: 0.001, steps: 1}\n%s", scene.data);
        text_free(&scene);
        vector_normalize(drawn[0]);
        step(simulation, 500);
        for (size_t p = 0; p < 12; p++) {
            double expected[3];
            double actual[4];
            free_part(p / 4 != 1 ? (int)(p % 4) : 0, drawn[0], drawn[1], expected);
            read_row(simulation, "piece.position", p, 3, actual);
            actual[0] -= 5 * (double)p;
            for (int axis = 0; axis < 3; axis++)
                assert_near(actual[axis], 0.5 * expected[axis], 1e-5);
            free_part(p / 4 != 0 ? (int)(p % 4) : 0, drawn[0], drawn[2], expected);
            read_row(simulation, "piece.orient", p, 4, actual);
            turn_to_vector(actual, actual);
            assert_true(p % 4 == 3 || vector_length(expected) > 0.02);
            for (int axis = 0; axis < 3; axis++)
                assert_near(actual[axis], 0.5 * expected[axis], 1e-4);
        }
        silt_simulation_free(simulation);
    }
}

static void a_hanging_piece_reports_its_weight_and_a_bracket_its_torque(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.001, steps: 1}\n" GRAVITY "pieces:\n"
                      "- {name: a, " CUBE ", mass: 3}\n- {name: b, " CUBE
                      ", mass: 2, position: [0, 0, -1]}\n"
                      "- {name: c, " CUBE ", mass: 5, position: [2, 0, 0]}\nconstraints:\n"
                      "- {type: hard, from: {piece: a}, to: {position: [0, 0, 1]}}\n"
                      "- {type: hard, from: {piece: b, offset: [0, 0, 0.1]}, to: {piece: a}}\n"
                      "- {type: hard, holds: all, from: {piece: c, position: [2.1, 0, 0]}}");
    step(simulation, 1000);
    assert_close(read_one(simulation, "constraint.force", 0), 5 * G, 0.01);
    assert_close(read_one(simulation, "constraint.force", 1), 2 * G, 0.01);
    assert_close(read_one(simulation, "constraint.distance", 0), 1, 1e-4);
    assert_close(read_one(simulation, "constraint.distance", 1), 0.9, 2e-4);
    assert_close(read_one(simulation, "constraint.force", 2), 5 * G, 0.01);
    assert_close(read_one(simulation, "constraint.torque", 2), 0.5 * G, 0.01);
    assert_near(read_one(simulation, "constraint.angle", 2), 0, 0.1);
    silt_simulation_free(simulation);
}

static void springs_have_their_frequency_and_their_stretch(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {duration: 1}\n" GRAVITY "pieces:\n"
        "- {name: a, " CUBE ", mass: 3, spin: [0, 0, 1]}\n"
        "- {name: b, " CUBE ", mass: 2, position: [2, 0, 0]}\nconstraints:\n"
        "- {type: spring, holds: all, from: {piece: a}, stiffness: 1200, angular_stiffness: 2}\n"
        "- {type: spring, from: {piece: b}, to: {position: [2, 0, 1]}, rest: 0.9, stiffness: 200,\n"
        "   damping: 40}");
    assert_close(period_of(simulation, "piece.velocity", 2, 1), 2 * M_PI / 20, 2e-3);
    assert_close(period_of(simulation, "piece.spin", 2, 2), 2 * M_PI / 10, 2e-3);
    run_for(simulation, 1);
    assert_close(read_one(simulation, "constraint.distance", 1), 0.9 + 2 * G / 200, 1e-5);
    assert_close(read_one(simulation, "constraint.force", 1), 2 * G, 1e-4);
    silt_simulation_free(simulation);
}

static void assert_anchor(silt_simulation *simulation, size_t constraint, size_t end,
                          const double expected[3], double tolerance)
{
    double anchor[3];
    read_row(simulation, "constraint.anchors", 2 * constraint + end, 3, anchor);
    assert_near(vector_distance(anchor, expected), 0, tolerance);
}

static void each_kind_of_anchor_follows_what_it_is_tied_to(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {dt: 0.001, steps: 1}\n"
        "emitters: [{type: points, points: [{position: [0, 0, 9], velocity: [4, 0, 0], radius: "
        "0.01, mass: 1}]}]\n"
        "joints:\n- {name: shoulder, position: [0, 0, 20], rotate: &quarter\n"
        "   {keys: [[0, [0, 0, 0]], [0.5, [0, 0, 90]]], interpolation: smooth}}\n"
        "- {name: elbow, parent: shoulder, position: [1, 0, 0], rotate: *quarter}\npieces:\n"
        "- {name: table, type: box, size: [4, 4, 1], grain_radius: 0.5, rotate: *quarter, active: "
        "false,\n"
        "   scale: {keys: [[0, 1], [0.5, 0.5]], interpolation: smooth}}\n"
        "- {name: p, " BALL ", mass: 3, copies: [{position: [1, 0, 3]}, {position: [0, 0, 4]},\n"
        "   {position: [0, 0, 5]}, {position: [0, 0, 9]}, {position: [1.5, 0, 20]}, {position: [0, "
        "0, 30], velocity: [1, 0, 0]}]}\n"
        "constraints:\n- type: hard\n  each:\n"
        "  - {from: {piece: p/0}, to: {piece: table, offset: [1, 0, 3]}}\n"
        "  - {from: {piece: p/1}, to: {piece: table, vertex: 0}, rest: 3}\n"
        "  - {from: {piece: p/2}, to: {piece: table, point: 0}, condof: 0}\n"
        "  - {from: {piece: p/3}, to: {particle: 0}}\n"
        "  - {from: {piece: p/4}, to: {joint: elbow, offset: [0.5, 0, 0]}, holds: all}\n"
        "  - {from: {piece: p/5}, to: {position: [0, 0, 30]}}\n");
    double vertex[3];
    read_row(simulation, "constraint.anchors", 3, 3, vertex);
    assert_near(fabs(vertex[0]) + fabs(vertex[1]) + fabs(vertex[2]), 4.5, 1e-6);
    step(simulation, 600);
    for (size_t end = 0; end < 2; end++) {
        assert_anchor(simulation, 0, end, (const double[3]){0, 0.5, 1.5}, 1e-5);
        assert_anchor(simulation, 3, end, (const double[3]){0.6, 0, 9},
                      1e-4); // they share its momentum
        assert_anchor(simulation, 4, end, (const double[3]){-0.5, 1, 20}, 1e-5);
        assert_anchor(simulation, 5, end, (const double[3]){0, 0, 30}, 1e-5);
    }
    assert_anchor(simulation, 1, 1, (const double[3]){-vertex[1] / 2, vertex[0] / 2, vertex[2] / 2},
                  1e-5);
    double grain[3];
    read_row(simulation, "position", 1, 3, grain);
    assert_anchor(simulation, 2, 1, grain, 1e-5);
    assert_close(read_one(simulation, "velocity", 0), 1, 1e-3);
    assert_near(fabs(read_one(simulation, "piece.orient", 4 * 5 + 2)), 1, 1e-6);
    silt_simulation_free(simulation);
}

// Along 3s² - 2s³, in sqrt(12 Δ / g), so that it never adds more than half the weight. The second
// is drawn straight to its anchor, and the third once its spring has broken.
static void a_hard_constraint_eases_to_its_rest(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {dt: 0.001, steps: 1}\n" GRAVITY "pieces: [{name: p, " CUBE
        ", mass: 1, grid: [3, 1, 1], spacing: [2, 0, 0]}]\n"
        "constraints:\n- {type: hard, from: {piece: p/0}, to: {position: [0, 0, 1]}, rest: 0.8}\n"
        "- {type: hard, from: {piece: p/1}, to: {position: [2.2, 0, 0]}, rest: 0}\n"
        "- {type: spring, stiffness: 0, from: {piece: p/2}, break_distance: 0.2, next: winch}\n"
        "- {type: hard, name: winch, rest: 0}");
    const double time = sqrt(12 * 0.2 / G);
    for (int k = 1; k <= 16; k++) {
        step(simulation, 50);
        const double s = fmin(0.05 * k / time, 1);
        assert_near(read_one(simulation, "piece.position", 2), 0.2 * s * s * (3 - 2 * s), 1e-3);
        assert_near(read_one(simulation, "piece.position", 3), 2 + 0.2 * s * s * (3 - 2 * s), 1e-3);
        assert_near(read_one(simulation, "constraint.force", 0), G * (s < 1 ? 1.5 - s : 1),
                    0.1 * G);
        if (k > 4)
            assert_near(read_one(simulation, "piece.velocity", 8), 0, 1.5 * 0.21 / time);
    }
    assert_near(read_one(simulation, "piece.position", 8), 0, 1e-4);
    silt_simulation_free(simulation);

    // With no gravity, its top speed is a twentieth of a grain's radius a step.
    simulation = start(
        *state,
        "time: {dt: 0.01, steps: 1}\npieces: [{name: a, " CUBE "}]\n"
        "constraints: [{type: hard, from: {piece: a}, to: {position: [-1, 0, 0]}, rest: 1.2}]");
    step(simulation, 60);
    assert_close(read_one(simulation, "piece.velocity", 0), 0.05 / 20 / 0.01, 0.01);
    step(simulation, 100);
    assert_vector(simulation, "piece.position", 0, 0.2, 0, 0, 1e-6);
    silt_simulation_free(simulation);
}

static void each_mode_connects_a_row_of_cubes(void **state)
{
    (void)state;
    // Each cube has 2 x 2 x 2 grains, so two that touch have four pairs that do.
    static const struct {
        const char *keys;
        int count;
        double distance;
    } cases[] = {{"mode: surface_points", 2, 0.2},
                 {"mode: surface_points, search_radius: 0.31", 3, 0.2},
                 {"pieces: p/0 p/1", 1, 0.2},
                 {"pieces: [p/1, p/2]", 1, 0.2},
                 {"mode: points", 8, 0.1},
                 {"mode: adjacent_points, search_radius: 1.01", 8, 0.1},
                 {"mode: adjacent_points, search_radius: 1.5", 24, 0.1}};
    for (size_t k = 0; k < LENGTH(cases); k++) {
        silt_simulation *simulation = start(&ON_REFERENCE,
                                            "time: {steps: 0}\npieces: [{name: p, " CUBE
                                            ", grid: [3, 1, 1], spacing: [0.2, 0, 0]}]\n"
                                            "constraints: [{type: hard, connect: {%s}}]",
                                            cases[k].keys);
        assert_int_equal(statistic(simulation, "constraints"), cases[k].count);
        double least = INFINITY;
        for (int link = 0; link < cases[k].count; link++)
            least = fmin(least, read_one(simulation, "constraint.distance", (size_t)link));
        assert_close(least, cases[k].distance, 1e-9);
        silt_simulation_free(simulation);
    }
}

static void bad_constraints_are_refused_with_their_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"{type: hard, from: {piece: bat}}",
         "test.yaml:6:30: constraints.0.from.piece: no piece is named 'bat'; did you mean 'bar'?"},
        {"{type: hard, from: {piece: bar}, condof: 2, condir: [0, 0, 0]}",
         "test.yaml:6:55: constraints.0.condir: 'condir' needs a direction"},
        {"{type: hard, each: [{from: {piece: bar}, condir: [0, 0, 0]}]}",
         "constraints.0.each.0.condir"},
        {"{type: hard, from: {piece: bar}, condof: 1}", "give 'condir'"},
        {"{type: hard, from: {piece: wall}}", "name one, such as 'wall/0'"},
        {"{type: glue, connect: {pieces: wall door}}", "no piece is named 'door'"},
        {"{type: hard, from: {piece: bar}, to: {joint: knee}}", "no joint is named 'knee'"},
        {"{type: hard, from: {piece: bar}, to: {particle: 1}}", "there is no particle 1"},
        {"{type: glue, from: {piece: bar}, to: {particle: 0}}", "a particle does not turn"},
        {"{type: hard, from: {piece: bar, vertex: 8}}", "has 8 vertices"},
        {"{type: hard, from: {piece: bar, point: 8}}", "has 8 grains"},
        {"{type: hard, from: {piece: bar, point: 0, vertex: 0}}", "give one of"},
        {"{type: hard, from: {piece: bar}, to: {piece: bar}}", "both anchors"},
        {"{type: hard, from: {position: [0, 0, 0]}}", "neither anchor"},
        {"{type: hard, from: {}}", "give 'piece'"},
        {"{type: hard}", "give 'from'"},
        {"{type: spring, from: {piece: bar}}", "needs 'stiffness'"},
        {"{type: hard, each: [{from: {piece: bar}, strength: 1}]}", "type hard has no 'strength'"},
        {"{type: glue, from: {piece: bar}, strength: -0.5}", "or -1 for never"},
        {"{type: glue, from: {piece: bar}, next: soft}", "no constraint is named 'soft'"},
        {"{type: hard, name: a, next: b}\n- {type: hard, name: b, next: a}", "in a circle"},
        {"{type: hard, name: a}\n- {type: glue, name: a}",
         "already a constraint named 'a', on line 6"},
        {"{type: hard, name: a}\njoints: [{name: j}, {name: j}]", "already a joint named 'j'"},
        {"{type: hard, name: a}\njoints: [{name: j, parent: j}]", "no earlier joint"},
    };
    for (size_t k = 0; k < LENGTH(cases); k++)
        assert_contains(
            complaints(SILT_BAD_INPUT,
                       "time: {duration: 1}\n"
                       "emitters: [{type: points, points: [{position: [0, 0, 9], radius: 1}]}]\n"
                       "pieces: [{name: bar, " CUBE "}, {name: wall, " CUBE
                       ", cells: 2, position: [1, 0, 0]}]\n"
                       "constraints:\n- %s",
                       cases[k][0]),
            cases[k][1]);
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(a_hinged_bar_has_the_compound_pendulums_period),
        ON_EVERY_BACKEND(each_condof_frees_some_directions_and_holds_the_rest),
        ON_EVERY_BACKEND(a_hanging_piece_reports_its_weight_and_a_bracket_its_torque),
        ON_EVERY_BACKEND(springs_have_their_frequency_and_their_stretch),
        ON_EVERY_BACKEND(each_kind_of_anchor_follows_what_it_is_tied_to),
        ON_EVERY_BACKEND(a_hard_constraint_eases_to_its_rest),
        cmocka_unit_test(each_mode_connects_a_row_of_cubes),
        cmocka_unit_test(bad_constraints_are_refused_with_their_line),
    };
    if (count > 1)
        cmocka_set_test_filter(words[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
