/* Where the names in a script lead: into the space's folder, or to other folders of the user's. */
#pragma once

#include "backends/command/mentions.h"
#include "backends/command/tree.h"

/* How scripts are to spell the space's folder here. */
#define PLACES_FOLDER "$space_dir"

typedef struct {
    const char *folder; /* the space's */
    Tree *tree;
    GPtrArray *nearby; /* places outside it that were reached through ".." */
    bool entered;      /* the script changes its folder, perhaps to the space's */
    char *too_large;   /* the first folder that could not be watched whole, or NULL */
} Places;

Places places_new(const char *folder);
void places_clear(Places *places);

/* Watch the folders in search paths such as $PYTHONPATH. */
void places_add_search_paths(Places *places);

/* Watch the folder above FOLDER. */
void places_add_parent(Places *places, const char *folder);

/* Watch what WORD names in the file FROM, or in a script if that is NULL. Adds to CODE the paths of
 * the programs and sources among that. */
void places_follow(Places *places, const char *word, Mention kind, const char *from,
                   GPtrArray *code);

/* Whether PATH lies in a folder that a build tool fills, such as CMake's. */
bool places_is_built(const Places *places, const char *path);

/* PATH relative to the space's folder if it would move with that. Free with g_free(). */
char *places_name(const Places *places, const char *path);

/* Whether PATH is FOLDER, or lies below it. */
bool path_is_within(const char *path, const char *folder);
