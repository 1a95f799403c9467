// Reads a summary of a frame's file.
#include <errno.h>
#include <hdf5.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "store/frame.h"

// How many values a dataset has, or -1.
static hssize_t size_of(hid_t file, const char *path)
{
    const hid_t dataset = H5Dopen2(file, path, H5P_DEFAULT);
    const hid_t space = H5Dget_space(dataset);
    const hssize_t size = H5Sget_simple_extent_npoints(space);
    H5Sclose(space);
    H5Dclose(dataset);
    return size;
}

static bool read_numbers(hid_t file, const char *path, hssize_t count, double *values)
{
    if (size_of(file, path) != count)
        return false;
    const hid_t dataset = H5Dopen2(file, path, H5P_DEFAULT);
    const herr_t result =
        count ? H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) : 0;
    H5Dclose(dataset);
    return result >= 0;
}

static bool read_parameter(hid_t file, const char *name, hid_t type, void *value)
{
    const hid_t attribute =
        H5Aopen_by_name(file, "/parameters/silt", name, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t space = H5Aget_space(attribute);
    const bool read =
        H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, type, value) >= 0;
    H5Sclose(space);
    H5Aclose(attribute);
    return read;
}

static bool add_parameter(hid_t file, const char *name, tree *report)
{
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, H5T_VARIABLE);
    H5Tset_cset(type, H5T_CSET_UTF8);
    char *text = NULL;
    const bool read = read_parameter(file, name, type, &text) && text;
    if (read)
        tree_add_text(report, name, text);
    H5free_memory(text);
    H5Tclose(type);
    return read;
}

static bool add_number(hid_t file, const char *path, const char *name, int width, tree *report)
{
    double values[3] = {0};
    if (!read_numbers(file, path, width, values))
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
    const bool read =
        positions && read_numbers(file, "/particles/all/position/value", 3 * count, positions);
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

static bool add_contents(hid_t file, tree *report)
{
    const hssize_t count = size_of(file, "/particles/all/id/value");
    tree_add_number(report, "particles", (double)count);
    bool whole =
        count >= 0 && add_number(file, "/particles/all/id/step", "step", 1, report) &&
        add_number(file, "/particles/all/id/time", "time", 1, report) &&
        add_bounds(file, count, report) &&
        H5Literate_by_name(file, "/particles/all", H5_INDEX_NAME, H5_ITER_INC, NULL, add_field_name,
                           tree_add(report, "fields", SILT_LIST), H5P_DEFAULT) >= 0;
    tree *observables = tree_add(report, "observables", SILT_MAP);
    for (const struct observable *item = OBSERVABLES; item->name && whole; item++) {
        char path[128];
        snprintf(path, sizeof path, "/observables/%s/value", item->name);
        whole = add_number(file, path, item->name, item->width, observables);
    }
    return whole && add_parameter(file, "device", report) &&
           add_parameter(file, "kernels", report) && add_parameter(file, "version", report);
}

static silt_status describe(hid_t file, const char *path, tree *report, silt_error *error)
{
    int version = 0;
    if (file < 0)
        return FAIL(error, SILT_BAD_INPUT, "%s is not an HDF5 file, or is cut short", path);
    if (!read_parameter(file, "format_version", H5T_NATIVE_INT, &version))
        return FAIL(error, SILT_BAD_INPUT, "%s is an HDF5 file, but not a silt frame", path);
    if (version > FORMAT_VERSION)
        return FAIL(error, SILT_BAD_INPUT, "%s is format version %d, and this silt reads up to %d",
                    path, version, FORMAT_VERSION);
    if (!add_contents(file, report))
        return FAIL(error, SILT_BAD_INPUT, "%s is damaged: part of the frame cannot be read", path);
    tree_add_number(report, "format_version", version);
    return SILT_OK;
}

silt_status frame_describe(const char *path, tree *report, silt_error *error)
{
    if (access(path, R_OK))
        return FAIL(error, SILT_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    silt_status status = SILT_OK;
    H5E_BEGIN_TRY
    {
        const hid_t options = H5Pcreate(H5P_FILE_ACCESS);
        // A frame never changes once it has its name, and locks fail on some network disks.
        H5Pset_file_locking(options, false, true);
        const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, options);
        status = describe(file, path, report, error);
        H5Fclose(file);
        H5Pclose(options);
    }
    H5E_END_TRY
    return status;
}
