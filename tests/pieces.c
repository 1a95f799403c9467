// Rigid pieces: their free motion, their contacts and their keyframes.
#include "rigid.h"

// A small wobble about the middle axis grows at ω sqrt((I₃ - I₂)(I₂ - I₁) / (I₁ I₃)).
static void a_free_body_keeps_its_momenta_and_flips_about_its_middle_axis(void **state)
{
    silt_simulation *simulation = start(
        *state, "time: {dt: 0.002, steps: 1}\npieces: [{type: box, size: [3, 2, 1], mass: 12,\n"
                "  grain_radius: 0.5, spin: [0.001, 5, 0], velocity: [0.1, 0.2, 0.3]}]");
    const double energy = (12 * 0.14 + 5 * 1e-6 + 10 * 25) / 2;
    const double growth = 5 * sqrt((13.0 - 10) * (10 - 5) / (5 * 13));
    double least = 1;
    for (int k = 1; k <= 30; k++) {
        step(simulation, 100);
        double total[3];
        double orient[4];
        double spin[3];
        angular_momentum(simulation, total);
        assert_near(vector_distance(total, (const double[3]){0.005, 50, 0}), 0, 2e-4);
        assert_close(observable(simulation, "kinetic_energy"), energy, 2e-5);
        read_row(simulation, "piece.orient", 0, 4, orient);
        read_row(simulation, "piece.spin", 0, 3, spin);
        turn_vector_back(orient, spin, spin);
        least = fmin(least, spin[1] / 5);
        if (k == 10)
            assert_close(spin[0], 0.001 * cosh(growth * 2), 0.01);
    }
    assert_true(least < -0.99);
    assert_close(read_one(simulation, "piece.position", 2), 0.3 * 6, 1e-6);
    silt_simulation_free(simulation);
}

static void a_block_holds_below_its_friction_angle_and_slides_above_it(void **state)
{
    for (int steep = 0; steep < 2; steep++) {
        const double slope = atan(0.5) + (steep ? 3 : -3) * M_PI / 180;
        silt_simulation *simulation =
            start(*state,
                  "time: {duration: 1}\nmaterials: {rock: {friction: 0.5}}\n"
                  "colliders: [{type: plane, rotate: [0, %.17g, 0]}]\n" GRAVITY
                  "pieces: [{type: box, size: [0.4, 0.4, 0.1], grain_radius: 0.05,\n"
                  "  rotate: [0, %.17g, 0], copies: [{position: [0, 0, 0.05]}]}]",
                  slope * 180 / M_PI, slope * 180 / M_PI);
        double before[3];
        double after[3];
        run_for(simulation, 0.5);
        read_row(simulation, "piece.velocity", 0, 3, before);
        run_for(simulation, 0.5);
        read_row(simulation, "piece.velocity", 0, 3, after);
        if (steep) {
            assert_close(vector_distance(before, after) / 0.5, G * (sin(slope) - 0.5 * cos(slope)),
                         0.005);
        } else {
            assert_near(vector_length(after), 0, 1e-5);
            assert_near(read_one(simulation, "piece.position", 0), 0.05 * sin(slope), 1e-3);
        }
        silt_simulation_free(simulation);
    }
}

// 5/7 of the speed, once it has stopped slipping.
static void a_sliding_ball_ends_up_rolling(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {duration: 1}\n" GRAVITY FLOOR
                      "pieces: [{type: sphere, diameter: 0.2, grain_radius: 0.1,\n"
                      "  position: [0, 0, 0.1], velocity: [1, 0, 0]}]");
    assert_int_equal(silt_simulation_count(simulation), 1);
    run_for(simulation, 0.5);
    assert_close(read_one(simulation, "piece.velocity", 0), 5.0 / 7, 0.01);
    assert_close(read_one(simulation, "piece.spin", 1) * 0.1, 5.0 / 7, 0.02);
    silt_simulation_free(simulation);
}

