// Runs each fuzz target on its seeds, which include all that fuzzing has found.
#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "../support.h"
#include "base/files.h"
#include "targets.h"

// A file that is cut short anywhere must still be read or refused cleanly.
static void try_seed(const struct fuzz_target *target, const char *path)
{
    struct text seed = {0};
    assert_int_equal(file_read(path, MOST_TEXT_BYTES, &seed, NULL), SILT_OK);
    const uint8_t *bytes = (const uint8_t *)text_string(&seed);
    if (target->run(target->name, bytes, seed.length) == (strstr(path, "/refused") != NULL))
        fail_msg("%s: only seeds named refused-* are to be refused", path);
    for (size_t length = 0; length < seed.length; length++)
        target->run(target->name, bytes, length);
    text_free(&seed);
}

static void every_seed_and_every_start_of_one_keeps_the_promises(void **state)
{
    (void)state;
    for (const struct fuzz_target *target = FUZZ_TARGETS; target->name; target++) {
        char pattern[64];
        snprintf(pattern, sizeof pattern, "seeds/%s/*", target->name);
        glob_t found;
        assert_int_equal(glob(pattern, 0, NULL, &found), 0);
        for (size_t i = 0; i < found.gl_pathc; i++)
            try_seed(target, found.gl_pathv[i]);
        globfree(&found);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_seed_and_every_start_of_one_keeps_the_promises)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
