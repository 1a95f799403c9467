// Pieces touch each other on their true faces.
#include <stdio.h>

#include "rigid.h"

// Gravity leans instead of the slab, and not along its lining's rows.
static void assert_slope(void **state, const char *slab, double friction, double degrees)
{
    const double slope = degrees * M_PI / 180;
    silt_simulation *simulation = start(
        *state,
        "time: {duration: 1}\nmaterials: {rock: {friction: %g}}\ngravity: [%.17g, %.17g, %.17g]\n"
        "pieces:\n- {type: box, size: [0.2, 0.2, 0.1], grain_radius: 0.025, position: [-0.15, "
        "-0.1, 0.05]}\n"
        "- {%s, position: [0, 0, -0.1], active: false}",
        friction, 0.8 * G * sin(slope), 0.6 * G * sin(slope), -G * cos(slope), slab);
    double before[3];
    double after[3];
    run_for(simulation, 0.2);
    read_row(simulation, "piece.velocity", 0, 3, before);
    const double time = observable(simulation, "time");
    run_for(simulation, 0.4);
    read_row(simulation, "piece.velocity", 0, 3, after);
    const double gain =
        G * fmax(sin(slope) - friction * cos(slope), 0) * (observable(simulation, "time") - time);
    assert_near(after[0] - before[0], 0.8 * gain, 0.01 * gain + 1e-3);
    assert_near(after[1] - before[1], 0.6 * gain, 0.01 * gain + 1e-3);
    assert_near(read_one(simulation, "piece.position", 2), 0.05, 5e-4);
    if (gain == 0)
        assert_near(read_one(simulation, "piece.position", 0), -0.15, 1e-3);
    silt_simulation_free(simulation);
}

#define SLAB "type: box, size: [0.9, 0.7, 0.2], grain_radius: 0.05"

static void a_block_holds_on_a_piece_below_its_friction_angle_and_slides_above_it(void **state)
{
    assert_slope(state, SLAB, 0.5, atan(0.5) * 180 / M_PI - 3);
    assert_slope(state, SLAB, 0.5, atan(0.5) * 180 / M_PI + 3);
}

// A slab 0.2 thick with slanting sides, and so with no even lattice.
static const char *wedge_file(void)
{
    static const char text[] =
        "v -0.6 -0.5 -0.1\nv 0.6 -0.5 -0.1\nv 0.6 0.5 -0.1\nv -0.6 0.5 -0.1\n"
        "v -0.5 -0.4 0.1\nv 0.5 -0.4 0.1\nv 0.5 0.4 0.1\nv -0.5 0.4 0.1\n"
        "f 1 4 3 2\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n";
    return scratch_file("wedge.obj", text, strlen(text));
}

static void any_flat_face_is_smooth(void **state)
{
    char mesh[1024];
    snprintf(mesh, sizeof mesh, "type: mesh, path: %s, grain_radius: 0.03", wedge_file());
    assert_slope(state, SLAB, 0, 5);
    assert_slope(state, mesh, 0.2, 14);
    assert_slope(state, mesh, 0.2, 9);
    assert_slope(state, "type: cylinder, diameter: 0.9, height: 0.2, grain_radius: 0.04", 0.2, 14);
}

// A prismatoid: h/6 times the two ends and four times the middle.
static void a_mesh_has_its_volume_whole_or_cut(void **state)
{
    (void)state;
    for (int cells = 1; cells <= 5; cells += 4) {
        silt_simulation *simulation = start(&ON_REFERENCE,
                                            "time: {steps: 0}\nmaterials: {rock: {density: 1}}\n"
                                            "pieces: [{type: mesh, path: %s%s}]",
                                            wedge_file(), cells > 1 ? ", cells: 5" : "");
        assert_int_equal(statistic(simulation, "pieces"), cells);
        double mass = 0;
        for (size_t p = 0; p < (size_t)cells; p++)
            mass += read_one(simulation, "piece.mass", p);
        assert_close(mass, 0.2 / 6 * (1.2 + 0.8 + 4 * 1.1 * 0.9), 1e-6);
        silt_simulation_free(simulation);
    }
}

