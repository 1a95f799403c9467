// Thins the bands without changing how they connect, then prunes what is too short to be a crack.
#include "analysis/skeleton.h"

#include <stdlib.h>

#include "analysis/line.h"

// A dead end must be this many times as long as it is wide, or it is a hole.
static const double SLENDER = 2;
// A line with no fork that opens to the outside must be this many times as long as its mouth is
// wide, or it is a bay in the outline.
static const double SLENDER_BAY = 3;

// Whether a pixel is no tip, and can go without joining or parting anything: its connectivity
// number (Yokoi's) is 1. The outside holds on to the lines that reach it.
static bool is_spare(const struct plan *plan, struct pixel pixel)
{
    bool bare[8];
    int neighbors = 0, connectivity = 0;
    for (int k = 0; k < 8; k++) {
        bare[k] = !(*plan_at(plan, pixel_step(pixel, k)) & (LINE | OUTSIDE));
        neighbors += !bare[k];
    }
    for (int k = 0; k < 8; k += 2)
        connectivity += bare[k] && !(bare[k + 1] && bare[(k + 2) % 8]);
    return connectivity == 1 && neighbors > 1;
}

// Takes one layer off the side that faces a direction. Returns whether any pixel went.
static bool peel(struct plan *plan, struct pixels *line, int direction)
{
    for (size_t i = 0; i < line->count; i++)
        if (!(*plan_at(plan, pixel_step(line->items[i], direction)) & (LINE | OUTSIDE)) &&
            is_spare(plan, line->items[i]))
            *plan_at(plan, line->items[i]) |= SEEN;
    // Those of one side can all go at once (Rosenfeld, 1975).
    const size_t before = line->count;
    line->count = 0;
    for (size_t i = 0; i < before; i++) {
        uint8_t *flags = plan_at(plan, line->items[i]);
        if (*flags & SEEN)
            *flags &= (uint8_t) ~(SEEN | LINE);
        else
            line->items[line->count++] = line->items[i];
    }
    return line->count < before;
}

static void thin(struct plan *plan, struct pixels *line)
{
    static const int sides[4] = {0, 4, 2, 6};
    for (bool changed = true; changed;) {
        changed = false;
        for (int side = 0; side < 4; side++)
            changed |= peel(plan, line, sides[side]);
    }
}

// For a path that starts at a tip or a mouth, the length that it needs to be a crack.
static double length_needed(const struct plan *plan, const struct pixels *path)
{
    const struct pixel ends[2] = {path->items[0], path->items[path->count - 1]};
    const double width = 2 * line_clearance(plan, path->items[path->count / 2]);
    double needed = fmax(LEAST_LENGTH, SLENDER * width);
    if (line_degree(plan, ends[1]) > 1 && !line_is_mouth(plan, ends[1]))
        return line_is_tip(plan, ends[0]) ? needed + line_clearance(plan, ends[1]) : 0;
    for (int end = 0; end < 2; end++)
        if (line_is_mouth(plan, ends[end]))
            needed = fmax(needed, SLENDER_BAY * 2 * line_clearance(plan, ends[end]));
    return needed;
}

// Removes the dead ends that have less than a share of the length that they need.
static bool prune(struct plan *plan, const struct pixels *line, double share, struct pixels *path)
{
    bool changed = false;
    for (size_t i = 0; i < line->count; i++) {
        const struct pixel start = line->items[i];
        if (!(*plan_at(plan, start) & LINE))
            continue;
        const int degree = line_degree(plan, start);
        if (degree == 0)
            *plan_at(plan, start) &= (uint8_t)~LINE;
        if (degree != 1 ||
            line_follow(plan, start, line_first(line_links(plan, start)), path) < 0 ||
            line_length(plan, path) >= share * length_needed(plan, path))
            continue;
        for (size_t k = 0; k + 1 < path->count; k++)
            *plan_at(plan, path->items[k]) &= (uint8_t)~LINE;
        changed = true;
    }
    return changed;
}

void skeleton_find(struct plan *plan)
{
    struct pixels line = {0}, path = {0};
    plan_list(plan, (struct match){BAND | OUTSIDE, BAND}, &line);
    for (size_t i = 0; i < line.count; i++)
        *plan_at(plan, line.items[i]) |= LINE;
    thin(plan, &line);
    // The shortest go first, so that a spur near a crack's tip does not take the tip with it.
    for (int fifths = 1; fifths <= 5; fifths++)
        while (prune(plan, &line, fifths / 5.0, &path))
            continue;
    free(line.items);
    free(path.items);
}
