// Writes points as extended XYZ, one frame after another.
#include "export/internal.h"

// Here "species" is a chemical element, which readers require. X stands for none.
static const char *const NAMES[] = {"position",    "pos",     "velocity", "velo", "orient",
                                    "orientation", "species", "material", NULL};

static void put_box(FILE *file, const struct snapshot *points)
{
    const double *edges = points->domain_edges;
    const double *origin = points->domain_min;
    if (edges[0] > 0)
        fprintf(file, "Lattice=\"%.17g 0 0 0 %.17g 0 0 0 %.17g\" Origin=\"%.17g %.17g %.17g\" ",
                edges[0], edges[1], edges[2], origin[0], origin[1], origin[2]);
    const double *period = points->space.period;
    fprintf(file, "pbc=\"%c %c %c\"", "FT"[period[0] > 0], "FT"[period[1] > 0],
            "FT"[period[2] > 0]);
}

// A tensor goes by components, since readers would assume another order for them.
static void put_property(FILE *file, const struct column *column)
{
    const char type = column->integer ? 'I' : 'R';
    if (column->width <= 4)
        fprintf(file, ":%s:%c:%d", column_alias(column, NAMES), type, column->width);
    for (int k = 0; column->width > 4 && k < column->width; k++)
        fprintf(file, ":%s:%c:1", column_label(column, k).text, type);
}

static silt_status write_xyz(struct output *output, const struct contents *contents,
                             silt_error *error)
{
    (void)error;
    FILE *file = output->draft.file;
    const struct snapshot *points = &contents->points;
    fprintf(file, "%zu\n", points->count);
    put_box(file, points);
    fputs(" Properties=species:S:1", file);
    for (size_t c = 0; c < points->column_count; c++)
        put_property(file, &points->columns[c]);
    fprintf(file, " Time=%.17g Step=%lld\n", points->time, (long long)points->step);
    for (size_t i = 0; i < points->count; i++) {
        fputs("X ", file);
        put_row(file, points, i, " ");
    }
    return SILT_OK;
}

const struct format XYZ_FORMAT = {HOLDS_POINTS | HOLDS_FIELDS | HOLDS_FRAMES, write_xyz};
