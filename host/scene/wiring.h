// What the stages that compile force fields and links share.
#pragma once

#include "base/list.h"
#include "scene/description_toolkit.h"
#include "scene/stages.h"

// The model's tables as they grow.
struct wiring {
    const struct description *scene;
    struct plan *plan;
    struct list dials;
    struct list laws;
    struct list links;
    struct list holds; // for each node, whether a rod or a pin has it
};

// A particle that is yet to be born.
struct member {
    struct batch *batch;
    size_t row;
};

static inline const double *member_position(struct member member)
{
    return particles_row(&member.batch->particles, FIELD_POSITION, member.row);
}

// toolkit.c
silt_status wiring_add_dial(struct wiring *wiring, const struct track *track,
                            struct dimension dimension, uint32_t *dial, silt_error *error);
// Numbers a particle as a node, unless it is one.
silt_status wiring_node(struct wiring *wiring, struct member member, uint32_t *node,
                        silt_error *error);
// Lists the members of some groups, in order of birth.
silt_status wiring_list_groups(const struct wiring *wiring, const tree *names, struct list *members,
                               silt_error *error);
// The first of an emitter's particles. It must fire once.
struct member wiring_first_of(const struct wiring *wiring, size_t emitter);

// links.c
// `point` may be NULL.
silt_status links_add_law(struct wiring *wiring, enum link_kind kind,
                          const struct track amounts[AMOUNT_COUNT], const struct track *point,
                          silt_error *error);
silt_status links_add_spring_law(struct wiring *wiring, const tree *node,
                                 const struct spring_keys *spring, const struct track *point,
                                 silt_error *error);
// The law that was added last.
struct link_law *links_last_law(const struct wiring *wiring);
// Both use that law. A link whose law has no length gets the one that it is born with.
silt_status links_join(struct wiring *wiring, struct member first, struct member second,
                       silt_error *error);
silt_status links_tether(struct wiring *wiring, const tree *node, struct member member,
                         silt_error *error);
silt_status links_check_rod(const struct wiring *wiring, const tree *node, double length,
                            silt_error *error);
silt_status links_check_translate(const tree *node, const struct track *translate,
                                  silt_error *error);
silt_status links_compile(struct wiring *wiring, const struct link_keys *keys, silt_error *error);

// linkages.c
silt_status linkages_link(struct wiring *wiring, size_t index, silt_error *error);

// forces.c
silt_status forces_compile(struct wiring *wiring, silt_error *error);

// waves.c: gives a wind or a curl noise its terms.
silt_status waves_compile(const struct force_keys *keys, size_t index, struct plan *plan,
                          struct force *force, silt_error *error);
