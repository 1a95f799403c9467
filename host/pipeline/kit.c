// Writes the toolkit's constant tables in device units. In order: each field's waves or sources,
// the links, the scales for a scene's code, and the streams' pools.
#include "base/memory.h"
#include "pipeline/internal.h"

#define WORDS(type) (sizeof(type) / 4)

static size_t force_words(const struct force *force)
{
    return force->count * (force->waves ? WORDS(struct device_wave)
                                        : (force->points ? WORDS(struct fixed_point) : 1));
}

size_t kit_first_word(const struct model *model, size_t force)
{
    size_t first = 0;
    for (size_t k = 0; k < force; k++)
        first += force_words(&model->toolkit.forces[k]);
    return first;
}

static uint32_t take_planes(uint32_t *planes, bool wanted, uint32_t count)
{
    *planes += wanted ? count : 0;
    return wanted ? *planes - count : ABSENT;
}

uint32_t kit_lay_out(const struct model *model, struct kit_layout *layout, uint32_t first)
{
    const struct toolkit *toolkit = &model->toolkit;
    *layout = (struct kit_layout){model_is_transient(model), toolkit_pushes(toolkit)};
    layout->air_plane = take_planes(&first, toolkit_has(toolkit, FORCES(WIND)), 4);
    layout->shift_plane = take_planes(&first, toolkit_has(toolkit, FORCES(ORBIT)), 3);
    layout->aim_plane = take_planes(&first, toolkit_has(toolkit, FORCES(ALIGN)), 3);
    layout->frame_plane = take_planes(&first, toolkit->framed, 12);
    layout->reach_plane = take_planes(&first, toolkit_has(toolkit, FORCES(CUSTOM)), 1);
    layout->node_count = (uint32_t)toolkit->node_count;
    layout->tie_starts = (uint32_t)kit_first_word(model, toolkit->force_count);
    layout->ties = layout->tie_starts + layout->node_count + 1;
    layout->laws = (uint32_t)(layout->ties + 2 * toolkit->link_count * WORDS(struct tie));
    layout->scales = (uint32_t)(layout->laws + toolkit->law_count * WORDS(struct device_law));
    for (size_t k = 0; k < toolkit->link_count; k++)
        layout->held |= toolkit->laws[toolkit->links[k].law].kind >= LINK_ROD;
    return layout->plane_count = first;
}

static size_t pool_word(const struct model *model, const struct constants *constants, size_t stream)
{
    size_t first = (size_t)constants->kit.scales + FIELD_COUNT + 3;
    for (size_t k = 0; k < stream; k++)
        first += constants->sorted_planes * model->toolkit.streams[k].pool.count;
    return first;
}

size_t kit_pool_word(const struct pipeline *pipeline, size_t stream)
{
    return pool_word(pipeline->model, &pipeline->constants, stream);
}

double kit_estimate_bytes(const struct model *model)
{
    struct constants constants;
    constants_lay_out(model, &constants);
    return 4 * (double)(pool_word(model, &constants, model->toolkit.stream_count) +
                        NODE_WORDS * model->toolkit.node_count);
}

struct fixed_point kit_point(const struct pipeline *pipeline, const struct space *space,
                             const double point[3])
{
    struct fixed_point fixed;
    for (int axis = 0; axis < 3; axis++)
        units_split(&pipeline->units, space, axis, point[axis], &fixed.offset[axis],
                    &fixed.tile[axis]);
    return fixed;
}

static void write_force(const struct pipeline *pipeline, const struct force *force,
                        union word *words)
{
    for (size_t k = 0; k < force->count; k++) {
        if (force->points)
            ((struct fixed_point *)words)[k] =
                kit_point(pipeline, &pipeline->model->space, force->points + 3 * k);
        if (force->sources)
            words[k].bits = force->sources[k];
        if (!force->waves)
            continue;
        struct device_wave *wave = (struct device_wave *)words + k;
        wave->phase = (float)force->waves[k].phase;
        wave->beat = (float)force->waves[k].beat;
        for (int axis = 0; axis < 3; axis++) {
            wave->number[axis] = (float)force->waves[k].number[axis];
            wave->push[axis] = (float)force->waves[k].push[axis];
        }
    }
}

