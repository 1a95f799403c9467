// Keeps grains from being born inside a piece, which is hollow to them.
#include "geometry/distance.h"
#include "geometry/near_pairs.h"
#include "pieces/internal.h"

struct displacing {
    const struct assembly *assembly;
    const struct space *space;
    const struct particles *particles;
    double *centres; // of the pieces, and then of the particles
    double *reach;
    struct near_pairs *pairs;
    struct mesh_index **indices; // for each piece that a particle is near, as it is placed
    bool *removed;
};

static double reach_of(const struct assembly *assembly, size_t p)
{
    const struct piece_shape *shape = &assembly->rig.shapes[assembly->rig.pieces[p].shape];
    const struct matrix matrix = assembly_matrix(assembly, p);
    const double scale = cbrt(fabs(matrix_determinant(&matrix)));
    double reach = 0;
    double point[3];
    for (size_t k = 0; k < shape->mesh.vertex_count; k++) {
        matrix_apply(&matrix, shape->mesh.vertices + 3 * k, point);
        reach = fmax(reach, vector_length(point));
    }
    for (size_t k = shape->first_grain; k < shape->first_grain + shape->grain_count; k++) {
        matrix_apply(&matrix, assembly->rig.grains[k].place, point);
        reach = fmax(reach, vector_length(point) + scale * assembly->rig.grains[k].radius);
    }
    return reach;
}

static silt_status index_piece(const struct assembly *assembly, size_t p, struct mesh_index **index,
                               silt_error *error)
{
    const struct matrix matrix = assembly_matrix(assembly, p);
    struct mesh mesh = {0};
    silt_status status =
        mesh_append(&mesh, &assembly->rig.shapes[assembly->rig.pieces[p].shape].mesh, error);
    if (status == SILT_OK) {
        mesh_transform(&mesh, matrix.at, (const double[3]){0, 0, 0});
        status = mesh_index_create(&mesh, index, error);
    }
    mesh_free(&mesh);
    return status;
}

static silt_status try_pair(const struct displacing *work, size_t p, size_t i, silt_error *error)
{
    const struct assembly *assembly = work->assembly;
    const struct piece_shape *shape = &assembly->rig.shapes[assembly->rig.pieces[p].shape];
    const double radius = *particles_row(work->particles, FIELD_RADIUS, i);
    double point[3];
    space_way(work->space, particles_row(work->particles, FIELD_POSITION, i),
              assembly->pieces[p].position, point);
    if (shape->grain_count) {
        const struct matrix matrix = assembly_matrix(assembly, p);
        const double scale = cbrt(fabs(matrix_determinant(&matrix)));
        for (size_t k = shape->first_grain; k < shape->first_grain + shape->grain_count; k++) {
            double place[3];
            matrix_apply(&matrix, assembly->rig.grains[k].place, place);
            work->removed[i] |=
                vector_distance(place, point) < radius + scale * assembly->rig.grains[k].radius;
        }
        return SILT_OK;
    }
    if (!work->indices[p])
        TRY(index_piece(assembly, p, &work->indices[p], error));
    work->removed[i] |= mesh_index_distance(work->indices[p], point, radius, NULL) < radius ||
                        mesh_index_inside(work->indices[p], point);
    return SILT_OK;
}

static silt_status mark(const struct displacing *work, silt_error *error)
{
    const struct particles *particles = work->particles;
    const size_t pieces = work->assembly->rig.piece_count;
    for (size_t p = 0; p < pieces; p++) {
        memcpy(work->centres + 3 * p, work->assembly->pieces[p].position, 3 * sizeof(double));
        work->reach[p] = reach_of(work->assembly, p);
    }
    memcpy(work->centres + 3 * pieces, particles->values[FIELD_POSITION],
           3 * particles->count * sizeof(double));
    memcpy(work->reach + pieces, particles->values[FIELD_RADIUS],
           particles->count * sizeof(double));
    TRY(near_pairs_find(work->pairs, work->space, pieces + particles->count, work->centres,
                        work->reach, error));
    for (size_t i = 0; i < pieces + particles->count; i++) {
        for (size_t k = work->pairs->first[i]; k < work->pairs->first[i + 1]; k++) {
            const size_t j = work->pairs->other[k];
            if ((i < pieces) != (j < pieces))
                TRY(try_pair(work, i < j ? i : j, (i < j ? j : i) - pieces, error));
        }
    }
    return SILT_OK;
}

