/* What a back end adds to space files. No layer below the back ends knows one by name. */
#pragma once

#include "space/space.h"

/* Any of these may be NULL. */
typedef struct SectionHooks {
    /* Derived values and a rule of validity. Only SPACE's parameters and settings are read. */
    SpaceRules *(*rules)(const Space *space, GError **error);
    /* The names of its built-in spaces, NULL-terminated; and the text of one, or NULL. */
    const char *const *(*builtin_names)(void);
    char *(*builtin)(const char *name);
    /* Name, value pairs for a table's constant columns; NULL-terminated. */
    char **(*table_labels)(const Space *space, const char *fingerprint);
    const char *(*unit)(const char *metric);
} SectionHooks;

typedef struct {
    const char *name; /* its key in a space file */
    bool recorded;    /* results are looked up in a file, so only that file's points are valid */
    const SectionHooks *hooks;
} Section;

/* Row INDEX of the table of back ends, which defines this; false past its end. */
bool section_at(size_t index, Section *section);

/* The text of the built-in space NAME, or NULL. Free with g_free(). */
char *section_builtin(const char *name);

/* NULL-terminated. Free the array alone, with g_free(). */
const char **section_builtin_names(void);

/* The constant columns of a table over SPACE, in a study with FINGERPRINT. Free with g_strfreev().
 */
char **section_table_labels(const Space *space, const char *fingerprint);
