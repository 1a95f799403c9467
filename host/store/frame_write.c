// Lays a frame out as H5MD 1.1. docs/formats.md is the specification.
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "model/state.h"
#include "store/arrays.h"
#include "store/image.h"
#include "store/pieces_write.h"
#include "store/ties.h"

#define AT(member) offsetof(struct observation, member)

const struct observable OBSERVABLES[] = {
    {"particle_count", AT(particle_count), 1, true, "How many particles there are."},
    {"kinetic_energy", AT(totals.kinetic_energy), 1, false, "The sum of m v^2 / 2."},
    {"potential_energy", AT(totals.potential_energy), 1, false, "The energy of the pair force."},
    {"temperature", AT(temperature), 1, false, "Twice the kinetic energy, over 3 N - 3."},
    {"momentum", AT(totals.momentum), 3, false, "The sum of m v."},
    {"mean_water", AT(mean_water), 1, false, "The mean of the particles' water."},
    {"bond_count", AT(totals.bond_count), 1, true, "How many bonds are intact."},
    {"dust_count", AT(totals.dust_count), 1, true, "How many of the particles are eroded dust."},
    {"born_count", AT(born_count), 1, true,
     "How many particles have been born: particle_count + removed_count."},
    {"removed_count", AT(removed_count), 1, true, "How many have been removed, for all reasons."},
    {"removed_by_erosion", AT(removed_by_erosion), 1, true, "How many of those had eroded."},
    {"removed_by_age", AT(removed_by_age), 1, true, "How many had outlived their life."},
    {"removed_by_region", AT(removed_by_region), 1, true,
     "How many had entered a kill region, or left the domain."},
    {"removed_by_blocking", AT(removed_by_blocking), 1, true,
     "How many of a stream's grains found no room at birth."},
    {0},
};

// Every element shares the step and time of the ids, which are written first.
#define CLOCK "/particles/all/id/"

// An element whose `values` are NULL gets them later, as one of the large arrays.
struct element {
    const char *name;
    const char *description;
    hid_t type;
    int rank;
    hsize_t sizes[2];
    const double *values;
};

static void write_element(struct image *image, hid_t parent, const struct element *element)
{
    const hid_t group = image_add_group(image, parent, element->name);
    image_set_text(image, group, "description", element->description);
    if (element->values)
        image_close(image, image_add_dataset(image, group, "value", element->type, element->rank,
                                             element->sizes, H5T_NATIVE_DOUBLE, element->values));
    image_link(image, CLOCK "step", group, "step");
    image_link(image, CLOCK "time", group, "time");
    image_close(image, group);
}

static void write_clock(struct image *image, hid_t all, const struct observation *observation)
{
    const hid_t group = image_add_group(image, all, FIELDS[FIELD_ID].name);
    image_set_text(image, group, "description", FIELDS[FIELD_ID].description);
    const hsize_t one = 1;
    image_close(image, image_add_dataset(image, group, "step", H5T_STD_I64LE, 1, &one,
                                         H5T_NATIVE_INT64, &observation->step));
    image_close(image, image_add_dataset(image, group, "time", H5T_IEEE_F64LE, 1, &one,
                                         H5T_NATIVE_DOUBLE, &observation->time));
    image_close(image, group);
}

static void write_box(struct image *image, hid_t all, const struct model *model)
{
    const hid_t box = image_add_group(image, all, "box");
    char boundary[3][sizeof "periodic"] = {"none", "none", "none"};
    for (int axis = 0; axis < 3; axis++)
        if (model->space.period[axis] > 0)
            memcpy(boundary[axis], "periodic", sizeof "periodic");
    image_set_integers(image, box, "dimension", 0, &(int){3});
    image_set_words(image, box, "boundary", 3, sizeof *boundary, (const char *)boundary);
    if (model->box[0] > 0)
        write_element(
            image, box,
            &(struct element){
                "edges", "The sides of the domain.", H5T_IEEE_F64LE, 2, {1, 3}, model->box});
    image_close(image, box);
}

static void write_particles(struct image *image, const struct model *model,
                            const struct observation *observation)
{
    const hid_t groups = image_add_group(image, image->file, "particles");
    const hid_t all = image_add_group(image, groups, "all");
    write_clock(image, all, observation);
    write_box(image, all, model);
    if (model_is_periodic(model))
        write_element(
            image, all,
            &(struct element){
                "image", "The periodic copy: position + image * edges is the unwrapped position."});
    for (int field = 0; field < FIELD_COUNT; field++)
        if (field != FIELD_ID && model->output.fields[field])
            write_element(image, all,
                          &(struct element){FIELDS[field].name, FIELDS[field].description});
    image_close(image, all);
    image_close(image, groups);
}

static void write_observables(struct image *image, const struct observation *observation)
{
    const hid_t group = image_add_group(image, image->file, "observables");
    for (const struct observable *item = OBSERVABLES; item->name; item++)
        write_element(image, group,
                      &(struct element){item->name,
                                        item->description,
                                        item->integer ? H5T_STD_I64LE : H5T_IEEE_F64LE,
                                        item->width > 1 ? 2 : 1,
                                        {1, (hsize_t)item->width},
                                        observable_value(item, observation)});
    image_close(image, group);
}

