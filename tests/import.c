// The readers of PLY, XYZ, LAMMPS files and tables: what they make of a file, and what they refuse.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/number.h"
#include "import/input.h"
#include "import/table.h"
#include "support.h"

#define TIME "time: {dt: 1, steps: 0}\n"
#define SCENE TIME "emitters: [{type: file, path: %s, radius: 9}]"

#define PLY_HEAD(count) "ply\nformat ascii 1.0\nelement vertex " count "\n"
#define PLY_XYZ "property float x\nproperty float y\nproperty float z\n"
#define DUMP_HEAD(count)                                                                           \
    "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n" count                                             \
    "\nITEM: BOX BOUNDS ff ff ff\n1 3\n0 8\n-4 12\n"
#define DATA_HEAD(count) "Title\n\n" count " atoms\n2 atom types\n\n"

static const char *save(const char *name, const char *text)
{
    return scratch_file(name, text, strlen(text));
}

static void check_values(silt_simulation *simulation, const char *field, const double *expected,
                         size_t count)
{
    for (size_t k = 0; k < count; k++)
        assert_near(read_one(simulation, field, k), expected[k], 0);
}

#define assert_values(simulation, field, ...)                                                      \
    check_values(simulation, field, (const double[]){__VA_ARGS__},                                 \
                 sizeof((const double[]){__VA_ARGS__}) / sizeof(double))

// Each holds the same two particles.
static const char *const CLEAN[] = {
    "x y z vx mass\n1.5 2 -3 7 4\n2.25 5 6 0 8\n",
    PLY_HEAD("2") "property int mass\n" PLY_XYZ "property list uchar int near\nproperty float vx\n"
                  "end_header\n4 1.5 2 -3 2 8 9 7\n8 2.25 5 6 0 0\n",
    "2\nProperties=species:S:1:pos:R:3:velo:R:3:mass:R:1\nX 1.5 2 -3 7 0 0 4\nX 2.25 5 6 0 0 0 8\n",
    "2\nnote=\"pbc=T\" Properties = \"Z:I:1:momenta:R:3:masses:R:1:pos:R:3\" flag\n"
    "1 28 0 0 4 1.5 2 -3\n1 0 0 0 8 0.225D+01 5 6\n",
    DUMP_HEAD("2") "ITEM: ATOMS vx id x y z mass v_y\n0 9 2.25 5 6 8 1\n7 4 1.5 2 -3 4 1\n",
    DUMP_HEAD("2") "ITEM: ATOMS xs ys zs vx mass\n0.25 0.25 0.0625 7 4\n0.625 0.625 0.625 0 8\n",
    DATA_HEAD("2") "Atoms\n\n9 1 2.25 5 6\n4 2 1.5 2 -3\n\nVelocities\n\n4 7 0 0\n9 0 0 0\n\n"
                   "Masses\n\n1 8\n2 4\n",
    DATA_HEAD("2") "Atoms # sphere\n\n1 1 0 4 1.5 2 -3 1 0 0\n2 1 0 8 2.25 5 6 0 0 -1\n\n"
                   "Velocities\n\n1 7 0 0 0 0 0\n2 0 0 0 0 0 0\n",
};

static void check_two_particles(const char *path)
{
    silt_simulation *simulation = start(&ON_REFERENCE, SCENE, path);
    assert_int_equal(silt_simulation_count(simulation), 2);
    assert_values(simulation, "position", 1.5, 2, -3, 2.25, 5, 6);
    assert_values(simulation, "velocity", 7, 0, 0, 0, 0, 0);
    assert_values(simulation, "mass", 4, 8);
    assert_values(simulation, "radius", 9, 9);
    silt_simulation_free(simulation);
}

static void check_respelled(const char *clean, const char *mark, char from, const char *to)
{
    struct text file = {0};
    text_add(&file, "%s", mark);
    for (const char *c = clean; *c; c++) {
        const bool version = *c == '.' && strncmp(c - 3, "i 1.0", 5) == 0;
        text_append(&file, *c == from && !version ? to : c,
                    *c == from && !version ? strlen(to) : 1);
    }
    check_two_particles(save("körner 粒子.txt", file.data));
    text_free(&file);
}

