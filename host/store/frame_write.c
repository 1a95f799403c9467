// Lays a frame out as H5MD 1.1. docs/formats.md is the specification.
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "store/frame.h"
#include "store/image.h"

#define AT(member) offsetof(struct observation, member)

const struct observable OBSERVABLES[] = {
    {"particle_count", AT(particle_count), 1, true, "How many particles there are."},
    {"kinetic_energy", AT(totals.kinetic_energy), 1, false, "The sum of m v^2 / 2."},
    {"potential_energy", AT(totals.potential_energy), 1, false, "The energy of the pair force."},
    {"temperature", AT(temperature), 1, false, "Twice the kinetic energy, over 3 N - 3."},
    {"momentum", AT(totals.momentum), 3, false, "The sum of m v."},
    {0},
};

// Every element shares the step and time of the ids, which are written first.
#define CLOCK "/particles/all/id/"

struct element {
    const char *name;
    const char *description;
    hid_t type;
    int rank;
    hsize_t sizes[3];
    const double *values;
};

static hid_t write_value(struct image *image, hid_t parent, const struct element *element)
{
    const hid_t group = image_add_group(image, parent, element->name);
    image_set_text(image, group, "description", element->description);
    image_close(image, image_add_dataset(image, group, "value", element->type, element->rank,
                                         element->sizes, H5T_NATIVE_DOUBLE, element->values));
    return group;
}

static void write_element(struct image *image, hid_t parent, const struct element *element)
{
    const hid_t group = write_value(image, parent, element);
    image_link(image, CLOCK "step", group, "step");
    image_link(image, CLOCK "time", group, "time");
    image_close(image, group);
}

static struct element element_of(const struct model *model, const struct particles *particles,
                                 enum field field)
{
    const struct field_info *info = &FIELDS[field];
    const bool wide = frame_value_bytes(model, field) == 8;
    hid_t type = wide ? H5T_IEEE_F64LE : H5T_IEEE_F32LE;
    if (info->traits & TRAIT_INTEGER)
        type = wide ? H5T_STD_I64LE : H5T_STD_I32LE;
    return (struct element){info->name,
                            info->description,
                            type,
                            info->width > 1 ? 3 : 2,
                            {1, particles->count, (hsize_t)info->width},
                            particles->values[field]};
}

static void write_ids(struct image *image, hid_t all, const struct model *model,
                      const struct frame *frame)
{
    const struct element ids = element_of(model, &frame->particles, FIELD_ID);
    const hid_t group = write_value(image, all, &ids);
    const hsize_t one = 1;
    image_close(image, image_add_dataset(image, group, "step", H5T_STD_I64LE, 1, &one,
                                         H5T_NATIVE_INT64, &frame->observation.step));
    image_close(image, image_add_dataset(image, group, "time", H5T_IEEE_F64LE, 1, &one,
                                         H5T_NATIVE_DOUBLE, &frame->observation.time));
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

// Wraps the positions, and writes which copy of the box each was in.
static void write_images(struct image *image, hid_t all, const struct model *model,
                         const struct particles *particles)
{
    double *positions = particles->values[FIELD_POSITION];
    double *images = allocate(3 * particles->count, sizeof *images);
    if (!images) {
        image->failed = true;
        return;
    }
    for (size_t k = 0; k < 3 * particles->count; k++)
        positions[k] = space_wrap_for_output(&model->space, (int)(k % 3), positions[k],
                                             !model->output.double_precision, &images[k]);
    write_element(
        image, all,
        &(struct element){"image",
                          "The periodic copy: position + image * edges is the unwrapped position.",
                          H5T_STD_I32LE,
                          3,
                          {1, particles->count, 3},
                          images});
    free(images);
}

static void write_particles(struct image *image, const struct model *model, struct frame *frame)
{
    const hid_t groups = image_add_group(image, image->file, "particles");
    const hid_t all = image_add_group(image, groups, "all");
    write_ids(image, all, model, frame);
    write_box(image, all, model);
    if (model_is_periodic(model))
        write_images(image, all, model, &frame->particles);
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (field != FIELD_ID && frame->particles.values[field]) {
            const struct element element = element_of(model, &frame->particles, field);
            write_element(image, all, &element);
        }
        particles_drop_field(&frame->particles, field);
    }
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

static void write_colliders(struct image *image, const struct model *model)
{
    const hid_t colliders = image_add_group(image, image->file, "colliders");
    for (int p = 0; p < model->plane_count; p++) {
        char name[16];
        snprintf(name, sizeof name, "%d", p);
        const hid_t group = image_add_group(image, colliders, name);
        image_set_text(image, group, "type", "plane");
        write_numbers(image, group, "point", 3, model->planes[p].point);
        write_numbers(image, group, "normal", 3, model->planes[p].normal);
        image_close(image, group);
    }
    image_close(image, colliders);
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
    write_numbers(image, silt, "water_max", (hsize_t)model->material_count, model->water_max);
    if (model->box[0] > 0)
        write_numbers(image, silt, "domain_min", 3, model->box_min);
    const hid_t opened[] = {silt, parameters, creator, author, h5md};
    for (size_t i = 0; i < LENGTH(opened); i++)
        image_close(image, opened[i]);
}

silt_status frame_write(const struct provenance *provenance, struct frame *frame, const char *path,
                        silt_error *error)
{
    silt_status status = SILT_OK;
    H5E_BEGIN_TRY
    {
        struct image image;
        image_begin(&image);
        write_provenance(&image, provenance);
        write_particles(&image, provenance->model, frame);
        write_observables(&image, &frame->observation);
        write_colliders(&image, provenance->model);
        status = image_finish(&image, path, error);
    }
    H5E_END_TRY
    return status;
}

double frame_estimate_bytes(const struct model *model, double count, size_t scene_length)
{
    double each = model_is_periodic(model) ? 12 : 0;
    double fixed = 20000 + (double)scene_length; // HDF5's own structures
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (!model->output.fields[field])
            continue;
        each += FIELDS[field].width * frame_value_bytes(model, field);
        fixed += 1400;
    }
    return fixed + each * count;
}
