// Particles on the host: for each field, one row of doubles a particle, in the scene's units.
#pragma once

#include "base/error.h"
#include "base/order.h"
#include "model/assembly.h"
#include "model/extras.h"
#include "model/fields.h"

// Slots and ids are 32-bit on a device.
#define MOST_PARTICLES 1000000000

struct bond {
    uint32_t rows[2]; // the lower first
    double ratio;     // the rest length, over the sum of the radii
};

// For qsort.
static inline int compare_bonds(const void *first, const void *second)
{
    const uint32_t *a = ((const struct bond *)first)->rows;
    const uint32_t *b = ((const struct bond *)second)->rows;
    return a[0] != b[0] ? COMPARE(a[0], b[0]) : COMPARE(a[1], b[1]);
}

// Starts zeroed. Positions are not wrapped.
struct particles {
    size_t count;
    int width[FIELD_COUNT]; // 0 for a field that is absent
    double *values[FIELD_COUNT];
    struct bond *bonds;
    size_t bond_count;
    size_t bond_capacity;
    struct assembly assembly; // the rigid pieces that some of them make up
    struct extras extras;     // of a whole state; joining and removing leave them as they are
};

// Adds a field, unless it is there, with NaN for "not given" in every row.
silt_status particles_add_field(struct particles *particles, enum field field, int width,
                                silt_error *error);
void particles_drop_field(struct particles *particles, enum field field);
// New rows hold NaN.
silt_status particles_resize(struct particles *particles, size_t count, silt_error *error);
// A field that only one side has gets NaN on the other.
silt_status particles_append(struct particles *particles, const struct particles *more,
                             silt_error *error);
// Their bonds go with them.
silt_status particles_remove(struct particles *particles, const bool *removed, silt_error *error);
silt_status particles_add_bond(struct particles *particles, struct bond bond, silt_error *error);
// Gives every NaN its field's fallback.
void particles_apply_fallbacks(struct particles *particles);
void particles_free(struct particles *particles);

static inline double *particles_row(const struct particles *particles, enum field field, size_t i)
{
    return particles->values[field] + i * (size_t)particles->width[field];
}

// A particle's row, or the fallback if the field is absent.
static inline const double *particles_get(const struct particles *particles, enum field field,
                                          size_t i)
{
    return particles->values[field] ? particles_row(particles, field, i) : FIELDS[field].fallback;
}

// Sets a scalar, unless the field is absent.
static inline void particles_set(const struct particles *particles, enum field field, size_t i,
                                 double value)
{
    if (particles->values[field])
        *particles_row(particles, field, i) = value;
}
