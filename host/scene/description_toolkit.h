// The keys of force fields and links, as C values. description.h gives the conventions.
#pragma once

#include "model/toolkit.h"
#include "scene/description.h"

struct parameter_keys {
    const tree *node;
    struct track track;
    int width;
};

struct force_keys {
    const tree *node;
    int type;
    const tree *group;
    struct collider region;
    double at;
    double duration;
    int ignore_mass;
    struct track knobs[KNOB_COUNT];
    struct items positions;
    const tree *sources;
    struct collider shape;
    double octaves;
    const char *code;
    struct items parameters;
};

enum link_type {
    LINKS_SPRING,
    LINKS_ROD,
    LINKS_PIN,
    LINKS_FILE,
    LINKS_NEIGHBORS
};

struct link_keys {
    const tree *node;
    int type;
    struct items particles;
    const tree *group;
    double emitter;
    struct track point;
    struct spring_keys spring;
    char *path;
    int mode;
    double search_radius;
    double max_search_points;
    double max_connections;
    int uniform_radius;
};
