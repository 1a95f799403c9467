// The presets: defaults for a material, in units of its own weight and size. docs/mud.md lists
// them.
#include "base/memory.h"
#include "geometry/packing.h"
#include "scene/impacts.h"
#include "scene/stages.h"

enum {
    PRESET_COUNT = 3
};

static const double GRAVITY_IF_NONE = 9.81;

enum unit {
    ONE,
    WETNESS,    // from 0 for dry to 1 for soaked
    STRESS,     // density g L
    WET_STRESS, // the same, made up for the size of the grains
    TIME,       // sqrt(L / g)
    RATE,
    AFTER_LANDING // a time, counted from when the last of the material has come down
};

#define ROW(block, key, twin, member) block, key, twin, offsetof(struct material, member)

// clang-format off
static const struct row {
    const char *block;
    const char *key;
    const char *twin; // a key that also stands in the preset's way
    size_t offset;
    enum unit unit;
    double values[PRESET_COUNT];
} ROWS[] = { //                                                                   mud    slurry clay
    {ROW(NULL, "cohesion", "epsilon", cohesion[WET]), WET_STRESS,                   {0.04,  0.008, 0.2}},
    {ROW(NULL, "cohesion", "epsilon", cohesion[DRY]), STRESS,                   {0.25,  0.15,  0.5}},
    {ROW(NULL, "damping_ratio", "damping", surface.damping_ratio), ONE,         {0.4,   0.4,   0.4}},
    {ROW(NULL, "viscous_rate", "viscosity", viscous_rate), RATE,                {0.04,  0.04,  0.04}},
    {ROW(NULL, "friction", "", surface.friction), ONE,                          {0.6,   0.4,   0.8}},
    {ROW(NULL, "adhesion_stress", "adhesion", surface.adhesion_stress), STRESS, {1,     0.5,   1.5}},
    {ROW(NULL, "grip_modulus", "grip_stiffness", surface.grip_modulus), STRESS, {4,     2,     6}},
    {ROW("water", "drying_time", "drying_rate", water.drying_time), TIME,       {5,     5,     7}},
    {ROW("water", "drying_starts", "", water.drying_starts), AFTER_LANDING,     {3,     5,     2}},
    {ROW("water", "drying_scatter", "", water.drying_scatter), ONE,             {0.05,  0.05,  0.05}},
    {ROW("water", "exposure", "", water.exposure), ONE,                         {0.4,   0.3,   0.5}},
    {ROW("water", "exchange", "", water.exchange), RATE,                        {0.3,   0.3,   0.2}},
    {ROW("bonds", "set_below", "", bonds.law.set_below), WETNESS,               {0.76,  0.76,  0.6}},
    {ROW("bonds", "modulus", "stiffness", bonds.law.modulus), STRESS,           {22,    16,    40}},
    {ROW("bonds", "damping_ratio", "damping", bonds.law.damping_ratio), ONE,    {0.14,  0.14,  0.14}},
    {ROW("bonds", "break_strain", "", bonds.law.break_strain), ONE,             {0.05,  0.05,  0.05}},
    {ROW("bonds", "scatter", "", bonds.law.scatter), ONE,                       {0.1,   0.1,   0.1}},
};
// clang-format on

// What an emitter gives its grains unless it says otherwise.
static const double BIRTH_WETNESS[PRESET_COUNT][2] = {{0.85, 1}, {0.95, 1}, {0.7, 0.9}};

// Coarse grains bring surface tension and viscosity of their own, which fine ones must make up in
// cohesion.
static const double COARSENESS[PRESET_COUNT] = {45, 45, 12};
static const double USUAL_GRAINS_ACROSS = 14;

static double water_at(const struct material *material, double wetness)
{
    return 1 + wetness * (material->water.max - 1);
}

bool presets_birth_water(const struct material *material, double range[2])
{
    for (int end = 0; end < 2 && material->preset >= 0; end++)
        range[end] = water_at(material, BIRTH_WETNESS[material->preset][end]);
    return material->preset >= 0;
}

void presets_begin(struct description *scene)
{
    struct material *materials = scene->materials.items;
    for (struct material *material = materials; material < materials + scene->materials.count;
         material++) {
        const tree *preset = tree_find(material->node, "preset");
        material->water.node = material->water.node ? material->water.node : preset;
        material->bonds.node = material->bonds.node ? material->bonds.node : preset;
    }
    struct emitter *emitters = scene->emitters.items;
    for (struct emitter *emitter = emitters; emitter < emitters + scene->emitters.count;
         emitter++) {
        double *water = emitter->attributes.values[FIELD_WATER];
        if (emitter->material && !given(water[0]))
            presets_birth_water(&materials[emitter->species], water);
    }
}

static void apply(struct material *material, double gravity, double grain_diameter, double landing)
{
    const double stress = material->density * gravity * material->length_scale;
    const double coarseness = COARSENESS[material->preset];
    const double fineness = (1 + coarseness / USUAL_GRAINS_ACROSS) /
                            (1 + coarseness * grain_diameter / material->length_scale);
    const double time = sqrt(material->length_scale / gravity);
    for (const struct row *row = ROWS; row < ROWS + LENGTH(ROWS); row++) {
        const tree *block = row->block ? tree_find(material->node, row->block) : material->node;
        double *member = (double *)((char *)material + row->offset);
        // Of {wet, dry}, one half may be given.
        if ((tree_find(block, row->key) && given(*member)) || tree_find(block, row->twin))
            continue;
        const double value = row->values[material->preset];
        const double scaled[] = {[ONE] = value,
                                 [WETNESS] = water_at(material, value),
                                 [STRESS] = value * stress,
                                 [WET_STRESS] = value * stress * fineness,
                                 [TIME] = value * time,
                                 [RATE] = value / time,
                                 [AFTER_LANDING] = landing + value * time};
        *member = scaled[row->unit];
    }
}

silt_status presets_scale(struct description *scene, const struct plan *plan, silt_error *error)
{
    const double gravity =
        vector_length(scene->gravity) > 0 ? vector_length(scene->gravity) : GRAVITY_IF_NONE;
    for (int m = 0; m < plan->model.material_count; m++) {
        struct material *material = (struct material *)scene->materials.items + m;
        if (material->preset < 0 && given(material->length_scale))
            return REJECT(document_key(material->node, "length_scale"), error,
                          "there is no preset to scale");
        if (material->preset < 0)
            continue;
        const double volume = plan->largest_volumes[m] / PACKED_FRACTION;
        material->length_scale = given_or(material->length_scale, volume > 0 ? cbrt(volume) : 1);
        apply(material, gravity, plan->grain_diameters[m], impacts_landing_time(plan, m));
    }
    return SILT_OK;
}
