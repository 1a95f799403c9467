// What the tests of rigid pieces and of their constraints share.
#pragma once

#include "geometry/rigid.h"
#include "support.h"

#define G 9.81
#define GRAVITY "gravity: [0, 0, -9.81]\n"
#define FLOOR "colliders: [{type: plane}]\n"
#define CUBE "type: box, size: [0.2, 0.2, 0.2], grain_radius: 0.05"
#define BALL "type: sphere, diameter: 0.2, grain_radius: 0.1"

static inline void read_row(silt_simulation *simulation, const char *name, size_t row, size_t width,
                            double *out)
{
    double *values = read_field(simulation, name);
    memcpy(out, values + row * width, width * sizeof *out);
    free(values);
}

static inline void run_for(silt_simulation *simulation, double time)
{
    step(simulation, llround(time / statistic(simulation, "dt")));
}

// Of some pieces, about the origin.
static inline void angular_momentum(silt_simulation *simulation, double total[3])
{
    memset(total, 0, sizeof(double[3]));
    for (size_t p = 0; p < (size_t)statistic(simulation, "pieces"); p++) {
        struct matrix inertia;
        double spin[3];
        double position[3];
        double velocity[3];
        double orbit[3];
        read_row(simulation, "piece.inertia", p, 9, &inertia.at[0][0]);
        read_row(simulation, "piece.spin", p, 3, spin);
        read_row(simulation, "piece.position", p, 3, position);
        read_row(simulation, "piece.velocity", p, 3, velocity);
        matrix_apply(&inertia, spin, spin);
        vector_cross(position, velocity, orbit);
        for (int axis = 0; axis < 3; axis++)
            total[axis] += spin[axis] + read_one(simulation, "piece.mass", p) * orbit[axis];
    }
}

static inline void momentum(silt_simulation *simulation, double total[3])
{
    silt_report *report = NULL;
    assert_int_equal(silt_simulation_observe(simulation, &report, NULL), SILT_OK);
    for (size_t axis = 0; axis < 3; axis++)
        total[axis] =
            silt_report_number(silt_report_item(silt_report_find(report, "momentum"), axis));
    silt_report_free(report);
}
