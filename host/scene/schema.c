// The schema table, but for the materials.
#include "model/particles.h"
#include "scene/schema_table.h"

#define ONLY(type) (1U << EMITTER_##type)
#define FILLS (ONLY(BOX) | ONLY(SPHERE) | ONLY(CYLINDER) | ONLY(MESH))
#define FILES (ONLY(FILE) | ONLY(MESH))
#define STREAMS (FILLS | ONLY(POINTS))
#define LINKAGES (ONLY(CHAIN) | ONLY(SHEET) | ONLY(PENDULUMS))
#define SHAPE(type) (1U << COLLIDER_##type)
#define MOST_STEPS 1e15

// clang-format off
#define OWNER time_block
static const struct key TIME_KEYS[] = {
    {KEY(dt, KEY_NUMBER), "The time step.", "auto", POSITIVE},
    {KEY(duration, KEY_NUMBER), "How long to simulate. Give this or `steps`.", AT_LEAST(0)},
    {KEY(steps, KEY_INTEGER), "How many steps to take. It wins over `duration`.", BETWEEN(0, MOST_STEPS)},
    {KEY(fps, KEY_NUMBER), "Frames per second of playback. If it is left out, a `duration` gets 24, and "
        "`steps` get a frame at each end.", POSITIVE},
    {KEY(frame_every, KEY_INTEGER), "Steps between frames. It wins over `fps` and `speed`.", BETWEEN(1, MOST_STEPS)},
    {KEY(speed, KEY_TRACK), "Simulated time per second of playback: 0.1 is slow motion. Keys are in simulated time.", "1", POSITIVE},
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
        "contact values, and `kill` removes what leaves.", "open", NAMES("open", "wall", "kill")},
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

#define OWNER point
static const struct key POINT_KEYS[] = {
    {KEY(attributes, KEY_ATTRIBUTES), "`position` is required. These win over the emitter's."},
    {KEY(group, KEY_NAMES), "The groups that it is in, beside the emitter's."},
    {0}};
static const struct block POINT_BLOCK = {"points", sizeof(struct OWNER), POINT_KEYS, .positioned = true};
#undef OWNER