static void write_numbers(struct image *image, hid_t parent, const char *name, hsize_t count,
                          const double *values)
{
    image_close(image, image_add_dataset(image, parent, name, H5T_IEEE_F64LE, 1, &count,
                                         H5T_NATIVE_DOUBLE, values));
}

static void write_triples(struct image *image, hid_t parent, const char *name, hid_t type,
                          size_t count, const void *values)
{
    image_close(image, image_add_dataset(image, parent, name, type, 2, (const hsize_t[]){count, 3},
                                         type, values));
}

static void write_mesh(struct image *image, hid_t group, const struct mesh *mesh,
                       const struct pose *pose)
{
    double *vertices = allocate(3 * mesh->vertex_count, sizeof *vertices);
    image->failed |= !vertices;
    for (size_t i = 0; i < mesh->vertex_count && vertices; i++)
        pose_to_world(pose, mesh->vertices + 3 * i, vertices + 3 * i);
    if (vertices)
        write_triples(image, group, "vertices", H5T_NATIVE_DOUBLE, mesh->vertex_count, vertices);
    write_triples(image, group, "triangles", H5T_NATIVE_UINT32, mesh->triangle_count,
                  mesh->triangles);
    free(vertices);
}

static void write_colliders(struct image *image, const struct model *model, int64_t step)
{
    const hid_t colliders = image_add_group(image, image->file, "colliders");
    for (int k = 0; k < model->obstacle_count; k++) {
        const struct obstacle *obstacle = &model->obstacles[k];
        if (k > 0 && obstacle[-1].collider == obstacle->collider)
            continue;
        char name[24];
        snprintf(name, sizeof name, "%zu", obstacle->collider);
        const hid_t group = image_add_group(image, colliders, name);
        const struct pose pose = model_pose(model, k, step);
        image_set_text(image, group, "type", obstacle_is_plane(obstacle) ? "plane" : "mesh");
        if (obstacle_is_plane(obstacle)) {
            write_numbers(image, group, "point", 3, pose.origin);
            write_numbers(image, group, "normal", 3, pose.axes[2]);
        } else {
            write_mesh(image, group, &obstacle->shown, &pose);
        }
        image_close(image, group);
    }
    image_close(image, colliders);
}

static void write_sites(struct image *image, const struct model *model, const double *sites)
{
    const hid_t group = image_add_group(image, image->file, "fracture");
    write_triples(image, group, "sites", H5T_NATIVE_DOUBLE, model->fracture.cells, sites);
    image_close(image, group);
}

static void write_connectivity(struct image *image, const struct model *model, int64_t step,
                               const int32_t *node_ids)
{
    if (!model->output.bonds[BOND_PAIRS] && !model->toolkit.link_count)
        return;
    const hid_t group = image_add_group(image, image->file, "connectivity");
    if (model->toolkit.link_count)
        ties_write(image, group, model, step, node_ids);
    image_close(image, group);
}

static void write_groups(struct image *image, hid_t parent, const char *const *names)
{
    struct text text = {0};
    for (; *names; names++)
        text_add(&text, "%s\n", *names);
    image->failed |= text.failed;
    image_add_text(image, parent, "groups", text_string(&text));
    text_free(&text);
}

static void write_provenance(struct image *image, const struct provenance *provenance)
{
    const hid_t h5md = image_add_group(image, image->file, "h5md");
    image_set_integers(image, h5md, "version", 2, (const int[]){1, 1});
    const hid_t author = image_add_group(image, h5md, "author");
    image_set_words(image, author, "name", 0, sizeof "unknown", "unknown");
    const hid_t creator = image_add_group(image, h5md, "creator");
    image_set_words(image, creator, "name", 0, sizeof "silt", "silt");
    image_set_words(image, creator, "version", 0, sizeof SILT_VERSION, SILT_VERSION);

    const hid_t parameters = image_add_group(image, image->file, "parameters");
    const hid_t silt = image_add_group(image, parameters, "silt");
    image_set_integers(image, silt, "format_version", 0, &(int){FORMAT_VERSION});
    image_set_text(image, silt, "version", SILT_VERSION);
    image_set_text(image, silt, "device", provenance->device);
    image_set_text(image, silt, "kernels", provenance->kernels);
    image_add_text(image, silt, "scene", provenance->scene);
    const struct model *model = provenance->model;
    write_numbers(image, silt, "fps", 1, &model->schedule.fps);
    double water_max[MOST_MATERIALS];
    for (int m = 0; m < model->material_count; m++)
        water_max[m] = model->substances[m].water_max;
    write_numbers(image, silt, "water_max", (hsize_t)model->material_count, water_max);
    if (model->box[0] > 0)
        write_numbers(image, silt, "domain_min", 3, model->box_min);
    if (model->toolkit.groups[0])
        write_groups(image, silt, model->toolkit.groups);
    const hid_t opened[] = {silt, parameters, creator, author, h5md};
    for (size_t i = 0; i < LENGTH(opened); i++)
        image_close(image, opened[i]);
}

