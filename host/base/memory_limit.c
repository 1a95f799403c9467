// Finds how much memory this process can have.
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/memory.h"

// Infinite for a file that is missing, or says "max".
static double read_limit(const char *root, const char *group, const char *name)
{
    char path[1200];
    char line[32] = "";
    snprintf(path, sizeof path, "%s%s/%s", root, group, name);
    FILE *file = fopen(path, "re");
    const bool read = file && fgets(line, sizeof line, file);
    if (file)
        fclose(file);
    const unsigned long long bytes = read ? strtoull(line, NULL, 10) : 0;
    return bytes ? (double)bytes : INFINITY;
}

// A line is "0::/group" in version 2, and "4:memory:/group" in version 1. Any group above binds
// too.
static double group_limit(char *line)
{
    const bool unified = strncmp(line, "0::", 3) == 0;
    char *group = strchr(line, '/');
    double limit = INFINITY;
    if (!group || (!unified && !strstr(line, ":memory:")))
        return limit;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        *end = '\0';
        limit = fmin(limit,
                     unified ? read_limit("/sys/fs/cgroup", group, "memory.max")
                             : read_limit("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
    }
    return limit;
}

double memory_limit(void)
{
    const double physical = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double limit = physical > 0 ? physical : INFINITY;
    struct rlimit own;
    if (getrlimit(RLIMIT_AS, &own) == 0 && own.rlim_cur != RLIM_INFINITY)
        limit = fmin(limit, (double)own.rlim_cur);
    FILE *groups = fopen("/proc/self/cgroup", "re");
    char line[1024];
    while (groups && fgets(line, sizeof line, groups))
        limit = fmin(limit, group_limit(line));
    if (groups)
        fclose(groups);
    return limit;
}
