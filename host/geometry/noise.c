// Perlin's gradient noise, with a hash in place of his table.
#include "geometry/noise.h"

#include "base/random.h"

static double octave(uint64_t stream, const double point[3])
{
    double sum = 0;
    for (int corner = 0; corner < 8; corner++) {
        uint64_t hash = stream;
        double offset[3];
        double weight = 1;
        for (int axis = 0; axis < 3; axis++) {
            const double node = floor(point[axis]) + (corner >> axis & 1);
            hash = random_mix(hash + (uint64_t)(int64_t)node);
            offset[axis] = point[axis] - node;
            const double t = 1 - fabs(offset[axis]);
            weight *= t * t * t * (t * (6 * t - 15) + 10);
        }
        // The gradient points to the middle of one of a cube's twelve edges.
        const uint64_t edge = (hash >> 2) % 3;
        sum += weight *
               ((hash & 1 ? 1 : -1) * offset[edge] + (hash & 2 ? 1 : -1) * offset[(edge + 1) % 3]);
    }
    return sum;
}

double noise_at(uint64_t stream, const double point[3])
{
    double sum = 0;
    for (int k = 0; k < 3; k++) {
        // Shifted, since an octave is zero at its nodes.
        const uint64_t own = random_stream(stream, (uint64_t)k);
        double shifted[3];
        for (int axis = 0; axis < 3; axis++)
            shifted[axis] = ldexp(point[axis], k) + random_uniform(own, (uint64_t)axis);
        sum += ldexp(octave(own, shifted), -k);
    }
    return sum;
}
