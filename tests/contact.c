// Planes: the spring, the dashpot and friction, against their equations.
#include "support.h"

static void a_grain_rests_at_the_depth_that_bears_its_weight(void **state)
{
    // The collider's own value, its twin, and the material's in their absence.
    static const char *const cases[][2] = {{"stiffness: 900", ", stiffness: 400"},
                                           {"stiffness: 900", ", modulus: 800"},
                                           {"stiffness: 400", ""},
                                           {"modulus: 800", ""}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        silt_simulation *simulation = start(*state,
                                            "time: {dt: 0.005, steps: 0}\ngravity: [0, 0, "
                                            "-10]\nmaterials: {other: {stiffness: 1}, a: {%s}}\n"
                                            "emitters: [{type: points, material: a, points: "
                                            "[{position: [0, 0, 3.3], radius: 0.25, mass: 2}]}]\n"
                                            "colliders: [{type: plane, point: [5, 5, 3]%s}]",
                                            cases[i][0], cases[i][1]);
        step(simulation, 1000);
        assert_near(read_one(simulation, "position", 2), 3.25 - 2 * 10 / 400.0, 1e-6);
        assert_near(read_one(simulation, "force", 2), 0, 1e-4);
        silt_simulation_free(simulation);
    }
}

// Schwager and Pöschel (2007): the dashpot never pulls, so the grain leaves before the spring is
// back at rest. This form holds for ζ < 1/√2.
static void a_bounce_has_the_restitution_of_its_damping_ratio(void **state)
{
    static const double ratios[] = {0, 0.1, 0.5};
    for (size_t i = 0; i < LENGTH(ratios); i++) {
        const double zeta = ratios[i];
        const double root = sqrt(1 - zeta * zeta);
        silt_simulation *simulation = start(*state,
                                            "time: {dt: 0.0001, steps: 0}\ncolliders: [{type: "
                                            "plane, stiffness: 800, damping_ratio: %g}]\n"
                                            "emitters: [{type: points, points: [{position: [0, 0, "
                                            "0.51], velocity: [0, 0, -1], radius: 0.5, mass: 2}]}]",
                                            zeta);
        step(simulation, 2000);
        assert_close(read_one(simulation, "velocity", 2),
                     exp(-zeta / root * (M_PI - atan2(2 * zeta * root, 1 - 2 * zeta * zeta))),
                     2e-3);
        silt_simulation_free(simulation);
    }
}

// Starts at rest, `along` up a slope that rises toward (0.6, 0.8, 0).
static silt_simulation *start_on_slope(void **state, double angle, double along)
{
    const double height = 0.5 - 10 * cos(angle) / 1e4;
    const double out = along * cos(angle) - height * sin(angle);
    return start(*state,
                 "time: {dt: 0.001, steps: 0}\ngravity: [0, 0, -10]\n"
                 "emitters: [{type: points, points: [{position: [%.17g, %.17g, %.17g], radius: "
                 "0.5, mass: 1}]}]\n"
                 "colliders: [{type: plane, normal: [%.17g, %.17g, %.17g], stiffness: 10000, "
                 "friction: 0.5}]",
                 0.6 * out, 0.8 * out, along * sin(angle) + height * cos(angle), -0.6 * sin(angle),
                 -0.8 * sin(angle), cos(angle));
}

static double speed(silt_simulation *simulation)
{
    return sqrt(2 * observable(simulation, "kinetic_energy"));
}

static void a_grain_holds_still_below_the_friction_angle(void **state)
{
    for (int far = 0; far < 2; far++) {
        silt_simulation *simulation = start_on_slope(state, atan(0.45), far ? 3e4 : 0);
        step(simulation, 500);
        const double height = read_one(simulation, "position", 2);
        step(simulation, 3000);
        assert_near(read_one(simulation, "position", 2), height, 1e-5);
        assert_near(speed(simulation), 0, 1e-3);
        silt_simulation_free(simulation);
    }
}

static void a_grain_slides_by_coulombs_law_above_it(void **state)
{
    const double angle = atan(0.6);
    silt_simulation *simulation = start_on_slope(state, angle, 0);
    step(simulation, 500);
    const double before = speed(simulation);
    step(simulation, 1000);
    assert_close(speed(simulation) - before, 10 * (sin(angle) - 0.5 * cos(angle)), 1e-3);
    silt_simulation_free(simulation);
}

