// Writes observables.csv, and cuts it back for a run that is resumed.
#include "store/table.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/number.h"
#include "store/folder.h"

static silt_status refuse(const struct table *table, silt_error *error)
{
    return FAIL(error, SILT_WRITE_ERROR, "cannot write %s: %s", table->path.data, strerror(errno));
}

static size_t cell_length(const char *cell)
{
    return strcspn(cell, ",\r\n");
}

// NULL after the last.
static const char *next_cell(const char *cell)
{
    cell += cell_length(cell);
    return *cell == ',' ? cell + 1 : NULL;
}

// An earlier version wrote fewer columns. The cells that its rows lack are left empty.
static void copy_row(const char *header, const char *old_header, const char *row, FILE *file)
{
    for (const char *name = header; name; name = next_cell(name)) {
        const char *cell = row;
        for (const char *old = old_header; old && cell; old = next_cell(old)) {
            if (cell_length(old) == cell_length(name) && !strncmp(old, name, cell_length(name)))
                fwrite(cell, 1, cell_length(cell), file);
            cell = next_cell(cell);
        }
        fputc(next_cell(name) ? ',' : '\n', file);
    }
}

// A row that a crash cut short has no newline.
static void copy_rows(struct table *table, const char *header, int64_t last_kept, FILE *from,
                      FILE *to)
{
    char *lines[2] = {NULL, NULL};
    size_t sizes[2] = {0, 0};
    const bool headed = getline(&lines[0], &sizes[0], from) > 0;
    while (headed && getline(&lines[1], &sizes[1], from) > 0 && strchr(lines[1], '\n')) {
        char *end = NULL;
        const int64_t step = strtoll(lines[1], &end, 10);
        if (*end != ',' || step > last_kept)
            break;
        const bool marked = strncmp(lines[0], "\xef\xbb\xbf", 3) == 0; // by a spreadsheet
        copy_row(header, lines[0] + (marked ? 3 : 0), lines[1], to);
        table->last_step = step;
    }
    free(lines[0]);
    free(lines[1]);
}

static silt_status write_kept(struct table *table, const struct text *header, int64_t last_kept,
                              FILE *file, silt_error *error)
{
    if (header->failed)
        return FAIL_MEMORY(error);
    fputs(header->data, file);
    FILE *old = fopen(table->path.data, "rbe");
    if (!old)
        return errno == ENOENT ? SILT_OK : refuse(table, error);
    copy_rows(table, header->data, last_kept, old, file);
    const silt_status status = ferror(old) ? refuse(table, error) : SILT_OK;
    fclose(old);
    return status;
}

static void add_header(struct text *header)
{
    text_add(header, "step,time");
    for (const struct observable *item = OBSERVABLES; item->name; item++)
        for (int k = 0; k < item->width; k++)
            text_add(header, item->width > 1 ? ",%s_%c" : ",%s", item->name, 'x' + k);
    text_add(header, "\n");
}

// How many names it has, or 0 unless they start with the step and are all among this version's.
static size_t count_known(const char *header, const char *old_header)
{
    if (strncmp(old_header, "step,", 5) != 0)
        return 0;
    size_t known = 0;
    size_t count = 0;
    for (const char *old = old_header; old; old = next_cell(old))
        count++;
    for (const char *name = header; name; name = next_cell(name)) {
        const char *old = old_header;
        while (old && (cell_length(old) != cell_length(name) ||
                       strncmp(old, name, cell_length(name)) != 0))
            old = next_cell(old);
        known += old != NULL;
    }
    return known == count ? count : 0;
}

// Whether table_open would lose more than the rows after a step, of which a crash may have cut the
// last short.
static bool is_edited(const char *header, const struct text *content, int64_t last_kept)
{
    const char *text = text_string(content);
    const size_t width = count_known(header, text);
    if (!width || strpbrk(text, "\r\""))
        return content->length > 0;
    int64_t before = -1;
    for (const char *row = strchr(text, '\n'); row && *++row; row = strchr(row, '\n')) {
        char *end = NULL;
        const int64_t step = strtoll(row, &end, 10);
        if (!strchr(row, '\n'))
            return *end && (*end != ',' || step <= last_kept);
        size_t count = 0;
        for (const char *cell = row; cell; cell = next_cell(cell))
            count++;
        if (end == row || *end != ',' || step <= before || count != width)
            return true;
        before = step;
    }
    return false;
}

static silt_status write_copy(const char *folder, const struct text *content, struct text *copy,
                              silt_error *error)
{
    for (int number = 1; number == 1 || access(copy->data, F_OK) == 0; number++) {
        char name[64];
        snprintf(name, sizeof name, "observables.edited-%d.csv", number);
        TRY(folder_join(copy, folder, name, error));
    }
    struct draft draft = {0};
    const silt_status status = draft_open(&draft, copy->data, error);
    if (status == SILT_OK)
        fwrite(content->data, 1, content->length, draft.file);
    return draft_finish(&draft, status, error);
}

silt_status table_keep_edited(const char *folder, int64_t last_kept, struct text *copy,
                              silt_error *error)
{
    struct text path = {0};
    struct text header = {0};
    struct text content = {0};
    add_header(&header);
    silt_status status =
        header.failed ? FAIL_MEMORY(error) : folder_join(&path, folder, OBSERVABLES_NAME, error);
    if (status == SILT_OK && access(path.data, F_OK) == 0)
        status = file_read(path.data, SIZE_MAX / 2, &content, error);
    if (status == SILT_OK && is_edited(header.data, &content, last_kept))
        status = write_copy(folder, &content, copy, error);
    text_free(&path);
    text_free(&header);
    text_free(&content);
    return status;
}

silt_status table_open(struct table *table, const char *folder, int64_t last_kept,
                       silt_error *error)
{
    table->last_step = -1;
    TRY(folder_join(&table->path, folder, OBSERVABLES_NAME, error));
    struct text header = {0};
    add_header(&header);
    struct draft draft = {0};
    silt_status status = draft_open(&draft, table->path.data, error);
    if (status == SILT_OK)
        status = write_kept(table, &header, last_kept, draft.file, error);
    text_free(&header);
    TRY(draft_finish(&draft, status, error));
    table->file = fopen(table->path.data, "abe");
    table->size = table->file ? lseek(fileno(table->file), 0, SEEK_END) : -1;
    return table->size < 0 ? refuse(table, error) : SILT_OK;
}

silt_status table_add(struct table *table, const struct observation *observation, silt_error *error)
{
    struct text line = {0};
    text_add(&line, "%lld,%s", (long long)observation->step,
             number_format(observation->time).digits);
    for (const struct observable *item = OBSERVABLES; item->name; item++)
        for (int k = 0; k < item->width; k++)
            text_add(&line, ",%s", number_format(observable_value(item, observation)[k]).digits);
    text_add(&line, "\n");
    silt_status status = line.failed ? FAIL_MEMORY(error) : SILT_OK;
    if (status == SILT_OK && !file_write_all(fileno(table->file), line.data, line.length)) {
        status = refuse(table, error);
        if (ftruncate(fileno(table->file), table->size))
            status = refuse(table, error);
    }
    if (status == SILT_OK) {
        table->size += (off_t)line.length;
        table->last_step = observation->step;
    }
    text_free(&line);
    return status;
}

silt_status table_sync(struct table *table, silt_error *error)
{
    return table->file && fsync(fileno(table->file)) ? refuse(table, error) : SILT_OK;
}

void table_close(struct table *table)
{
    if (table->file)
        fclose(table->file);
    text_free(&table->path);
}
