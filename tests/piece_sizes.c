// Cells that change size together, and pieces of very different sizes.
#include "rigid.h"

// Each cell is where the whole, which comes first, has it: whatever it does, the cut one does too.
static void assert_cells_follow(silt_simulation *simulation, const double *first, double tolerance)
{
    struct matrix whole;
    double centre[3];
    read_row(simulation, "piece.matrix", 0, 9, &whole.at[0][0]);
    read_row(simulation, "piece.position", 0, 3, centre);
    for (size_t p = 1; p < (size_t)statistic(simulation, "pieces"); p++) {
        double way[3];
        vector_subtract(first + 3 * p, (const double[3]){first[0] + 9, first[1], first[2]}, way);
        matrix_apply(&whole, way, way);
        assert_vector(simulation, "piece.position", p, centre[0] + 9 + way[0], centre[1] + way[1],
                      centre[2] + way[2], tolerance);
    }
}

static void glued_cells_change_size_as_the_whole_does(void **state)
{
    for (uint64_t seed = 0; seed < seeds(1); seed++) {
        uint64_t random = seed;
        silt_simulation *simulation =
            start(*state,
                  "seed: %d\ntime: {dt: 0.0005, steps: 1}\nconstraints: [{type: glue, connect: "
                  "{pieces: cut}}]\npieces:\n"
                  "- &whole {type: box, size: [3, 2, 1], mass: 12, grain_radius: 0.25, spin: [0, "
                  "0, 2], velocity: [0, 1, 0],\n"
                  "   stretch: {keys: [[0, [1, 1, 1]], [0.4, [%g, %g, 1]]]}, scale: {keys: [[0, "
                  "1], [0.4, 0.6]]}}\n"
                  "- {<<: *whole, name: cut, cells: 6, position: [9, 0, 0]}",
                  (int)seed, draw(&random, 0.5, 1), draw(&random, 1, 1.5));
        double *first = read_field(simulation, "piece.position");
        for (int k = 0; k < 3; k++) {
            step(simulation, 333);
            assert_cells_follow(simulation, first, 1e-4);
        }
        free(first);
        silt_simulation_free(simulation);
    }
}

