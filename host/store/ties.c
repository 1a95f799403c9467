// Lists the links whose particles are all there.
#include "store/ties.h"

#include "base/list.h"

static void add_rows(struct image *image, hid_t group, const char *name, hid_t type, hsize_t width,
                     struct list *rows)
{
    image->failed |= rows->failed;
    const hid_t dataset =
        image_add_dataset(image, group, name, type, width > 1 ? 2 : 1,
                          (const hsize_t[]){rows->count, width}, type, rows->items);
    image_close(image, dataset);
    free(rows->items);
}

void ties_write(struct image *image, hid_t connectivity, const struct model *model, int64_t step,
                const int32_t *ids)
{
    const struct toolkit *toolkit = &model->toolkit;
    struct list springs = {0};
    struct list tethers = {0};
    struct list points = {0};
    for (const struct link *link = toolkit->links; link < toolkit->links + toolkit->link_count;
         link++) {
        const int64_t pair[2] = {ids[link->nodes[0]],
                                 link->nodes[1] == NO_NODE ? 0 : ids[link->nodes[1]]};
        if (pair[0] < 0 || pair[1] < 0 || toolkit->laws[link->law].kind == LINK_PIN)
            continue;
        if (link->nodes[1] != NO_NODE) {
            list_add(&springs, pair, sizeof pair);
            continue;
        }
        double point[3];
        link_point(toolkit, &toolkit->laws[link->law], step, model->dt, point);
        list_add(&tethers, pair, sizeof *pair);
        list_add(&points, point, sizeof point);
    }
    add_rows(image, connectivity, "springs", H5T_NATIVE_INT64, 2, &springs);
    add_rows(image, connectivity, "tethers", H5T_NATIVE_INT64, 1, &tethers);
    add_rows(image, connectivity, "tether_points", H5T_NATIVE_DOUBLE, 3, &points);
}
