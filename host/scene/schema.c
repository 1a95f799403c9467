// The schema table.
#include "scene/schema.h"

#include "model/particles.h"

#define NAMES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})
#define KEY(member, type) #member, type, offsetof(struct OWNER, member)
#define SURFACE(member) #member, KEY_NUMBER, offsetof(struct OWNER, surface.member)
#define ONLY(type) (1U << EMITTER_##type)
#define FILLS (ONLY(BOX) | ONLY(SPHERE) | ONLY(CYLINDER))
#define MOST_STEPS 1e15

// clang-format off
#define OWNER time_block
static const struct key TIME_KEYS[] = {
    {KEY(dt, KEY_NUMBER), "The time step.", "auto", POSITIVE},
    {KEY(duration, KEY_NUMBER), "How long to simulate. Give this or `steps`.", AT_LEAST(0)},
    {KEY(steps, KEY_INTEGER), "How many steps to take. It wins over `duration`.", BETWEEN(0, MOST_STEPS)},
    {KEY(fps, KEY_NUMBER), "Frames per unit of time. If it is left out, a `duration` gets 24, and "
        "`steps` get a frame at each end.", POSITIVE},
    {KEY(frame_every, KEY_INTEGER), "Steps between frames. It wins over `fps`.", BETWEEN(1, MOST_STEPS)},
    {0}};
static const struct block TIME_BLOCK = {"time", sizeof(struct OWNER), TIME_KEYS};
#undef OWNER

#define OWNER domain_block
static const struct key DOMAIN_KEYS[] = {
    {KEY(min, KEY_VECTOR), "The low corner.", .instead_of = "fit"},
    {KEY(max, KEY_VECTOR), "The high corner.", .instead_of = "fit"},
    {KEY(fit, KEY_CHOICE), "Takes the corners from the first lattice emitter.", NAMES("lattice")},
    {KEY(periodic, KEY_CHOICES), "The axes that wrap round.", "[]", NAMES("x", "y", "z")},
    {KEY(boundary, KEY_CHOICE), "What the other faces are. A wall is a plane with the materials' "
        "contact values.", "open", NAMES("open", "wall")},
    {0}};
static const struct block DOMAIN_BLOCK = {"domain", sizeof(struct OWNER), DOMAIN_KEYS, .optional = true};
#undef OWNER

#define OWNER pair_block
static const struct key PAIR_KEYS[] = {
    {KEY(cutoff, KEY_NUMBER), "The range of the pair force, in σ.", "1.7", BETWEEN(1, 20)},
    {KEY(sigma_scale, KEY_NUMBER), "σ over the sum of two radii. The default, 2^(−1/6), puts the "
        "minimum where grains touch.", "0.8908987181403393", BETWEEN(0.1, 10)},
    {KEY(truncation, KEY_CHOICE), "Whether force and energy are brought to zero at the cutoff.",
        "shifted_force", NAMES("shifted_force", "plain")},
    {0}};
static const struct block PAIR_BLOCK = {"pair", sizeof(struct OWNER), PAIR_KEYS};
#undef OWNER

#define OWNER drag_block
static const struct key DRAG_KEYS[] = {
    {KEY(implicit, KEY_BOOLEAN), "Solves drag exactly over each step. If false, drag is an ordinary force.", "true"},
    {KEY(ignore_mass, KEY_BOOLEAN), "Does not divide `airresist` by the mass.", "false"},
    {0}};
static const struct block DRAG_BLOCK = {"drag", sizeof(struct OWNER), DRAG_KEYS};
#undef OWNER

#define OWNER water_block
static const struct key WATER_KEYS[] = {
    {KEY(max, KEY_NUMBER), "The swelling ratio of a soaked grain.", "1.25", BETWEEN(1, 10)},
    {0}};
static const struct block WATER_BLOCK = {"water", sizeof(struct OWNER), WATER_KEYS, .optional = true};
#undef OWNER

