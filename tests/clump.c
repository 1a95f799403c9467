// The clump emitter.
#include "support.h"

#define WET "time: {dt: 0.1, steps: 0}\nmaterials: {mud: {water: {max: 1.5}}}\n"

static void any_two_of_diameter_count_and_grain_size_give_the_third(void **state)
{
    (void)state;
    static const struct {
        const char *keys;
        double count; // 0 if it follows
        double diameter;
    } cases[] = {
        {"noise: 0.6", 3000, 0.15},
        {"count: 500, diameter: 20", 500, 20},
        {"diameter: 12, radius: 0.5", 0, 12},
        {"count: 900, radius: 0.5, noise: 1", 900, 12},
        {"diameter: 1.2e-4, grain_radius: [3.0e-6, 5.0e-6], water: [1.1, 1.4]", 0, 1.2e-4},
    };
    for (size_t i = 0; i < LENGTH(cases) * seeds(1); i++) {
        const size_t k = i % LENGTH(cases);
        silt_simulation *simulation = start(
            &ON_REFERENCE, WET "seed: %zu\nemitters: [{type: clump, %s}]\n", i, cases[k].keys);
        if (cases[k].count > 0)
            assert_int_equal(silt_simulation_count(simulation), cases[k].count);
        assert_near(solid_volume(simulation) / (M_PI / 6 * pow(cases[k].diameter, 3)), 0.53, 0.04);
        assert_true(closest_approach(simulation, 0) >= 1);
        silt_simulation_free(simulation);
    }
}

static void clumps_of_a_few_grains_keep_them_all(void **state)
{
    (void)state;
    for (int count = 1; count <= 20; count++) {
        silt_simulation *simulation = start(
            &ON_REFERENCE, WET "seed: %d\nemitters: [{type: clump, count: %d}]\n", count, count);
        assert_int_equal(silt_simulation_count(simulation), count);
        assert_true(closest_approach(simulation, 0) >= 1);
        silt_simulation_free(simulation);
    }
}

// The farthest grain from the centre, over the radius of a ball of the same volume.
static double bulge(double noise)
{
    silt_simulation *simulation = start(&ON_REFERENCE,
                                        WET "emitters: [{type: clump, diameter: 2, count: 2000, "
                                            "noise: %g, center: [3, 4, 5], drop_height: 7}]\n",
                                        noise);
    double *position = read_field(simulation, "position");
    double *radius = read_field(simulation, "radius");
    double center[3] = {0, 0, 0};
    double farthest = 0;
    double lowest = INFINITY;
    for (size_t k = 0; k < 6000; k++)
        center[k % 3] += position[k] / 2000;
    for (size_t i = 0; i < 2000; i++) {
        farthest = fmax(farthest, vector_distance(position + 3 * i, center) + radius[i]);
        lowest = fmin(lowest, position[3 * i + 2] - radius[i]);
    }
    assert_near(lowest, 12, 1e-9);
    assert_near(hypot(center[0] - 3, center[1] - 4), 0, 0.02 + 0.4 * noise);
    free(position);
    free(radius);
    silt_simulation_free(simulation);
    return farthest;
}

static void noise_turns_a_ball_into_a_lump_at_the_given_place(void **state)
{
    (void)state;
    assert_near(bulge(0), 1, 0.03);
    assert_true(bulge(0.6) > 1.12);
}

// The mean square difference of water between grains that touch, over that between any two.
static double roughness(double mixing)
{
    silt_simulation *simulation = start(
        &ON_REFERENCE,
        WET "emitters: [{type: clump, count: 1500, radius: 0.5, water: [1.1, 1.5], mixing: %g}]\n",
        mixing);
    double *position = read_field(simulation, "position");
    double *water = read_field(simulation, "water");
    double sums[2][2] = {{0}};
    for (size_t i = 0; i < 1500; i++) {
        assert_near(water[i], 1.3, 0.2);
        for (size_t j = 0; j < i; j++) {
            double *sum = sums[vector_distance(position + 3 * i, position + 3 * j) < 1.1];
            sum[0] += pow(water[i] - water[j], 2);
            sum[1]++;
        }
    }
    free(position);
    free(water);
    silt_simulation_free(simulation);
    return sums[1][0] / sums[1][1] / (sums[0][0] / sums[0][1]);
}

