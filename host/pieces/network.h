// What naming anchors and connecting neighbours share, while the constraints are added.
#pragma once

#include "pieces/internal.h"

struct network {
    struct workshop *workshop;
    const struct piece *pieces;
    const struct piece_state *states;
    struct named *names; // in order
    struct list *across; // what `connect` finds across periodic faces, which is numbered last
};

// Its place in the world at the start, as an anchor is found.
struct found {
    struct constraint_anchor anchor;
    double point[3];
};

// Whether a name is the first `length` bytes of a word, or those and a slash and more.
bool network_is_within(const char *name, const char *word, size_t length);
silt_status network_refuse_piece(const struct network *network, const tree *node, const char *name,
                                 silt_error *error);
// At one of its grains, numbered in the rig, or for SIZE_MAX at its centre.
struct found network_on_piece(const struct network *network, size_t p, size_t grain);
// The periods from one point to the copy of it that is nearest to another.
void network_laps_between(const struct network *network, const double to[3], const double from[3],
                          double laps[3]);
void network_add(const struct network *network, const struct found ends[2], const double laps[3],
                 int law, struct list *constraints);

// neighbors.c
silt_status network_connect(const struct network *network, struct connect_keys *keys, int law,
                            silt_error *error);
