// Turns pairs of rows, tethers and constraints into lines.
#include "render/strokes.h"

#define LINK_SIZE 0.16       // of the smaller grain's radius
#define TETHER_SIZE 0.08     // of its grain's
#define CONSTRAINT_SIZE 0.03 // of the smaller piece's thickness
#define PIVOT_SIZE 2.5       // of the line that ends at it

// A kind has the same colour in every picture.
static struct paint paint_of_kind(const char *name, size_t index)
{
    static const char *const names[] = {
        "bonds", "springs", "rods", "tethers", "glue", "hard constraints", "spring constraints",
        NULL};
    const int known = text_index(name, names);
    return paint_of_link(known >= 0 ? (size_t)known : index);
}

// NULL if memory ran out.
static struct list *begin_set(struct list *sets, const char *name)
{
    const struct stroke_set set = {name, paint_of_kind(name, sets->count),
                                   strcmp(name, "bonds") == 0};
    list_add(sets, &set, sizeof set);
    return sets->failed ? NULL : &((struct stroke_set *)sets->items)[sets->count - 1].strokes;
}

// One that crosses a periodic face leaves its start toward the nearest copy of its end.
static struct stroke make_stroke(const struct space *space, const double from[3],
                                 const double to[3], double radius)
{
    struct stroke stroke = {.radius = radius};
    for (int axis = 0; axis < 3; axis++) {
        const double period = space->period[axis];
        stroke.ends[0][axis] = from[axis];
        stroke.ends[1][axis] =
            period > 0 ? from[axis] + remainder(to[axis] - from[axis], period) : to[axis];
    }
    return stroke;
}

static void add_line(struct list *strokes, const struct space *space, const double from[3],
                     const double to[3], double radius)
{
    const struct stroke stroke = make_stroke(space, from, to, radius);
    list_add(strokes, &stroke, sizeof stroke);
}

// With a ball at its end.
static void add_pin(struct list *strokes, const struct space *space, const double from[3],
                    const double to[3], double radius)
{
    const struct stroke stroke = make_stroke(space, from, to, radius);
    list_add(strokes, &stroke, sizeof stroke);
    add_line(strokes, space, stroke.ends[1], stroke.ends[1], PIVOT_SIZE * radius);
}

void strokes_add_links(struct list *sets, const struct links *links,
                       const struct snapshot *snapshot)
{
    const double *position = snapshot_column(snapshot, "position")->values;
    const double *radius = snapshot_column(snapshot, "radius")->values;
    for (const struct link_set *set = links->sets; set < links->sets + links->set_count; set++) {
        struct list *strokes = begin_set(sets, set->name);
        for (size_t k = 0; strokes && k < set->count; k++) {
            const size_t a = set->rows[2 * k], b = set->rows[2 * k + 1];
            add_line(strokes, &snapshot->space, &position[3 * a], &position[3 * b],
                     LINK_SIZE * fmin(radius[a], radius[b]));
        }
        sets->failed |= strokes && strokes->failed;
    }
    struct list *strokes = links->tether_count ? begin_set(sets, "tethers") : NULL;
    for (size_t k = 0; strokes && k < links->tether_count; k++) {
        const size_t row = links->tether_rows[k];
        add_pin(strokes, &snapshot->space, &position[3 * row], &links->tether_points[3 * k],
                TETHER_SIZE * radius[row]);
    }
    sets->failed |= strokes && strokes->failed;
}

// The cube root of each piece's bounds' volume. NULL if memory ran out.
static double *measure_pieces(const struct stored_pieces *pieces)
{
    double *sizes = allocate(pieces->count + pieces->shape_count, sizeof *sizes);
    if (!sizes)
        return NULL;
    double *volumes = sizes + pieces->count;
    for (size_t s = 0; s < pieces->shape_count; s++) {
        double low[3], high[3];
        mesh_bounds(&pieces->shapes[s].mesh, low, high);
        volumes[s] = (high[0] - low[0]) * (high[1] - low[1]) * (high[2] - low[2]);
    }
    for (size_t i = 0; i < pieces->count; i++)
        sizes[i] = cbrt(volumes[pieces->items[i].shape] *
                        fabs(matrix_determinant(&pieces->items[i].matrix)));
    return sizes;
}

// From anchor to anchor, and to each from the centre of its piece, since a hinge's two coincide.
static void add_constraint(struct list *strokes, const struct stored_constraint *constraint,
                           const struct stored_pieces *pieces, const double *sizes,
                           const struct space *space)
{
    double size = INFINITY;
    for (int end = 0; end < 2; end++)
        if (constraint->pieces[end] >= 0)
            size = fmin(size, sizes[constraint->pieces[end]]);
    const double radius = isfinite(size) ? CONSTRAINT_SIZE * size : 0;
    add_line(strokes, space, constraint->anchors[0], constraint->anchors[1], radius);
    for (int end = 0; end < 2; end++) {
        const int piece = constraint->pieces[end];
        add_pin(strokes, space,
                piece < 0 ? constraint->anchors[end] : pieces->items[piece].position,
                constraint->anchors[end], radius);
    }
}

void strokes_add_constraints(struct list *sets, const struct stored_pieces *pieces,
                             const struct snapshot *snapshot)
{
    static const char *const names[] = {"glue", "hard constraints", "spring constraints"};
    double *sizes = measure_pieces(pieces);
    sets->failed |= !sizes;
    for (size_t kind = 0; sizes && kind < LENGTH(names); kind++) {
        struct list *strokes = NULL;
        for (size_t k = 0; k < pieces->constraint_count && !sets->failed; k++) {
            const struct stored_constraint *constraint = &pieces->constraints[k];
            if (constraint->kind == kind && !strokes)
                strokes = begin_set(sets, names[kind]);
            if (constraint->kind == kind && constraint->active && strokes)
                add_constraint(strokes, constraint, pieces, sizes, &snapshot->space);
        }
        sets->failed |= strokes && strokes->failed;
    }
    free(sizes);
}

void strokes_free(struct list *sets)
{
    for (size_t k = 0; k < sets->count; k++)
        free(((struct stroke_set *)sets->items)[k].strokes.items);
    free(sets->items);
    *sets = (struct list){0};
}
