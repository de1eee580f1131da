/* An import in progress, inside one transaction. */
#pragma once

#include "formats/recording.h"
#include "study/internal.h"

typedef struct {
    Study *study;
    const Recording *recording;
    const char *file;
    int *revisions; /* per origin of the recording */
    bool *known;    /* per row: the study has that run already */
} Import;

/* Fill REVISIONS, adding to the study's where none fits. */
bool import_find_revisions(Import *import, GError **error);

/* Fill KNOWN. */
bool import_find_copies(Import *import, GError **error);