#define OWNER material
static const struct key MATERIAL_KEYS[] = {
    {KEY(density, KEY_NUMBER), "The density of a dry grain.", "2650", POSITIVE},
    {KEY(epsilon, KEY_WET_DRY), "The pair strength ε, an energy. With neither this nor `cohesion` there "
        "is no pair force.", AT_LEAST(0)},
    {KEY(cohesion, KEY_WET_DRY), "The pair strength as a stress: ε over the diameter cubed.",
        AT_LEAST(0), .instead_of = "epsilon"},
    {SURFACE(damping), "The pair damping γ, and the default for contacts.", AT_LEAST(0)},
    {SURFACE(damping_ratio), "The same, as a share of critical damping. With neither, pairs have none "
        "and contacts have 0.5.", AT_LEAST(0), .instead_of = "damping"},
    {KEY(viscosity, KEY_NUMBER), "μ0: a grain born with water w feels the force −μ0·w·v.", "0", AT_LEAST(0)},
    {SURFACE(stiffness), "The default stiffness of contacts.", POSITIVE},
    {SURFACE(modulus), "The same, as a stress: stiffness over the diameter. With neither, it is chosen "
        "to stop the fastest impact within half a radius.", POSITIVE, .instead_of = "stiffness"},
    {SURFACE(friction), "The default friction coefficient of contacts.", "0.5", AT_LEAST(0)},
    {KEY(water, KEY_BLOCK), "Lets the grains hold water.", .block = &WATER_BLOCK},
    {0}};
const struct block MATERIAL_BLOCK = {"materials", sizeof(struct OWNER), MATERIAL_KEYS};
#undef OWNER

#define OWNER point
static const struct key POINT_KEYS[] = {
    {KEY(attributes, KEY_ATTRIBUTES), "`position` is required. These win over the emitter's."},
    {0}};
static const struct block POINT_BLOCK = {"points", sizeof(struct OWNER), POINT_KEYS, .positioned = true};
#undef OWNER

#define OWNER emitter
static const struct key EMITTER_KEYS[] = {
    {KEY(type, KEY_CHOICE), "What it emits.", .required = true,
        NAMES("points", "lattice", "box", "sphere", "cylinder", "file")},
    {KEY(material, KEY_NAME), "The material's name. It may be left out unless there are several."},
    {KEY(at, KEY_NUMBER), "It fires on the first step at or after this time.", "0", AT_LEAST(0)},
    {KEY(temperature, KEY_NUMBER), "Adds random velocities with no net momentum and Σmv² = (3N − 3)·T.", AT_LEAST(0)},
    {KEY(attributes, KEY_ATTRIBUTES), "For every particle. A scalar given as `[low, high]` is drawn uniformly."},
    {KEY(points, KEY_LIST), "The particles.", .block = &POINT_BLOCK, .only = ONLY(POINTS), .required = true},
    {KEY(cell, KEY_CHOICE), "The cubic cell.", "sc", NAMES("sc", "bcc", "fcc"), .only = ONLY(LATTICE)},
    {KEY(cells, KEY_INTEGERS), "How many cells along each axis.", BETWEEN(1, MOST_PARTICLES),
        .only = ONLY(LATTICE), .required = true},
    {KEY(number_density, KEY_NUMBER), "Particles per unit volume.", POSITIVE, .only = ONLY(LATTICE)},
    {KEY(spacing, KEY_NUMBER), "The edge of a cell. With neither this nor `number_density`, the largest "
        "grains touch.", POSITIVE, .only = ONLY(LATTICE), .instead_of = "number_density"},
    {KEY(origin, KEY_VECTOR), "The first site.", "[0, 0, 0]", .only = ONLY(LATTICE)},
    {KEY(min, KEY_VECTOR), "The low corner.", .only = ONLY(BOX), .required = true},
    {KEY(max, KEY_VECTOR), "The high corner.", .only = ONLY(BOX), .required = true},
    {KEY(center, KEY_VECTOR), "The middle of the shape.", "[0, 0, 0]", .only = ONLY(SPHERE) | ONLY(CYLINDER)},
    {KEY(diameter, KEY_NUMBER), "The width of the shape. (`radius` is always that of a grain.)", POSITIVE,
        .only = ONLY(SPHERE) | ONLY(CYLINDER), .required = true},
    {KEY(height, KEY_NUMBER), "Its length along `axis`.", POSITIVE, .only = ONLY(CYLINDER), .required = true},
    {KEY(axis, KEY_VECTOR), "Its direction.", "[0, 0, 1]", .only = ONLY(CYLINDER)},
    {KEY(count, KEY_INTEGER), "How many grains. With no radius, they are sized to fill the shape; with "
        "one, they spread through it.", BETWEEN(0, MOST_PARTICLES), .only = FILLS},
    {KEY(path, KEY_PATH), "A CSV file, relative to the scene. Its columns win over the emitter's attributes.",
        .only = ONLY(FILE), .required = true},
    {0}};
