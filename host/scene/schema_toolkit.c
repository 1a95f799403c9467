// The schema table's force fields and links.
#include "scene/description_toolkit.h"
#include "scene/schema_table.h"

#define SHAPE(type) (1U << COLLIDER_##type)
#define KNOB(name, knob, type) name, type, offsetof(struct OWNER, knobs[KNOB_##knob])
#define NOISY (FORCES(WIND) | FORCES(CURL_NOISE))
#define TURNING (FORCES(ORBIT) | FORCES(SPIN))
#define LINKS(type) (1U << LINKS_##type)
#define SPRINGS (LINKS(SPRING) | LINKS(FILE) | LINKS(NEIGHBORS))

// clang-format off
#define OWNER collider
static const struct key REGION_KEYS[] = {
    {KEY(type, KEY_CHOICE), "Its shape, with the keys of a [collider](#colliders)'s.", .required = true, NAMES("plane", "box", "sphere", "capsule", "mesh")},
    {KEY(outside, KEY_BOOLEAN), "Takes all but the shape.", "false"},
    {KEY(point, KEY_VECTOR), "On the plane.", "[0, 0, 0]", .only = SHAPE(PLANE)},
    {KEY(normal, KEY_VECTOR), "Points away from the region.", "[0, 0, 1]", .only = SHAPE(PLANE)},
    {KEY(min, KEY_VECTOR), "A corner.", .only = SHAPE(BOX), .required = true},
    {KEY(max, KEY_VECTOR), "The opposite one.", .only = SHAPE(BOX), .required = true},
    {KEY(center, KEY_VECTOR), "The middle.", "[0, 0, 0]", .only = SHAPE(SPHERE)},
    {KEY(from, KEY_VECTOR), "One end of its axis.", .only = SHAPE(CAPSULE), .required = true},
    {KEY(to, KEY_VECTOR), "The other.", .only = SHAPE(CAPSULE), .required = true},
    {KEY(diameter, KEY_NUMBER), "Its width.", POSITIVE, .only = SHAPE(SPHERE) | SHAPE(CAPSULE), .required = true},
    {KEY_IN(file, path, KEY_PATH), "A closed mesh.", .only = SHAPE(MESH), .required = true},
    {KEY_IN(file, scale, KEY_NUMBER), "Multiplies the file's lengths.", "1", POSITIVE, .only = SHAPE(MESH)},
    {KEY_IN(file, up, KEY_CHOICE), "The file's axis that points up.", "z", NAMES("z", "y"), .only = SHAPE(MESH)},
    {KEY(resolution, KEY_INTEGER), "Of its distance field.", "128", BETWEEN(4, 4096), .only = SHAPE(MESH)},
    {KEY(rotate, KEY_VECTOR_TRACK), "Degrees about x, then y, then z."},
    {KEY(pivot, KEY_VECTOR), "What it turns about."},
    {KEY(translate, KEY_VECTOR_TRACK), "Moves it."},
    {0}};
static const struct block REGION_BLOCK = {"region", sizeof(struct OWNER), REGION_KEYS, .optional = true};
#undef OWNER

