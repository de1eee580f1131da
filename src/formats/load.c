/* Every kind of SPACE, translated to a space file's text. */
#include "formats/file.h"
#include "formats/json.h"
#include "formats/recorded_space.h"
#include "formats/t1.h"
#include "space/section.h"

static bool is_t1(const char *text)
{
    return json_has_member(text, "ConfigurationSpace");
}

static Space *t1_space(const char *text, const char *path, const char *folder, GError **error)
{
    g_autofree char *yaml = t1_translate(text, path, folder, error);
    g_autofree char *label = g_strconcat(path, " (as YAML)", NULL); /* its lines are not PATH's */
    return yaml ? space_parse(yaml, label, folder, NULL, error) : NULL;
}

static Space *written_space(const char *text, const char *path, const Columns *columns,
                            GError **error)
{
    if (columns_given(columns)) {
        error_usage(error,
                    "--response, --parameters, --problem, --maximize, --minimize and --subject-to "
                    "describe a table's columns, and %s is no table",
                    path);
        return NULL;
    }
    if (strlen(text) > MOST_SPACE_BYTES) {
        error_fail(error, "%s is larger than a space file's limit of 16 MiB", path);
        return NULL;
    }
    g_autofree char *folder = folder_of(path);
    g_autoptr(Space) space = is_t1(text) ? t1_space(text, path, folder, error)
                                         : space_parse(text, path, folder, NULL, error);
    if (space)
        space_warn(space);
    if (space && space->recorded)
        return list_recorded(space, error);
    return g_steal_pointer(&space);
}

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool is_table(const char *text, const char *path)
{
    if (matches("\\.ya?ml(\\.gz)?$", path))
        return false;
    if (text_is_json(text))
        return !is_t1(text) && !json_has_member(text, "parameters");
    return matches("\\.[ct]sv(\\.gz)?$", path) || !matches("(?m)^ *(parameters|problem) *:", text);
}

Space *space_load(const char *name, const Columns *columns, GError **error)
{
    bool exists = g_file_test(name, G_FILE_TEST_EXISTS);
    g_autofree char *text = exists ? NULL : section_builtin(name);
    if (text)
        return written_space(text, name, columns, error);
    if (!exists && !strpbrk(name, "./")) {
        g_autofree const char **names = section_builtin_names();
        g_autofree char *hint = suggestion(name, names);
        error_fail(error, "there is no file or built-in space '%s'%s", name, hint);
        return NULL;
    }
    text = file_read_text(name, error);
    if (!text)
        return NULL;
    return is_table(text, name) ? replay_space(text, name, columns, error)
                                : written_space(text, name, columns, error);
}
