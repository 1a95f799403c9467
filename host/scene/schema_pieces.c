// The schema table's rigid pieces, joints and constraints.
#include "model/particles.h"
#include "scene/description_pieces.h"
#include "scene/schema_table.h"

#define ONLY(type) (1U << PIECE_##type)
#define SOLIDS (ONLY(FRAGMENTS) - 1)
#define GLUE (1U << CONSTRAINT_GLUE)
#define SPRING (1U << CONSTRAINT_SPRING)
#define PULLING (1U << CONSTRAINT_HARD | SPRING)
#define LAW(member, type) KEY_IN(law, member, type)

// clang-format off
#define OWNER copy_keys
static const struct key COPY_KEYS[] = {
    {KEY(name, KEY_NAME), "By default the entry's name, a slash, and the copy's number."},
    {KEY(position, KEY_VECTOR), "Where it is, before the entry's own `rotate` and `position`.", "[0, 0, 0]"},
    {KEY(rotate, KEY_VECTOR), "Degrees about x, then y, then z."},
    {KEY(scale, KEY_NUMBER), "Multiplies its size.", POSITIVE},
    {KEY(stretch, KEY_VECTOR), "The same, for each of its axes.", POSITIVE},
    {KEY(matrix, KEY_POINTS), "Three rows, applied after the entry's."},
    {KEY(velocity, KEY_VECTOR), "Added to the entry's."},
    {KEY(spin, KEY_VECTOR), "Added to the entry's."},
    {0}};
static const struct block COPY_BLOCK = {"copies", sizeof(struct OWNER), COPY_KEYS};
#undef OWNER

#define OWNER piece_keys
static const struct key PIECE_KEYS[] = {
    {KEY(type, KEY_CHOICE), "Its shape. A primitive is centred on the origin, and its axis is z.", .required = true,
        NAMES("box", "sphere", "cylinder", "capsule", "mesh", "fragments")},
    {KEY(name, KEY_NAME), "By default `piece` and the entry's number. Copies, cells and fragments add a slash and their own."},
    {KEY(material, KEY_NAME), "One that holds no water. It may be left out unless there are several."},
    {KEY(size, KEY_VECTOR), "Its sides.", POSITIVE, .only = ONLY(BOX), .required = true},
    {KEY(diameter, KEY_NUMBER), "Its width.", POSITIVE, .only = ONLY(SPHERE) | ONLY(CYLINDER) | ONLY(CAPSULE), .required = true},
    {KEY(height, KEY_NUMBER), "Its length; for a capsule, between the centres of the caps.", POSITIVE,
        .only = ONLY(CYLINDER) | ONLY(CAPSULE), .required = true},
    {KEY(path, KEY_PATH), "A closed mesh, or a frame or the folder of an earlier run. It is relative to the scene.",
        .only = ONLY(MESH) | ONLY(FRAGMENTS)},
    {KEY(up, KEY_CHOICE), "The file's axis that points up.", "z", NAMES("z", "y"), .only = ONLY(MESH)},
    {KEY(frame, KEY_INTEGER), "Which frame of the run at `path`. By default, the last.", BETWEEN(-1e15, 1e15), .only = ONLY(FRAGMENTS)},
    {KEY(at, KEY_NUMBER), "When this run's own fragments become pieces. Give this or `path`.", AT_LEAST(0),
        .only = ONLY(FRAGMENTS), .instead_of = "path"},
    {KEY(least_grains, KEY_INTEGER), "Smaller fragments stay mud, or from a file are left out.", "4",
        BETWEEN(2, MOST_PARTICLES), .only = ONLY(FRAGMENTS)},
    {KEY(cells, KEY_INTEGER), "Cuts it into the Voronoi cells of this many seeded sites.", BETWEEN(1, 100000), .only = SOLIDS},
    {KEY(sites, KEY_POINTS), "Or of these, in the shape's own axes.", .instead_of = "cells", .only = SOLIDS},
    {KEY(mass, KEY_NUMBER), "Of the whole shape as it starts, before a copy's own scale. By default it follows from the density.", POSITIVE},
    {KEY(grain_radius, KEY_NUMBER), "Of the grains that line it. By default there are about 100 to a piece, and they are "
        "little larger than those of any mud. A sphere's own radius makes it one smooth grain.", POSITIVE, .only = SOLIDS},
    {KEY(position, KEY_VECTOR_TRACK), "Where the shape's origin is."},
    {KEY(rotate, KEY_VECTOR_TRACK), "Degrees about x, then y, then z."},
    {KEY(scale, KEY_TRACK), "Multiplies its size. Its keyframes go on [once it is active](pieces.md#changing-size).", POSITIVE},
    {KEY(stretch, KEY_VECTOR_TRACK), "The same, for each of its axes.", POSITIVE},
    {KEY(matrix, KEY_POINTS), "Three rows, which turn, scale and shear the shape before all else."},
    {KEY(velocity, KEY_VECTOR), "What it starts with, if it is active from the start."},
    {KEY(spin, KEY_VECTOR), "The same for its angular velocity, in radians per unit time."},
    {KEY(airresist, KEY_NUMBER), "Of each piece, against still air, as for a particle of its mass.", AT_LEAST(0)},
    {KEY(drag, KEY_NUMBER), "A multiplier on that and on the winds'. By default 1; with 0, no wind moves it.", AT_LEAST(0)},
    {KEY(dragexp, KEY_NUMBER), "Blends linear drag (1) into quadratic drag (2, the default).", BETWEEN(1, 2)},
    {KEY(porous, KEY_BOOLEAN), "Lets through particles that have no pair force, and mud that fits between its grains.", "false"},
    {KEY(active, KEY_BOOLEAN), "If false it never moves of itself: it follows its keyframes, or stays put.", "true"},
    {KEY(active_at, KEY_NUMBER), "When it leaves its keyframes. By default, at the last of `position` and `rotate`, "
        "or never if they loop.", AT_LEAST(0)},
    {KEY(copies, KEY_LIST), "Copies, each with its own transform.", .block = &COPY_BLOCK},
    {KEY(copy_to, KEY_PATH), "Or a file of points, with `pscale`, `orient` and `v` if it has them."},
    {KEY(grid, KEY_INTEGERS), "Or this many copies along each axis, from the origin on.", BETWEEN(1, 1000000), .instead_of = "copy_to"},
    {KEY(spacing, KEY_VECTOR), "From one of those to the next."},
    {KEY(random_scale, KEY_RANGE), "Each copy draws a further scale from this.", POSITIVE},
    {KEY(random_rotate, KEY_BOOLEAN), "Turns each copy at random.", "false"},
    {0}};
