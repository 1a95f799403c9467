// Constraints and glue across the faces of a periodic box.
#include "rigid.h"

#define BOX "domain: {min: [0, -9, -9], max: [2, 9, 9], periodic: [x]}\n"

// A row of seven, which is longer than half the box, with a ball to break it and a rod to the
// world.
static silt_simulation *start_row(void **state, const char *constraints, double shift)
{
    struct text copies = {0};
    for (int k = 0; k < 7; k++)
        text_add(&copies, "{position: [%.17g, 0, 0]}, ", fmod(0.3 + 0.2 * k + shift, 2));
    silt_simulation *simulation =
        start(*state,
              "time: {dt: 0.0005, steps: 1}\n" BOX "materials: {rock: {stiffness: 2e4}}\npieces:\n"
              "- {name: p, " CUBE ", mass: 1, copies: [%s]}\n"
              "- {" BALL ", mass: 1, position: [%.17g, 0.01, 0.21], velocity: [0, 0, -3]}\n"
              "constraints:\n- {connect: {pieces: p}, %s}\n"
              "- {type: hard, from: {piece: p/6}, to: {position: [%.17g, 0, 0.3]}}",
              copies.data, 0.52 + shift, constraints, fmod(1.9 + shift, 2));
    text_free(&copies);
    return simulation;
}

// Space has no seam, so where the faces are makes no difference.
static void a_network_moves_alike_wherever_the_faces_cut_it(void **state)
{
    static const char *const kinds[] = {"type: glue, strength: 0.5", "type: hard, holds: all",
                                        "type: spring, stiffness: 300, damping: 1"};
    for (uint64_t seed = 0; seed < seeds(*state == &ON_REFERENCE ? 6 : 2); seed++) {
        uint64_t random = seed;
        const double shift = seed ? draw(&random, 0.55, 1.65) : 0.8;
        silt_simulation *inside = start_row(&(void *){(void *)&ON_REFERENCE}, kinds[seed % 3], 0);
        silt_simulation *across = start_row(state, kinds[seed % 3], shift);
        assert_int_equal(statistic(across, "constraints"), 7);
        step(inside, 200);
        step(across, 200);
        assert_true(read_one(inside, "piece.position", 5) < -0.02);
        assert_true(seed % 3 || read_one(inside, "piece.body", 6) > 0);
        for (size_t p = 0; p < 7; p++) {
            double place[3];
            read_row(inside, "piece.position", p, 3, place);
            const double first = 0.3 + 0.2 * (double)p;
            assert_vector(across, "piece.position", p, place[0] - first + fmod(first + shift, 2),
                          place[1], place[2], 1e-4);
        }
        silt_simulation_free(inside);
        silt_simulation_free(across);
    }
}

// Ten cubes close round the box. One's momentum is shared by all, which can roll about their length
// but not swing. Another is glued across the face to a hub that turns a quarter.
static void a_ring_only_rolls_and_a_hub_carries_what_is_across_a_face(void **state)
{
    struct text copies = {0};
    for (int k = 0; k < 10; k++)
        text_add(&copies, "{position: [%g, 0, 0]%s}, ", 0.1 + 0.2 * k,
                 k ? "" : ", velocity: [0, 0, 10], spin: [20, 0, 0]");
    silt_simulation *simulation =
        start(*state,
              "time: {dt: 0.001, steps: 1}\n" BOX "pieces:\n- {name: p, " CUBE
              ", mass: 1, copies: [%s]}\n"
              "- {name: arm, " CUBE ", position: [1.9, 5, 0], active_at: 0.002}\n"
              "- {name: hub, " CUBE ", position: [0.1, 5, 0], active: false, rotate: {keys: [[0.1, "
              "[0, 0, 0]], [0.2, [0, 0, 90]]]}}\n"
              "constraints: [{type: glue, connect: {}}]",
              copies.data);
    text_free(&copies);
    assert_int_equal(statistic(simulation, "constraints"), 11);
    step(simulation, 300);
    for (size_t p = 0; p < 10; p++) {
        assert_vector(simulation, "piece.position", p, 0.1 + 0.2 * (double)p, 0, 0.3, 1e-5);
        assert_vector(simulation, "piece.spin", p, 2, 0, 0, 1e-5);
    }
    assert_vector(simulation, "piece.position", 10, 2.1, 4.8, 0, 1e-5);
    silt_simulation_free(simulation);
}

// The same ring, which the device must find for itself when it becomes active.
static void a_ring_that_is_let_go_does_not_swing(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.001, steps: 1}\n" BOX "pieces: [{name: p, " CUBE
                      ", mass: 1, position: [0.1, 0, 0],\n"
                      "  grid: [10, 1, 1], spacing: [0.2, 0, 0], active_at: "
                      "0.01}]\nconstraints:\n- {type: glue, connect: {}}\n"
                      "- {type: spring, stiffness: 1000, from: {piece: p/0}, to: {position: [0.1, "
                      "0, 1]}, rest: 0.9}");
    step(simulation, 210);
    for (size_t p = 0; p < 10; p++)
        assert_vector(simulation, "piece.position", p, 0.1 + 0.2 * (double)p, 0,
                      0.1 * (1 - cos(10 * 0.2)), 1e-3);
    silt_simulation_free(simulation);
}

// Four particles round the box have four springs, whose pulls cancel.
static void neighbour_springs_close_round_the_box(void **state)
{
    (void)state;
    silt_simulation *simulation = start(
        &ON_REFERENCE, "time: {dt: 0.01, steps: 1}\n" BOX
                       "emitters: [{type: lattice, cells: [4, 1, 1], spacing: 0.5, radius: 0.25}]\n"
                       "links: [{type: neighbors, search_radius: 1.1, stiffness: 10, rest: 0.4}]");
    for (size_t i = 0; i < 4; i++)
        assert_vector(simulation, "force", i, 0, 0, 0, 1e-12);
    silt_simulation_free(simulation);
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(a_network_moves_alike_wherever_the_faces_cut_it),
        ON_EVERY_BACKEND(a_ring_only_rolls_and_a_hub_carries_what_is_across_a_face),
        ON_EVERY_BACKEND(a_ring_that_is_let_go_does_not_swing),
        cmocka_unit_test(neighbour_springs_close_round_the_box),
    };
    if (count > 1)
        cmocka_set_test_filter(words[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
