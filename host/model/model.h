// The model: all that stays constant during a run, in the scene's units. Its arrays are borrowed.
#pragma once

#include <stdint.h>

#include "base/vector.h"
#include "model/fields.h"
#include "model/obstacle.h"
#include "model/piecework.h"
#include "model/schedule.h"
#include "model/substance.h"
#include "model/toolkit.h"

enum integrator {
    INTEGRATOR_VERLET,
    INTEGRATOR_EULER
};

// The least and greatest of a quantity.
struct range {
    double low;
    double high;
};

// Facts about all the particles that will ever be born, from which a back end picks its units and
// the features that it compiles.
struct census {
    double count;
    double typical_radius;
    double typical_mass;
    double farthest; // the largest coordinate of any birth or collider, from the space's origin
    struct range paired_radius;  // the largest that each grain with neighbours can have
    struct range paired_epsilon; // of those grains, at any water
    bool quadratic_drag;
};

enum bond_output {
    BOND_PAIRS,
    BOND_STRAIN,
    BOND_STRENGTH,
    BOND_OUTPUTS
};

struct output {
    bool fields[FIELD_COUNT];
    bool bonds[BOND_OUTPUTS];
    bool double_precision;
};

struct shower {
    double start;
    double end;
    double rate;
};

struct erosion {
    int64_t rounds; // 0 for none
    int64_t first_step;
    int64_t steps_apart;
    double threshold; // in sound, dry bonds
    double dust_cohesion;
    bool remove;
};

struct fracture {
    size_t cells; // 0 for none
    int64_t step;
    const double *sites; // three numbers each; NULL if they are drawn
    double strength;
};

// What the materials, the rain and the erosion ask of a back end.
struct needs {
    bool drying; // water, or a grain's phase, can change
    bool swelling;
    bool soaking; // exposure and exchange
    bool bonds;
    bool pieces; // there are, or will be, rigid pieces
};

struct model {
    uint64_t seed;
    double dt;
    double runaway_kick; // a change of speed in one step that nothing in the scene accounts for
    enum integrator integrator;
    double gravity[3];
    struct space space;
    double box[3]; // the domain's edges; 0 with no domain
    double box_min[3];

    struct pair_law pair;
    bool relaxes_overlaps;
    bool explicit_drag;
    bool drag_ignores_mass;
    int material_count;
    struct substance substances[MOST_MATERIALS];
    int obstacle_count;
    struct obstacle obstacles[MOST_OBSTACLES];
    const struct shower *showers;
    size_t shower_count;
    struct erosion erosion;
    struct fracture fracture;
    struct piecework pieces;
    struct needs needs;
    struct toolkit toolkit;
    double list_range; // the longest range of any law, over the sum of two radii

    int width[FIELD_COUNT]; // 0 for a field that the scene does not use
    struct census census;
    struct schedule schedule;
    struct output output;
};

static inline bool model_uses(const struct model *model, enum field field)
{
    return model->width[field] > 0;
}

// Whether a back end holds the field.
static inline bool model_stores(const struct model *model, enum field field)
{
    return model_uses(model, field) && field != FIELD_FRAGMENT;
}

// Whether any force depends on where a particle is.
static inline bool model_has_contacts(const struct model *model)
{
    return model_uses(model, FIELD_EPSILON) || model->obstacle_count > 0 ||
           toolkit_pushes(&model->toolkit);
}

static inline bool model_is_periodic(const struct model *model)
{
    return vector_length(model->space.period) > 0;
}

// Whether particles are born or die within steps.
static inline bool model_is_transient(const struct model *model)
{
    return model->toolkit.stream_count > 0 || model_uses(model, FIELD_LIFE) ||
           toolkit_has(&model->toolkit, FORCES(KILL));
}

// Whether it has force fields that push or turn, links, or shapes from connections.
static inline bool model_has_guides(const struct model *model)
{
    return toolkit_has(&model->toolkit, ~FORCES(KILL)) || model->toolkit.link_count > 0 ||
           model->toolkit.framed;
}

// Whether it uses any of the toolkit.
static inline bool model_is_guided(const struct model *model)
{
    bool guided = model_has_guides(model) || model_is_transient(model);
    for (enum field field = FIELD_AGE; field <= FIELD_STOPPED; field++)
        guided |= model_uses(model, field);
    return guided;
}

static inline bool model_has_drag(const struct model *model)
{
    return model_uses(model, FIELD_AIRRESIST) || model_uses(model, FIELD_VISCOSITY) ||
           model_uses(model, FIELD_VELOCITY_DAMPING);
}

static inline bool model_shapes_drag(const struct model *model)
{
    return model_uses(model, FIELD_AIRRESIST) &&
           (model_uses(model, FIELD_DRAGSHAPE) || model->toolkit.framed);
}

// The colliders, and after them the force fields' regions.
static inline int model_solid_count(const struct model *model)
{
    return model->obstacle_count + model->toolkit.region_count;
}

static inline const struct obstacle *model_solid(const struct model *model, int index)
{
    return index < model->obstacle_count ? &model->obstacles[index]
                                         : &model->toolkit.regions[index - model->obstacle_count];
}

static inline bool model_has_moving_obstacles(const struct model *model)
{
    for (int k = 0; k < model_solid_count(model); k++)
        if (obstacle_moves(model_solid(model, k)))
            return true;
    return false;
}

static inline struct pose model_pose(const struct model *model, int solid, int64_t step)
{
    return obstacle_pose(model_solid(model, solid), (double)step * model->dt, model->dt);
}

// The rate in dw/dt = rate w, times the length of the step after `step`. Rain pauses drying.
static inline double model_weather(const struct model *model, int material, int64_t step)
{
    const struct substance *substance = &model->substances[material];
    const double time = ((double)step + 0.5) * model->dt;
    double rain = 0;
    for (size_t k = 0; k < model->shower_count; k++)
        if (time >= model->showers[k].start && time < model->showers[k].end)
            rain += model->showers[k].rate;
    if (rain > 0)
        return rain * model->dt;
    return time >= substance->drying_starts ? -substance->drying_rate * model->dt : 0;
}

// A surface grain erodes if the strengths of its bonds sum to less. The margin keeps rounding from
// deciding for one with a whole number of sound bonds.
static inline double model_least_hold(const struct model *model, const struct substance *substance)
{
    if (!substance_bonds(substance))
        return 0;
    return model->erosion.threshold * substance->bonds.strength * substance->bonds.hardening *
           (1 - 1e-5);
}