const struct block PIECE_BLOCK = {"pieces", sizeof(struct OWNER), PIECE_KEYS};
#undef OWNER

#define OWNER joint_keys
static const struct key JOINT_KEYS[] = {
    {KEY(name, KEY_NAME), "What anchors call it.", .required = true},
    {KEY(parent, KEY_NAME), "An earlier joint, in whose axes it moves."},
    {KEY(position, KEY_VECTOR_TRACK), "Where it is."},
    {KEY(rotate, KEY_VECTOR_TRACK), "Degrees about x, then y, then z."},
    {0}};
const struct block JOINT_BLOCK = {"joints", sizeof(struct OWNER), JOINT_KEYS};
#undef OWNER

#define OWNER anchor_keys
static const struct key ANCHOR_KEYS[] = {
    {KEY(piece, KEY_NAME), "The piece that it is fixed in. With none of this and the next two, it is fixed in the world."},
    {KEY(joint, KEY_NAME), "Or the joint.", .instead_of = "piece"},
    {KEY(particle, KEY_INTEGER), "Or the id of a particle that is there from the start.", AT_LEAST(0)},
    {KEY(position, KEY_VECTOR), "Where it is in the world, at the start."},
    {KEY(offset, KEY_VECTOR), "Or where it is from the piece's centre of mass, in its shape's axes and units, or from the joint. "
        "By default it is at that centre.", .instead_of = "position"},
    {KEY(vertex, KEY_INTEGER), "Or the number of a vertex of the piece's shape.", AT_LEAST(0)},
    {KEY(point, KEY_INTEGER), "Or the number of one of the piece's grains, from 0 in order of id.", AT_LEAST(0)},
    {0}};
static const struct block ANCHOR_BLOCK = {"anchor", sizeof(struct OWNER), ANCHOR_KEYS, .optional = true};
#undef OWNER

#define OWNER connect_keys
static const struct key CONNECT_KEYS[] = {
    {KEY(pieces, KEY_NAMES), "Names of pieces or of their entries, in a list or with spaces between. By default, all."},
    {KEY(mode, KEY_CHOICE), "How [neighbours are connected](pieces.md#connecting-neighbours).", "surface_points",
        NAMES("points", "surface_points", "adjacent_points")},
    {KEY(search_radius, KEY_NUMBER), "A length, by default 3 times the largest grain radius. For `adjacent_points`, a factor on "
        "the sum of two radii, by default 1.25.", POSITIVE},
    {KEY(max_search_points, KEY_INTEGER), "Each point looks at no more than this many nearest ones.", "100", BETWEEN(1, MOST_PARTICLES)},
    {KEY(max_connections, KEY_INTEGER), "Each point links to no more than this many other pieces. By default there is no limit.",
        BETWEEN(1, MOST_PARTICLES)},
    {KEY(uniform_radius, KEY_BOOLEAN), "For `adjacent_points`: takes twice a point's own radius for the sum.", "false"},
    {0}};
static const struct block CONNECT_BLOCK = {"connect", sizeof(struct OWNER), CONNECT_KEYS, .optional = true};
#undef OWNER

