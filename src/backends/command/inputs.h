/* The inside of Dependencies, shared by dependencies.c, which scans for inputs, and tracing.c,
 * which learns of more while the steps run. */
#pragma once

#include "backends/command/dependencies.h"
#include "backends/command/places.h"
#include "measure/file_states.h"

typedef enum { ROLE_UNKNOWN, ROLE_INPUT, ROLE_OUTPUT, ROLE_IGNORED } FileRole;

typedef struct {
    char *path;
    FileRole role;
    char *state; /* of an input */
    struct stat about;
    bool read, written, read_first;
    bool opened;        /* it is among those that were read since the last step ended */
    size_t readings;    /* steps that read it */
    size_t corpus_seen; /* the length of the corpora that last failed to suggest it */
} TrackedFile;

struct Dependencies {
    GMutex lock;
    Places places;
    GHashTable *files;
    GPtrArray *inputs, *opened, *written;
    GHashTable *listed_folders;   /* since the last step ended */
    GPtrArray *covered, *ignored; /* paths: by the fingerprint, and by the user */
    TrackedFile *space_file;
    GString *corpus;   /* the text of the scripts, the levels and the inputs */
    GString *programs; /* the same of inputs that are compiled programs */
    GString *news;     /* lines that no outcome has carried yet */
    bool has_build_tool, missed_events;
    size_t swept; /* of the tree's files */
    int active;   /* steps */
    size_t runs;
    int64_t started, next_check;
    const TrackedFile *edited;
};

/* Created if it is new. */
TrackedFile *inputs_file(Dependencies *self, const char *path);

/* Add the line for FILE to the news. */
void inputs_report(Dependencies *self, const TrackedFile *file, const char *state);

typedef enum { BY_READING, BY_NAME, BY_SWEEP } Grounds;

/* Make FILE an input, unless its contents speak against that. CODE gains the paths that it names.
 */
void inputs_admit(Dependencies *self, TrackedFile *file, Grounds grounds, GPtrArray *code);

/* Admit CODE, and all that it leads to. */
void inputs_admit_closure(Dependencies *self, GPtrArray *code);
