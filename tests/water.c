// The laws of water: evaporation, rain, exposure, exchange, and what follows from them.
#include "support.h"

static void water_decays_exponentially_from_its_start_and_stops_at_one(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {dt: 0.01, steps: 0}\n"
        "materials: {mud: {density: 3, water: {max: 1.5, drying_rate: 0.1, drying_starts: 1}}}\n"
        "emitters: [{type: points, points: [{position: [0, 0, 0], grain_radius: 2, water: "
        "1.4}]}]\n");
    for (int tenth = 1; tenth <= 10; tenth++) {
        step(simulation, 50);
        const double water = fmax(1.4 * exp(-0.1 * fmax(0.5 * tenth - 1, 0)), 1);
        assert_close(read_one(simulation, "water", 0), water, 2e-6);
        assert_close(read_one(simulation, "radius", 0), 2 * water, 2e-6);
        assert_close(observable(simulation, "mean_water"), water, 2e-6);
    }
    assert_true(read_one(simulation, "water", 0) == 1);
    assert_close(read_one(simulation, "birth_water", 0), 1.4, 1e-7);
    assert_close(read_one(simulation, "mass", 0), 3 * exp(-0.4) * 4 * M_PI / 3 * 8, 1e-7);
    silt_simulation_free(simulation);
}

// A step takes a hundredth of the last bit of a float.
static void drying_far_below_the_last_bit_still_adds_up(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {dt: 0.001, steps: 0}\n"
        "materials: {mud: {water: {drying_rate: 1.0e-6}}}\n"
        "emitters: [{type: points, points: [{position: [0, 0, 0], radius: 1, water: 1.25}]}]\n");
    step(simulation, 20000);
    assert_close(1.25 - read_one(simulation, "water", 0), -1.25 * expm1(-2e-5), 0.02);
    silt_simulation_free(simulation);
}

static void a_drying_time_is_met_on_average_with_a_uniform_scatter(void **state)
{
    enum {
        COUNT = 4096
    };
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.1, steps: 0}\n"
                      "materials: {mud: {water: {max: 2, drying_time: 8, drying_scatter: 0.3}}}\n"
                      "emitters: [{type: lattice, cells: [16, 16, 16], radius: 1, water: 2}]\n");
    step(simulation, 40);
    double *water = read_field(simulation, "water");
    double mean = 0;
    double square = 0;
    for (int i = 0; i < COUNT; i++) {
        const double scatter = log(2 / water[i]) / (0.5 * log(2)) - 1;
        assert_near(scatter, 0, 0.30001);
        mean += scatter / COUNT;
        square += scatter * scatter / COUNT;
    }
    assert_near(mean, 0, 0.01);
    assert_close(square, 0.3 * 0.3 / 3, 0.05);
    free(water);
    silt_simulation_free(simulation);
}

static void mass_follows_water_on_request(void **state)
{
    silt_simulation *simulation = start(*state, "time: {dt: 0.01, steps: 0}\n"
                                                "materials: {mud: {density: 3, mass_follows_water: "
                                                "true, water: {max: 1.5, drying_rate: 0.1}}}\n"
                                                "emitters: [{type: points, points: [{position: [0, "
                                                "0, 0], grain_radius: 1, water: 1.5}]}]\n");
    step(simulation, 200);
    assert_close(read_one(simulation, "mass", 0), 3 * exp(1 - 1.5 * exp(-0.2)) * 4 * M_PI / 3,
                 3e-6);
    silt_simulation_free(simulation);
}

static void rain_pauses_drying_and_soaks_up_to_the_most(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {dt: 0.01, steps: 0}\nrain: [{at: 1, duration: 2, rate: 0.2}]\n"
        "materials: {mud: {water: {max: 1.5, drying_rate: 0.1}}}\n"
        "emitters: [{type: points, points: [{position: [0, 0, 0], radius: 1, water: 1.3}]}]\n");
    const double expected[] = {1.3 * exp(-0.1), 1.3 * exp(0.1), 1.5, 1.5 * exp(-0.1)};
    for (size_t k = 0; k < LENGTH(expected); k++) {
        step(simulation, 100);
        assert_close(read_one(simulation, "water", 0), expected[k], 2e-6);
    }
    silt_simulation_free(simulation);
}

