// What the C tests share.
#include "support.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>

#include "base/random.h"

const silt_options ON_REFERENCE = {sizeof(silt_options), "reference"};
const silt_options ON_CPU_KERNELS = {sizeof(silt_options), "auto", "cpu"};
const silt_options ON_GPU_KERNELS = {sizeof(silt_options), "auto", "gpu"};

// Leaves out the tests whose names match a pattern.
__attribute__((constructor)) static void skip_as_asked(void)
{
    cmocka_set_skip_filter(getenv("SILT_TEST_SKIP"));
}

static void expect_ok(silt_status status, const silt_error *error)
{
    if (status != SILT_OK) {
        fail_msg("status %d: %s", status, error->message);
        abort(); // never reached, which analysers cannot tell
    }
}

static silt_status parse(silt_scene **scene, silt_error *error, const char *format,
                         va_list arguments)
{
    static char text[1 << 20] = "silt: 1\n";
    const size_t header = strlen("silt: 1\n");
    assert_in_range(vsnprintf(text + header, sizeof text - header, format, arguments), 0,
                    sizeof text - header - 1);
    return silt_scene_parse(text, "test.yaml", scene, error);
}

silt_simulation *start(const silt_options *options, const char *format, ...)
{
    silt_error error;
    silt_scene *scene = NULL;
    va_list arguments;
    va_start(arguments, format);
    const silt_status status = parse(&scene, &error, format, arguments);
    va_end(arguments);
    expect_ok(status, &error);
    silt_simulation *simulation = NULL;
    expect_ok(silt_simulation_create(scene, options, &simulation, &error), &error);
    silt_scene_free(scene);
    return simulation;
}

void step(silt_simulation *simulation, int64_t steps)
{
    silt_error error;
    expect_ok(silt_simulation_step(simulation, steps, &error), &error);
}

double *read_field(silt_simulation *simulation, const char *field)
{
    silt_error error;
    size_t capacity = strcmp(field, "bonds") == 0 ? 2 * (size_t)observable(simulation, "bond_count")
                                                  : 6 * silt_simulation_count(simulation);
    if (strchr(field, '.')) // of pieces or constraints
        capacity =
            16 * (size_t)(statistic(simulation, "pieces") + statistic(simulation, "constraints"));
    double *values = allocate(capacity, sizeof *values);
    expect_ok(values ? silt_simulation_read(simulation, field, values, capacity, &error)
                     : FAIL_MEMORY(&error),
              &error);
    return values;
}

double read_one(silt_simulation *simulation, const char *field, size_t k)
{
    double *values = read_field(simulation, field);
    const double value = values[k];
    free(values);
    return value;
}

double closest_approach(silt_simulation *simulation, double period)
{
    double *position = read_field(simulation, "position");
    double *radius = read_field(simulation, "radius");
    double closest = INFINITY;
    for (size_t i = 0; i < silt_simulation_count(simulation); i++) {
        for (size_t j = 0; j < i; j++) {
            double delta[3];
            for (int axis = 0; axis < 3; axis++)
                delta[axis] = position[3 * i + axis] - position[3 * j + axis];
            delta[0] = period > 0 ? remainder(delta[0], period) : delta[0];
            closest = fmin(closest, vector_length(delta) / (radius[i] + radius[j]));
        }
    }
    free(position);
    free(radius);
    return closest;
}

double solid_volume(silt_simulation *simulation)
{
    double *radius = read_field(simulation, "radius");
    double volume = 0;
    for (size_t i = 0; i < silt_simulation_count(simulation); i++)
        volume += 4 * M_PI / 3 * pow(radius[i], 3);
    free(radius);
    return volume;
}

static double take_number(silt_report *report, const char *name)
{
    const double value = silt_report_number(silt_report_find(report, name));
    silt_report_free(report);
    return value;
}

double observable(silt_simulation *simulation, const char *name)
{
    silt_error error;
    silt_report *report = NULL;
    expect_ok(silt_simulation_observe(simulation, &report, &error), &error);
    return take_number(report, name);
}

double statistic(const silt_simulation *simulation, const char *name)
{
    silt_error error;
    silt_report *report = NULL;
    expect_ok(silt_simulation_describe(simulation, &report, &error), &error);
    return take_number(report, name);
}

const char *complaints(silt_status expected, const char *format, ...)
{
    static silt_error error;
    error_set(&error, "%s", "");
    silt_scene *scene = NULL;
    silt_report *report = NULL;
    va_list arguments;
    va_start(arguments, format);
    silt_status status = parse(&scene, &error, format, arguments);
    va_end(arguments);
    if (status == SILT_OK)
        status = silt_scene_check(scene, &report, &error);
    const silt_report *warnings = silt_report_find(report, "warnings");
    for (size_t i = 0; i < silt_report_count(warnings); i++)
        error_set(&error, "%s%s\n", error.message, silt_report_text(silt_report_item(warnings, i)));
    silt_report_free(report);
    silt_scene_free(scene);
    if (status != expected)
        fail_msg("status %d, not %d: %s", status, expected, error.message);
    return error.message;
}

static char scratch[] = "/tmp/silt-test-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    static char path[256];
    if (!*path) {
        assert_non_null(mkdtemp(scratch));
        atexit(remove_scratch);
    }
    snprintf(path, sizeof path, "%s/%s", scratch, name);
    return path;
}

const char *scratch_file(const char *name, const void *bytes, size_t size)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wbe");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

double draw(uint64_t *state, double low, double high)
{
    *state = random_stream(*state, 0);
    return low + (high - low) * random_uniform(*state, 1);
}

uint64_t seeds(uint64_t quick)
{
    return getenv("SILT_TEST_FULL") ? 10 * quick : quick;
}

void check_near(double actual, double expected, double tolerance, const char *what,
                const char *file, int line)
{
    if (!(fabs(actual - expected) <= tolerance)) {
        print_error("%s is %.12g, not %.12g within %.3g\n", what, actual, expected, tolerance);
        _fail(file, line);
    }
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (!strstr(text, part)) {
        print_error("\"%s\" does not contain \"%s\"\n", text, part);
        _fail(file, line);
    }
}

void check_vector(silt_simulation *simulation, const char *field, size_t row,
                  const double expected[3], double tolerance, const char *file, int line)
{
    double *values = read_field(simulation, field);
    for (int axis = 0; axis < 3; axis++)
        check_near(values[3 * row + axis], expected[axis], tolerance, field, file, line);
    free(values);
}