static void restitution_is_the_same_on_one_grain_and_on_many(void **state)
{
    for (int bouncy = 0; bouncy < 2; bouncy++) {
        const double restitution = bouncy ? 0.8 : 0.3;
        silt_simulation *simulation =
            start(*state,
                  "time: {dt: 0.0002, steps: 1}\n" FLOOR
                  "materials: {rock: {restitution: %g, stiffness: 1000}}\n"
                  "pieces:\n"
                  "- {type: sphere, diameter: 0.2, grain_radius: 0.1, mass: 0.04, position: [0, 0, "
                  "0.101], velocity: [0, 0, -0.1]}\n"
                  "- {type: box, size: [0.4, 0.4, 0.2], grain_radius: 0.05, mass: 1, position: [1, "
                  "0, 0.101], velocity: [0, 0, -0.1]}\n"
                  "- {type: box, size: [0.4, 0.4, 0.2], grain_radius: 0.05, mass: 1, position: [2, "
                  "0, 1], velocity: [0, 0, 0.1]}\n"
                  "- {type: box, size: [0.4, 0.4, 0.2], grain_radius: 0.05, mass: 3, position: [2, "
                  "0, 1.201]}",
                  restitution);
        step(simulation, 300);
        double *velocity = read_field(simulation, "piece.velocity");
        assert_near(velocity[2] / 0.1, restitution, 0.015);
        assert_near(velocity[5] / 0.1, restitution, 0.015);
        assert_near((velocity[11] - velocity[8]) / 0.1, restitution, 0.015);
        assert_close(velocity[8] + 3 * velocity[11], 0.1, 1e-5);
        free(velocity);
        silt_simulation_free(simulation);
    }
}

static void collisions_keep_momentum_and_angular_momentum(void **state)
{
    for (uint64_t seed = 0; seed < seeds(2); seed++) {
        uint64_t random = seed;
        silt_simulation *simulation = start(
            *state,
            "seed: %d\ntime: {duration: 1}\nmaterials: {rock: {density: 1}}\npieces:\n"
            "- {type: box, size: [1, 1, 1], cells: 3, grain_radius: 0.12, random_rotate: true}\n"
            "- {type: capsule, diameter: 0.5, height: 1, grain_radius: 0.1, random_rotate: true,\n"
            "   position: [1.7, %g, 0], velocity: [-2, 0, 0], spin: [0, %g, 1]}",
            (int)seed, draw(&random, -0.3, 0.3), draw(&random, -2, 2));
        double before[2][3];
        double after[2][3];
        const double energy = observable(simulation, "kinetic_energy");
        momentum(simulation, before[0]);
        angular_momentum(simulation, before[1]);
        run_for(simulation, 1);
        momentum(simulation, after[0]);
        angular_momentum(simulation, after[1]);
        for (int k = 0; k < 2; k++)
            assert_near(vector_distance(before[k], after[k]), 0, 1e-5 * vector_length(before[0]));
        assert_true(observable(simulation, "kinetic_energy") < 0.9 * energy);
        silt_simulation_free(simulation);
    }
}

static void a_stack_of_ten_stands_still(void **state)
{
    static const char *const glues[] = {"",
                                        "constraints: [{type: glue, strength: 2, connect: {}}]\n"};
    for (size_t k = 0; k < LENGTH(glues); k++) {
        silt_simulation *simulation =
            start(*state,
                  "time: {duration: 1}\nmaterials: {rock: {stiffness: 3e4}}\n" GRAVITY FLOOR "%s"
                  "pieces: [{type: box, size: [0.2, 0.2, 0.1], grain_radius: 0.025, mass: 1,\n"
                  "  position: [0, 0, 0.05], grid: [1, 1, 10], spacing: [0, 0, 0.1]}]",
                  glues[k]);
        run_for(simulation, k ? 0.3 : 2); // a loose stack rings for a while
        // All that is above rests on the floor by 16 grains, and on a piece by the 12 round the
        // edge of each face.
        double sag = 0;
        for (size_t p = 0; p < 10; p++) {
            double values[3];
            sag += k && p ? 0 : (double)(10 - p) * G / ((p ? 24 : 16) * 3e4);
            read_row(simulation, "piece.position", p, 3, values);
            assert_near(
                vector_distance(values, (const double[3]){0, 0, 0.05 + 0.1 * (double)p - sag}), 0,
                2e-6);
            read_row(simulation, "piece.velocity", p, 3, values);
            assert_near(vector_length(values), 0, 1e-4);
            assert_int_equal(read_one(simulation, "piece.body", p), k ? 0 : p);
        }
        silt_simulation_free(simulation);
    }
}

