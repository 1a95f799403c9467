// Setting, bonds, grip, erosion and fracture.
#include "api/simulation.h"
#include "support.h"

#define HEAVY "mass: 1.0e+12"

static void grains_bond_as_they_set_and_the_bond_shrinks_with_them(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {dt: 0.01, steps: 0}\noutput: {fields: [stress]}\n"
        "materials: {mud: {water: {drying_rate: 0.01}, bonds: {set_below: 1.2, reach: 1.25, "
        "modulus: 50, break_strain: 0.1}}}\n"
        "emitters: [{type: points, grain_radius: 0.5, water: 1.25, " HEAVY ", points: [\n"
        "  {position: [0, 0, 0]}, {position: [0.84, 1.12, 0]}, {position: [-1.52, 0, 0]}]}]\n");
    step(simulation, 408); // it reaches 1.2 at ln(1.25 / 1.2) / 0.01 = 4.082
    assert_true(observable(simulation, "bond_count") == 0 && read_one(simulation, "phase", 0) == 0);
    step(simulation, 1);
    assert_true(observable(simulation, "bond_count") == 1 && read_one(simulation, "phase", 2) == 1);
    assert_true(read_one(simulation, "bonds", 0) == 0 && read_one(simulation, "bonds", 1) == 1);
    assert_true(read_one(simulation, "fragment", 1) == 0 &&
                read_one(simulation, "fragment", 2) == -1);

    step(simulation, 500);
    const double tension = 50 * 1.25 * exp(-0.0909) * 1.4 * -expm1(-0.05);
    assert_close(read_one(simulation, "force", 0), 0.6 * tension, 1e-4);
    assert_close(read_one(simulation, "force", 4), -0.8 * tension, 1e-4);
    const double parts[6] = {0.36, 0.48, 0, 0.64, 0, 0};
    for (size_t k = 0; k < 12; k++)
        assert_near(read_one(simulation, "stress", k), parts[k % 6] * tension * 1.4 / 2,
                    1e-4 * tension);

    step(simulation, 450); // the strain passes 0.1 at ln(1.1) / 0.01 = 9.531 after setting
    assert_true(observable(simulation, "bond_count") == 1);
    step(simulation, 6);
    assert_true(observable(simulation, "bond_count") == 0 && read_one(simulation, "force", 0) == 0);
    silt_simulation_free(simulation);
}

static void a_bond_between_two_materials_is_a_damped_spring_with_their_mean_constants(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.0002, steps: 0}\n"
                      "materials: {a: {bonds: {stiffness: 100, damping_ratio: 0.2, break_strain: "
                      "1}}, b: {bonds: {stiffness: 200, damping: 3, break_strain: 1}}}\n"
                      "emitters:\n- {type: points, material: a, points: [{position: [0, 0, 0], "
                      "radius: 0.5, mass: 2}]}\n"
                      "- {type: points, material: b, points: [{position: [0, 0, 1.1], velocity: "
                      "[0, 0, 1], radius: 0.5, mass: 6}]}\n");
    const double mass = 1.5;
    const double decay = (1.5 + 2 * 0.1 * sqrt(150 * mass)) / (2 * mass);
    const double frequency = sqrt(150 / mass - decay * decay);
    for (int k = 1; k <= 5; k++) {
        step(simulation, 500);
        const double stretch =
            read_one(simulation, "position", 5) - read_one(simulation, "position", 2) - 1.1;
        assert_near(stretch, exp(-decay * 0.1 * k) * sin(frequency * 0.1 * k) / frequency, 1e-4);
    }
    silt_simulation_free(simulation);
}

#define UNLIKE_PAIR                                                                                \
    "time: {dt: 0.01, steps: 0}\nmaterials: {mud: {water: {max: 1.5, drying_rate: %g},\n"          \
    "  bonds: {set_below: 1.45, stiffness: 1, break_strain: %g, strength: 2, mismatch: 3, "        \
    "hardening: %g, threshold: %g}}}\n"                                                            \
    "emitters: [{type: points, radius: 0.5, " HEAVY                                                \
    ", points: [{position: [0, 0, 0], water: 1.4},\n"                                              \
    "  {position: [1, 0, 0], water: 1.2, velocity: [%g, 0, 0]}]}]\n"

static void a_bond_breaks_at_its_strength_times_the_breaking_strain(void **state)
{
    silt_simulation *simulation = start(*state, UNLIKE_PAIR, 0.0, 0.05, 4.0, 0.0, 0.01);
    const double strength = 2 * exp(-3 * 0.2) * (1 + 3 * (1 - 0.6));
    step(simulation, (int64_t)(0.05 * strength / 1e-4));
    assert_true(observable(simulation, "bond_count") == 1);
    step(simulation, 1);
    assert_true(observable(simulation, "bond_count") == 0);
    step(simulation, 100); // still within reach
    assert_true(observable(simulation, "bond_count") == 0);
    silt_simulation_free(simulation);
}

