// Describes what needs no scene: the library, the devices, and results on disk.
#include <string.h>
#include <sys/stat.h>

#include "device/catalog.h"
#include "device/drivers.h"
#include "store/checkpoint.h"
#include "store/folder.h"

const char *silt_version(void)
{
    return SILT_VERSION;
}

silt_status silt_devices_list(silt_report **report, silt_error *error)
{
    struct catalog catalog;
    const silt_status status = catalog_read(&catalog, error);
    tree *root = tree_create(SILT_LIST);
    for (int i = 0; i < catalog.count; i++) {
        const struct device_info *info = &catalog.devices[i];
        tree *device = tree_add(root, NULL, SILT_MAP);
        tree_add_number(device, "index", i);
        tree_add_text(device, "name", info->name);
        tree_add_text(device, "type", DEVICE_TYPE_NAMES[info->type]);
        tree_add_text(device, "platform", info->platform);
        tree_add_text(device, "driver", info->driver);
        tree_add_number(device, "compute_units", info->compute_units);
        tree_add_number(device, "memory_bytes", (double)info->memory);
        tree_add_boolean(device, "default", i == catalog_best(&catalog, DEVICE_OTHER));
    }
    return tree_finish(root, status, report, error);
}

silt_status silt_drivers_list(silt_report **report, silt_error *error)
{
    struct driver drivers[VENDOR_COUNT];
    const int count = drivers_find(drivers);
    tree *root = tree_create(SILT_LIST);
    bool failed = false;
    for (const struct driver *driver = drivers; driver < drivers + count; driver++) {
        tree *item = tree_add(root, NULL, SILT_MAP);
        tree_add_text(item, "vendor", driver->vendor);
        tree_add_text(item, "library", driver->library);
        tree_add_boolean(item, "registered", driver->registered);
        if (driver->registered)
            continue;
        struct text advice = {0};
        drivers_add_advice(driver, &advice);
        tree_add_text(item, "advice", text_string(&advice));
        failed |= advice.failed;
        text_free(&advice);
    }
    return tree_finish(root, failed ? FAIL_MEMORY(error) : SILT_OK, report, error);
}

silt_status silt_results_describe(const char *path, silt_report **report, silt_error *error)
{
    struct stat status;
    const bool folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    const char *slash = strrchr(path, '/');
    tree *root = tree_create(SILT_MAP);
    if (!folder && strcmp(slash ? slash + 1 : path, CHECKPOINT_NAME) == 0) {
        tree_add_text(root, "kind", "checkpoint");
        return tree_finish(root, checkpoint_describe(path, root, error), report, error);
    }
    tree_add_text(root, "kind", folder ? "run" : "frame");
    return tree_finish(root, (folder ? folder_describe : frame_describe)(path, root, error), report,
                       error);
}
