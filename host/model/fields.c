// The field table.
#include "model/fields.h"

#include <stdio.h>
#include <string.h>

#include "base/number.h"

#define ATTRIBUTE (TRAIT_SETTABLE | TRAIT_OUTPUT | TRAIT_USUAL)

// clang-format off
const struct field_info FIELDS[FIELD_COUNT] = {
    [FIELD_ID] = {"id", NULL, 1, TRAIT_OUTPUT | TRAIT_USUAL | TRAIT_INTEGER,
        .description = "Counts from 0 by birth step, then emitter, then row. Never reused."},
    [FIELD_POSITION] = {"position", "P", 3, ATTRIBUTE , {1, 0, 0},
        .description = "The centre. In frames it is wrapped into the box along periodic axes."},
    [FIELD_VELOCITY] = {"velocity", "v", 3, ATTRIBUTE , {1, 0, -1},
        .description = "The velocity."},
    [FIELD_RADIUS] = {"radius", "pscale", 1, ATTRIBUTE, {1, 0, 0}, POSITIVE,
        .description = "The outer radius: grain_radius times water."},
    [FIELD_MASS] = {"mass", NULL, 1, ATTRIBUTE, {0, 1, 0}, POSITIVE,
        .description = "The mass. Unless given, it follows from density, water and grain_radius."},
    [FIELD_SPECIES] = {"species", NULL, 1, TRAIT_OUTPUT | TRAIT_USUAL | TRAIT_INTEGER,
        .description = "The material, numbered from 0 in scene order."},
    [FIELD_WATER] = {"water", NULL, 1, ATTRIBUTE, {0, 0, 0}, AT_LEAST(1), .fallback = {1},
        .description = "The swelling ratio, from 1 (dry) to the material's water.max."},
    [FIELD_GRAIN_RADIUS] = {"grain_radius", NULL, 1, ATTRIBUTE, {1, 0, 0}, POSITIVE,
        .description = "The radius of the sand grain inside the coat of water."},
    [FIELD_BIRTH_WATER] = {"birth_water", NULL, 1, TRAIT_OUTPUT | TRAIT_USUAL, .fallback = {1},
        .description = "The water at birth."},
    [FIELD_EXPOSED] = {"exposed", NULL, 1, TRAIT_OUTPUT, .fallback = {1},
        .description = "How open the grain is to the air, from 0 (buried) to 1. It is 0 for up to 8 steps after birth."},
    [FIELD_CELL] = {"cell", NULL, 1, TRAIT_OUTPUT | TRAIT_USUAL | TRAIT_INTEGER, .fallback = {-1},
        .description = "The Voronoi cell: a row of /fracture/sites, or -1."},
    [FIELD_CELL_OFFSET] = {"cell_offset", NULL, 3, TRAIT_OUTPUT | TRAIT_USUAL, {1, 0, 0},
        .description = "The grain's position less that of its cell's site, as it was at the fracture."},
    [FIELD_REST] = {"rest", NULL, 3, TRAIT_OUTPUT, {1, 0, 0},
        .description = "The position at birth."},
    [FIELD_AIRRESIST] = {"airresist", NULL, 1, ATTRIBUTE, {0, 0, 0}, AT_LEAST(0),
        .description = "How strongly drag pulls the velocity toward targetv."},
    [FIELD_TARGETV] = {"targetv", NULL, 3, ATTRIBUTE, {1, 0, -1},
        .description = "The velocity of the air."},
    [FIELD_DRAG] = {"drag", NULL, 1, ATTRIBUTE, {0, 0, 0}, AT_LEAST(0), .fallback = {1},
        .description = "A multiplier on airresist."},
    [FIELD_DRAGEXP] = {"dragexp", NULL, 1, ATTRIBUTE, {0, 0, 0}, BETWEEN(1, 2), .fallback = {2},
        .description = "Blends linear drag (1) into quadratic drag (2)."},
    [FIELD_DRAGSHAPE] = {"dragshape", NULL, 3, ATTRIBUTE, {0, 0, 0}, AT_LEAST(0),
        .fallback = {-1, -1, -1},
        .description = "A drag factor for each local axis. In frames, -1 marks a particle with none."},
    [FIELD_ORIENT] = {"orient", NULL, 4, ATTRIBUTE, {0, 0, 0}, .fallback = {0, 0, 0, 1},
        .description = "The rotation from local to world axes, as a quaternion x, y, z, w."},
    [FIELD_DRAGNORMAL] = {"dragnormal", NULL, 1, ATTRIBUTE, {0, 0, 0}, AT_LEAST(0), .fallback = {1},
        .description = "With no dragshape: the drag factor across the springs and bonds that join it to others."},
    [FIELD_DRAGTANGENT] = {"dragtangent", NULL, 1, ATTRIBUTE, {0, 0, 0}, AT_LEAST(0), .fallback = {1},
        .description = "The same, along them."},
    [FIELD_AGE] = {"age", NULL, 1, ATTRIBUTE, {0, 0, 1},
        .description = "The time since birth. While it is negative, the particle waits."},
    [FIELD_LIFE] = {"life", NULL, 1, ATTRIBUTE, {0, 0, 1}, AT_LEAST(0), .fallback = {-1},
        .description = "The particle dies when its age is above this. In frames, -1 marks one with no limit."},
    [FIELD_SPEEDMIN] = {"speedmin", NULL, 1, ATTRIBUTE, {1, 0, -1}, AT_LEAST(0),
        .description = "The least speed of a particle that moves at all."},
    [FIELD_SPEEDMAX] = {"speedmax", NULL, 1, ATTRIBUTE, {1, 0, -1}, AT_LEAST(0), .fallback = {-1},
        .description = "The greatest speed. It wins over speedmin. In frames, -1 marks a particle with no limit."},
    [FIELD_VELOCITY_DAMPING] = {"velocity_damping", NULL, 1, ATTRIBUTE, {0, 0, -1}, AT_LEAST(0),
        .description = "The rate at which the velocity decays, whatever the mass."},
    [FIELD_STOPPED] = {"stopped", NULL, 1, ATTRIBUTE | TRAIT_INTEGER, {0, 0, 0}, BETWEEN(0, 1),
        .description = "1 (or true) holds the particle still, and keeps the value of its velocity."},
    [FIELD_GROUPS] = {"groups", NULL, 1, TRAIT_OUTPUT | TRAIT_USUAL | TRAIT_INTEGER,
        .description = "A bit for each group that it is in, in the order of /parameters/silt/groups."},
    [FIELD_NODE] = {"node", NULL, 1, TRAIT_INTEGER,
        .description = "Its number, from 1, among the particles that links and attractors name; or 0."},
    [FIELD_SPEED_GAINED] = {"speed_gained", NULL, 0, 0, {0, 0, -1},
        .description = "The angular speed that it has gained from each orbit and spin."},
    [FIELD_CARRIED] = {"carried", NULL, 3, 0, {1, 0, -1},
        .description = "The part of the velocity that orbits give it."},
    [FIELD_EPSILON] = {"epsilon", NULL, 1, 0, {2, 1, -2},
        .description = "The grain's pair strength."},
    [FIELD_DAMPING] = {"damping", NULL, 1, 0, {0, 1, -1},
        .description = "The grain's pair damping."},
    [FIELD_VISCOSITY] = {"viscosity", NULL, 1, 0, {0, 1, -1},
        .description = "The grain's viscous coefficient at birth."},
    [FIELD_SHEAR] = {"shear", NULL, 0, 0, {1, 0, 0},
        .description = "The stretch of the friction spring against each collider."},
    [FIELD_GRIP] = {"grip", NULL, 1, TRAIT_INTEGER,
        .description = "A bit for each collider that the grain holds on to."},
    [FIELD_PHASE] = {"phase", NULL, 1, TRAIT_OUTPUT | TRAIT_USUAL | TRAIT_INTEGER,
        .description = "0 while the grain is wet, 1 once it has set, and 2 once it has eroded to dust."},
    [FIELD_BIRTH_MASS] = {"birth_mass", NULL, 1, 0, {0, 1, 0},
        .description = "The mass at birth."},
    [FIELD_PIECE] = {"piece", NULL, 1, TRAIT_OUTPUT | TRAIT_USUAL | TRAIT_INTEGER, .fallback = {-1},
        .description = "The number of the rigid piece that the grain is part of, or -1."},
    [FIELD_PIECE_GRAIN] = {"piece_grain", NULL, 1, TRAIT_INTEGER, .fallback = {-1},
        .description = "The grain's number among those of all the pieces, or -1."},
    [FIELD_FORCE] = {"force", NULL, 3, TRAIT_OUTPUT , {1, 1, -2},
        .description = "The total force, with gravity and dashpots, without drag and viscosity."},
    [FIELD_STRESS] = {"stress", NULL, 6, TRAIT_OUTPUT, {2, 1, -2},
        .description = "The grain's half of the virial of its pairs and bonds: xx, xy, xz, yy, yz, zz, with "
            "tension positive. Divide by a volume for a stress."},
    [FIELD_FRAGMENT] = {"fragment", NULL, 1, TRAIT_OUTPUT | TRAIT_USUAL | TRAIT_INTEGER,
        .description = "The least id in the grain's connected set of bonded grains, or -1 if it has no bond."},
};
// clang-format on