static void a_bond_goes_when_its_strength_falls_below_the_threshold(void **state)
{
    silt_simulation *simulation = start(*state, UNLIKE_PAIR, 0.02, 9.0, 0.2, 0.6, 0.0);
    for (int k = 1; k <= 60; k++) {
        step(simulation, 10);
        const double shrunk = exp(-0.002 * k);
        const double strength =
            2 * exp(-3 * 0.2 * shrunk) * (1 - 0.8 * (1 - (1.3 * shrunk - 1) / 0.5));
        assert_true(observable(simulation, "bond_count") == (strength >= 0.6));
    }
    assert_true(observable(simulation, "bond_count") == 0);
    silt_simulation_free(simulation);
}

static void breaking_strains_are_spread_evenly_by_the_scatter(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {dt: 1, steps: 0}\ndomain: {fit: lattice, periodic: [x, y, z]}\n"
        "materials: {mud: {water: {drying_rate: 0.001}, bonds: {set_below: 2, stiffness: 1, "
        "break_strain: 0.1, scatter: 0.5}}}\n"
        "emitters: [{type: lattice, cells: [12, 12, 12], radius: 0.5, water: 1.25, " HEAVY "}]\n");
    for (int k = 0; k <= 8; k++) {
        const double intact = fmin(fmax((0.15 - expm1(0.02 * k)) / 0.1, 0), 1);
        assert_near(observable(simulation, "bond_count") / (3 * 1728), intact,
                    0.04 * sqrt(intact * (1 - intact)));
        step(simulation, 20);
    }
    silt_simulation_free(simulation);
}

static void rain_dissolves_bonds_and_drying_makes_new_ones(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {dt: 0.01, steps: 0}\nrain: [{at: 0, duration: 1, rate: 0.1}]\n"
        "materials: {mud: {water: {drying_rate: 0.1}, bonds: {set_below: 1.05, stiffness: 1, "
        "break_strain: 1}}}\n"
        "emitters: [{type: lattice, cells: [2, 2, 2], spacing: 1.2, radius: 0.5, " HEAVY "}]\n");
    for (int k = 1; k <= 20; k++) {
        step(simulation, 10);
        assert_true(observable(simulation, "bond_count") == (k < 5 || k > 15 ? 12 : 0));
    }
    silt_simulation_free(simulation);
}

static silt_simulation *start_gripping(const silt_options *options, double sideways, double upward)
{
    return start(
        options,
        "time: {dt: 0.005, steps: 0}\ngravity: [%g, 0, %g]\nmaterials: {mud: {bonds: {reach: 0}}}\n"
        "emitters: [{type: points, points: [{position: [0, 0, 0.9999], radius: 1, mass: 1}]}]\n"
        "colliders: [{type: plane, stiffness: 400, damping: 20, friction: 0.1, adhesion_stress: "
        "0.75, grip_modulus: 25}]\n",
        sideways, upward);
}

// The adhesion is 3 and the grip's stiffness 50.
static void a_set_grain_grips_until_the_adhesion_and_then_slips_or_lets_go(void **state)
{
    silt_simulation *simulation = start_gripping(*state, 2.5, 2);
    step(simulation, 1000);
    assert_close(read_one(simulation, "position", 0), 2.5 / 50, 1e-3);
    assert_close(read_one(simulation, "position", 2), 1 + 2.0 / 50, 1e-5);
    silt_simulation_free(simulation);

    simulation = start_gripping(*state, 4, -1);
    step(simulation, 500);
    assert_close(read_one(simulation, "force", 0), 4 - 3, 1e-5);
    silt_simulation_free(simulation);

    simulation = start_gripping(*state, 0, 3.2);
    step(simulation, 500);
    assert_close(read_one(simulation, "force", 2), 3.2, 1e-6);
    silt_simulation_free(simulation);
}

#define CUBE                                                                                       \
    "time: {dt: 0.01, steps: 0}\nmaterials: {rock: {bonds: {stiffness: 1}}}\n"                     \
    "emitters: [{type: lattice, cells: [5, 5, 5], radius: 0.5, " HEAVY "}]\n"

