// Lines the pieces with grains. Copies of one shape share a lining, unless they distort it.
#include "base/parallel.h"
#include "geometry/shape.h"
#include "pieces/internal.h"

static const double AREA_PER_RADIUS = 600; // over the squared radius: about 100 grains
static const double MOST_OVER_MUD = 1.25;  // so that mud cannot pass between them
// Beside finer pieces, a lining is made finer too, as far as its cost allows. Only a box's has no
// gaps for them to slip through.
static const double USUAL_OVER_FINEST = 3;
static const double MOST_OVER_FINEST = 10;
static const double MOST_REFINED = 2;      // since four times the grains take four times the steps
static const double MOST_REFINED_IDLE = 6; // if it is never active, they take none
static const double LEAST_SHARE = 0.5;     // of the radius, for a sliver
static const double MOST_SLIMMING = 8;
static const double MOST_GRAINS = 2e8;

// One lining to make.
struct job {
    size_t shape;
    struct matrix matrix;
    double radius;
    double ball;
    bool cell; // so it starts flush with others
    double slimming;
    struct lining lining;
    struct patch *patches; // NULL for a ball or a fragment
    size_t first_patch;    // as a piece has it
    silt_status status;
    silt_error error;
};

struct lining_work {
    const struct workshop *workshop;
    struct list jobs;
    size_t *piece_jobs; // for each piece
    size_t *part_jobs;  // for each part: 1 more than its undistorted one, or 0
};

// The factor by which one matrix is another, or 0 if they differ by more than that.
static double likeness(const struct matrix *matrix, const struct matrix *base)
{
    const double factor = cbrt(matrix_determinant(matrix) / matrix_determinant(base));
    for (int row = 0; row < 3; row++) {
        double scaled[3];
        for (int axis = 0; axis < 3; axis++)
            scaled[axis] = factor * base->at[row][axis];
        if (!(factor > 0) ||
            vector_distance(scaled, matrix->at[row]) > 1e-9 * vector_length(scaled))
            return 0;
    }
    return factor;
}

double grains_mud_radius(const struct workshop *workshop)
{
    const struct material *materials = workshop->scene->materials.items;
    double radius = INFINITY;
    for (size_t m = 0; m < workshop->scene->materials.count; m++)
        if (workshop->plan->largest_volumes[m] > 0 &&
            (materials[m].preset >= 0 || materials[m].epsilon[DRY] > 0 ||
             materials[m].cohesion[DRY] > 0))
            radius = fmin(radius, workshop->plan->grain_diameters[m] / 2);
    return radius;
}

// An area grows by about this under a matrix: it does by just this for a cube.
static double area_factor(const struct matrix *matrix)
{
    const struct matrix columns = matrix_transpose(*matrix);
    double factor = 0;
    for (int k = 0; k < 3; k++) {
        double normal[3];
        vector_cross(columns.at[k], columns.at[(k + 1) % 3], normal);
        factor += vector_length(normal) / 3;
    }
    return factor;
}

static double default_radius(const struct piece_keys *keys, double own, double finest)
{
    const bool box = keys->type == PIECE_BOX && !given(keys->cells) && !keys->sites.count;
    const double refined = !given(keys->active_at) ? MOST_REFINED_IDLE : (box ? 1 : MOST_REFINED);
    const double radius = fmax(fmin(own, USUAL_OVER_FINEST * finest), own / refined);
    return box ? radius : fmin(radius, MOST_OVER_FINEST * finest);
}

static silt_status choose_radii(const struct workshop *workshop, double (*sums)[2],
                                silt_error *error)
{
    const struct provenance_of_piece *origins = workshop->origins.items;
    const struct part *parts = workshop->parts.items;
    for (size_t p = 0; p < workshop->pieces.count; p++) {
        const struct matrix matrix =
            copies_entry_matrix(workshop_entry(workshop, origins[p].entry));
        sums[origins[p].entry][0] += parts[origins[p].part].area * area_factor(&matrix);
        sums[origins[p].entry][1]++;
    }
    const double most = MOST_OVER_MUD * grains_mud_radius(workshop);
    double finest = INFINITY;
    for (size_t entry = 0; entry < workshop->scene->pieces.count; entry++)
        if (sums[entry][0] > 0)
            finest = fmin(finest, sqrt(sums[entry][0] / sums[entry][1] / AREA_PER_RADIUS));
    double count = 0;
    for (size_t entry = 0; entry < workshop->scene->pieces.count; entry++) {
        struct piece_keys *keys = workshop_entry(workshop, entry);
        if (sums[entry][0] == 0)
            continue;
        const double own = sqrt(sums[entry][0] / sums[entry][1] / AREA_PER_RADIUS);
        keys->grain_radius =
            given_or(keys->grain_radius, fmin(default_radius(keys, own, finest), most));
        if (keys->grain_radius > 1e3 * sqrt(sums[entry][0]))
            return REJECT(document_key(keys->node, "grain_radius"), error,
                          "grains of radius %g would be far larger than the piece",
                          keys->grain_radius);
        count += sums[entry][0] / (3 * keys->grain_radius * keys->grain_radius);
        if (count > MOST_GRAINS)
            return REJECT(document_key(keys->node, "grain_radius"), error,
                          "grains of radius %g would number about %.2g; give a larger "
                          "'grain_radius'",
                          keys->grain_radius, count);
    }
    return SILT_OK;
}

