// A checkpoint: the physical state in id order, which every later release opens, and a cache, from
// which the back end that wrote it goes on with equal bits. docs/formats.md is the specification.
#pragma once

#include "base/list.h"
#include "store/frame.h"
#include "store/seal.h"

enum {
    CHECKPOINT_VERSION = 1
};

struct ledger_entry {
    int64_t step;
    int64_t index_length; // with this frame
};

// The frames that a run has written. Starts zeroed.
struct ledger {
    struct list entries; // of struct ledger_entry, by frame number
    struct text index;   // their part of run.xdmf
};

static inline struct ledger_entry *ledger_entries(const struct ledger *ledger)
{
    return ledger->entries.items;
}

// How many of the frames are at or before a step.
size_t ledger_count_to(const struct ledger *ledger, int64_t step);
void ledger_free(struct ledger *ledger);

// What goes into a checkpoint. All is borrowed.
struct checkpoint_contents {
    const struct provenance *provenance;
    struct backend *backend;
    const struct extras *counters; // what the simulation holds beside its back end
    int64_t step;
    bool before_instability;
};

// Writes to an open draft and seals it, a few rows at a time.
silt_status checkpoint_write(const struct checkpoint_contents *contents,
                             const struct ledger *ledger, const struct draft *draft,
                             silt_error *error);
// About the size of the physical state. The cache is as large as the device's memory.
double checkpoint_estimate_bytes(const struct model *model, double count);

// A checkpoint that is being read. Starts zeroed.
struct checkpoint {
    char *path;
    int64_t file; // HDF5's handle
    struct seal seal;
    int version;
    bool damaged; // is why it could not be opened
    struct text scene;
    struct text inputs;
    struct extras counters;
    struct ledger ledger;
    int64_t step;
    bool before_instability;
};

// Verifies the file, and reads all but the back end's state. Close it even if this fails.
silt_status checkpoint_open(const char *path, struct checkpoint *checkpoint, silt_error *error);
// Restores a back end from the cache. `cache` then tells whether that failed, as it does for a
// cache that another back end wrote.
silt_status checkpoint_restore(const struct checkpoint *checkpoint, struct backend *backend,
                               struct cache *cache, silt_error *error);
// Fills empty particles with those of the model's fields that the file has, the bonds and the
// extras.
silt_status checkpoint_read_state(const struct checkpoint *checkpoint, const struct model *model,
                                  struct particles *particles, silt_error *error);
void checkpoint_close(struct checkpoint *checkpoint);

// Verifies a checkpoint, and adds a summary of it to a map.
silt_status checkpoint_describe(const char *path, tree *report, silt_error *error);
