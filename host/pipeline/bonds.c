// Moves bonds between the host's list and the device's rows, and makes room in those.
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "pipeline/internal.h"

static size_t block_of(const struct pipeline *pipeline)
{
    return pipeline->cpu_family ? CPU_BOND_BLOCK : GPU_BOND_BLOCK;
}

// The entry's ratio is one block on from its partner.
static size_t word_of(const struct pipeline *pipeline, size_t slot, size_t entry)
{
    return BOND_WORD(block_of(pipeline), pipeline->constants.bond_room, slot, entry);
}

// About the most that a grain has in a dense packing of mixed sizes.
uint32_t bonds_usual_room(const struct model *model)
{
    double reach = 0;
    for (int m = 0; m < model->material_count && model->needs.bonds; m++)
        reach = fmax(reach, model->substances[m].bonds.reach);
    return (uint32_t)ceil(10.2 * reach * reach * reach);
}

void bonds_count(struct pipeline *pipeline, const struct particles *particles,
                 const uint32_t *slots, union word *state)
{
    struct constants *constants = &pipeline->constants;
    constants->bond_room =
        pipeline->cramped ? pipeline->model->needs.bonds : bonds_usual_room(pipeline->model);
    for (size_t k = 0; k < 2 * particles->bond_count; k++) {
        const size_t slot = slots[particles->bonds[k / 2].rows[k % 2]];
        const uint32_t entries =
            ++state[(size_t)constants->entries_plane * constants->stride + slot].bits;
        if (entries > constants->bond_room)
            constants->bond_room = entries;
    }
}

static silt_status create_rows(struct pipeline *pipeline, union word **rows, silt_error *error)
{
    const size_t slots = round_up(pipeline->constants.paired_count, block_of(pipeline));
    TRY(buffer_create(pipeline->device, &pipeline->buffers[BUFFER_BONDS],
                      4 * word_of(pipeline, slots, 0), "the bonds", error));
    return buffer_map_zeroed(pipeline->device, &pipeline->buffers[BUFFER_BONDS], (void **)rows,
                             error);
}

silt_status bonds_upload(struct pipeline *pipeline, const struct particles *particles,
                         const uint32_t *slots, silt_error *error)
{
    union word *rows = NULL;
    uint32_t *filled = allocate(particles->bond_count ? particles->count : 0, sizeof *filled);
    const silt_status status = filled ? create_rows(pipeline, &rows, error) : FAIL_MEMORY(error);
    for (size_t k = 0; k < 2 * particles->bond_count && status == SILT_OK; k++) {
        const struct bond *bond = &particles->bonds[k / 2];
        const uint32_t slot = slots[bond->rows[k % 2]];
        union word *entry = rows + word_of(pipeline, slot, filled[slot]++);
        entry->bits = slots[bond->rows[1 - k % 2]];
        entry[block_of(pipeline)].real = (float)bond->ratio;
    }
    free(filled);
    TRY(status);
    return buffer_unmap(pipeline->device, &pipeline->buffers[BUFFER_BONDS], rows, error);
}

static silt_status widen_rows(struct pipeline *pipeline, const struct buffer *old,
                              silt_error *error)
{
    struct constants *constants = &pipeline->constants;
    const size_t block = block_of(pipeline);
    const size_t old_words = word_of(pipeline, block, 0);
    constants->bond_room = pipeline->control.bonds_needed + !pipeline->cramped;
    union word *from = NULL;
    union word *to = NULL;
    TRY(buffer_map(pipeline->device, old, (void **)&from, error));
    TRY(create_rows(pipeline, &to, error));
    for (size_t slot = 0; slot < constants->paired_count; slot += block)
        memcpy(to + word_of(pipeline, slot, 0), from + slot / block * old_words, 4 * old_words);
    TRY(buffer_unmap(pipeline->device, old, from, error));
    return buffer_unmap(pipeline->device, &pipeline->buffers[BUFFER_BONDS], to, error);
}

silt_status bonds_grow(struct pipeline *pipeline, silt_error *error)
{
    struct buffer old = pipeline->buffers[BUFFER_BONDS];
    pipeline->buffers[BUFFER_BONDS] = (struct buffer){0};
    const silt_status status = widen_rows(pipeline, &old, error);
    buffer_release(&old);
    pipeline->control.bonds_needed = 0;
    TRY(status);
    return neighbors_allocate(pipeline, true, error);
}

