// What the parts of the OpenCL back end share.
#pragma once

#include "common/kit.h"
#include "device/device.h"
#include "model/grain.h"
#include "pipeline/pipeline.h"

// In the order of the kernels' arguments.
enum buffer_name {
    BUFFER_CONSTANTS,
    BUFFER_CONTROL,
    BUFFER_STATE,
    BUFFER_WORK,
    BUFFER_SITES,
    BUFFER_MOTIONS,
    BUFFER_COATS,
    BUFFER_LIST,
    BUFFER_BONDS,
    BUFFER_BUCKETS,
    BUFFER_PARTIALS,
    BUFFER_COLLIDERS,
    BUFFER_RATES,
    BUFFER_TABLES,
    BUFFER_KIT,
    BUFFER_CUES,
    BUFFER_NODES,
    BUFFER_BIRTHS,
    BUFFER_PIECES,
    BUFFER_PATHS,
    BUFFER_COUNT
};

enum program_name {
    PROGRAM_CONTROL,
    PROGRAM_FIELDS,
    PROGRAM_LINKS,
    PROGRAM_LIVES,
    PROGRAM_CUSTOM,
    PROGRAM_MOTION, // those after it work on neighbours

    PROGRAM_PAIR,
    PROGRAM_NEIGHBORS,
    PROGRAM_BONDS,
    PROGRAM_SOAK,
    PROGRAM_PIECES,
    PROGRAM_GLUE,
    PROGRAM_FACES,
    PROGRAM_COUNT
};

enum kernel_name {
    KERNEL_MEASURE_BOUNDS, // a rebuild is these, in order, down to KERNEL_LIST_NEIGHBORS
    KERNEL_PLAN_GRIDS,
    KERNEL_COUNT_BUCKETS,
    KERNEL_SUM_BUCKETS,
    KERNEL_SCAN_BUCKETS,
    KERNEL_FILL_BUCKETS,
    KERNEL_ORDER_BUCKETS,
    KERNEL_GATHER_PARTNERS,
    KERNEL_GATHER_RATIOS,
    KERNEL_SETTLE_RATIOS,
    KERNEL_GATHER_STATE,
    KERNEL_SETTLE_STATE,
    KERNEL_LIST_NEIGHBORS,
    KERNEL_BEGIN_PASS, // and a pass is these, down to KERNEL_REAP
    KERNEL_MARK_SETTING,
    KERNEL_FORM_BONDS,
    KERNEL_PAIR_FORCES,
    KERNEL_TOUCH_PIECES,
    KERNEL_BOND_FORCES,
    KERNEL_LOCATE_NODES,
    KERNEL_FIELD_FORCES,
    KERNEL_LINK_FORCES,
    KERNEL_CUSTOM_FORCES,
    KERNEL_FIND_FRAMES,
    KERNEL_SOAK,
    KERNEL_FIND_FACES,
    KERNEL_PRESS_FACES,
    KERNEL_BLOCK_BIRTHS,
    KERNEL_BAR_BIRTHS,
    KERNEL_HOLD_CONSTRAINTS,
    KERNEL_PRESS_PIECES,
    KERNEL_MOVE_PIECES,
    KERNEL_MOVE_BODIES,
    KERNEL_FOLLOW_BODIES,
    KERNEL_JOIN_BODIES,
    KERNEL_WALK_BODIES,
    KERNEL_SUM_BODIES,
    KERNEL_WEIGH_BODIES,
    KERNEL_ATTACH_BODIES,
    KERNEL_ADVANCE,
    KERNEL_PLACE_GRAINS,
    KERNEL_REAP,
    KERNEL_MARK_VACANCIES, // and an admission is these, down to KERNEL_ADMIT
    KERNEL_SUM_VACANCIES,
    KERNEL_SCAN_VACANCIES,
    KERNEL_GRANT_BIRTHS,
    KERNEL_ADMIT,
    KERNEL_ERODE,
    KERNEL_PAIR_STRESSES,
    KERNEL_BOND_STRESSES,
    KERNEL_PAIR_ENERGIES,
    KERNEL_SUM_TOTALS,
    KERNEL_COUNT
};

enum {
    TABULATED_STEPS = 256
};

// The scene's size of each device unit. They are powers of two, so converting rounds nothing.
struct units {
    double length;
    double mass;
    double time;
    double tile[3]; // in the scene's units
};

union word {
    float real;
    uint32_t bits;
    int32_t whole;
};

// The state while the host is reading it. Nothing may be launched until it is closed.
struct view {
    union word *state; // NULL while it is closed
    uint64_t *present; // a bit for each id; NULL if none has been removed
    uint32_t *ranks;   // the ids present before each word of those
    uint32_t *slots;   // for each row
};