// Sets `inside` for each particle that overlaps a piece.
static silt_status find_inside(const struct assembly *assembly, const struct space *space,
                               const struct particles *particles, bool *inside, silt_error *error)
{
    const size_t pieces = assembly->rig.piece_count;
    const size_t offered = particles->count;
    struct near_pairs pairs = {0};
    struct displacing work = {assembly,
                              space,
                              particles,
                              allocate(3 * (pieces + offered), sizeof(double)),
                              allocate(pieces + offered, sizeof(double)),
                              &pairs,
                              allocate(pieces, sizeof(struct mesh_index *)),
                              inside};
    const silt_status status = work.centres && work.reach && work.indices && work.removed
                                   ? mark(&work, error)
                                   : FAIL_MEMORY(error);
    for (size_t p = 0; p < pieces && work.indices; p++)
        mesh_index_free(work.indices[p]);
    near_pairs_free(&pairs);
    free(work.centres);
    free(work.reach);
    free(work.indices);
    return status;
}

silt_status pieces_displace(const struct assembly *assembly, const struct space *space,
                            struct particles *particles, size_t *removed, silt_error *error)
{
    const size_t offered = particles->count;
    if (assembly->rig.piece_count == 0 || offered == 0)
        return SILT_OK;
    bool *inside = allocate(offered, sizeof *inside);
    silt_status status = find_inside(assembly, space, particles, inside, error);
    if (status == SILT_OK)
        status = particles_remove(particles, inside, error);
    *removed += offered - particles->count;
    free(inside);
    return status;
}

static bool swallows(const struct assembly *assembly, const struct space *space,
                     const double *reach, size_t outer, size_t inner)
{
    const struct rig *rig = &assembly->rig;
    double way[3];
    double arm[3];
    space_way(space, assembly->pieces[inner].position, assembly->pieces[outer].position, way);
    if (!rig->pieces[outer].first_patch || vector_length(way) + reach[inner] > reach[outer] ||
        (rig->pieces[outer].active > 0 && rig->pieces[inner].active > 0))
        return false;
    piece_arm(&assembly->pieces[inner], rig->grains[rig->pieces[inner].first_grain].place, arm);
    for (int axis = 0; axis < 3; axis++)
        way[axis] += arm[axis];
    struct mesh_index *index = NULL;
    const bool inside =
        index_piece(assembly, outer, &index, NULL) == SILT_OK && mesh_index_inside(index, way);
    mesh_index_free(index);
    return inside;
}

bool pieces_find_swallowed(const struct assembly *assembly, const struct space *space,
                           const struct bodies *bodies, size_t found[2])
{
    const size_t count = assembly->rig.piece_count;
    double *centres = allocate(3 * count, sizeof *centres);
    double *reach = allocate(count, sizeof *reach);
    for (size_t p = 0; p < count && centres && reach; p++) {
        memcpy(centres + 3 * p, assembly->pieces[p].position, 3 * sizeof(double));
        reach[p] = reach_of(assembly, p);
    }
    struct near_pairs pairs = {0};
    const bool listed =
        centres && reach && near_pairs_find(&pairs, space, count, centres, reach, NULL) == SILT_OK;
    bool any = false;
    for (size_t p = 0; p < count && listed && !any; p++) {
        for (size_t k = pairs.first[p]; k < pairs.first[p + 1] && !any; k++) {
            const size_t other = pairs.other[k];
            found[0] = reach[p] > reach[other] ? p : other;
            found[1] = p + other - found[0];
            any = bodies->members[p].body != bodies->members[other].body &&
                  swallows(assembly, space, reach, found[0], found[1]);
        }
    }
    near_pairs_free(&pairs);
    free(centres);
    free(reach);
    return any;
}
