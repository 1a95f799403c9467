// Makes the rigid parts of one entry: its whole shape, its Voronoi cells, or a file's fragments.
#include "base/random.h"
#include "geometry/mass.h"
#include "geometry/shape.h"
#include "geometry/voronoi.h"
#include "import/import.h"
#include "pieces/internal.h"
#include "scene/meshes.h"

static silt_status read_mesh(const struct piece_keys *keys, struct mesh *mesh, silt_error *error)
{
    if (!keys->path)
        return REJECT(keys->node, error, "the key 'path' is missing");
    double size = 0;
    TRY(meshes_read(keys->node, &(struct file_keys){keys->path, 1, keys->up}, mesh, &size, error));
    silt_error cause;
    const silt_status status = mesh_orient(mesh, &cause);
    if (status != SILT_OK)
        document_complain(document_key(keys->node, "path"), error, "%s", cause.message);
    return status;
}

static silt_status make_mesh(const struct piece_keys *keys, struct mesh *mesh, silt_error *error)
{
    switch (keys->type) {
    case PIECE_BOX:
        return mesh_box(mesh, keys->size, error);
    case PIECE_SPHERE:
        return mesh_sphere(mesh, keys->diameter / 2, error);
    case PIECE_CYLINDER:
        return mesh_cylinder(mesh, keys->diameter / 2, keys->height, error);
    case PIECE_CAPSULE:
        return mesh_capsule(mesh, keys->diameter / 2, keys->height, error);
    default:
        return read_mesh(keys, mesh, error);
    }
}

static struct part part_of_mass(const struct mass *mass)
{
    struct part part = {.mass = mass->volume, .area = mass->area};
    memcpy(part.centroid, mass->centroid, sizeof part.centroid);
    const double trace = mass->inertia[0][0] + mass->inertia[1][1] + mass->inertia[2][2];
    for (int k = 0; k < 9; k++)
        part.spread.at[k / 3][k % 3] =
            (k / 3 == k % 3 ? trace / 2 : 0) - mass->inertia[k / 3][k % 3];
    return part;
}

// The true shape's, where the mesh only comes near it.
static struct part round_part(const struct piece_keys *keys)
{
    const double r = keys->diameter / 2;
    const double h = keys->type == PIECE_SPHERE ? 0 : keys->height;
    const double barrel = M_PI * r * r * h;
    const double caps = keys->type == PIECE_CYLINDER ? 0 : ball_volume(r);
    const double across = barrel * r * r / 4 + caps * r * r / 5;
    const double along = barrel * h * h / 12 + caps * (r * r / 5 + 3 * h * r / 8 + h * h / 4);
    return (struct part){
        .mass = barrel + caps,
        .spread = matrix_diagonal((const double[3]){across, across, along}),
        .area = 2 * M_PI * r * (h + (keys->type == PIECE_CYLINDER ? r : 2 * r)),
        .ball = keys->type == PIECE_SPHERE ? r : 0,
    };
}

static silt_status add_part(struct workshop *workshop, const struct mesh *mesh, struct part part,
                            silt_error *error)
{
    struct shelf *shelf = workshop->plan->shelf;
    struct piece_shape shape = {*mesh};
    shape.mesh.vertices =
        shelf_copy(shelf, mesh->vertices, 3 * mesh->vertex_count * sizeof(double));
    shape.mesh.triangles =
        shelf_copy(shelf, mesh->triangles, 3 * mesh->triangle_count * sizeof(uint32_t));
    if (!shape.mesh.vertices || !shape.mesh.triangles)
        return FAIL_MEMORY(error);
    for (size_t k = 0; k < 3 * mesh->vertex_count; k++)
        shape.mesh.vertices[k] -= part.centroid[k % 3];
    part.shape = (uint32_t)workshop->shapes.count;
    list_add(&workshop->shapes, &shape, sizeof shape);
    list_add(&workshop->parts, &part, sizeof part);
    return SILT_OK;
}

static silt_status cut(const struct workshop *workshop, size_t entry, const struct mesh *mesh,
                       struct voronoi *voronoi, silt_error *error)
{
    const struct piece_keys *keys = workshop_entry(workshop, entry);
    if (keys->sites.count)
        return voronoi_cut(mesh, keys->sites.count, keys->sites.items, voronoi, error);
    const size_t count = (size_t)keys->cells;
    double *sites = allocate(3 * count, sizeof *sites);
    if (!sites)
        return FAIL_MEMORY(error);
    const uint64_t stream =
        random_stream(random_purpose(workshop->plan->model.seed, "piece cells"), entry);
    silt_status status = voronoi_sites(mesh, stream, count, sites, error);
    if (status == SILT_OK)
        status = voronoi_cut(mesh, count, sites, voronoi, error);
    free(sites);
    return status;
}

static silt_status add_cells(struct workshop *workshop, size_t entry, const struct mesh *mesh,
                             silt_error *error)
{
    const struct piece_keys *keys = workshop_entry(workshop, entry);
    struct voronoi voronoi = {0};
    silt_error cause;
    silt_status status = cut(workshop, entry, mesh, &voronoi, &cause);
    if (status != SILT_OK)
        document_complain(document_key(keys->node, keys->sites.count ? "sites" : "cells"), error,
                          "%s", cause.message);
    for (size_t k = 0; k < voronoi.part_count && status == SILT_OK; k++) {
        const struct mass mass = mesh_mass_of_parts(&voronoi.parts[k].mesh);
        status = add_part(workshop, &voronoi.parts[k].mesh, part_of_mass(&mass), error);
    }
    size_t used = 0;
    for (size_t k = 0; k < voronoi.part_count; k++)
        used += k == 0 || voronoi.parts[k].site != voronoi.parts[k - 1].site;
    if (status == SILT_OK && used < keys->sites.count)
        document_warn(workshop->plan->warnings, document_key(keys->node, "sites"),
                      "only %zu of these %zu give a piece: the others repeat one, or are too far "
                      "outside the shape",
                      used, keys->sites.count);
    voronoi_free(&voronoi);
    return status;
}

