// What the C tests share: back ends, scenes from text, and comparisons.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/vector.h"

extern const silt_options ON_REFERENCE, ON_CPU_KERNELS, ON_GPU_KERNELS;

// A test that finds its back end's options in *state.
#define ON_BACKEND(test, label, options)                                                           \
    {                                                                                              \
#test " (" label ")", test, NULL, NULL, (void *)&(options)                                 \
    }
#define ON_BOTH_FAMILIES(test)                                                                     \
    ON_BACKEND(test, "cpu kernels", ON_CPU_KERNELS), ON_BACKEND(test, "gpu kernels", ON_GPU_KERNELS)
#define ON_EVERY_BACKEND(test) ON_BACKEND(test, "reference", ON_REFERENCE), ON_BOTH_FAMILIES(test)

// These fail the test if silt reports an error. The scene's "silt: 1" line is implied.
silt_simulation *start(const silt_options *options, const char *format, ...) PRINTF_LIKE(2, 3);
void step(silt_simulation *simulation, int64_t steps);
// The caller frees the result.
double *read_field(silt_simulation *simulation, const char *field);
// Component k of a field, counting through all the rows.
double read_one(silt_simulation *simulation, const char *field, size_t k);
double observable(silt_simulation *simulation, const char *name);
double statistic(const silt_simulation *simulation, const char *name);

// The least distance between two particles, over the sum of their radii. `period` is along x.
double closest_approach(silt_simulation *simulation, double period);
double solid_volume(silt_simulation *simulation);

// Checks a scene. Returns its error or else its warnings, in storage that the next call reuses.
const char *complaints(silt_status expected, const char *format, ...) PRINTF_LIKE(2, 3);

// A path in a folder that is removed at exit, in storage that the next call reuses.
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const void *bytes, size_t size);

// Seeded: the same `state` gives the same numbers.
double draw(uint64_t *state, double low, double high);
// How many seeds a property test tries: ten times as many if SILT_TEST_FULL is set.
uint64_t seeds(uint64_t quick);

void check_near(double actual, double expected, double tolerance, const char *what,
                const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);

#define assert_near(actual, expected, tolerance)                                                   \
    check_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)
#define assert_close(actual, expected, relative)                                                   \
    assert_near(actual, expected, fabs((double)(expected)) * (relative))
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

void check_vector(silt_simulation *simulation, const char *field, size_t row,
                  const double expected[3], double tolerance, const char *file, int line);

#define assert_vector(simulation, field, row, x, y, z, tolerance)                                  \
    check_vector(simulation, field, row, (const double[3]){x, y, z}, tolerance, __FILE__, __LINE__)