static hid_t type_of(const struct model *model, enum field field)
{
    const bool wide = frame_value_bytes(model, field) == 8;
    if (FIELDS[field].traits & TRAIT_INTEGER)
        return wide ? H5T_NATIVE_INT64 : H5T_NATIVE_INT32;
    return wide ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
}

static off_t reserve_rows(struct image *image, const char *name, hid_t type, hsize_t count,
                          int width)
{
    char path[64];
    snprintf(path, sizeof path, "/particles/all/%s/value", name);
    return image_reserve(image, path, type, width > 1 ? 3 : 2,
                         (const hsize_t[]){1, count, (hsize_t)width}, NULL);
}

static struct array_places reserve_arrays(struct image *image, const struct model *model,
                                          const struct observation *observation)
{
    static const char *const bond_paths[BOND_OUTPUTS] = {
        "/connectivity/bonds", "/connectivity/bond_strain", "/connectivity/bond_strength"};
    struct array_places places = {0};
    const hsize_t count = (hsize_t)observation->particle_count;
    const hsize_t bonds[2] = {(hsize_t)observation->totals.bond_count, 2};
    if (model->output.bonds[BOND_PAIRS]) {

        places.bonds[BOND_PAIRS] = image_reserve(image, bond_paths[BOND_PAIRS], H5T_NATIVE_INT64, 2,
                                                 bonds, "/particles/all");
        places.rest_ratios = image_reserve(image, "/connectivity/bond_rest_ratio",
                                           type_of(model, FIELD_WATER), 1, bonds, NULL);
    }
    for (int k = BOND_STRAIN; k < BOND_OUTPUTS; k++)
        if (model->output.bonds[k])
            places.bonds[k] =
                image_reserve(image, bond_paths[k], type_of(model, FIELD_WATER), 1, bonds, NULL);
    if (model_is_periodic(model))
        places.images = reserve_rows(image, "image", H5T_NATIVE_INT32, count, 3);
    for (int field = 0; field < FIELD_COUNT; field++)
        if (model->output.fields[field])
            places.fields[field] = reserve_rows(image, FIELDS[field].name, type_of(model, field),
                                                count, FIELDS[field].width);
    return places;
}

// Writes all but the large arrays.
static silt_status lay_out(const struct provenance *provenance, const struct frame *frame,
                           const struct assembly *assembly, const int32_t *node_ids,
                           const struct draft *draft, struct array_places *places,
                           silt_error *error)
{
    const struct model *model = provenance->model;
    silt_status status = SILT_OK;
    H5E_BEGIN_TRY
    {
        struct image image;
        image_begin(&image, frame->observation.particle_count > 1e5);
        write_provenance(&image, provenance);
        write_particles(&image, model, &frame->observation);
        write_observables(&image, &frame->observation);
        write_colliders(&image, model, frame->observation.step);
        if (frame->sites)
            write_sites(&image, model, frame->sites);
        if (model->needs.pieces)
            pieces_write(&image, assembly, type_of(model, FIELD_POSITION));
        write_connectivity(&image, model, frame->observation.step, node_ids);
        *places = reserve_arrays(&image, model, &frame->observation);
        status = image_finish(&image, draft, error);
    }
    H5E_END_TRY
    return status;
}

silt_status frame_write(const struct provenance *provenance, const struct frame *frame,
                        const struct draft *draft, silt_error *error)
{
    const struct model *model = provenance->model;
    struct array_places places = {0};
    struct assembly assembly = {0};
    int32_t *node_ids = NULL;
    silt_status status = state_find_nodes(frame->backend, model, &node_ids, error);
    if (status == SILT_OK && model->needs.pieces)
        status = frame->backend->operations->read_pieces(frame->backend, &assembly, error);
    if (status == SILT_OK)
        status = lay_out(provenance, frame, &assembly, node_ids, draft, &places, error);
    assembly_free(&assembly);
    free(node_ids);
    TRY(status);
    return arrays_write(model, frame->backend, &places, draft, error);
}

double frame_estimate_bytes(const struct model *model, double count, size_t scene_length)
{
    double each = model_is_periodic(model) ? 12 : 0;
    double fixed = 28000 + (double)scene_length; // HDF5's own structures
    for (int k = 0; k < BOND_OUTPUTS; k++)       // about five bonds to a grain, once it has set
        each += 5 * model->output.bonds[k] *
                ((k == BOND_PAIRS ? 16 : 0) + frame_value_bytes(model, FIELD_WATER));
    for (const struct obstacle *obstacle = model->obstacles;
         obstacle < model->obstacles + model->obstacle_count; obstacle++)
        fixed += (double)(24 * obstacle->shown.vertex_count + 12 * obstacle->shown.triangle_count);
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (!model->output.fields[field])
            continue;
        each += FIELDS[field].width * frame_value_bytes(model, field);
        fixed += 1400;
    }
    fixed += 16 * (double)model->toolkit.link_count;
    if (model->needs.pieces)
        fixed +=
            pieces_estimate_bytes(&model->pieces.rig, (int)frame_value_bytes(model, FIELD_WATER));
    return fixed + each * count;
}