static silt_status add_solid(struct workshop *workshop, size_t entry, struct mesh *mesh,
                             silt_error *error)
{
    const struct piece_keys *keys = workshop_entry(workshop, entry);
    TRY(make_mesh(keys, mesh, error));
    double low[3];
    double high[3];
    mesh_bounds(mesh, low, high);
    vector_subtract(high, low, high);
    const double longest = fmax(high[0], fmax(high[1], high[2]));
    const double shortest = fmin(high[0], fmin(high[1], high[2]));
    if (!(shortest > 1e-30 && longest < 1e30 && longest < 1e5 * shortest))
        return REJECT(keys->node, error, "a shape of %g by %g by %g is out of range", high[0],
                      high[1], high[2]);
    if (given(keys->cells) || keys->sites.count)
        return add_cells(workshop, entry, mesh, error);
    if (keys->type != PIECE_BOX && keys->type != PIECE_MESH)
        return add_part(workshop, mesh, round_part(keys), error);
    struct mass mass;
    TRY(mesh_mass(mesh, &mass, error));
    return add_part(workshop, mesh, part_of_mass(&mass), error);
}

static void add_fragment(struct workshop *workshop, const struct particles *particles,
                         const struct fragments *fragments, size_t index)
{
    struct part part = {(uint32_t)workshop->shapes.count};
    struct piece_shape shape = {.first_grain = workshop->grains.count};
    fragments_list_grains(particles, fragments, index, part.centroid, &workshop->grains);
    shape.grain_count = workshop->grains.count - shape.first_grain;
    piece_weigh_grains(ITEMS(workshop->grains, struct piece_grain) + shape.first_grain,
                       shape.grain_count, &part.mass, &part.spread);
    list_add(&workshop->shapes, &shape, sizeof shape);
    list_add(&workshop->parts, &part, sizeof part);
}

static silt_status add_fragments(struct workshop *workshop, struct piece_keys *keys,
                                 struct particles *particles, struct fragments *fragments,
                                 silt_error *error)
{
    const tree *node = document_key(keys->node, "path");
    silt_error cause;
    struct import import = {keys->path, keys->frame, .particles = particles,
                            .warnings = workshop->plan->warnings, .error = &cause};
    memcpy(import.period, workshop->plan->model.space.period, sizeof import.period);
    const silt_status status = import_read(&import);
    if (status != SILT_OK) {
        document_complain(node, error, "%s", cause.message);
        return status;
    }
    keys->frame = import.frame;
    TRY(fragments_find(particles, &import.box, (size_t)keys->least_grains, fragments, error));
    if (fragments->endless && fragments->count == 0)
        return REJECT(
            node, error,
            "its mud closes round the periodic box, so it has no ends and cannot be a piece");
    if (fragments->endless)
        document_warn(workshop->plan->warnings, node,
                      "%zu of its fragments close round the periodic box, and are left out",
                      fragments->endless);
    if (fragments->count == 0)
        return REJECT(node, error, "it has no fragment of %.0f or more bonded grains",
                      keys->least_grains);
    if (!particles->values[FIELD_RADIUS] || !particles->values[FIELD_MASS])
        return REJECT(node, error, "it lacks the grains' radius or mass; see output.fields");
    TRY(fragments_trim(particles, &import.box, fragments, error));
    for (size_t k = 0; k < fragments->count; k++)
        add_fragment(workshop, particles, fragments, k);
    return SILT_OK;
}

// A mesh's parts have been weighed at a density of 1.
static void give_density(const struct workshop *workshop, const struct piece_keys *keys,
                         size_t first_part)
{
    struct part *parts = workshop->parts.items;
    const struct material *materials = workshop->scene->materials.items;
    const struct matrix matrix = copies_entry_matrix(keys);
    double whole = 0;
    for (size_t k = first_part; k < workshop->parts.count; k++)
        whole += parts[k].mass * fabs(matrix_determinant(&matrix));
    const double density = given_or(
        keys->mass / whole, keys->type == PIECE_FRAGMENTS ? 1 : materials[keys->species].density);
    for (size_t k = first_part; k < workshop->parts.count; k++) {
        parts[k].mass *= density;
        for (int entry = 0; entry < 9; entry++)
            parts[k].spread.at[entry / 3][entry % 3] *= density;
    }
}

silt_status parts_make(struct workshop *workshop, size_t entry, silt_error *error)
{
    struct piece_keys *keys = workshop_entry(workshop, entry);
    const size_t first_part = workshop->parts.count;
    struct mesh mesh = {0};
    struct particles particles = {0};
    struct fragments fragments = {0};
    const silt_status status = keys->type == PIECE_FRAGMENTS
                                   ? add_fragments(workshop, keys, &particles, &fragments, error)
                                   : add_solid(workshop, entry, &mesh, error);
    mesh_free(&mesh);
    particles_free(&particles);
    free(fragments.first);
    free(fragments.rows);
    TRY(status);
    if (workshop->parts.failed || workshop->shapes.failed || workshop->grains.failed)
        return FAIL_MEMORY(error);
    give_density(workshop, keys, first_part);
    return SILT_OK;
}