static void plan_jobs(struct lining_work *work)
{
    const struct workshop *workshop = work->workshop;
    for (size_t p = 0; p < workshop->pieces.count; p++) {
        const struct piece *piece = ITEMS(workshop->pieces, struct piece) + p;
        const struct provenance_of_piece *origin =
            ITEMS(workshop->origins, struct provenance_of_piece) + p;
        const struct piece_keys *keys = workshop_entry(workshop, origin->entry);
        struct job job = {piece->shape,
                          copies_entry_matrix(keys),
                          keys->grain_radius,
                          ITEMS(workshop->parts, struct part)[origin->part].ball,
                          given(keys->cells) || keys->sites.count,
                          1};
        const bool alike = likeness(&piece->matrix, &job.matrix) > 0;
        if (alike && work->part_jobs[origin->part]) {
            work->piece_jobs[p] = work->part_jobs[origin->part] - 1;
            continue;
        }
        work->piece_jobs[p] = work->jobs.count;
        if (alike)
            work->part_jobs[origin->part] = work->jobs.count + 1;
        else
            job.matrix = piece->matrix;
        list_add(&work->jobs, &job, sizeof job);
    }
}

static silt_status line(const struct mesh *shape, struct job *job, struct mesh *mesh)
{
    const struct matrix squares = matrix_multiply(job->matrix, matrix_transpose(job->matrix));
    const struct matrix round = matrix_diagonal((const double[3]){1, 1, 1});
    const double ball = job->ball * sqrt(likeness(&squares, &round));
    if (ball > 0 && job->radius >= ball * (1 - 1e-9)) {
        job->lining = (struct lining){1, ball, ball, allocate(3, sizeof(double)),
                                      allocate(3, sizeof(double))};
        return job->lining.position && job->lining.normal ? SILT_OK : FAIL_MEMORY(&job->error);
    }
    TRY(mesh_append(mesh, shape, &job->error));
    const struct matrix matrix = job->matrix;
    mesh_transform(mesh, matrix.at, (const double[3]){0, 0, 0});
    TRY(lining_create(mesh, job->radius, LEAST_SHARE * job->radius, &job->lining, &job->error));
    // Grains that stood out of a sliver would shoot it out from among its neighbours.
    if (job->cell) {
        job->slimming = fmin(job->lining.radius / job->lining.depth, MOST_SLIMMING);
        job->lining.radius /= job->slimming;
    }
    job->patches = allocate(job->lining.count, sizeof *job->patches);
    return job->patches ? patches_find(mesh, &job->lining, job->patches, &job->error)
                        : FAIL_MEMORY(&job->error);
}

static void do_job(void *context, size_t index)
{
    const struct lining_work *work = context;
    struct job *job = ITEMS(work->jobs, struct job) + index;
    const struct piece_shape *shape =
        ITEMS(work->workshop->shapes, struct piece_shape) + job->shape;
    struct mesh mesh = {0};
    job->status = shape->grain_count ? SILT_OK : line(&shape->mesh, job, &mesh);
    mesh_free(&mesh);
}

static void add_fragment_grains(struct workshop *workshop, const struct piece *piece)
{
    const struct piece_shape *shape = ITEMS(workshop->shapes, struct piece_shape) + piece->shape;
    double mass = 0;
    for (size_t k = 0; k < shape->grain_count; k++)
        mass += ITEMS(workshop->grains, struct piece_grain)[shape->first_grain + k].mass;
    for (size_t k = 0; k < shape->grain_count; k++) {
        struct piece_grain grain =
            ITEMS(workshop->grains, struct piece_grain)[shape->first_grain + k];
        matrix_apply(&piece->matrix, grain.place, grain.place);
        grain.radius *= cbrt(fabs(matrix_determinant(&piece->matrix)));
        grain.mass *= piece->mass / mass;
        list_add(&workshop->grains, &grain, sizeof grain);
        list_add(&workshop->normals, (const double[3]){0, 0, 0}, 3 * sizeof(double));
    }
}

