// Draws the terms of a noise: plane waves of random direction, each pushing across its own.
#include "base/random.h"
#include "scene/wiring.h"

// Spread evenly over a half of the sphere, since a wave and its opposite are alike.
static void draw_direction(uint64_t stream, int k, const double axes[3][3], double direction[3])
{
    const double height = (k + random_uniform(stream, 0)) / WAVES_AN_OCTAVE;
    const double angle = k * M_PI * (3 - sqrt(5)) + random_uniform(stream, 1);
    const double level = sqrt(1 - height * height);
    for (int axis = 0; axis < 3; axis++)
        direction[axis] = level * (cos(angle) * axes[0][axis] + sin(angle) * axes[1][axis]) +
                          height * axes[2][axis];
}

static struct wave draw_wave(uint64_t stream, const double direction[3], int octave,
                             const struct space *space, double size)
{
    struct wave wave = {.phase = random_uniform(stream, 2)};
    const double number = pow(2, octave + random_uniform(stream, 3) - 0.5);
    for (int axis = 0; axis < 3; axis++) {
        const double copies = space->period[axis] / size; // a period holds a whole number of waves
        wave.number[axis] = copies > 0 ? round(number * direction[axis] * copies) / copies
                                       : number * direction[axis];
    }
    wave.beat =
        round(ldexp(NOISE_CYCLE * (random_uniform(stream, 4) - 0.5), octave + 1)) / NOISE_CYCLE;
    if (vector_length(wave.number) == 0)
        return wave;
    double unit[3] = {wave.number[0], wave.number[1], wave.number[2]};
    double across[2][3];
    vector_normalize(unit);
    vector_frame(unit, across[0], across[1]);
    const double angle = 2 * M_PI * random_uniform(stream, 5);
    for (int axis = 0; axis < 3; axis++)
        wave.push[axis] =
            ldexp(cos(angle) * across[0][axis] + sin(angle) * across[1][axis], -octave);
    return wave;
}

silt_status waves_compile(const struct force_keys *keys, size_t index, struct plan *plan,
                          struct force *force, silt_error *error)
{
    const struct model *model = &plan->model;
    const struct track *size = &keys->knobs[KNOB_SIZE];
    if (size->count > 1 && model_is_periodic(model))
        return REJECT(document_key(keys->node, "size"), error,
                      "in periodic space, the size cannot be keyframed");
    force->count = WAVES_AN_OCTAVE * (size_t)keys->octaves;
    struct wave *waves = shelf_keep(plan->shelf, allocate(force->count, sizeof *waves));
    if (!waves)
        return FAIL_MEMORY(error);
    double power = 0;
    for (int octave = 0; octave < (int)keys->octaves; octave++) {
        const uint64_t stream = random_stream(
            random_stream(random_purpose(model->seed, "noise"), index), (uint64_t)octave);
        double axes[3][3];
        for (int axis = 0; axis < 3; axis++)
            axes[2][axis] = random_normal(random_purpose(stream, "axis"), (uint64_t)axis);
        vector_normalize(axes[2]);
        vector_frame(axes[2], axes[0], axes[1]);
        for (int k = 0; k < WAVES_AN_OCTAVE; k++) {
            double direction[3];
            struct wave *wave = &waves[octave * WAVES_AN_OCTAVE + k];
            draw_direction(random_stream(stream, (uint64_t)k), k, (const double(*)[3])axes,
                           direction);
            *wave = draw_wave(random_stream(stream, (uint64_t)k), direction, octave, &model->space,
                              size->keys->value[0]);
            power += vector_dot(wave->push, wave->push) / 2;
        }
    }
    if (power == 0)
        return REJECT(document_key(keys->node, "size"), error,
                      "eddies this large do not fit the periodic domain");
    for (size_t k = 0; k < 3 * force->count; k++)
        waves[k / 3].push[k % 3] /= sqrt(power);
    force->waves = waves;
    return SILT_OK;
}