// Each node's ties are in the order of the links.
static void write_ties(const struct pipeline *pipeline, union word *starts, struct tie *ties)
{
    const struct toolkit *toolkit = &pipeline->model->toolkit;
    for (size_t k = 0; k < 2 * toolkit->link_count; k++)
        if (toolkit->links[k / 2].nodes[k % 2] != NO_NODE)
            starts[toolkit->links[k / 2].nodes[k % 2]].bits++;
    for (size_t node = 1; node <= toolkit->node_count; node++)
        starts[node].bits += starts[node - 1].bits;
    for (size_t k = 2 * toolkit->link_count; k-- > 0;) {
        const struct link *link = &toolkit->links[k / 2];
        if (link->nodes[k % 2] != NO_NODE)
            ties[--starts[link->nodes[k % 2]].bits] = (struct tie){
                link->nodes[1 - k % 2], link->law, (float)(link->length / pipeline->units.length)};
    }
}

static struct device_law convert_law(const struct pipeline *pipeline, const struct link_law *law)
{
    struct device_law converted = {kit_point(pipeline, &pipeline->model->space, law->point),
                                   law->point_dial, law->kind};
    for (int k = 0; k < AMOUNT_COUNT; k++) {
        converted.amounts[k] =
            (float)(law->amounts[k].base /
                    units_scale(&pipeline->units, amount_dimension(law->kind, k)));
        converted.dials[k] = law->amounts[k].dial;
    }
    return converted;
}

silt_status kit_upload(struct pipeline *pipeline, silt_error *error)
{
    const struct model *model = pipeline->model;
    const struct toolkit *toolkit = &model->toolkit;
    const struct kit_layout *layout = &pipeline->constants.kit;
    struct buffer *buffer = &pipeline->buffers[BUFFER_KIT];
    union word *kit = NULL;
    TRY(buffer_create(pipeline->device, buffer, 4 * kit_pool_word(pipeline, toolkit->stream_count),
                      "the links and streams", error));
    TRY(buffer_map_zeroed(pipeline->device, buffer, (void **)&kit, error));
    for (size_t k = 0; k < toolkit->force_count; k++)
        write_force(pipeline, &toolkit->forces[k], kit + kit_first_word(model, k));
    write_ties(pipeline, kit + layout->tie_starts, (struct tie *)(kit + layout->ties));
    for (size_t k = 0; k < toolkit->law_count; k++)
        ((struct device_law *)(kit + layout->laws))[k] = convert_law(pipeline, &toolkit->laws[k]);
    for (int k = 0; k < FIELD_COUNT + 3; k++)
        kit[layout->scales + (size_t)k].real =
            (float)(k < FIELD_COUNT ? units_scale(&pipeline->units, FIELDS[k].dimension)
                                    : model->space.origin[k - FIELD_COUNT]);
    for (size_t k = 0; k < toolkit->stream_count; k++)
        for (int field = FIELD_POSITION; field < FIELD_FORCE; field++)
            load_field(pipeline, &toolkit->streams[k].pool, field, NULL,
                       kit + kit_pool_word(pipeline, k));
    return buffer_unmap(pipeline->device, buffer, kit, error);
}

silt_status kit_clear_nodes(struct pipeline *pipeline, silt_error *error)
{
    struct buffer *buffer = &pipeline->buffers[BUFFER_NODES];
    void *nodes = NULL;
    TRY(buffer_create(pipeline->device, buffer,
                      sizeof(union word) * NODE_WORDS * pipeline->model->toolkit.node_count,
                      "the links", error));
    TRY(buffer_map_zeroed(pipeline->device, buffer, &nodes, error));
    return buffer_unmap(pipeline->device, buffer, nodes, error);
}
