/* From libyaml's events to a tree of nodes. */
#include "space/node.h"

#include <yaml.h>

enum { MOST_DEPTH = 32, MOST_NODES = 1 << 23, MOST_ALIASED_BYTES = 1 << 24 };

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event; /* the current one */
    const char *text;
    const char *file;
    size_t nodes;
    size_t aliased_bytes;
    GHashTable *anchors; /* name -> Node */
    GError **error;
} Reader;

void node_free(Node *node)
{
    if (!node)
        return;
    for (size_t i = 0; i < node->count; i++)
        node_free(node->items[i]);
    g_free(node->items);
    g_free(node->key);
    g_free(node->text);
    g_free(node);
}

static bool fail(Reader *reader, const char *message)
{
    return error_fail(reader->error, "%s:%zu: %s", reader->file, reader->event.start_mark.line + 1,
                      message);
}

static bool fail_syntax(Reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    if (parser->error == YAML_READER_ERROR) {
        size_t line = 1;
        for (size_t i = 0; i < parser->problem_offset && reader->text[i]; i++)
            line += reader->text[i] == '\n';
        return error_fail(reader->error, "%s:%zu: %s", reader->file, line, parser->problem);
    }
    const char *line = reader->text;
    for (size_t i = 0; i < parser->problem_mark.line && strchr(line, '\n'); i++)
        line = strchr(line, '\n') + 1;
    size_t number = parser->problem_mark.line + 1;
    if (line[strspn(line, " ")] == '\t')
        return error_fail(reader->error, "%s:%zu: a tab cannot indent YAML; use spaces",
                          reader->file, number);
    if (parser->context)
        return error_fail(reader->error, "%s:%zu: %s %s that starts on line %zu", reader->file,
                          number, parser->problem, parser->context, parser->context_mark.line + 1);
    return error_fail(reader->error,
                      "%s:%zu: %s; check the indentation, and put quotes around a value with ': '",
                      reader->file, number, parser->problem);
}

static bool advance(Reader *reader)
{
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) || fail_syntax(reader);
}

static Node *new_node(Reader *reader, NodeKind kind, int depth)
{
    if (depth > MOST_DEPTH || ++reader->nodes > MOST_NODES ||
        reader->aliased_bytes > MOST_ALIASED_BYTES) {
        fail(reader, depth > MOST_DEPTH ? "nested more than 32 deep" : "too many values");
        return NULL;
    }
    Node *node = g_new0(Node, 1);
    node->kind = kind;
    node->file = reader->file;
    node->line = (int)reader->event.start_mark.line + 1;
    return node;
}

static void add_item(Node *parent, Node *item)
{
    if ((parent->count & (parent->count - 1)) == 0)
        parent->items = g_renew(Node *, parent->items, MAX(2 * parent->count, 1));
    parent->items[parent->count++] = item;
}

static Node *copy_node(Reader *reader, const Node *original, int depth)
{
    reader->aliased_bytes += sizeof(Node) + (original->text ? strlen(original->text) : 0) +
                             (original->key ? strlen(original->key) : 0);
    g_autoptr(Node) node = new_node(reader, original->kind, depth);
    if (!node)
        return NULL;
    node->text = g_strdup(original->text);
    node->quoted = original->quoted;
    node->end = original->end;
    for (size_t i = 0; i < original->count; i++) {
        Node *item = copy_node(reader, original->items[i], depth + 1);
        if (!item)
            return NULL;
        item->key = g_strdup(original->items[i]->key);
        add_item(node, item);
    }
    return g_steal_pointer(&node);
}

static Node *read_node(Reader *reader, int depth);

