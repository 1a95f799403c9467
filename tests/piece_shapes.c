// Rigid pieces as a scene makes them: their mass, their cells, their copies, and bad ones.
#include "rigid.h"

static void shapes_have_the_textbook_mass_and_inertia(void **state)
{
    (void)state;
    silt_simulation *simulation = start(
        &ON_REFERENCE, "time: {steps: 0}\nmaterials: {rock: {density: 1000}}\npieces:\n"
                       "- {type: box, size: [1, 2, 3]}\n"
                       "- {type: sphere, diameter: 2, position: [5, 0, 0]}\n"
                       "- {type: cylinder, diameter: 2, height: 3, position: [10, 0, 0]}\n"
                       "- {type: capsule, diameter: 2, height: 3, position: [15, 0, 0]}\n"
                       "- {type: box, size: [1, 1, 1], stretch: [1, 2, 3], scale: 2, mass: 7,\n"
                       "   rotate: [0, 0, 90], position: [20, 0, 0]}\n"
                       "- {type: box, size: [1, 1, 1], position: [25, 0, 0],\n"
                       "   matrix: [[1, 0.5, 0], [0, 1, 0], [0, 0, -1]]}");
    const double ball = 4000 * M_PI / 3;
    const double barrel = 3000 * M_PI;
    const double expected[6][3] = {
        // The mass, and the inertia about x and about z.
        {6000, 6000 * 13.0 / 12, 6000 * 5.0 / 12},
        {ball, 0.4 * ball, 0.4 * ball},
        {barrel, barrel * (3 + 9) / 12, barrel / 2},
        {ball + barrel, barrel + ball * (0.4 + 9.0 / 4 + 9.0 / 8), barrel / 2 + 0.4 * ball},
        {7, 7 * (4 + 36.0) / 12, 7 * (4 + 16.0) / 12},
        {1000, 2000.0 / 12, 2250.0 / 12}};
    for (size_t p = 0; p < 6; p++) {
        assert_close(read_one(simulation, "piece.mass", p), expected[p][0], 1e-12);
        assert_close(read_one(simulation, "piece.inertia", 9 * p), expected[p][1], 1e-12);
        assert_close(read_one(simulation, "piece.inertia", 9 * p + 8), expected[p][2], 1e-12);
    }
    assert_close(read_one(simulation, "piece.inertia", 9 * 5 + 1), -500.0 / 12, 1e-12);
    const double transform[16] = {0, -4, 0, 20, 2, 0, 0, 0, 0, 0, 6, 0, 0, 0, 0, 1};
    for (size_t k = 0; k < 16; k++)
        assert_near(read_one(simulation, "piece.transform", (size_t)16 * 4 + k), transform[k],
                    1e-12);
    silt_simulation_free(simulation);
}

static void cells_and_copies_add_up_to_what_was_cut(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < seeds(2); seed++) {
        silt_simulation *simulation =
            start(&ON_REFERENCE,
                  "seed: %d\ntime: {steps: 0}\nmaterials: {rock: {density: 1}}\n"
                  "pieces: [{type: box, size: [1, 2, 3], cells: 7, position: [0, 0, 4], spin: [0, "
                  "0, 2],\n"
                  "  copies: [{position: [-9, 0, 0]}, {position: [9, 0, 0], stretch: [1, 1, 2]}]}]",
                  (int)seed);
        assert_int_equal(statistic(simulation, "pieces"), 14);
        for (size_t copy = 0; copy < 2; copy++) {
            double mass = 0;
            double moment = 0;
            for (size_t p = 7 * copy; p < 7 * copy + 7; p++) {
                mass += read_one(simulation, "piece.mass", p);
                moment += read_one(simulation, "piece.mass", p) *
                          read_one(simulation, "piece.position", 3 * p);
            }
            assert_close(mass, copy ? 12 : 6, 1e-9);
            assert_close(moment / mass, copy ? 9 : -9, 1e-9);
        }
        // Each copy spins as a whole: ½ I ω².
        assert_close(observable(simulation, "kinetic_energy"), 18 * 5.0 / 12 * 2, 1e-9);
        silt_simulation_free(simulation);
    }
}

