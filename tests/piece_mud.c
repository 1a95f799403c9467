// Rigid pieces in mud, and mud that becomes pieces.
#include "rigid.h"

#define FREE_MUD                                                                                   \
    "time: {duration: 1}\nmaterials: {mud: {cohesion: 300, damping_ratio: 0.4, water: {}, bonds: " \
    "{reach: 0}},\n"                                                                               \
    "  rock: {}}\n"

static void momentum_is_kept_when_a_rock_hits_free_mud(void **state)
{
    silt_simulation *simulation =
        start(*state,
              FREE_MUD "emitters: [{type: sphere, material: mud, diameter: 0.1, radius: 0.008}]\n"
                       "pieces: [{type: box, material: rock, size: [0.05, 0.06, 0.07], mass: 0.4,\n"
                       "  position: [-0.09, 0.02, 0], velocity: [0.5, 0, 0], spin: [0, 3, 0]}]");
    run_for(simulation, 0.15);
    double total[3];
    momentum(simulation, total);
    assert_near(vector_distance(total, (const double[3]){0.2, 0, 0}), 0, 2e-6);
    assert_true(read_one(simulation, "piece.velocity", 0) < 0.3);
    silt_simulation_free(simulation);
}

static void no_grain_is_born_inside_a_piece(void **state)
{
    (void)state;
    for (int late = 0; late < 2; late++) {
        silt_simulation *simulation = start(
            &ON_REFERENCE,
            FREE_MUD "emitters: [{type: box, material: mud, min: [-0.1, -0.1, -0.03],\n"
                     "  max: [0.1, 0.1, 0.03], radius: 0.008, at: %g}]\n"
                     "pieces: [{type: box, material: rock, size: [0.1, 0.1, 0.1], active: false}]",
            late * 1e-9);
        step(simulation, late);
        double *position = read_field(simulation, "position");
        double *piece = read_field(simulation, "piece");
        size_t loose = 0;
        for (size_t i = 0; i < silt_simulation_count(simulation); i++) {
            const double out[3] = {fmax(fabs(position[3 * i]) - 0.05, 0),
                                   fmax(fabs(position[3 * i + 1]) - 0.05, 0)};
            loose += piece[i] < 0;
            assert_true(piece[i] == 0 || vector_length(out) >= 0.008 * (1 - 1e-9));
        }
        assert_true(loose > 250);
        free(position);
        free(piece);
        silt_simulation_free(simulation);
    }
}

// Five sources take turns. The piece is an L that has turned, halved and crossed a periodic face by
// the time that they start: two are deep in its arms, and the others are in its notch, above it,
// and where it was.
static void a_stream_gives_no_grain_inside_a_piece(void **state)
{
    static const char text[] =
        "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 1\nv 2 0 1\nv 2 1 1\nv 1 1 "
        "1\nv 1 2 1\nv 0 2 1\n"
        "f 4 3 2\nf 4 2 1\nf 4 1 6\nf 4 6 5\nf 10 8 9\nf 10 7 8\nf 10 12 7\nf 10 11 12\n"
        "f 1 2 8 7\nf 2 3 9 8\nf 3 4 10 9\nf 4 5 11 10\nf 5 6 12 11\nf 6 1 7 12\n";
    silt_simulation *simulation =
        start(*state,
              "time: {dt: 0.001, steps: 1}\nmaterials: {mud: {epsilon: 1e-6, damping: 0.001, "
              "water: {}, bonds: {reach: 0}}, rock: {}}\n"
              "domain: {min: [0, -9, -9], max: [8, 9, 9], periodic: [x]}\n"
              "pieces: [{type: mesh, path: %s, material: rock, grain_radius: 0.12, active: false,\n"
              "  scale: {keys: [[0, 1], [0.2, 0.5]]}, rotate: {keys: [[0, [0, 0, 0]], [0.2, [0, 0, "
              "90]]]}}]\n"
              "emitters: [{type: points, material: mud, at: 0.21, rate: 500, duration: 0.0095, "
              "radius: 0.06, mass: 1, points: [\n"
              "  {position: [7.75, 0.75, 0.25]}, {position: [7.25, 0.75, 0.25]}, {position: [7.25, "
              "0.25, 0.25]},\n"
              "  {position: [7.75, 0.25, 0.8]}, {position: [0.5, 0.5, 0.5]}]}]",
              scratch_file("ell.obj", text, strlen(text)));
    const size_t lining = silt_simulation_count(simulation);
    step(simulation, 230);
    assert_int_equal(observable(simulation, "removed_by_blocking"), 2);
    assert_int_equal(silt_simulation_count(simulation), lining + 3);
    assert_vector(simulation, "position", lining, 7.25, 0.75, 0.25, 1e-3);
    assert_vector(simulation, "position", lining + 1, 7.75, 0.25, 0.8, 1e-3);
    silt_simulation_free(simulation);
}

