// The pieces that a run makes of its own fragments, which the model's rig lacks, and how an
// assembly passes through a checkpoint.
#pragma once

#include "model/cache.h"

// All that is needed of one of their grains to make the rig again.
struct harvested {
    double harvest;
    double piece;
    struct piece_grain grain;
};

// Adds the mass and the spread of some solid balls.
void piece_weigh_grains(const struct piece_grain *grains, size_t count, double *mass,
                        struct matrix *spread);

// Allocates them. Free them even if this fails.
silt_status harvested_list(const struct model *model, const struct rig *rig,
                           struct harvested **grains, size_t *count, silt_error *error);
// Fills a zeroed assembly with the model's rig and these, and room for their state.
silt_status harvested_assemble(const struct model *model, const struct harvested *grains,
                               size_t count, struct assembly *assembly, silt_error *error);

// Adds an assembly to a checkpoint's arrays.
silt_status assembly_store(const struct model *model, const struct assembly *assembly,
                           struct extras *extras, silt_error *error);
// Gives particles from a checkpoint the assembly that is in their extras, if the model has pieces.
silt_status assembly_restore(const struct model *model, struct particles *particles,
                             silt_error *error);
// Passes only the rig.
void cache_rig(struct cache *cache, const struct model *model, struct assembly *assembly);
