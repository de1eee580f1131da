/* A recursive-descent parser for shell scripts, which finds the steps whose failure counts.
 *
 * A failure counts unless the script looks at it: in a condition, before "||", or through $?. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    SITE_COMMAND,      /* a simple command, or the last of a pipeline */
    SITE_STAGE,        /* any other part of a pipeline */
    SITE_SUBSTITUTION, /* the inside of $( ) */
    SITE_INSPECTED,    /* a command whose status the next one reads */
    SITE_SOURCED,      /* ". file" */
    SITE_BACKGROUND    /* a command with its & */
} SiteKind;

typedef enum { COUNTS_NEVER, COUNTS_IF_CRASHED, COUNTS_UNLESS_KILLED, COUNTS_ALWAYS } Counting;

typedef struct {
    SiteKind kind;
    Counting counting;
    size_t start, end; /* in the script */
} Site;

/* The sites of SCRIPT, inner ones first; none if it is not well formed. */
GArray *syntax_find_sites(const char *script);
