// Reads a summary of a frame's file.
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "store/frame.h"
#include "store/reading.h"

static bool add_number(hid_t file, const char *path, const char *name, int width, tree *report)
{
    double values[3] = {0};
    if (!reading_values(file, path, H5T_NATIVE_DOUBLE, width, values))
        return false;
    if (width > 1)
        tree_add_numbers(report, name, values, (size_t)width);
    else
        tree_add_number(report, name, values[0]);
    return true;
}

static herr_t add_field_name(hid_t group, const char *name, const H5L_info_t *link, void *list)
{
    (void)group;
    (void)link;
    if (strcmp(name, "box") != 0)
        tree_add_text(list, NULL, name);
    return 0;
}

static bool add_bounds(hid_t file, hssize_t count, tree *report)
{
    double *positions = allocate((size_t)count, 3 * sizeof *positions);
    const bool read = positions && reading_values(file, "/particles/all/position/value",
                                                  H5T_NATIVE_DOUBLE, 3 * count, positions);
    double corners[2][3] = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (hssize_t k = 0; k < 3 * count && read; k++) {
        corners[0][k % 3] = fmin(corners[0][k % 3], positions[k]);
        corners[1][k % 3] = fmax(corners[1][k % 3], positions[k]);
    }
    free(positions);
    if (count > 0) {
        tree_add_numbers(report, "min", corners[0], 3);
        tree_add_numbers(report, "max", corners[1], 3);
    }
    return read;
}

static bool add_pieces(hid_t file, tree *report)
{
    const hssize_t count = reading_size(file, "/constraints/broken");
    if (count < 0)
        return H5Lexists(file, "/pieces", H5P_DEFAULT) <= 0;
    int *flags = allocate((size_t)count, sizeof *flags);
    const bool read =
        flags && reading_values(file, "/constraints/broken", H5T_NATIVE_INT, count, flags);
    double broken = 0;
    for (hssize_t k = 0; k < count && read; k++)
        broken += flags[k] != 0;
    free(flags);
    const hssize_t pieces = reading_size(file, "/pieces/shape");
    const hssize_t shapes = reading_size(file, "/shapes/vertex_count");
    tree_add_number(report, "pieces", (double)pieces);
    tree_add_number(report, "shapes", (double)shapes);
    tree_add_number(report, "constraints", (double)count);
    tree_add_number(report, "broken_constraints", broken);
    return read && pieces >= 0 && shapes >= 0;
}

static bool add_contents(hid_t file, tree *report)
{
    const hssize_t count = reading_size(file, "/particles/all/id/value");
    tree_add_number(report, "particles", (double)count);
    bool whole =
        count >= 0 && add_pieces(file, report) &&
        add_number(file, "/particles/all/id/step", "step", 1, report) &&
        add_number(file, "/particles/all/id/time", "time", 1, report) &&
        add_bounds(file, count, report) &&
        H5Literate_by_name(file, "/particles/all", H5_INDEX_NAME, H5_ITER_INC, NULL, add_field_name,
                           tree_add(report, "fields", SILT_LIST), H5P_DEFAULT) >= 0;
    tree *observables = tree_add(report, "observables", SILT_MAP);
    for (const struct observable *item = OBSERVABLES; item->name && whole; item++) {
        char path[128];
        snprintf(path, sizeof path, "/observables/%s/value", item->name);
        // A frame need not have those that were added after it was written.
        whole = reading_size(file, path) < 0 ||
                add_number(file, path, item->name, item->width, observables);
    }
    return whole && reading_add_origin(file, report);
}

static silt_status describe(hid_t file, int version, void *report)
{
    if (!add_contents(file, report))
        return SILT_BAD_INPUT;
    tree_add_number(report, "format_version", version);
    return SILT_OK;
}

silt_status frame_describe(const char *path, tree *report, silt_error *error)
{
    return reading_open(path, describe, report, error);
}