static void mixing_runs_from_smooth_patches_to_random(void **state)
{
    (void)state;
    assert_true(roughness(0) < 0.4);
    assert_near(roughness(1), 1, 0.1);
}

// With no gravity, each finds all the earlier ones in its way.
static void drops_come_in_turn_whole_and_clear_of_all_that_is_there(void **state)
{
    for (uint64_t seed = 0; seed < seeds(2); seed++) {
        silt_simulation *simulation =
            start(*state,
                  WET "seed: %d\ncolliders: [{type: sphere, diameter: 10}]\n"
                      "emitters: [{type: clump, drops: 5, interval: 0.2, at: 0.1, drop_height: 0, "
                      "spread: 1, count: [100, 200], radius: 0.5, water: [1, 1.5]}]\n",
                  (int)seed);
        double counts[6] = {0};
        for (int drop = 1; drop <= 5; drop++) {
            assert_true(silt_simulation_count(simulation) == counts[drop - 1]);
            step(simulation, 1);
            counts[drop] = observable(simulation, "born_count");
            assert_near(counts[drop] - counts[drop - 1], 150, 50);
            step(simulation, 1);
        }
        assert_true(counts[5] != 5 * counts[1]);
        assert_true(closest_approach(simulation, 0) >= 1 - 1e-6);
        double *position = read_field(simulation, "position");
        for (size_t i = 0; i < silt_simulation_count(simulation); i++)
            assert_true(vector_length(position + 3 * i) >= 5.5 - 1e-5);
        free(position);
        silt_simulation_free(simulation);
    }
}

static void a_clump_that_cannot_fit_is_refused_before_any_step(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"emitters: [{type: clump, diameter: 5, count: 500, radius: 0.5}]",
         "500 grains of this size do not fit in a clump that is 5 across"},
        {"emitters: [{type: clump, diameter: 1, radius: 2}]", "'radius' is the size of a grain"},
        {"domain: {min: [-2, -2, 0], max: [2, 2, 99], boundary: wall}\nemitters: [{type: clump, "
         "at: 1, diameter: 5, count: 99}]",
         "a collider is in its way, there and higher up"},
        {"domain: {min: [-2, -2, 0], max: [2, 2, 99], periodic: [y]}\nemitters: [{type: clump, "
         "diameter: 5, count: 99}]",
         "where space repeats every 4"},
        {"emitters: [{type: clump, diameter: 1, radius: 1.0e-6}]", "this would emit"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_contains(complaints(SILT_BAD_INPUT, WET "%s\n", cases[i][0]), cases[i][1]);
    assert_contains(complaints(SILT_OK, "time: {dt: 0.1, steps: 5}\nemitters: [{type: clump, "
                                        "count: 9, drops: 9, interval: 0.2}]\n"),
                    "the run ends after 3 of these");
}

static double automatic_step(const char *emitters)
{
    silt_simulation *simulation =
        start(&ON_REFERENCE,
              "time: {duration: 1}\ngravity: [0, 0, -9.81]\ncolliders: [{type: plane}]\n"
              "materials: {mud: {preset: mud}}\nemitters: [&a {type: clump, at: 0.01, count: 30, "
              "spread: 0}, %s]\n",
              emitters);
    const double dt = statistic(simulation, "dt");
    silt_simulation_free(simulation);
    return dt;
}

static void the_step_allows_for_clumps_that_start_on_top_of_each_other(void **state)
{
    (void)state;
    const double stacked = automatic_step("*a, *a, *a, *a, *a, *a, *a");
    assert_close(automatic_step("{<<: *a, drops: 7}"), stacked, 0.2);
    assert_true(automatic_step("{<<: *a, drops: 7, spread: 50}") > 1.3 * stacked);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_two_of_diameter_count_and_grain_size_give_the_third),
        cmocka_unit_test(clumps_of_a_few_grains_keep_them_all),
        cmocka_unit_test(noise_turns_a_ball_into_a_lump_at_the_given_place),
        cmocka_unit_test(mixing_runs_from_smooth_patches_to_random),
        ON_EVERY_BACKEND(drops_come_in_turn_whole_and_clear_of_all_that_is_there),
        cmocka_unit_test(the_step_allows_for_clumps_that_start_on_top_of_each_other),
        cmocka_unit_test(a_clump_that_cannot_fit_is_refused_before_any_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