static silt_status move_rows(struct pipeline *pipeline, const struct constants *old,
                             const struct buffer *source, silt_error *error)
{
    union word *from = NULL;
    union word *to = NULL;
    TRY(create_rows(pipeline, &to, error));
    TRY(buffer_map(pipeline->device, source, (void **)&from, error));
    for (uint32_t slot = 0; slot < old->paired_count; slot++) {
        for (size_t k = 0; k < old->bond_room; k++) {
            const union word *entry = from + word_of(pipeline, slot, k);
            union word *moved =
                to + word_of(pipeline, slots_moved(old, &pipeline->constants, slot), k);
            moved->bits = slots_moved(old, &pipeline->constants, entry->bits);
            moved[block_of(pipeline)] = entry[block_of(pipeline)];
        }
    }
    TRY(buffer_unmap(pipeline->device, source, from, error));
    return buffer_unmap(pipeline->device, &pipeline->buffers[BUFFER_BONDS], to, error);
}

silt_status bonds_follow_slots(struct pipeline *pipeline, const struct constants *old,
                               silt_error *error)
{
    struct buffer source = pipeline->buffers[BUFFER_BONDS];
    pipeline->buffers[BUFFER_BONDS] = (struct buffer){0};
    const silt_status status = move_rows(pipeline, old, &source, error);
    buffer_release(&source);
    return status;
}

static uint32_t entries_of(const struct pipeline *pipeline, size_t slot)
{
    const struct constants *constants = &pipeline->constants;
    return pipeline->view.state[(size_t)constants->entries_plane * constants->stride + slot].bits;
}

static silt_status refuse_loose_end(const struct pipeline *pipeline, silt_error *error)
{
    return FAIL(error, SILT_DEVICE_ERROR,
                "%s holds a bond at one end only, at step %lld; its arithmetic is not repeatable",
                pipeline->info.name, (long long)pipeline->step);
}

// Finds a row's bonds to later rows, with few branches, since which are later is as good as random.
// Each grain decides for its own end, so each end adds a hash of its bond to `balance`, or takes it
// away. False if a partner is no grain.
static bool collect(const struct pipeline *pipeline, const union word *rows, uint32_t row,
                    struct bond *bonds, size_t *count, uint64_t *balance)
{
    const size_t slot = pipeline->view.slots[row];
    const size_t block = block_of(pipeline);
    const union word *entry = rows + word_of(pipeline, slot, 0);
    size_t found = 0;
    uint64_t sum = 0;
    for (uint32_t k = entries_of(pipeline, slot); k > 0; k--, entry += 2 * block) {
        if (entry->bits >= pipeline->constants.paired_count)
            return false;
        const uint32_t other = view_row(pipeline, entry->bits); // its own, for a broken bond
        const uint64_t hash =
            random_mix(random_mix((uint64_t)(row ^ other) << 32 | (row < other ? row : other)) +
                       entry[block].bits);
        sum += hash * (uint64_t)((other > row) - (other < row));
        bonds[found] = (struct bond){{row, other}, entry[block].real};
        found += other > row;
    }
    *count = found;
    *balance += sum;
    return true;
}

// `bonds` has room for a row twice over.
static silt_status visit_rows(const struct pipeline *pipeline, const union word *rows,
                              struct bond *bonds, bond_visitor *visit, void *context,
                              silt_error *error)
{
    struct bond *sorted = bonds + pipeline->constants.bond_room;
    uint64_t balance = 0;
    for (uint32_t row = 0; row < pipeline->backend.count; row++) {
        size_t count = 0;
        if (!collect(pipeline, rows, row, bonds, &count, &balance))
            return refuse_loose_end(pipeline, error);
        for (size_t k = 0; k < count; k++) {
            size_t rank = 0;
            for (size_t j = 0; j < count; j++)
                rank += bonds[j].rows[1] < (uint64_t)bonds[k].rows[1] + (j < k);
            sorted[rank] = bonds[k];
        }
        for (size_t k = 0; k < count; k++)
            TRY(visit(&sorted[k], context, error));
    }
    return balance ? refuse_loose_end(pipeline, error) : SILT_OK;
}

silt_status bonds_visit(struct backend *backend, bond_visitor *visit, void *context,
                        silt_error *error)
{
    struct pipeline *pipeline = (struct pipeline *)backend;
    const struct buffer *buffer = &pipeline->buffers[BUFFER_BONDS];
    if (!pipeline->constants.bond_room || !pipeline->constants.paired_count)
        return SILT_OK;
    union word *rows = NULL;
    TRY(view_open(pipeline, error));
    TRY(buffer_map(pipeline->device, buffer, (void **)&rows, error));
    struct bond *bonds = allocate(2 * (size_t)pipeline->constants.bond_room, sizeof *bonds);
    const silt_status status =
        bonds ? visit_rows(pipeline, rows, bonds, visit, context, error) : FAIL_MEMORY(error);
    free(bonds);
    const silt_status unmapped =
        buffer_unmap(pipeline->device, buffer, rows, status == SILT_OK ? error : NULL);
    return status == SILT_OK ? unmapped : status;
}