int field_find(const char *name, unsigned traits)
{
    for (int field = 0; field < FIELD_COUNT; field++) {
        const struct field_info *info = &FIELDS[field];
        if ((info->traits & traits) == traits &&
            (strcmp(name, info->name) == 0 || (info->alias && strcmp(name, info->alias) == 0)))
            return field;
    }
    return -1;
}

int field_names(unsigned traits, const char *names[FIELD_COUNT + 1])
{
    int count = 0;
    for (int field = 0; field < FIELD_COUNT; field++)
        if ((FIELDS[field].traits & traits) == traits)
            names[count++] = FIELDS[field].name;
    names[count] = NULL;
    return count;
}

bool bounds_hold(struct bounds bounds, double value)
{
    switch (bounds.kind) {
    case BOUNDS_ABOVE:
        return value > bounds.low;
    case BOUNDS_AT_LEAST:
        return value >= bounds.low;
    case BOUNDS_BETWEEN:
        return value >= bounds.low && value <= bounds.high;
    default:
        return true;
    }
}

struct bounds_text bounds_describe(struct bounds bounds)
{
    struct bounds_text text = {""};
    const struct number_text low = number_format(bounds.low);
    if (bounds.kind == BOUNDS_ABOVE)
        snprintf(text.words, sizeof text.words, " above %.24s", low.digits);
    else if (bounds.kind == BOUNDS_AT_LEAST)
        snprintf(text.words, sizeof text.words, " of at least %.24s", low.digits);
    else if (bounds.kind == BOUNDS_BETWEEN)
        snprintf(text.words, sizeof text.words, " from %.24s to %.24s", low.digits,
                 number_format(bounds.high).digits);
    return text;
}
