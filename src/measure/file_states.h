/* The files that a back end finds its results to depend on as it goes along, and their contents.
 *
 * Each is a line "file NAME: STATE" of the revision's fingerprint. NAME is absolute, or relative to
 * the space's folder. With a * in it, it stands for the names that match. */
#pragma once

#include "study/study.h"

#include <sys/stat.h>

/* The state of a file that has turned out to be an output. */
#define FILE_WRITTEN "written"

#define FILE_EDITED                                                                                \
    "%s changed while measuring; if the command itself writes that file, list it under 'ignore'"

/* Its size and CRC-32; or its size and date, if it is too large to read each time. Free both with
 * g_free(). */
char *file_state(const char *path);
char *file_state_of_bytes(const char *bytes, size_t count);

/* Whether two results of stat() have the same size and date. */
bool file_is_untouched(const struct stat *before, const struct stat *now);

void file_states_append(GString *lines, const char *name, const char *state);

typedef struct FileStates FileStates;

/* From the file lines of FINGERPRINT. */
FileStates *file_states_new(const char *fingerprint);
void file_states_free(FileStates *states);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileStates, file_states_free)

/* Take up the file lines among LINES. Fails, and takes none, if one contradicts what is known. */
bool file_states_merge(FileStates *states, const char *lines, GError **error);

/* Whether a merge has changed anything since the last call. */
bool file_states_take_news(FileStates *states);

/* FINGERPRINT with these file lines in place of its own. STATES may be NULL. Free with g_free(). */
char *file_states_apply(const FileStates *states, const char *fingerprint);

/* Add a line with the present state of each file that FINGERPRINT lists and STATES lacks. */
void file_states_refresh(FileStates *states, const char *fingerprint, const char *folder);

/* As study_set_revision(), where FINGERPRINT has no file lines and FOUND has those that are known
 * before any run. The files that a revision has learned of must be unchanged too. */
bool file_states_set_revision(Study *study, const char *fingerprint, const char *found,
                              GError **error);
