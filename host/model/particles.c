// Grows, joins and thins sets of particles.
#include "model/particles.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

static silt_status resize_field(struct particles *particles, int field, size_t kept, size_t count,
                                silt_error *error)
{
    const size_t width = (size_t)particles->width[field];
    double *values = reallocate(particles->values[field], count * width, sizeof *values);
    if (!values)
        return FAIL(error, SILT_NO_MEMORY, "out of memory for %zu particles", count);
    for (size_t k = kept * width; k < count * width; k++)
        values[k] = NAN;
    particles->values[field] = values;
    return SILT_OK;
}

silt_status particles_add_field(struct particles *particles, enum field field, int width,
                                silt_error *error)
{
    if (particles->values[field])
        return SILT_OK;
    particles->width[field] = width;
    return resize_field(particles, field, 0, particles->count, error);
}

void particles_drop_field(struct particles *particles, enum field field)
{
    free(particles->values[field]);
    particles->values[field] = NULL;
    particles->width[field] = 0;
}

silt_status particles_resize(struct particles *particles, size_t count, silt_error *error)
{
    for (int field = 0; field < FIELD_COUNT; field++)
        if (particles->values[field])
            TRY(resize_field(particles, field, particles->count, count, error));
    particles->count = count;
    return SILT_OK;
}

silt_status particles_append(struct particles *particles, const struct particles *more,
                             silt_error *error)
{
    const size_t first = particles->count;
    TRY(particles_resize(particles, first + more->count, error));
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (!more->values[field])
            continue;
        TRY(particles_add_field(particles, field, more->width[field], error));
        memcpy(particles_row(particles, field, first), more->values[field],
               more->count * (size_t)more->width[field] * sizeof(double));
    }
    return SILT_OK;
}

void particles_remove(struct particles *particles, const bool *removed)
{
    size_t kept = 0;
    for (size_t i = 0; i < particles->count; i++) {
        if (removed[i])
            continue;
        for (int field = 0; field < FIELD_COUNT && kept < i; field++)
            if (particles->values[field])
                memcpy(particles_row(particles, field, kept), particles_row(particles, field, i),
                       (size_t)particles->width[field] * sizeof(double));
        kept++;
    }
    particles->count = kept;
}

void particles_apply_fallbacks(struct particles *particles)
{
    for (int field = 0; field < FIELD_COUNT; field++) {
        for (size_t i = 0; i < particles->count && particles->values[field]; i++) {
            double *row = particles_row(particles, field, i);
            for (int k = 0; k < particles->width[field]; k++)
                if (isnan(row[k]))
                    row[k] = k < FIELD_WIDEST ? FIELDS[field].fallback[k] : 0;
        }
    }
}

void particles_free(struct particles *particles)
{
    for (int field = 0; field < FIELD_COUNT; field++)
        free(particles->values[field]);
    *particles = (struct particles){0};
}
