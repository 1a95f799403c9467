// What the parts of the reference share.
#pragma once

#include "geometry/near_pairs.h"
#include "model/grain.h"
#include "reference/reference.h"

// What the pair force reads of a grain, together in memory.
struct grain {
    double position[3]; // wrapped
    double radius;
    double root_epsilon;
    double root_damping;
};

// What the last evaluation found for a particle's coming step.
struct guide {
    double airresist; // with the winds
    double targetv[3];
    double shift[3];       // by orbits
    double was_carried[3]; // the velocity that they gave before
    double aim[3];         // the local axis to align, or zeros
    double axes[3][3];     // of its connections
    double shares[3];      // clamp(2λ, 0, 1) for each; zeros if it has none
    size_t hold;           // one more than the link that is its rod or pin, or 0
};

// cache.c lists the members that last from one step to the next.
struct reference {
    struct backend backend;
    const struct model *model;
    struct particles state;
    int64_t step;
    double potential_energy;
    double *kick;    // for each particle and local axis: the share of the next force still owed
    double *residue; // for each coordinate: what rounding has left out of it so far

    struct guide *guides; // NULL if the scene has no force fields or links

    struct grain *grains;
    struct near_pairs pairs;
    double *listed_at; // the positions and radii when the pairs were found
    double skin;
    int64_t rebuilds;
    struct reference_pieces *pieces; // NULL if the model has none
};

// cache.c
silt_status cache_reference(struct backend *backend, struct cache *cache, silt_error *error);

// watch.c: before a step, and in the middle of one once the list is up to date.
silt_status watch_kicks(const struct reference *reference, silt_error *error);
silt_status watch_jumps(const struct reference *reference, silt_error *error);

// neighbors.c
silt_status neighbors_start(struct reference *reference, silt_error *error);
silt_status neighbors_update(struct reference *reference, silt_error *error);

// pair.c: adds the pair forces, and returns their energy.
double pair_add_forces(struct reference *reference);

// Pushes two grains apart with `push` times their separation, which points to the first.
static inline void add_push(const struct particles *state, size_t i, size_t j, double push,
                            const double delta[3])
{
    for (int axis = 0; axis < 3; axis++) {
        particles_row(state, FIELD_FORCE, i)[axis] += push * delta[axis];
        particles_row(state, FIELD_FORCE, j)[axis] -= push * delta[axis];
    }
    for (int row = 0, part = 0; row < 3 && state->values[FIELD_STRESS]; row++) {
        for (int column = row; column < 3; column++, part++) {
            particles_row(state, FIELD_STRESS, i)[part] -= push * delta[row] * delta[column] / 2;
            particles_row(state, FIELD_STRESS, j)[part] -= push * delta[row] * delta[column] / 2;
        }
    }
}

// bonds.c
silt_status bonds_form(struct reference *reference, silt_error *error);
// Also drops the bonds that break.
void bonds_add_forces(struct reference *reference);
silt_status bonds_erode(struct reference *reference, silt_error *error);

// pieces.c
silt_status pieces_start(struct reference *reference, silt_error *error);
// Takes the forces that their grains have so far, and adds their contacts and constraints.
silt_status pieces_evaluate(struct reference *reference, double elapsed, silt_error *error);
silt_status pieces_open(struct reference *reference, silt_error *error);
void pieces_close(struct reference *reference);
silt_status pieces_copy_out(struct backend *backend, struct assembly *assembly, silt_error *error);
void pieces_total(const struct reference *reference, struct totals *totals);
void pieces_cache(struct reference *reference, struct cache *cache);
void pieces_release(struct reference *reference);

// piece_faces.c: marks the rows from `first` on that are inside a piece.
void pieces_bar_births(const struct reference *reference, size_t first, bool *blocked);

// water.c
silt_status water_soak(struct reference *reference, silt_error *error);
void water_step(struct reference *reference);

// For how long a particle moves in the step that ends `ahead` steps from now.
static inline double time_moving(const struct reference *reference, size_t i, int ahead)
{
    const double dt = reference->model->dt;
    if (*particles_get(&reference->state, FIELD_STOPPED, i) != 0)
        return 0;
    return reference->state.values[FIELD_AGE]
               ? fmin(fmax(*particles_row(&reference->state, FIELD_AGE, i) + ahead * dt, 0), dt)
               : dt;
}

// These work on the rows from `first` on. `stepped` says whether a step has just been taken.
// contact.c
void contact_add_forces(struct reference *reference, size_t first, bool stepped);
// fields.c. `rows` has each node's row, or SIZE_MAX.
void fields_evaluate(struct reference *reference, const size_t *rows, size_t first, bool stepped);
bool fields_reach(const struct reference *reference, const struct force *force,
                  const struct pose *region, size_t i);

// links.c
// Allocates those rows.
size_t *links_find_rows(const struct reference *reference);
void links_add_forces(struct reference *reference, const size_t *rows);
void links_find_frames(struct reference *reference, const size_t *rows);
// From a link's point to a particle.
void links_arm(const struct reference *reference, const struct link_law *law, size_t i,
               double arm[3]);

// guide.c. Each takes the length of the step.
void guide_before_opening(const struct reference *reference, size_t i, double h);
void guide_after_opening(const struct reference *reference, size_t i, double h, double move[3]);
void guide_closing(const struct reference *reference, size_t i, double h);

// Follows an orientation with a turn about a unit axis.
void turn_orientation(double orient[4], const double axis[3], double angle);

// lives.c
// Sizes the arrays beside the state for its rows, and zeroes those from `first` on.
silt_status lives_make_room(struct reference *reference, size_t first, silt_error *error);
silt_status lives_give_birth(struct reference *reference, silt_error *error);
// Marks in `blocked` the rows from `first` on that have no room.
void lives_find_blocked(const struct reference *reference, size_t first, bool *blocked);
silt_status lives_reap(struct reference *reference, bool *blocked, silt_error *error);

// drag.c
// The law du/dt = -a u - b |u| u for one particle, with u = v - wind in its local axes.
struct drag {
    double wind[3];
    double axes[3][3];
    bool per_axis;
    double together[3][3]; // 1 where two axes are solved as one
    double a[3];
    double b[3];
};

struct drag drag_of(const struct reference *reference, size_t i);
void drag_to_local(const struct drag *drag, const double world[3], double local[3]);
void drag_to_world(const struct drag *drag, const double local[3], double world[3]);
// |v| as the law takes it on one axis.
double drag_size(const struct drag *drag, const double local[3], int axis);

// Over a step h from a velocity u under a steady acceleration g, the new velocity is
// decay u + phi1 g, and the move is coast u + phi2 g.
struct solution {
    double decay;
    double phi1;
    double phi2;
    double coast;
};

struct solution drag_solve(double a, double b, double speed, double pull, double h);

// motion.c
silt_status motion_evaluate(struct reference *reference, bool stepped, silt_error *error);
// The forces on newborn rows, which have no pairs or links yet.
silt_status motion_evaluate_newborn(struct reference *reference, size_t first, silt_error *error);
silt_status motion_step(struct reference *reference, silt_error *error);
silt_status motion_check(const struct reference *reference, silt_error *error);
