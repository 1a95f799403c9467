// Glue: the bodies that it makes, the impacts on it, and its breaking.
#include "rigid.h"

static void glued_pieces_tumble_as_the_whole_does(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {dt: 0.002, steps: 1}\nconstraints: [{type: glue, connect: {pieces: "
        "cut}}]\npieces:\n"
        "- &whole {type: box, size: [3, 2, 1], mass: 12, grain_radius: 0.2, spin: [1, 3, 0.5],\n"
        "   velocity: [0, 0, 1]}\n"
        "- {<<: *whole, name: cut, cells: 6, position: [9, 0, 0]}");
    double *first = read_field(simulation, "piece.position");
    const double energy = observable(simulation, "kinetic_energy");
    step(simulation, 1000);
    double orient[4];
    read_row(simulation, "piece.orient", 0, 4, orient);
    for (size_t p = 1; p < 7; p++) {
        double expected[3];
        double actual[3];
        vector_subtract(first + 3 * p, (const double[3]){9, 0, 0}, expected);
        turn_vector(orient, expected, expected);
        read_row(simulation, "piece.position", p, 3, actual);
        vector_subtract(actual, (const double[3]){9, 0, 2}, actual);
        assert_near(vector_distance(actual, expected), 0, 1e-4);
    }
    assert_close(observable(simulation, "kinetic_energy"), energy, 1e-4);
    free(first);
    silt_simulation_free(simulation);
}

// A ball of mass 100 at speed 5 bounces off glue that the world holds: an impulse of 1000.
#define STRUCK                                                                                     \
    "time: {dt: 0.0001, steps: 1}\nmaterials: {rock: {restitution: 1, stiffness: 1e7}}\npieces:\n" \
    "- {" BALL ", mass: 100, position: [0, 0, 0.201], velocity: [0, 0, -5]}\n"                     \
    "- {" BALL ", mass: 100, copies: [{name: A}, {name: B, position: [1, 0, 0]},\n"                \
    "   {name: C, position: [2, 0, 0]}, {name: D, position: [3, 0, 0]}]}\n"                        \
    "constraints:\n- type: glue\n  each:\n  - {from: {piece: A}, to: {piece: B}}\n"                \
    "  - {from: {piece: A}, to: {piece: C}, propagation: 0.5}\n"                                   \
    "  - {from: {piece: C}, to: {piece: D}}\n  - {from: {piece: D}}\n"

static void an_impulse_of_1000_spreads_as_400_400_200(void **state)
{
    // A second round: A keeps 400/2.5 and gets 400/2 from B and 200/5 from C, and so on.
    static const double shares[3][4] = {{1000, 0, 0, 0}, {400, 400, 200, 0}, {400, 360, 160, 80}};
    for (int rounds = 0; rounds < 3; rounds++) {
        silt_simulation *simulation =
            start(*state, STRUCK "  half_life: 1e9\n  propagation_rounds: %d", rounds);
        step(simulation, 200);
        assert_close(read_one(simulation, "piece.velocity", 2), 5, 1e-3);
        for (size_t p = 0; p < 4; p++) {
            assert_near(read_one(simulation, "piece.impact", p + 1), shares[rounds][p], 0.5);
            assert_int_equal(read_one(simulation, "piece.body", p + 1), -1);
        }
        assert_near(read_one(simulation, "constraint.impact", 0), shares[rounds][0], 0.5);
        assert_near(read_one(simulation, "constraint.impact", 2), shares[rounds][2], 0.5);
        silt_simulation_free(simulation);
    }
}

static void impact_halves_in_a_half_life(void **state)
{
    silt_simulation *simulation = start(*state, STRUCK "  half_life: 0.05");
    step(simulation, 200);
    const double glue = read_one(simulation, "constraint.impact", 0);
    const double piece = read_one(simulation, "piece.impact", 3);
    assert_true(glue > 300 && piece > 150);
    step(simulation, 500);
    assert_close(read_one(simulation, "constraint.impact", 0), glue / 2, 1e-5);
    assert_close(read_one(simulation, "piece.impact", 3), piece / 2, 1e-5);
    silt_simulation_free(simulation);
}

#define BEAM                                                                                       \
    "time: {duration: 1}\npieces:\n"                                                               \
    "- {name: beam, " CUBE ", mass: 1, grid: [9, 1, 1], spacing: [0.2, 0, 0]}\n"                   \
    "- {" BALL ", mass: 1, position: [0.61, 0.01, 0.21], velocity: [0, 0, %g]}\n"                  \
    "constraints:\n- {type: glue, strength: 0.5, connect: {pieces: beam}%s}\n"

static void a_weak_hit_breaks_nothing_and_a_strong_one_the_glue_near_it(void **state)
{
    for (int strong = 0; strong < 2; strong++) {
        silt_simulation *simulation = start(*state, BEAM, strong ? -3.0 : -0.5, "");
        assert_int_equal(statistic(simulation, "constraints"), 8);
        double before[2][3];
        double after[2][3];
        momentum(simulation, before[0]);
        angular_momentum(simulation, before[1]);
        run_for(simulation, 0.2);
        momentum(simulation, after[0]);
        angular_momentum(simulation, after[1]);
        for (int k = 0; k < 2; k++)
            assert_near(vector_distance(before[k], after[k]), 0, 2e-5);
        for (size_t k = 0; k < 8; k++) {
            const double broken = read_one(simulation, "constraint.broken", k);
            if (!strong || k == 0 || k > 4) // one link on from the ends of the one that is hit
                assert_int_equal(broken, 0);
            if (strong && (k == 2 || k == 3))
                assert_int_equal(broken, 1);
        }
        assert_int_equal(read_one(simulation, "piece.body", 3), strong ? 3 : 0);
        assert_int_equal(read_one(simulation, "piece.body", 8),
                         read_one(simulation, "piece.body", 5));
        silt_simulation_free(simulation);
    }
}

static void glue_holds_to_keyframes_and_lets_go_with_them(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {dt: 0.001, steps: 1}\npieces:\n"
        "- {name: p, " CUBE ", mass: 1, copies: [{position: [1, 0, 0]}, {position: [2, 0, 0]}]}\n"
        "- {name: hub, " CUBE ", mass: 1, rotate: {keys: [[0, [0, 0, 0]], [0.25, [0, 0, 90]]]}}\n"
        "constraints: [{type: glue, each: [{from: {piece: p/0}, to: {piece: hub}},\n"
        "  {from: {piece: p/0}, to: {piece: p/1}}]}]");
    step(simulation, 249);
    assert_int_equal(read_one(simulation, "piece.body", 1), 2);
    step(simulation, 1 + 250);
    // Its centre, which is the middle piece's, has flown off at 2π for a quarter turn.
    assert_int_equal(read_one(simulation, "piece.body", 2), 0);
    for (size_t p = 0; p < 3; p++) {
        assert_near(read_one(simulation, "piece.position", 3 * p),
                    -M_PI / 2 + (p ? 2.0 * (double)p - 3 : 0), 1e-4);
        assert_near(read_one(simulation, "piece.position", 3 * p + 1), 1, 1e-4);
    }
    silt_simulation_free(simulation);
}

static void a_glued_body_is_weighed_again_as_it_shrinks(void **state)
{
    silt_simulation *simulation = start(
        *state, "time: {dt: 0.001, steps: 1}\n" GRAVITY "pieces:\n- {name: a, " CUBE ", mass: 8}\n"
                "- {name: b, " CUBE
                ", mass: 8, position: [0, 0, -1], scale: {keys: [[0, 1], [0.1, 0.5]]}}\n"
                "constraints: [{type: glue, from: {piece: a}, to: {piece: b}},\n"
                "  {type: spring, stiffness: 900, damping: 180, from: {piece: a}}]");
    step(simulation, 1500);
    assert_close(read_one(simulation, "constraint.force", 1), 9 * G, 1e-4);
    assert_close(read_one(simulation, "constraint.distance", 0), 1, 1e-5);
    silt_simulation_free(simulation);
}

#define RUBBLE                                                                                     \
    "time: {duration: 1}\n" GRAVITY FLOOR "pieces:\n"                                              \
    "- {name: rock, type: box, size: [0.3, 0.3, 0.3], cells: 8, grain_radius: 0.025,\n"            \
    "   rotate: [20, 30, 0], position: [0, 0, 0.3], velocity: [0, 0, -1]}\n"                       \
    "constraints:\n- {type: glue, strength: 3, propagation_rounds: 2, next: soft, connect: {}}\n"  \
    "- {name: soft, type: spring, stiffness: 500, damping: 5, break_force: 10}\n"

static void assert_same_bits(silt_simulation *a, silt_simulation *b, const char *field,
                             size_t count)
{
    double *first = read_field(a, field);
    double *second = read_field(b, field);
    assert_memory_equal(first, second, count * sizeof *first);
    free(first);
    free(second);
}

static void every_run_gives_the_same_bits_however_it_is_stepped(void **state)
{
    silt_simulation *whole = start(*state, RUBBLE);
    silt_simulation *halting = start(*state, RUBBLE);
    step(whole, 900);
    for (int k = 0; k < 300; k++)
        step(halting, 1 + k % 5);
    assert_true(read_one(whole, "piece.body", 7) != 0 || read_one(whole, "piece.body", 3) != 0);
    assert_same_bits(whole, halting, "piece.transform", (size_t)8 * 16);
    assert_same_bits(whole, halting, "velocity", 3 * silt_simulation_count(whole));
    assert_same_bits(whole, halting, "constraint.impact", (size_t)statistic(whole, "constraints"));
    silt_simulation_free(whole);
    silt_simulation_free(halting);
}

// The copy gets the friction springs, the impacts on their way, and the laws that have taken over.
static void a_copy_on_the_reference_goes_on_as_the_original_does(void **state)
{
    silt_simulation *original = start(*state, RUBBLE);
    for (int point = 0; point < 6; point++) {
        step(original, 100);
        silt_simulation *copy = NULL;
        assert_int_equal(silt_simulation_copy(original, &ON_REFERENCE, &copy, NULL), SILT_OK);
        step(original, 20);
        step(copy, 20);
        for (size_t k = 0; k < (size_t)3 * 8; k++)
            assert_near(read_one(copy, "piece.velocity", k),
                        read_one(original, "piece.velocity", k), 5e-3);
        assert_same_bits(original, copy, "constraint.kind", (size_t)statistic(copy, "constraints"));
        silt_simulation_free(copy);
    }
    silt_simulation_free(original);
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(glued_pieces_tumble_as_the_whole_does),
        ON_EVERY_BACKEND(an_impulse_of_1000_spreads_as_400_400_200),
        ON_EVERY_BACKEND(impact_halves_in_a_half_life),
        ON_EVERY_BACKEND(a_weak_hit_breaks_nothing_and_a_strong_one_the_glue_near_it),
        ON_EVERY_BACKEND(glue_holds_to_keyframes_and_lets_go_with_them),
        ON_EVERY_BACKEND(a_glued_body_is_weighed_again_as_it_shrinks),
        ON_EVERY_BACKEND(every_run_gives_the_same_bits_however_it_is_stepped),
        ON_EVERY_BACKEND(a_copy_on_the_reference_goes_on_as_the_original_does),
    };
    if (count > 1)
        cmocka_set_test_filter(words[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
