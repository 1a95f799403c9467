// The emitters: where particles are born, with what, and when.
#include "support.h"

#define STILL "time: {dt: 0.1, steps: 0}\n"

// How deep a point lies in each of the shapes below.
static double depth_in_box(const double p[3])
{
    return fmin(fmin(6 - fabs(p[0] - 7), 5 - fabs(p[1] + 2)), 4 - fabs(p[2] - 4));
}

static double depth_in_sphere(const double p[3])
{
    return 6 - vector_length((double[3]){p[0] - 1, p[1] - 2, p[2] - 3});
}

static double depth_in_cylinder(const double p[3])
{
    const double along = 0.6 * p[0] + 0.8 * p[2];
    return fmin(7 - fabs(along), 4.5 - sqrt(fmax(vector_dot(p, p) - along * along, 0)));
}

static void shapes_are_filled_densely_from_inside_with_no_overlap(void **state)
{
    (void)state;
    static const struct {
        const char *keys;
        double (*depth)(const double[3]);
        double volume;
    } shapes[] = {
        {"type: box, min: [1, -7, 0], max: [13, 3, 8]", depth_in_box, 960},
        {"type: sphere, center: [1, 2, 3], diameter: 12", depth_in_sphere, 288 * M_PI},
        {"type: cylinder, axis: [3, 0, 4], diameter: 9, height: 14", depth_in_cylinder,
         283.5 * M_PI},
    };
    static const char *const sizes[] = {"radius: 0.5", "grain_radius: [0.3, 0.5], water: [1, 1.25]",
                                        "count: 777", "radius: [0.1, 1]"};
    for (uint64_t seed = 0; seed < seeds(1) * LENGTH(shapes) * LENGTH(sizes); seed++) {
        const size_t shape = seed % LENGTH(shapes);
        const size_t size = seed % LENGTH(sizes);
        silt_simulation *simulation = start(
            &ON_REFERENCE, STILL "seed: %d\nmaterials: {a: {water: {}}}\nemitters: [{%s, %s}]",
            (int)seed, shapes[shape].keys, sizes[size]);
        double *position = read_field(simulation, "position");
        double *radius = read_field(simulation, "radius");
        for (size_t i = 0; i < silt_simulation_count(simulation); i++)
            assert_true(shapes[shape].depth(position + 3 * i) > radius[i] - 1e-9);
        assert_true(closest_approach(simulation, 0) >= 1);
        assert_near(solid_volume(simulation) / shapes[shape].volume, 0.57,
                    0.07); // loose to close packing, less the walls
        if (size == 2)
            assert_int_equal(silt_simulation_count(simulation), 777);
        free(position);
        free(radius);
        silt_simulation_free(simulation);
    }
}

static void a_fill_runs_through_a_periodic_face(void **state)
{
    (void)state;
    silt_simulation *simulation =
        start(&ON_REFERENCE,
              STILL "domain: {min: [0, 0, 0], max: [5, 10, 10], periodic: [x]}\n"
                    "emitters: [{type: box, min: [0, 0, 0], max: [5, 10, 10], radius: 0.5}]");
    assert_true(closest_approach(simulation, 5) >= 1 - 1e-12);
    size_t straddling = 0;
    for (size_t i = 0; i < silt_simulation_count(simulation); i++)
        straddling += fabs(read_one(simulation, "position", 3 * i) - 2.5) > 2.1;
    assert_close((double)straddling, 0.16 * (double)silt_simulation_count(simulation), 0.3);
    silt_simulation_free(simulation);
}

static void a_shape_one_grain_thick_still_fills(void **state)
{
    (void)state;
    silt_simulation *simulation =
        start(&ON_REFERENCE,
              STILL "emitters: [{type: box, min: [0, 0, 0], max: [10, 10, 1], radius: 0.5}]");
    assert_in_range(silt_simulation_count(simulation), 70, 115);
    assert_true(closest_approach(simulation, 0) >= 1);
    silt_simulation_free(simulation);
}