static void every_format_reads_the_same_however_it_is_saved(void **state)
{
    (void)state;
    for (size_t i = 0; i < LENGTH(CLEAN); i++) {
        check_two_particles(save("no extension", CLEAN[i]));
        check_respelled(CLEAN[i], "\xef\xbb\xbf", '\n', "\r\n");
        check_respelled(CLEAN[i], "", '\n', "\r");
        check_respelled(CLEAN[i], "", '\n', "\r\r\n");
        check_respelled(CLEAN[i], "", '\n', " \t\n  ");
        check_respelled(CLEAN[i], "", ' ', "\t");
        check_respelled(CLEAN[i], "", ' ', "   ");
        check_respelled(CLEAN[i], "", '.', ",");
        check_respelled(CLEAN[i], "", '-', "\xe2\x88\x92");
        check_respelled(CLEAN[i], "", 'x', "X");
        check_two_particles(scratch_file("unended", CLEAN[i], strlen(CLEAN[i]) - 1));
        for (size_t big = 0; big < 2; big++) {
            char wide[1024] = {big ? '\xfe' : '\xff', big ? '\xff' : '\xfe'};
            for (size_t k = 0; CLEAN[i][k]; k++)
                wide[2 + 2 * k + big] = CLEAN[i][k];
            check_two_particles(scratch_file("wide", wide, 2 + 2 * strlen(CLEAN[i])));
        }
    }
}