enum {
    WATCH_KERNELS = 3,
    FIRST_STEPS_PER_REBUILD = 10 // a guess
};

// cache.c lists the members that last from one step to the next.
struct pipeline {
    struct backend backend;
    const struct model *model;
    struct device_info info;
    struct device *device;
    bool cpu_family;
    bool profile;
    bool cramped;
    struct program programs[PROGRAM_COUNT];
    uint32_t build_sum; // of their sources and switches
    struct kernel kernels[KERNEL_COUNT];
    struct program watch_program;
    struct kernel watch_kernels[WATCH_KERNELS];
    struct buffer buffers[BUFFER_COUNT];
    struct units units;
    struct constants constants;
    struct control control; // as of the last wait
    struct view view;
    struct assembly pieces; // only its rig
    int64_t step;
    double steps_per_rebuild; // of late
    int64_t rebuilds;
    int64_t growths;
    int64_t launches;
    int64_t waits;
    double copy_rate; // bytes read and written a second, if it has been measured
    double traffic;   // bytes that a particle-step moves, likewise
};

// In words.
static inline size_t plane_start(const struct constants *constants, enum field field, int component)
{
    return ((size_t)constants->first_plane[field] + (size_t)component) * constants->stride;
}

// cache.c
silt_status cache_pipeline(struct backend *backend, struct cache *cache, silt_error *error);

// constants.c
double units_scale(const struct units *units, struct dimension dimension);
void units_split(const struct units *units, const struct space *space, int axis, double x,
                 uint32_t *offset, int32_t *tile);
uint32_t constants_kick_planes(const struct model *model);
// Assigns the state's planes, and returns their number.
uint32_t constants_lay_out(const struct model *model, struct constants *constants);
// Sets the units and all the constants that do not depend on the particles present.
silt_status constants_prepare(struct pipeline *pipeline, silt_error *error);

// tables.c
// Where a collider's distances start; past the last collider, the size of the tables.
size_t tables_first_sample(const struct model *model, int obstacle);
silt_status tables_upload(struct pipeline *pipeline, silt_error *error);

// moments.c
silt_status moments_prepare(struct pipeline *pipeline, silt_error *error);
// Gives the device the poses and the weather from the present step on, and cuts `steps` to what
// they cover.
silt_status moments_upload(struct pipeline *pipeline, int64_t *steps, silt_error *error);

// kit.c
// Assigns the planes that the toolkit fills, from `first` on, and returns the next.
uint32_t kit_lay_out(const struct model *model, struct kit_layout *layout, uint32_t first);
// Where a field's waves or sources start in the kit.
size_t kit_first_word(const struct model *model, size_t force);
size_t kit_pool_word(const struct pipeline *pipeline, size_t stream);
struct fixed_point kit_point(const struct pipeline *pipeline, const struct space *space,
                             const double point[3]);
silt_status kit_upload(struct pipeline *pipeline, silt_error *error);
silt_status kit_clear_nodes(struct pipeline *pipeline, silt_error *error);
double kit_estimate_bytes(const struct model *model);

// cues.c
silt_status cues_prepare(struct pipeline *pipeline, silt_error *error);
silt_status cues_upload(struct pipeline *pipeline, int64_t steps, silt_error *error);

// births.c
size_t births_buffer_bytes(const struct pipeline *pipeline);
// Once the device is waiting for births, gives it what it lacks: more slots, or the next plan.
silt_status births_provide(struct pipeline *pipeline, silt_error *error);
// Queues an admission before a batch's pass, if one may be due there. `next` starts at 0.
silt_status births_queue(struct pipeline *pipeline, int pass, bool rebuilding, int *next,
                         silt_error *error);

// slots.c
// Adds vacant slots to the end of each level, and for the last number, of the unpaired ones.
silt_status slots_grow(struct pipeline *pipeline, const uint32_t extra[MOST_LEVELS + 1],
                       silt_error *error);
// Sizes the state's buffer for the slots, and maps it with all of them vacant.
silt_status slots_create(struct pipeline *pipeline, union word **state, silt_error *error);
// Where a slot is once the levels have grown.
uint32_t slots_moved(const struct constants *old, const struct constants *now, uint32_t slot);

// traffic.c
// Sets `traffic`. It is a floor: an array counts once, however many kernels or neighbours read it.
silt_status traffic_count(struct pipeline *pipeline, silt_error *error);
// Sets `copy_rate`, to the best of a few tries. The queue must be profiled.
silt_status traffic_measure_copy(struct pipeline *pipeline, silt_error *error);

// custom.c
silt_status custom_build(struct pipeline *pipeline, const char *kernel, const char *options,
                         silt_error *error);

