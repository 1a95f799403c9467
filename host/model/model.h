// The model: all that stays constant during a run, in the scene's units. It holds no pointers.
#pragma once

#include <stdint.h>

#include "base/vector.h"
#include "geometry/space.h"
#include "model/fields.h"

enum {
    MOST_MATERIALS = 64,
    MOST_PLANES = 32
};

enum integrator {
    INTEGRATOR_VERLET,
    INTEGRATOR_EULER
};

// For one material against one collider. Of each constant and its twin, at most one is not zero.
struct contact {
    double stiffness;
    double modulus;
    double damping;
    double damping_ratio;
    double friction;
};

struct plane {
    double point[3];
    double normal[3]; // unit, pointing out of the solid side
    double tangents[2][3];
    struct contact contacts[MOST_MATERIALS];
};

struct pair_law {
    double sigma_scale;
    double cutoff; // in σ
    bool shifted;
};

// The least and greatest of a quantity.
struct range {
    double low;
    double high;
};

// Facts about all the particles that will ever be born, from which a back end picks its units and
// the features that it compiles.
struct census {
    double count;
    double typical_radius;
    double typical_mass;
    double farthest; // the largest coordinate of any birth or plane, from the space's origin
    struct range paired_radius;  // among the grains that have a pair force
    struct range paired_epsilon; // likewise
    bool quadratic_drag;
};

struct schedule {
    int64_t steps;
    double steps_per_frame; // at least 1, and not always whole
    int64_t observables_every;
    double fps; // of playback
};

struct output {
    bool fields[FIELD_COUNT];
    bool double_precision;
};

struct model {
    double dt;
    enum integrator integrator;
    double gravity[3];
    struct space space;
    double box[3]; // the domain's edges; 0 with no domain
    double box_min[3];
    double water_max[MOST_MATERIALS];
    struct pair_law pair;
    bool explicit_drag;
    bool drag_ignores_mass;
    int material_count;
    int plane_count;
    struct plane planes[MOST_PLANES];
    int width[FIELD_COUNT]; // 0 for a field that the scene does not use
    struct census census;
    struct schedule schedule;
    struct output output;
};

static inline bool model_uses(const struct model *model, enum field field)
{
    return model->width[field] > 0;
}

// Whether any force depends on where a particle is.
static inline bool model_has_contacts(const struct model *model)
{
    return model_uses(model, FIELD_EPSILON) || model->plane_count > 0;
}

static inline bool model_is_periodic(const struct model *model)
{
    return vector_length(model->space.period) > 0;
}

// How far a point is from a plane, on its open side.
static inline double plane_height(const struct plane *plane, const double point[3])
{
    const double offset[3] = {point[0] - plane->point[0], point[1] - plane->point[1],
                              point[2] - plane->point[2]};
    return vector_dot(offset, plane->normal);
}

static inline double contact_stiffness(const struct contact *contact, double radius)
{
    return contact->stiffness + contact->modulus * 2 * radius;
}

static inline double contact_damping(const struct contact *contact, double stiffness, double mass)
{
    return contact->damping + 2 * contact->damping_ratio * sqrt(stiffness * mass);
}

// The curvature of the untruncated pair potential at its minimum, for two like grains.
static inline double pair_stiffness(const struct pair_law *law, double epsilon, double radius)
{
    const double sigma = 2 * law->sigma_scale * radius;
    return 18 * epsilon / (cbrt(2) * sigma * sigma);
}

// The first step after `step` at which a frame is due. Frame k is at the step nearest its time.
static inline int64_t schedule_next_frame(const struct schedule *schedule, int64_t step)
{
    double frame = floor((double)step / schedule->steps_per_frame);
    while (round(frame * schedule->steps_per_frame) <= (double)step)
        frame++;
    return (int64_t)fmin(round(frame * schedule->steps_per_frame), (double)schedule->steps);
}

// With the first and last steps.
static inline int64_t schedule_frame_count(const struct schedule *schedule)
{
    if (schedule->steps == 0)
        return 1;
    return 1 + (int64_t)ceil(((double)schedule->steps - 0.5) / schedule->steps_per_frame);
}
