/* A report's folder, which may also hold the user's own files. A manifest there has the checksum of
 * each file that a report wrote, and only a file that still matches it is replaced or removed. */
#pragma once

#include "base/error.h"

typedef struct Folder Folder;

/* Creates PATH if need be. */
Folder *folder_open(const char *path, GError **error);
void folder_free(Folder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Folder, folder_free)

/* Fails if there is a file of that NAME that no report wrote, or that has been edited since. */
bool folder_check(const Folder *folder, const char *name, GError **error);

/* Fails as folder_check() does. */
bool folder_write(Folder *folder, const char *name, const char *bytes, size_t size, GError **error);

/* Remove NAME if it is as a report wrote it. */
void folder_discard(Folder *folder, const char *name);

/* Whether no report has left a manifest here. */
bool folder_is_new(const Folder *folder);