static bool read_list(Reader *reader, Node *list, int depth)
{
    while (advance(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        Node *item = read_node(reader, depth + 1);
        if (!item)
            return false;
        add_item(list, item);
    }
    return false;
}

/* Pasted from a page, it looks like a space and is none. */
static bool check_spaces(Reader *reader)
{
    return reader->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE ||
           !strstr((const char *)reader->event.data.scalar.value, "\xc2\xa0") ||
           fail(reader, "this line has a no-break space; type a plain space in its place");
}

static bool read_map(Reader *reader, Node *map, int depth)
{
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    while (advance(reader)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return true;
        if (reader->event.type != YAML_SCALAR_EVENT)
            return fail(reader, "put quotes around a value that starts with a brace");
        if (!check_spaces(reader))
            return false;
        g_autofree char *key = g_strdup((const char *)reader->event.data.scalar.value);
        int line = (int)reader->event.start_mark.line + 1;
        Node *item = advance(reader) ? read_node(reader, depth + 1) : NULL;
        if (!item)
            return false;
        item->key = g_steal_pointer(&key);
        item->line = line;
        add_item(map, item);
        if (!g_hash_table_add(keys, item->key))
            return node_fail(item, reader->error, "'%s' is given twice", item->key);
    }
    return false;
}

static bool read_scalar(Reader *reader, Node *node)
{
    node->text = g_strdup((const char *)reader->event.data.scalar.value);
    node->quoted = reader->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    node->end = reader->event.end_mark.index;
    if (!check_spaces(reader))
        return false;
    if (reader->event.data.scalar.tag)
        return fail(reader, "YAML takes '!' for a tag; write 'not', or put the value in quotes");
    return strlen(node->text) == reader->event.data.scalar.length ||
           fail(reader, "a value cannot hold a NUL character");
}

/* The node that the current event starts. */
static Node *read_node(Reader *reader, int depth)
{
    const yaml_event_t *event = &reader->event;
    if (event->type == YAML_ALIAS_EVENT) {
        const Node *original = g_hash_table_lookup(reader->anchors, event->data.alias.anchor);
        if (!original)
            fail(reader, "unknown alias; put quotes around a value that starts with '*'");
        return original ? copy_node(reader, original, depth) : NULL;
    }
    NodeKind kind = event->type == YAML_SCALAR_EVENT           ? NODE_SCALAR
                    : event->type == YAML_SEQUENCE_START_EVENT ? NODE_LIST
                                                               : NODE_MAP;
    g_autofree char *anchor =
        g_strdup((const char *)(kind == NODE_SCALAR ? event->data.scalar.anchor
                                : kind == NODE_LIST ? event->data.sequence_start.anchor
                                                    : event->data.mapping_start.anchor));
    g_autoptr(Node) node = new_node(reader, kind, depth);
    if (!node || !(kind == NODE_SCALAR ? read_scalar(reader, node)
                   : kind == NODE_LIST ? read_list(reader, node, depth)
                                       : read_map(reader, node, depth)))
        return NULL;
    if (anchor)
        g_hash_table_insert(reader->anchors, g_steal_pointer(&anchor), node);
    return g_steal_pointer(&node);
}

static bool skip_events(Reader *reader, int count)
{
    return count == 0 || (advance(reader) && skip_events(reader, count - 1));
}

static Node *read_document(Reader *reader)
{
    if (!skip_events(reader, 2))
        return NULL;
    if (reader->event.type == YAML_STREAM_END_EVENT) {
        error_fail(reader->error, "%s is empty", reader->file);
        return NULL;
    }
    g_autoptr(Node) root = advance(reader) ? read_node(reader, 1) : NULL;
    if (!root || !skip_events(reader, 2))
        return NULL;
    if (reader->event.type != YAML_STREAM_END_EVENT) {
        fail(reader, "a second document starts here; a file holds one");
        return NULL;
    }
    return g_steal_pointer(&root);
}

Node *node_parse(const char *text, const char *file, GError **error)
{
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reader reader = {
        .text = text, .file = g_intern_string(file), .anchors = anchors, .error = error};
    if (!yaml_parser_initialize(&reader.parser))
        g_error("out of memory");
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, strlen(text));
    Node *root = read_document(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return root;
}