#define TWO_LUMPS                                                                                  \
    "time: {dt: 0.01, steps: 1}\nmaterials:\n  rock: {}\n"                                         \
    "  clay: {epsilon: 0.01, damping: 0.1, water: {}, bonds: {stiffness: 100, break_strain: 1}}\n" \
    "emitters:\n"                                                                                  \
    "- {type: lattice, material: clay, cells: [3, 2, 2], radius: 0.5, mass: 1, velocity: [1, 0, "  \
    "0], temperature: 0.01}\n"                                                                     \
    "- {type: lattice, material: clay, cells: [2, 2, 2], radius: 0.5, mass: 2, origin: [0, 9, "    \
    "0]}\n"                                                                                        \
    "- {type: lattice, material: clay, cells: [2, 1, 1], radius: 0.5, mass: 2, origin: [0, 0, "    \
    "9]}\n"

static void fragments_become_pieces_with_their_mass_and_momenta(void **state)
{
    silt_simulation *simulation =
        start(*state, TWO_LUMPS "pieces: [{type: fragments, material: rock, at: 0.1}]");
    step(simulation, 9);
    assert_int_equal(statistic(simulation, "pieces"), 0);
    double *position = read_field(simulation, "position");
    double *velocity = read_field(simulation, "velocity");
    double before[3] = {0, 0, 0};
    for (size_t i = 0; i < 20; i++) {
        double own[3];
        vector_cross(position + 3 * i, velocity + 3 * i, own);
        for (int axis = 0; axis < 3; axis++)
            before[axis] += (i < 12 ? 1 : 2) * own[axis];
    }
    free(position);
    free(velocity);
    step(simulation, 100);
    double after[3];
    angular_momentum(simulation, after);
    assert_near(vector_distance(before, after), 0, 1e-4);
    assert_int_equal(statistic(simulation, "pieces"), 2);
    assert_int_equal(observable(simulation, "bond_count"), 1);
    assert_int_equal(read_one(simulation, "piece", 12), 1);
    assert_int_equal(read_one(simulation, "piece", 20), -1);
    assert_close(read_one(simulation, "piece.mass", 0), 12, 1e-6);
    assert_close(read_one(simulation, "piece.velocity", 0), 1, 1e-5);
    // Eight balls at the corners of a unit cube.
    assert_close(read_one(simulation, "piece.inertia", 9), 16 * (0.5 + 0.4 * 0.25), 1e-3);
    silt_simulation_free(simulation);
}

// Soft mud lets its grains overlap each other and the floor, which hard contacts must not inherit.
static void fragments_that_press_on_things_do_not_leap_apart(void **state)
{
    (void)state;
    silt_simulation *simulation = start(
        &ON_REFERENCE,
        "time: {dt: 0.001, steps: 1}\nmaterials:\n  rock: {stiffness: 1e4}\n"
        "  clay: {epsilon: 1e-9, stiffness: 1e-6, water: {}, bonds: {stiffness: 100}}\n"
        "emitters: [{type: lattice, material: clay, cells: [4, 2, 2], spacing: 0.9, radius: 0.5,\n"
        "  mass: 1, origin: [0, 0, 0.4]}]\n" FLOOR
        "fracture: {at: 0.001, sites: [[0, 0, 0], [2.7, 0, 0]]}\n"
        "pieces: [{type: fragments, material: rock, at: 0.002}]");
    step(simulation, 100);
    assert_int_equal(statistic(simulation, "pieces"), 2);
    assert_near(observable(simulation, "kinetic_energy"), 0, 1e-9);
    silt_simulation_free(simulation);
}

static void an_earlier_runs_fragments_become_pieces(void **state)
{
    (void)state;
    silt_simulation *simulation = start(&ON_REFERENCE, TWO_LUMPS);
    const char *path = scratch_path("lumps.h5");
    assert_int_equal(silt_simulation_write_frame(simulation, path, NULL), SILT_OK);
    silt_simulation_free(simulation);
    simulation = start(&ON_REFERENCE,
                       "time: {duration: 1}\n" GRAVITY FLOOR
                       "pieces: [{type: fragments, path: %s, scale: 0.5, position: [0, 0, 0.3]}]",
                       path);
    assert_int_equal(statistic(simulation, "pieces"), 2);
    assert_close(read_one(simulation, "piece.mass", 1), 2, 1e-6);
    run_for(simulation, 1);
    assert_near(read_one(simulation, "piece.position", 4), 4.75, 1e-6);
    assert_near(read_one(simulation, "piece.position", 5), 0.5, 0.005);
    silt_simulation_free(simulation);
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(momentum_is_kept_when_a_rock_hits_free_mud),
        cmocka_unit_test(no_grain_is_born_inside_a_piece),
        ON_EVERY_BACKEND(a_stream_gives_no_grain_inside_a_piece),
        ON_EVERY_BACKEND(fragments_become_pieces_with_their_mass_and_momenta),
        cmocka_unit_test(fragments_that_press_on_things_do_not_leap_apart),
        cmocka_unit_test(an_earlier_runs_fragments_become_pieces),
    };
    if (count > 1)
        cmocka_set_test_filter(words[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
