// The view from above, as pixels of flags. It wraps both ways; an open axis has a bare margin.
#pragma once

#include <math.h>
#include <stdint.h>

#include "base/error.h"

// A mean grain diameter, in pixels. All lengths in a plan are in pixels.
#define DIAMETER 6.0
#define LEAST_WIDTH (0.5 * DIAMETER) // of a crack
#define LEAST_LENGTH (5 * DIAMETER)

// Grains are drawn this much too large, which closes the gaps that are too narrow. A gap shows once
// it holds a pixel's centre, which takes half a pixel more on average.
#define SWELLING ((LEAST_WIDTH - 0.5) / 2)
// Gaps are widened by this much into bands, which are smooth and pass over grains in the way.
#define WIDENING (1.1 * DIAMETER)

enum {
    SOLID = 1,    // under a grain, or a bond
    OUTSIDE = 2,  // beyond the layer
    GAP = 4,      // bare, within the layer, and more than a pore
    LONG_GAP = 8, // a gap that is as long as a crack
    BAND = 16,    // along a crack
    LINE = 32,    // the middle of a band
    SEEN = 64     // scratch, clear between stages
};

// Coordinates may lie beyond the plan, so that a walk over a seam is continuous.
struct pixel {
    int x;
    int y;
};

// Starts zeroed.
struct pixels {
    struct pixel *items;
    size_t count;
    size_t capacity;
};

struct plan {
    int size[2];
    double pitch[2]; // a pixel's sides, in the scene's units; they differ only to fit a period
    uint8_t *flags;
    bool failed; // memory ran out. Work goes on safely, so a caller checks once, at the end
};

// The eight neighbours, anticlockwise from +x.
static inline struct pixel pixel_step(struct pixel pixel, int direction)
{
    static const struct pixel steps[8] = {{1, 0},  {1, 1},   {0, 1},  {-1, 1},
                                          {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};
    return (struct pixel){pixel.x + steps[direction].x, pixel.y + steps[direction].y};
}

static inline int plan_wrap(int place, int size)
{
    return place >= 0 && place < size ? place : (place % size + size) % size;
}

static inline size_t plan_area(const struct plan *plan)
{
    return (size_t)plan->size[0] * (size_t)plan->size[1];
}

static inline uint8_t *plan_at(const struct plan *plan, struct pixel pixel)
{
    return &plan->flags[(size_t)plan_wrap(pixel.y, plan->size[1]) * (size_t)plan->size[0] +
                        (size_t)plan_wrap(pixel.x, plan->size[0])];
}

// The pixels whose flags, under the mask, equal the value.
struct match {
    uint8_t mask;
    uint8_t value;
};

// A connected set of matching pixels.
struct region {
    double area;
    double extent; // the longest way across
    uint8_t flags; // those that any of its pixels has
};

// Which flags of a region to flip.
typedef uint8_t region_rule(const struct region *region);

// Adds to a list, or marks the plan as failed and returns false.
bool plan_append(struct plan *plan, struct pixels *list, struct pixel pixel);
// Adds every matching pixel to a list, row by row.
void plan_list(struct plan *plan, struct match match, struct pixels *list);
size_t plan_count(const struct plan *plan, struct match match);
void plan_clear(struct plan *plan, uint8_t flags);
// Sets a flag within `radius` of every matching pixel.
void plan_grow(struct plan *plan, struct match match, double radius, uint8_t flag);
// Applies a rule to each region, connected by 4 or 8 neighbours. Returns how many it left alone.
size_t plan_sift(struct plan *plan, struct match match, int neighbors, region_rule *rule);
