// Reads a frame's bonds with their rest lengths, and its scene.
#include "store/heritage.h"

#include <string.h>

#include "base/memory.h"
#include "store/reading.h"

static silt_status read_if_there(hid_t file, const char *path, size_t count, double **values)
{
    const hssize_t size = reading_size(file, path);
    if (size < 0)
        return SILT_OK;
    if ((size_t)size != count)
        return SILT_BAD_INPUT;
    *values = allocate(count, sizeof **values);
    if (!*values)
        return SILT_NO_MEMORY;
    return reading_values(file, path, H5T_NATIVE_DOUBLE, size, *values) ? SILT_OK : SILT_BAD_INPUT;
}

static silt_status read_scene(hid_t file, struct heritage *heritage)
{
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, H5T_VARIABLE);
    H5Tset_cset(type, H5T_CSET_UTF8);
    char *text = NULL;
    const bool found = reading_values(file, "/parameters/silt/scene", type, 1, &text) && text;
    H5Tclose(type);
    if (!found)
        return SILT_OK;
    heritage->scene = strdup(text);
    H5free_memory(text);
    return heritage->scene ? SILT_OK : SILT_NO_MEMORY;
}

static silt_status read_parts(hid_t file, int version, void *context)
{
    (void)version;
    struct heritage *heritage = context;
    const hssize_t ends = reading_size(file, "/connectivity/bonds");
    const size_t count = heritage->bond_count = ends > 0 ? (size_t)ends / 2 : 0;
    reading_values(file, "/observables/bond_count/value", H5T_NATIVE_DOUBLE, 1,
                   &heritage->intact_bonds);
    TRY(read_if_there(file, "/connectivity/bonds", 2 * count, &heritage->bond_ids));
    TRY(read_if_there(file, "/connectivity/bond_rest_ratio", count, &heritage->rest_ratios));
    TRY(read_if_there(file, "/connectivity/bond_strain", count, &heritage->strains));
    return read_scene(file, heritage);
}

silt_status heritage_read(const char *path, struct heritage *heritage, silt_error *error)
{
    return reading_open(path, read_parts, heritage, error);
}

void heritage_free(struct heritage *heritage)
{
    free(heritage->scene);
    free(heritage->bond_ids);
    free(heritage->rest_ratios);
    free(heritage->strains);
    *heritage = (struct heritage){0};
}