#define OWNER emitter
static const struct key EMITTER_KEYS[] = {
    {KEY(type, KEY_CHOICE), "What it emits.", .required = true,
        NAMES("points", "lattice", "box", "sphere", "cylinder", "file", "mesh", "clump", "chain", "sheet", "pendulums")},
    {KEY(material, KEY_NAME), "The material's name. It may be left out if there is only one, or if a file gives each particle's."},
    {KEY(at, KEY_NUMBER), "It fires on the first step at or after this time.", "0", AT_LEAST(0)},
    {KEY(temperature, KEY_NUMBER), "Adds random velocities with no net momentum and Σmv² = (3N − 3)·T.", AT_LEAST(0)},
    {KEY(attributes, KEY_ATTRIBUTES), "For every particle. A scalar given as `[low, high]` is drawn uniformly."},
    {KEY(group, KEY_NAMES), "The groups that its particles are in."},
    {KEY_IN(stream, rate, KEY_TRACK), "Makes it a [stream](toolkit.md#streams) of this many particles per unit time, from `at` on.", AT_LEAST(0), .only = STREAMS},
    {KEY_IN(stream, duration, KEY_NUMBER), "How long a stream flows. By default, for ever.", POSITIVE, .only = STREAMS},
    {KEY_IN(stream, translate, KEY_VECTOR_TRACK), "Moves a stream's source, or the pins and pivots.", .only = STREAMS | LINKAGES},
    {KEY_IN(stream, inherit_velocity, KEY_NUMBER), "The share of the source's velocity that a stream's particles get. By default, all.", .only = STREAMS},
    {KEY_IN(stream, velocity_spread, KEY_NUMBER), "Each of a stream's particles gets a random velocity of up to this speed, too.", AT_LEAST(0), .only = STREAMS},
    {KEY(points, KEY_LIST), "The particles.", .block = &POINT_BLOCK, .only = ONLY(POINTS), .required = true},
    {KEY(cell, KEY_CHOICE), "The cubic cell.", "sc", NAMES("sc", "bcc", "fcc"), .only = ONLY(LATTICE)},
    {KEY(cells, KEY_INTEGERS), "How many cells along each axis.", BETWEEN(1, MOST_PARTICLES),
        .only = ONLY(LATTICE), .required = true},
    {KEY(number_density, KEY_NUMBER), "Particles per unit volume.", POSITIVE, .only = ONLY(LATTICE)},
    {KEY(spacing, KEY_NUMBER), "The edge of a cell. With neither this nor `number_density`, the largest "
        "grains touch.", POSITIVE, .only = ONLY(LATTICE), .instead_of = "number_density"},
    {KEY(origin, KEY_VECTOR), "The first site, or where the mesh's origin goes.", "[0, 0, 0]", .only = ONLY(LATTICE) | ONLY(MESH)},
    {KEY(min, KEY_VECTOR), "The low corner.", .only = ONLY(BOX), .required = true},
    {KEY(max, KEY_VECTOR), "The high corner.", .only = ONLY(BOX), .required = true},
    {KEY(center, KEY_VECTOR), "The middle of the shape, or the point that clumps are dropped over.", "[0, 0, 0]",
        .only = ONLY(SPHERE) | ONLY(CYLINDER) | ONLY(CLUMP)},
    {KEY(diameter, KEY_NUMBER), "The width of the shape. (`radius` is always that of a grain.)", POSITIVE,
        .only = ONLY(SPHERE) | ONLY(CYLINDER), .required = true},
    {KEY(height, KEY_NUMBER), "Its length along `axis`.", POSITIVE, .only = ONLY(CYLINDER), .required = true},
    {KEY(axis, KEY_VECTOR), "Its direction.", "[0, 0, 1]", .only = ONLY(CYLINDER)},
    {KEY(count, KEY_INTEGER), "How many grains. With no radius, they are sized to fill the shape; with "
        "one, they spread through it.", BETWEEN(0, MOST_PARTICLES), .only = FILLS},
    {KEY_IN(file, path, KEY_PATH), "A [file of particles](import.md) or a run's folder, whose values win over the emitter's "
        "attributes, or a closed mesh. It is relative to the scene.", .only = FILES, .required = true},
    {KEY_IN(file, scale, KEY_NUMBER), "Multiplies the file's lengths.", "1", POSITIVE, .only = FILES},
    {KEY_IN(file, up, KEY_CHOICE), "The file's axis that points up.", "z", NAMES("z", "y"), .only = FILES},
    {KEY(frame, KEY_INTEGER), "Which frame of a run or a trajectory, from 0. Negative numbers count from the end. "
        "By default, the last.", BETWEEN(-MOST_STEPS, MOST_STEPS), .only = ONLY(FILE)},
    {KEY_IN(clump, drops, KEY_INTEGER), "How many clumps.", "1", BETWEEN(1, 100000), .only = ONLY(CLUMP)},
    {KEY_IN(clump, interval, KEY_NUMBER), "The time from one to the next.", "0", AT_LEAST(0), .only = ONLY(CLUMP)},
    {KEY_IN(clump, spread, KEY_NUMBER), "How far to the side of `center` they may fall. By default 0 for one clump, and "
        "0.7 diameters for more.", AT_LEAST(0), .only = ONLY(CLUMP)},
    {KEY_IN(clump, drop_height, KEY_RANGE), "How far a clump's underside is above `center`. By default, its diameter.",
        AT_LEAST(0), .only = ONLY(CLUMP)},
    {KEY_IN(clump, diameter, KEY_RANGE), "That of a ball of its volume. If it does not follow from `count` and a radius, 0.15.",
        POSITIVE, .only = ONLY(CLUMP)},
    {KEY_IN(clump, count, KEY_RANGE), "Its grains. If it does not follow from `diameter` and a radius, 3000.",
        BETWEEN(1, MOST_PARTICLES), .only = ONLY(CLUMP)},
    {KEY_IN(clump, noise, KEY_RANGE), "How lumpy it is: 0 is a ball.", "0.6", BETWEEN(0, 1), .only = ONLY(CLUMP)},
    {KEY_IN(clump, mixing, KEY_RANGE), "How water and grain size vary within it: 0 in smooth patches, 1 at random.",
        "0.6", BETWEEN(0, 1), .only = ONLY(CLUMP)},
    {KEY_IN(linkage, from, KEY_VECTOR), "The first particle, or pivot.", .only = LINKAGES, .required = true},
    {KEY_IN(linkage, to, KEY_VECTOR), "The last of its row. Give it unless `count` is 1.", .only = LINKAGES},
    {KEY(count, KEY_INTEGER), "How many there are in a row.", BETWEEN(1, MOST_PARTICLES), .only = LINKAGES, .required = true},
    {KEY_IN(linkage, across, KEY_VECTOR), "From the first row to the last.", .only = ONLY(SHEET), .required = true},
    {KEY_IN(linkage, rows, KEY_INTEGER), "How many rows.", BETWEEN(2, MOST_PARTICLES), .only = ONLY(SHEET), .required = true},
    {KEY_IN(linkage, diagonals, KEY_BOOLEAN), "Whether springs cross each square, to resist shear.", "true", .only = ONLY(SHEET)},
    {KEY_IN(linkage, spring, KEY_BLOCK), "What joins each particle to the next.", .block = &SPRING_BLOCK, .only = ONLY(CHAIN) | ONLY(SHEET), .required = true},
    {KEY_IN(linkage, pin, KEY_CHOICES), "The ends that are pinned.", "[]", NAMES("first", "last"), .only = ONLY(CHAIN)},
    {KEY_IN(linkage, pin, KEY_CHOICES), "What is pinned: the first or last row, the first (`left`) or last of each row, or the corners.", "[]",
        NAMES("first", "last", "left", "right", "corners"), .only = ONLY(SHEET)},
    {KEY_IN(linkage, length, KEY_NUMBER), "Of the first rod.", POSITIVE, .only = ONLY(PENDULUMS), .required = true},
    {KEY_IN(linkage, last_length, KEY_NUMBER), "Of the last, if it differs. Between them the frequencies are evenly spaced.", POSITIVE, .only = ONLY(PENDULUMS)},
    {KEY_IN(linkage, angle, KEY_NUMBER), "How far they start from hanging, in degrees about the row.", "0", .only = ONLY(PENDULUMS)},
    {KEY_IN(linkage, damping, KEY_TRACK), "The rate at which a swing's speed decays.", AT_LEAST(0), .only = ONLY(PENDULUMS)},
    {0}};