#define OWNER force_keys
static const struct key FORCE_KEYS[] = {
    {KEY(type, KEY_CHOICE), "[Its law](toolkit.md#force-fields).", .required = true,
        NAMES("uniform", "wind", "attractor", "curl_noise", "container", "orbit", "spin", "align", "kill", "custom")},
    {KEY(group, KEY_NAMES), "It acts only on the particles that are in one of these."},
    {KEY(region, KEY_BLOCK), "It acts only on those whose centres are in this.", .block = &REGION_BLOCK},
    {KEY(at, KEY_NUMBER), "When it starts.", "0", AT_LEAST(0)},
    {KEY(duration, KEY_NUMBER), "How long it lasts. By default, for ever.", POSITIVE},
    {KEY(ignore_mass, KEY_BOOLEAN), "It acts on every particle as on one of unit mass, so its forces are accelerations.", "false",
        .only = PUSHING_FORCES | TURNING | FORCES(WIND)},
    {KNOB("force", VECTOR, KEY_VECTOR_TRACK), "The force.", .only = FORCES(UNIFORM), .required = true},
    {KNOB("velocity", VECTOR, KEY_VECTOR_TRACK), "Of the air.", "[0, 0, 0]", .only = FORCES(WIND)},
    {KNOB("airresist", STRENGTH, KEY_TRACK), "Added to each particle's own.", "1", AT_LEAST(0), .only = FORCES(WIND)},
    {KNOB("turbulence", AMPLITUDE, KEY_TRACK), "The root mean square speed of its eddies.", AT_LEAST(0), .only = FORCES(WIND)},
    {KNOB("amplitude", AMPLITUDE, KEY_TRACK), "The root mean square force.", AT_LEAST(0), .only = FORCES(CURL_NOISE), .required = true},
    {KNOB("size", SIZE, KEY_TRACK), "The wavelength of the largest eddies.", "1", POSITIVE, .only = NOISY},
    {KNOB("frequency", FREQUENCY, KEY_TRACK), "How many times per unit time the pattern renews itself.", "0", AT_LEAST(0), .only = NOISY},
    {KEY(octaves, KEY_INTEGER), "How many sizes of eddy. Each is half the size and strength of the last.", "2", BETWEEN(1, 8), .only = NOISY},
    {KNOB("translate", POSITION, KEY_VECTOR_TRACK), "Moves the pattern.", .only = NOISY},
    {KNOB("position", POSITION, KEY_VECTOR_TRACK), "The source. Give this, `positions` or `sources`.", .only = FORCES(ATTRACTOR)},
    {KEY(positions, KEY_POINTS), "Several sources.", .only = FORCES(ATTRACTOR)},
    {KEY(sources, KEY_NAMES), "Groups, every particle of which is a source.", .only = FORCES(ATTRACTOR)},
    {KNOB("mass", MASS, KEY_TRACK), "M, of each source or of the centre: by default 1, or a particle's own. A negative source repels.",
        .only = FORCES(ATTRACTOR) | FORCES(ORBIT)},
    {KNOB("gravitation", STRENGTH, KEY_TRACK), "G. By default 1, or 0 if there is a `speed`.", AT_LEAST(0), .only = FORCES(ATTRACTOR) | TURNING},
    {KNOB("min_force", MIN_FORCE, KEY_TRACK), "The least pull of each source.", AT_LEAST(0), .only = FORCES(ATTRACTOR)},
    {KNOB("max_force", MAX_FORCE, KEY_TRACK), "The greatest pull of each source, or the greatest growth of the angular speed.", AT_LEAST(0),
        .only = FORCES(ATTRACTOR) | TURNING},
    {KNOB("softening", SOFTENING, KEY_TRACK), "A length whose square is added to l².", AT_LEAST(0), .only = FORCES(ATTRACTOR)},
    {KEY(shape, KEY_BLOCK), "What it keeps the particles in.", .block = &REGION_BLOCK, .only = FORCES(CONTAINER), .required = true},
    {KNOB("force", STRENGTH, KEY_TRACK), "The push back, anywhere outside. Give this, `stiffness` or both.", AT_LEAST(0), .only = FORCES(CONTAINER)},
    {KNOB("stiffness", STIFFNESS, KEY_TRACK), "More force for each unit of distance outside.", AT_LEAST(0), .only = FORCES(CONTAINER)},
    {KNOB("damping", DAMPING, KEY_TRACK), "More force for each unit of speed outward.", AT_LEAST(0), .only = FORCES(CONTAINER)},
    {KNOB("center", POSITION, KEY_VECTOR_TRACK), "A point on the axis, from which l is measured.", "[0, 0, 0]", .only = FORCES(ORBIT)},
    {KNOB("axis", VECTOR, KEY_VECTOR_TRACK), "What it turns about, anticlockwise; or the local axis that points ahead.", "[0, 0, 1]", .only = TURNING | FORCES(ALIGN)},
    {KNOB("speed", SPEED, KEY_TRACK), "The angular speed before any growth, in radians per unit time.", .only = TURNING},
    {KNOB("max_speed", MAX_SPEED, KEY_TRACK), "The greatest angular speed.", AT_LEAST(0), .only = TURNING},
    {KEY(code, KEY_NAME), "[OpenCL C](toolkit.md#custom-forces) that sets `force`.", .only = FORCES(CUSTOM), .required = true},
    {KEY(parameters, KEY_PARAMETERS), "What the code may read by name.", .only = FORCES(CUSTOM)},
    {0}};
const struct block FORCE_BLOCK = {"forces", sizeof(struct OWNER), FORCE_KEYS};
#undef OWNER

