// The data that the host and the kernels share. It compiles as C and as OpenCL C.
//
// The state is one buffer of planes, each a 32-bit word for every slot; a field takes one plane a
// component. A coordinate is a 64-bit fixed-point number in two planes: a tile, and the offset in
// it in quanta. Tiles are wider than any two neighbours are apart, and a period is a whole number
// of them. So the wrapping difference of two offsets is the exact separation of two neighbours,
// however far from the origin they are, and across periodic faces too.
#pragma once

#include "common/fields.h"
#include "common/watch.h"

#ifdef __OPENCL_C_VERSION__
#define uint32_t uint
#define int32_t int
#define uint64_t ulong
#else
#include <stdint.h>
#endif

#define ABSENT 0xffffffffU
#define NO_SIZE 0x7fc00000U // NaN: the radius of a vacant slot

enum {
    TILE_PLANES = 3,         // a position's offsets come first, then its tiles
    FARTHEST_TILE = 1 << 25, // a particle past this has left the space that the grids can index
    MOST_LEVELS = 8,
    BLOCK = 256,       // slots whose neighbour rows are stored together
    CPU_WEAVE = 16,    // and of those, the ones whose rows a processor reads at once
    CPU_SPAN = 1024,   // items of a simple loop that one CPU work-item takes
    SCAN_PARTS = 4096, // the most work-groups that share a prefix sum
    MOST_SPECIES = 64,
    TABLE_PADDING = 8, // numbers that may be read from the start of any row by material

    CPU_BOND_BLOCK = 16, // slots whose bonds are interleaved
    GPU_BOND_BLOCK = 32
};

// Where the partner of slot i's bond k is. Its ratio is one block further on.
#define BOND_WORD(block, room, i, k)                                                               \
    (((size_t)((i) / (block)) * (room) + (k)) * (2 * (block)) + (i) % (block))

enum total {
    TOTAL_KINETIC,
    TOTAL_PAIRS,
    TOTAL_MOMENTUM, // three
    TOTAL_WATER = TOTAL_MOMENTUM + 3,
    TOTAL_BOND_ENDS,
    TOTAL_DUST,
    TOTAL_COUNT
};

// The planes of the work buffer, which lasts no longer than a neighbour list.
enum work_plane {
    WORK_ANCHOR = 0, // three planes: the offsets when the list was built
    WORK_NEIGHBOR_COUNT = 3,
    WORK_DESTINATION = 4,  // while sorting: the slot that each particle goes to
    WORK_ROW = 4,          // while listing: the row of cells
    WORK_MARK = 4,         // while bonding
    WORK_ENERGY = 4,       // while observing
    WORK_FACING = 4,       // while particles meet pieces' faces
    WORK_BLOCKED = 4,      // while grains are born
    WORK_ANCHOR_RADIUS = 5 // only if grains can swell
};

// Forces are always evaluated after a rebuild, so it may use their three planes.
enum scratch_plane {
    // While sorting:
    SCRATCH_BUCKET = 0,
    SCRATCH_MEMBER = 1,  // the slots, by bucket, in no set order within one
    SCRATCH_ARRIVAL = 2, // how many came to its bucket before it; and later
    SCRATCH_SOURCE = 2,  // the slot that each particle comes from
    // While listing:
    SCRATCH_SPOT = 0 // three planes: coordinates in the grids' window
};

// A class of grains within a factor of two in size. It has a range of slots and a grid to itself.
struct level {
    uint64_t first_entry; // in the neighbour list
    uint32_t first_slot;
    uint32_t slot_count;
    uint32_t first_block;
    uint32_t first_bucket;
    uint32_t bucket_count;
    uint32_t row_length;  // entries of room for each slot
    float largest_radius; // that any can swell to
    uint32_t padding;
};

// What force fields, links and streams add to the constants. common/kit.h describes their tables.
struct kit_layout {
    uint32_t transient; // slots can be vacant, or hold particles that are not born yet
    uint32_t applied;   // every slot has a force before `advance`, paired or not
    // Planes that each evaluation fills, or ABSENT.
    uint32_t air_plane;   // four: targetv and airresist, with the winds in them
    uint32_t shift_plane; // three: how far orbits will move it in the coming step
    uint32_t aim_plane;   // three: the local axis to point along the velocity, or zeros
    uint32_t frame_plane; // twelve: the axes of its connections, and clamp(2λ, 0, 1) for each
    uint32_t reach_plane; // a bit for each field that reaches it
    // A row of the cues.
    uint32_t cue_words;
    uint32_t first_field;
    uint32_t field_count;
    // Where tables start in the kit.
    uint32_t node_count;
    uint32_t tie_starts;
    uint32_t ties;
    uint32_t laws;
    uint32_t scales;
    uint32_t held; // some node has a rod or a pin
    uint32_t plane_count;
};

