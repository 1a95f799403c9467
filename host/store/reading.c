// Opens frames and reads their parts.
#include "store/reading.h"

#include "store/frame.h"
#include "store/seal.h"

hssize_t reading_size(hid_t parent, const char *path)
{
    const hid_t dataset = H5Dopen2(parent, path, H5P_DEFAULT);
    const hid_t space = H5Dget_space(dataset);
    const hssize_t size = H5Sget_simple_extent_npoints(space);
    H5Sclose(space);
    H5Dclose(dataset);
    return size;
}

bool reading_values(hid_t parent, const char *path, hid_t type, hssize_t count, void *values)
{
    if (reading_size(parent, path) != count)
        return false;
    const hid_t dataset = H5Dopen2(parent, path, H5P_DEFAULT);
    const herr_t result = count ? H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) : 0;
    H5Dclose(dataset);
    return result >= 0;
}

bool reading_text(hid_t file, const char *path, struct text *text)
{
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, H5T_VARIABLE);
    H5Tset_cset(type, H5T_CSET_UTF8);
    char *characters = NULL;
    const bool read = reading_values(file, path, type, 1, &characters);
    if (characters)
        text_add(text, "%s", characters);
    H5free_memory(characters);
    H5Tclose(type);
    return read && !text->failed;
}

bool reading_parameter(hid_t file, const char *name, hid_t type, void *value)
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
    const bool read = reading_parameter(file, name, type, &text) && text;
    if (read)
        tree_add_text(report, name, text);
    H5free_memory(text);
    H5Tclose(type);
    return read;
}

bool reading_add_origin(hid_t file, tree *report)
{
    return add_parameter(file, "device", report) && add_parameter(file, "kernels", report) &&
           add_parameter(file, "version", report);
}

static silt_status check_and_read(hid_t file, const char *path, frame_reader *read, void *context,
                                  silt_error *error)
{
    int version = 0;
    if (file < 0)
        return FAIL(error, SILT_BAD_INPUT, "%s is not an HDF5 file, or is cut short", path);
    if (!reading_parameter(file, "format_version", H5T_NATIVE_INT, &version))
        return FAIL(error, SILT_BAD_INPUT, "%s is an HDF5 file, but not a silt frame", path);
    if (H5Lexists(file, "checkpoint", H5P_DEFAULT) > 0)
        return FAIL(error, SILT_BAD_INPUT, "%s is a checkpoint, not a frame", path);
    if (version > FORMAT_VERSION)
        return FAIL(error, SILT_BAD_INPUT, "%s is format version %d, and this silt reads up to %d",
                    path, version, FORMAT_VERSION);
    const silt_status status = read(file, version, context);
    if (status == SILT_NO_MEMORY)
        return FAIL(error, status, "out of memory for %s", path);
    if (status != SILT_OK)
        return FAIL(error, status, "%s is damaged: part of the frame cannot be read", path);
    return SILT_OK;
}

hid_t reading_open_file(const char *path)
{
    const hid_t options = H5Pcreate(H5P_FILE_ACCESS);
    // A file never changes once it has its name, and locks fail on some network disks.
    H5Pset_file_locking(options, false, true);
    H5Pset_fclose_degree(options, H5F_CLOSE_STRONG);
    const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, options);
    H5Pclose(options);
    return file;
}

silt_status reading_open(const char *path, frame_reader *read, void *context, silt_error *error)
{
    struct seal seal;
    TRY(seal_read(path, true, &seal, error));
    silt_status status = SILT_OK;
    H5E_BEGIN_TRY
    {
        const hid_t file = reading_open_file(path);
        status = check_and_read(file, path, read, context, error);
        H5Fclose(file);
    }
    H5E_END_TRY
    return status;
}
