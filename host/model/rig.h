// The rig: what is constant about rigid pieces and their constraints, in the scene's units.
// model/assembly.h holds what changes.
#pragma once

#include "common/piece_kinds.h"
#include "geometry/mesh.h"
#include "geometry/rigid.h"
#include "model/track.h"

// Copies share one. Its origin is its centre of mass.
struct piece_shape {
    struct mesh mesh;   // closed and wound outward; empty for a fragment, which is its grains
    size_t first_grain; // a fragment's grains, among the rig's
    size_t grain_count;
};

// One of the grains by which a piece touches things, at the scale that the piece starts with.
struct piece_grain {
    double place[3]; // from the piece's centre of mass, along its own axes
    double radius;
    double mass; // its share of the piece's
};

// The keyframes of a joint, or of all the pieces from one entry of the scene.
struct path {
    int parent; // an earlier path, or -1
    struct track position;
    struct track rotate; // degrees about x, then y, then z
    struct track scale;
    struct track stretch;
};

struct piece {
    const char *name;
    uint32_t shape;
    int species;
    struct matrix matrix; // from its shape's axes to its own, as it starts
    double mass;          // as it starts, like `spread`
    struct matrix spread; // Σ m x xᵀ about its centre, along its own axes
    double largest_scale; // that it ever has, over the first
    size_t first_grain;
    size_t grain_count;
    size_t first_patch; // for its first grain, counting from 1; 0 if all its grains are round
    int harvest;        // that made it, if the model's rig lacks it

    bool porous;   // loose particles meet only its lining
    uint32_t kin;  // the same for the cells of one copy, if their size changes; else 0
    int path;      // -1 if it is active from the start, and keeps its size
    double active; // the time until which it follows the path; may be infinite
    // On the path, its centre is at base + turn(scale ∘ lever), in the path's own frame.
    double base[3];
    double lever[3];
    double turn[4];
};

// What a constraint does, until it breaks.
struct constraint_law {
    enum constraint_kind kind;
    enum holding holding;
    int condof;
    double condir[3]; // of unit length, in the world at the start. It turns with the second anchor
    double rest;      // the distance to hold, or -1 for as it starts
    double stiffness;
    double damping;
    double angular_stiffness;
    double angular_damping;
    double limits[READING_COUNT]; // infinite for never
    double half_life;
    double propagation;
    int rounds;
    int next; // the law that takes over, or -1
};

struct constraint_anchor {
    enum anchor_kind kind;
    int index;        // of the piece or the joint, or the particle's id; -1 for the world
    int tie;          // a particle's number among those that are tied
    double offset[3]; // along the piece's or the joint's own axes; for the world, the point
    double start[4];  // the orientation that it starts with
};

struct constraint {
    struct constraint_anchor anchors[2];
    double gap[3];   // to the first anchor from the second, at the start
    int law;         // the first
    double laps[3];  // the periods by which the second anchor is shifted, to be beside the first
    double pace;     // the most that it draws them toward its `rest` in a step, if it is hard
    double patience; // the hard steps over which it then averages its load
};

// The arrays are borrowed.
struct rig {
    const struct piece_shape *shapes;
    size_t shape_count;
    const struct piece *pieces;
    size_t piece_count;
    const struct piece_grain *grains;
    size_t grain_count;
    const struct path *paths; // the joints come first
    size_t path_count;
    size_t joint_count;
    const struct constraint_law *laws;
    size_t law_count;
    const struct constraint *constraints;
    size_t constraint_count;
    size_t tie_count;            // the particles that anchors are on
    int rounds;                  // the most that any glue has, and at least 1
    const struct patch *patches; // copies share them
    size_t patch_count;
    double period[3]; // of space
    bool walked;      // some glue crosses a periodic face, or holds what changes size
};

// NULL if the grain, which is numbered in the rig, is round.
static inline const struct patch *rig_patch(const struct rig *rig, size_t p, size_t grain)
{
    const struct piece *piece = &rig->pieces[p];
    const size_t k = piece->first_patch + grain - piece->first_grain - 1;
    return piece->first_patch && rig->patches[k].faces ? &rig->patches[k] : NULL;
}

// Whether both of a constraint's anchors are on cells that change size together.
static inline bool constraint_joins_kin(const struct rig *rig, const struct constraint *constraint)
{
    uint32_t kin[2] = {0, 0};
    for (int end = 0; end < 2; end++) {
        const struct constraint_anchor *anchor = &constraint->anchors[end];
        if (anchor->kind == ANCHOR_OFFSET || anchor->kind == ANCHOR_POINT)
            kin[end] = rig->pieces[anchor->index].kin;
    }
    return kin[0] && kin[0] == kin[1];
}

// The distance that a constraint holds, or -1 if it holds the anchors as they started.
static inline double constraint_rest(const double gap[3], const struct constraint_law *law)
{
    return law->rest < 0 && law->holding == HOLDING_POSITION && law->condof == 3
               ? vector_length(gap)
               : law->rest;
}