static const struct block EMITTER_BLOCK = {"emitters", sizeof(struct OWNER), EMITTER_KEYS};
#undef OWNER

#define OWNER collider
static const struct key COLLIDER_KEYS[] = {
    {KEY(type, KEY_CHOICE), "Its shape.", .required = true, NAMES("plane", "box", "sphere", "capsule", "mesh")},
    {KEY(point, KEY_VECTOR), "A point on the plane.", "[0, 0, 0]", .only = SHAPE(PLANE)},
    {KEY(normal, KEY_VECTOR), "Points to the open side. All of the other side is solid.", "[0, 0, 1]", .only = SHAPE(PLANE)},
    {KEY(min, KEY_VECTOR), "The low corner.", .only = SHAPE(BOX), .required = true},
    {KEY(max, KEY_VECTOR), "The high corner.", .only = SHAPE(BOX), .required = true},
    {KEY(tray, KEY_BOOLEAN), "Makes the box a hollow, open toward +z, with a floor and walls round it.", "false", .only = SHAPE(BOX)},
    {KEY(thickness, KEY_NUMBER), "Of a tray (by default a twentieth of its width), or of the shell that an open mesh "
        "becomes (three cells).", POSITIVE, .only = SHAPE(BOX) | SHAPE(MESH)},
    {KEY(center, KEY_VECTOR), "The middle.", "[0, 0, 0]", .only = SHAPE(SPHERE)},
    {KEY(from, KEY_VECTOR), "The centre of one cap.", .only = SHAPE(CAPSULE), .required = true},
    {KEY(to, KEY_VECTOR), "The centre of the other.", .only = SHAPE(CAPSULE), .required = true},
    {KEY(diameter, KEY_NUMBER), "Its width.", POSITIVE, .only = SHAPE(SPHERE) | SHAPE(CAPSULE), .required = true},
    {KEY_IN(file, path, KEY_PATH), "An OBJ, STL, PLY, glTF or other mesh file, relative to the scene.", .only = SHAPE(MESH), .required = true},
    {KEY_IN(file, scale, KEY_NUMBER), "Multiplies the file's lengths.", "1", POSITIVE, .only = SHAPE(MESH)},
    {KEY_IN(file, up, KEY_CHOICE), "The file's axis that points up.", "z", NAMES("z", "y"), .only = SHAPE(MESH)},
    {KEY(resolution, KEY_INTEGER), "The cells of its distance field along its longest side. What is thinner than two "
        "cells may be lost.", "128", BETWEEN(4, 4096), .only = SHAPE(MESH)},
    {KEY(rotate, KEY_VECTOR_TRACK), "Degrees about x, then y, then z, through `pivot`."},
    {KEY(pivot, KEY_VECTOR), "By default the middle of the shape, a plane's `point`, or a mesh's origin."},
    {KEY(translate, KEY_VECTOR_TRACK), "Moves it, after `rotate`."},
    {SURFACE(stiffness), "Force per depth. This and the values below default to the material's.", POSITIVE},
    {SURFACE(modulus), "The same, as a stress: stiffness over the grain's diameter.", POSITIVE, .instead_of = "stiffness"},
    {SURFACE(damping), "Force per speed.", AT_LEAST(0)},
    {SURFACE(damping_ratio), "The same, as a share of critical damping.", AT_LEAST(0), .instead_of = "damping"},
    {SURFACE(friction), "The friction coefficient.", AT_LEAST(0)},
    {SURFACE(adhesion), "The force with which a set grain holds on to it.", AT_LEAST(0)},
    {SURFACE(adhesion_stress), "The same, as a stress: force over the grain's diameter squared.", AT_LEAST(0), .instead_of = "adhesion"},
    {SURFACE(grip_stiffness), "The stiffness of that hold.", POSITIVE},
    {SURFACE(grip_modulus), "The same, as a stress.", POSITIVE, .instead_of = "grip_stiffness"},
    {0}};
