// When hard constraints and springs break, and what takes over.
#include "rigid.h"

// As beside fine mud. A rod as stiff as this step allows would pull 100 weights for the last bit
// of its length. This one pulls a hundredth of one, and the length is good to three bits' worth.
static void a_rod_reports_and_bears_its_load_at_a_very_short_step(void **state)
{
    silt_simulation *simulation = start(
        *state, "time: {dt: 1e-5, steps: 1}\n" GRAVITY "pieces: [{name: p, " CUBE
                ", mass: 1, grid: [2, 1, 1], spacing: [2, 0, 0]}]\nconstraints:\n"
                "- {type: hard, from: {piece: p/0}, to: {position: [0, 0, 1]}, break_force: 10.8}\n"
                "- {type: hard, from: {piece: p/1}, to: {position: [2, 0, 1]}, break_force: 8.8}");
    step(simulation, 3000);
    for (int k = 0; k < 20; k++) {
        step(simulation, 17);
        assert_close(read_one(simulation, "constraint.force", 0), G, 0.03);
    }
    assert_close(read_one(simulation, "constraint.distance", 0), 1, 2e-5);
    assert_int_equal(read_one(simulation, "constraint.broken", 0), 0);
    assert_int_equal(read_one(simulation, "constraint.broken", 1), 1);
    silt_simulation_free(simulation);
}

static void constraints_break_on_any_reading_and_hand_over(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {dt: 0.001, steps: 1}\n" GRAVITY "pieces: [{name: p, " CUBE
        ", mass: 1, grid: [6, 1, 1], spacing: [2, 0, 0]}]\nconstraints:\n"
        "- {name: soft, type: spring, stiffness: 400, damping: 40}\n"
        "- {type: hard, break_force: 9, each: [{from: {piece: p/0}}, {from: {piece: p/1}, "
        "break_force: 20},\n"
        "   {from: {piece: p/2}, next: soft}]}\n"
        "- {type: spring, stiffness: 0, break_distance: 0.5, from: {piece: p/3}}\n"
        "- {type: hard, holds: all, break_torque: 0.5, from: {piece: p/4, offset: [0.1, 0, 0]}}\n"
        "- {type: hard, break_angle: 45, from: {piece: p/5, offset: [0.1, 0, 0]}}");
    step(simulation, 1000);
    static const int kinds[6] = {-1, 1, 2, -1, -1, -1};
    for (size_t k = 0; k < 6; k++) {
        assert_int_equal(read_one(simulation, "constraint.broken", k), k != 1);
        assert_near(read_one(simulation, "constraint.kind", k), kinds[k], 0);
        assert_int_equal(read_one(simulation, "piece.position", 3 * k + 2) < -2, kinds[k] < 0);
    }
    assert_close(read_one(simulation, "piece.position", 8), -G / 400, 1e-4);
    assert_near(read_one(simulation, "constraint.distance", 3), 0.502, 0.002);
    assert_near(read_one(simulation, "constraint.angle", 5), 45.5, 0.5);
    silt_simulation_free(simulation);
}

// One piece, a chain of six and a bracket of three, each with a limit just over and just under its
// load. The last has a third of its load, and goes at once.
static void a_hard_constraint_breaks_under_its_load_and_not_by_ringing(void **state)
{
    static const double margins[2] = {1.05, 0.95};
    struct text scene = {0};
    text_add(&scene,
             "pieces: [{name: p, " CUBE ", mass: 1, grid: [7, 1, 6], spacing: [2, 0, -0.3]},\n"
             "  {name: q, " CUBE
             ", mass: 1, position: [0, 5, 0], grid: [3, 2, 1], spacing: [0.3, 2, 0]}]\n"
             "constraints:\n- type: hard\n  each:\n");
    for (int k = 0; k < 2; k++)
        text_add(&scene,
                 "  - {from: {piece: p/%d}, break_force: %g}\n  - {from: {piece: p/%d}, "
                 "break_force: %g}\n"
                 "  - {from: {piece: q/%d}, holds: all, break_torque: %g}\n",
                 k, margins[k] * G, 2 + k, margins[k] * 6 * G, 3 * k, margins[k] * 0.9 * G);
    text_add(&scene, "  - {from: {piece: p/4}, break_force: %g}\n", G / 3);
    for (int link = 1; link < 6; link++)
        text_add(&scene,
                 "  - {from: {piece: p/%d}, to: {piece: p/%d}, break_force: %g}\n  - {from: "
                 "{piece: p/%d}, to: {piece: p/%d}}\n",
                 2 + 7 * link, 7 * link - 5, 1.05 * (6 - link) * G, 3 + 7 * link, 7 * link - 4);
    for (int p = 0; p < 5; p += p == 1 ? 2 : 1)
        text_add(&scene, "  - {from: {piece: q/%d}, to: {piece: q/%d}, holds: all}\n", p + 1, p);
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.0002, steps: 1}\n" GRAVITY "%s", scene.data);
    text_free(&scene);
    step(simulation, 2);
    assert_int_equal(read_one(simulation, "constraint.broken", 6), 1);
    step(simulation, 6000);
    for (size_t k = 0; k < (size_t)statistic(simulation, "constraints"); k++)
        assert_int_equal(read_one(simulation, "constraint.broken", k), k >= 3 && k <= 6);
    silt_simulation_free(simulation);
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(a_rod_reports_and_bears_its_load_at_a_very_short_step),
        ON_EVERY_BACKEND(constraints_break_on_any_reading_and_hand_over),
        ON_EVERY_BACKEND(a_hard_constraint_breaks_under_its_load_and_not_by_ringing),
    };
    if (count > 1)
        cmocka_set_test_filter(words[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
