/* The files in some folders, and which of them are read or written, as inotify(7) reports it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { MOST_TREE_FILES = 20000, MOST_TREE_FOLDERS = 2000 };

typedef struct Tree Tree;

typedef enum { ACCESS_READ, ACCESS_WRITE, ACCESS_LIST } Access;

Tree *tree_new(void);
void tree_free(Tree *tree);

/* Watch the file at PATH, or the folder with all that is below it, nearest first. False if the
 * limits cut that short. */
bool tree_add(Tree *tree, const char *path);

/* The paths found so far, and those of them with a given last part (NULL if there is none). */
const GPtrArray *tree_files(const Tree *tree);
const GPtrArray *tree_find(const Tree *tree, const char *basename);

/* Pass on the accesses since the last call, by any process of this host, in order. False if some
 * may have been missed. */
bool tree_poll(Tree *tree, void (*on_access)(void *data, const char *path, Access access),
               void *data);