static void the_normal_force_is_precise_far_along_a_tilted_plane(void **state)
{
    const double angle = atan(0.45);
    silt_simulation *simulation = start_on_slope(state, angle, 3e4);
    assert_near(read_one(simulation, "force", 2), 10 * cos(angle) * cos(angle) - 10, 0.1);
    silt_simulation_free(simulation);
}

static void a_fast_grain_stays_within_half_a_radius_by_default(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {duration: 1}\ncolliders: [{type: plane, damping: 0}]\n"
                      "emitters: [{type: points, points: [{position: [0, 0, 0.003], velocity: [0, "
                      "0, -300], radius: 0.001}]}]");
    double lowest = 1;
    for (int i = 0; i < 60; i++) {
        step(simulation, 1);
        lowest = fmin(lowest, read_one(simulation, "position", 2));
    }
    assert_near(lowest, 0.0005, 0.00002);
    assert_close(read_one(simulation, "velocity", 2), 300, 0.02);
    silt_simulation_free(simulation);
}

static void by_default_a_wall_stops_a_slide_and_a_wind(void **state)
{
    static const char *const scenes[] = {
        "gravity: [0, 0, -10]\ncolliders: [{type: plane, normal: [-1, 0, 2], friction: 0}, {type: "
        "plane, normal: [1, 0, 0]}]\n"
        "emitters: [{type: points, points: [{position: [1, 0, 0.56], radius: 0.05}]}]",
        "colliders: [{type: plane, normal: [1, 0, 0]}]\n"
        "emitters: [{type: points, points: [{position: [0.1, 0, 0], radius: 0.05, mass: 1, "
        "airresist: 300, dragexp: 1, targetv: [-1, 0, 0]}]}]"};
    for (size_t i = 0; i < LENGTH(scenes); i++) {
        silt_simulation *simulation = start(*state, "time: {duration: 1}\n%s", scenes[i]);
        double nearest = 1;
        for (int64_t left = (int64_t)statistic(simulation, "steps"); left > 0; left--) {
            step(simulation, 1);
            nearest = fmin(nearest, read_one(simulation, "position", 0));
        }
        assert_near(nearest, 0.0375, 0.0125); // touching, and within half a radius
        silt_simulation_free(simulation);
    }
}

static void walls_keep_a_gas_in_and_a_periodic_axis_has_none(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {duration: 1}\nmaterials: {a: {damping: 0, friction: 0}}\n"
                      "domain: {min: [-1, 0, 2], max: [3, 4, 6], periodic: [y], boundary: wall}\n"
                      "emitters: [{type: box, min: [-1, 0, 2], max: [3, 4, 6], radius: 0.2, count: "
                      "50, mass: 1, temperature: 1}]");
    step(simulation, (int64_t)(20 / statistic(simulation, "dt")));
    double *position = read_field(simulation, "position");
    double *image = read_field(simulation, "image");
    double crossings = 0;
    for (size_t i = 0; i < 50; i++) {
        assert_near(position[3 * i], 1, 2);
        assert_near(position[3 * i + 1], 2, 2);
        assert_near(position[3 * i + 2], 4, 2);
        crossings += fabs(image[3 * i + 1]);
    }
    assert_true(crossings > 50);
    free(position);
    free(image);
    silt_simulation_free(simulation);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(a_grain_rests_at_the_depth_that_bears_its_weight),
        ON_EVERY_BACKEND(a_bounce_has_the_restitution_of_its_damping_ratio),
        ON_EVERY_BACKEND(a_grain_holds_still_below_the_friction_angle),
        ON_EVERY_BACKEND(a_grain_slides_by_coulombs_law_above_it),
        ON_EVERY_BACKEND(the_normal_force_is_precise_far_along_a_tilted_plane),
        ON_EVERY_BACKEND(a_fast_grain_stays_within_half_a_radius_by_default),
        ON_EVERY_BACKEND(by_default_a_wall_stops_a_slide_and_a_wind),
        ON_EVERY_BACKEND(walls_keep_a_gas_in_and_a_periodic_axis_has_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
