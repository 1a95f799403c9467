// Walks along the lines of a plan, and measures them.
#pragma once

#include "analysis/plan.h"

// A bit for each direction in which the line goes on from a pixel.
unsigned line_links(const struct plan *plan, struct pixel pixel);
int line_degree(const struct plan *plan, struct pixel pixel);
// Whether a crack opens to the outside here.
bool line_is_mouth(const struct plan *plan, struct pixel pixel);
// Whether it ends here within the layer.
bool line_is_tip(const struct plan *plan, struct pixel pixel);
// A mouth, a tip or a fork.
bool line_is_node(const struct plan *plan, struct pixel pixel);

// The lowest direction among some links.
int line_first(unsigned links);
// Replaces `path` with the pixels from `start` to the next node, or round to `start`. Returns the
// direction that leads back from there, or -1 if memory ran out.
int line_follow(struct plan *plan, struct pixel start, int direction, struct pixels *path);

// The crack's length along a path, out to the ends of the gap at any tips.
double line_length(const struct plan *plan, const struct pixels *path);
// Half of the crack's width.
double line_clearance(const struct plan *plan, struct pixel pixel);
// The direction in which a path leaves a junction, in radians from +x.
double line_heading(const struct plan *plan, const struct pixels *path);