static const struct block EMITTER_BLOCK = {"emitters", sizeof(struct OWNER), EMITTER_KEYS};
#undef OWNER

#define OWNER collider
static const struct key COLLIDER_KEYS[] = {
    {KEY(type, KEY_CHOICE), "Its shape.", .required = true, NAMES("plane")},
    {KEY(point, KEY_VECTOR), "A point on the plane.", "[0, 0, 0]"},
    {KEY(normal, KEY_VECTOR), "Points to the open side. All of the other side is solid.", "[0, 0, 1]"},
    {SURFACE(stiffness), "Force per depth. This and the values below default to the material's.", POSITIVE},
    {SURFACE(modulus), "The same, as a stress: stiffness over the grain's diameter.", POSITIVE, .instead_of = "stiffness"},
    {SURFACE(damping), "Force per speed.", AT_LEAST(0)},
    {SURFACE(damping_ratio), "The same, as a share of critical damping.", AT_LEAST(0), .instead_of = "damping"},
    {SURFACE(friction), "The friction coefficient.", AT_LEAST(0)},
    {0}};
static const struct block COLLIDER_BLOCK = {"colliders", sizeof(struct OWNER), COLLIDER_KEYS};
#undef OWNER

#define OWNER output_block
static const struct key OUTPUT_KEYS[] = {
    {KEY(fields, KEY_FIELDS), "What frames hold beside `id` and `position`. By default, all that the "
        "scene uses except `force` and `rest`."},
    {KEY(precision, KEY_CHOICE), "Of the reals in frames.", "single", NAMES("single", "double")},
    {KEY(observables_every, KEY_INTEGER), "Steps between rows of `observables.csv`. Each frame has a row "
        "in any case.", BETWEEN(1, MOST_STEPS)},
    {0}};
static const struct block OUTPUT_BLOCK = {"output", sizeof(struct OWNER), OUTPUT_KEYS};
#undef OWNER

#define OWNER description
static const struct key SCENE_KEYS[] = {
    {"silt", KEY_INTEGER, offsetof(struct OWNER, version), "The version of the scene format: 1.",
        AT_LEAST(1), .required = true},
    {KEY(seed, KEY_INTEGER), "Seeds every random draw.", "0", BETWEEN(0, 9007199254740991.0)},
    {KEY(time, KEY_BLOCK), "How long, and how finely.", .block = &TIME_BLOCK, .required = true},
    {KEY(integrator, KEY_CHOICE), "Velocity Verlet, or Houdini's semi-implicit Euler.", "verlet", NAMES("verlet", "euler")},
    {KEY(gravity, KEY_VECTOR), "An acceleration.", "[0, 0, 0]"},
    {KEY(domain, KEY_BLOCK), "A box, periodic or walled. Without one, space is unbounded.", .block = &DOMAIN_BLOCK},
    {KEY(pair, KEY_BLOCK), "The shape of the pair force.", .block = &PAIR_BLOCK},
    {KEY(drag, KEY_BLOCK), "How drag is applied.", .block = &DRAG_BLOCK},
    {KEY(materials, KEY_NAMED), "What grains are made of. With none, there is one with the defaults.", .block = &MATERIAL_BLOCK},
    {KEY(emitters, KEY_LIST), "Where particles come from.", .block = &EMITTER_BLOCK},
    {KEY(colliders, KEY_LIST), "What they land on.", .block = &COLLIDER_BLOCK},
    {KEY(output, KEY_BLOCK), "What is written.", .block = &OUTPUT_BLOCK},
    {0}};
const struct block SCENE_BLOCK = {"scene", sizeof(struct OWNER), SCENE_KEYS};
// clang-format on
