#include "backends/kernel/declaration.h"

static void append_group(GString *yaml, const GMatchInfo *match, const char *group, const char *key)
{
    g_autofree char *text = g_match_info_fetch_named(match, group);
    if (!text || !*text)
        return;
    g_string_append_printf(yaml, "%s: ", key);
    yaml_append_text(yaml, text);
    g_string_append(yaml, ", ");
}

static bool has_group(const GMatchInfo *match, const char *group)
{
    int start;
    return g_match_info_fetch_named_pos(match, group, &start, NULL) && start >= 0;
}

static bool append_declaration(GString *yaml, const char *text)
{
    g_autoptr(GRegex) form =
        g_regex_new("^\\s*(?:(?:(?<output>output)|(?<memory>global|constant|local)|const)\\s+)*"
                    "(?<type>\\w+?)(?:_t)?\\s+(?<name>[\\w:]+)\\s*"
                    "(?:\\[(?<count>.+?)\\]\\s*)?(?:=(?!=)\\s*(?<value>\\S.*?))?\\s*$",
                    G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, text, 0, &match))
        return false;
    g_string_append(yaml, has_group(match, "output") ? "- {output: true, " : "- {");
    static const char *const keys[] = {"name", "type", "memory", "count"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        append_group(yaml, match, keys[i], keys[i]);
    if (has_group(match, "count"))
        append_group(yaml, match, "value", "fill");
    else
        append_group(yaml, match, has_group(match, "value") ? "value" : "name", "value");
    g_string_append(yaml, "}\n");
    return true;
}

/* The length of TEXT up to its first comma outside brackets. */
static size_t declaration_length(const char *text)
{
    size_t length = 0;
    for (int depth = 0; text[length] && (depth > 0 || text[length] != ','); length++)
        depth += (strchr("([", text[length]) != NULL) - (strchr(")]", text[length]) != NULL);
    return length;
}

static void set_line(Node *node, int line)
{
    node->line = line;
    for (size_t i = 0; i < node->count; i++)
        set_line(node->items[i], line);
}

Node *declarations_expand(const Node *node, GError **error)
{
    g_autoptr(GString) yaml = g_string_new(NULL);
    for (const char *rest = node->text;; rest++) {
        g_autofree char *text = g_strndup(rest, declaration_length(rest));
        rest += strlen(text);
        if (!append_declaration(yaml, text)) {
            node_fail(node, error,
                      "'%s' declares no argument; write them as 'float out[n * n], float in[n] = "
                      "random, int n = 512'",
                      g_strstrip(text));
            return NULL;
        }
        if (!rest[strspn(rest, ", \n")])
            break;
    }
    Node *list = node_parse(yaml->str, node->file, error);
    if (list)
        set_line(list, node->line);
    return list;
}
