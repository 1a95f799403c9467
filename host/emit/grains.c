// Completes an emitter's rows: its attributes where a row has none, then sizes and masses.
#include "emit/internal.h"

static const double DEFAULT_RADIUS = 0.5;

static bool row_has(const struct particles *particles, enum field field, size_t i)
{
    return particles->values[field] && given(*particles_row(particles, field, i));
}

static silt_status apply_attributes(const struct source *source, silt_error *error)
{
    struct particles *particles = source->particles;
    for (int field = 0; field < FIELD_COUNT; field++) {
        const double *value = source->emitter->attributes.values[field];
        const int width = FIELDS[field].width;
        if (!given(value[0]))
            continue;
        TRY(particles_add_field(particles, field, width, error));
        for (size_t i = 0; i < particles->count; i++) {
            // The two radii say the same thing, so a row with either has its size.
            if ((field == FIELD_RADIUS && row_has(particles, FIELD_GRAIN_RADIUS, i)) ||
                (field == FIELD_GRAIN_RADIUS && row_has(particles, FIELD_RADIUS, i)))
                continue;
            double *row = particles_row(particles, field, i);
            for (int k = 0; k < width; k++)
                if (!given(row[k]))
                    row[k] = width == 1 ? source_draw(source, field, value, i) : value[k];
        }
    }
    return SILT_OK;
}

// The best place to point at for a row's attribute.
static const tree *place_of(const struct source *source, enum field field, size_t i)
{
    const struct emitter *emitter = source->emitter;
    const tree *point =
        emitter->points.count
            ? ((const struct point *)emitter->points.items)[i % emitter->points.count].node
            : NULL;
    const tree *own = tree_find(point, FIELDS[field].name);
    return own ? own : document_key(emitter->node, FIELDS[field].name);
}

static double most_water(const struct material *material)
{
    return material->water.node ? material->water.max : 1;
}

static double water_of(const struct particles *particles, size_t i)
{
    return row_has(particles, FIELD_WATER, i) ? *particles_row(particles, FIELD_WATER, i) : 1;
}

static silt_status check_water(const struct source *source, silt_error *error)
{
    for (size_t i = 0; i < source->particles->count; i++) {
        const struct material *material = source_material(source, i);
        const double limit =
            most_water(material) * (1 + 1e-6); // a file may hold it in single precision
        const double water = fmax(water_of(source->particles, i),
                                  source->emitter->attributes.values[FIELD_WATER][1]);
        if (water > limit && !material->water.node)
            return REJECT(
                place_of(source, FIELD_WATER, i), error,
                "water is %g, but the material '%s' holds none; give it `water: {max: %g}`", water,
                material_name(material), water);
        if (water > limit)
            return REJECT(place_of(source, FIELD_WATER, i), error,
                          "water is %g, above the water.max of the material '%s', %g", water,
                          material_name(material), material->water.max);
    }
    return SILT_OK;
}

// R = r w, and m = density exp(1 - w) (4/3) π r³.
static silt_status complete_sizes(const struct source *source, silt_error *error)
{
    const struct particles *particles = source->particles;
    size_t unsized = 0;
    for (size_t i = 0; i < particles->count; i++) {
        const double water = water_of(particles, i);
        double *radius = particles_row(particles, FIELD_RADIUS, i);
        double *grain = particles_row(particles, FIELD_GRAIN_RADIUS, i);
        double *mass = particles_row(particles, FIELD_MASS, i);
        if (fabs(*grain * water - *radius) > 1e-4 * *radius)
            return REJECT(source->emitter->node, error,
                          "row %zu has a radius of %g, but grain_radius times water is %g", i + 1,
                          *radius, *grain * water);
        unsized += !given(*radius) && !given(*grain);
        if (!given(*radius))
            *radius = given(*grain) ? *grain * water : DEFAULT_RADIUS;
        if (!given(*grain))
            *grain = *radius / water;
        if (!given(*mass))
            *mass = source_material(source, i)->density * exp(1 - water) * 4 * M_PI / 3 * *grain *
                    *grain * *grain;
        if (!isnormal(*mass))
            return REJECT(place_of(source, FIELD_RADIUS, i), error,
                          "a radius of %g gives a mass out of range", *radius);
    }
    if (unsized)
        document_warn(source->emission->warnings, source->emitter->node,
                      "%zu particles have no radius, and get %g", unsized, DEFAULT_RADIUS);
    return SILT_OK;
}

static void normalize_orientations(const struct particles *particles)
{
    for (size_t i = 0; i < particles->count && particles->values[FIELD_ORIENT]; i++) {
        double *q = particles_row(particles, FIELD_ORIENT, i);
        const double length = hypot(hypot(q[0], q[1]), hypot(q[2], q[3]));
        for (int k = 0; k < 4; k++)
            q[k] /= length;
    }
}

// Adds Maxwell's velocities, less their mean, scaled so that Σ m v² = (3N - 3) T.
static void add_temperature(const struct source *source)
{
    const struct particles *particles = source->particles;
    const double *mass = particles->values[FIELD_MASS];
    const uint64_t stream = random_purpose(source->stream, "temperature");
    double total_mass = 0;
    double momentum[3] = {0, 0, 0};
    double twice_energy = 0;
    for (size_t i = 0; i < particles->count; i++) {
        total_mass += mass[i];
        for (int axis = 0; axis < 3; axis++) {
            const double normal = random_normal(stream, 3 * i + axis);
            momentum[axis] += normal * sqrt(mass[i]);
            twice_energy += normal * normal;
        }
    }
    twice_energy -= vector_dot(momentum, momentum) / total_mass;
    const double scale =
        sqrt(3 * ((double)particles->count - 1) * source->emitter->temperature / twice_energy);
    for (size_t i = 0; i < particles->count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            double *velocity = particles_row(particles, FIELD_VELOCITY, i) + axis;
            const double thermal =
                random_normal(stream, 3 * i + axis) / sqrt(mass[i]) - momentum[axis] / total_mass;
            *velocity = (given(*velocity) ? *velocity : 0) + scale * thermal;
        }
    }
}

silt_status grains_complete(const struct source *source, silt_error *error)
{
    struct particles *particles = source->particles;
    static const enum field needed[] = {FIELD_VELOCITY, FIELD_RADIUS, FIELD_GRAIN_RADIUS,
                                        FIELD_MASS, FIELD_SPECIES};
    TRY(apply_attributes(source, error));
    for (size_t i = 0; i < sizeof needed / sizeof *needed; i++)
        TRY(particles_add_field(particles, needed[i], FIELDS[needed[i]].width, error));
    bool wet = source->emitter->material && source->material->water.node;
    for (size_t i = 0; i < particles->count && !source->emitter->material; i++)
        wet |= source_material(source, i)->water.node != NULL;
    if (wet)
        TRY(particles_add_field(particles, FIELD_WATER, 1, error));
    TRY(check_water(source, error));
    TRY(complete_sizes(source, error));
    for (size_t i = 0; i < particles->count && source->emitter->material; i++)
        *particles_row(particles, FIELD_SPECIES, i) = source->emitter->species;
    normalize_orientations(particles);
    if (source->emitter->temperature > 0 && particles->count > 1)
        add_temperature(source);
    return SILT_OK;
}
