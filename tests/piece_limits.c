// Pieces at the edges of what they do: hand-overs, long beams, growth, periodic space and warnings.
#include "rigid.h"

// The first falls on a slack spring until a rod takes over, which stops it where it is. The second
// leaves its keyframes at rest, a metre from where it was tied, and swings as a pendulum. Glue
// stops the third.
static void a_hard_constraint_takes_hold_where_the_anchors_are(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {dt: 0.001, steps: 1}\n" GRAVITY "pieces:\n- {name: a, " CUBE ", spin: [0, 0, 2]}\n"
        "- {name: b, " CUBE
        ", position: {keys: [[0, [5, 0, 0]], [0.2, [6, 0, 0]]], interpolation: smooth}}\n"
        "- {name: c, " CUBE ", position: [9, 0, 0]}\nconstraints:\n"
        "- {type: spring, stiffness: 0, break_distance: 0.5, next: weld, from: {piece: a}}\n"
        "- {type: hard, from: {piece: b}}\n"
        "- {type: spring, stiffness: 0, break_distance: 0.5, next: glue, from: {piece: c}}\n"
        "- {name: weld, type: hard, holds: all}\n- {name: glue, type: glue}");
    step(simulation, 500);
    const double falling = sqrt(2 * 0.5 / G);
    double values[4];
    for (size_t p = 0; p < 3; p += 2)
        assert_near(read_one(simulation, "piece.position", 3 * p + 2), -0.5,
                    2 * G * falling * 0.001);
    read_row(simulation, "piece.orient", 0, 4, values);
    assert_near(2 * asin(values[2]), 2 * falling, 2 * 2 * 0.001);
    assert_near(read_one(simulation, "constraint.distance", 1), 1, 1e-3);
    read_row(simulation, "piece.velocity", 1, 3, values);
    const double drop = -read_one(simulation, "piece.position", 5);
    assert_true(drop > 0.3);
    assert_close(vector_length(values), sqrt(2 * G * drop), 0.01);
    silt_simulation_free(simulation);
}

// If no link of n gives more than θ, the tip sags by under θ L (n/4 + 1), or twice that if let go.
static void the_automatic_step_keeps_a_cantilever_straight(void **state)
{
    (void)state;
    silt_simulation *simulation =
        start(&ON_REFERENCE, "time: {duration: 1}\n" GRAVITY "pieces: [{name: p, " CUBE
                             ", grid: [10, 1, 1], spacing: [0.2, 0, 0]}]\n"
                             "constraints: [{type: hard, holds: all, connect: {}}, {type: hard, "
                             "holds: all, from: {piece: p/0}}]");
    for (int k = 0; k < 8; k++) {
        run_for(simulation, 0.025); // falling freely, it would be 0.2 down by the end
        assert_near(read_one(simulation, "piece.position", 29), 0, 2 * 5e-3 * 2 * (10.0 / 4 + 1));
    }
    silt_simulation_free(simulation);
}

static void a_growing_piece_has_the_step_of_the_grown_one(void **state)
{
    (void)state;
    static const char *const scales[] = {"1", "{keys: [[0, 0.05], [100, 1]]}"};
    double steps[2];
    for (int k = 0; k < 2; k++) {
        silt_simulation *simulation =
            start(&ON_REFERENCE,
                  "time: {duration: 1}\n" GRAVITY FLOOR
                  "pieces: [{type: box, size: [0.4, 0.4, 0.4], position: [0, 0, 0.2], scale: %s}]",
                  scales[k]);
        steps[k] = statistic(simulation, "dt");
        run_for(simulation, 0.6);
        assert_near(read_one(simulation, "piece.position", 2),
                    k ? 0.2 * (0.05 + 0.0095 * 0.6) : 0.2, 0.02 * 0.04);
        silt_simulation_free(simulation);
    }
    assert_close(steps[1], steps[0], 0.2);
}

