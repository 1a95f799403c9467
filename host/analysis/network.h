// The cracks as a graph drawn in the plane.
#pragma once

#include "analysis/plan.h"

// Two arms run straight through a junction if the angle between them is more than this: halfway
// from a Y's 120 degrees to a T's 180.
#define STRAIGHT (150 * M_PI / 180)

// A mouth, a tip or a fork. Its arms are consecutive, and anticlockwise.
struct node {
    struct pixel place;
    size_t first_arm;
    int degree;
    bool mouth;
};

// A stretch of crack from one node to the next. Its twin is the same stretch the other way.
struct arm {
    size_t node;
    size_t twin;
    struct pixel shift; // from start to end
    double area;        // swept as seen from its start, anticlockwise
    double heading;
    bool inner; // so short that the forks at its ends are one junction
};

struct network {
    struct node *nodes;
    size_t node_count;
    struct arm *arms;
    size_t arm_count;
    double length; // of all cracks, in pixels
};

// Fills a zeroed network from LINE. It is whole unless the plan has failed. Free it either way.
void network_trace(struct plan *plan, struct network *network);
void network_free(struct network *network);

// Anticlockwise from one heading to another, in [0, 2π].
static inline double network_angle(double from, double to)
{
    return to - from + (to < from ? 2 * M_PI : 0);
}