// The integral of (w_b - 1) / (w - 1) over time is ln[(1 - 1/w_b) / (1 - 1/w)] (w_b - 1) / α.
static void viscosity_rises_with_the_water_lost_up_to_its_cap(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.001, steps: 0}\n"
                      "materials: {mud: {viscosity: 0.2, viscosity_cap: 5, water: {max: 1.5, "
                      "drying_rate: 0.5}}}\n"
                      "emitters: [{type: points, points: [{position: [0, 0, 0], velocity: [1, 0, "
                      "0], radius: 1, mass: 2, water: 1.5}]}]\n");
    const double capped_at = log(1.5 / 1.1) / 0.5;
    for (int quarter = 1; quarter <= 4; quarter++) {
        step(simulation, 250);
        const double time = 0.25 * quarter;
        const double water = 1.5 * exp(-0.5 * fmin(time, capped_at));
        const double integral =
            log((1 - 1 / 1.5) / (1 - 1 / water)) + 5 * fmax(time - capped_at, 0);
        assert_close(log(read_one(simulation, "velocity", 0)), -0.2 * 1.5 / 2 * integral, 2e-3);
    }
    silt_simulation_free(simulation);
}

// They start out of each other's lists, and are too heavy to move.
static void the_pair_force_follows_the_size_and_strength_of_swelling_grains(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.01, steps: 0}\nrain: [{at: 0, duration: 9, rate: 0.5}]\n"
                      "pair: {sigma_scale: 1, cutoff: 1.5, truncation: plain}\n"
                      "materials: {mud: {cohesion: {wet: 1, dry: 7}, water: {max: 4}}}\n"
                      "emitters: [{type: points, radius: 0.5, mass: 1.0e+12, points: [{position: "
                      "[0, 0, 0]}, {position: [3, 0, 0]}]}]\n");
    for (int k = 1; k <= 21; k++) {
        step(simulation, 10);
        const double water = exp(0.05 * k);
        const double epsilon = (7 - 6 * (water - 1) / 3) * pow(water, 3);
        const double force =
            3 < 1.5 * water ? epsilon * (12 * pow(water / 3, 12) - 6 * pow(water / 3, 6)) / 3 : 0;
        assert_near(read_one(simulation, "force", 3), force, 2e-5 * epsilon);
    }
    silt_simulation_free(simulation);
}

// The difference decays at the rate times r³ of the smaller, times the sum of 1 / r³.
static void two_grains_that_touch_even_out_their_water(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {dt: 0.001, steps: 0}\nmaterials: {mud: {water: {max: 1.25, exchange: 0.5}}}\n"
        "emitters: [{type: points, points: [{position: [0, 0, 0], grain_radius: 1, water: 1.25},\n"
        "                                   {position: [3, 0, 0], grain_radius: 2, water: "
        "1.05}]}]\n");
    step(simulation, 2000);
    const double small = read_one(simulation, "water", 0);
    const double large = read_one(simulation, "water", 1);
    assert_close(small - large, 0.2 * exp(-0.5 * (1 + 1.0 / 8) * 2), 4e-3);
    assert_close(small + 8 * large, 1.25 + 8 * 1.05, 1e-6);
    silt_simulation_free(simulation);
}

static double held_water(silt_simulation *simulation, double *unevenness)
{
    double *water = read_field(simulation, "water");
    double *radius = read_field(simulation, "grain_radius");
    double sum = 0;
    *unevenness = 0;
    for (size_t i = 0; i < silt_simulation_count(simulation); i++) {
        sum += pow(radius[i], 3) * (water[i] - 1);
        *unevenness += pow(water[i] - 1.1, 2);
    }
    free(water);
    free(radius);
    return sum;
}