// A corner has three bonds. Once it is gone, so have the three grains beside it.
static void erosion_takes_the_loosest_surface_grains_round_by_round(void **state)
{
    for (int remove = 0; remove < 2; remove++) {
        silt_simulation *simulation =
            start(*state,
                  CUBE "erosion: {at: 0.1, interval: 0.1, rounds: 2, least_bonds: 4, remove: %s}\n",
                  remove ? "true" : "false");
        const double eroded[] = {0, 8, 32, 32};
        for (size_t round = 0; round < LENGTH(eroded); round++) {
            assert_true(observable(simulation, remove ? "removed_by_erosion" : "dust_count") ==
                        eroded[round]);
            assert_true(observable(simulation, "particle_count") == 125 - remove * eroded[round]);
            assert_true(observable(simulation, "born_count") == 125);
            step(simulation, 10);
        }
        assert_true(observable(simulation, "bond_count") == 300 - 8 * 3 - 24 * 3);
        assert_true(read_one(simulation, "id", 0) == (remove ? 2 : 0));
        assert_true(read_one(simulation, "fragment", 0) == (remove ? 2 : -1));
        silt_simulation_free(simulation);
    }
}

static void erosion_spares_buried_grains_however_loose(void **state)
{
    silt_simulation *simulation =
        start(*state, CUBE "erosion: {at: 0.1, interval: 1, least_bonds: 99}\n");
    step(simulation, 10);
    assert_true(observable(simulation, "dust_count") == 125 - 27);
    silt_simulation_free(simulation);

    simulation = start(
        *state, "time: {dt: 0.01, steps: 0}\nmaterials: {rock: {bonds: {stiffness: 1}}}\n"
                "emitters: [{type: lattice, at: 0.1, cells: [5, 5, 5], radius: 0.5, " HEAVY "}]\n"
                "erosion: {at: 0.1, interval: 0.1, least_bonds: 99}\n");
    step(simulation, 20); // the first round meets them at birth
    assert_true(observable(simulation, "dust_count") == 125 - 27);
    silt_simulation_free(simulation);
}

static void a_fracture_cuts_or_weakens_the_bonds_between_cells(void **state)
{
    silt_simulation *simulation =
        start(*state, CUBE "fracture: {at: 0.1, sites: [[0, 2, 2], [3, 2, 2]]}\n");
    step(simulation, 9);
    assert_true(observable(simulation, "bond_count") == 300 &&
                read_one(simulation, "cell", 0) == -1);
    step(simulation, 1);
    assert_true(observable(simulation, "bond_count") == 275);
    for (size_t i = 0; i < 10; i++) {
        assert_true(read_one(simulation, "cell", i) == (i % 5 > 1));
        assert_true(read_one(simulation, "fragment", i) == (i % 5 > 1 ? 2 : 0));
        assert_near(read_one(simulation, "cell_offset", 3 * i),
                    (double)(i % 5) - (i % 5 > 1 ? 3 : 0), 1e-6);
    }
    silt_simulation_free(simulation);

    simulation = start(
        *state,
        "time: {dt: 1, steps: 0}\nfracture: {at: 0, sites: [[0, 2, 2], [3, 2, 2]], bond_factor: "
        "0.5}\n"
        "materials: {rock: {water: {drying_rate: 0.001}, bonds: {set_below: 2, stiffness: 1, "
        "break_strain: 0.1}}}\n"
        "emitters: [{type: lattice, cells: [5, 5, 5], radius: 0.5, water: 1.25, " HEAVY "}]\n");
    step(simulation, 48); // ln(1.05) = 0.0488
    assert_true(observable(simulation, "bond_count") == 300);
    step(simulation, 1);
    assert_true(observable(simulation, "bond_count") == 275);
    silt_simulation_free(simulation);
}

// A lump of rock flies through a periodic box and its sorts. More grains are born, and some erode.
static silt_simulation *start_flying(const silt_options *options, uint64_t seed)
{
    return start(
        options,
        "seed: %d\ntime: {dt: 0.01, steps: 0}\ndomain: {min: [0, 0, 0], max: [12, 12, 30], "
        "periodic: [x, y]}\n"
        "erosion: {at: 2.5, interval: 0.3, rounds: 2, least_bonds: 5, remove: true}\n"
        "materials: {sand: {}, rock: {bonds: {stiffness: 30, reach: 1.2, break_strain: 9}},\n"
        "  mud: {epsilon: 0.01, water: {drying_rate: 0.1, drying_scatter: 0.5}, bonds: {stiffness: "
        "30, break_strain: 9}}}\n"
        "emitters:\n- &a {type: sphere, material: rock, diameter: 7, radius: [0.22, 0.6], mass: 1, "
        "velocity: [5, -3, 0]}\n"
        "- {<<: *a, material: sand, center: [0, 0, 9], diameter: 2}\n"
        "- {<<: *a, material: mud, at: 1, center: [0, 0, 20], diameter: 8, water: 1.2}\n",
        (int)seed);
}

