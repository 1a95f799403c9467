// A frame: the particles at one step, and its H5MD file.
#pragma once

#include "base/draft.h"
#include "base/tree.h"
#include "model/backend.h"

enum {
    FORMAT_VERSION = 1
};

// The totals at one step.
struct observation {
    int64_t step;
    double time;
    double particle_count;
    double temperature;
    double mean_water;
    double born_count;
    double removed_count;
    double removed_by_erosion;
    double removed_by_age;
    double removed_by_region;
    double removed_by_blocking;
    struct totals totals;
};

struct observable {
    const char *name;
    size_t offset; // in struct observation
    int width;
    bool integer;
    const char *description;
};

// Ends with a NULL name.
extern const struct observable OBSERVABLES[];

static inline const double *observable_value(const struct observable *observable,
                                             const struct observation *observation)
{
    return (const double *)((const char *)observation + observable->offset);
}

// What all the frames of a run have in common. All is borrowed.
struct provenance {
    const struct model *model;
    const char *scene;
    const char *device;
    const char *kernels;
    const char *inputs; // the checksums of the files that the scene reads
};

struct frame {
    struct observation observation;
    struct backend *backend; // which holds the particles
    const double *sites;     // of the Voronoi cells; NULL before the fracture
};

// The size in a file of one of a field's numbers.
static inline int frame_value_bytes(const struct model *model, enum field field)
{
    if (FIELDS[field].traits & TRAIT_INTEGER)
        return field == FIELD_ID ? 8 : 4;
    return model->output.double_precision ? 8 : 4;
}

// Writes to an open draft, a few rows at a time, so that it takes next to no memory.
silt_status frame_write(const struct provenance *provenance, const struct frame *frame,
                        const struct draft *draft, silt_error *error);

// Adds what a frame's file holds to a map.
silt_status frame_describe(const char *path, tree *report, silt_error *error);

// About the size of a file.
double frame_estimate_bytes(const struct model *model, double count, size_t scene_length);
