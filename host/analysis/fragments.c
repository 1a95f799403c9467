// Adds up the grains of each fragment label.
#include "analysis/fragments.h"

#include "analysis/histogram.h"
#include "base/memory.h"

static const size_t LISTED = 10;

struct member {
    double label;
    double volume;
};

static int by_label(const void *a, const void *b)
{
    const struct member *first = a, *second = b;
    return (first->label > second->label) - (first->label < second->label);
}

static int descending(const void *a, const void *b)
{
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

static void report_sizes(double *sizes, size_t count, tree *report)
{
    qsort(sizes, count, sizeof *sizes, descending);
    double total = 0;
    for (size_t k = 0; k < count; k++)
        total += sizes[k];
    tree_add_number(report, "largest", sizes[0]);
    tree_add_number(report, "median", (sizes[(count - 1) / 2] + sizes[count / 2]) / 2);
    tree_add_number(report, "mean", total / (double)count);
    tree_add_numbers(report, "ten_largest", sizes, count < LISTED ? count : LISTED);
}

static void report_histogram(const double *sizes, size_t count, tree *report)
{
    struct histogram histogram = {0};
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++)
        histogram.labels[bin] = ldexp(1, bin);
    for (size_t k = 0; k < count; k++)
        histogram_count(&histogram, (size_t)ilogb(sizes[k]));
    histogram_report(&histogram, "least_grains", report);
}

static silt_status report_members(const struct grains *grains, const struct member *members,
                                  size_t bonded, tree *report, silt_error *error)
{
    size_t count = 0;
    for (size_t i = 0; i < bonded; i++)
        count += i == 0 || members[i].label != members[i - 1].label;
    tree_add_number(report, "count", (double)count);
    tree_add_number(report, "unbonded_grains", (double)(grains->count - bonded));
    if (count == 0)
        return SILT_OK;
    double *sizes = allocate(2 * count, sizeof *sizes);
    if (!sizes)
        return FAIL_MEMORY(error);
    double *volumes = sizes + count;
    for (size_t i = 0, k = 0; i < bonded; i++) {
        k += i > 0 && members[i].label != members[i - 1].label;
        sizes[k]++;
        volumes[k] += members[i].volume;
    }
    report_sizes(sizes, count, tree_add(report, "grains", SILT_MAP));
    if (grains->radius)
        report_sizes(volumes, count, tree_add(report, "volume", SILT_MAP));
    else
        tree_add_text(report, "note", "the frame has no radius field, so there are no volumes");
    report_histogram(sizes, count, report);
    free(sizes);
    return SILT_OK;
}

silt_status fragments_report(const struct grains *grains, tree *report, silt_error *error)
{
    if (!grains->fragment) {
        tree_add_text(report, "note", "not measured: the frame has no fragment field");
        return SILT_OK;
    }
    struct member *members = allocate(grains->count, sizeof *members);
    if (!members)
        return FAIL_MEMORY(error);
    size_t bonded = 0;
    for (size_t i = 0; i < grains->count; i++)
        if (grains->fragment[i] >= 0)
            members[bonded++] = (struct member){grains->fragment[i], grains_volume(grains, i)};
    qsort(members, bonded, sizeof *members, by_label);
    const silt_status status = report_members(grains, members, bonded, report, error);
    free(members);
    return status;
}