static void equal_grains_do_not_jam_along_a_boxs_edges(void **state)
{
    (void)state;
    // 55 % of the volume. An error here would say that they do not fit.
    assert_string_equal(complaints(SILT_OK, STILL "emitters: [{type: box, min: [0, 0, 0], max: "
                                                  "[30, 30, 15], radius: 0.5, count: 14180}]"),
                        "");
}

static void lattices_have_their_density_and_touch_by_default(void **state)
{
    (void)state;
    static const char *const cells[] = {"sc", "bcc", "fcc"};
    const double fractions[] = {M_PI / 6, M_PI * sqrt(3) / 8, M_PI / sqrt(18)};
    for (size_t i = 0; i < LENGTH(cells); i++) {
        silt_simulation *simulation = start(
            &ON_REFERENCE,
            STILL "emitters: [{type: lattice, cell: %s, cells: [2, 3, 4], number_density: 0.3}]",
            cells[i]);
        assert_int_equal(silt_simulation_count(simulation), 24 << i);
        assert_near(closest_approach(simulation, 0), 1, 1e-12);
        assert_close(solid_volume(simulation) * 0.3 / (24 << i), fractions[i], 1e-12);
        assert_near(read_one(simulation, "position", 0), 0, 0);
        silt_simulation_free(simulation);
    }
}

static void temperature_is_exact_with_no_net_momentum(void **state)
{
    silt_simulation *simulation = start(
        *state, STILL
        "emitters: [{type: lattice, cells: [7, 5, 3], radius: 1, mass: [1, 9], temperature: 2.5}]");
    assert_close(2 * observable(simulation, "kinetic_energy"), (3 * 105 - 3) * 2.5, 1e-6);
    silt_report *report = NULL;
    assert_int_equal(silt_simulation_observe(simulation, &report, NULL), SILT_OK);
    for (size_t axis = 0; axis < 3; axis++)
        assert_near(
            silt_report_number(silt_report_item(silt_report_find(report, "momentum"), axis)), 0,
            1e-5);
    silt_report_free(report);
    silt_simulation_free(simulation);
}

static void size_and_mass_follow_the_water(void **state)
{
    silt_simulation *simulation =
        start(*state, STILL
              "materials: {other: {}, a: {density: 1000, water: {max: 2}}}\n"
              "emitters: [{type: points, material: a, grain_radius: 0.1, water: 1.5, points: [\n"
              "  {position: [0, 0, 0]}, {position: [1, 0, 0], radius: 0.6, water: 2}, {position: "
              "[2, 0, 0], mass: 7}]}]");
    assert_close(read_one(simulation, "radius", 0), 0.15, 1e-7);
    assert_close(read_one(simulation, "mass", 0), 1000 * exp(-0.5) * 4 * M_PI / 3 * 0.001, 1e-7);
    assert_close(read_one(simulation, "grain_radius", 1), 0.3, 1e-7);
    assert_close(read_one(simulation, "mass", 1), 1000 * exp(-1) * 4 * M_PI / 3 * 0.027, 1e-7);
    assert_near(read_one(simulation, "mass", 2), 7, 0);
    assert_near(read_one(simulation, "species", 2), 1, 0);
    silt_simulation_free(simulation);
}

static void ranges_are_uniform_independent_and_seeded(void **state)
{
    (void)state;
    double firsts[3];
    for (int run = 0; run < 3; run++) {
        silt_simulation *simulation = start(&ON_REFERENCE,
                                            STILL "seed: %d\nemitters: [{type: lattice, cells: "
                                                  "[20, 20, 20], radius: [1, 3], mass: [1, 3]}]",
                                            run / 2);
        double *radius = read_field(simulation, "radius");
        double *mass = read_field(simulation, "mass");
        double moments[3] = {0, 0, 0};
        for (size_t i = 0; i < 8000; i++) {
            assert_near(radius[i], 2, 1);
            moments[0] += (radius[i] - 2) / 8000;
            moments[1] += pow(radius[i] - 2, 2) / 8000;
            moments[2] += (radius[i] - 2) * (mass[i] - 2) / 8000;
        }
        // Within four standard errors.
        assert_near(moments[0], 0, 0.026);
        assert_near(moments[1], 1.0 / 3, 0.014);
        assert_near(moments[2], 0, 0.015);
        firsts[run] = radius[0];
        free(radius);
        free(mass);
        silt_simulation_free(simulation);
    }
    assert_true(firsts[0] == firsts[1] && firsts[0] != firsts[2]);
}

