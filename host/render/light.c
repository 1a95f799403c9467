// Shades each sample of a pixel, and sends a ray from it to the sun and another to the sky.
#include "render/light.h"

#include <string.h>

#include "base/parallel.h"
#include "base/random.h"
#include "base/vector.h"

#define SUN_RADIUS 0.09 // radians: far wider than the real one, for soft shadows
#define SKY_REACH 0.8   // of the subject's radius: what is further off does not dim the sky

enum {
    MOST_SAMPLES = 1024
};

// A level, white surface in the open comes out at about 1.
static const double SUN_LIGHT[3] = {0.93, 0.87, 0.77};
static const double SKY_LIGHT[3] = {0.46, 0.48, 0.52};
static const double BACKDROP[3] = {0.62, 0.64, 0.68};

struct shot {
    const struct world *world;
    const struct camera *camera;
    int width;
    int height;
    int samples;
    struct exposure *exposures;
    double sun[3];
    double sun_across[2][3];
    double window[3];             // a bright part of the sky, for wet mud to mirror
    double disc[MOST_SAMPLES][2]; // Vogel's spiral, which covers the unit disc evenly
};

// What a pixel's samples add up to.
struct sums {
    double light[SOURCE_COUNT][3];
    double seen[SOURCE_COUNT]; // weighted by the light's green
    double color[3];
    double normal[3];
    double point[3];
    double distance;
    int hits;
};

static double fraction(double x)
{
    return x - (double)(int64_t)x;
}

static double clamp(double x)
{
    return x < 0 ? 0 : (x > 1 ? 1 : x);
}

void light_sun_direction(const struct camera *camera, double direction[3])
{
    camera_direction(camera, (const double[]){-0.65, 0.5, 0.6}, direction);
}

// Schlick's approximation, for a film of water over clay.
static double reflectance(double cosine)
{
    const double rest = 1 - clamp(cosine);
    return 0.04 + 0.96 * rest * rest * rest * rest * rest;
}

// The sun's highlight: the GGX distribution, with Kelemen's term for masking.
static double highlight(const struct shot *shot, const struct hit *hit, const double view[3])
{
    double half[3];
    for (int axis = 0; axis < 3; axis++)
        half[axis] = shot->sun[axis] - view[axis];
    vector_normalize(half);
    const double roughness = 0.45 - 0.35 * hit->paint.gloss;
    const double squared = roughness * roughness;
    const double cosine = vector_dot(half, hit->normal);
    const double spread = cosine * cosine * (squared - 1) + 1;
    const double glance = vector_dot(half, shot->sun);
    return hit->paint.gloss * reflectance(glance) * squared /
           (4 * spread * spread * (glance * glance + 0.01));
}

// The sky as a glossy surface mirrors it.
static double sheen(const struct shot *shot, const struct hit *hit, const double view[3])
{
    const double cosine = -vector_dot(view, hit->normal);
    double mirrored[3];
    for (int axis = 0; axis < 3; axis++)
        mirrored[axis] = view[axis] + 2 * cosine * hit->normal[axis];
    const double window = clamp(7 * (vector_dot(mirrored, shot->window) - 0.86));
    const double sky = 0.2 + 0.4 * clamp(mirrored[2] + 0.3) + 4 * window * window * window;
    return hit->paint.gloss * fmin(reflectance(cosine), 0.2) * sky;
}

static double see_sun(const struct shot *shot, const struct hit *hit, const double spot[2])
{
    double direction[3];
    for (int axis = 0; axis < 3; axis++)
        direction[axis] = shot->sun[axis] + SUN_RADIUS * (spot[0] * shot->sun_across[0][axis] +
                                                          spot[1] * shot->sun_across[1][axis]);
    return !world_blocks(shot->world, hit->point, direction, INFINITY);
}

// Lifting a disc onto the hemisphere weights the rays by their cosine. A plane gives back some
// light, and less from nearby, where it lies in the subject's shade.
static double see_sky(const struct shot *shot, const struct hit *hit, const double spot[2])
{
    double first[3];
    double second[3];
    double direction[3];
    vector_frame(hit->facing, first, second);
    const double rise = sqrt(1 - spot[0] * spot[0] - spot[1] * spot[1]);
    for (int axis = 0; axis < 3; axis++)
        direction[axis] = spot[0] * first[axis] + spot[1] * second[axis] + rise * hit->facing[axis];
    const double plane = world_plane_distance(shot->world, hit->point, direction);
    if (world_blocks(shot->world, hit->point, direction, plane < SKY_REACH ? plane : SKY_REACH))
        return 0;
    return isinf(plane) ? 1 : 0.25 + 0.5 * clamp(4 * plane);
}

static void add_light(struct sums *sums, enum light_source source, const double light[3],
                      double seen)
{
    for (int k = 0; k < 3; k++)
        sums->light[source][k] += light[k];
    sums->seen[source] += seen * light[1];
}

