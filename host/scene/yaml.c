// Reads YAML into a document, with libyaml.
#include <string.h>
#include <yaml.h>

#include "scene/document.h"

enum {
    DEEPEST = 32,
    // Aliases may make a document this many nodes larger than its text is long.
    EXPANSION = 1000000
};

struct reader {
    yaml_document_t document;
    struct origin origin;
    size_t nodes_left;
    silt_error *error;
};

static struct origin origin_of(const struct reader *reader, yaml_mark_t mark)
{
    struct origin origin = reader->origin;
    if (origin.line) {
        origin.line = (unsigned)mark.line + 1;
        origin.column = (unsigned)mark.column + 1;
    }
    return origin;
}

static silt_status refuse(const struct reader *reader, yaml_mark_t mark, const char *cause,
                          const char *detail)
{
    struct text place = {0};
    document_locate(&place, NULL, origin_of(reader, mark));
    error_set(reader->error, "%s%s%s", text_string(&place), cause, detail);
    text_free(&place);
    return SILT_BAD_INPUT;
}

static silt_status convert(struct reader *reader, int index, int depth, tree *parent,
                           const yaml_node_t *key);

static const char *scalar_of(const yaml_node_t *node)
{
    return (const char *)node->data.scalar.value;
}

// A merged key gives way to one that the map has already.
static silt_status convert_pairs(struct reader *reader, int index, int depth, tree *map,
                                 bool merged)
{
    const yaml_node_t *node = yaml_document_get_node(&reader->document, index);
    if (depth > DEEPEST || reader->nodes_left-- == 0)
        return refuse(reader, node->start_mark, "merge keys nest or expand too far", "");
    if (merged && node->type == YAML_SEQUENCE_NODE) {
        for (const int *item = node->data.sequence.items.start;
             item < node->data.sequence.items.top; item++)
            TRY(convert_pairs(reader, *item, depth + 1, map, true));
        return SILT_OK;
    }
    if (node->type != YAML_MAPPING_NODE)
        return refuse(reader, node->start_mark, "expected a map to merge", "");

    int merge = 0;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(&reader->document, pair->key);
        if (key->type != YAML_SCALAR_NODE)
            return refuse(reader, key->start_mark, "a key must be a plain name", "");
        const bool merging = strcmp(scalar_of(key), "<<") == 0;
        const bool repeated = merging ? merge != 0 : tree_find(map, scalar_of(key)) != NULL;
        if (repeated && (merging || !merged))
            return refuse(reader, key->start_mark, scalar_of(key), ": this key is given twice");
        if (merging)
            merge = pair->value;
        else if (!repeated)
            TRY(convert(reader, pair->value, depth + 1, map, key));
    }
    return merge ? convert_pairs(reader, merge, depth + 1, map, true) : SILT_OK;
}

static tree *add_node(tree *parent, const char *name, const yaml_node_t *node)
{
    static const char *const nothing[] = {"", "~", "null", "Null", "NULL", NULL};
    if (node->type != YAML_SCALAR_NODE)
        return tree_add(parent, name, node->type == YAML_MAPPING_NODE ? SILT_MAP : SILT_LIST);
    if (node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
        text_index(scalar_of(node), nothing) >= 0)
        return tree_add(parent, name, SILT_NOTHING);
    return tree_add_text(parent, name, scalar_of(node));
}

static silt_status convert(struct reader *reader, int index, int depth, tree *parent,
                           const yaml_node_t *key)
{
    const yaml_node_t *node = yaml_document_get_node(&reader->document, index);
    if (depth > DEEPEST)
        return refuse(reader, node->start_mark, "this nests more than 32 deep", "");
    if (reader->nodes_left-- == 0)
        return refuse(reader, node->start_mark, "aliases expand to over a million values", "");
    tree *added = add_node(parent, key ? scalar_of(key) : NULL, node);
    if (!added)
        return FAIL_MEMORY(reader->error);
    added->origin = origin_of(reader, node->start_mark);
    added->name_origin = key ? origin_of(reader, key->start_mark) : added->origin;
    if (node->type == YAML_MAPPING_NODE)
        return convert_pairs(reader, index, depth, added, false);
    if (node->type == YAML_SEQUENCE_NODE)
        for (const int *item = node->data.sequence.items.start;
             item < node->data.sequence.items.top; item++)
            TRY(convert(reader, *item, depth + 1, added, NULL));
    return SILT_OK;
}

static silt_status refuse_syntax(const struct reader *reader, const yaml_parser_t *parser,
                                 const char *text)
{
    if (parser->error == YAML_MEMORY_ERROR)
        return FAIL_MEMORY(reader->error);
    yaml_mark_t mark = parser->problem_mark;
    struct text detail = {0};
    if (parser->error == YAML_READER_ERROR) { // which knows only a byte offset
        for (size_t i = 0; i < parser->problem_offset && text[i]; i++) {
            mark.line += text[i] == '\n';
            mark.column = text[i] == '\n' ? 0 : mark.column + 1;
        }
        text_add(&detail, "; expected UTF-8 text");
    } else if (parser->context) {
        text_add(&detail, " %s", parser->context);
        if (reader->origin.line)
            text_add(&detail, " that starts on line %zu", parser->context_mark.line + 1);
    }
    if (strstr(parser->problem, "cannot start any token") && strchr(text, '\t'))
        text_add(&detail, " (YAML is indented with spaces, not tabs)");
    if (strstr(text, "\xc2\xa0"))
        text_add(&detail, " (the text has no-break spaces, which YAML does not take for spaces)");
    const silt_status status = refuse(reader, mark, parser->problem, text_string(&detail));
    text_free(&detail);
    return status;
}

// Adds each document that has any content to a list.
static silt_status read_documents(struct reader *reader, yaml_parser_t *parser, const char *text,
                                  tree *list)
{
    for (;;) {
        if (!yaml_parser_load(parser, &reader->document))
            return refuse_syntax(reader, parser, text);
        const yaml_node_t *root = yaml_document_get_root_node(&reader->document);
        const bool blank = !root || (root->type == YAML_SCALAR_NODE && !root->data.scalar.length);
        silt_status status = SILT_OK;
        if (!blank && list->count)
            status = refuse(reader, root->start_mark, "a second YAML document starts here", "");
        else if (!blank)
            status = convert(reader, 1, 0, list, NULL);
        yaml_document_delete(&reader->document);
        if (!root || status != SILT_OK)
            return status;
    }
}

silt_status document_parse(const char *text, struct origin origin, tree **root, silt_error *error)
{
    struct reader reader = {
        .origin = origin, .nodes_left = EXPANSION + strlen(text), .error = error};
    yaml_parser_t parser;
    tree *list = tree_create(SILT_LIST);
    if (!list || !yaml_parser_initialize(&parser)) {
        tree_free(list);
        return FAIL_MEMORY(error);
    }
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    silt_status status = read_documents(&reader, &parser, text, list);
    yaml_parser_delete(&parser);
    if (status == SILT_OK && list->count == 0)
        status = refuse(&reader, (yaml_mark_t){0}, "there is nothing here", "");
    if (status == SILT_OK) {
        *root = list->children[0];
        (*root)->parent = NULL;
        list->count = 0;
    }
    tree_free(list);
    return status;
}
