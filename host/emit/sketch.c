// Refuses an emitter whose particles could not fit in memory, before they are packed.
#include "base/memory.h"
#include "emit/internal.h"

// The least that a particle takes on the host while a scene is set up.
static const double SETUP_BYTES = 150;
// Fewer are packed in a moment, and are then counted exactly.
static const double FEWEST_WORTH_A_SKETCH = 10000;

static void use(struct model *model, enum field field)
{
    model->width[field] = FIELDS[field].width;
}

// The part of the model that is sure from the material alone, so it errs toward too little.
static void sketch(const struct source *source, struct model *model)
{
    const struct material *material = source->material;
    const struct pair_law *pair = &source->emission->model->pair;
    static const enum field always[] = {FIELD_ID,     FIELD_POSITION, FIELD_VELOCITY,
                                        FIELD_RADIUS, FIELD_MASS,     FIELD_SPECIES};
    static const enum field drying[] = {FIELD_WATER, FIELD_GRAIN_RADIUS, FIELD_BIRTH_WATER,
                                        FIELD_PHASE};
    const bool preset = material->preset >= 0;
    model->material_count = 1;
    model->needs.bonds = material->bonds.node && material->bonds.law.reach > 0 &&
                         !(material->bonds.law.set_below <= 1) && material->water.max > 1;
    model->substances->bonds.reach = material->bonds.law.reach;
    model->list_range = pair->cutoff * pair->sigma_scale;
    for (size_t k = 0; k < LENGTH(always); k++)
        use(model, always[k]);
    for (size_t k = 0; k < LENGTH(drying) && model->needs.bonds; k++)
        use(model, drying[k]);
    if (model->needs.bonds || material->epsilon[DRY] > 0 || material->cohesion[DRY] > 0 ||
        (preset && !given(material->epsilon[DRY]) && !given(material->cohesion[DRY]))) {
        use(model, FIELD_EPSILON);
        use(model, FIELD_FORCE);
        if (model->needs.bonds || material->surface.damping > 0 ||
            material->surface.damping_ratio > 0)
            use(model, FIELD_DAMPING);
    }
    if (material->viscosity > 0 || material->viscous_rate > 0)
        use(model, FIELD_VISCOSITY);
    for (int field = 0; field < FIELD_COUNT; field++)
        if (given(source->emitter->attributes.values[field][0]))
            use(model, field);
}

static bool surely_fires(const struct source *source)
{
    const struct time_block *time = &source->emission->scene->time;
    return source->batch->at <=
           (given(time->steps) ? given_or(time->steps * time->dt, 0) : time->duration);
}

silt_status source_check_room(const struct source *source, double count, silt_error *error)
{
    const struct room *room = source->emission->room;
    const double setup = fmin(memory_limit() / SETUP_BYTES, MOST_PARTICLES);
    const double all = count * (double)emitter_drops(source->emitter);
    double most = INFINITY;
    silt_error limit = {""};
    if (room && room->most && count >= FEWEST_WORTH_A_SKETCH && surely_fires(source)) {
        struct model *model = allocate(1, sizeof *model);
        if (!model)
            return FAIL_MEMORY(error);
        sketch(source, model);
        most = room->most(room, model, 1, &limit);
        free(model);
    }
    if (!(all <= setup) && most >= setup)
        return REJECT(source->emitter->node, error,
                      "this would emit %.3g particles, and this machine can set up about %.3g", all,
                      setup);
    if (all <= setup && count <= most)
        return SILT_OK;
    document_complain(source->emitter->node, error,
                      "this would emit %.0f particles, too many for %s; about %.0f would fit", all,
                      limit.message, room_advice(most));
    return all <= setup ? SILT_NO_MEMORY : SILT_BAD_INPUT;
}
