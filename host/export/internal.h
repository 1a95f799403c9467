// What the writers of the formats share.
#pragma once

#include "base/draft.h"
#include "base/list.h"
#include "export/export.h"
#include "surface/pieces.h"

// What is written of one frame. Starts zeroed.
struct contents {
    int64_t number;
    // The grains, or the mesh's vertices. Position is the first column, and names are identifiers.
    struct snapshot points;
    struct surface surface;
    const struct mesh *mesh; // NULL for grains
    // Borrowed. Unless the format holds pieces itself, they are the last part of a mesh.
    struct stored_pieces *pieces;
    size_t first_piece_vertex;
};

// A file that is being written.
struct output {
    const struct export_settings *settings;
    const struct series *series;
    const struct list *ids; // of all the chosen frames, ascending, if the format asks for them
    const struct stored_pieces *pieces; // of the frame that was read last
    struct draft draft;
    size_t written; // frames
    void *state;    // the format's own
};

enum {
    HOLDS_POINTS = 1,
    HOLDS_MESH = 2,
    HOLDS_FIELDS = 4,
    HOLDS_FRAMES = 8, // any number in one file
    NEEDS_IDS = 16,
    ONLY_SINGLE = 32, // precision, for positions
    HOLDS_PIECES = 64 // as shapes and transforms
};

// Writers run in the C locale. They need not check their writes to the draft.
struct format {
    unsigned traits;
    silt_status (*write)(struct output *output, const struct contents *contents, silt_error *error);
    // If there is a state: ends the file if `status` is good, and frees the state.
    silt_status (*finish)(struct output *output, silt_status status, silt_error *error);
};

extern const struct format CSV_FORMAT, GEO_FORMAT, H5MD_FORMAT, OBJ_FORMAT, PLY_FORMAT, STL_FORMAT,
    USD_FORMAT, XYZ_FORMAT;

// contents.c: set `pieces` first, and free the contents even if reading fails.
silt_status contents_read(struct series *series, size_t index,
                          const struct export_settings *settings, unsigned traits,
                          struct contents *contents, silt_error *error);
void contents_free(struct contents *contents);

// transform.c: applies --up and --scale.
void transform_points(struct snapshot *points, const struct export_settings *settings);

static inline bool is_y_up(const struct export_settings *settings)
{
    return strcmp(settings->up, "y") == 0;
}

// values.c
struct label {
    char text[160];
};

// With only letters, digits and underscores in it, and no digit first, a name is syntax nowhere.
void make_identifier(char *name);
// For formats whose columns are single numbers: x, vx, radius, orient_w, stress_xy.
struct label column_label(const struct column *column, int component);
// A format's own name for a field, from pairs of names that end with NULL, or else the field's.
const char *column_alias(const struct column *column, const char *const *aliases);
// Whether a column is of integers that all fit 32 bits.
bool column_is_int32(const struct column *column, size_t count);
// With the digits that read back to the same bits.
void put_value(FILE *file, const struct column *column, double value);
// A point's values in one column, or in all of them, with a separator between.
void put_tuple(FILE *file, const struct column *column, size_t row, const char *separator);
void put_row(FILE *file, const struct snapshot *points, size_t row, const char *separator);
// Binary numbers are little-endian.
void put_bytes(FILE *file, uint64_t bits, int count);
void put_float(FILE *file, double value);
void put_double(FILE *file, double value);