static const struct block COLLIDER_BLOCK = {"colliders", sizeof(struct OWNER), COLLIDER_KEYS};
#undef OWNER

#define OWNER rain
static const struct key RAIN_KEYS[] = {
    {KEY(at, KEY_NUMBER), "When it starts.", AT_LEAST(0), .required = true},
    {KEY(duration, KEY_NUMBER), "How long it lasts. Nothing dries meanwhile.", POSITIVE, .required = true},
    {KEY(rate, KEY_NUMBER), "β in dw/dt = β·w. By default, what soaks a dry grain in open air in a quarter of the time.", POSITIVE},
    {0}};
static const struct block RAIN_BLOCK = {"rain", sizeof(struct OWNER), RAIN_KEYS};
#undef OWNER

#define OWNER erosion_block
static const struct key EROSION_KEYS[] = {
    {KEY(at, KEY_NUMBER), "The time of the first round.", AT_LEAST(0), .required = true},
    {KEY(interval, KEY_NUMBER), "The time from one round to the next. Give it unless `rounds` is 1.", POSITIVE},
    {KEY(rounds, KEY_INTEGER), "How many. By default they go on.", BETWEEN(1, MOST_STEPS)},
    {KEY(least_bonds, KEY_NUMBER), "A set grain at the surface erodes if its bonds hold it less than this many sound, dry ones.", "4", POSITIVE},
    {KEY(remove, KEY_BOOLEAN), "Removes what erodes. Otherwise it falls as dust.", "false"},
    {KEY(dust_cohesion, KEY_NUMBER), "Multiplies the ε of dust.", "0.01", BETWEEN(0.0001, 1)},
    {0}};
static const struct block EROSION_BLOCK = {"erosion", sizeof(struct OWNER), EROSION_KEYS, .optional = true};
#undef OWNER