static void mistakes_are_named_with_their_line(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"a.txt", "1 2 3\n", "a.txt:1: expected a header that names the columns x, y and z, or"},
        {"a.gz", "\x1f\x8b\x08", "a.gz: this is compressed with gzip"},
        {"a.xlsx", "PK\x03\x04", "a.xlsx: this is a workbook"},
        {"a.csv", "x y z note\n1 2 3\n", "a.csv:2: this row has 3 values, and the header has 4"},
        {"a.csv", "x,y,z,dragshape_x,dragshape_y,dragshape_z\n0,0,0,-1,1,1", ":2: a dragshape's"},
        {"a.csv", "x;y;z\n1.250,5;2;3\n", "'1.250,5'; save the file with decimal points and no"},
        {"a.csv", "x,y,z,mass\n1,2,3,4\r\n1,2,3,0\n",
         "a.csv:3: column 4 (mass): expected a number above"},
        {"a.csv", "x\ty\tz\n0.5\t2\t3\n1\t2\t3\n1,5\t2\t3\n",
         "a.csv:4: column 1 (position): '1,5' is ambiguous"},
        {"a.ply", "solid", "a.ply:1: expected a PLY file to start with `ply`"},
        {"a.ply", "ply\nformat ascii 2.0\n", "a.ply:2: expected the format ascii"},
        {"a.ply", PLY_HEAD("1") "property half x\n", "a.ply:4: 'half' is no type"},
        {"a.ply", PLY_HEAD("1") PLY_XYZ "1 2 3\n", "a.ply:7: expected `element`, `property` or"},
        {"a.ply", PLY_HEAD("0") "property float x\nend_header\n",
         ":3: there is no column for the y"},
        {"a.ply", PLY_HEAD("900000000") PLY_XYZ "end_header\n1 2 3\n", ":3: 900000000 rows cannot"},
        {"a.ply", PLY_HEAD("2") PLY_XYZ "end_header\n1.25 2.25 3.25\n", "ends after 1 of the 2"},
        {"a.ply", PLY_HEAD("1") PLY_XYZ "end_header\n1 2 3\n4 5 6\n", ":9: there are more rows"},
        {"a.ply", PLY_HEAD("1") PLY_XYZ "end_header\n1 2 3 4\n", ":8: this row has 4 values"},
        {"a.ply",
         "ply\nformat binary_big_endian 1.0\nelement vertex 1\n" PLY_XYZ
         "end_header\n\x7f\xc1\1\1AAAABBBB",
         "a.ply: vertex 1: column 1 (position): expected"},
        {"a.ply",
         "ply\nformat binary_big_endian 1.0\nelement vertex 1\n" PLY_XYZ
         "end_header\nAAAABBBBCCCCD",
         "a.ply: 1 bytes are left"},
        {"a.csv", "x,y,z,note\n1,2,3,\"5 inch\n4,5,6,ok\n7,8,9,\"a\n",
         "a.csv:2: a quote opens here"},
        {"a.xyz", "2\n\n1 2 3 0.5\n0.5 2 3 0.5\n", "a.xyz:4: expected an element or a type from 1"},
        {"a.xyz", "1\n\n0 2 3 0.5\n", "a.xyz:3: expected an element or a type from 1"},
        {"a.xyz", "1 2 3\n4 5 6\n", "a.xyz:1: expected the number of particles"},
        {"a.xyz", "900000000\n\nC 1 2 3\n", "a.xyz:1: 900000000 particles cannot fit"},
        {"a.xyz", "1\n\nC 1 2 3\nC 4 5 6\n",
         ":4: there are more rows than the 1 that line 1 counts"},
        {"a.xyz", "2\n\nC 1 2 3\n1\n\nC 4 5 6\n", ":4: the frame ends after 1 of the 2"},
        {"a.xyz", "1\n\nC 1 2 3\n2\n\nC 4.25 5.25 6.25\n", "`frame: 0` reads the last whole frame"},
        {"a.xyz", "2\n\nC 1 2 3\nC 1 2\n", "a.xyz:4: this row has 3 values"},
        {"a.xyz", "1\n\nC 1,250 2 3\n", "a.xyz:3: '1,250' is ambiguous"},
        {"a.xyz", "1\nProperties=pos:R:2\n1.5 2.5\n", ":2: the property 'pos' has 2 columns"},
        {"a.xyz", "1\nProperties=pos:3\n1 2 3\n", ":2: expected the property 'pos' to have a type"},
        {"a.xyz", "1\na=\"b Properties=velo:R:3:pos:R:3\n1 2 3 4 5 6\n",
         "a quote may be left open"},
        {"a", DUMP_HEAD("2") "ITEM: ATOMS x y z\n1 2 3\n", "a:11: the frame ends after 1 of the 2"},
        {"a", DUMP_HEAD("1") "ITEM: ATOMS x y z\n1 2 3\n4 5 6\n", "a:11: there are more rows"},
        {"a", DUMP_HEAD("1") "ITEM: ATOMS x y\n1 2\n", "a:9: expected the columns x y z"},
        {"a", DUMP_HEAD("900000000"), "a:4: 900000000 atoms cannot fit"},
        {"a", DUMP_HEAD("2") "ITEM: ATOMS id x y z\n5 1 2 3\n5 4 5 6\n",
         "a:11: the id 5 is also that of line 10"},
        {"a", DATA_HEAD("900000000"), "a:3: 900000000 atoms cannot fit"},
        {"a", DATA_HEAD("1") "Masses\n\n1 1\n", "a:3: there is no `Atoms` section"},
        {"a", DATA_HEAD("2") "Atoms\n\n1 1 0 0 0\n", "a:6: this section has 1 rows, and line 3"},
        {"a", DATA_HEAD("1") "Atoms\n\n1 1 1 1 0 0 0\n", "a:6: the meaning of 7 columns depends"},
        {"a", DATA_HEAD("1") "Atoms # peri\n\n1 1 1 1 0 0 0\n",
         "the atom style 'peri' is not read"},
        {"a", DATA_HEAD("1") "Atoms # atomic\n\n1 1 1 0 0 0\n", "the first row has 6 values"},
        {"a", DATA_HEAD("1") "Atoms\n\n1 3 0 0 0\n", "a:8: '3' is none of the 2 atom types"},
        {"a", DATA_HEAD("1") "Atoms\n\n1 1 0 0 0\n\nMasses\n\n2 1\n",
         "a:8: the section Masses lacks"},
        {"a", DATA_HEAD("1") "Atoms\n\n1 1 0 0 0\n\nVelocities\n\n2 0 0 0\n",
         "a:12: no atom has the id"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_contains(complaints(SILT_BAD_INPUT, SCENE, save(cases[i][0], cases[i][1])),
                        cases[i][2]);
}