static void ids_count_by_birth_step_then_emitter_then_row(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.1, steps: 9}\noutput: {fields: [rest]}\nemitters:\n"
                      "- {type: points, at: 0.7, radius: 1, points: [{position: [3, 0, 0]}]}\n"
                      "- {type: points, at: 0.3, radius: 1, velocity: [0, 1, 0], points: "
                      "[{position: [0, 0, 0]}, {position: [1, 0, 0]}]}\n"
                      "- {type: points, at: 0.21, radius: 1, points: [{position: [2, 0, 0]}]}");
    static const size_t counts[] = {0, 0, 0, 3, 3, 3, 3, 4};
    for (size_t i = 0; i < LENGTH(counts); i++) {
        assert_int_equal(silt_simulation_count(simulation), counts[i]);
        step(simulation, 1);
    }
    for (size_t i = 0; i < 4; i++) {
        assert_near(read_one(simulation, "id", i), (double)i, 0);
        assert_near(read_one(simulation, "position", 3 * i), (double)i, 0);
    }
    assert_near(read_one(simulation, "position", 4), 0.5, 1e-6);
    assert_near(read_one(simulation, "rest", 4), 0, 0);
    silt_simulation_free(simulation);
}

static void a_later_fill_gives_way_to_the_grains_that_are_there(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {dt: 0.1, steps: 5}\nemitters:\n"
        "- {type: points, points: [{position: [-5, 0, 0], velocity: [10, 0, 0], radius: 2}]}\n"
        "- {type: sphere, at: 0.5, diameter: 8, radius: 0.5, count: 200}");
    step(simulation, 5);
    assert_in_range(silt_simulation_count(simulation), 100, 180);
    assert_true(closest_approach(simulation, 0) > 1 - 1e-6);
    silt_simulation_free(simulation);
}

// Method 2 alone jams in these: it leaves 107 grains out of the first, and shrinks the second's.
static void no_method_of_packing_gives_fewer_or_smaller_grains_than_the_first(void **state)
{
    (void)state;
    static const char *const scenes[] = {
        "seed: 67\nemitters: [{type: box, min: [0, 0, 0], max: [2.3, 40, 90], radius: [0.1, 1]}]",
        "seed: 26\ndomain: {min: [0, 0, 0], max: [4.2, 40, 2.05], periodic: [y]}\n"
        "emitters: [{type: box, min: [0, 0, 0], max: [4.2, 40, 2.05], count: 50}]"};
    for (size_t k = 0; k < LENGTH(scenes); k++) {
        double radii[2] = {0, 0};
        for (int method = 0; method < 2; method++) {
            silt_simulation *simulation =
                start(&ON_REFERENCE, STILL "packing: %d\n%s", method + 1, scenes[k]);
            double *radius = read_field(simulation, "radius");
            for (size_t i = 0; i < silt_simulation_count(simulation); i++)
                radii[method] += radius[i];
            free(radius);
            silt_simulation_free(simulation);
        }
        assert_true(radii[0] > 0 && radii[1] >= radii[0]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_are_filled_densely_from_inside_with_no_overlap),
        cmocka_unit_test(a_fill_runs_through_a_periodic_face),
        cmocka_unit_test(a_shape_one_grain_thick_still_fills),
        cmocka_unit_test(equal_grains_do_not_jam_along_a_boxs_edges),
        cmocka_unit_test(no_method_of_packing_gives_fewer_or_smaller_grains_than_the_first),
        cmocka_unit_test(lattices_have_their_density_and_touch_by_default),
        cmocka_unit_test(ranges_are_uniform_independent_and_seeded),
        ON_EVERY_BACKEND(temperature_is_exact_with_no_net_momentum),
        ON_EVERY_BACKEND(size_and_mass_follow_the_water),
        ON_EVERY_BACKEND(ids_count_by_birth_step_then_emitter_then_row),
        ON_EVERY_BACKEND(a_later_fill_gives_way_to_the_grains_that_are_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