// Two cells 0.2 apart halve. Glue to the world keeps its anchor, on the far face of the first; a
// rod or a spring between the cells halves with them; and loose cells stay where they are.
static void constraints_between_cells_change_size_with_them(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {dt: 0.001, steps: 1}\npieces: [{name: p, type: box, size: [0.4, 0.2, 0.2], mass: "
        "2, grain_radius: 0.05,\n"
        "  sites: [[-1, 0, 0], [1, 0, 0]], grid: [1, 5, 1], spacing: [0, 2, 0], rotate: [0, 90, "
        "0],\n"
        "  stretch: {keys: [[0, [1, 1, 1]], [0.2, [0.5, 1, 1]]], interpolation: "
        "smooth}}]\nconstraints:\n"
        "- {type: glue, each: [{from: {piece: p/0/0}, to: {piece: p/0/1}}, {from: {piece: p/0/0, "
        "offset: [-0.1, 0, 0]}}]}\n"
        "- {type: hard, each: [{from: {piece: p/1/0}, to: {piece: p/1/1}}, {from: {piece: p/2/0}, "
        "to: {piece: p/2/1}, holds: all}]}\n"
        "- {type: spring, stiffness: 5000, damping: 50, from: {piece: p/3/0}, to: {piece: p/3/1}}");
    step(simulation, 500);
    static const double heights[5][2] = {
        {0.15, 0.05}, {0.05, -0.05}, {0.05, -0.05}, {0.05, -0.05}, {0.1, -0.1}};
    for (size_t p = 0; p < 10; p++)
        assert_vector(simulation, "piece.position", p, 0, (double)(p - p % 2),
                      heights[p / 2][p % 2], 1e-5);
    silt_simulation_free(simulation);
}

// A cell's velocity has its share of the growth in it, and a copy does not count that twice.
static void a_growing_cell_has_the_speed_of_its_place(void **state)
{
    silt_simulation *simulation =
        start(*state,
              "time: {dt: 0.001, steps: 1}\n"
              "pieces: [{name: p, type: box, size: [0.4, 0.2, 0.2], mass: 2, grain_radius: 0.05,\n"
              "  sites: [[-1, 0, 0], [1, 0, 0]], scale: {keys: [[0, 1], [1, 3]]}}]\nconstraints:\n"
              "- {type: glue, from: {piece: p/0}, to: {piece: p/1}}");
    step(simulation, 100);
    silt_simulation *copy = NULL;
    assert_int_equal(silt_simulation_copy(simulation, *state, &copy, NULL), SILT_OK);
    step(copy, 150);
    assert_vector(copy, "piece.velocity", 1, 0.2, 0, 0, 1e-4);
    assert_vector(copy, "piece.position", 1, 0.15, 0, 0, 1e-6);
    silt_simulation_free(copy);
    silt_simulation_free(simulation);
}

// The sites cut a wedge and a leaf that are thinner than a grain. A light piece may sink a little,
// but nothing is thrown: no speed passes that of free fall.
static void slivers_stay_among_their_neighbours(void **state)
{
    static const char *const cuts[] = {"sites: [[0, 0, 0], [0.17, 0.004, 0.003]]",
                                       "sites: [[-0.004, 0, 0], [0, 0, 0], [0.004, 0, 0]]",
                                       "cells: 30"};
    for (uint64_t seed = 0; seed < 2 + seeds(1); seed++) {
        silt_simulation *simulation = start(*state,
                                            "seed: %d\ntime: {duration: 1}\n" GRAVITY FLOOR
                                            "pieces: [{type: box, size: [0.2, 0.2, 0.2], "
                                            "grain_radius: 0.02, position: [0, 0, 0.1], %s}]",
                                            (int)seed, cuts[seed < 2 ? seed : 2]);
        step(simulation, 30);
        for (size_t p = 0; p < (size_t)statistic(simulation, "pieces"); p++)
            assert_vector(simulation, "piece.velocity", p, 0, 0, 0,
                          1.1 * G * observable(simulation, "time"));
        silt_simulation_free(simulation);
    }
}

#define PEBBLE "{type: box, size: [0.05, 0.05, 0.05], position: [0, 0, %g]}"

// The pebble's contacts are at most 16 times as stiff as it needs, which is 4 times the steps. Its
// top and its bottom each give by less than a radius under 8000 times its weight.
static void a_pebble_bears_a_boulder_for_a_few_times_its_own_steps(void **state)
{
    silt_simulation *alone =
        start(&ON_REFERENCE, "time: {duration: 1}\n" GRAVITY FLOOR "pieces: [" PEBBLE "]", 0.93);
    silt_simulation *both = start(*state,
                                  "time: {duration: 1}\n" GRAVITY FLOOR "pieces: [" PEBBLE
                                  ", {type: box, size: [1, 1, 1], position: [0, 0, 0.55]}]",
                                  0.025);
    assert_int_equal(silt_simulation_count(both), 2 * silt_simulation_count(alone));
    assert_true(statistic(both, "dt") > statistic(alone, "dt") / 4);
    run_for(both, 0.15);
    assert_near(read_one(both, "piece.position", 5), 0.55 - 0.005, 0.005);
    assert_near(read_one(both, "piece.position", 2), 0.025 - 0.0025, 0.0025);
    silt_simulation_free(alone);
    silt_simulation_free(both);
}

// It lies between grains 8 times its own, and slides v² / (2 μ g).
static void a_small_box_slides_on_a_vast_floor_of_few_grains(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {duration: 1}\n" GRAVITY "pieces:\n"
                      "- {type: box, size: [0.1, 0.1, 0.1], position: [0.13, 0.17, 0.05], "
                      "velocity: [0.6, 0.8, 0]}\n"
                      "- {type: box, size: [8, 8, 0.5], position: [0, 0, -0.25], active: false}");
    assert_true(silt_simulation_count(simulation) < (size_t)37 * 200);
    run_for(simulation, 0.25);
    assert_vector(simulation, "piece.position", 0, 0.13 + 0.6 / G, 0.17 + 0.8 / G, 0.05, 2e-3);
    silt_simulation_free(simulation);
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(glued_cells_change_size_as_the_whole_does),
        ON_EVERY_BACKEND(constraints_between_cells_change_size_with_them),
        ON_EVERY_BACKEND(a_growing_cell_has_the_speed_of_its_place),
        ON_EVERY_BACKEND(slivers_stay_among_their_neighbours),
        ON_EVERY_BACKEND(a_pebble_bears_a_boulder_for_a_few_times_its_own_steps),
        ON_EVERY_BACKEND(a_small_box_slides_on_a_vast_floor_of_few_grains),
    };
    if (count > 1)
        cmocka_set_test_filter(words[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
