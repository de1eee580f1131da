/* The "command" section of a space: how to build and run a point, and what to read afterwards. */
#pragma once

#include "backends/command/reading.h"
#include "backends/command/template.h"
#include "base/status.h"

enum { EXIT_STATUSES = 256 };

typedef struct {
    const char *name;
    const char *file; /* in the run's folder, or NULL for standard output */
    const char *text; /* of the pattern */
    regex_t pattern;
    bool in_objective;
} Metric;

typedef struct {
    char *source; /* as the space names it */
    char *name;   /* in the folder */
    Template *template;
} TemplateFile;

/* A script, and the files that are filled in for it. */
typedef struct {
    Template *script; /* NULL if the space has no such step */
    GPtrArray *files;
    double timeout;
} CommandStep;

typedef struct {
    CommandStep build, run, verify;
    bool served; /* the run's script is that of 'serve' */
    char **inputs, **ignore;
    const char *version; /* a script whose output belongs to the fingerprint, or NULL */
    GPtrArray *metrics;  /* none if the run's own duration is the one metric */
    const char **names;  /* of the metrics; NULL-terminated */
    RunStatus statuses[EXIT_STATUSES]; /* for an exit status; RUN_OK where the space names none */
    int warmup, repeat;
    int parallel; /* 0 for as many as there are jobs */
    bool deterministic;
    bool is_signed;
} CommandSection;

/* Template files are read only WITH_FILES. SPACE is borrowed. */
CommandSection *command_section_read(const Space *space, bool with_files, GError **error);
void command_section_free(CommandSection *section);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CommandSection, command_section_free)
