// The data that the host and the kernels share. It compiles as C and as OpenCL C.
//
// The state is one buffer of planes, each a 32-bit word for every slot; a field takes one plane a
// component. A coordinate is a 64-bit fixed-point number in two planes: a tile, and the offset in
// it in quanta. Tiles are wider than any two neighbours are apart, and a period is a whole number
// of them. So the wrapping difference of two offsets is the exact separation of two neighbours,
// however far from the origin they are, and across periodic faces too.
#pragma once

#include "common/fields.h"

#ifdef __OPENCL_C_VERSION__
#define uint32_t uint
#define int32_t int
#define uint64_t ulong
#else
#include <stdint.h>
#endif

#define ABSENT 0xffffffffU

enum {
    TILE_PLANES = 3,         // a position's offsets come first, then its tiles
    FARTHEST_TILE = 1 << 25, // a particle past this has left the space that the grids can index
    MOST_LEVELS = 8,
    BLOCK = 64,       // slots whose neighbour rows are stored together
    CPU_SPAN = 1024,  // items of a simple loop that one CPU work-item takes
    SCAN_PARTS = 256, // the most work-groups that share a prefix sum
    TOTAL_COUNT = 5   // kinetic energy, pair energy, momentum
};

// The planes of the work buffer, which lasts no longer than a neighbour list.
enum work_plane {
    WORK_ANCHOR = 0, // three planes: the offsets when the list was built
    WORK_ROOT_EPSILON = 3,
    WORK_NEIGHBOR_COUNT = 4,
    // While sorting:
    WORK_BUCKET = 5,
    WORK_MEMBER = 6, // the slots, by bucket, in no set order within one
    WORK_SOURCE = 7, // the slot that each particle comes from
    // While listing:
    WORK_SPOT = 5, // three planes: coordinates in the grids' window
    WORK_ROW = 8,  // the row of cells
    // While observing:
    WORK_ENERGY = 5,
    WORK_PLANES = 9
};

// A class of grains within a factor of two in size. It has a range of slots and a grid to itself.
struct level {
    uint64_t first_entry; // in the neighbour list
    uint32_t first_slot;
    uint32_t slot_count;
    uint32_t first_block;
    uint32_t first_bucket;
    uint32_t bucket_count;
    uint32_t row_length; // entries of room for each slot
    float largest_radius;
    uint32_t padding;
};

// In device units, in which sizes, masses and the time step are all near 1.
struct constants {
    struct level levels[MOST_LEVELS];
    uint32_t level_count;
    uint32_t count;
    uint32_t paired_count; // the grains with a pair force, which take the first slots
    uint32_t block_count;
    uint32_t bucket_count;
    uint32_t stride;                   // words from one plane to the next
    uint32_t sorted_planes;            // the planes that a sort moves
    uint32_t first_plane[FIELD_COUNT]; // or ABSENT
    uint32_t kick_plane;               // see motion/integrate.h
    int32_t period_bits[3];            // log2 of the tiles in a period; -1 along an open axis
    float quantum[3];
    float tiles_per_length[3];
    float step;
    float gravity[3];
    float sigma_scale;
    float cutoff;
    float skin;
    float shared_sigma;   // when all grains are of one size
    float shared_epsilon; // when all are of one strength
    float force_shift;    // the pair force at the cutoff, over ε/σ; 0 for a plain cut
    float energy_shift;   // the energy there, over ε
    float damping_ramp;   // 1 / (cutoff - touching), in σ
    float linear_drag;    // convert airresist to device units
    float quadratic_drag;
    uint32_t drag_ignores_mass;
    uint32_t plane_count;
    uint32_t material_count;
};

struct device_plane {
    uint32_t offset[3]; // of a point on it
    int32_t tile[3];
    float normal[3];
    float tangents[2][3];
    // The height gained by crossing a tile, as a part of few bits, whose multiples are exact, and
    // the remainder.
    float coarse_rise[3];
    float fine_rise[3];
};

// The contact table has these for each plane and material.
enum contact_constant {
    CONTACT_STIFFNESS,
    CONTACT_MODULUS,
    CONTACT_DAMPING,
    CONTACT_DAMPING_RATIO,
    CONTACT_FRICTION,
    CONTACT_CONSTANTS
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

// What the device decides for itself, so that the host can queue many steps without waiting. No
// kernel both reads and writes a member, except those that run as a single work-item.
struct control {
    uint32_t step; // its low bits
    uint32_t steps_left;
    uint32_t forces_due;
    uint32_t mid_step;

    // What the present pass does; see motion/gate.h.
    uint32_t evaluating;
    uint32_t closing;
    uint32_t opening;

    uint32_t stale;   // the neighbour list must be rebuilt before forces are evaluated
    uint32_t rebuilt; // since the last pass
    uint32_t full;    // the list needs more room from the host
    uint32_t lost;    // the least id whose motion has failed, or ABSENT
    uint32_t rebuilds;
    uint32_t row_needed[MOST_LEVELS]; // where a level's rows proved too short

    int32_t lowest[3]; // the bounding box, in sixteenths of a tile
    int32_t highest[3];
    int32_t window_start[3];
    uint32_t window_shift[3];
    float window_quantum[3];
    float margin; // covers the rounding to those quanta
    struct grid grids[MOST_LEVELS];
};
