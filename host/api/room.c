// Tells how many particles fit on a device and its host, before any memory is allocated for them.
#include <string.h>

#include "api/simulation.h"
#include "device/catalog.h"
#include "model/grain.h"
#include "pipeline/pipeline.h"

// What the reference keeps beside a grain's fields: its kick, residue, copy and anchor, and its
// half of about 25 pairs.
static const double REFERENCE_BYTES = 48;
static const double REFERENCE_PAIRED_BYTES = 140;

struct limit {
    double most;
    silt_error *text;
};

static void restrict_to(struct limit *limit, double bytes, double each, const char *what,
                        const char *owner)
{
    if (!(bytes / each < limit->most))
        return;
    limit->most = bytes / each;
    error_set(limit->text, "the %.3g GB %s %s, at %.0f bytes each", 1e-9 * bytes, what, owner,
              each);
}

static double most_that_fit(const struct room *room, const struct model *model, double paired_share,
                            silt_error *text)
{
    struct limit limit = {INFINITY, text};
    double host = 0; // the rows of doubles, from which a back end is loaded
    for (int field = 0; field < FIELD_COUNT; field++)
        host += 8 * model->width[field];
    struct device_info info;
    if (strcmp(room->device, "reference") == 0) {
        host += REFERENCE_BYTES +
                (model_uses(model, FIELD_EPSILON) ? paired_share * REFERENCE_PAIRED_BYTES : 0);
    } else if (catalog_choose(room->device, &info, NULL) == SILT_OK) {
        const struct footprint each = pipeline_footprint(model, paired_share);
        restrict_to(&limit, (double)info.memory, each.total, "of", info.name);
        restrict_to(&limit, (double)info.largest_buffer, each.largest_buffer,
                    "that one buffer may take on", info.name);
        if (info.type == DEVICE_CPU)
            host = fmax(host + each.state, each.total);
    }
    restrict_to(&limit, memory_limit(), host, "of memory that this process has on", "the host");
    return limit.most;
}

struct room room_on(const char *device)
{
    return (struct room){most_that_fit, device};
}

silt_status room_check(const struct plan *plan, silt_error *error)
{
    const struct model *model = &plan->model;
    double count = 0;
    double paired = 0;
    FOR_PARTICLES (plan) {
        // Deaths and erosion may make room for what comes later.
        if (batch->step >
            (model->erosion.remove || model_is_transient(model) ? 0 : model->schedule.steps))
            break;
        count++;
        paired += grain_is_listed(model, particles, i);
    }
    // How many a stream keeps alive cannot be foreseen if some are removed before their time.
    const bool culled = toolkit_has(&model->toolkit, FORCES(KILL)) || model->erosion.remove;
    for (size_t k = 0; k < model->toolkit.stream_count && !culled; k++) {
        const struct stream *stream = &model->toolkit.streams[k];
        const double alive = stream_most_alive(stream, (double)model->schedule.steps * model->dt);
        count += alive;
        if (alive > 0 && grain_is_listed(model, &stream->pool, stream->largest))
            paired += alive;
    }
    silt_error limit = {""};
    const double most =
        count > 0 ? plan->room.most(&plan->room, model, paired / count, &limit) : INFINITY;
    if (count > most)
        return FAIL(error, SILT_NO_MEMORY,
                    "the scene has %.0f particles, too many for %s; about %.0f would fit", count,
                    limit.message, room_advice(most));
    return SILT_OK;
}
