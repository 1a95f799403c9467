// Places the particles of chains, sheets and rows of pendulums. scene/linkages.c links them.
#include "emit/internal.h"

static double share_of(size_t index, double count)
{
    return count > 1 ? (double)index / (count - 1) : 0;
}

void linkage_point(const struct emitter *emitter, size_t index, double point[3])
{
    const struct linkage_keys *linkage = &emitter->linkage;
    const size_t count = (size_t)emitter->count;
    for (int axis = 0; axis < 3; axis++) {
        point[axis] = linkage->from[axis];
        if (count > 1)
            point[axis] +=
                (linkage->to[axis] - linkage->from[axis]) * share_of(index % count, emitter->count);
        if (emitter->type == EMITTER_SHEET)
            point[axis] += linkage->across[axis] * share_of(index / count, linkage->rows);
    }
}

// From a pivot to its bob. A frequency goes as one over the root of the length.
static void add_rod(const struct source *source, size_t index, double position[3])
{
    const struct emitter *emitter = source->emitter;
    const struct linkage_keys *linkage = &emitter->linkage;
    double up[3];
    double row[3] = {0, 0, 0};
    double side[3];
    model_up(source->emission->model, up);
    if (given(linkage->to[0]))
        vector_subtract(linkage->to, linkage->from, row);
    vector_cross(row, up, side);
    if (vector_length(side) > 1e-9 * vector_length(row))
        vector_normalize(side);
    else
        vector_frame(up, side, row);
    const double first = 1 / sqrt(linkage->length);
    const double last = 1 / sqrt(given_or(linkage->last_length, linkage->length));
    const double length = pow(first + (last - first) * share_of(index, emitter->count), -2);
    const double angle = linkage->angle * M_PI / 180;
    for (int axis = 0; axis < 3; axis++)
        position[axis] += length * (sin(angle) * side[axis] - cos(angle) * up[axis]);
}

silt_status linkage_emit(const struct source *source, silt_error *error)
{
    const struct emitter *emitter = source->emitter;
    const struct linkage_keys *linkage = &emitter->linkage;
    const bool sheet = emitter->type == EMITTER_SHEET;
    if (emitter->count > 1 && !given(linkage->to[0]))
        return REJECT(emitter->node, error, "the key 'to' is missing");
    double spacing = emitter->count > 1
                         ? vector_distance(linkage->from, linkage->to) / (emitter->count - 1)
                         : INFINITY;
    if (spacing == 0)
        return REJECT(document_key(emitter->node, "to"), error, "'to' must differ from 'from'");
    double row[3];
    double area[3];
    vector_subtract(linkage->to, linkage->from, row);
    vector_cross(row, linkage->across, area);
    if (sheet && vector_length(emitter->count > 1 ? area : linkage->across) == 0)
        return REJECT(document_key(emitter->node, "across"), error,
                      "the rows would lie on each other");
    if (sheet)
        spacing = fmin(spacing, vector_length(linkage->across) / (linkage->rows - 1));
    if (emitter->type == EMITTER_PENDULUMS)
        spacing = fmin(spacing, linkage->length / 10);

    TRY(source_reserve(source, emitter->count * (sheet ? linkage->rows : 1), error));
    const bool touching = !given(emitter_largest_radius(emitter)) && isfinite(spacing);
    if (touching)
        TRY(particles_add_field(source->particles, FIELD_RADIUS, 1, error));
    for (size_t i = 0; i < source->particles->count; i++) {
        double *position = particles_row(source->particles, FIELD_POSITION, i);
        linkage_point(emitter, i, position);
        if (emitter->type == EMITTER_PENDULUMS)
            add_rod(source, i, position);
        if (touching)
            *particles_row(source->particles, FIELD_RADIUS, i) = spacing / 2;
    }
    return SILT_OK;
}
