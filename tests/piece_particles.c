// Particles that a lining cannot hold, against pieces' true faces.
#include "rigid.h"

// Each falls square on a face of a turned and stretched box, an edge of it, or a ball of one grain.
// The last two fall on a porous box, and beside everything.
static void a_particle_bounces_off_the_true_shape(void **state)
{
    silt_simulation *simulation = start(
        *state, "time: {dt: 0.0002, steps: 1}\nmaterials: {rock: {restitution: 0.8}}\npieces:\n"
                "- {" CUBE ", stretch: [1, 3, 1], rotate: [0, 45, 0], active: false}\n"
                "- {" BALL ", position: [1, 0, 0], active: false}\n"
                "- {" CUBE ", position: [2, 0, 0], active: false, porous: true}\n"
                "emitters: [{type: points, radius: 0.002, points: [\n"
                "  {position: [0.1, 0.29, 0.08], velocity: [-1, 0, -1]}, {position: [0, 0.1, "
                "0.16], velocity: [0, 0, -1]},\n"
                "  {position: [1.072, 0, 0.096], velocity: [-0.6, 0, -0.8]}, {position: [2, 0, "
                "0.12], velocity: [0, 0, -1]},\n"
                "  {position: [0, 0.303, 0.16], velocity: [0, 0, -1]}]}]");
    step(simulation, 200);
    static const double ends[5][2] = {{0.8, 0.8}, {0, 0.8}, {0.48, 0.64}, {0, -1}, {0, -1}};
    for (size_t i = 0; i < 5; i++)
        assert_vector(simulation, "velocity", i, ends[i][0], 0, ends[i][1], 0.02);
    silt_simulation_free(simulation);
}

// However heavy the particles are beside the piece. They do not spin, so friction would lose some.
static void a_volley_shares_its_momenta_with_a_piece(void **state)
{
    for (uint64_t seed = 0; seed < seeds(2); seed++) {
        uint64_t random = seed;
        const double mass = (seed % 2 ? 1 : 0.002) * draw(&random, 0.5, 1);
        silt_simulation *simulation = start(
            *state,
            "seed: %d\nmaterials: {rock: {friction: 0}}\ntime: {duration: 1}\npieces: [{name: p, "
            "type: cylinder, diameter: 0.3, "
            "height: 0.2, grain_radius: 0.04,\n"
            "  mass: 1, cells: 2, random_rotate: true}]\nconstraints: [{type: glue, connect: {}}]\n"
            "emitters: [{type: lattice, cells: [1, 5, 5], spacing: 0.02, origin: [-0.25, 0, "
            "-0.04], radius: 0.008,\n"
            "  mass: %.17g, velocity: [1, 0, 0]}]",
            (int)seed, mass);
        double totals[2][2][3];
        for (int k = 0; k < 2; k++) {
            momentum(simulation, totals[k][0]);
            angular_momentum(simulation, totals[k][1]);
            for (size_t i = 0; i < 25; i++) {
                double position[3];
                double velocity[3];
                double turning[3];
                read_row(simulation, "position", i, 3, position);
                read_row(simulation, "velocity", i, 3, velocity);
                vector_cross(position, velocity, turning);
                for (int axis = 0; axis < 3; axis++)
                    totals[k][1][axis] += mass * turning[axis];
            }
            run_for(simulation, k ? 0 : 0.25);
        }
        assert_near(vector_distance(totals[0][0], totals[1][0]), 0, 1e-5 * 25 * mass);
        assert_near(vector_distance(totals[0][1], totals[1][1]), 0, 1e-6 * 25 * mass);
        assert_true(observable(simulation, "kinetic_energy") < 25 * mass / 2);
        double carried = 0; // a glancing hit gives less than if they stuck
        for (size_t p = 0; p < 2; p++)
            carried += read_one(simulation, "piece.mass", p) *
                       read_one(simulation, "piece.velocity", 3 * p);
        assert_true(carried > 0.2 * 25 * mass / (1 + 25 * mass));
        assert_true(read_one(simulation, "piece.impact", 0) > 0);
        silt_simulation_free(simulation);
    }
}

// Both fall on the hole between four grains, and the scale reads their weight with its own. The
// third slides v² / (2 μ g).
static void fine_mud_and_dust_rest_on_a_coarse_piece(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {duration: 1}\n" GRAVITY
        "materials: {mud: {cohesion: 1, damping_ratio: 0.4}, dust: {}, rock: {friction: 0.5}}\n"
        "emitters:\n- {type: points, material: mud, points: [{position: [0, 0, 0.11], radius: "
        "0.004, mass: 0.01}]}\n"
        "- {type: points, material: dust, radius: 0.004, mass: 0.01, points: [{position: [0, 0, "
        "0.12]},\n"
        "   {position: [-0.05, 0.05, 0.104], velocity: [1, 0, 0]}]}\n"
        "pieces: [{name: p, " CUBE ", material: rock, mass: 0.1}]\n"
        "constraints: [{type: hard, holds: all, from: {piece: p}}]");
    run_for(simulation, 0.3);
    for (size_t i = 0; i < 3; i++)
        assert_near(read_one(simulation, "position", 3 * i + 2), 0.104, 1e-4);
    assert_close(read_one(simulation, "position", 6) + 0.05, 1 / G, 0.01);
    assert_close(read_one(simulation, "constraint.force", 0), 0.13 * G, 0.005);
    silt_simulation_free(simulation);
}

// The sources are inside it, on its face, above it, and inside a porous one. The third is then
// swept up by the piece, which rises and grows across a periodic face.
static void a_stream_of_dust_is_born_only_outside(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {dt: 0.0005, steps: 1}\ndomain: {min: [0, -9, -9], max: [4, 9, 9], periodic: [x]}\n"
        "materials: {rock: {restitution: 0.1}}\n"
        "pieces: [{" CUBE ", active: false, scale: {keys: [[0.05, 1], [0.25, 3]]}},\n"
        "  {" CUBE ", position: [2, 0, 0], active: false, porous: true}]\n"
        "emitters: [{type: points, rate: 400, duration: 0.0095, radius: 0.01, points: [{position: "
        "[3.95, 0, 0]},\n"
        "  {position: [3.95, 0, 0.105]}, {position: [3.95, 0, 0.15]}, {position: [2, 0, 0]}]}]");
    const size_t lining = silt_simulation_count(simulation);
    step(simulation, 400);
    assert_int_equal(observable(simulation, "removed_by_blocking"), 2);
    assert_int_equal(silt_simulation_count(simulation), lining + 2);
    assert_near(read_one(simulation, "velocity", 3 * lining + 2), 1.1, 0.04);
    assert_true(read_one(simulation, "position", 3 * lining + 2) > 0.26);
    assert_vector(simulation, "position", lining + 1, 2, 0, 0, 1e-6);
    silt_simulation_free(simulation);
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(a_particle_bounces_off_the_true_shape),
        ON_EVERY_BACKEND(a_volley_shares_its_momenta_with_a_piece),
        ON_EVERY_BACKEND(fine_mud_and_dust_rest_on_a_coarse_piece),
        ON_EVERY_BACKEND(a_stream_of_dust_is_born_only_outside),
    };
    if (count > 1)
        cmocka_set_test_filter(words[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
