// Tells a file's format, and finds a frame in it.
#include <sys/stat.h>

#include "base/draft.h"
#include "base/files.h"
#include "base/list.h"
#include "import/formats.h"

#define FRAME_MARK "\x89HDF"

struct format {
    const char *const *extensions;
    bool (*recognize)(struct input *);
    silt_status (*read)(struct import *, struct input *);
};

#define NAMED(...) ((const char *const[]){__VA_ARGS__, NULL})

// Any format may have a line with the words x, y and z, so a table with spaces comes last.
static bool has_separators(struct input *input)
{
    return csv_recognize(input) && input->separator != ' ';
}

static const struct format FORMATS[] = {
    {NAMED(".ply"), ply_recognize, ply_read},
    {NAMED(".dump", ".lammpstrj"), lammps_dump_recognize, lammps_dump_read},
    {NAMED(".csv", ".tsv"), has_separators, csv_read},
    {NAMED(".data", ".lmp"), lammps_data_recognize, lammps_data_read},
    {NAMED(".xyz", ".extxyz"), xyz_recognize, xyz_read},
    {NAMED(NULL), csv_recognize, csv_read},
};

static bool recognizes(const struct format *format, const struct input *input)
{
    struct input trial = *input;
    trial.error = NULL;
    return format->recognize(&trial);
}

// LAMMPS's files have any names, so the extension only settles a tie, or which error to give.
static const struct format *format_of(const struct input *input)
{
    const struct format *named = NULL;
    for (size_t k = 0; k < LENGTH(FORMATS); k++)
        if (span_index(span_of(path_extension(input->path)), FORMATS[k].extensions) >= 0)
            named = &FORMATS[k];
    if (named && recognizes(named, input))
        return named;
    for (size_t k = 0; k < LENGTH(FORMATS); k++)
        if (&FORMATS[k] != named && recognizes(&FORMATS[k], input))
            return &FORMATS[k];
    return named;
}

static silt_status refuse_packed(const struct import *import, const struct text *content)
{
    static const char *const kinds[][2] = {
        {"\x1f\x8b", "compressed with gzip; unpack it first"},
        {"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first"},
        {"PK\x03\x04", "a workbook or a zip archive; save it as CSV, or unpack it"},
        {"\xd0\xcf\x11\xe0", "a workbook; save it as CSV"},
        {FRAME_MARK, "an HDF5 file, which cannot be read from a pipe"},
    };
    for (size_t k = 0; k < LENGTH(kinds); k++)
        if (text_starts_with(content, kinds[k][0]))
            return FAIL(import->error, SILT_BAD_INPUT, "%s: this is %s", import->path, kinds[k][1]);
    return SILT_OK;
}

silt_status import_parse(struct import *import, struct text *content)
{
    TRY(refuse_packed(import, content));
    struct input input;
    input_open(&input, import->path, content, import->warnings, import->error);
    // Only PLY may hold more than text.
    if (recognizes(&(struct format){.recognize = ply_recognize}, &input) &&
        strlen(text_string(content)) < content->length) {
        TRY(ply_read(import, &input));
    } else {
        TRY(file_decode(import->path, content, import->error));
        input_open(&input, import->path, content, import->warnings, import->error);
        const struct format *format = format_of(&input);
        input.line = 1;
        if (!format)
            return REFUSE(&input, "expected a header that names the columns x, y and z, or the "
                                  "start of a PLY, XYZ, LAMMPS data or LAMMPS dump file");
        TRY(format->read(import, &input));
    }
    if (!import->has_frames && !isnan(import->frame) && import->frame != 0 && import->frame != -1)
        return FAIL(import->error, SILT_BAD_INPUT, "%s has no frame %.0f; it holds only one",
                    import->path, import->frame);
    return SILT_OK;
}

static bool holds_frames(const char *path)
{
    struct stat facts;
    if (stat(path, &facts))
        return false;
    if (!S_ISREG(facts.st_mode))
        return S_ISDIR(facts.st_mode);
    char start[sizeof FRAME_MARK] = "";
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    const bool marked = fgets(start, sizeof start, file) && strcmp(start, FRAME_MARK) == 0;
    fclose(file);
    return marked;
}

silt_status import_read(struct import *import)
{
    if (holds_frames(import->path))
        return frame_import(import);
    struct text content = {0};
    silt_status status = file_read(import->path, input_most_bytes(), &content, import->error);
    if (status == SILT_OK)
        status = import_parse(import, &content);
    text_free(&content);
    return status;
}

// A frame that is counted from the start does not need those after it to be whole.
static silt_status list_frames(const struct import *import, struct input *input,
                               frame_skipper *skip, struct list *places)
{
    do {
        const struct place place = input->at;
        TRY(input_filled_line(input));
        if (!input->text.length && places->count)
            break;
        input->at = place;
        const silt_status status = skip(input);
        if (status != SILT_OK && places->count && input->error)
            error_set(input->error, "%s. `frame: %zu` reads the last whole frame",
                      input->error->message, places->count - 1);
        TRY(status);
        list_add(places, &place, sizeof place);
    } while (!places->failed && (double)places->count - 1 != import->frame);
    return places->failed ? FAIL_MEMORY(input->error) : SILT_OK;
}

silt_status import_seek_frame(struct import *import, struct input *input, frame_skipper *skip)
{
    struct list places = {0};
    silt_status status = list_frames(import, input, skip, &places);
    const double count = (double)places.count;
    const double asked = isnan(import->frame) ? -1 : import->frame;
    input->line = 0;
    if (status == SILT_OK && (asked >= count || asked < -count))
        status = FAIL(input->error, SILT_BAD_INPUT, "%s has no frame %.0f; its frames are 0 to %zu",
                      input->path, asked, places.count - 1);
    if (status == SILT_OK) {
        // Some programs would take the first.
        if (isnan(import->frame) && count > 1)
            input_warn(input, "the last of its %zu frames is read; `frame` chooses one",
                       places.count);
        import->has_frames = true;
        import->frame = asked < 0 ? asked + count : asked;
        input->at = ((const struct place *)places.items)[(size_t)import->frame];
    }
    free(places.items);
    return status;
}