static void what_is_left_out_draws_a_warning(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"id,x,y,z\n1,0,0,0\n#2,1,1,1\n", "a:3: this row starts with '#'"},
        {PLY_HEAD("1") PLY_XYZ "property float nx\nproperty float ny\nend_header\n1 2 3 0 1\n",
         "a:3: the columns 'nx', 'ny' are no attributes"},
        {PLY_HEAD("1") PLY_XYZ
         "element face 1\nproperty list uchar int v\nend_header\n1 2 3\n1 0\n",
         "a:7: its faces are ignored"},
        {"1\n\nC 1 2 3 4\n", "a:3: the comment line has no Properties"},
        {"1\n\nC 1 2 3\n1\n\nC 1 2 3\n", "the last of its 2 frames is read"},
        {"2\n\nC 1 2 3\nH 4 5 6\n", "the file has several species"},
        {"1\nProperties=pos:R:3:momenta:R:3\n1 2 3 4 5 6\n",
         "a:2: there are momenta but no masses"},
        {"1\nLattice=\"4 0 0 0 5 0 0 0 6\" Origin=\"1 1 1\" pbc=[T, F, T]\nC 1 2 3\n",
         "periodic (x from 1 to 5, z from 1 to 7), and the scene's `domain` does not"},
        {DUMP_HEAD("1") "ITEM: ATOMS x y z\n1 2 3", "a:10: the last line has no ending"},
        {DATA_HEAD("1") "Atoms\n\n1 1 0 0 0\n\nBond Coeffs # a\n\n1 1\n",
         "section 'Bond Coeffs' is ignored"},
        {DATA_HEAD("1") "Atoms # hybrid\n\n1 1 0 0 0 1 1\n",
         "a:6: the file does not name the styles"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_contains(complaints(SILT_OK, SCENE, save("a", cases[i][0])), cases[i][1]);
    assert_contains(
        complaints(SILT_OK, SCENE, save("a", "1\n\n1 2 3 0.5\n")),
        "a:3: the comment line has no Properties, so the first number is taken for a type");
    assert_string_equal(complaints(SILT_OK, SCENE, save("a", CLEAN[2])), "");
}

static void a_switch_can_be_a_word_and_a_limit_can_be_none(void **state)
{
    (void)state;
    silt_simulation *simulation =
        start(&ON_REFERENCE, TIME "emitters: [{type: file, path: %s, radius: 1, life: 7}]",
              save("a", "x,y,z,stopped,life\n0,0,0,TRUE,-1\n9,0,0,F,2\n0,9,0,1,3\n"));
    assert_values(simulation, "stopped", 1, 0, 1);
    assert_values(simulation, "life", 7, 2, 3);
    silt_simulation_free(simulation);
}

#define FRAME_SCENE TIME "emitters: [{type: file, path: %s, frame: %d}]"

static void a_newer_name_that_means_something_else_is_ignored(void **state)
{
    (void)state;
    const char *path = save("a", "x,y,z,age,life,stopped,speedmax,speedmax\n"
                                 "0,0,0,5,1,yes,2,3\n9,0,0,Jurassic,-2,no\n");
    const char *said = complaints(SILT_OK, SCENE, path);
    assert_contains(said, "a:3: column 4 (age): expected a number, but found 'Jurassic', so the "
                          "column is ignored");
    assert_contains(said, "a:3: column 5 (life): expected a number of at least 0");
    assert_contains(said, "a:3: column 7 (speedmax)");
    assert_contains(said, "a:1: column 8 (speedmax) repeats");
    silt_simulation *simulation = start(
        &ON_REFERENCE, TIME "emitters: [{type: file, path: %s, radius: 1, age: 2, life: 7}]", path);
    assert_values(simulation, "age", 2, 2);
    assert_values(simulation, "life", 7, 7);
    assert_values(simulation, "stopped", 1, 0);
    silt_simulation_free(simulation);
}

static void a_frame_is_chosen_from_either_end(void **state)
{
    (void)state;
    static const char *const files[] = {
        "1\n\nC 0 0 0\n1\n\nC 1 0 0\n\n1\n\nC 2 0 0\n",
        DUMP_HEAD("1") "ITEM: ATOMS x y z\n0 0 0\n" DUMP_HEAD(
            "1") "ITEM: ATOMS y x z\n0 1 0\n" DUMP_HEAD("1") "ITEM: ATOMS x y z\n2 0 0\n"};
    for (size_t i = 0; i < LENGTH(files); i++) {
        for (int frame = -3; frame < 3; frame++) {
            silt_simulation *simulation =
                start(&ON_REFERENCE, FRAME_SCENE, save("a", files[i]), frame);
            assert_values(simulation, "position", (frame + 3) % 3, 0, 0);
            silt_simulation_free(simulation);
        }
        assert_contains(complaints(SILT_BAD_INPUT, FRAME_SCENE, save("a", files[i]), 3),
                        "has no frame 3; its frames are 0 to 2");
        complaints(SILT_OK, FRAME_SCENE, scratch_file("cut", files[i], strlen(files[i]) - 7), 1);
    }
    assert_contains(complaints(SILT_BAD_INPUT, FRAME_SCENE, save("a", CLEAN[0]), 1),
                    "holds only one");
}

