// Reads YAML into a document, with libyaml.
#include <string.h>
#include <yaml.h>

#include "base/files.h"
#include "scene/document.h"

enum {
    DEEPEST = 32,
    MOST_VALUES = 10000000,
    MOST_KEYS = 10000, // of one map
    LONGEST_KEY = 200, // bytes; with escapes, a longer one might not read back
    MOST_ANCHORS = 10000,
    MOST_DIRECTIVES = 100,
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

// Long text counts as several nodes, and so does a search through many keys.
static bool spend(struct reader *reader, size_t size)
{
    const size_t cost = 1 + size / 64;
    if (cost > reader->nodes_left)
        return false;
    reader->nodes_left -= cost;
    return true;
}

static silt_status spend_on(struct reader *reader, const yaml_node_t *node, size_t searched)
{
    const size_t length = node->type == YAML_SCALAR_NODE ? node->data.scalar.length : 0;
    if (!spend(reader, length + searched))
        return refuse(reader, node->start_mark, "aliases expand to over a million values", "");
    if (length && strlen(scalar_of(node)) != length)
        return refuse(reader, node->start_mark, "this text has a zero byte in it", "");
    return SILT_OK;
}

// A merged key gives way to one that the map has already.
static silt_status convert_pairs(struct reader *reader, int index, int depth, tree *map,
                                 bool merged)
{
    const yaml_node_t *node = yaml_document_get_node(&reader->document, index);
    if (depth > DEEPEST || !spend(reader, 0))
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
        if (key->data.scalar.length > LONGEST_KEY)
            return refuse(reader, key->start_mark, "a key may have at most 200 bytes", "");
        if (map->count == MOST_KEYS)
            return refuse(reader, key->start_mark, "a map may have at most 10000 keys", "");
        TRY(spend_on(reader, key, merged ? map->count : 0));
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
    TRY(spend_on(reader, node, 0));
    tree *added = add_node(parent, key ? scalar_of(key) : NULL, node);
    if (!added)
        return FAIL_MEMORY(reader->error);
    added->origin = origin_of(reader, node->start_mark);
    if (added->origin.line && node->type == YAML_SCALAR_NODE &&
        node->data.scalar.style >= YAML_LITERAL_SCALAR_STYLE)
        added->origin = (struct origin){added->origin.source, added->origin.line + 1,
                                        1}; // a block's text starts below its mark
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

struct tally {
    int depth;
    size_t values;
    size_t anchors;
};

// NULL while no limit is passed.
static const char *count_event(struct tally *tally, const yaml_event_t *event)
{
    const yaml_event_type_t type = event->type;
    const bool opens = type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT;
    tally->depth += opens - (type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT);
    tally->values += opens || type == YAML_SCALAR_EVENT || type == YAML_ALIAS_EVENT;
    tally->anchors += (type == YAML_SCALAR_EVENT && event->data.scalar.anchor) ||
                      (type == YAML_MAPPING_START_EVENT && event->data.mapping_start.anchor) ||
                      (type == YAML_SEQUENCE_START_EVENT && event->data.sequence_start.anchor);
    if (tally->depth > DEEPEST + 1)
        return "this nests more than 32 deep";
    if (tally->anchors > MOST_ANCHORS)
        return "a scene may have at most 10000 anchors";
    return tally->values > MOST_VALUES
               ? "a scene may have at most ten million keys and values; put particles in a file"
               : NULL;
}

// libyaml's time goes as the square of the depth, of the anchors and of the directives, so those
// are counted before it loads anything.
static silt_status check_limits(const struct reader *reader, const char *text)
{
    size_t directives = 0;
    if (strlen(text) > MOST_TEXT_BYTES)
        return refuse(reader, (yaml_mark_t){0}, "the text is larger than the limit of 64 MiB", "");
    for (const char *next = strchr(text, '%'); next; next = strchr(next + 1, '%'))
        directives += strncmp(next, "%TAG", 4) == 0;
    if (directives > MOST_DIRECTIVES)
        return refuse(reader, (yaml_mark_t){0}, "a scene may have at most 100 %TAG lines", "");

    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return FAIL_MEMORY(reader->error);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    struct tally tally = {0};
    silt_status status = SILT_OK;
    yaml_event_t event;
    // Loading reports any mistake of syntax.
    for (bool more = true; more && status == SILT_OK && yaml_parser_parse(&parser, &event);) {
        const char *breach = count_event(&tally, &event);
        if (breach)
            status = refuse(reader, event.start_mark, breach, "");
        more = event.type != YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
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
    TRY(check_limits(&reader, text));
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
