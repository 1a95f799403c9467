// Whole-file reading and writing.
#include "base/files.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

static bool convert_utf16(struct text *text)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return false;
    struct text converted = {0};
    char *input = text->data;
    size_t left = text->length;
    bool valid = true;
    while (left && valid) {
        char block[4096];
        char *output = block;
        size_t room = sizeof block;
        valid = iconv(converter, &input, &left, &output, &room) != (size_t)-1 || errno == E2BIG;
        text_append(&converted, block, sizeof block - room);
    }
    iconv_close(converter);
    text_free(text);
    *text = converted;
    return valid;
}

silt_status file_decode(const char *path, struct text *text, silt_error *error)
{
    if (text_starts_with(text, "\xff\xfe") || text_starts_with(text, "\xfe\xff")) {
        if (!convert_utf16(text))
            return FAIL(error, SILT_BAD_INPUT, "%s: the file is not valid UTF-16", path);
    } else if (text_starts_with(text, "\xef\xbb\xbf")) {
        text->length -= 3;
        memmove(text->data, text->data + 3, text->length + 1);
    }
    if (text->failed)
        return FAIL_MEMORY(error);
    if (strlen(text_string(text)) == text->length)
        return SILT_OK;
    size_t line = 1;
    for (const char *c = text_string(text); *c; c++)
        line += *c == '\n';
    return FAIL(error, SILT_BAD_INPUT,
                "%s:%zu: the file holds zero bytes; expected UTF-8 text, or UTF-16 with a "
                "byte-order mark",
                path, line);
}

// False if there are more than `most` bytes. A pipe has no size to ask for.
static bool read_at_most(FILE *file, size_t most, struct text *bytes)
{
    struct stat facts;
    const size_t stated = fstat(fileno(file), &facts) == 0 ? (size_t)facts.st_size : 0;
    if (stated > most)
        return false;
    char *whole = bytes->data ? NULL : memory_in_large_pages(stated + 1);
    if (whole) {
        *bytes = (struct text){whole, fread(whole, 1, stated, file), stated + 1};
        whole[bytes->length] = '\0';
    }
    char block[1 << 14];
    size_t size = 0;
    do {
        size = fread(block, 1, sizeof block, file);
        text_append(bytes, block, size);
    } while (size == sizeof block && !bytes->failed && bytes->length <= most);
    return bytes->length <= most;
}

silt_status file_read(const char *path, size_t most, struct text *bytes, silt_error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL(error, SILT_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    const bool fits = read_at_most(file, most, bytes);
    const int cause = ferror(file) ? errno : 0;
    fclose(file);
    if (cause)
        return FAIL(error, SILT_BAD_INPUT, "cannot read %s: %s", path, strerror(cause));
    if (!fits)
        return FAIL(error, SILT_BAD_INPUT, "%s: the file is larger than the limit of %zu MiB", path,
                    most >> 20);
    return bytes->failed ? FAIL(error, SILT_NO_MEMORY, "out of memory for %s", path) : SILT_OK;
}

silt_status file_read_text(const char *path, struct text *text, silt_error *error)
{
    TRY(file_read(path, MOST_TEXT_BYTES, text, error));
    return file_decode(path, text, error);
}

// A negative place is the descriptor's own.
bool file_write_at(int descriptor, off_t place, const void *bytes, size_t size)
{
    const char *next = bytes;
    while (size) {
        const ssize_t written =
            place < 0 ? write(descriptor, next, size)
                      : pwrite(descriptor, next, size, place + (next - (const char *)bytes));
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return false;
        next += written;
        size -= (size_t)written;
    }
    return true;
}

bool file_write_all(int descriptor, const void *bytes, size_t size)
{
    return file_write_at(descriptor, -1, bytes, size);
}

bool file_is_same(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

silt_status folder_create(const char *path, silt_error *error)
{
    char *prefix = strdup(path);
    if (!prefix)
        return FAIL_MEMORY(error);
    for (char *slash = strchr(prefix, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(prefix, 0777); // a failure here shows again below
        *slash = '/';
    }
    free(prefix);
    if (mkdir(path, 0777) && errno != EEXIST)
        return FAIL(error, SILT_WRITE_ERROR, "cannot make the folder %s: %s", path,
                    strerror(errno));
    return SILT_OK;
}