static void copies_take_their_transforms_from_points(void **state)
{
    (void)state;
    const char points[] = "P.x,P.y,P.z,pscale,orient_x,orient_y,orient_z,orient_w,v.x,v.y,v.z\n"
                          "0,0,0,1,0,0,0,1,0,0,0\n9,0,0,2,0,0,1,1,0,3,0\n";
    silt_simulation *simulation =
        start(&ON_REFERENCE,
              "time: {steps: 0}\npieces:\n- {type: box, size: [1, 2, 3], mass: 5, copy_to: %s}\n"
              "- {type: box, size: [1, 1, 1], mass: 1, position: [0, 20, 0], grid: [3, 2, 1],\n"
              "   spacing: [5, 6, 7], random_scale: [1, 2], random_rotate: true}",
              scratch_file("points.csv", points, strlen(points)));
    const double transform[12] = {0, -2, 0, 9, 2, 0, 0, 0, 0, 0, 2, 0};
    for (size_t k = 0; k < 12; k++)
        assert_near(read_one(simulation, "piece.transform", 16 + k), transform[k], 1e-12);
    assert_close(read_one(simulation, "piece.mass", 1), 40, 1e-12);
    assert_close(read_one(simulation, "piece.velocity", 4), 3, 1e-12);
    for (size_t p = 2; p < 8; p++) {
        struct matrix matrix;
        read_row(simulation, "piece.matrix", p, 9, &matrix.at[0][0]);
        const double mass = read_one(simulation, "piece.mass", p);
        assert_close(matrix_determinant(&matrix), mass, 1e-12);
        assert_true(mass > 1 && mass < 8 && mass != read_one(simulation, "piece.mass", p - 1));
        assert_true(matrix.at[0][1] != 0);
        assert_near(read_one(simulation, "piece.position", 3 * p), 5 * (double)((p - 2) % 3),
                    1e-12);
        assert_near(read_one(simulation, "piece.position", 3 * p + 1), p < 5 ? 20 : 26, 1e-12);
    }
    silt_simulation_free(simulation);
}

static void bad_pieces_are_refused_with_their_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"- {type: box, size: [1, 1, 1], matrix: [[1, 2, 3], [2, 4, 6], [0, 0, 1]]}",
         "test.yaml:4:40: pieces.0.matrix: this matrix is singular"},
        {"- {type: box, size: [1, 1, 1], copies: [{matrix: [[0, 0, 0], [0, 1, 0], [0, 0, 1]]}]}",
         "pieces.0.copies.0.matrix: this matrix is singular"},
        {"- {type: box, size: [1, 1, 1], stretch: [1, 1e-30, 1]}", "singular"},
        {"- {type: box, size: [1, 1, 1], scale: {keys: [[0, 1], [1, 0]]}}", "above 0"},
        {"- {type: box, size: [1, 1, 1], matrix: [[1, 0, 0]]}", "expected 3 rows"},
        {"- {type: box, size: [1, 1, 1], name: a}\n- {type: sphere, diameter: 1, name: a}",
         "test.yaml:5:37: pieces.1.name: there is already a piece named 'a', on line 4"},
        {"- {type: box, size: [1, 1, 1], copies: [{name: a}, {name: a}]}",
         "pieces.0.copies.1.name: there is already a piece named 'a'"},
        {"- {type: box, size: [1, 1, 1], name: a b}", "one word"},
        {"- {type: box, size: [1, 1, 1], active: false, velocity: [1, 0, 0]}", "not active"},
        {"- {type: box, size: [1, 1, 1], position: {keys: [[0, [0, 0, 0]], [1, [1, 0, 0]]], "
         "interpolation: step}}",
         "cannot jump"},
        {"- {type: box, size: [1, 1, 1], grid: [2, 2, 2]}", "'spacing'"},
        {"- {type: box, size: [1, 1, 1], grain_radius: 1e-6}", "give a larger 'grain_radius'"},
        {"- {type: box, size: [1, 1, 1e-9]}", "out of range"},
        {"- {type: mesh}", "'path' is missing"},
        {"- {type: fragments}", "give 'at'"},
        {"- {type: fragments, at: 1}", "no grains can bond"},
        {"- {type: fragments, at: 1, scale: 2}", "'scale' does not apply"},
        {"- {type: box, size: [1, 1, 1]}\nmaterials: {mud: {preset: mud}}", "'mud' holds water"},
    };
    for (size_t k = 0; k < LENGTH(cases); k++)
        assert_contains(complaints(SILT_BAD_INPUT, "time: {duration: 1}\npieces:\n%s", cases[k][0]),
                        cases[k][1]);
    assert_contains(complaints(SILT_OK,
                               "time: {duration: 1}\npieces: [{type: box, size: [1, 1, 1],\n"
                               "  grid: [2, 1, 1], spacing: [0.6, 0, 0]}]"),
                    "'piece0/0' and 'piece0/1' start inside each other");
    assert_contains(complaints(SILT_OK, "time: {duration: 1}\npieces: [{" CUBE ", copy_to: %s}]",
                               scratch_file("none.csv", "x,y,z\n", 6)),
                    "this file has no points");
    assert_contains(complaints(SILT_OK,
                               "time: {dt: 0.1, steps: 1}\n" GRAVITY FLOOR
                               "pieces: [{type: box, size: [1, 1, 1], position: [0, 0, 9]}]"),
                    "too long for pieces to be hard");
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_have_the_textbook_mass_and_inertia),
        cmocka_unit_test(cells_and_copies_add_up_to_what_was_cut),
        cmocka_unit_test(copies_take_their_transforms_from_points),
        cmocka_unit_test(bad_pieces_are_refused_with_their_line),
    };
    if (count > 1)
        cmocka_set_test_filter(words[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