static bool has_bond(const double *bonds, size_t count, double first, double second)
{
    for (size_t k = 0; k < count; k++)
        if (bonds[2 * k] == first && bonds[2 * k + 1] == second)
            return true;
    return false;
}

// Each end's record is checked against the other's whenever bonds are read.
static void bonds_survive_sorting_births_and_deaths(void **state)
{
    for (uint64_t seed = 0; seed < seeds(2); seed++) {
        silt_simulation *simulation = start_flying(*state, seed);
        const size_t first_born = silt_simulation_count(simulation);
        double *position = read_field(simulation, "position");
        double *radius = read_field(simulation, "radius");
        double *species = read_field(simulation, "species");
        step(simulation, 350);
        const size_t count = silt_simulation_count(simulation);
        const size_t bond_count = (size_t)observable(simulation, "bond_count");
        double *ids = read_field(simulation, "id");
        double *bonds = read_field(simulation, "bonds");
        assert_true(statistic(simulation, "rebuilds") > 20 &&
                    observable(simulation, "removed_count") > 10);
        assert_true(observable(simulation, "born_count") ==
                    (double)count + observable(simulation, "removed_by_erosion"));
        assert_true(bonds[2 * bond_count - 2] >= (double)first_born);
        for (size_t a = 0; a < count && ids[a] < (double)first_born; a++) {
            for (size_t b = 0; b < a; b++) {
                const size_t i = (size_t)ids[b];
                const size_t j = (size_t)ids[a];
                const double distance = space_distance(&(struct space){.period = {12, 12, 0}},
                                                       position + 3 * i, position + 3 * j);
                const bool near =
                    species[i] == 1 && species[j] == 1 && distance <= 1.2 * (radius[i] + radius[j]);
                assert_int_equal(has_bond(bonds, bond_count, ids[b], ids[a]), near);
            }
        }
        double *const arrays[] = {position, radius, species, ids, bonds};
        for (size_t k = 0; k < LENGTH(arrays); k++)
            free(arrays[k]);
        silt_simulation_free(simulation);
    }
}

static void neither_full_tables_nor_the_division_of_steps_changes_the_run(void **state)
{
    silt_options cramped = *(const silt_options *)*state;
    cramped.flags = OPTION_CRAMPED;
    silt_simulation *sides[3] = {start_flying(*state, 1), start_flying(*state, 1),
                                 start_flying(&cramped, 1)};
    step(sides[0], 350);
    for (int k = 0; k < 50; k++) {
        step(sides[1], 7);
        free(read_field(sides[1], "bonds"));
    }
    step(sides[2], 350);
    assert_true(statistic(sides[2], "list_growths") > statistic(sides[0], "list_growths") + 1);
    double *expected = read_field(sides[0], "position");
    double *divided = read_field(sides[1], "position");
    assert_memory_equal(divided, expected, 3 * silt_simulation_count(sides[0]) * sizeof *expected);
    // Cramped buckets sort the grains differently, which changes the order of sums.
    assert_true(observable(sides[2], "bond_count") == observable(sides[0], "bond_count"));
    double *crowded = read_field(sides[2], "position");
    for (size_t k = 0; k < 3 * silt_simulation_count(sides[0]); k++)
        assert_near(remainder(crowded[k] - expected[k], 12), 0, 1e-3);
    free(expected);
    free(divided);
    free(crowded);
    for (int k = 0; k < 3; k++)
        silt_simulation_free(sides[k]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(grains_bond_as_they_set_and_the_bond_shrinks_with_them),
        ON_EVERY_BACKEND(a_bond_between_two_materials_is_a_damped_spring_with_their_mean_constants),
        ON_EVERY_BACKEND(a_bond_breaks_at_its_strength_times_the_breaking_strain),
        ON_EVERY_BACKEND(a_bond_goes_when_its_strength_falls_below_the_threshold),
        ON_EVERY_BACKEND(breaking_strains_are_spread_evenly_by_the_scatter),
        ON_EVERY_BACKEND(rain_dissolves_bonds_and_drying_makes_new_ones),
        ON_EVERY_BACKEND(a_set_grain_grips_until_the_adhesion_and_then_slips_or_lets_go),
        ON_EVERY_BACKEND(erosion_takes_the_loosest_surface_grains_round_by_round),
        ON_EVERY_BACKEND(erosion_spares_buried_grains_however_loose),
        ON_EVERY_BACKEND(a_fracture_cuts_or_weakens_the_bonds_between_cells),
        ON_EVERY_BACKEND(bonds_survive_sorting_births_and_deaths),
        ON_BOTH_FAMILIES(neither_full_tables_nor_the_division_of_steps_changes_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
