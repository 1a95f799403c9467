// The schema table's materials.
#include "scene/schema_table.h"

#define LAW(member) KEY_IN(law, member, KEY_NUMBER)

// clang-format off
#define OWNER water_block
static const struct key WATER_KEYS[] = {
    {KEY(max, KEY_NUMBER), "The swelling ratio of a soaked grain.", "1.25", BETWEEN(1, 10)},
    {KEY(drying_rate, KEY_NUMBER), "α in dw/dt = −α·w. With neither this nor `drying_time`, nothing dries.", AT_LEAST(0)},
    {KEY(drying_time, KEY_NUMBER), "How long a soaked grain in open air takes to dry: α = ln(max)/time.",
        POSITIVE, .instead_of = "drying_rate"},
    {KEY(drying_starts, KEY_NUMBER), "The time at which drying starts.", "0", AT_LEAST(0)},
    {KEY(drying_scatter, KEY_NUMBER), "Each grain's rate differs by up to this share.", "0", BETWEEN(0, 1)},
    {KEY(exposure, KEY_NUMBER), "How much being buried slows drying and wetting: 0 not at all, 1 wholly.", "0", BETWEEN(0, 1)},
    {KEY(exchange, KEY_NUMBER), "The rate at which two grains that touch share water.", "0", AT_LEAST(0)},
    {0}};
static const struct block WATER_BLOCK = {"water", sizeof(struct OWNER), WATER_KEYS, .optional = true};
#undef OWNER

#define OWNER bonds_block
static const struct key BONDS_KEYS[] = {
    {LAW(set_below), "A grain sets when its water falls below this. 1 is never.", "1.15", AT_LEAST(1)},
    {LAW(reach), "It bonds to the set grains within this times the sum of their radii. 0 gives grip without bonds.",
        "1.25", BETWEEN(0, 3)},
    {LAW(stiffness), "Force per stretch. Give this or `modulus`, unless `reach` is 0.", POSITIVE},
    {LAW(modulus), "The same, as a stress: stiffness over the sum of the radii.", POSITIVE, .instead_of = "stiffness"},
    {LAW(damping), "Force per speed of stretching.", AT_LEAST(0)},
    {LAW(damping_ratio), "The same, as a share of critical damping. With neither, there is none.", AT_LEAST(0), .instead_of = "damping"},
    {LAW(break_strain), "A bond breaks when its stretch over its rest length passes this times its strength.", "0.04", POSITIVE},
    {LAW(scatter), "Each bond's breaking strain differs by up to this share.", "0", BETWEEN(0, 1)},
    {LAW(strength), "C0, the strength of a bond between like, soaked grains.", "1", POSITIVE},
    {LAW(mismatch), "α_c: the strength falls by exp(−α_c·Δw) where the two grains' water differs.", "0", AT_LEAST(0)},
    {LAW(threshold), "A bond that is weaker than this breaks.", "0", AT_LEAST(0)},
    {LAW(hardening), "The strength of a dry bond, over that of a soaked one.", "1", POSITIVE},
    {0}};
static const struct block BONDS_BLOCK = {"bonds", sizeof(struct OWNER), BONDS_KEYS, .optional = true};
#undef OWNER

#define OWNER material
static const struct key MATERIAL_KEYS[] = {
    {KEY(density, KEY_NUMBER), "The density of a dry grain.", "2650", POSITIVE},
    {KEY(preset, KEY_CHOICE), "Gives [its own defaults](mud.md#presets) to the keys that are left out.", NAMES("mud", "slurry", "clay")},
    {KEY(length_scale, KEY_NUMBER), "The length that a preset is scaled to. By default, the cube root of the volume of "
        "the largest thing that is emitted.", POSITIVE},
    {KEY(epsilon, KEY_WET_DRY), "The pair strength ε, an energy. With neither this nor `cohesion` there "
        "is no pair force.", AT_LEAST(0)},
    {KEY(cohesion, KEY_WET_DRY), "The pair strength as a stress: ε over the diameter cubed.",
        AT_LEAST(0), .instead_of = "epsilon"},
    {SURFACE(damping), "The pair damping γ, and the default for contacts.", AT_LEAST(0)},
    {SURFACE(damping_ratio), "The same, as a share of critical damping. With neither, pairs have none "
        "and contacts have 0.5.", AT_LEAST(0), .instead_of = "damping"},
    {KEY(restitution, KEY_NUMBER), "The same, as the share of its speed with which a rigid piece bounces back. Below 0.05 "
        "it acts as 0.05.", BETWEEN(0, 1), .instead_of = "damping_ratio"},
    {KEY(viscosity, KEY_NUMBER), "μ0: a grain born with water w feels the force −μ0·w·v, and more as it dries.", AT_LEAST(0)},
    {KEY(viscous_rate, KEY_NUMBER), "The same, as a rate: μ0 over the mass.", AT_LEAST(0), .instead_of = "viscosity"},
    {KEY(viscosity_cap, KEY_NUMBER), "The most that drying multiplies the viscosity by.", "25", AT_LEAST(1)},
    {KEY(mass_follows_water, KEY_BOOLEAN), "Keeps the mass in step with exp(−w), so that it grows as a grain dries.", "false"},
    {SURFACE(stiffness), "The default stiffness of contacts.", POSITIVE},
    {SURFACE(modulus), "The same, as a stress: stiffness over the diameter. With neither, it is chosen "
        "to stop the fastest impact within half a radius.", POSITIVE, .instead_of = "stiffness"},
    {SURFACE(friction), "The default friction coefficient of contacts.", "0.5", AT_LEAST(0)},
    {SURFACE(adhesion), "The default force with which a set grain holds on to a collider.", AT_LEAST(0)},
    {SURFACE(adhesion_stress), "The same, as a stress: force over the diameter squared.", AT_LEAST(0), .instead_of = "adhesion"},
    {SURFACE(grip_stiffness), "The default stiffness of that hold.", POSITIVE},
    {SURFACE(grip_modulus), "The same, as a stress. With neither, it is that of the contact.", POSITIVE, .instead_of = "grip_stiffness"},
    {KEY(water, KEY_BLOCK), "Lets the grains hold water.", .block = &WATER_BLOCK},
    {KEY(bonds, KEY_BLOCK), "Lets the grains set.", .block = &BONDS_BLOCK},
    {0}};
const struct block MATERIAL_BLOCK = {"materials", sizeof(struct OWNER), MATERIAL_KEYS};
// clang-format on