static void exchange_conserves_water_among_moving_grains_of_two_materials(void **state)
{
    for (uint64_t seed = 0; seed < seeds(2); seed++) {
        silt_simulation *simulation =
            start(*state,
                  "seed: %d\ntime: {dt: 0.005, steps: 0}\ndomain: {min: [0, 0, 0], max: [7, 7, 7], "
                  "periodic: [x, y, z]}\n"
                  "materials:\n  a: {epsilon: 1, damping: 0.1, water: {max: 1.2, exchange: 1.5}}\n"
                  "  b: {epsilon: 2, water: {max: 1.24, exchange: 0.6}}\n"
                  "emitters:\n- &a {type: box, material: a, min: [0, 0, 0], max: [7, 7, 4], "
                  "radius: [0.25, 0.6], water: [1, 1.2], mass: 1, temperature: 0.2}\n"
                  "- {<<: *a, material: b, min: [0, 0, 4], max: [7, 7, 7]}\n",
                  (int)seed);
        double before = 0;
        double after = 0;
        const double held = held_water(simulation, &before);
        step(simulation, 400);
        assert_close(held_water(simulation, &after), held, 2e-6);
        assert_true(after < 0.2 * before);
        silt_simulation_free(simulation);
    }
}

// Each neighbour in a cubic lattice hides (1 - cos 30°) / 2 of the sky, which is more than a side's
// full cover.
static void buried_grains_dry_more_slowly_than_those_at_the_surface(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.01, steps: 0}\noutput: {fields: [water, exposed]}\ncolliders: "
                      "[{type: plane}]\n"
                      "materials: {mud: {water: {drying_rate: 0.01, exposure: 0.8}}}\n"
                      "emitters: [{type: lattice, cells: [3, 3, 3], origin: [0, 0, 0.5], radius: "
                      "0.5, water: 1.25}]\n");
    step(simulation, 200);
    for (size_t i = 0; i < 27; i++) {
        const bool buried = i == 4 || i == 13; // by the floor, and in the middle
        assert_near(read_one(simulation, "exposed", i), !buried, 1e-6);
        assert_close(read_one(simulation, "water", i), 1.25 * exp(-0.02 * (buried ? 0.2 : 1)),
                     1e-6);
    }
    silt_simulation_free(simulation);
}

static void contradictory_settings_are_refused_with_their_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"materials: {m: {preset: mud}}\nemitters: [{type: clump, count: 9, water: 0.9}]",
         "water: expected a number of at least 1"},
        {"materials: {m: {preset: mud}}\nemitters: [{type: clump, count: 9, water: [1, 1.3]}]",
         "above the water.max"},
        {"materials: {m: {water: {drying_rate: 1, drying_time: 1}}}",
         "'drying_rate' or 'drying_time', not both"},
        {"materials: {m: {water: {exchange: 1}}}\nemitters: [{type: clump, count: 9}]",
         "water.exchange of 'm', 1; use `dt: auto`, or at most 0.0078"},
        {"materials: {m: {cohesion: {wet: 0, dry: 700}}}", "cannot be 0 at one end only"},
        {"materials: {m: {cohesion: {dry: 700}}}", "expected both 'wet' and 'dry'"},
        {"materials: {m: {preset: mud}}\nemitters: [{type: clump, count: 9, at: 2}]\nfracture: "
         "{at: 1, cells: 2}",
         "nothing to break yet"},
        {"materials: {m: {preset: mud}}\nemitters: [{type: clump, count: 9}]\nerosion: {at: 1}",
         "give 'interval', or `rounds: 1`"},
        {"materials: {m: {length_scale: 1}}", "there is no preset to scale"},
        {"materials: {m: {bonds: {reach: 1.2}}}", "give the bonds' 'stiffness' or 'modulus'"},
        {"materials: {m: {bonds: {stiffness: 1, threshold: 3, hardening: 2}}}",
         "no bond could last"},
        {"rain: [{at: 0, duration: 1}]", "no grains hold water"},
        {"erosion: {at: 0, interval: 1}", "no grains can bond"},
        {"fracture: {at: 0, cells: 3}", "no grains can bond"},
        {"materials: {m: {preset: mud}}\nemitters: [{type: clump, count: 9}]\nfracture: {at: 0}",
         "give 'cells' or 'sites'"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_contains(complaints(SILT_BAD_INPUT, "time: {dt: 0.1, steps: 0}\n%s\n", cases[i][0]),
                        cases[i][1]);
}

