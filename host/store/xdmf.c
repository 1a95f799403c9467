// Writes the XDMF index. Nothing from a scene goes into it, so nothing needs escaping.
#include "store/xdmf.h"

#include "base/number.h"

static void add_data(struct text *text, const struct model *model, const char *file_name,
                     enum field field, double count)
{
    const struct field_info *info = &FIELDS[field];
    text_add(text,
             "<DataItem Format=\"HDF\" NumberType=\"%s\" Precision=\"%d\" Dimensions=\"%s%.0f",
             info->traits & TRAIT_INTEGER ? "Int" : "Float", frame_value_bytes(model, field),
             info->width > 3 ? "1 " : "", count);
    if (info->width > 1)
        text_add(text, " %d", info->width);
    text_add(text, "\">%s:/particles/all/%s/value</DataItem>", file_name, info->name);
}

// A quaternion or a tensor becomes scalars, which every reader takes.
static void add_components(struct text *text, const struct model *model, const char *file_name,
                           enum field field, double count)
{
    static const char *const parts[] = {"x", "y", "z", "w", "xx", "xy", "xz", "yy", "yz", "zz"};
    for (int k = 0; k < FIELDS[field].width; k++) {
        text_add(text,
                 " <Attribute Name=\"%s_%s\" Center=\"Node\" AttributeType=\"Scalar\">"
                 "<DataItem ItemType=\"HyperSlab\" Precision=\"%d\" Dimensions=\"%.0f\">"
                 "<DataItem Format=\"XML\" Dimensions=\"3 3\">0 0 %d 1 1 1 1 %.0f 1</DataItem>",
                 FIELDS[field].name, parts[k + (FIELDS[field].width == 6 ? 4 : 0)],
                 frame_value_bytes(model, field), count, k, count);
        add_data(text, model, file_name, field, count);
        text_add(text, "</DataItem></Attribute>\n");
    }
}

void xdmf_add_frame(struct text *entries, const struct model *model, const char *file_name,
                    const struct observation *observation)
{
    const double count = observation->particle_count;
    if (count == 0) // readers refuse a grid with no points
        return;
    text_add(
        entries,
        "<Grid Name=\"particles\" GridType=\"Uniform\">\n <Time Value=\"%s\"/>\n"
        " <Topology TopologyType=\"Polyvertex\" NumberOfElements=\"%.0f\" NodesPerElement=\"1\"/>\n"
        " <Geometry GeometryType=\"XYZ\">",
        number_format(observation->time).digits, count);
    add_data(entries, model, file_name, FIELD_POSITION, count);
    text_add(entries, "</Geometry>\n");
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (!model->output.fields[field] || field == FIELD_POSITION)
            continue;
        const int width = FIELDS[field].width;
        if (width > 3) {
            add_components(entries, model, file_name, field, count);
            continue;
        }
        text_add(entries, " <Attribute Name=\"%s\" Center=\"Node\" AttributeType=\"%s\">",
                 FIELDS[field].name, width == 1 ? "Scalar" : "Vector");
        add_data(entries, model, file_name, field, count);
        text_add(entries, "</Attribute>\n");
    }
    text_add(entries, "</Grid>\n");
}

silt_status xdmf_write(const struct text *entries, const char *path, silt_error *error)
{
    if (entries->failed)
        return FAIL_MEMORY(error);
    struct draft draft = {0};
    const silt_status status = draft_open(&draft, path, error);
    if (status == SILT_OK) {
        fputs("<?xml version=\"1.0\"?>\n<Xdmf Version=\"2.0\">\n<Domain>\n"
              "<Grid Name=\"silt\" GridType=\"Collection\" CollectionType=\"Temporal\">\n",
              draft.file);
        fputs(text_string(entries), draft.file);
        fputs("</Grid>\n</Domain>\n</Xdmf>\n", draft.file);
    }
    return draft_finish(&draft, status, error);
}
