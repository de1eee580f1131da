#include "space/section.h"

#include "space/internals.h"

char *section_builtin(const char *name)
{
    char *text = NULL;
    Section section;
    for (size_t i = 0; !text && section_at(i, &section); i++)
        if (section.hooks && section.hooks->builtin)
            text = section.hooks->builtin(name);
    return text;
}

const char **section_builtin_names(void)
{
    GPtrArray *all = g_ptr_array_new();
    Section section;
    for (size_t i = 0; section_at(i, &section); i++)
        if (section.hooks && section.hooks->builtin_names)
            for (const char *const *name = section.hooks->builtin_names(); *name; name++)
                g_ptr_array_add(all, (char *)*name);
    g_ptr_array_add(all, NULL);
    return (const char **)g_ptr_array_free(all, false);
}

char **section_table_labels(const Space *space, const char *fingerprint)
{
    const SectionHooks *hooks = &space->internals->hooks;
    return hooks->table_labels ? hooks->table_labels(space, fingerprint) : g_new0(char *, 1);
}
