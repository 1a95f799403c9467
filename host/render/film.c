// Turns exposures into pixels: smooths the shadows' noise, and rolls off the highlights.
#include "base/memory.h"
#include "base/parallel.h"
#include "render/light.h"

enum {
    FILTER_REACH = 2 // pixels each way
};

struct film {
    struct exposure *exposures;
    struct canvas *canvas;
    struct rectangle tile;
    float noise; // the most that two estimates of one shadow usually differ
};

static float positive(float x)
{
    return x > 0 ? x : 0;
}

// 1 for two pixels on the same smooth surface, and 0 across an edge or a step.
static float kinship(const struct exposure *own, const struct exposure *other)
{
    float turn = 0;
    float step = 0;
    for (int axis = 0; axis < 3; axis++) {
        const float change = own->normal[axis] - other->normal[axis];
        turn += change * change;
        step += own->normal[axis] * (own->point[axis] - other->point[axis]);
    }
    return positive(1 - 5 * turn) * positive(1 - fabsf(step) / (own->width + 1e-30F));
}

static void filter_shadows(const struct film *film, int column, int row, float seen[SOURCE_COUNT])
{
    const int width = film->tile.width;
    const struct exposure *own = &film->exposures[(size_t)row * (size_t)width + (size_t)column];
    float weights[SOURCE_COUNT] = {0, 0};
    seen[SUN] = seen[SKY] = 0;
    for (int y = -FILTER_REACH; y <= FILTER_REACH; y++) {
        for (int x = -FILTER_REACH; x <= FILTER_REACH; x++) {
            if (row + y < 0 || row + y >= film->tile.height || column + x < 0 ||
                column + x >= width)
                continue;
            const struct exposure *other = own + (ptrdiff_t)y * width + x;
            const float kin = kinship(own, other) * (1 - 0.09F * (float)(x * x + y * y));
            for (int source = 0; source < SOURCE_COUNT; source++) {
                const float change = (other->seen[source] - own->seen[source]) / film->noise;
                const float weight = kin * positive(1 - change * change);
                seen[source] += weight * other->seen[source];
                weights[source] += weight;
            }
        }
    }
    for (int source = 0; source < SOURCE_COUNT; source++)
        seen[source] = weights[source] > 0 ? seen[source] / weights[source] : own->seen[source];
}

// Leaves all but the brightest light as it is, so that colours match the legend's.
static float roll_off(float light)
{
    const float excess = positive(light - 0.7F);
    return light - excess + 0.3F * excess / (0.3F + excess);
}

static void develop_row(void *context, size_t row)
{
    const struct film *film = context;
    for (int column = 0; column < film->tile.width; column++) {
        const struct exposure *own = &film->exposures[row * (size_t)film->tile.width + column];
        float seen[SOURCE_COUNT];
        filter_shadows(film, column, (int)row, seen);
        float color[3];
        for (int k = 0; k < 3; k++) {
            // What hides the sky is taken to be as open and as pale as this point, and to pass on
            // its light: a geometric series.
            const float sky = seen[SKY] / (1 - 0.9F * own->color[k] * (1 - seen[SKY]));
            color[k] = roll_off(own->light[SUN][k] * seen[SUN] + own->light[SKY][k] * sky);
        }
        canvas_blend(film->canvas, film->tile.x + column, film->tile.y + (int)row, color, 1);
    }
}

silt_status film_shoot(const struct world *world, const struct camera *camera, int samples,
                       struct canvas *canvas, struct rectangle tile, silt_error *error)
{
    struct film film = {allocate((size_t)tile.width * (size_t)tile.height, sizeof *film.exposures),
                        canvas, tile, 1.8F / sqrtf((float)samples)};
    if (!film.exposures)
        return FAIL_MEMORY(error);
    light_expose(world, camera, tile.width, tile.height, samples, film.exposures);
    parallel_for((size_t)tile.height, develop_row, &film);
    free(film.exposures);
    return SILT_OK;
}
