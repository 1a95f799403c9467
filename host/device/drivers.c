// Looks for drivers that the loader does not list. Containers and clusters often have a GPU's
// library, but not the file in /etc/OpenCL/vendors that names it.
#include "device/drivers.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/memory.h"

#define SYSTEM_VENDORS "/etc/OpenCL/vendors"
#define USER_VENDORS "~/.config/OpenCL/vendors"

static const struct {
    const char *name;
    const char *mark; // in the library's name, whatever its version
    const char *files[4];
} VENDORS[VENDOR_COUNT] = {
    {"NVIDIA",
     "libnvidia-opencl",
     {"libnvidia-opencl.so.1", "nvidia/current/libnvidia-opencl.so.1", "libnvidia-opencl.so.*"}},
    {"AMD", "libamdocl64", {"libamdocl64.so", "libamdocl64.so.*"}},
    {"Intel", "libigdrcl", {"libigdrcl.so", "intel-opencl/libigdrcl.so"}},
};

// Patterns, which come after the folders of LD_LIBRARY_PATH.
static const char *const FOLDERS[] = {
    "/usr/lib/*-linux-gnu",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/local/lib64",
    "/usr/local/nvidia/lib64", // Kubernetes
    "/.singularity.d/libs",    // Apptainer
    "/run/opengl-driver/lib",  // NixOS
    "/opt/rocm*/lib",
    "/opt/rocm*/opencl/lib",
    "/opt/amdgpu-pro/lib/*-linux-gnu",
    "/usr/lib",
};

// Lists the paths in a folder that match a pattern. Unless the folder is a pattern too, its own
// characters are taken as they are. Free `found` even if there are none.
static size_t match(const char *folder, size_t length, bool literal, const char *name,
                    glob_t *found)
{
    struct text pattern = {0};
    for (size_t i = 0; i < length; i++)
        text_add(&pattern, literal && strchr("*?[\\", folder[i]) ? "\\%c" : "%c", folder[i]);
    text_add(&pattern, "/%s", name);
    *found = (glob_t){0};
    const bool any = !pattern.failed && glob(pattern.data, 0, NULL, found) == 0;
    text_free(&pattern);
    return any ? found->gl_pathc : 0;
}

// A container's image may hold empty files, over which its host was to mount the real ones.
static bool look_in(const char *folder, size_t length, bool literal, int vendor,
                    struct driver *driver)
{
    for (const char *const *file = VENDORS[vendor].files; *file && !*driver->library; file++) {
        glob_t found;
        const size_t count = match(folder, length, literal, *file, &found);
        for (size_t i = 0; i < count && !*driver->library; i++) {
            const char *path = found.gl_pathv[i];
            struct stat facts;
            if (strlen(path) < sizeof driver->library && stat(path, &facts) == 0 &&
                S_ISREG(facts.st_mode) && facts.st_size > 0)
                snprintf(driver->library, sizeof driver->library, "%s", path);
        }
        globfree(&found);
    }
    return *driver->library;
}

static bool locate(int vendor, struct driver *driver)
{
    for (const char *next = getenv("LD_LIBRARY_PATH"); next && *next; next += *next == ':') {
        const size_t length = strcspn(next, ":");
        if (*next == '/' && look_in(next, length, true, vendor, driver))
            return true;
        next += length;
    }
    for (size_t i = 0; i < LENGTH(FOLDERS); i++)
        if (look_in(FOLDERS[i], strlen(FOLDERS[i]), false, vendor, driver))
            return true;
    return false;
}

static const char *setting(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}

static void add_files(const char *folder, const char *pattern, struct text *names)
{
    glob_t found;
    const size_t count = match(folder, strlen(folder), true, pattern, &found);
    for (size_t i = 0; i < count; i++) {
        struct text name = {0};
        if (file_read(found.gl_pathv[i], LONGEST_LIBRARY, &name, NULL) == SILT_OK)
            text_add(names, "%s\n", text_string(&name));
        text_free(&name);
    }
    globfree(&found);
}

// The libraries that the loader is told of. To ocl-icd, OCL_ICD_VENDORS may be a folder, one .icd
// file or a library. OCL_ICD_FILENAMES is for Khronos's loader.
static void list_registered(struct text *names)
{
    const char *system = setting("OPENCL_VENDOR_PATH", SYSTEM_VENDORS);
    const char *vendors = setting("OCL_ICD_VENDORS", system);
    const size_t length = strlen(vendors);
    struct stat facts;
    if (stat(vendors, &facts) == 0 && S_ISDIR(facts.st_mode)) {
        add_files(vendors, "*.icd", names);
    } else if (length > 4 && strcmp(vendors + length - 4, ".icd") == 0) {
        if (!strchr(vendors, '/'))
            add_files(system, vendors, names);
        add_files(*vendors == '/' ? "" : ".", vendors, names);
    } else {
        text_add(names, "%s\n", vendors);
    }
    text_add(names, "%s\n", setting("OCL_ICD_FILENAMES", ""));
}

int drivers_find(struct driver drivers[VENDOR_COUNT])
{
    struct text names = {0};
    list_registered(&names);
    int count = 0;
    for (int vendor = 0; vendor < VENDOR_COUNT; vendor++) {
        drivers[count] = (struct driver){
            VENDORS[vendor].name, .registered = strstr(text_string(&names), VENDORS[vendor].mark)};
        count += locate(vendor, &drivers[count]);
    }
    text_free(&names);
    return count;
}

// A folder in OCL_ICD_VENDORS is the one way that both loaders know. Khronos's once needed the
// last slash.
void drivers_add_advice(const struct driver *driver, struct text *text)
{
    text_add(text,
             "%s's OpenCL library is not registered with the loader: %s\n"
             "To use it, without root:\n"
             "  mkdir -p " USER_VENDORS "\n"
             "  echo '",
             driver->vendor, driver->library);
    for (const char *c = driver->library; *c; c++)
        text_add(text, *c == '\'' ? "'\\''" : "%c", *c);
    text_add(text,
             "' > " USER_VENDORS "/%s.icd\n"
             "  export OCL_ICD_VENDORS=" USER_VENDORS "/",
             driver->vendor);
}
