#include "backends/command/template.h"

#include "backends/command/quoting.h"

#define SPACE_DIR "space_dir"
#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"
/* These mean nothing to the shell inside any kind of quotes. */
#define PLAIN_CHARACTERS NAME_CHARACTERS ".+-/:,=@%"

typedef struct {
    size_t start, end; /* in the text */
    int variable;      /* -1 for the space's folder */
    Quoting quoting;
    bool split; /* {{*name}} */
} Slot;

struct Template {
    const Space *space;
    TemplateKind kind;
    char *text;
    GArray *slots;
};

static bool refuse_name(const Space *space, const char *name, GError **error)
{
    g_autofree const char **names = g_new0(const char *, space->n_variables + 2);
    memcpy(names, space->names, space->n_variables * sizeof *names);
    names[space->n_variables] = SPACE_DIR;
    g_autofree char *hint = suggestion(name, names);
    return error_fail(error, "unknown name {{%s}}%s", name, hint);
}

static bool is_formula(const Space *space, const char *text)
{
    g_autoptr(Expr) expr = expr_compile(text, (const char *const *)space->names, NULL);
    for (size_t i = 0; expr && i < space->n_variables; i++)
        if (expr_uses(expr, i))
            return true;
    return false;
}

/* Other text in double braces, such as a C initialiser, is left as it is. */
static bool add_slot(Template *template, Slot slot, const char *inside, GError **error)
{
    const Space *space = template->space;
    slot.split = *inside == '*' && template->kind == TEMPLATE_SCRIPT;
    if (*inside == '*' && (slot.split || space_find(space, inside + 1) >= 0))
        inside += 1 + strspn(inside + 1, " ");
    slot.variable = space_find(space, inside);
    if (slot.variable >= 0 || g_str_equal(inside, SPACE_DIR))
        g_array_append_val(template->slots, slot);
    else if (*inside && !g_ascii_isdigit(*inside) && !inside[strspn(inside, NAME_CHARACTERS)])
        return refuse_name(space, inside, error);
    else if (is_formula(space, inside))
        return error_fail(error, "{{%s}} is not a name; give it one under 'derived'", inside);
    return true;
}

Template *template_parse(const char *text, TemplateKind kind, const Space *space, GError **error)
{
    g_autoptr(Template) template = g_new(Template, 1);
    *template = (Template){space, kind, g_strdup(text), g_array_new(false, false, sizeof(Slot))};
    g_autofree Quoting *quoting = kind == TEMPLATE_SCRIPT ? quoting_of_script(text) : NULL;
    for (const char *open = text; (open = strstr(open, "{{")); open++) {
        size_t length = strcspn(open + 2, "{}\n"), start = open - text;
        Slot slot = {start, start + length + 4, 0, quoting ? quoting[start] : QUOTING_NONE, false};
        if (strncmp(open + 2 + length, "}}", 2) != 0 || slot.quoting == QUOTING_INERT)
            continue;
        g_autofree char *inside = g_strndup(open + 2, length);
        if (!add_slot(template, slot, g_strstrip(inside), error))
            return NULL;
    }
    return g_steal_pointer(&template);
}

void template_free(Template *template)
{
    if (!template)
        return;
    g_free(template->text);
    g_array_unref(template->slots);
    g_free(template);
}

const char *template_text(const Template *template)
{
    return template->text;
}

static const char *slot_name(const Template *template, const Slot *slot)
{
    return slot->variable < 0 ? SPACE_DIR : template->space->names[slot->variable];
}

void template_names(const Template *template, GString *names)
{
    for (size_t i = 0; i < template->slots->len; i++)
        g_string_append_printf(names, "%s ",
                               slot_name(template, &g_array_index(template->slots, Slot, i)));
}

/* A plain value is written in place, where people can read it. Any other is assigned to a shell
 * variable in PREAMBLE, so that it stays text even if the script's quoting was misjudged. */
static bool append_word(GString *script, GString *preamble, const Slot *slot, const char *value)
{
    bool plain = *value && !value[strspn(value, PLAIN_CHARACTERS)];
    const char *before = "", *after = "";
    switch (slot->quoting) {
    case QUOTING_NONE:
        before = after = plain ? "'" : "\"";
        break;
    case QUOTING_SINGLE:
        before = plain ? "" : "'\"";
        after = plain ? "" : "\"'";
        break;
    case QUOTING_DOUBLE: /* it must not lengthen the name of a variable before it */
        plain &= !strchr(NAME_CHARACTERS, script->str[script->len - 1]);
        break;
    case QUOTING_VERBATIM:
        plain = !strchr(value, '\n');
        G_GNUC_FALLTHROUGH;
    default:
        if (!plain)
            return false;
    }
    if (plain) {
        g_string_append_printf(script, "%s%s%s", before, value, after);
        return true;
    }
    g_autofree char *quoted = g_shell_quote(value);
    size_t number = preamble->len;
    g_string_append_printf(preamble, "gpudse_%zu=%s; ", number, quoted);
    g_string_append_printf(script, "%s${gpudse_%zu}%s", before, number, after);
    return true;
}

/* Outside quotes, {{*name}} is the value cut at its blanks. Inside them it is the value. */
static bool append_value(GString *script, GString *preamble, const Slot *slot, const char *value)
{
    if (!slot->split || slot->quoting != QUOTING_NONE)
        return append_word(script, preamble, slot, value);
    g_auto(GStrv) words = g_strsplit_set(value, " \t\n", -1);
    size_t before = script->len;
    for (char **word = words; *word; word++) {
        if (!**word)
            continue;
        if (script->len > before)
            g_string_append_c(script, ' ');
        append_word(script, preamble, slot, *word);
    }
    if (script->len == before) /* no word, and yet its neighbours must not join into an operator */
        g_string_append(script, "${gpudse_none-}");
    return true;
}

char *template_fill(const Template *template, const Value *variables, GError **error)
{
    g_autoptr(GString) preamble = g_string_new(NULL);
    g_autoptr(GString) filled = g_string_new(NULL);
    size_t copied = 0;
    for (size_t i = 0; i < template->slots->len; i++) {
        const Slot *slot = &g_array_index(template->slots, Slot, i);
        g_string_append_len(filled, template->text + copied, (gssize)(slot->start - copied));
        copied = slot->end;
        ValueBuffer buffer;
        const char *value = slot->variable < 0 ? template->space->folder
                                               : value_format(variables[slot->variable], &buffer);
        if (template->kind == TEMPLATE_FILE) {
            g_string_append(filled, value);
        } else if (!append_value(filled, preamble, slot, value)) {
            error_fail(error, "{{%s}} is '%s', which the shell could take for code in %s",
                       slot_name(template, slot), value,
                       slot->quoting == QUOTING_VERBATIM ? "a quoted here-document" : "arithmetic");
            return NULL;
        }
    }
    return g_strconcat(preamble->str, filled->str, template->text + copied, NULL);
}