// The parts of the pieces' buffer, which common/piece_records.h describes.
enum piece_table {
    TABLE_GRAINS,
    TABLE_SPRINGS,
    TABLE_PIECES,
    TABLE_CARRIERS,
    TABLE_BODIES,
    TABLE_LOAD_SUMS,
    TABLE_BODY_SUMS,
    TABLE_LAWS,
    TABLE_CONSTRAINTS,
    TABLE_ENDS,
    TABLE_HULLS,
    TABLE_SHARDS,
    TABLE_COUNT
};

struct piece_layout {
    uint32_t tables[TABLE_COUNT];
    uint32_t piece_count;
    uint32_t joint_count;
    uint32_t carrier_count;
    uint32_t constraint_count;
    uint32_t paths_per_moment; // 0 if none has keyframes
    uint32_t rounds;
    uint32_t glued;
    uint32_t paired; // the pair kernel runs
    uint32_t euler;
    uint32_t dragged;
    float resting_speed;
    float hard_step;
    uint32_t faced; // some particles meet pieces on their true faces
    float coarsest_sieve;
    float rebound_speed;
};

// In device units, in which sizes, masses and the time step are all near 1.
struct constants {
    struct level levels[MOST_LEVELS];
    struct piece_layout pieces;
    uint32_t level_count;
    uint32_t count;        // of slots
    uint32_t paired_count; // the grains with a pair force, which take the first slots
    uint32_t block_count;
    uint32_t bucket_count;
    uint32_t stride;                   // words from one plane to the next
    uint32_t sorted_planes;            // the planes that a sort moves
    uint32_t first_plane[FIELD_COUNT]; // or ABSENT
    uint32_t kick_plane;               // see motion/integrate.h
    uint32_t entries_plane;            // see material/bond_rows.h
    uint32_t bond_room;                // entries for each slot; 0 with no bonds
    int32_t period_bits[3];            // log2 of the tiles in a period; -1 along an open axis
    float quantum[3];
    float tiles_per_length[3];
    float step;
    float gravity[3];
    float sigma_scale;
    float cutoff;
    float list_range; // the longest range of any law, over the sum of two radii
    float skin;
    float shared_sigma;    // when all grains are of one size
    float shared_epsilon;  // when all are of one strength
    float force_shift;     // the pair force at the cutoff, over ε/σ; 0 for a plain cut
    float energy_shift;    // the energy there, over ε
    float runaway_squared; // of the model's runaway_kick
    float damping_ramp;    // 1 / (cutoff - touching), in σ
    float linear_drag;     // convert airresist to device units
    float quadratic_drag;
    uint32_t drag_ignores_mass;
    uint32_t collider_count;
    uint32_t colliders_per_moment; // 0 if none moves
    uint32_t material_count;
    uint32_t seed;
    uint32_t coated; // some kernel reads the coats
    uint32_t swelling;
    uint32_t mismatched;     // some material's bonds have a mismatch
    uint32_t bonds_by_ratio; // or a damping ratio
    float between_cells;     // the factor on a bond from one Voronoi cell to another
    float dust_cohesion;
    struct kit_layout kit;
};

// A collider at one step. host/geometry/solid.h describes the shapes.
struct device_collider {
    uint32_t offset[3]; // of its origin
    int32_t tile[3];
    float axes[3][3]; // a plane's normal is the last
    float velocity[3];
    float spin[3];
    uint32_t kind;
    uint32_t first_shear;
    // The height that a plane gains by crossing a tile, as a part of few bits, whose multiples are
    // exact, and the remainder.
    float coarse_rise[3];
    float fine_rise[3];
    float center[3];
    float mirror[3];
    float half_size[3];
    float rounding;
    float cell;
    uint32_t samples[3];
    uint32_t first_sample;
};