static void a_piece_that_changes_size_rests_on_the_floor(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {duration: 1}\n" GRAVITY FLOOR "pieces:\n"
        "- {type: box, size: [0.4, 0.4, 0.4], grain_radius: 0.05, mass: 8, position: [0, 0, 0.2],\n"
        "   scale: {keys: [[0, 1], [0.5, 0.5]], interpolation: smooth}}\n"
        "- {type: box, size: [0.4, 0.4, 0.4], grain_radius: 0.05, mass: 8, position: [1, 0, 0.2],\n"
        "   stretch: {keys: [[0, [1, 1, 1]], [0.5, [1, 1, 0.5]]], interpolation: smooth}}\n"
        "- {type: sphere, diameter: 0.1, grain_radius: 0.05, mass: 0.1, position: [2, 0, 0.05],\n"
        "   scale: {keys: [[0, 1], [0.5, 2]], interpolation: smooth}}\n"
        "- {type: sphere, diameter: 0.1, grain_radius: 0.05, mass: 0.1, position: [2.14, 0, "
        "0.05]}");
    // Half way, its underside is still on the floor: the dashpots do not feel the centre sink.
    run_for(simulation, 0.25);
    const double share = observable(simulation, "time") / 0.5;
    const double sink =
        0.2 * (1 - share * share * (3 - 2 * share) / 2) - read_one(simulation, "piece.position", 2);
    assert_true(sink > 1e-6 && sink < 1e-3);
    run_for(simulation, 0.5);
    const double masses[3] = {1, 4, 0.8};
    for (size_t p = 0; p < 3; p++) {
        assert_near(read_one(simulation, "piece.position", 3 * p + 2), 0.1, 1e-3);
        assert_near(read_one(simulation, "piece.velocity", 3 * p + 2), 0, 1e-3);
        assert_close(read_one(simulation, "piece.mass", p), masses[p], 1e-6);
    }
    assert_close(read_one(simulation, "piece.inertia", 0), 1 * 0.08 / 12, 1e-6);
    assert_close(read_one(simulation, "piece.inertia", 9), 4 * 0.2 / 12, 1e-6);
    // The ball that grew has found its neighbour, and pushed it off: 0.1414 is where they touch.
    assert_true(read_one(simulation, "piece.position", 9) -
                    read_one(simulation, "piece.position", 6) >
                0.141);
    silt_simulation_free(simulation);
}

