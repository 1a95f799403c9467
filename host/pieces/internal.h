// What the stages that make pieces share.
#pragma once

#include "base/list.h"
#include "geometry/lining.h"
#include "model/bodies.h"
#include "model/harvested.h"
#include "pieces/pieces.h"
#include "scene/description_pieces.h"
#include "scene/stages.h"

// One of the rigid parts that an entry's shape falls into, in the shape's own units.
struct part {
    uint32_t shape;
    double centroid[3];
    double mass;
    struct matrix spread;
    double area;
    double ball; // the radius, if it is a whole sphere
};

// Where a piece came from, until it has its grains.
struct provenance_of_piece {
    size_t entry;
    size_t part;
    const tree *node;
    double slimming; // the radius that its grains are spaced for, over the one that they have
};

// What a carrier must bear, which sizes its contacts and the time step.
struct burden {
    double hitting; // the mass behind its contacts
    double joined;  // of all the pieces that constraints join it to
    double glued;   // of the body that has its number
    double pieces;  // in that body
    double reach;
    double low[3]; // the bounds of the centres of all that is joined, at the first of them
    double high[3];
    double moment;    // the most that their mass can have about one of them
    double springing; // the sums over its springs: a squared frequency, and a rate
    double damping;
    double modulus; // that it needs for itself
};

// The steps per unit time that an entry's contacts need.
struct entry_rate {
    size_t entry;
    double rate;
};

#define ITEMS(list, type) ((type *)(list).items)

struct workshop {
    struct description *scene;
    struct plan *plan;
    struct list parts;
    struct list shapes;
    struct list pieces;
    struct list states;
    struct list origins; // of struct provenance_of_piece
    struct list grains;
    struct list normals; // three doubles for each grain, along its piece's axes
    struct list patches;
    struct list paths;
    struct list harvests;
    struct list laws;
    struct list constraints;
    size_t tie_count;
    struct burden *burdens;
    double modulus; // that silt chooses: the largest that any piece needs
    struct entry_rate fastest;
    struct entry_rate slowest; // of those that need any
};

static inline struct piece_keys *workshop_entry(const struct workshop *workshop, size_t entry)
{
    return (struct piece_keys *)workshop->scene->pieces.items + entry;
}

// parts.c: adds an entry's shapes and parts.
silt_status parts_make(struct workshop *workshop, size_t entry, silt_error *error);

// copies.c: adds the pieces of an entry whose parts start at `first_part`.
silt_status copies_place(struct workshop *workshop, size_t entry, size_t first_part,
                         silt_error *error);
silt_status copies_add_joints(struct workshop *workshop, silt_error *error);
// What an entry does to its shape at the start, before any copy's own transform.
struct matrix copies_entry_matrix(const struct piece_keys *keys);

// grains.c: lines every piece.
silt_status grains_line_pieces(struct workshop *workshop, silt_error *error);

// The mean radius of the grains that will have a pair force, or infinity.
double grains_mud_radius(const struct workshop *workshop);

// patches.c: fills in one for each grain.
silt_status patches_find(const struct mesh *mesh, const struct lining *lining,
                         struct patch *patches, silt_error *error);

// fragments.c
// Those with at least so many grains, in order of their first rows.
struct fragments {
    size_t count;
    size_t *first; // among the rows, with one more at the end
    uint32_t *rows;
    size_t endless; // how many are left out because they close round a periodic box
};

// It moves their grains by whole periods, so that each is in one part. Free its arrays even if this
// fails.
silt_status fragments_find(const struct particles *particles, const struct space *space,
                           size_t least, struct fragments *fragments, silt_error *error);
// Shrinks the grains that overlap another fragment's. Soft mud bears that, but hard pieces would
// leap apart.
silt_status fragments_trim(const struct particles *particles, const struct space *space,
                           const struct fragments *fragments, silt_error *error);
// Adds a fragment's grains, about their centre of mass, to a list of struct piece_grain.
void fragments_list_grains(const struct particles *particles, const struct fragments *fragments,
                           size_t index, double centre[3], struct list *grains);

// laws.c: adds a law for each entry of the constraints.
silt_status laws_compile(struct workshop *workshop, silt_error *error);
// Adds a law if a constraint has overrides, and sets `law`, which is its entry's, to that one.
silt_status laws_override(struct workshop *workshop, const struct constraint_keys *entry,
                          const struct pairing_keys *pairing, int *law, silt_error *error);

// network.c: checks the pieces' names, and adds the constraints.
silt_status network_compile(struct workshop *workshop, silt_error *error);

// surfaces.c: restates each material's `restitution` as a damping ratio.
void pieces_convert_restitution(struct description *scene);

// Contacts are sized for a piece at its largest, and softened while it is smaller.
static inline double piece_full_scale(const struct piece *piece)
{
    return fmax(piece->largest_scale, 1);
}

// burdens.c
silt_status pieces_find_burdens(struct plan *plan, const struct bodies *bodies, silt_error *error);
// `thrown` is that of the scene without its pieces' keyframes and constraints.
double pieces_top_squared_speed(const struct plan *plan, double thrown);

// giving.c
// In steps per unit time. It also settles the step that hard constraints are made for.
double constraints_rate(struct plan *plan, double squared_speed);
// How readily one end yields to a force and to a torque.
void pieces_yieldings(const struct plan *plan, const struct constraint *constraint, int end,
                      double yields[2]);

// stiffness.c: beyond it, contacts that need this rate are softened too much.
double pieces_longest_step(double rate);

// faces.c: settles which particles meet true faces, and returns the steps per unit time they need.
double faces_compile(struct plan *plan, double squared_speed);

// ringing.c: sets each constraint's patience, once the burdens are known.
silt_status ringing_find(struct plan *plan, const struct bodies *bodies, silt_error *error);

// displace.c. It says no if memory runs out.
// Finds a piece that is wholly inside one of another body, and gives the outer and then the inner.
bool pieces_find_swallowed(const struct assembly *assembly, const struct space *space,
                           const struct bodies *bodies, size_t found[2]);

// advice.c
void pieces_advise(const struct workshop *workshop);
