// Unstable steps are caught and explained, sound ones are not, and overlaps can be relaxed.
#include "support.h"

#define GRAINS "pair: {truncation: plain}\nmaterials: {m: {epsilon: 1}}\n"

// One grain is shot along x, from a distance, past another that lies at the origin.
static silt_simulation *shoot(const silt_options *options, double distance, double aside,
                              double move, double shared_move)
{
    return start(options,
                 "time: {dt: 0.0001, steps: 0}\n" GRAINS
                 "emitters:\n- {type: points, radius: 0.5, mass: 1, points: [\n"
                 "  {position: [0, 0, 0], velocity: [%.17g, 0, 0]},\n"
                 "  {position: [%.17g, %.17g, 0], velocity: [%.17g, 0, 0]}]}",
                 1e4 * shared_move, -distance, aside, 1e4 * (move + shared_move));
}

static void a_jump_through_a_neighbour_is_caught_at_its_step_at_any_speed(void **state)
{
    uint64_t seed = 1;
    for (uint64_t k = 0; k < seeds(4); k++) {
        // From 2 diameters a step, where they end up neighbours, to 700, where they never are.
        const double move = 2 * pow(7, (double)(k % 4));
        const int step = (int)draw(&seed, 1, 9);
        const double distance = move * (step + draw(&seed, 0.45, 0.55));
        silt_simulation *simulation =
            shoot(*state, distance, draw(&seed, 0, 0.6), move, draw(&seed, 0, 0.1));
        silt_error error;
        silt_error expected;
        assert_int_equal(silt_simulation_step(simulation, 20, &error), SILT_UNSTABLE);
        error_set(&expected, "at step %d: particle 1 jumped through particle 0", step);
        assert_contains(error.message, expected.message);
        assert_contains(error.message, "The likely cause is the time step");
        assert_contains(error.message, "Try time.dt=");
        silt_simulation_free(simulation);
    }
}

static void a_near_miss_is_no_jump(void **state)
{
    silt_simulation *simulation = shoot(*state, 70, 1, 20, -3);
    step(simulation, 10);
    assert_near(read_one(simulation, "position", 3), -70 + 10 * 17, 1e-4);
    silt_simulation_free(simulation);
}

static void a_jump_is_caught_across_a_periodic_face(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.0001, steps: 0}\n" GRAINS
                      "domain: {min: [0, 0, 0], max: [100, 9, 9], periodic: [x]}\n"
                      "emitters:\n- {type: points, radius: 0.5, mass: 1, points: [\n"
                      "  {position: [1, 0, 0]}, {position: [2, 3, 0]},\n"
                      "  {position: [76, 0, 0], velocity: [1e5, 0, 0]}]}");
    silt_error error;
    assert_int_equal(silt_simulation_step(simulation, 5, &error), SILT_UNSTABLE);
    assert_contains(error.message, "at step 2: particle 2 jumped through particle 0");
    silt_simulation_free(simulation);
}

static void a_whole_lump_may_move_at_any_speed(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.002, steps: 0}\n" GRAINS
                      "emitters:\n- {type: lattice, cells: [5, 5, 5], radius: 0.5, mass: 1,\n"
                      "   temperature: 0.1, velocity: [3000, -2000, 500]}");
    const double before = read_one(simulation, "position", 0);
    step(simulation, 50);
    assert_near(read_one(simulation, "position", 0) - before, 300, 0.2);
    silt_simulation_free(simulation);
}

static void grains_with_no_pair_force_pass_through_anything(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.0001, steps: 0}\npair: {truncation: plain}\n"
                      "materials: {m: {epsilon: 1}, dust: {}}\nemitters:\n"
                      "- {type: points, material: m, radius: 0.5, points: [{position: [0, 0, 0]},\n"
                      "   {position: [0, 9, 0], velocity: [1e5, 0, 0]}]}\n"
                      "- {type: points, material: dust, radius: 0.5,\n"
                      "   points: [{position: [-5, 0, 0], velocity: [2e4, 0, 0]}]}");
    step(simulation, 5);
    assert_near(read_one(simulation, "position", 6), 5, 1e-5);
    silt_simulation_free(simulation);
}

// The stopped grain keeps a velocity, and the streamed ones are born part of the way through a
// step. Neither was behind where it is, though the steps are long enough to look for jumps.
static void only_real_moves_count(void **state)
{
    if (*state != &ON_REFERENCE && seeds(1) == 1) {
        print_message("Its kernels are slow to compile; SILT_TEST_FULL runs it.\n");
        skip();
    }
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.0001, steps: 0}\n" GRAINS "emitters:\n"
                      "- {type: points, radius: 0.5, points: [{position: [-1.6, 0, 0]},\n"
                      "   {position: [-1.6, 5, 0]},\n"
                      "   {position: [0, 5, 0], velocity: [1e5, 0, 0], stopped: 1}]}\n"
                      "- {type: points, radius: 0.5, rate: 3700,\n"
                      "   points: [{position: [0, 0, 0], velocity: [1e5, 0, 0]}]}");
    step(simulation, 30);
    assert_near(observable(simulation, "born_count"), 3 + 3700 * 30 * 0.0001, 1);
    silt_simulation_free(simulation);
}

#define BALL "emitters: [{type: points, points: [{position: [0, 0, 0.7], radius: 0.5, mass: 1}]}]\n"