// The tables start with a row of MOST_SPECIES for each of these.
enum substance_constant {
    SUBSTANCE_WATER_MAX,
    SUBSTANCE_PER_SPAN, // 1 / (w_max - 1), or 0
    SUBSTANCE_STRENGTH_WET,
    SUBSTANCE_STRENGTH_DRY,
    SUBSTANCE_IS_STRESS, // the strengths are ε over the diameter cubed
    SUBSTANCE_DAMPING,
    SUBSTANCE_DAMPING_FACTOR, // γ R / sqrt(ε m)
    SUBSTANCE_VISCOSITY_CAP,
    SUBSTANCE_MASS_FOLLOWS,
    SUBSTANCE_DRYING_SCATTER,
    SUBSTANCE_EXPOSURE,
    SUBSTANCE_EXCHANGE,
    SUBSTANCE_SET_BELOW,
    SUBSTANCE_REACH,
    SUBSTANCE_BOND_STIFFNESS,
    SUBSTANCE_BOND_MODULUS,
    SUBSTANCE_BOND_DAMPING,
    SUBSTANCE_BOND_DAMPING_RATIO,
    SUBSTANCE_BREAK_STRAIN,
    SUBSTANCE_SCATTER,
    SUBSTANCE_BOND_STRENGTH,
    SUBSTANCE_MISMATCH,
    SUBSTANCE_THRESHOLD,
    SUBSTANCE_HARDENING,
    SUBSTANCE_LEAST_HOLD, // against erosion
    SUBSTANCE_CONSTANTS
};

// Then each collider has a row for each of these, one number a material. The meshes' distances come
// last.
enum contact_constant {
    CONTACT_STIFFNESS,
    CONTACT_MODULUS,
    CONTACT_DAMPING,
    CONTACT_DAMPING_RATIO,
    CONTACT_FRICTION,
    CONTACT_ADHESION,
    CONTACT_ADHESION_STRESS,
    CONTACT_GRIP_STIFFNESS,
    CONTACT_GRIP_MODULUS,
    CONTACT_CONSTANTS,
    CONTACT_TABLE = SUBSTANCE_CONSTANTS * MOST_SPECIES
};

// How one level's cells map to buckets. See neighbors/grid.h.
struct grid {
    uint32_t cells[3]; // round the window
    uint32_t used[3];  // of those, from the first to the last that can hold a grain
    float cell_size[3];
    float cells_per_length[3];
    uint32_t row_buckets;
    uint32_t rows_per_layer;
    uint32_t sheet_bits;
};

// The watch for instability. An id or a slot is held as its complement, so that 0 is none.
struct watch {
    uint32_t hasty;  // some grain has moved far enough to jump through another
    uint32_t queued; // the host queues the kernels that look for that; until then, passes wait
    uint32_t kicked; // an id
    uint32_t jumper; // a slot
    uint32_t jumped; // an id
    uint32_t fliers[WATCHED_FLIERS];
};

// How far the births buffer reaches, and what the device has made of it.
struct birth_plan {
    uint32_t planned;                 // steps, from `admit_at` on
    uint32_t most_waiting;            // the births of one window, unless it is a single step
    uint32_t granted;                 // the last window that was tried has found room
    uint32_t crowded;                 // or it needs more slots from the host
    int32_t missing[MOST_LEVELS + 1]; // negative where there are some to spare
};

// What the device decides for itself, so that the host can queue many steps without waiting. No
// kernel both reads and writes a member, except those that run as a single work-item.
struct control {
    uint32_t step; // its low bits
    uint32_t steps_left;
    uint32_t forces_due;
    uint32_t mid_step;
    uint32_t first_moment; // the step at which the tables of poses and drying rates start
    uint32_t setting;      // some grain has set since the last evaluation

    // What the present pass does; see motion/gate.h.
    uint32_t evaluating;
    uint32_t closing;
    uint32_t opening;
    uint32_t bonding;

    uint32_t stale;   // the neighbour list must be rebuilt before forces are evaluated
    uint32_t rebuilt; // since the last pass
    uint32_t full;    // the list or the bonds need more room from the host
    uint32_t lost;    // the least id whose motion has failed, or ABSENT
    uint32_t rebuilds;
    uint32_t row_needed[MOST_LEVELS]; // where a level's rows proved too short
    uint32_t bonds_needed;            // likewise; the rest of the pass is then called off

    uint32_t born;      // a slot holds a particle if its id is below this; a vacant one's is ABSENT
    uint32_t admit_at;  // the step whose births must be put in slots before it is evaluated
    uint32_t admitting; // that evaluation is next, so passes and rebuilds wait
    uint32_t moved;     // particles have changed slots since the last evaluation
    uint32_t locating;  // so the present pass finds the nodes again
    uint32_t removed[REMOVAL_COUNT];

    int32_t lowest[3]; // the bounding box, in sixteenths of a tile
    int32_t highest[3];
    int32_t window_start[3];
    uint32_t window_shift[3];
    float window_quantum[3];
    float margin; // covers the rounding to those quanta
    struct grid grids[MOST_LEVELS];
    struct watch watch;
    struct birth_plan births;
};