static void a_piece_keeps_its_motion_when_it_leaves_its_keyframes(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.001, steps: 1}\n" GRAVITY
                      "pieces: [{type: box, size: [1, 1, 1], grain_radius: 0.25, copies: "
                      "[{position: [2, 0, 0]}],\n"
                      "  position: {keys: [[0, [0, 0, 0]], [0.2005, [0.2005, 0, 0.6015]]]},\n"
                      "  rotate: {keys: [[0, [0, 0, 0]], [0.2005, [0, 0, 20.05]]]}}]");
    const double rate = 100 * M_PI / 180;
    for (int k = 0; k <= 300; k += k >= 190 && k < 210 ? 1 : 10) {
        step(simulation, k - (int64_t)observable(simulation, "step"));
        const double time = 0.001 * k;
        const double angle = rate * fmin(time, 0.2);
        const double free = fmax(time - 0.2, 0);
        const double velocity[3] = {1 - 2 * rate * sin(angle), 2 * rate * cos(angle), 3 - G * free};
        const double position[3] = {time - free + 2 * cos(angle) + velocity[0] * free,
                                    2 * sin(angle) + velocity[1] * free,
                                    3 * time - G * free * free / 2};
        double values[3];
        read_row(simulation, "piece.velocity", 0, 3, values);
        assert_near(vector_distance(values, velocity), 0, G * 0.001 * 0.51);
        read_row(simulation, "piece.position", 0, 3, values);
        assert_near(vector_distance(values, position), 0, 1e-5 + G * 0.001 * free * 0.51);
        assert_close(read_one(simulation, "piece.spin", 2), rate, 1e-5);
        assert_int_equal(read_one(simulation, "piece.active", 0), k >= 200);
    }
    silt_simulation_free(simulation);
}

static void keyframed_pieces_and_colliders_carry_what_rests_on_them(void **state)
{
    silt_simulation *simulation = start(
        *state, "time: {duration: 1}\n" GRAVITY
                "colliders: [{type: box, min: [2, -1, -1], max: [4, 1, 0], translate: &slide\n"
                "  {keys: [[0, [0, 0, 0]], [0.7, [0, 0.2, 0]]], interpolation: smooth}}]\npieces:\n"
                "- {type: box, size: [0.4, 0.4, 0.1], grain_radius: 0.05, position: *slide, "
                "active: false}\n"
                "- {type: box, size: [0.4, 0.4, 0.1], grain_radius: 0.05,\n"
                "   copies: [{position: [0, 0, 0.1]}, {position: [3, 0, 0.05]}]}");
    run_for(simulation, 1);
    assert_near(read_one(simulation, "piece.position", 2), 0, 1e-7);
    for (size_t p = 0; p < 3; p++)
        assert_near(read_one(simulation, "piece.position", 3 * p + 1), 0.2, 1e-3);
    silt_simulation_free(simulation);
}

static void fields_push_pieces_and_kill_regions_leave_them_whole(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.01, steps: 1}\n"
                      "pieces: [{type: box, size: [1, 2, 3], cells: 2, grain_radius: 0.25}]\n"
                      "forces: [{type: uniform, force: [0, 2, 0], ignore_mass: true},\n"
                      "  {type: kill, region: {type: sphere, diameter: 9}}]");
    const size_t count = silt_simulation_count(simulation);
    step(simulation, 100);
    assert_int_equal(silt_simulation_count(simulation), count);
    for (size_t k = 0; k < 6; k++) {
        assert_near(read_one(simulation, "piece.velocity", k), k % 3 == 1 ? 2 : 0, 1e-5);
        assert_near(read_one(simulation, "piece.spin", k), 0, 1e-5);
    }
    silt_simulation_free(simulation);
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(a_free_body_keeps_its_momenta_and_flips_about_its_middle_axis),
        ON_EVERY_BACKEND(a_block_holds_below_its_friction_angle_and_slides_above_it),
        ON_EVERY_BACKEND(a_sliding_ball_ends_up_rolling),
        ON_EVERY_BACKEND(restitution_is_the_same_on_one_grain_and_on_many),
        ON_EVERY_BACKEND(collisions_keep_momentum_and_angular_momentum),
        ON_EVERY_BACKEND(a_stack_of_ten_stands_still),
        ON_EVERY_BACKEND(a_piece_that_changes_size_rests_on_the_floor),
        ON_EVERY_BACKEND(a_piece_keeps_its_motion_when_it_leaves_its_keyframes),
        ON_EVERY_BACKEND(keyframed_pieces_and_colliders_carry_what_rests_on_them),
        ON_EVERY_BACKEND(fields_push_pieces_and_kill_regions_leave_them_whole),
    };
    if (count > 1)
        cmocka_set_test_filter(words[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
