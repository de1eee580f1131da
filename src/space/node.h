/* A YAML or JSON document as a tree that remembers its lines. */
#pragma once

#include "space/expr.h"

typedef enum { NODE_SCALAR, NODE_LIST, NODE_MAP } NodeKind;

typedef struct Node {
    NodeKind kind;
    const char *file;
    int line;
    size_t end;  /* of a scalar: the characters of the document up to its last */
    char *key;   /* its key in the enclosing map, or NULL */
    char *text;  /* of a scalar */
    bool quoted; /* a scalar that is text even if it spells a number */
    size_t count;
    struct Node **items; /* of a list or a map, in the file's order */
} Node;

Node *node_parse(const char *text, const char *file, GError **error);
void node_free(Node *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Node, node_free)

/* MAP's entry for KEY, in other letter case if need be, or NULL. MAP may be NULL. */
const Node *node_get(const Node *map, const char *key);

/* Set an error that starts with NODE's file and line; returns false. */
bool node_fail(const Node *node, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Put NODE's file and line before the message in *ERROR; returns false. */
bool node_locate(const Node *node, GError **error);

/* Refuse anything but a map whose keys are among the NULL-terminated KEYS, with a suggestion. */
bool node_check_keys(const Node *map, const char *const *keys, GError **error);

/* Read MAP's entry for KEY, leaving *OUT as it is if there is none. */
bool node_read_text(const Node *map, const char *key, const char **out, GError **error);
bool node_read_number(const Node *map, const char *key, double min, double max, double *out,
                      GError **error);
bool node_read_int(const Node *map, const char *key, int min, int max, int *out, GError **error);
bool node_read_bool(const Node *map, const char *key, bool *out, GError **error);
/* A list of scalars, or one scalar, as a new NULL-terminated array. */
bool node_read_texts(const Node *map, const char *key, char ***out, GError **error);

/* Compile the expression in NODE over the NULL-terminated NAMES; an error has its line. */
Expr *node_compile(const Node *node, const char *const *names, GError **error);

/* Append TEXT to YAML as a quoted scalar. */
void yaml_append_text(GString *yaml, const char *text);

/* Append the line of a space file that gives the parameter NAME its LEVELS. */
void yaml_append_levels(GString *yaml, const char *name, const Points *levels);

/* 1 for true, yes and on, 0 for false, no and off, in any letter case; otherwise -1. */
int yaml_boolean(const char *text);
