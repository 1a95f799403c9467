// The public functions: their refusals, callbacks and files.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support.h"

#define FALLING                                                                                    \
    "time: {dt: 0.1, steps: 1000, frame_every: 400}\ngravity: [0, 0, -1]\n"                        \
    "domain: {min: [0, 0, 0], max: [9, 9, 9], periodic: [x]}\n"                                    \
    "emitters: [{type: lattice, cells: [2, 2, 2], radius: 1, mass: 1}]"

static double described(const char *path, const char *name)
{
    silt_report *report = NULL;
    assert_int_equal(silt_results_describe(path, &report, NULL), SILT_OK);
    const double value = silt_report_number(silt_report_find(report, name));
    silt_report_free(report);
    return value;
}

static void reading_refuses_what_it_cannot_give(void **state)
{
    (void)state;
    silt_simulation *simulation = start(&ON_REFERENCE, FALLING);
    silt_error error;
    double values[24];
    assert_int_equal(silt_simulation_read(simulation, "position", values, 23, &error),
                     SILT_BAD_INPUT);
    assert_contains(error.message, "has 24 values, and there is room for 23");
    assert_int_equal(silt_simulation_read(simulation, "positon", values, 24, &error),
                     SILT_BAD_INPUT);
    assert_contains(error.message, "did you mean 'position'?");
    assert_int_equal(silt_simulation_read(simulation, "water", values, 24, &error), SILT_BAD_INPUT);
    assert_contains(error.message, "add it to output.fields");
    assert_int_equal(silt_simulation_step(simulation, -1, NULL), SILT_BAD_INPUT);
    silt_simulation_free(simulation);
}

static void bad_options_are_refused(void **state)
{
    (void)state;
    static const struct {
        silt_options options;
        silt_status status;
    } cases[] = {{{0}, SILT_BAD_INPUT},
                 {{sizeof(silt_options), "fastest"}, SILT_BAD_INPUT},
                 {{sizeof(silt_options), "99"}, SILT_DEVICE_ERROR},
                 {{sizeof(silt_options), "auto", "fpga"}, SILT_BAD_INPUT},
                 {{sizeof(silt_options), "reference", "fpga"}, SILT_BAD_INPUT}};
    silt_scene *scene = NULL;
    assert_int_equal(silt_scene_parse("silt: 1\n" FALLING, NULL, &scene, NULL), SILT_OK);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        silt_simulation *simulation = NULL;
        assert_int_equal(silt_simulation_create(scene, &cases[i].options, &simulation, NULL),
                         cases[i].status);
        assert_null(simulation);
    }
    silt_scene_free(scene);
}

static void a_copy_goes_on_alone_with_the_births_still_to_come(void **state)
{
    silt_simulation *original = start(
        &ON_REFERENCE, "time: {dt: 0.1, steps: 9}\ngravity: [0, 0, -2]\nemitters:\n"
                       "- &a {type: lattice, cells: [1, 1, 1], radius: 1}\n- {<<: *a, at: 0.8}");
    step(original, 5);
    silt_simulation *copy = NULL;
    assert_int_equal(silt_simulation_copy(original, *state, &copy, NULL), SILT_OK);
    silt_simulation_free(original);
    step(copy, 5);
    assert_near(read_one(copy, "position", 2), -1, 1e-6);
    assert_near(read_one(copy, "position", 5), -0.04, 1e-6);
    silt_simulation_free(copy);
}

static void a_frame_is_written_whole_or_not_at_all(void **state)
{
    silt_simulation *simulation = start(*state, FALLING);
    step(simulation, 7);
    silt_error error;
    assert_int_equal(silt_simulation_write_frame(simulation, scratch_path("one.h5"), &error),
                     SILT_OK);
    assert_near(described(scratch_path("one.h5"), "step"), 7, 0);
    assert_near(described(scratch_path("one.h5"), "particles"), 8, 0);
    assert_int_equal(silt_simulation_write_frame(simulation, scratch_path("absent/one.h5"), &error),
                     SILT_WRITE_ERROR);
    assert_contains(error.message, "absent/one.h5: No such file or directory");

    silt_report *report = NULL;
    assert_int_equal(truncate(scratch_path("one.h5"), 3000), 0);
    assert_int_equal(silt_results_describe(scratch_path("one.h5"), &report, &error),
                     SILT_BAD_INPUT);
    assert_contains(error.message, "cut short");
    silt_simulation_free(simulation);
}

