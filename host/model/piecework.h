// The model's rigid pieces: the rig that a run starts with, how pieces touch, and how keyframes
// and scale act on them.
#pragma once

#include "model/obstacle.h"
#include "model/particles.h"

// Fragments of set mud that become pieces during the run.
struct harvest {
    const char *name;
    double at;
    int species; // that they take
    size_t least_grains;
    bool porous;
};

struct piecework {
    struct rig rig;
    const struct harvest *harvests;
    size_t harvest_count;
    struct contact contacts[MOST_MATERIALS]; // against other pieces
    double resting_speed;                    // a slower contact adds nothing to `impact`
    double least_hard_step;                  // see pieces_hard_step
    bool paired;                             // something has a pair force
    bool alone;                              // every particle is a piece's grain
    bool faced;                              // some particle is finer than a piece's sieve
    double coarsest_sieve;
    double rebound_speed; // the most that a face gives a particle
    bool growing;
    bool glued;
};

// The step that hard constraints are made for. At a far shorter one than they need they would be so
// stiff that their force was all rounding.
static inline double pieces_hard_step(const struct piecework *pieces, double dt)
{
    return fmax(dt, pieces->least_hard_step);
}

// Whether its grains are its true shape.
static inline bool piece_is_balls(const struct rig *rig, size_t p)
{
    const struct piece *piece = &rig->pieces[p];
    return rig->shapes[piece->shape].grain_count ||
           (piece->grain_count == 1 && !piece->first_patch);
}

// A particle whose grain_fineness is below this would pass its lining, so it meets its true faces.
static inline double piece_sieve(const struct rig *rig, size_t p)
{
    const struct piece *piece = &rig->pieces[p];
    if (piece->porous)
        return -INFINITY;
    return piece_is_balls(rig, p)
               ? 0
               : rig->grains[piece->first_grain].radius * fmax(piece->largest_scale, 1) / 2;
}

// The last step at or before a piece's time, so that it leaves its path at full speed.
static inline double piece_active_step(const struct piece *piece, double dt)
{
    return floor(piece->active / dt * (1 + 1e-12));
}

// Its rates are the means over the step before, or at step 0 over the one after.
struct path_pose {
    double position[3];
    double orient[4];
    double scale[3]; // over that at time 0
    double velocity[3];
    double spin[3];
    double growth[3];
};

void path_scale_at(const struct path *path, double time, double scale[3]);
// With a `dt` of 0, the rates are 0.
struct path_pose path_pose_at(const struct rig *rig, int path, double time, double dt);
bool rig_has_keyframes(const struct rig *rig);
// Puts a piece where its path has it. A joint is a piece of NULL.
void piece_follow(const struct piece *piece, const struct path_pose *pose,
                  struct piece_state *state);
void piece_rescale(const struct piece *piece, const double scale[3], struct piece_state *state);
// Along its own axes.
struct matrix piece_inertia(const struct piece *piece, const struct piece_state *state);
// A bound on its acceleration by a unit force at the end of an arm along its own axes, or with none
// by a unit torque.
double piece_yielding(const struct piece *piece, const struct piece_state *state,
                      const double *arm);
// From the centre, in the world's axes, to a point that was at `offset` along the piece's own.
void piece_arm(const struct piece_state *state, const double offset[3], double arm[3]);
// Of the point at the end of an arm, which a change of size moves too.
void piece_velocity_at(const struct piece_state *state, const double arm[3], double velocity[3]);

// Gives the pieces' grains their positions, velocities, sizes and masses.
void pieces_place_grains(const struct assembly *assembly, const struct particles *particles);
// Adds the kinetic energy and the momentum.
void pieces_add_totals(const struct assembly *assembly, double *energy, double momentum[3]);

static inline double piece_harvest_step(const struct harvest *harvest, double dt)
{
    return fmin(ceil(harvest->at / dt * (1 - 1e-12)), 0x1p60);
}

static inline bool grain_is_of_piece(const struct particles *particles, size_t i)
{
    return *particles_get(particles, FIELD_PIECE, i) >= 0;
}

// Its share of its piece's mass, or 1 for any other particle. A field does to it that share of what
// it would to a particle as heavy as the piece.
static inline double grain_piece_share(const struct particles *particles, size_t i)
{
    if (!grain_is_of_piece(particles, i))
        return 1;
    const struct rig *rig = &particles->assembly.rig;
    return rig->grains[(size_t)*particles_row(particles, FIELD_PIECE_GRAIN, i)].mass /
           rig->pieces[(size_t)*particles_row(particles, FIELD_PIECE, i)].mass;
}

// Which of the rig's ties a particle is, or -1.
static inline int grain_tie(const struct particles *particles, size_t i)
{
    const double mark = *particles_get(particles, FIELD_PIECE_GRAIN, i);
    return mark < -1 ? TIE_OF_GRAIN((int)mark) : -1;
}
