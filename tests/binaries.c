// The files of the kernel cache: damage, size, and many runs at once.
#include "device/binaries.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "support.h"

enum {
    SIZE = 3000
};

static struct binaries cache_in(const char *name)
{
    struct binaries binaries;
    setenv("SILT_KERNEL_CACHE", scratch_path(name), 1);
    binaries_open(&binaries);
    return binaries;
}

static void make_entry(int number, struct text *key, unsigned char binary[SIZE])
{
    text_add(key, "key %04d", number);
    uint64_t seed = (uint64_t)number;
    for (int i = 0; i < SIZE; i++)
        binary[i] = (unsigned char)draw(&seed, 0, 256);
}

static void keep(const struct binaries *binaries, int number)
{
    struct text key = {0};
    unsigned char binary[SIZE];
    make_entry(number, &key, binary);
    binaries_keep(binaries, &key, binary, SIZE);
    text_free(&key);
}

enum outcome {
    MISSING,
    RIGHT,
    WRONG
};

static enum outcome find(const struct binaries *binaries, int number)
{
    struct text key = {0};
    unsigned char expected[SIZE];
    make_entry(number, &key, expected);
    size_t size = 0;
    void *found = binaries_find(binaries, &key, &size);
    const bool right = found && size == SIZE && memcmp(found, expected, SIZE) == 0;
    const enum outcome outcome = right ? RIGHT : (found ? WRONG : MISSING);
    free(found);
    text_free(&key);
    return outcome;
}

static glob_t files_of(const struct binaries *binaries)
{
    char pattern[1024];
    snprintf(pattern, sizeof pattern, "%s/*", binaries->folder.data);
    glob_t files = {0};
    glob(pattern, 0, NULL, &files);
    return files;
}

static void write_file(const char *path, const void *bytes, size_t size)
{
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    assert_true(descriptor >= 0 && file_write_all(descriptor, bytes, size));
    close(descriptor);
}

static void the_environment_names_the_folder(void **state)
{
    (void)state;
    static const char *const names[] = {"SILT_KERNEL_CACHE", "XDG_CACHE_HOME", "HOME"};
    static const char *const rows[][4] = {
        {"here", "/x", "/h", "here"},
        {"off", "/x", "/h", ""},
        {"", "/x", "/h", "/x/silt"},
        {"", "", "/h", "/h/.cache/silt"},
        {"", "relative", "/h", "/h/.cache/silt"}, // which the XDG specification says to ignore
        {"", "", "", ""},
    };
    for (size_t row = 0; row < LENGTH(rows); row++) {
        for (size_t k = 0; k < LENGTH(names); k++)
            setenv(names[k], rows[row][k], 1);
        struct binaries binaries;
        binaries_open(&binaries);
        assert_string_equal(text_string(&binaries.folder), rows[row][3]);
        binaries_close(&binaries);
    }
}

static void any_damage_is_a_miss_and_is_mended(void **state)
{
    (void)state;
    struct binaries binaries = cache_in("damage");
    assert_int_equal(find(&binaries, 1), MISSING);
    keep(&binaries, 1);
    assert_int_equal(find(&binaries, 1), RIGHT);
    glob_t files = files_of(&binaries);
    struct text whole = {0};
    assert_int_equal(file_read(files.gl_pathv[0], 1 << 20, &whole, NULL), SILT_OK);
    for (size_t at = 0; at <= whole.length; at += at < 64 || at + 40 > whole.length ? 1 : 37) {
        write_file(files.gl_pathv[0], whole.data, at < whole.length ? at : at + 1);
        assert_int_equal(find(&binaries, 1), MISSING);
        whole.data[at] ^= (char)(1 << at % 8);
        write_file(files.gl_pathv[0], whole.data, whole.length);
        whole.data[at] ^= (char)(1 << at % 8);
        assert_int_equal(find(&binaries, 1), at < whole.length ? MISSING : RIGHT);
    }
    write_file(files.gl_pathv[0], "", 0);
    keep(&binaries, 1);
    assert_int_equal(find(&binaries, 1), RIGHT);
    text_free(&whole);
    globfree(&files);
    binaries_close(&binaries);
}

