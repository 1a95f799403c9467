// Reads LAMMPS's atoms, and sorts them by id, so that how its run was split does not matter.
#include "import/atoms.h"

#include "base/memory.h"

struct atom {
    double id;
    size_t row;
    size_t line;
};

static int compare_atoms(const void *first, const void *second)
{
    const struct atom *a = first;
    const struct atom *b = second;
    return a->id != b->id ? COMPARE(a->id, b->id) : COMPARE(a->row, b->row);
}

static silt_status reorder(struct particles *particles, const struct atom *atoms, silt_error *error)
{
    for (int field = 0; field < FIELD_COUNT; field++) {
        const size_t width = (size_t)particles->width[field];
        if (!particles->values[field])
            continue;
        double *values = allocate(particles->count, width * sizeof *values);
        if (!values)
            return FAIL_MEMORY(error);
        for (size_t i = 0; i < particles->count; i++)
            memcpy(values + i * width, particles_row(particles, field, atoms[i].row),
                   width * sizeof *values);
        free(particles->values[field]);
        particles->values[field] = values;
    }
    return SILT_OK;
}

static silt_status read_and_sort(struct rows *rows, struct atom *atoms, size_t count,
                                 atom_finisher *finish, void *context)
{
    struct input *input = rows->input;
    struct particles *particles = rows->import->particles;
    bool numbered = false; // with `atom_modify id no`, every id is 0
    for (size_t i = 0; i < count; i++) {
        TRY(input_words(input));
        TRY(rows_add_cells(rows));
        TRY(finish(rows, context));
        atoms[i] = (struct atom){*particles_get(particles, FIELD_ID, i), i, input->line};
        numbered |= atoms[i].id != 0;
    }
    TRY(particles_resize(particles, count, input->error));
    if (!numbered)
        return SILT_OK;
    qsort(atoms, count, sizeof *atoms, compare_atoms);
    for (size_t i = 1; i < count; i++) {
        input->line = atoms[i].line;
        if (atoms[i].id == atoms[i - 1].id)
            return REFUSE(input, "the id %.0f is also that of line %zu", atoms[i].id,
                          atoms[i - 1].line);
    }
    return reorder(particles, atoms, input->error);
}

silt_status atoms_read(struct rows *rows, size_t count, atom_finisher *finish, void *context)
{
    struct atom *atoms = allocate(count, sizeof *atoms);
    const silt_status status = atoms ? read_and_sort(rows, atoms, count, finish, context)
                                     : FAIL_MEMORY(rows->input->error);
    free(atoms);
    return status;
}
