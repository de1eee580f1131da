/* The arguments "STUDY [SPACE]". */
#include "cli/cli.h"

#include "measure/backend.h"

/* Someone who has mended the space file would otherwise wonder why nothing changes. */
static void mention_edits(const Study *study)
{
    const Space *space = study_space(study);
    g_autofree char *name = g_path_get_basename(space->file);
    g_autofree char *path = g_build_filename(space->folder, name, NULL);
    if (!g_str_has_suffix(name, ".yaml") && !g_str_has_suffix(name, ".yml"))
        return;
    g_autoptr(Space) now = space_load(path, &(Columns){0}, NULL);
    /* An import may have added an objective at the end. */
    bool same = now && (now->backend ? g_str_equal(space->text, now->text)
                                     : g_str_has_prefix(space->text, now->text));
    if (!same && g_file_test(path, G_FILE_TEST_EXISTS))
        notice("%s has changed since %s read it; to use the changes, name it after the study", path,
               study_path(study));
}

Study *cli_open_study(const Invocation *invocation, GError **error)
{
    const char *path = invocation->arguments[0], *name = invocation->arguments[1];
    const Columns *columns = &invocation->columns;
    if (name) {
        Space *space = space_load(name, columns, error);
        if (space && !backend_check(space, error))
            g_clear_pointer(&space, space_free);
        Study *study = space ? study_create(path, space, error) : NULL;
        if (study)
            cli_study_options(invocation, study);
        return study;
    }
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        error_fail(error, "there is no study %s; name a SPACE after it to create it", path);
        return NULL;
    }
    if (columns_given(columns))
        notice("--response, --parameters, --problem and the like describe a table given as "
               "SPACE; %s keeps the space it has",
               path);
    Study *study = study_open(path, STUDY_WRITE, error);
    if (study) {
        mention_edits(study);
        cli_study_options(invocation, study);
    }
    return study;
}
