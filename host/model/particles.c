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
    for (size_t k = 0; k < more->bond_count; k++) {
        struct bond bond = more->bonds[k];
        bond.rows[0] += (uint32_t)first;
        bond.rows[1] += (uint32_t)first;
        TRY(particles_add_bond(particles, bond, error));
    }
    return assembly_copy(&more->assembly, &particles->assembly, error);
}

silt_status particles_add_bond(struct particles *particles, struct bond bond, silt_error *error)
{
    if (particles->bond_count == particles->bond_capacity) {
        const size_t capacity = 2 * particles->bond_capacity + 64;
        struct bond *bonds = reallocate(particles->bonds, capacity, sizeof *bonds);
        if (!bonds)
            return FAIL_MEMORY(error);
        particles->bonds = bonds;
        particles->bond_capacity = capacity;
    }
    particles->bonds[particles->bond_count++] = bond;
    return SILT_OK;
}

static silt_status remove_bonds(struct particles *particles, const bool *removed, silt_error *error)
{
    uint32_t *new_rows = allocate(particles->count, sizeof *new_rows);
    if (!new_rows)
        return FAIL_MEMORY(error);
    for (size_t i = 1; i < particles->count; i++)
        new_rows[i] = new_rows[i - 1] + !removed[i - 1];
    size_t kept = 0;
    for (size_t k = 0; k < particles->bond_count; k++) {
        const struct bond bond = particles->bonds[k];
        if (!removed[bond.rows[0]] && !removed[bond.rows[1]])
            particles->bonds[kept++] =
                (struct bond){{new_rows[bond.rows[0]], new_rows[bond.rows[1]]}, bond.ratio};
    }
    particles->bond_count = kept;
    free(new_rows);
    return SILT_OK;
}

silt_status particles_remove(struct particles *particles, const bool *removed, silt_error *error)
{
    if (particles->bond_count)
        TRY(remove_bonds(particles, removed, error));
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
    return SILT_OK;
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
    free(particles->bonds);
    assembly_free(&particles->assembly);
    extras_free(&particles->extras);
    *particles = (struct particles){0};
}
