// A material's constants, and the laws that give a grain's properties from its water.
#pragma once

#include <math.h>
#include <stdbool.h>

struct pair_law {
    double sigma_scale;
    double cutoff; // in σ
    bool shifted;
};

// Here and below, of each constant and its twin at most one is not zero.
struct bond_law {
    double set_below; // 0: it never sets
    double reach;
    double stiffness;
    double modulus;
    double damping;
    double damping_ratio;
    double break_strain;
    double scatter;
    double strength;
    double mismatch;
    double threshold;
    double hardening;
};

struct substance {
    double water_max;
    double strength_wet; // ε, or if `is_stress`, ε over the diameter cubed
    double strength_dry;
    bool is_stress;
    double damping;
    double damping_ratio;
    double viscosity;
    double viscous_rate;
    double viscosity_cap;
    bool mass_follows_water;
    double drying_rate;
    double drying_starts;
    double drying_scatter;
    double exposure;
    double exchange;
    struct bond_law bonds;
};

// The curvature of the untruncated pair potential at its minimum, for two like grains.
static inline double pair_stiffness(const struct pair_law *law, double epsilon, double radius)
{
    const double sigma = 2 * law->sigma_scale * radius;
    return 18 * epsilon / (cbrt(2) * sigma * sigma);
}

static inline bool substance_bonds(const struct substance *substance)
{
    return substance->bonds.set_below > 1 && substance->bonds.reach > 0;
}

static inline bool substance_soaks(const struct substance *substance)
{
    return substance->exposure > 0 || substance->exchange > 0;
}

// Whether its grains, at some water, need to know their neighbours.
static inline bool substance_is_listed(const struct substance *substance)
{
    return substance->strength_wet > 0 || substance->strength_dry > 0 ||
           substance_bonds(substance) || substance_soaks(substance);
}

static inline double substance_wetness(const struct substance *substance, double water)
{
    return substance->water_max > 1 ? fmin((water - 1) / (substance->water_max - 1), 1) : 0;
}

static inline double substance_epsilon(const struct substance *substance, double water,
                                       double radius)
{
    const double wetness = substance_wetness(substance, water);
    return (substance->strength_dry +
            (substance->strength_wet - substance->strength_dry) * wetness) *
           (substance->is_stress ? 8 * radius * radius * radius : 1);
}

// The ratio is to critical damping for two like grains, whose reduced mass is m/2.
static inline double substance_damping(const struct substance *substance,
                                       const struct pair_law *law, double epsilon, double radius,
                                       double mass)
{
    if (!(epsilon > 0))
        return 0;
    return substance->damping +
           substance->damping_ratio * sqrt(2 * mass * pair_stiffness(law, epsilon, radius));
}

// μ over its value at birth: 1 / (1 - d), with d the share of the free water that is lost.
static inline double substance_thickening(const struct substance *substance, double birth_water,
                                          double water)
{
    if (water >= birth_water)
        return 1;
    return fmin((birth_water - 1) / (water - 1), substance->viscosity_cap);
}