#define MIXED_SCENE                                                                                \
    TIME "materials: {sand: {density: 3}, Ar: {density: 6, water: {max: 2}}}\n"                    \
         "emitters: [{type: file, path: %s, radius: 1}]"

static void a_file_can_give_each_particles_material(void **state)
{
    (void)state;
    static const char *const files[] = {
        "x,y,z,material\n0,0,0,Ar\n9,0,0,sand\n",
        "x,y,z,species\n0,0,0,1\n9,0,0,0\n",
        "2\n\nAr 0 0 0\nsand 9 0 0\n",
        "2\nProperties=species:S:1:pos:R:3:material:I:1\nX 0 0 0 1\nX 9 0 0 0\n",
        DUMP_HEAD("2") "ITEM: ATOMS element type x y z\nC 2 0 0 0\nC 1 9 0 0\n",
        DATA_HEAD("2") "Atoms\n\n1 2 0 0 0\n2 1 9 0 0\n",
        DATA_HEAD("2") "Atom Type Labels\n\n1 Ar\n2 sand\n\nAtoms\n\n1 1 0 0 0\n2 sand 9 0 0\n"};
    for (size_t i = 0; i < LENGTH(files); i++) {
        silt_simulation *simulation = start(&ON_REFERENCE, MIXED_SCENE, save("a", files[i]));
        assert_values(simulation, "species", 1, 0);
        assert_close(read_one(simulation, "mass", 0), 8 * M_PI, 1e-15);
        assert_close(read_one(simulation, "mass", 1), 4 * M_PI, 1e-15);
        silt_simulation_free(simulation);
    }
    assert_contains(complaints(SILT_BAD_INPUT, MIXED_SCENE, save("a", "1\n\nKr 0 0 0\n")),
                    "a:3: 'Kr' is none of the scene's materials: expected sand or Ar");
    assert_contains(complaints(SILT_BAD_INPUT, MIXED_SCENE, save("a", "x,y,z\n")),
                    "give the emitter a `material`");
}

static void a_table_gives_the_columns_that_are_asked_for(void **state)
{
    (void)state;
    static const char *const names[] = {"a", "b", "stiffness", "rest", NULL};
    silt_error error;
    struct table table = {0};
    tree *warnings = tree_create(SILT_LIST);
    const char *path =
        save("links.csv", "Links from a to b\r\nRest;B;note;A\r\n0,5;2;x;1\r\n\r\n;4;;3");
    assert_int_equal(table_read(path, names, 2, &table, warnings, &error), SILT_OK);
    const double expected[] = {1, 2, NAN, 0.5, 3, 4, NAN, NAN};
    assert_int_equal(table.count, 2);
    assert_memory_equal(table.values, expected, sizeof expected);
    assert_memory_equal(table.lines, ((size_t[]){3, 5}), 2 * sizeof(size_t));
    assert_contains(warnings->children[0]->text, "links.csv:2: the column 'note' is unknown");
    static const char *const refused[][2] = {{"a,rest\n1,2\n", ":1: expected a header that names"},
                                             {"a,b,A\n", ":1: the column 'A' repeats"},
                                             {"a,b\n1,\n", ":2: column 2 (b): expected a number"}};
    for (size_t i = 0; i < LENGTH(refused); i++) {
        table_free(&table);
        assert_int_equal(
            table_read(save("links.csv", refused[i][0]), names, 2, &table, warnings, &error),
            SILT_BAD_INPUT);
        assert_contains(error.message, refused[i][1]);
    }
    table_free(&table);
    tree_free(warnings);
}