static void add_hit(const struct shot *shot, const struct hit *hit, const double view[3],
                    const double spot[2], struct sums *sums)
{
    // Far planes fade into the backdrop, which leaves no horizon.
    const double away = hit->on_plane ? vector_dot(hit->point, hit->point) : 0;
    const double haze = away / (away + 150);
    const double lit = clamp(vector_dot(hit->normal, shot->sun)) * (1 - haze);
    const bool glossy = hit->paint.gloss > 0;
    const double glint = glossy && lit > 0 ? highlight(shot, hit, view) : 0;
    const double mirror = glossy ? sheen(shot, hit, view) : 0;
    double sun[3];
    double sky[3];
    for (int k = 0; k < 3; k++) {
        sun[k] = SUN_LIGHT[k] * lit * (hit->paint.color[k] + glint);
        sky[k] = SKY_LIGHT[k] * (hit->paint.color[k] + mirror) * (1 - haze) + BACKDROP[k] * haze;
        sums->color[k] += hit->paint.color[k];
        sums->normal[k] += hit->normal[k];
        sums->point[k] += hit->point[k];
    }
    add_light(sums, SUN, sun, lit > 0 ? see_sun(shot, hit, spot) : 0);
    add_light(sums, SKY, sky, see_sky(shot, hit, spot));
    sums->distance += hit->distance;
    sums->hits++;
}

static void record(const struct shot *shot, const struct sums *sums, struct exposure *exposure)
{
    const struct camera *camera = shot->camera;
    const double per_sample = 1.0 / shot->samples;
    const double per_hit = sums->hits ? 1.0 / sums->hits : 0;
    for (int source = 0; source < SOURCE_COUNT; source++) {
        const double *light = sums->light[source];
        exposure->seen[source] = light[1] > 0 ? (float)(sums->seen[source] / light[1]) : 0;
        for (int k = 0; k < 3; k++)
            exposure->light[source][k] = (float)(light[k] * per_sample);
    }
    for (int k = 0; k < 3; k++) {
        exposure->color[k] = (float)(sums->color[k] * per_hit);
        exposure->normal[k] = (float)(sums->normal[k] * per_sample);
        exposure->point[k] = (float)(sums->point[k] * per_hit);
    }
    const double distance =
        camera->parallel ? camera->distance / camera->radius : sums->distance * per_hit;
    exposure->width = (float)(2 * camera->slope * distance / shot->height);
}

static void expose_pixel(const struct shot *shot, int column, int row)
{
    // Neighbours turn the spiral by very different angles, so that together they fill its gaps.
    const double turn = 2 * M_PI * fraction(0.7548776662 * column + 0.5698402910 * row);
    const double cosine = cos(turn);
    const double sine = sin(turn);
    struct sums sums = {0};
    for (int k = 0; k < shot->samples; k++) {
        const double x = column + (k + 0.5) / shot->samples;
        const double y = row + fraction(0.5 + 0.6180339887 * k);
        double origin[3];
        double view[3];
        camera_ray(shot->camera, 2 * x / shot->width - 1, 1 - 2 * y / shot->height, origin, view);
        const double *disc = shot->disc[(k + column + 3 * row) % shot->samples];
        const double spot[2] = {cosine * disc[0] - sine * disc[1],
                                sine * disc[0] + cosine * disc[1]};
        struct hit hit;
        if (world_buries(shot->world, origin))
            add_light(&sums, SKY, (const double[]){0.2, 0.205, 0.22}, 1);
        else if (world_trace(shot->world, origin, view, &hit))
            add_hit(shot, &hit, view, spot, &sums);
        else
            add_light(&sums, SKY, BACKDROP, 1);
    }
    record(shot, &sums, &shot->exposures[(size_t)row * (size_t)shot->width + (size_t)column]);
}

static void expose_row(void *context, size_t row)
{
    const struct shot *shot = context;
    for (int column = 0; column < shot->width; column++)
        expose_pixel(shot, column, (int)row);
}

void light_expose(const struct world *world, const struct camera *camera, int width, int height,
                  int samples, struct exposure *exposures)
{
    struct shot shot = {world, camera, width, height, samples, exposures};
    light_sun_direction(camera, shot.sun);
    vector_frame(shot.sun, shot.sun_across[0], shot.sun_across[1]);
    camera_direction(camera, (const double[]){0.45, 0.85, 0.1}, shot.window);
    // Shuffled, or else each part of a pixel would see one part of the sky, and edges would
    // speckle.
    for (int k = 0; k < samples; k++) {
        const double radius = sqrt((k + 0.5) / samples);
        const int place = (int)(random_uniform(0, (uint64_t)k) * (k + 1));
        memmove(shot.disc[k], shot.disc[place], sizeof *shot.disc);
        shot.disc[place][0] = radius * cos(2.399963229728653 * k);
        shot.disc[place][1] = radius * sin(2.399963229728653 * k);
    }
    parallel_for((size_t)height, expose_row, &shot);
}