// bonds.c
uint32_t bonds_usual_room(const struct model *model);
// Sets the room, and each slot's count of entries in a zeroed state.
void bonds_count(struct pipeline *pipeline, const struct particles *particles,
                 const uint32_t *slots, union word *state);
silt_status bonds_upload(struct pipeline *pipeline, const struct particles *particles,
                         const uint32_t *slots, silt_error *error);
// Makes the room as large as the device has asked for.
silt_status bonds_grow(struct pipeline *pipeline, silt_error *error);
// Moves the rows to their new slots, once the levels have grown.
silt_status bonds_follow_slots(struct pipeline *pipeline, const struct constants *old,
                               silt_error *error);
silt_status bonds_visit(struct backend *backend, bond_visitor *visit, void *context,
                        silt_error *error);

// pieces.c
// Sets the constants that do not depend on the pieces present, and makes room for their keyframes.
silt_status pieces_prepare(struct pipeline *pipeline, size_t tabulated_steps, silt_error *error);
silt_status pieces_upload(struct pipeline *pipeline, struct assembly *assembly, int64_t step,
                          silt_error *error);
silt_status pieces_upload_paths(struct pipeline *pipeline, int64_t steps, silt_error *error);
double pieces_device_bytes(const struct model *model);

// piece_reading.c
silt_status pieces_download(struct backend *backend, struct assembly *assembly, silt_error *error);
silt_status pieces_add_to_totals(struct pipeline *pipeline, struct totals *totals,
                                 silt_error *error);

// kernels.c
// The build options of every program.
const char *kernels_options(const struct pipeline *pipeline);
silt_status kernels_build(struct pipeline *pipeline, silt_error *error);
// Uploads the constants and passes the buffers to the kernels, after either has changed.
silt_status kernels_bind(struct pipeline *pipeline, silt_error *error);
size_t kernels_items(const struct pipeline *pipeline, enum kernel_name name);
// Queues the kernels from `first` to `last`, except those that have nothing to work on.
silt_status kernels_launch(struct pipeline *pipeline, enum kernel_name first, enum kernel_name last,
                           silt_error *error);
void kernels_describe_times(const struct pipeline *pipeline, tree *report);

// neighbors.c
// Sorts the particles into levels, giving each its slot.
void neighbors_assign(struct pipeline *pipeline, const struct particles *particles,
                      uint32_t *slots);
// Sets all that follows from the number of slots in each level.
void neighbors_lay_out(struct pipeline *pipeline);
// The level of a stream's grains, or MOST_LEVELS if they have no neighbours.
uint32_t neighbors_level_of(const struct pipeline *pipeline, const struct stream *stream);
// Allocates for the search, but for the list.
silt_status neighbors_prepare(struct pipeline *pipeline, silt_error *error);
// Sizes the list's buffer for its rows, and for what a sort passes through it. With `keep`, the
// list stays.
silt_status neighbors_allocate(struct pipeline *pipeline, bool keep, silt_error *error);
// Makes the list as large as the device has asked for.
silt_status neighbors_grow(struct pipeline *pipeline, silt_error *error);
double neighbors_dense_row(const struct model *model);
// Without the list, and then with one that has grown.
double neighbors_slot_bytes(const struct model *model);
double neighbors_estimate_bytes(const struct model *model);

// motion.c
// Sizes the buffers that follow the number of slots, and binds them all.
silt_status motion_bind(struct pipeline *pipeline, silt_error *error);
silt_status motion_begin(struct pipeline *pipeline, int64_t step, silt_error *error);
silt_status motion_advance(struct backend *backend, int64_t steps, silt_error *error);
silt_status motion_total(struct backend *backend, struct totals *totals, silt_error *error);
silt_status motion_erode(struct backend *backend, silt_error *error);

// watch.c
// Goes before each pass.
silt_status watch_queue(struct pipeline *pipeline, silt_error *error);
// Goes after each wait, and fails if the run has become unstable.
silt_status watch_review(struct pipeline *pipeline, silt_error *error);
void watch_release(struct pipeline *pipeline);

// load.c
// Writes a field to the state's planes or, with no `slots`, to a pool's rows.
void load_field(const struct pipeline *pipeline, const struct particles *particles,
                enum field field, const uint32_t *slots, union word *state);
silt_status load_state(struct backend *backend, struct particles *particles, int64_t step,
                       silt_error *error);

// view.c
silt_status view_open(struct pipeline *pipeline, silt_error *error);
silt_status view_close(struct pipeline *pipeline, silt_error *error);
uint32_t view_row(const struct pipeline *pipeline, size_t slot);
silt_status view_read(struct backend *backend, enum field field, size_t first, size_t count,
                      double *values, silt_error *error);
