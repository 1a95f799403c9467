// Reads a back end's state, and what follows from it.
#pragma once

#include "model/backend.h"

enum {
    STATE_CHUNK = 2048 // rows that are read at a time, by readers that must not hold them all
};

// Fills empty particles with the stored fields that are marked, or for NULL with all, the bonds
// and the extras.
silt_status state_read(struct backend *backend, const struct model *model, const bool *fields,
                       struct particles *particles, silt_error *error);
silt_status state_read_extras(struct backend *backend, struct extras *extras, silt_error *error);
// Adds the pieces as arrays, if the model has any.
silt_status state_store_pieces(struct backend *backend, const struct model *model,
                               struct extras *extras, silt_error *error);

// Allocates the `fragment` field. Free it even if this fails. `visit`, unless it is NULL, is shown
// each bond on the way.
silt_status state_label_fragments(struct backend *backend, int32_t **labels, bond_visitor *visit,
                                  void *context, silt_error *error);
// Allocates the ids. Free them even if this fails.
silt_status state_read_ids(struct backend *backend, int32_t **ids, silt_error *error);
// Allocates each node's id, which is -1 if it is not there. Free them even if this fails.
silt_status state_find_nodes(struct backend *backend, const struct model *model, int32_t **ids,
                             silt_error *error);