static bool stop_after_500(const silt_progress *progress, void *context)
{
    *(silt_progress *)context = *progress;
    return progress->step < 500;
}

static void a_run_stops_when_asked_with_its_last_state_written(void **state)
{
    (void)state;
    silt_progress last = {0};
    silt_options options = ON_REFERENCE;
    options.progress = stop_after_500;
    options.context = &last;
    silt_simulation *simulation = start(&options, FALLING);
    silt_error error;
    assert_int_equal(silt_simulation_run(simulation, scratch_path("a/run"), &error), SILT_STOPPED);
    assert_in_range(last.step, 500, 800);
    assert_int_equal(last.steps, 1000);
    assert_near(described(scratch_path("a/run"), "step"), (double)last.step, 0);
    assert_near(described(scratch_path("a/run"), "frames"), 3, 0);
    assert_int_equal(silt_simulation_run(simulation, scratch_path("a/run"), &error),
                     SILT_BAD_INPUT);
    assert_contains(error.message, "holds a run already");
    silt_simulation_free(simulation);
}

static bool refuse_and_count(const silt_progress *progress, void *calls)
{
    assert_int_equal(progress->compiling, ++*(int64_t *)calls);
    return false;
}

static void only_those_who_ask_hear_of_compiling_and_they_cannot_stop_it(void **state)
{
    (void)state;
    for (int asked = 0; asked < 2; asked++) {
        int64_t calls = 0;
        setenv("SILT_KERNEL_CACHE", scratch_path(asked ? "empty" : "void"), 1);
        silt_options options = ON_CPU_KERNELS;
        options.flags = asked ? SILT_REPORT_COMPILING : 0;
        options.progress = refuse_and_count;
        options.context = &calls;
        silt_simulation *simulation = start(
            &options, "time: {dt: 1, steps: 1}\n"
                      "emitters: [{type: points, points: [{position: [0, 0, 0], radius: 1}]}]");
        step(simulation, 1);
        assert_int_equal(calls > 0, asked);
        silt_simulation_free(simulation);
    }
}

static void keep_warning(const char *message, void *context)
{
    error_set(context, "%s", message);
}

static void a_late_birth_on_top_of_another_grain_is_reported(void **state)
{
    (void)state;
    for (int coincident = 0; coincident < 2; coincident++) {
        silt_error heard = {""};
        silt_options options = ON_REFERENCE;
        options.warning = keep_warning;
        options.context = &heard;
        silt_simulation *simulation =
            start(&options,
                  "time: {dt: 0.1, steps: 5}\nmaterials: {a: {epsilon: 1}}\nemitters:\n"
                  "- {type: points, radius: 0.5, points: [{position: [0, 0, 0]}]}\n"
                  "- {type: points, radius: 0.5, at: 0.5, points: [{position: [%g, 0, 0]}]}",
                  coincident ? 0 : 0.6);
        assert_int_equal(silt_simulation_step(simulation, 5, &heard),
                         coincident ? SILT_UNSTABLE : SILT_OK);
        assert_contains(heard.message, "emitters.1, at step 5: particles 0 and 1");
        silt_simulation_free(simulation);
    }
}

static void report_lookups_chain_through_what_is_missing(void **state)
{
    (void)state;
    silt_report *devices = NULL;
    assert_int_equal(silt_devices_list(&devices, NULL), SILT_OK);
    assert_int_equal(silt_report_kind(devices), SILT_LIST);
    assert_true(strlen(silt_report_text(silt_report_find(silt_report_item(devices, 0), "name"))) >
                0);
    const silt_report *missing = silt_report_find(silt_report_item(devices, 999), "name");
    assert_int_equal(silt_report_kind(missing), SILT_NOTHING);
    assert_string_equal(silt_report_text(missing), "");
    assert_true(isnan(silt_report_number(missing)));
    silt_report_free(devices);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reading_refuses_what_it_cannot_give),
        cmocka_unit_test(bad_options_are_refused),
        ON_EVERY_BACKEND(a_copy_goes_on_alone_with_the_births_still_to_come),
        ON_EVERY_BACKEND(a_frame_is_written_whole_or_not_at_all),
        cmocka_unit_test(a_run_stops_when_asked_with_its_last_state_written),
        cmocka_unit_test(only_those_who_ask_hear_of_compiling_and_they_cannot_stop_it),
        cmocka_unit_test(a_late_birth_on_top_of_another_grain_is_reported),
        cmocka_unit_test(report_lookups_chain_through_what_is_missing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
