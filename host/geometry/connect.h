// Connects neighbouring points or pieces into a network.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "geometry/space.h"

enum connect_mode {
    // Each point links to the nearest point of each of up to `max_connections` other pieces, within
    // `search_radius`, and not behind it as its normal faces.
    CONNECT_POINTS,
    // The same search, but a link joins the two pieces.
    CONNECT_SURFACE_POINTS,
    // Points link if d <= search_radius * (R_i + R_j), whatever their pieces, or with
    // `uniform_radius` if d <= 2 * search_radius * R_i.
    CONNECT_ADJACENT_POINTS
};

// Before any other filter, a point's candidates are the `max_search_points` others nearest to it,
// with ties to the lower index. A link is made if either end finds the other.
struct connect_rule {
    enum connect_mode mode;
    double search_radius;
    size_t max_search_points; // 0 for no limit
    size_t max_connections;   // 0 for no limit
    bool uniform_radius;
};

// In the order of their ids. Along a periodic axis, each finds the nearest copy of another.
struct connect_points {
    size_t count;
    const double *position; // three numbers each
    const double *normal;   // NULL, or a zero normal, faces every way
    const double *radius;   // for CONNECT_ADJACENT_POINTS only
    const uint32_t *piece;  // if NULL, each point is a piece
    struct space space;
};

// Starts zeroed; free `pairs`.
struct connections {
    size_t count;
    // Indices of points, or for CONNECT_SURFACE_POINTS pieces: the lower first, in order, each
    // once.
    uint32_t (*pairs)[2];
};

silt_status connect_neighbors(const struct connect_rule *rule, const struct connect_points *points,
                              struct connections *connections, silt_error *error);
