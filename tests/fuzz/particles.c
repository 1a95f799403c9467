// Fuzzes the readers of particles and of tables, from a file's bytes on.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "import/import.h"
#include "import/table.h"
#include "targets.h"

// Each value is in its field's range, or is not given.
static void check_particles(const struct import *import, size_t size)
{
    const struct particles *particles = import->particles;
    fuzz_require(particles->count <= size && particles->values[FIELD_POSITION], "rows have places");
    for (int field = 0; field < FIELD_COUNT; field++) {
        const bool optional = field == FIELD_RADIUS || FIELDS[field].fallback[0] < 0 ||
                              field == FIELD_VELOCITY || field == FIELD_TARGETV;
        for (size_t k = 0; k < particles->count * (size_t)particles->width[field]; k++) {
            const double value = particles->values[field][k];
            fuzz_require(isnan(value) ? optional : bounds_hold(FIELDS[field].bounds, value),
                         FIELDS[field].name);
            fuzz_require(field != FIELD_SPECIES || value == 0 || value == 1, "a material");
        }
    }
    fuzz_require(!import->materials || particles->count == 0 || particles->values[FIELD_SPECIES],
                 "rows have materials");
}

static void check_refusal(silt_status status, const silt_error *error)
{
    fuzz_require(status == SILT_BAD_INPUT && strncmp(error->message, "fuzz.", 5) == 0,
                 "a refusal names the file");
}

static void read_table(const struct text *content, tree *warnings)
{
    static const char *const names[] = {"x", "y", "radius", NULL};
    silt_error error = {""};
    struct table table = {0};
    const silt_status status = table_parse("fuzz.csv", content, names, 2, &table, warnings, &error);
    if (status != SILT_OK)
        check_refusal(status, &error);
    for (size_t i = 0; i < table.count; i++)
        fuzz_require(isfinite(table_row(&table, i)[0]) && isfinite(table_row(&table, i)[1]) &&
                         (i == 0 || table.lines[i] > table.lines[i - 1]),
                     "a table's rows are whole, and in order");
    table_free(&table);
}

static bool read_once(const char *name, const uint8_t *bytes, size_t size, bool plainly)
{
    static const char *const materials[] = {"clay", "Ar", NULL};
    char path[32];
    snprintf(path, sizeof path, "fuzz.%s", strcmp(name, "lammps") == 0 ? "data" : name);
    silt_error error = {""};
    struct text content = {0};
    struct particles particles = {0};
    struct import import = {path,
                            plainly ? NAN : (double)(size % 2),
                            plainly ? NULL : materials,
                            {plainly ? 0 : 4, 0, plainly ? 0 : 0.5},
                            &particles,
                            tree_create(SILT_LIST),
                            &error};
    text_append(&content, (const char *)bytes, size);
    // With no room to spare, so that ASan sees any reading past the end.
    char *tight = realloc(content.data, size + 1);
    content = (struct text){tight ? tight : content.data, size, size + 1};
    const silt_status status = import_parse(&import, &content);
    if (status == SILT_OK)
        check_particles(&import, size);
    else
        check_refusal(status, &error);
    if (plainly && strcmp(name, "csv") == 0 && strlen(text_string(&content)) == content.length)
        read_table(&content, import.warnings);
    particles_free(&particles);
    tree_free(import.warnings);
    text_free(&content);
    return status == SILT_OK;
}

bool fuzz_particles(const char *name, const uint8_t *bytes, size_t size)
{
    const bool accepted = read_once(name, bytes, size, true);
    if (accepted)
        read_once(name, bytes, size, false);
    return accepted;
}