// With ω h = 10, the first touch throws the grain up far faster than it fell. That is finite, and
// meets no neighbour.
static void a_bounce_that_makes_energy_is_caught(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.1, steps: 0}\ngravity: [0, 0, -1]\n" BALL
                      "colliders: [{type: plane, stiffness: 10000, damping: 0}]");
    silt_error error;
    assert_int_equal(silt_simulation_step(simulation, 100, &error), SILT_UNSTABLE);
    // It has fallen the 0.2 to the floor after sqrt(0.4) = 0.63.
    assert_contains(error.message, "at step 7: particle 0 gained far more energy");
    silt_simulation_free(simulation);
}

static void a_collider_may_do_any_work(void **state)
{
    silt_simulation *simulation = start(
        *state, "time: {duration: 0.01, fps: 100}\n" BALL "colliders: [{type: plane, damping: 0,\n"
                "  translate: {keys: [[0, [0, 0, 0]], [1, [0, 0, 1000]]]}}]");
    step(simulation, (int64_t)statistic(simulation, "steps"));
    assert_close(read_one(simulation, "velocity", 2), 2000, 0.02); // an elastic bounce
    silt_simulation_free(simulation);
}

static void overlap_at_birth_is_named_as_the_cause(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.002, steps: 0}\n" GRAINS "emitters:\n"
                      "- {type: points, radius: 0.5, mass: 1, points: [{position: [0, 0, 0]}]}\n"
                      "- {type: points, radius: 0.5, mass: 1, at: 0.02,\n"
                      "   points: [{position: [0.3, 0, 0]}]}");
    silt_error error;
    assert_int_equal(silt_simulation_step(simulation, 100, &error), SILT_UNSTABLE);
    assert_contains(error.message, "at step 10: particle 0 gained");
    assert_contains(error.message, "born overlapping; `relax_overlaps: true`");
    silt_simulation_free(simulation);
}

static void relaxing_clears_any_crowd_and_moves_nothing_else(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < seeds(6); seed++) {
        uint64_t random = seed;
        const double width = seed % 3 == 0 ? 0 : draw(&random, 1, 6); // 0: all in one place
        struct text points = {0};
        for (int i = 0; i < 150; i++)
            text_add(&points, ", {position: [%g, %g, %g], radius: %g}", draw(&random, 0, width),
                     draw(&random, 0, width), draw(&random, 0, width), draw(&random, 0.3, 0.5));
        const char *const form =
            "seed: %d\nrelax_overlaps: %s\ntime: {steps: 0}\n" GRAINS "colliders: [{type: plane}]\n"
            "emitters:\n- {type: points, mass: 1, points: [{position: [50, 0, 1], radius: 0.5}%s]}";
        assert_contains(
            complaints(width > 0 ? SILT_OK : SILT_BAD_INPUT, form, (int)seed, "false", points.data),
            "`relax_overlaps: true`");
        assert_string_equal(complaints(SILT_OK, form, (int)seed, "true", points.data), "");
        silt_simulation *simulation = start(&ON_REFERENCE, form, (int)seed, "true", points.data);
        assert_true(closest_approach(simulation, 0) >= pow(2, -1.0 / 6)); // σ
        double *position = read_field(simulation, "position");
        double *radius = read_field(simulation, "radius");
        assert_memory_equal(position, ((double[]){50, 0, 1}), 3 * sizeof *position);
        for (size_t i = 1; i <= 150; i++) {
            assert_true(position[3 * i + 2] >= 0.95 * radius[i]);
            assert_true(vector_length(position + 3 * i) < 15); // they would fill a ball of 3
        }
        free(position);
        free(radius);
        silt_simulation_free(simulation);
        text_free(&points);
    }
}

static void relaxing_moves_only_the_newborn_and_says_if_there_is_no_room(void **state)
{
    (void)state;
    silt_simulation *simulation =
        start(&ON_REFERENCE,
              "relax_overlaps: true\ntime: {dt: 0.002, steps: 0}\n" GRAINS "emitters:\n"
              "- {type: points, radius: 0.5, points: [{position: [0, 0, 0]}]}\n"
              "- {type: points, radius: 0.5, at: 0.02, points: [{position: [0.3, 0, 0]}]}");
    step(simulation, 10);
    assert_near(read_one(simulation, "position", 0), 0, 0);
    assert_near(read_one(simulation, "position", 3), 1, 1 - pow(2, -1.0 / 6));
    silt_simulation_free(simulation);
    assert_contains(
        complaints(SILT_OK,
                   "relax_overlaps: true\ntime: {steps: 0}\n" GRAINS
                   "domain: {fit: lattice, periodic: [x, y, z]}\n"
                   "emitters: [{type: lattice, cells: [6, 6, 6], spacing: 0.51, radius: 0.5}]"),
        "there is no room to relax them");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(a_jump_through_a_neighbour_is_caught_at_its_step_at_any_speed),
        ON_EVERY_BACKEND(a_near_miss_is_no_jump),
        ON_EVERY_BACKEND(a_jump_is_caught_across_a_periodic_face),
        ON_EVERY_BACKEND(a_whole_lump_may_move_at_any_speed),
        ON_EVERY_BACKEND(grains_with_no_pair_force_pass_through_anything),
        ON_EVERY_BACKEND(only_real_moves_count),
        ON_EVERY_BACKEND(a_bounce_that_makes_energy_is_caught),
        ON_EVERY_BACKEND(a_collider_may_do_any_work),
        ON_EVERY_BACKEND(overlap_at_birth_is_named_as_the_cause),
        cmocka_unit_test(relaxing_clears_any_crowd_and_moves_nothing_else),
        cmocka_unit_test(relaxing_moves_only_the_newborn_and_says_if_there_is_no_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