// The keys of a spring whose spring_keys are at an offset.
#define AMOUNT(name, amount, at) name, KEY_TRACK, (at) + offsetof(struct spring_keys, amounts[AMOUNT_##amount])
#define SPRING_KEYS(at, types) \
    {AMOUNT("stiffness", STIFFNESS, at), "k. It is required, unless a file gives it.", AT_LEAST(0), .only = (types)}, \
    {"law", KEY_CHOICE, (at) + offsetof(struct spring_keys, law), "A stretch Δ pulls with k·Δ, or with k·Δ·abs(Δ).", "linear", NAMES("linear", "quadratic"), .only = (types)}, \
    {AMOUNT("damping", DAMPING, at), "Force per speed of stretching.", AT_LEAST(0), .only = (types)}, \
    {AMOUNT("max_force", MAX_FORCE, at), "The greatest force.", AT_LEAST(0), .only = (types)}, \
    {AMOUNT("rest", LENGTH, at), "The length with no force. By default, the length at birth.", AT_LEAST(0), .only = (types)}

static const struct key SPRING_BLOCK_KEYS[] = {SPRING_KEYS(0, 0), {0}};
const struct block SPRING_BLOCK = {"spring", sizeof(struct spring_keys), SPRING_BLOCK_KEYS};

#define OWNER link_keys
#define SPRING offsetof(struct OWNER, spring)
static const struct key LINK_KEYS[] = {
    {KEY(type, KEY_CHOICE), "[What it makes](toolkit.md#links).", .required = true, NAMES("spring", "rod", "pin", "file", "neighbors")},
    {KEY(particles, KEY_INDICES), "Their ids. Springs join each to the next, unless there is a `point`.", .only = LINKS(SPRING) | LINKS(ROD) | LINKS(PIN)},
    {KEY(group, KEY_NAMES), "All the particles of these groups.", .instead_of = "particles", .only = ~LINKS(FILE) & (2 * LINKS(NEIGHBORS) - 1)},
    {KEY(emitter, KEY_INTEGER), "An emitter's place in the list. Particles are then counted among its own, from 0, and by default all are taken.", AT_LEAST(0)},
    {KEY(point, KEY_VECTOR_TRACK), "What each particle is tied to.", .only = LINKS(SPRING)},
    SPRING_KEYS(SPRING, SPRINGS),
    {"pivot", KEY_VECTOR_TRACK, offsetof(struct OWNER, point), "What each particle swings about.", .only = LINKS(ROD), .required = true},
    {AMOUNT("length", LENGTH, SPRING), "By default, the distance at birth.", POSITIVE, .only = LINKS(ROD)},
    {AMOUNT("damping", DAMPING, SPRING), "The rate at which the swing's speed decays.", AT_LEAST(0), .only = LINKS(ROD)},
    {"translate", KEY_VECTOR_TRACK, offsetof(struct OWNER, point), "Each particle stays where it is born, but for the changes in this.", .only = LINKS(PIN)},
    {KEY(path, KEY_PATH), "A CSV file with the columns `a` and `b`, and any of `stiffness`, `damping`, `max_force` and `rest`, which win over these keys.",
        .only = LINKS(FILE), .required = true},
    {KEY(mode, KEY_CHOICE), "How neighbours are found. Each particle counts as a piece.", "adjacent_points",
        NAMES("points", "surface_points", "adjacent_points"), .only = LINKS(NEIGHBORS)},
    {KEY(search_radius, KEY_NUMBER), "A distance, or for `adjacent_points` a multiple of the sum of two radii.", POSITIVE, .only = LINKS(NEIGHBORS), .required = true},
    {KEY(max_search_points, KEY_INTEGER), "Each looks at only this many of the nearest.", BETWEEN(1, MOST_PARTICLES), .only = LINKS(NEIGHBORS)},
    {KEY(max_connections, KEY_INTEGER), "Each makes at most this many links, except in `adjacent_points`.", BETWEEN(1, MOST_PARTICLES), .only = LINKS(NEIGHBORS)},
    {KEY(uniform_radius, KEY_BOOLEAN), "For `adjacent_points`, takes twice a particle's own radius for the sum.", "false", .only = LINKS(NEIGHBORS)},
    {0}};
const struct block LINK_BLOCK = {"links", sizeof(struct OWNER), LINK_KEYS};
// clang-format on