// Tilts the grains' masses so that their centre is the piece's, and a uniform field does not turn
// it.
static void balance(struct piece_grain *grains, size_t count)
{
    double mean[3] = {0, 0, 0};
    struct matrix scatter = {0};
    for (size_t k = 0; k < 3 * count; k++)
        mean[k % 3] += grains[k / 3].place[k % 3] / (double)count;
    for (size_t k = 0; k < 9 * count; k++)
        scatter.at[k % 9 / 3][k % 3] += (grains[k / 9].place[k % 9 / 3] - mean[k % 9 / 3]) *
                                        (grains[k / 9].place[k % 3] - mean[k % 3]) / (double)count;
    for (int axis = 0; axis < 3; axis++) // a flat piece has none along one axis
        scatter.at[axis][axis] += 1e-6 * grains->radius * grains->radius;
    scatter = matrix_invert(scatter);
    double tilt[3];
    matrix_apply(&scatter, mean, tilt);
    double steepest = 0.5;
    for (size_t k = 0; k < count; k++)
        steepest = fmax(steepest, vector_dot(tilt, grains[k].place) - vector_dot(tilt, mean));
    for (size_t k = 0; k < count; k++)
        grains[k].mass *=
            1 - (vector_dot(tilt, grains[k].place) - vector_dot(tilt, mean)) * 0.5 / steepest;
}

static void add_lining(struct workshop *workshop, const struct piece *piece, const struct job *job)
{
    const struct lining *lining = &job->lining;
    const double scale = likeness(&piece->matrix, &job->matrix);
    for (size_t k = 0; k < lining->count; k++) {
        struct piece_grain grain = {.radius = scale * lining->radius,
                                    .mass = piece->mass / (double)lining->count};
        for (int axis = 0; axis < 3; axis++)
            grain.place[axis] = scale * lining->position[3 * k + (size_t)axis];
        list_add(&workshop->grains, &grain, sizeof grain);
        list_add(&workshop->normals, lining->normal + 3 * k, 3 * sizeof(double));
    }
    if (!workshop->grains.failed)
        balance(ITEMS(workshop->grains, struct piece_grain) + piece->first_grain, lining->count);
}

static silt_status line_all(struct workshop *workshop, struct lining_work *work, silt_error *error)
{
    plan_jobs(work);
    if (work->jobs.failed)
        return FAIL_MEMORY(error);
    parallel_for(work->jobs.count, do_job, work);
    for (size_t k = 0; k < workshop->grains.count; k++) // those of the fragments' shapes
        list_add(&workshop->normals, (const double[3]){0, 0, 0}, 3 * sizeof(double));
    for (size_t p = 0; p < workshop->pieces.count; p++) {
        struct piece *piece = ITEMS(workshop->pieces, struct piece) + p;
        struct job *job = ITEMS(work->jobs, struct job) + work->piece_jobs[p];
        if (job->status != SILT_OK) {
            document_complain(ITEMS(workshop->origins, struct provenance_of_piece)[p].node, error,
                              "'%s': %s", piece->name, job->error.message);
            return job->status;
        }
        if (job->patches && !job->first_patch) {
            job->first_patch = workshop->patches.count + 1;
            for (size_t k = 0; k < job->lining.count; k++)
                list_add(&workshop->patches, &job->patches[k], sizeof *job->patches);
        }
        ITEMS(workshop->origins, struct provenance_of_piece)[p].slimming = job->slimming;
        piece->first_patch = job->first_patch;
        piece->first_grain = workshop->grains.count;
        if (job->lining.count)
            add_lining(workshop, piece, job);
        else
            add_fragment_grains(workshop, piece);
        piece->grain_count = workshop->grains.count - piece->first_grain;
    }
    return workshop->grains.failed || workshop->normals.failed || workshop->patches.failed
               ? FAIL_MEMORY(error)
               : SILT_OK;
}

silt_status grains_line_pieces(struct workshop *workshop, silt_error *error)
{
    double(*sums)[2] = allocate(workshop->scene->pieces.count, sizeof *sums); // area and count
    struct lining_work work = {workshop,
                               {0},
                               allocate(workshop->pieces.count, sizeof(size_t)),
                               allocate(workshop->parts.count, sizeof(size_t))};
    silt_status status = sums && work.piece_jobs && work.part_jobs
                             ? choose_radii(workshop, sums, error)
                             : FAIL_MEMORY(error);
    if (status == SILT_OK)
        status = line_all(workshop, &work, error);
    for (size_t k = 0; k < work.jobs.count; k++) {
        lining_free(&ITEMS(work.jobs, struct job)[k].lining);
        free(ITEMS(work.jobs, struct job)[k].patches);
    }
    free(work.jobs.items);
    free(work.piece_jobs);
    free(work.part_jobs);
    free(sums);
    return status;
}
