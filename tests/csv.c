// The CSV reader: the forms that people save give the same particles, and the rest an error.
#include <string.h>

#include "support.h"

#define SCENE "time: {dt: 1, steps: 0}\nemitters: [{type: file, path: %s, radius: 9, mass: 4}]"

static void check_two_particles(const char *bytes, size_t size)
{
    silt_simulation *simulation =
        start(&ON_REFERENCE, SCENE, scratch_file("grains.csv", bytes, size));
    assert_int_equal(silt_simulation_count(simulation), 2);
    static const double position[] = {1.5, 2, -3, 0.004, 5, 6};
    for (size_t k = 0; k < LENGTH(position); k++)
        assert_near(read_one(simulation, "position", k), position[k], 0);
    assert_near(read_one(simulation, "radius", 1), 0.25, 0);
    assert_near(read_one(simulation, "mass", 1), 4, 0);
    silt_simulation_free(simulation);
}

static void dialects_give_the_same_particles(void **state)
{
    (void)state;
    static const char *const files[] = {
        "x,y,z,radius\n1.5,2,-3,1\n0.004,5,6,0.25\n",
        "\xef\xbb\xbfX,Y,Z,Radius\r\n1.5,2,-3,1\r\n4e-3,5,6,.25",
        "x,y,z,radius\r1.5,2,-3,1\r0.004,5,6,0.25\r",
        "x;y;z;radius\n1,5;2;-3;1\n0,004;5;6;0,25\n",
        "x\ty\tz\tradius\n1.5\t2\t-3\t1\n0.004\t5\t6\t0.25\n",
        "\"pscale\", \"P.z\", \"P.y\", \"P.x\"\n\"1\", -3 , 2, +1.5\n0.25, 6, 5, \"4E-3\"\n",
        "Grains, as of \"today\n\nx,y,z,note,radius,\n1.5,2,-3,\"a, "
        "\"\"b\"\"\nc\",1,\n,,,,,\n\n0.004,5,6,,0.25,\n",
        "# x,y,z\nx,y,z,radius\n# a, b, c, d\n1.5,2,-3,1\n#7,8,9,1\n# m, m/s2, 3, 4, "
        "5\n0.004,5,6,0.25\n",
        "# position_x,position_y,position_z,grain_radius\n1.5,2,-3,1\n# a "
        "comment\n0.004,5,6,0.25\n",
    };
    for (size_t i = 0; i < LENGTH(files); i++)
        check_two_particles(files[i], strlen(files[i]));

    char wide[256] = "\xff\xfe";
    for (size_t i = 0; files[4][i]; i++)
        wide[2 + 2 * i] = files[4][i];
    check_two_particles(wide, 2 + 2 * strlen(files[4]));
}

static void every_attribute_can_be_a_column(void **state)
{
    (void)state;
    static const char file[] =
        "P[0],P[1],P[2],vx,v.z,mass,airresist,dragexp,targetv_y,dragshape_x,dragshape_y,dragshape_"
        "z,"
        "orient_x,orient_y,orient_z,orient_w,drag\n0,0,0,1,2,3,4,1.5,5,6,7,8,0,3,0,4,9\n";
    static const struct {
        const char *field;
        size_t component;
        double value;
    } expected[] = {{"velocity", 0, 1}, {"velocity", 1, 0},  {"velocity", 2, 2},
                    {"mass", 0, 3},     {"airresist", 0, 4}, {"dragexp", 0, 1.5},
                    {"targetv", 1, 5},  {"dragshape", 2, 8}, {"orient", 1, 0.6},
                    {"orient", 3, 0.8}, {"drag", 0, 9},      {"radius", 0, 9}};
    silt_simulation *simulation =
        start(&ON_REFERENCE, SCENE, scratch_file("grains.csv", file, strlen(file)));
    for (size_t i = 0; i < LENGTH(expected); i++)
        assert_near(read_one(simulation, expected[i].field, expected[i].component),
                    expected[i].value, 1e-15);
    silt_simulation_free(simulation);
}

static void mistakes_are_named_with_their_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "grains.csv:1: expected a header"},
        {"1,2,3\n", "grains.csv:1: expected a header"},
        {"x,y\n1,2\n", "grains.csv:1: there is no column for the z of position"},
        {"x,y,z,P.x\n", "grains.csv:1: the column 'P.x' repeats"},
        {"x,y,z,dragshape_x\n", "no column for the y of dragshape"},
        {"x,y,z\n1,2,3\n\n1,2\n", "grains.csv:4: this row has 2 values, and the header has 3"},
        {"x,y,z\n1,5,2,5,3,5\n", "grains.csv:2: this row has 6 values"},
        {"x,y,z\n1,,3\n", "grains.csv:2: column 2 (position): expected a number, but found ''"},
        {"x,y,z\n1,nan,3\n", "but found 'nan'"},
        {"x,y,z\n#N/A,2,3\n", "but found '#N/A'"},
        {"x,y,z\n\"1,234\",2,3\n", "but found '1,234'"},
        {"x,y,z,mass\n1,2,3,-1\n", "column 4 (mass): expected a number above 0"},
        {"x;y;z\n1,5;2;3\n1.234;2;3\n", "grains.csv:3: column 1 (position): '1.234' is ambiguous"},
        {"x\ty\tz\n1,234\t2\t3\n", "grains.csv:2: '1,234' is ambiguous"},
        {"x;y;z\n1.234;2;3\n", "grains.csv:2: '1.234' is ambiguous"},
        {"x,y,z\n\"1,2,3\n", "grains.csv:2: a quote is never closed"},
        {"x,y,z,radius,grain_radius\n0,0,0,1,2\n",
         "row 1 has a radius of 1, but grain_radius times water is 2"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_contains(complaints(SILT_BAD_INPUT, SCENE,
                                   scratch_file("grains.csv", cases[i][0], strlen(cases[i][0]))),
                        cases[i][1]);
}

static void an_unknown_column_is_not_ignored_silently(void **state)
{
    (void)state;
    static const char file[] = "x,y,z,radus\n1,2,3,4\n";
    assert_contains(complaints(SILT_OK, SCENE, scratch_file("grains.csv", file, strlen(file))),
                    "grains.csv:1: the column 'radus' is no attribute");
}

static void any_doubles_come_back_exactly(void **state)
{
    (void)state;
    enum {
        ROWS = 1000
    };
    static double values[3 * ROWS];
    uint64_t random = 5;
    struct text file = {0};
    text_add(&file, "x,y,z\n");
    for (size_t k = 0; k < LENGTH(values); k++) {
        values[k] = draw(&random, -1, 1) * exp(draw(&random, -200, 20));
        text_add(&file, "%.17g%c", values[k], k % 3 == 2 ? '\n' : ',');
    }
    silt_simulation *simulation =
        start(&ON_REFERENCE, SCENE, scratch_file("grains.csv", file.data, file.length));
    double *read = read_field(simulation, "position");
    assert_memory_equal(read, values, sizeof values);
    free(read);
    text_free(&file);
    silt_simulation_free(simulation);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dialects_give_the_same_particles),
        cmocka_unit_test(every_attribute_can_be_a_column),
        cmocka_unit_test(mistakes_are_named_with_their_line),
        cmocka_unit_test(an_unknown_column_is_not_ignored_silently),
        cmocka_unit_test(any_doubles_come_back_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
