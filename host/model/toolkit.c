// Reads force fields, dials and streams at a step.
#include "model/toolkit.h"

#include <ctype.h>
#include <string.h>

#include "base/vector.h"

// Forgives the rounding of a time that is on a step, and of a count that is whole.
static const double HAIR = 1e-12;

struct force_now force_at(const struct force *force, int64_t step, double dt)
{
    const double time = (double)step * dt;
    const double end =
        force->kind == FORCE_KILL ? fmax(force->end, fmax(force->start, dt) + dt) : force->end;
    struct force_now now = {time * (1 + HAIR) >= force->start && time * (1 + HAIR) < end};
    track_at(&force->knobs[KNOB_POSITION], time, now.position);
    track_at(&force->knobs[KNOB_VECTOR], time, now.vector);
    if ((FORCES(ORBIT) | FORCES(SPIN) | FORCES(ALIGN)) >> force->kind & 1) {
        now.active &=
            isnormal(vector_length(now.vector)); // keyframes may take an axis through zero
        if (now.active)
            vector_normalize(now.vector);
    }
    for (int knob = KNOB_STRENGTH; knob < KNOB_COUNT; knob++) {
        const bool limit = knob == KNOB_MAX_FORCE || knob == KNOB_MAX_SPEED;
        now.numbers[knob] =
            limit && !force->knobs[knob].count ? INFINITY : track_number(&force->knobs[knob], time);
    }
    now.clock = fmod(track_integral(&force->knobs[KNOB_FREQUENCY], 0, time), NOISE_CYCLE);
    return now;
}

struct dial_now dial_at(const struct toolkit *toolkit, uint32_t dial, int64_t step, double dt)
{
    struct dial_now now = {0};
    if (dial == 0)
        return now;
    const struct track *track = &toolkit->dials[dial].track;
    double after[3];
    track_at(track, (double)step * dt, now.value);
    track_at(track, (double)(step + 1) * dt, after);
    track_rate(track, (double)(step - 1) * dt, (double)(step + 1) * dt, now.rate);
    vector_subtract(after, now.value, now.change);
    return now;
}

void link_point(const struct toolkit *toolkit, const struct link_law *law, int64_t step, double dt,
                double point[3])
{
    track_at(&toolkit->dials[law->point_dial].track, (double)step * dt, point);
    for (int axis = 0; axis < 3; axis++)
        point[axis] += law->point[axis];
}

static double clipped(const struct stream *stream, double time)
{
    return fmin(fmax(time, stream->start), stream->end);
}

// Birth k comes when this reaches k.
static double progress(const struct stream *stream, double time)
{
    return track_integral(&stream->rate, stream->start, clipped(stream, time));
}

double stream_born(const struct stream *stream, double time)
{
    return ceil(progress(stream, time) * (1 - HAIR));
}

double stream_most_alive(const struct stream *stream, double duration)
{
    double life = 0;
    for (size_t i = 0; i < stream->pool.count; i++) {
        const double own = *particles_get(&stream->pool, FIELD_LIFE, i);
        life += (own < 0 ? duration : own) / (double)stream->pool.count;
    }
    return fmin(stream_born(stream, duration), ceil(life * track_largest(&stream->rate)));
}

struct births stream_births(const struct stream *stream, int64_t step, double dt)
{
    const double opens = clipped(stream, (double)step * dt);
    const double closes = clipped(stream, (double)(step + 1) * dt);
    struct births births = {(int64_t)stream_born(stream, opens)};
    births.count = (int64_t)stream_born(stream, closes) - births.first;
    if (births.count <= 0)
        return (struct births){births.first};
    births.spacing = (closes - opens) / (progress(stream, closes) - progress(stream, opens));
    const double wait = fmax((double)births.first - progress(stream, opens), 0) * births.spacing;
    births.delay = opens - (double)step * dt + wait;
    track_at(&stream->translate, opens + wait, births.place);
    track_rate(&stream->translate, opens, closes, births.velocity);
    return births;
}

int64_t toolkit_born(const struct toolkit *toolkit, int64_t step, double dt)
{
    double born = 0;
    for (size_t k = 0; k < toolkit->stream_count; k++)
        born += stream_born(&toolkit->streams[k], (double)step * dt);
    return (int64_t)fmin(born, 0x1p62);
}

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

bool code_mentions(const struct code *code, const char *name)
{
    for (const char *found = strstr(code->text, name); found; found = strstr(found + 1, name))
        if ((found == code->text || !is_in_word(found[-1])) && !is_in_word(found[strlen(name)]))
            return true;
    return false;
}