// The hard ones lie next to the middle of two doubles.
static void numbers_are_rounded_as_strtod_rounds_them(void **state)
{
    (void)state;
    uint64_t random = 1;
    for (uint64_t k = 0; k < seeds(100000); k++) {
        const double low = draw(&random, -1, 1) * exp(draw(&random, -30, 50));
        const long double middle = ((long double)low + nextafter(low, INFINITY)) / 2;
        char text[64];
        snprintf(text, sizeof text, "%.*Lg", k % 2 ? 19 : 1 + (int)(k / 2 % 22), middle);
        double value = 0;
        assert_true(number_parse(text, &value));
        assert_near(value, strtod(text, NULL), 0);
    }
    static const char *const refused[] = {"",    "-",    ".",   "e5",    "1e",  "1e+",  "1.2.3",
                                          "--1", "0x10", "inf", "1e999", "1 2", "1e5.0"};
    for (int byte = 1; byte < 256; byte++) {
        char text[] = "123456789012";
        text[byte % 8] = (char)byte;
        assert_true(!number_parse(text, &(double){0}) || strchr("0123456789+-.", byte));
    }
    for (size_t i = 0; i < LENGTH(refused); i++)
        assert_false(number_parse(refused[i], &(double){0}));
}

static const char *save_repeated(const char *name, const char *start, const char *part,
                                 size_t count)
{
    struct text file = {0};
    text_add(&file, "%s", start);
    for (size_t k = 0; k < count; k++)
        text_add(&file, part, k);
    const char *path = scratch_file(name, file.data, file.length);
    text_free(&file);
    return path;
}

static void check_scene_refused(const char *path, const char *cause)
{
    silt_error error;
    silt_scene *scene = NULL;
    assert_int_equal(silt_scene_load(path, &scene, &error), SILT_BAD_INPUT);
    assert_contains(error.message, cause);
}

static void input_past_a_limit_is_refused(void **state)
{
    (void)state;
    check_scene_refused(save_repeated("a.yaml", "a: ", "[", 200000), "nests more than 32 deep");
    check_scene_refused(save_repeated("a.yaml", "", "- &a%zu 1\n", 10001), ":10001:3: a scene may");
    check_scene_refused(save_repeated("a.yaml", "", "%zu: 1\n", 10001), "at most 10000 keys");
    check_scene_refused(save_repeated("a.yaml", "", "%%TAG !%zu! a\n", 101), "at most 100 %TAG");
    check_scene_refused(save_repeated("a.yaml", "", "%0201zu: 1", 1), "at most 200 bytes");
    check_scene_refused(save("a.yaml", "a: \"b\\0c\""), ":1:4: this text has a zero byte");
    struct text long_text = {0};
    text_add(&long_text, "- &a %0100000d\n", 0);
    check_scene_refused(save_repeated("a.yaml", long_text.data, "- *a\n", 1000), "aliases expand");
    text_free(&long_text);
    assert_int_equal(truncate(scratch_path("a.yaml"), MOST_TEXT_BYTES + 1), 0);
    check_scene_refused(scratch_path("a.yaml"), "larger than the limit of 64 MiB");

    assert_contains(
        complaints(SILT_BAD_INPUT, SCENE, save_repeated("a.csv", "x,y,z\n", "1,", 1024)),
        "a.csv:2: there are more than 1024 columns");
    assert_contains(complaints(SILT_BAD_INPUT, SCENE,
                               save_repeated("a.xyz", "1\n", "%65536zu", LONGEST_LINE / 65536 + 1)),
                    "a.xyz:2: this line is longer than the limit of 16 MiB");
    assert_int_equal(truncate(scratch_path("a.csv"), (off_t)input_most_bytes() + 1), 0);
    assert_contains(complaints(SILT_BAD_INPUT, SCENE, scratch_path("a.csv")),
                    "larger than the limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_reads_the_same_however_it_is_saved),
        cmocka_unit_test(mistakes_are_named_with_their_line),
        cmocka_unit_test(what_is_left_out_draws_a_warning),
        cmocka_unit_test(a_switch_can_be_a_word_and_a_limit_can_be_none),
        cmocka_unit_test(a_newer_name_that_means_something_else_is_ignored),
        cmocka_unit_test(a_frame_is_chosen_from_either_end),
        cmocka_unit_test(a_file_can_give_each_particles_material),
        cmocka_unit_test(a_table_gives_the_columns_that_are_asked_for),
        cmocka_unit_test(numbers_are_rounded_as_strtod_rounds_them),
        cmocka_unit_test(input_past_a_limit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
