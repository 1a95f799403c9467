// From positions to cells, and from cells to buckets.
//
// Searches use 32-bit "spots": positions within a window that wraps. Along a periodic axis the
// window is the period. Along an open one it is twice the bounding box, so no two grains alias.
//
// A row of cells along x takes a run of buckets. If all rows fit the level's table they lie in
// order. If not, sheets of rows are hashed over it, so memory follows the number of grains and
// not their spread. Rows may then share buckets, and a search checks each candidate's row.
#pragma once

#include "common/state.h"

// The bounding box is kept in units of 2^BOUNDS_SHIFT quanta.
#define BOUNDS_SHIFT 28

// Cells are this much shorter along x, where a longer run costs no more lookups.
#define X_REFINEMENT 4

// Rows are numbered in 32 bits. Those of one search differ if it is narrower than this, and if no
// period along y or z has more cells.
#define MOST_ROWS_ACROSS 0xffff

INLINE bool rebuilding(global const struct control *control)
{
    return control->stale && !control->full && !control->admitting && control->lost == ABSENT;
}

INLINE long coordinate(constant struct constants *c, global uint *state, uint i, int axis)
{
    return (long)((ulong)FIELD(FIELD_POSITION, TILE_PLANES + axis)[i] << 32 |
                  FIELD(FIELD_POSITION, axis)[i]);
}

INLINE uint spot_of(constant struct constants *c, global const struct control *control,
                    global uint *state, uint i, int axis)
{
    const long start = (long)control->window_start[axis] * (1L << BOUNDS_SHIFT);
    return (uint)((coordinate(c, state, i, axis) - start) >> control->window_shift[axis]);
}

INLINE uint cell_of(global const struct grid *grid, uint spot, int axis)
{
    return (uint)((ulong)spot * grid->cells[axis] >> 32);
}

INLINE uint row_of(global const struct grid *grid, uint y, uint z)
{
    return y + z * grid->rows_per_layer;
}

INLINE uint first_bucket_of(constant struct level *level, global const struct grid *grid, uint row)
{
    const uint room = level->bucket_count - grid->row_buckets;
    const uint sheet = row >> grid->sheet_bits;
    const uint start = (uint)((ulong)(sheet * 0x9e3779b9U) * room >> 32) +
                       (row - (sheet << grid->sheet_bits)) * grid->row_buckets;
    return level->first_bucket + (start < room ? start : start - room);
}

INLINE uint level_of_slot(constant struct constants *c, uint i)
{
    uint level = 0;
    while (level + 1 < c->level_count && i >= c->levels[level + 1].first_slot)
        level++;
    return level;
}

// The distance within which a pair is listed, from the sum of its radii.
#define LIST_RANGE(radii) (c->list_range * (radii) + (c->skin + control->margin))

INLINE void plan_window(constant struct constants *c, global struct control *control, uint span[3])
{
    float squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        const bool periodic = c->period_bits[axis] >= 0;
        const uint extent = (uint)control->highest[axis] - (uint)control->lowest[axis] + 1;
        const uint shift =
            periodic ? c->period_bits[axis] : max(32 - (int)clz(extent) + BOUNDS_SHIFT - 31, 0);
        span[axis] = periodic ? UINT_MAX : (uint)((ulong)extent << BOUNDS_SHIFT >> shift);
        control->window_start[axis] = periodic ? 0 : control->lowest[axis];
        control->window_shift[axis] = shift;
        control->window_quantum[axis] = c->quantum[axis] * (float)(1U << shift);
        squared += control->window_quantum[axis] * control->window_quantum[axis];
        control->lowest[axis] = INT_MAX;
        control->highest[axis] = INT_MIN;
    }
    // The second term covers the rounding of a distance to float.
    control->margin = sqrt(squared) + 1e-5f * c->list_range * c->levels[0].largest_radius;
}

INLINE void plan_grid(constant struct constants *c, global const struct control *control,
                      constant struct level *level, const uint span[3], global struct grid *grid)
{
    const uint longest_row = level->bucket_count / 4;
    for (int axis = 0; axis < 3; axis++) {
        const float window = control->window_quantum[axis] * 0x1p32f;
        const float size = LIST_RANGE(2 * level->largest_radius) / (axis ? 1 : X_REFINEMENT);
        uint cells = (uint)clamp(window / (1.001f * size), 1.0f, 0x1p30f);
        // A row too long for the table folds onto itself, and the folds must meet at the seam.
        if (axis == 0 && c->period_bits[0] >= 0 && cells > longest_row)
            cells -= cells % longest_row;
        if (axis > 0 && c->period_bits[axis] >= 0)
            cells = min(cells, (uint)MOST_ROWS_ACROSS);
        grid->cells[axis] = cells;
        grid->used[axis] = cell_of(grid, span[axis], axis) + 1;
        grid->cell_size[axis] = window / (float)cells;
        grid->cells_per_length[axis] = (float)cells / window;
    }
    grid->row_buckets = min(grid->used[0], longest_row);
    grid->rows_per_layer = min(grid->used[1], (uint)MOST_ROWS_ACROSS);
    const uint rows_that_fit = level->bucket_count / grid->row_buckets - 1;
    const bool all_fit = (ulong)grid->used[1] * grid->used[2] <= rows_that_fit;
    grid->sheet_bits = all_fit ? 31 : 31 - clz(rows_that_fit);
}
