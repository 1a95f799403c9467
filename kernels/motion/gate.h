// Decides what the next pass does. A pass evaluates the forces, closes one step and opens the
// next; the first and last passes of a batch do only their part of that.
//
// While the neighbour list is stale, passes do nothing, until a rebuild comes up in the queue. So
// a list is rebuilt at exactly the step that needs it, wherever the host has queued the rebuilds.
#pragma once

#include "common/cues.h"

KERNEL(begin_pass)
{
    if (get_global_id(0) > 0)
        return;
    if (control->rebuilt) {
        for (uint level = 0; level < c->level_count; level++)
            control->full |= control->row_needed[level] > 0;
        control->stale = control->full;
        control->rebuilds += !control->full;
        control->rebuilt = 0;
    }
    if (control->bonds_needed && control->evaluating) { // take back the pass that was called off
        control->step -= control->closing;
        control->steps_left += control->opening;
        control->mid_step = control->closing;
        control->forces_due = control->setting = control->full = 1;
    }
    const bool running = !control->stale && !control->full && !control->admitting &&
                         control->lost == ABSENT &&
                         (control->watch.queued || !control->watch.hasty);
    control->evaluating = running && control->forces_due;
    control->closing = running && control->mid_step;
    control->opening = running && control->steps_left > 0;
    control->bonding = control->evaluating && control->setting;
    control->locating = control->evaluating && control->moved;
    control->moved &= !control->evaluating;
    if (running) {
        control->setting = control->watch.hasty = 0;
        control->step += control->closing;
        control->steps_left -= control->opening;
        control->forces_due = control->mid_step = control->opening;
    }
    if (c->kit.transient) {
        control->born = cue_at(c, cues, moment_of(control) + control->mid_step)->born;
        control->admitting =
            control->forces_due && control->step + control->mid_step == control->admit_at;
    }
}
