// What rays can hit in one frame: grains or their surface, pieces, links and colliders. All is in
// the subject's units (see camera_localize).
#pragma once

#include "render/camera.h"
#include "render/strokes.h"
#include "surface/surface.h"

// All is borrowed, for as long as the world lasts.
struct contents {
    const struct snapshot *snapshot;
    const struct paint *paints;    // one for each grain
    const struct surface *surface; // NULL to draw spheres
    const double *ellipsoids;      // their proportions; NULL to draw spheres
    const struct stored_pieces *pieces;
    const struct paint *piece_paints;
    const struct list *strokes; // of struct stroke_set
    bool shrunk;                // grains and pieces are, to show the links among them
    bool colliders;
};

struct hit {
    double distance;
    double point[3];  // just off the surface, for rays that go on from it
    double normal[3]; // for shading
    double facing[3]; // the true normal, on the ray's side
    struct paint paint;
    bool on_plane;
};

struct world;

// Free the world even if this fails.
silt_status world_create(const struct contents *contents, const struct camera *camera,
                         struct world **created, silt_error *error);
void world_free(struct world *world);

// What a ray from the camera meets first. Directions are unit vectors.
bool world_trace(const struct world *world, const double origin[3], const double direction[3],
                 struct hit *hit);
// Whether anything but a plane lies within `reach`. Planes have no end, and would shade all.
bool world_blocks(const struct world *world, const double origin[3], const double direction[3],
                  double reach);
// The distance to the nearest plane that is drawn, or infinity.
double world_plane_distance(const struct world *world, const double origin[3],
                            const double direction[3]);
// Whether a point is under a floor that the camera sees edge on.
bool world_buries(const struct world *world, const double point[3]);
