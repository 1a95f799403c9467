// Checkpoints through the library, and the state that is not per particle.
#include <string.h>

#include "api/simulation.h"
#include "support.h"

#define LIQUID                                                                                     \
    "silt: 1\ntime: {dt: 0.004, steps: 120, frame_every: 50}\npair: {truncation: plain}\n"         \
    "materials: {m: {epsilon: 1}}\nemitters:\n"                                                    \
    "- {type: lattice, cells: [4, 4, 4], radius: 0.5, mass: 1, temperature: 3}\n"                  \
    "- {type: lattice, cells: [2, 2, 2], radius: 0.5, mass: 1, origin: [9, 0, 0], at: 0.2}"

static silt_simulation *resume(const silt_options *options, const char *folder)
{
    silt_error error = {""};
    silt_scene *scene = NULL;
    silt_simulation *simulation = NULL;
    assert_int_equal(silt_scene_parse(LIQUID, "liquid", &scene, &error), SILT_OK);
    silt_simulation_resume(scene, scratch_path(folder), options, &simulation, &error);
    assert_string_equal(error.message, "");
    silt_scene_free(scene);
    return simulation;
}

static bool stop_from(const silt_progress *progress, void *step)
{
    return progress->step < *(int64_t *)step;
}

// With tables that start too small, so that they grow on both sides of the stop.
static void a_stopped_run_goes_on_with_equal_bits(void **state)
{
    silt_options options = *(const silt_options *)*state;
    char folder[32];
    snprintf(folder, sizeof folder, "equal-%s", options.kernels ? options.kernels : "reference");
    options.flags |= OPTION_CRAMPED;
    silt_simulation *whole = resume(&options, folder);
    step(whole, 120);
    double *expected = read_field(whole, "position");

    int64_t stop = 7;
    options.progress = stop_from;
    options.context = &stop;
    silt_simulation *simulation = resume(&options, folder);
    assert_int_equal(silt_simulation_run(simulation, scratch_path(folder), NULL), SILT_STOPPED);
    const double stopped = statistic(simulation, "step");
    silt_simulation_free(simulation);
    stop = INT64_MAX;
    simulation = resume(&options, folder);
    assert_near(statistic(simulation, "step"), stopped, 0);
    assert_int_equal(silt_simulation_run(simulation, scratch_path(folder), NULL), SILT_OK);
    double *found = read_field(simulation, "position");
    assert_memory_equal(found, expected, sizeof *found * 3 * 72);
    free(found);
    free(expected);
    silt_simulation_free(simulation);
    silt_simulation_free(whole);
}

static void a_checkpoint_that_was_replaced_meanwhile_is_noticed(void **state)
{
    (void)state;
    silt_simulation *first = resume(&ON_REFERENCE, "race");
    silt_simulation *second = resume(&ON_REFERENCE, "race");
    silt_error error;
    assert_int_equal(silt_simulation_run(first, scratch_path("race"), &error), SILT_OK);
    assert_int_equal(silt_simulation_run(second, scratch_path("race"), &error), SILT_BAD_INPUT);
    assert_contains(error.message, "another run has written");
    silt_simulation_free(first);
    silt_simulation_free(second);
}

static void assert_has_marks(silt_simulation *simulation)
{
    struct particles particles = {0};
    assert_int_equal(simulation_read(simulation, &particles, NULL), SILT_OK);
    const struct extra *marks = extras_find(&particles.extras, "marks");
    assert_true(marks && marks->rows == 5 && marks->width == 2 && marks->values[9] == 0.1);
    assert_true(extras_find(&particles.extras, "none")->rows == 0);
    particles_free(&particles);
    silt_simulation_free(simulation);
}

static void named_arrays_outlast_births_copies_and_checkpoints(void **state)
{
    (void)state;
    silt_simulation *simulation = resume(&ON_REFERENCE, "arrays");
    struct particles particles = {0};
    assert_int_equal(simulation_read(simulation, &particles, NULL), SILT_OK);
    extras_add(&particles.extras, "marks", 5, 2)[9] = 0.1;
    extras_add(&particles.extras, "none", 0, 3);
    struct backend *backend = simulation->backend;
    assert_int_equal(backend->operations->load(backend, &particles, 0, NULL), SILT_OK);
    assert_int_equal(silt_simulation_run(simulation, scratch_path("arrays"), NULL), SILT_OK);
    silt_simulation *copy = NULL;
    assert_int_equal(silt_simulation_copy(simulation, &ON_REFERENCE, &copy, NULL), SILT_OK);
    assert_has_marks(copy);
    assert_has_marks(resume(&ON_REFERENCE, "arrays"));

    struct checkpoint checkpoint = {0};
    assert_int_equal(checkpoint_open(scratch_path("arrays/checkpoint.h5"), &checkpoint, NULL),
                     SILT_OK);
    assert_int_equal(checkpoint_read_state(&checkpoint, &simulation->plan.model, &particles, NULL),
                     SILT_OK);
    assert_int_equal(backend->operations->load(backend, &particles, 120, NULL), SILT_OK);
    checkpoint_close(&checkpoint);
    assert_has_marks(simulation);
}

static void options_from_before_checkpoints_still_work(void **state)
{
    (void)state;
    silt_options options = ON_REFERENCE;
    options.size = offsetof(silt_options, checkpoint_seconds);
    memset(&options.checkpoint_seconds, 0xff, sizeof options - options.size);
    silt_simulation *simulation = resume(&options, "old");
    assert_int_equal(silt_simulation_run(simulation, scratch_path("old"), NULL), SILT_OK);
    silt_simulation_free(simulation);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(a_stopped_run_goes_on_with_equal_bits),
        cmocka_unit_test(a_checkpoint_that_was_replaced_meanwhile_is_noticed),
        cmocka_unit_test(named_arrays_outlast_births_copies_and_checkpoints),
        cmocka_unit_test(options_from_before_checkpoints_still_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
