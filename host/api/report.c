// The public view of a tree.
#include <math.h>

#include "base/tree.h"

silt_kind silt_report_kind(const silt_report *report)
{
    return report ? report->kind : SILT_NOTHING;
}

size_t silt_report_count(const silt_report *report)
{
    return report ? report->count : 0;
}

const silt_report *silt_report_item(const silt_report *report, size_t index)
{
    return report && index < report->count ? report->children[index] : NULL;
}

const silt_report *silt_report_find(const silt_report *report, const char *name)
{
    return tree_find(report, name);
}

const char *silt_report_name(const silt_report *report)
{
    return report && report->name ? report->name : "";
}

double silt_report_number(const silt_report *report)
{
    return report && (report->kind == SILT_NUMBER || report->kind == SILT_BOOLEAN) ? report->number
                                                                                   : NAN;
}

const char *silt_report_text(const silt_report *report)
{
    return report && report->text ? report->text : "";
}

void silt_report_free(silt_report *report)
{
    tree_free(report);
}
