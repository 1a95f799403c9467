// Spheres while they are being packed: in the shape's own frame, in order of place, and in bundles
// of eight. Lengths are in largest radii, unless they are the shape's.
#pragma once

#include <stdatomic.h>

#include "base/error.h"
#include "base/lanes.h"
#include "geometry/shape.h"

enum {
    SQUAD = 256 // bundles, which a thread takes at a time
};

// A coordinate is a whole number of its axis's units from the shape's centre, so separations are
// exact however large the shape. A period is 2^32 units, and wraps as the numbers do.
union site {
    struct {
        int32_t at[3];
        float radius; // NaN past the last sphere, where every comparison then fails
    };
    four_words whole;
};

struct bundle {
    floats velocity[3];
    floats drift[3]; // since the neighbours were listed
    words row;       // the caller's number for each sphere
    uint32_t end;    // of its neighbours, in its squad's list
    uint8_t coastal; // a bit for each sphere that is near a curved face
    uint8_t vigil;   // the rounds until it falls asleep
};

struct squad {
    words *list; // twice the index of a neighbour for each lane, or of the site past the last
    size_t capacity;
    bool starved;
    // As of the last round.
    uint32_t overlapping; // spheres
    uint32_t straining;   // spheres that have used up their skins
    bool strayed;         // whether any has been past that, since the list was made
};

// The settings of a round.
struct pace {
    float push;     // the share of an overlap that is undone
    float momentum; // the share of its velocity that a sphere keeps
    float leash;    // how far it may drift, in skins
    int halo;       // the cells round an overlap that it wakes; 0 keeps all awake
    bool drowsy;    // whether those that were not woken in the last round may sleep
};

struct crowd {
    struct shape shape; // about the origin, along the axes
    double length;      // the largest radius, in the shape's lengths
    double unit[3];     // in the shape's lengths
    floats step[3];     // the same, in largest radii
    floats per_step[3];
    bool wraps[3];
    float mean_radius;
    float skin; // round each sphere, in the list
    struct pace pace;

    size_t count;
    size_t bundle_count;
    size_t squad_count;
    union site *sites;
    union site *next_sites;
    struct bundle *bundles;
    struct bundle *next_bundles;
    atomic_bool *woken; // for each bundle
    atomic_bool *next_woken;
    struct squad *squads;

    int axes[3]; // of the grid. Rows of fine cells run along the first
    uint32_t cells[3];
    uint32_t cells_in_range; // along a row
    uint32_t *cell_starts;
    uint32_t *keys;
    uint32_t *order;
};

static inline size_t squad_end(const struct crowd *crowd, size_t squad)
{
    return (squad + 1) * SQUAD < crowd->bundle_count ? (squad + 1) * SQUAD : crowd->bundle_count;
}

INLINED void bundle_read(const union site *sites, size_t bundle, words own[4])
{
    lanes_gather(sites + bundle * LANES, (const uint32_t[]){0, 2, 4, 6, 8, 10, 12, 14}, own);
}

static inline void site_point(const struct crowd *crowd, const union site *site, double point[3])
{
    for (int axis = 0; axis < 3; axis++)
        point[axis] = site->at[axis] * crowd->unit[axis];
}

// It rounds toward the centre, which keeps a point inside.
static inline void site_place(const struct crowd *crowd, const double point[3], union site *site)
{
    for (int axis = 0; axis < 3; axis++) {
        const double limit = crowd->wraps[axis] ? 0x1p40 : 0x1p30 - 1;
        const double units = point[axis] / crowd->unit[axis];
        site->at[axis] =
            (int32_t)(uint32_t)(int64_t)(units > -limit ? (units < limit ? units : limit) : -limit);
    }
}

// crowd_list.c: sorts the spheres by cell, and lists for each all that are within their two skins.
silt_status crowd_list(struct crowd *crowd, silt_error *error);
// Sets `next_woken` for the spheres in a sphere's halo.
void crowd_wake(const struct crowd *crowd, size_t sphere);

// crowd_push.c
void crowd_confine(const struct crowd *crowd, uint32_t row, union site *site);
// Finds the spheres that could reach a curved face before the next list.
void crowd_find_coast(struct crowd *crowd);
// Counts the overlaps among `sites`, and moves the spheres to `next_sites`.
void crowd_push(struct crowd *crowd);
