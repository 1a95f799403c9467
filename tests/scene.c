// Reading scenes: every mistake is named with its place, and overrides do what they say.
#include <string.h>

#include "api/simulation.h"
#include "support.h"

#define TIME "time: {dt: 0.01, steps: 1}\n"
#define POINT "emitters: [{type: points, points: [{position: [0, 0, 0], radius: 1}]}]\n"

static void mistakes_are_named_with_their_place(void **state)
{
    (void)state;
    // Line 1 is "silt: 1".
    static const char *const cases[][2] = {
        {TIME "gravty: [0, 0, 1]", "test.yaml:3:1: gravty: unknown key; did you mean 'gravity'?"},
        {"time: {step: 3}", "test.yaml:2:8: time.step: unknown key; did you mean 'steps'?"},
        {TIME "pair: {zzz: 1}",
         "3:8: pair.zzz: unknown key; expected cutoff, sigma_scale or truncation"},
        {"", "test.yaml:1:1: the key 'time' is missing"},
        {"time: {dt: 1}", "2:7: time: give 'duration' or 'steps'"},
        {"time: {dt: 0, steps: 1}",
         "2:12: time.dt: expected auto or a number above 0, but found '0'"},
        {"time: {dt: .nan, steps: 1}", "but found '.nan'"},
        {"time: {dt: 1e999, steps: 1}", "but found '1e999'"},
        {"time: {dt: , steps: 1}", "but found nothing"},
        {"time: {steps: 1.5}", "time.steps: expected a whole number from 0"},
        {"time: {dt: 1e-30, duration: 1}", "time.duration: with a time step of 1e-30 this takes"},
        {"time: 4", "2:7: time: expected a map of keys, but found '4'"},
        {TIME TIME, "3:1: time: this key is given twice"},
        {TIME "gravity: [0, 0]",
         "3:10: gravity: expected a list of 3 numbers, but found a list of 2"},
        {TIME "gravity: [0, 0, down]", "3:17: gravity.2: expected a number, but found 'down'"},
        {TIME "gravity: [0, 0, 1", "while parsing a flow sequence that starts on line 3"},
        {TIME "pair:\n\tcutoff: 2", "not tabs"},
        {TIME "pair:\xc2\xa0{cutoff: 2}", "no-break spaces"},
        {TIME "pair:\xc2\xa0{cutoff: 2, sigma_scale: 1}", "no-break spaces"},
        {TIME "seed: \xe9 1", "test.yaml:3:"},
        {TIME "---\nseed: 1", "4:1: a second YAML document"},
        {TIME "seed: &a [*a]", "nests more than 32 deep"},
        {TIME "pair: &a {<<: *a}", "merge keys nest or expand too far"},
        {TIME "integrator: verlett",
         "3:13: integrator: unknown value 'verlett'; did you mean 'verlet'?"},
        {TIME "drag: {implicit: 2}", "expected true or false"},
        {TIME "output: {fields: [velocty]}",
         "output.fields.0: unknown value 'velocty'; did you mean 'velocity'?"},
        {TIME "materials: {a: {epsilon: 1, cohesion: 1}}",
         "materials.a.cohesion: give 'epsilon' or 'cohesion', not both"},
        {TIME "materials: {a: {epsilon: {wet: 1}}}", "expected both 'wet' and 'dry'"},
        {TIME "materials: {a: {}, b: {}}\n" POINT,
         "4:12: emitters.0: the key 'material' is missing"},
        {TIME "materials: {mud: {}}\nemitters: [{type: box, material: mdd, min: [0, 0, 0], max: "
              "[1, 1, 1]}]",
         "4:34: emitters.0.material: unknown value 'mdd'; did you mean 'mud'?"},
        {TIME "emitters: {type: box}", "emitters: expected a list, but found a map"},
        {TIME "emitters: [{tipe: box}]", "emitters.0.tipe: unknown key; did you mean 'type'?"},
        {TIME "emitters: [{radius: 1}]", "emitters.0: the key 'type' is missing"},
        {TIME "emitters: [{type: sphere, cells: [1, 1, 1]}]", "emitters.0.cells: unknown key"},
        {TIME "emitters: [{type: sphere, radius: 1}]", "the key 'diameter' is missing"},
        {TIME "emitters: [{type: sphere, diameter: 1}]",
         "give the grains' 'radius' or 'grain_radius', or their 'count'"},
        {TIME "emitters: [{type: sphere, diameter: 1, radius: 1}]",
         "do not fit in a shape that is 1 across"},
        {TIME "emitters: [{type: sphere, diameter: 4, radius: 1, count: 99}]",
         "emitters.0.count: this many grains"},
        {TIME "emitters: [{type: sphere, diameter: 4, radius: 1, count: 9}]",
         "emitters.0.count: this many grains"},
        {TIME "emitters: [{type: sphere, diameter: 1, radius: 1e-9}]",
         "this machine can set up about"},
        {TIME "emitters: [{type: sphere, diameter: 9, radius: [2, 1]}]",
         "the first is the greater"},
        {TIME "emitters: [{type: sphere, diameter: 9, radius: 1, grain_radius: 1}]", "not both"},
        {TIME "emitters: [{type: sphere, diameter: 9, radius: 1, pscale: 1}]",
         "are the same attribute"},
        {TIME "emitters: [{type: sphere, diameter: 9, radius: 1, dragexp: 3}]",
         "a number from 1 to 2"},
        {TIME "emitters: [{type: sphere, diameter: 9, radius: 1, orient: [0, 0, 0, 0]}]",
         "no rotation"},
        {TIME "emitters: [{type: sphere, diameter: 9, radius: 1, water: 1.2}]",
         "water: water is 1.2, but the material 'default' holds none"},
        {TIME "materials: {a: {water: {max: 1.1}}}\nemitters: [{type: sphere, diameter: 9, radius: "
              "1, water: [1, 1.2]}]",
         "above the water.max"},
        {TIME "emitters: [{type: box, min: [0, 0, 0], max: [1, 0, 1], count: 1}]",
         "'max' must be above 'min' along y"},
        {TIME "emitters: [{type: cylinder, diameter: 1, height: 1, axis: [0, 0, 0], count: 1}]",
         "needs a direction"},
        {TIME "emitters: [{type: lattice, cells: [1, 1, 1]}]",
         "give 'spacing', 'number_density' or a radius"},
        {TIME "emitters: [{type: points, points: [{radius: 1}]}]",
         "emitters.0.points.0: the key 'position' is missing"},
        {TIME "emitters: [{type: points, points: [{position: [1e20, 0, 0], radius: 1}]}]",
         "not even a double"},
        {TIME "emitters: [{type: file, path: absent.csv}]", "3:31: emitters.0.path: cannot read"},
        {TIME "materials: {a: {epsilon: 1}}\nemitters: [{type: points, radius: 1, points: "
              "[{position: [1, 2, 3]}, {position: [1, 2, 3]}]}]",
         "particles 0 and 1 are in the same place"},
        {TIME "domain: {periodic: [x]}", "give 'min' and 'max'"},
        {TIME "domain: {fit: lattice}", "there is no lattice emitter"},
        {TIME "domain: {min: [0, 0, 0], max: [6, 9, 9], periodic: [x]}\nmaterials: {a: {epsilon: "
              "1}}\n" POINT,
         "the period along x is 6, but must be at least twice the longest pair cutoff"},
        {TIME "domain: {min: [0, 0, 0], max: [6, 9, 9], periodic: [x]}\nemitters: [{type: sphere, "
              "diameter: 7, count: 1}]",
         "where space repeats every 6"},
        {TIME "domain: {min: [0, 0, 0], max: [9, 9, 9], periodic: [z]}\ncolliders: [{type: plane}]",
         "space is periodic along z"},
        {TIME "colliders: [{type: plane, normal: [0, 0, 0]}]",
         "colliders.0.normal: a normal needs a direction"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_contains(complaints(SILT_BAD_INPUT, "%s", cases[i][0]), cases[i][1]);
}

static void doubtful_scenes_get_warnings(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {TIME, "no particles"},
        {TIME "gravity: [0, 0, -10]\ncolliders: [{type: plane}]\nemitters: [{type: points, points: "
              "[{position: [0, 0, 1], radius: 0.01}]}]",
         "time.dt: this step is too long for colliders to be hard"},
        {TIME "materials: {a: {epsilon: 1}}\nemitters: [{type: points, points: [{position: [0, 0, "
              "1e9], radius: 1}]}]",
         "less precise"},
        {TIME "emitters: [{type: points, points: [{position: [0, 0, 0]}]}]",
         "have no radius, and get 0.5"},
        {TIME POINT "colliders: [{type: plane}]", "deep in a collider"},
        {TIME "emitters: [{type: sphere, diameter: 9, radius: 1, at: 5}]",
         "the run ends before this emitter fires"},
        {TIME "emitters: [{type: sphere, diameter: 9, radius: 1}]\ncolliders: [{type: plane}]",
         "a collider is in the way"},
        {TIME "materials: {a: {epsilon: 1}}\nemitters: [{type: lattice, cells: [2, 1, 1], spacing: "
              "1, radius: 1}]",
         "fly apart violently"},
        {TIME POINT "colliders: [{type: plane, point: [0, 0, -2], stiffness: 1e12}]",
         "time.dt: this step may be unstable"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_contains(complaints(SILT_OK, "%s", cases[i][0]), cases[i][1]);
    assert_string_equal(complaints(SILT_OK, TIME POINT), "");
}

static void aliases_cannot_expand_without_bound(void **state)
{
    (void)state;
    struct text text = {0};
    text_add(&text, "a0: &a0 [1, 1, 1, 1]\n");
    for (int i = 1; i < 20; i++)
        text_add(&text, "a%d: &a%d [*a%d, *a%d, *a%d, *a%d]\n", i, i, i - 1, i - 1, i - 1, i - 1);
    assert_contains(complaints(SILT_BAD_INPUT, "%s", text_string(&text)), "aliases expand");
    text_free(&text);
}

static void a_newer_format_is_refused_by_name(void **state)
{
    (void)state;
    silt_scene *scene = NULL;
    silt_report *report = NULL;
    silt_error error;
    assert_int_equal(silt_scene_parse("silt: 2\nnovelty: 1", "new.yaml", &scene, &error), SILT_OK);
    assert_int_equal(silt_scene_check(scene, &report, &error), SILT_BAD_INPUT);
    assert_contains(error.message, "new.yaml:1:7: silt: this scene is format version 2");
    silt_scene_free(scene);
}

static void merge_keys_give_way_to_a_maps_own(void **state)
{
    (void)state;
    silt_simulation *simulation =
        start(&ON_REFERENCE,
              TIME "emitters:\n- &a {type: lattice, cells: [1, 1, 1], radius: 1e-3, mass: 2}\n"
                   "- {mass: 3, <<: [{radius: 5E-3}, *a]}");
    assert_near(read_one(simulation, "mass", 1), 3, 0);
    assert_near(read_one(simulation, "radius", 0), 0.001, 0);
    assert_near(read_one(simulation, "radius", 1), 0.005, 0);
    silt_simulation_free(simulation);
}

static double checked(const silt_scene *scene, const char *name)
{
    silt_report *report = NULL;
    assert_int_equal(silt_scene_check(scene, &report, NULL), SILT_OK);
    const double value = silt_report_number(silt_report_find(report, name));
    silt_report_free(report);
    return value;
}

static void overrides_build_change_and_remove(void **state)
{
    (void)state;
    static const char *const settings[][2] = {
        {"time.dt", "0.5"},
        {"time.duration", "10"},
        {"time.steps", "3"},
        {"emitters.0.type", "lattice"},
        {"emitters.0.cells", "[2, 3, 4]"},
        {"emitters.0.radius", "1"},
        {"emitters.0.cells.2", "5"},
        {"emitters.1", "{type: sphere, center: [50, 0, 0], diameter: 1, count: 7}"}};
    silt_scene *scene = NULL;
    silt_error error;
    assert_int_equal(silt_scene_parse("silt: 1", NULL, &scene, &error), SILT_OK);
    for (size_t i = 0; i < LENGTH(settings); i++)
        assert_int_equal(silt_scene_set(scene, settings[i][0], settings[i][1], &error), SILT_OK);
    assert_near(checked(scene, "particles"), 37, 0);
    assert_near(checked(scene, "steps"), 3, 0);

    static const char *const mistakes[][3] = {
        {"emitters.3.count", "1", "expected an index from 0 to 2"},
        {"emitters.first", "1", "expected an index"},
        {"time.dt.x", "1", "this is a single value"},
        {"time..dt", "1", "is not a key"},
        {"time.dt", "", "has no value"},
        {"gravity", "[1, 2", "in the value of gravity"}};
    for (size_t i = 0; i < LENGTH(mistakes); i++) {
        assert_int_equal(silt_scene_set(scene, mistakes[i][0], mistakes[i][1], &error),
                         SILT_BAD_INPUT);
        assert_contains(error.message, mistakes[i][2]);
    }
    assert_int_equal(silt_scene_set(scene, "time.steps", "null", &error), SILT_OK);
    assert_int_equal(silt_scene_set(scene, "emitters.0", "null", &error), SILT_OK);
    assert_near(checked(scene, "steps"), 20, 0);
    assert_near(checked(scene, "particles"), 7, 0);

    silt_report *report = NULL;
    assert_int_equal(silt_scene_set(scene, "pair.cutof", "2", &error), SILT_OK);
    assert_int_equal(silt_scene_check(scene, &report, &error), SILT_BAD_INPUT);
    assert_string_equal(error.message, "override: pair.cutof: unknown key; did you mean 'cutoff'?");
    silt_scene_free(scene);
}

static const char FULL_SCENE[] =
    "seed: 3\ntime: {duration: 0.3, fps: 7}\ngravity: [0, 0, -1]\ndomain: {fit: lattice, periodic: "
    "[x], boundary: wall}\n"
    "materials: {'a \"b\": #\\': {cohesion: {wet: 1, dry: 2}, density: 2, damping_ratio: 0.1, "
    "water: }, 'null': {}, unused: {}}\n"
    "emitters:\n- {type: lattice, material: 'null', cells: [2, 2, 2], spacing: 4, radius: 1e-1, "
    "origin: [-1, -1, -1]}\n"
    "- {type: cylinder, material: 'a \"b\": #\\', center: [3, 3, 3], diameter: 3, height: 3, "
    "radius: [0.3, 0.4], water: 1.1, at: 0.1}\n"
    "- {type: points, material: 'null', points: [{position: [1, 1, 1], pscale: 0.1, orient: [1, 1, "
    "0, 0], airresist: [1, 2]}]}\n";

static void the_resolved_scene_gives_the_same_bits_and_resolves_to_itself(void **state)
{
    (void)state;
    silt_simulation *first = start(&ON_REFERENCE, "%s", FULL_SCENE);
    silt_simulation *second = start(&ON_REFERENCE, "%s", first->plan.text + strlen("silt: 1\n"));
    assert_string_equal(second->plan.text, first->plan.text);
    step(first, (int64_t)statistic(first, "steps"));
    step(second, (int64_t)statistic(second, "steps"));
    double *expected = read_field(first, "position");
    double *actual = read_field(second, "position");
    assert_true(silt_simulation_count(first) > 20);
    assert_memory_equal(actual, expected, 3 * silt_simulation_count(first) * sizeof *actual);
    free(expected);
    free(actual);
    silt_simulation_free(first);
    silt_simulation_free(second);
}

static void a_damaged_scene_is_read_or_refused_with_its_place(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < seeds(400); seed++) {
        uint64_t random = seed;
        char text[sizeof FULL_SCENE + 8] = "silt: 1\n";
        memcpy(text + 8, FULL_SCENE, sizeof FULL_SCENE);
        static const char letters[] = " \n,:[]{}-&*#'0x~";
        for (uint64_t edit = 0; edit <= seed % 3; edit++) {
            const size_t at = (size_t)draw(&random, 0, sizeof text - 1);
            text[at] = letters[(size_t)draw(&random, 0, sizeof letters - 1)];
        }
        silt_scene *scene = NULL;
        silt_report *report = NULL;
        silt_error error;
        if (silt_scene_parse(text, "damaged.yaml", &scene, &error) ||
            silt_scene_check(scene, &report, &error))
            assert_contains(error.message, "damaged.yaml:");
        else
            assert_true(silt_report_number(silt_report_find(report, "dt")) > 0);
        silt_report_free(report);
        silt_scene_free(scene);
    }
}

static void the_frame_count_is_what_the_schedule_gives(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < seeds(500); seed++) {
        uint64_t random = seed;
        const double per_frame = draw(&random, 1, 20);
        const struct schedule schedule = {(int64_t)draw(&random, 0, 200),
                                          seed % 2 ? per_frame : round(2 * per_frame) / 2, 0};
        int64_t frames = 1;
        for (int64_t at = 0; at < schedule.steps; at = schedule_next_frame(&schedule, at))
            frames++;
        assert_int_equal(schedule_frame_count(&schedule), frames);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mistakes_are_named_with_their_place),
        cmocka_unit_test(doubtful_scenes_get_warnings),
        cmocka_unit_test(aliases_cannot_expand_without_bound),
        cmocka_unit_test(a_newer_format_is_refused_by_name),
        cmocka_unit_test(merge_keys_give_way_to_a_maps_own),
        cmocka_unit_test(overrides_build_change_and_remove),
        cmocka_unit_test(the_resolved_scene_gives_the_same_bits_and_resolves_to_itself),
        cmocka_unit_test(a_damaged_scene_is_read_or_refused_with_its_place),
        cmocka_unit_test(the_frame_count_is_what_the_schedule_gives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