#define OWNER fracture_block
static const struct key FRACTURE_KEYS[] = {
    {KEY(at, KEY_NUMBER), "When the grains are divided among the cells.", AT_LEAST(0), .required = true},
    {KEY(cells, KEY_INTEGER), "How many sites to draw from the grains' places. Give this or `sites`.", BETWEEN(1, 1000000)},
    {KEY(sites, KEY_POINTS), "The sites.", .instead_of = "cells"},
    {KEY(bond_factor, KEY_NUMBER), "Multiplies the strength of bonds between cells from then on. 0 cuts them.", "0", BETWEEN(0, 1)},
    {0}};
static const struct block FRACTURE_BLOCK = {"fracture", sizeof(struct OWNER), FRACTURE_KEYS, .optional = true};
#undef OWNER

#define OWNER output_block
static const struct key OUTPUT_KEYS[] = {
    {KEY(fields, KEY_FIELDS), "What frames hold beside `id` and `position`. By default, all that the "
        "scene uses except `force`, `rest`, `exposed` and `stress`."},
    {KEY(bonds, KEY_CHOICES), "What frames hold of the bonds, if the scene has any. The other two bring `pairs` with them.",
        "[pairs]", NAMES("pairs", "strain", "strength")},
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
    {KEY(packing, KEY_INTEGER), "The method of random packing. 2 is about ten times as fast as 1, and puts the grains in other places. Now and then it fits a few more. "
        "It is 2 unless given, and a resumed run keeps its own.", NULL, BETWEEN(1, 2)},
    {KEY(time, KEY_BLOCK), "How long, and how finely.", .block = &TIME_BLOCK, .required = true},
    {KEY(integrator, KEY_CHOICE), "Velocity Verlet, or Houdini's semi-implicit Euler.", "verlet", NAMES("verlet", "euler")},
    {KEY(relax_overlaps, KEY_BOOLEAN), "Moves given grains that [overlap](runs.md#overlapping-input) apart, and out of colliders, "
        "before they are born.", "false"},
    {KEY(gravity, KEY_VECTOR), "An acceleration.", "[0, 0, 0]"},
    {KEY(domain, KEY_BLOCK), "A box, periodic or walled. Without one, space is unbounded.", .block = &DOMAIN_BLOCK},
    {KEY(pair, KEY_BLOCK), "The shape of the pair force.", .block = &PAIR_BLOCK},
    {KEY(drag, KEY_BLOCK), "How drag is applied.", .block = &DRAG_BLOCK},
    {KEY(materials, KEY_NAMED), "What grains are made of. With none, there is one with the defaults.", .block = &MATERIAL_BLOCK},
    {KEY(emitters, KEY_LIST), "Where particles come from.", .block = &EMITTER_BLOCK},
    {KEY(colliders, KEY_LIST), "What they land on.", .block = &COLLIDER_BLOCK},
    {KEY(forces, KEY_LIST), "Fields that push, turn and remove particles.", .block = &FORCE_BLOCK},
    {KEY(links, KEY_LIST), "Springs, rods and pins.", .block = &LINK_BLOCK},
    {KEY(pieces, KEY_LIST), "Rigid bodies.", .block = &PIECE_BLOCK},
    {KEY(joints, KEY_LIST), "A keyframed hierarchy, for constraints to be tied to.", .block = &JOINT_BLOCK},
    {KEY(constraints, KEY_LIST), "What holds pieces together.", .block = &CONSTRAINT_BLOCK},
    {KEY(rain, KEY_LIST), "Showers, which wet the grains again.", .block = &RAIN_BLOCK},
    {KEY(erosion, KEY_BLOCK), "Wears loose grains off the surface.", .block = &EROSION_BLOCK},
    {KEY(fracture, KEY_BLOCK), "Breaks set mud along Voronoi cells.", .block = &FRACTURE_BLOCK},
    {KEY(output, KEY_BLOCK), "What is written.", .block = &OUTPUT_BLOCK},
    {0}};
const struct block SCENE_BLOCK = {"scene", sizeof(struct OWNER), SCENE_KEYS};
// clang-format on
