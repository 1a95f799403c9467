// The steps at which frames and observations are due.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The first and last steps always have a frame.
struct schedule {
    int64_t steps;
    double steps_per_frame; // at least 1, and not always whole
    int64_t observables_every;
    double fps; // of playback
    // With a keyframed playback speed, these stand in for `steps_per_frame`. They end with `steps`.
    const int64_t *frame_steps;
    size_t frame_step_count;
};

// How many frames come before a step.
static inline int64_t schedule_frames_before(const struct schedule *schedule, int64_t step)
{
    if (!schedule->frame_steps) // frame k is at the step nearest its time
        return step > 0 ? (int64_t)ceil(((double)step - 0.5) / schedule->steps_per_frame) : 0;
    size_t low = 0;
    size_t high = schedule->frame_step_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (schedule->frame_steps[middle] < step)
            low = middle + 1;
        else
            high = middle;
    }
    return (int64_t)low;
}

// The first step after `step`, which is not the last, at which a frame is due.
static inline int64_t schedule_next_frame(const struct schedule *schedule, int64_t step)
{
    if (schedule->frame_steps)
        return schedule->frame_steps[schedule_frames_before(schedule, step + 1)];
    double frame = floor((double)step / schedule->steps_per_frame);
    while (round(frame * schedule->steps_per_frame) <= (double)step)
        frame++;
    return (int64_t)fmin(round(frame * schedule->steps_per_frame), (double)schedule->steps);
}

static inline bool schedule_has_frame(const struct schedule *schedule, int64_t step)
{
    return step == 0 || step >= schedule->steps || schedule_next_frame(schedule, step - 1) == step;
}

static inline bool schedule_has_row(const struct schedule *schedule, int64_t step)
{
    return schedule_has_frame(schedule, step) ||
           (schedule->observables_every && step % schedule->observables_every == 0);
}

static inline int64_t schedule_frame_count(const struct schedule *schedule)
{
    return 1 + schedule_frames_before(schedule, schedule->steps);
}