#define OWNER pairing_keys
static const struct key PAIRING_KEYS[] = {
    {KEY(from, KEY_BLOCK), "The first anchor.", .block = &ANCHOR_BLOCK, .required = true},
    {KEY(to, KEY_BLOCK), "The second.", .block = &ANCHOR_BLOCK},
    {LAW(holds, KEY_CHOICE), "This and the keys below override the entry's.", NAMES("position", "rotation", "all")},
    {LAW(condof, KEY_INTEGER), "", BETWEEN(0, 3)},
    {LAW(condir, KEY_VECTOR), ""},
    {LAW(rest, KEY_NUMBER), "", AT_LEAST(0)},
    {LAW(stiffness, KEY_NUMBER), "", AT_LEAST(0)},
    {LAW(damping, KEY_NUMBER), "", AT_LEAST(0)},
    {LAW(angular_stiffness, KEY_NUMBER), "", AT_LEAST(0)},
    {LAW(angular_damping, KEY_NUMBER), "", AT_LEAST(0)},
    {LAW(break_force, KEY_NUMBER), "", POSITIVE},
    {LAW(break_distance, KEY_NUMBER), "", POSITIVE},
    {LAW(break_torque, KEY_NUMBER), "", POSITIVE},
    {LAW(break_angle, KEY_NUMBER), "", BETWEEN(0, 180)},
    {LAW(strength, KEY_NUMBER), "", AT_LEAST(-1)},
    {LAW(half_life, KEY_NUMBER), "", POSITIVE},
    {LAW(propagation, KEY_NUMBER), "", AT_LEAST(0)},
    {LAW(propagation_rounds, KEY_INTEGER), "", BETWEEN(0, MOST_ROUNDS)},
    {LAW(next, KEY_NAME), ""},
    {0}};
static const struct block PAIRING_BLOCK = {"each", sizeof(struct OWNER), PAIRING_KEYS};
#undef OWNER

#define OWNER constraint_keys
static const struct key CONSTRAINT_KEYS[] = {
    {KEY(type, KEY_CHOICE), "Its kind.", .required = true, NAMES("glue", "hard", "spring")},
    {KEY(name, KEY_NAME), "What `next` calls it. A named entry need not join anything."},
    {KEY(from, KEY_BLOCK), "The first anchor of a single constraint.", .block = &ANCHOR_BLOCK},
    {KEY(to, KEY_BLOCK), "The second. By default, the world where the first starts.", .block = &ANCHOR_BLOCK},
    {KEY(each, KEY_LIST), "More constraints, each with its own anchors and overrides.", .block = &PAIRING_BLOCK},
    {KEY(connect, KEY_BLOCK), "More, between neighbouring pieces.", .block = &CONNECT_BLOCK},
    {LAW(holds, KEY_CHOICE), "What it holds.", "position", NAMES("position", "rotation", "all"), .only = PULLING},
    {LAW(condof, KEY_INTEGER), "How many degrees of freedom of that are constrained.", "3", BETWEEN(0, 3), .only = PULLING},
    {LAW(condir, KEY_VECTOR), "With `condof` 1, the normal of the free plane; with 2, the free axis. It is given in the world "
        "at the start, and turns with the second anchor.", .only = PULLING},
    {LAW(rest, KEY_NUMBER), "The distance to hold between the anchors. By default they are held as they start.", AT_LEAST(0), .only = PULLING},
    {LAW(stiffness, KEY_NUMBER), "Force per distance.", AT_LEAST(0), .only = SPRING},
    {LAW(damping, KEY_NUMBER), "Force per speed.", "0", AT_LEAST(0), .only = SPRING},
    {LAW(angular_stiffness, KEY_NUMBER), "Torque per radian.", AT_LEAST(0), .only = SPRING},
    {LAW(angular_damping, KEY_NUMBER), "Torque per angular speed.", "0", AT_LEAST(0), .only = SPRING},
    {LAW(break_force, KEY_NUMBER), "It breaks when its `force` passes this.", POSITIVE, .only = PULLING},
    {LAW(break_distance, KEY_NUMBER), "Or its `distance`.", POSITIVE, .only = PULLING},
    {LAW(break_torque, KEY_NUMBER), "Or its `torque`.", POSITIVE, .only = PULLING},
    {LAW(break_angle, KEY_NUMBER), "Or its `angle`, in degrees.", BETWEEN(0, 180), .only = PULLING},
    {LAW(strength, KEY_NUMBER), "It breaks when its `impact`, an impulse, passes this. -1 is never.", "-1", AT_LEAST(-1), .only = GLUE},
    {LAW(half_life, KEY_NUMBER), "The time in which `impact` halves.", "0.1", POSITIVE, .only = GLUE},
    {LAW(propagation, KEY_NUMBER), "The weight with which an impulse spreads through it; the piece itself weighs 1.", "1",
        AT_LEAST(0), .only = GLUE},
    {LAW(propagation_rounds, KEY_INTEGER), "How many times over an impulse spreads.", "1", BETWEEN(0, MOST_ROUNDS), .only = GLUE},
    {LAW(next, KEY_NAME), "The name of the entry whose kind and values take over when it breaks."},
    {0}};
const struct block CONSTRAINT_BLOCK = {"constraints", sizeof(struct OWNER), CONSTRAINT_KEYS};
// clang-format on