static void settings_that_can_have_no_effect_draw_a_warning(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"preset: mud", "at: 0.99", "drying starts at"},
        {"water: {drying_time: 1}", "at: 0", "are born dry"},
        {"water: {max: 1.1, drying_time: 1}, bonds: {stiffness: 1}", "water: 1.1",
         "are always set"},
        {"water: {drying_time: 1}, bonds: {stiffness: 1, hardening: 3, threshold: 2.5}",
         "water: 1.2", "when they set is only 1.8"},
        {"adhesion: 1", "at: 0", "only set grains grip"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_contains(complaints(SILT_OK,
                                   "time: {duration: 1}\ncolliders: [{type: plane}]\nmaterials: "
                                   "{m: {%s}}\nemitters: [{type: clump, count: 9, %s}]\n",
                                   cases[i][0], cases[i][1]),
                        cases[i][2]);
    assert_contains(
        complaints(SILT_OK, "time: {duration: 1}\nmaterials: {m: {water: {}}}\nemitters: [{type: "
                            "clump, count: 9}]\nrain: [{at: 2, duration: 1}]\n"),
        "rain.0.at: the run ends before this");
    assert_string_equal(
        complaints(SILT_OK,
                   "time: {dt: 1, steps: 1}\nmaterials: {m: {}, unused: {water: {exchange: "
                   "100}}}\nemitters: [{type: clump, material: m, count: 9}]\n"),
        "");
}

// The wet cohesion is 0.04 density g L, with 14 grains across L.
static void a_preset_fills_the_half_of_a_cohesion_that_is_left_out(void **state)
{
    (void)state;
    silt_simulation *simulation = start(
        &ON_REFERENCE, "time: {steps: 0}\npair: {sigma_scale: 1, truncation: plain}\n"
                       "materials: {mud: {preset: mud, length_scale: 14, cohesion: {dry: 9}}}\n"
                       "emitters: [{type: points, radius: 0.5, water: 1.125, points: [{position: "
                       "[0, 0, 0]}, {position: [1, 0, 0]}]}]\n");
    assert_close(read_one(simulation, "force", 3), 6 * (0.04 * 2650 * 9.81 * 14 + 9) / 2, 1e-9);
    silt_simulation_free(simulation);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(water_decays_exponentially_from_its_start_and_stops_at_one),
        ON_EVERY_BACKEND(drying_far_below_the_last_bit_still_adds_up),
        ON_EVERY_BACKEND(a_drying_time_is_met_on_average_with_a_uniform_scatter),
        ON_EVERY_BACKEND(mass_follows_water_on_request),
        ON_EVERY_BACKEND(rain_pauses_drying_and_soaks_up_to_the_most),
        ON_EVERY_BACKEND(viscosity_rises_with_the_water_lost_up_to_its_cap),
        ON_EVERY_BACKEND(the_pair_force_follows_the_size_and_strength_of_swelling_grains),
        ON_EVERY_BACKEND(two_grains_that_touch_even_out_their_water),
        ON_EVERY_BACKEND(exchange_conserves_water_among_moving_grains_of_two_materials),
        ON_EVERY_BACKEND(buried_grains_dry_more_slowly_than_those_at_the_surface),
        cmocka_unit_test(settings_that_can_have_no_effect_draw_a_warning),
        cmocka_unit_test(a_preset_fills_the_half_of_a_cohesion_that_is_left_out),
        cmocka_unit_test(contradictory_settings_are_refused_with_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
