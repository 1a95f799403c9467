// The affine map that best carries some points from where they were to where they are.
#pragma once

// Starts zeroed. Give points relative to one of them, so that the sums keep their digits.
struct fit {
    double count;
    double from[3];
    double to[3];
    double spread[3][3];  // of from with from
    double product[3][3]; // of to with from
    double map[3][3];
};

void fit_add(struct fit *fit, const double from[3], const double to[3]);
// Along a direction in which the points spread less than `grain`, the map tends to a rotation and a
// scale, so a single layer of them is enough.
void fit_solve(struct fit *fit, double grain);
void fit_map_vector(const struct fit *fit, const double from[3], double to[3]);