// All the momentum that a grain loses head-on is an impulse on the ball, unless it only rests.
static void mud_adds_its_impulse_to_glue(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {dt: 0.001, steps: 1}\nmaterials: {mud: {epsilon: 1e-4, damping: 0.1, water: {}, "
        "bonds: {reach: 0}}, rock: {}}\n"
        "emitters: [{type: points, material: mud, points: [{position: [0.9, 0, 0], velocity: [-1, "
        "0, 0], radius: 0.4, mass: 2}]}]\n"
        "pieces: [{name: a, type: sphere, material: rock, diameter: 0.8, grain_radius: 0.4}]\n"
        "constraints: [{type: glue, half_life: 1e9, from: {piece: a}}]");
    step(simulation, 1000);
    const double speed = read_one(simulation, "velocity", 0);
    assert_true(speed > 0.5);
    assert_close(read_one(simulation, "constraint.impact", 0), 2 * (1 + speed), 0.03);
    silt_simulation_free(simulation);
}

#define PERIODIC_BAR                                                                               \
    "time: {dt: 0.01, steps: 1}\ndomain: {min: [0, 0, -5], max: [10, 10, 5], periodic: [x]}\n"     \
    "materials:\n  rock: {}\n  clay: {epsilon: 0.01, water: {}, bonds: {stiffness: 100, "          \
    "break_strain: 1}}\n"                                                                          \
    "emitters: [{type: lattice, material: clay, cells: [%d, 2, 1], radius: 0.5, mass: 1, origin: " \
    "[%g, 2, 0]}]\n"                                                                               \
    "pieces: [{type: fragments, material: rock, at: 0.02}]"

static void a_long_fragment_stays_whole_in_a_periodic_box(void **state)
{
    (void)state;
    for (int across = 0; across < 2; across++) {
        const double origin = across ? 6.5 : 0.5;
        silt_simulation *simulation = start(&ON_REFERENCE, PERIODIC_BAR, 8, origin);
        step(simulation, 3);
        assert_near(remainder(read_one(simulation, "piece.position", 0) - origin - 3.5, 10), 0,
                    1e-6);
        assert_close(read_one(simulation, "piece.inertia", 4), 16 * (63.0 / 12 + 0.4 * 0.25), 1e-3);
        silt_simulation_free(simulation);
    }
    silt_simulation *ring = start(&ON_REFERENCE, PERIODIC_BAR, 10, 0.5);
    step(ring, 3);
    assert_int_equal(statistic(ring, "pieces"), 0);
    assert_int_equal(observable(ring, "bond_count"), 30);
    silt_simulation_free(ring);
}

#define UNEVEN                                                                                     \
    "pieces: [{name: b, type: box, size: [1, 1, 1], position: [0, 0, 0.5]},\n"                     \
    "  {name: a, type: box, size: [0.02, 0.02, 0.02], position: [1, 0, 0.01]}]"
#define ONE "pieces: [{name: a, " CUBE "}]\n"

static void what_will_not_go_as_written_is_warned_of(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {ONE "constraints: [{type: hard, from: {piece: a}, condir: [0, 1, 0]}]",
         "unless 'condof' is 1 or 2"},
        {ONE "constraints: [{type: hard, from: {piece: a}, break_torque: 1}]",
         "holds only `position`"},
        {ONE "forces: [{type: spin, axis: [0, 0, 1]}]", "this moves only particles"},
        {"pieces: [{" CUBE ", sites: [[0, 0, 0], [0, 0, 0], [9, 9, 9]]}]", "only 1 of these 3"},
        {"pieces: [{name: b, type: box, size: [1, 1, 1]}, {name: a, " CUBE "}]",
         "'a' starts inside 'b'"},
        {GRAVITY FLOOR UNEVEN, "give 'default' a 'modulus' of"},
        {GRAVITY FLOOR UNEVEN "\nmaterials: {rock: {modulus: 1e9}}",
         "times the steps that 'b' does"},
        {"pieces: [{name: b, type: cylinder, diameter: 2.5, height: 0.1, active: false},\n"
         "  {type: box, size: [0.01, 0.01, 0.01], position: [0, 0, 1]}]",
         "the smallest piece sets their size"},
    };
    for (size_t k = 0; k < LENGTH(cases); k++)
        assert_contains(complaints(SILT_OK, "time: {duration: 1}\n%s", cases[k][0]), cases[k][1]);
    assert_contains(
        complaints(SILT_BAD_INPUT, "time: {duration: 1}\npieces: [{" CUBE ", mass: 1e-300}]"),
        "pieces.0.mass: the mass of 'piece0', 1e-300, is out of range");
    assert_contains(complaints(SILT_BAD_INPUT, "time: {duration: 1}\npieces: [{type: box, size: "
                                               "[1, 1, 1], cells: 3, grain_radius: 1e300}]"),
                    "pieces.0.grain_radius: grains of radius 1e+300");
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(a_hard_constraint_takes_hold_where_the_anchors_are),
        cmocka_unit_test(the_automatic_step_keeps_a_cantilever_straight),
        cmocka_unit_test(a_growing_piece_has_the_step_of_the_grown_one),
        ON_EVERY_BACKEND(mud_adds_its_impulse_to_glue),
        cmocka_unit_test(a_long_fragment_stays_whole_in_a_periodic_box),
        cmocka_unit_test(what_will_not_go_as_written_is_warned_of),
    };
    if (count > 1)
        cmocka_set_test_filter(words[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