static void two_keys_with_one_name_are_told_apart(void **state)
{
    (void)state;
    struct binaries binaries = cache_in("clash");
    keep(&binaries, 1);
    keep(&binaries, 2);
    glob_t files = files_of(&binaries);
    assert_int_equal(files.gl_pathc, 2);
    assert_int_equal(rename(files.gl_pathv[0], files.gl_pathv[1]), 0);
    assert_int_equal(find(&binaries, 1), MISSING);
    assert_int_equal(find(&binaries, 2), MISSING);
    globfree(&files);
    binaries_close(&binaries);
}

static void another_users_entry_is_not_read(void **state)
{
    (void)state;
    struct binaries binaries = cache_in("shared");
    keep(&binaries, 1);
    glob_t files = files_of(&binaries);
    const bool given = chown(files.gl_pathv[0], geteuid() + 1, (gid_t)-1) == 0;
    const enum outcome outcome = find(&binaries, 1);
    globfree(&files);
    binaries_close(&binaries);
    if (!given) {
        print_message("only root can give a file away\n");
        skip();
    }
    assert_int_equal(outcome, MISSING);
}

// The file system's clock is too coarse to order what a test does.
static void let_time_pass(const struct binaries *binaries)
{
    glob_t files = files_of(binaries);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        struct stat facts;
        assert_int_equal(stat(files.gl_pathv[i], &facts), 0);
        facts.st_mtim.tv_sec -= 10;
        utimensat(AT_FDCWD, files.gl_pathv[i], (struct timespec[]){facts.st_atim, facts.st_mtim},
                  0);
    }
    globfree(&files);
}

static void a_full_cache_drops_what_was_used_longest_ago_and_no_other_file(void **state)
{
    (void)state;
    struct binaries binaries = cache_in("full");
    binaries.most_bytes = 7 * SIZE / 2;
    folder_create(binaries.folder.data, NULL);
    static const char filler[4 * SIZE];
    scratch_file("full/notes.kernels", filler, sizeof filler);
    scratch_file("full/0123456789abcdef.kernels.Ab12Cd", filler, SIZE); // a killed run's draft
    for (int number = 1; number <= 5; number++) {
        let_time_pass(&binaries);
        keep(&binaries, number);
        assert_int_equal(find(&binaries, 1), RIGHT);
    }
    for (int number = 2; number <= 5; number++)
        assert_int_equal(find(&binaries, number), number < 4 ? MISSING : RIGHT);
    glob_t files = files_of(&binaries);
    assert_int_equal(files.gl_pathc, 4);
    assert_int_equal(access(scratch_path("full/notes.kernels"), F_OK), 0);
    globfree(&files);
    binaries_close(&binaries);
}

static void a_cache_that_cannot_be_written_stays_empty(void **state)
{
    (void)state;
    scratch_file("file", "", 0);
    struct binaries binaries = cache_in("file/cache");
    keep(&binaries, 1);
    assert_int_equal(find(&binaries, 1), MISSING);
    binaries_close(&binaries);

    binaries = cache_in("limited");
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){SIZE / 2, limit.rlim_max});
    keep(&binaries, 1);
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_int_equal(find(&binaries, 1), MISSING);
    binaries_close(&binaries);
}

// Once an entry has been written, no reader may find it missing or in part.
static void runs_at_once_always_find_whole_entries(void **state)
{
    (void)state;
    struct binaries binaries = cache_in("busy/new");
    pid_t runs[6];
    for (size_t run = 0; run < LENGTH(runs); run++) {
        runs[run] = fork();
        assert_true(runs[run] >= 0);
        if (runs[run])
            continue;
        bool sound = true;
        for (int round = 0; round < 200; round++) {
            keep(&binaries, round % 3);
            sound &= find(&binaries, round % 3) == RIGHT;
        }
        _exit(!sound);
    }
    for (size_t run = 0; run < LENGTH(runs); run++) {
        int status = 1;
        waitpid(runs[run], &status, 0);
        assert_int_equal(status, 0);
    }
    glob_t files = files_of(&binaries);
    assert_int_equal(files.gl_pathc, 3);
    globfree(&files);
    binaries_close(&binaries);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_damage_is_a_miss_and_is_mended),
        cmocka_unit_test(two_keys_with_one_name_are_told_apart),
        cmocka_unit_test(another_users_entry_is_not_read),
        cmocka_unit_test(a_full_cache_drops_what_was_used_longest_ago_and_no_other_file),
        cmocka_unit_test(a_cache_that_cannot_be_written_stays_empty),
        cmocka_unit_test(runs_at_once_always_find_whole_entries),
        cmocka_unit_test(the_environment_names_the_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