// v' = v - (1 + e)(v·n) n, wherever it lands among the wall's grains.
static void a_ball_bounces_along_the_faces_normal(void **state)
{
    uint64_t random = 7;
    struct text balls = {0};
    for (int k = 0; k < 6; k++)
        text_add(&balls, "{position: [%g, %g, 0.2], velocity: [0, 0, -3]}, ",
                 -0.25 + 0.25 * (k % 3) + draw(&random, -0.05, 0.05),
                 (k < 3 ? -0.15 : 0.15) + draw(&random, -0.05, 0.05));
    silt_simulation *simulation =
        start(*state,
              "time: {dt: 0.00005, steps: 1}\nmaterials: {rock: {friction: 0, restitution: 0.6, "
              "stiffness: 2e4}}\n"
              "pieces:\n- {" SLAB ", rotate: [0, 10, 0], active: false}\n"
              "- {type: sphere, diameter: 0.05, grain_radius: 0.025, mass: 0.1, copies: [%s]}",
              balls.data);
    text_free(&balls);
    step(simulation, 1200);
    const double tilt = 10 * M_PI / 180;
    const double expected[3] = {1.6 * 3 * cos(tilt) * sin(tilt), 0,
                                1.6 * 3 * cos(tilt) * cos(tilt) - 3};
    for (size_t p = 1; p <= 6; p++) {
        double velocity[3];
        read_row(simulation, "piece.velocity", p, 3, velocity);
        assert_near(vector_distance(velocity, expected), 0, 0.02);
        assert_near(velocity[0] * cos(tilt) - velocity[2] * sin(tilt), 3 * sin(tilt), 1e-4);
    }
    silt_simulation_free(simulation);
}

// Both walls of a right-angled groove hold it, √2 of its radius above the crease.
static void a_ball_rests_in_a_hollow_of_one_piece(void **state)
{
    static const char text[] =
        "v -0.3 -0.2 -0.2\nv 0.3 -0.2 -0.2\nv 0.3 -0.2 0.3\nv 0 -0.2 0\nv -0.3 -0.2 0.3\n"
        "v -0.3 0.2 -0.2\nv 0.3 0.2 -0.2\nv 0.3 0.2 0.3\nv 0 0.2 0\nv -0.3 0.2 0.3\n"
        "f 1 2 4\nf 2 3 4\nf 1 4 5\nf 6 9 7\nf 7 9 8\nf 6 10 9\n"
        "f 1 6 7 2\nf 2 7 8 3\nf 3 8 9 4\nf 4 9 10 5\nf 5 10 6 1\n";
    silt_simulation *simulation =
        start(*state,
              "time: {duration: 1}\n" GRAVITY "pieces:\n- {type: sphere, diameter: 0.2, "
              "grain_radius: 0.1, position: [0.01, 0.01, 0.16]}\n"
              "- {type: mesh, path: %s, grain_radius: 0.025, active: false}",
              scratch_file("groove.obj", text, strlen(text)));
    run_for(simulation, 0.6);
    assert_near(read_one(simulation, "piece.position", 0), 0, 1e-3);
    assert_near(read_one(simulation, "piece.position", 2), 0.1 * M_SQRT2, 2e-3);
    assert_near(observable(simulation, "kinetic_energy"), 0, 1e-6);
    silt_simulation_free(simulation);
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(a_block_holds_on_a_piece_below_its_friction_angle_and_slides_above_it),
        ON_EVERY_BACKEND(any_flat_face_is_smooth),
        cmocka_unit_test(a_mesh_has_its_volume_whole_or_cut),
        ON_EVERY_BACKEND(a_ball_bounces_along_the_faces_normal),
        ON_EVERY_BACKEND(a_ball_rests_in_a_hollow_of_one_piece),
    };
    if (count > 1)
        cmocka_set_test_filter(words[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
