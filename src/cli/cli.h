/* What the commands share. Each is one file with one Command, listed in commands.c. */
#pragma once

#include "base/output.h"
#include "formats/recording.h"
#include "measure/measure.h"

/* Sets of options that several commands take. */
typedef enum {
    TAKES_FORMAT = 1,    /* --format */
    TAKES_SEED = 2,      /* --seed */
    TAKES_COLUMNS = 4,   /* --response, --parameters and others that describe a table */
    TAKES_MEASURE = 8,   /* --jobs, --devices and others about measuring */
    TAKES_REVISION = 16, /* --revision */
    TAKES_KEEP_RUNS = 32 /* --keep-runs, which TAKES_MEASURE includes */
} SharedOptions;

typedef struct {
    char **arguments; /* NULL-terminated */
    Format format;
    bool own_format; /* --format named the command's own */
    uint64_t seed;
    int revision; /* 0 for the current one */
    bool keep_runs;
    int kept_revision; /* as in study_keep_runs() */
    Columns columns;
    MeasureOptions measure;
} Invocation;

typedef struct {
    const char *name;
    const char *arguments; /* as in the usage line, such as "STUDY [SPACE]" */
    const char *summary;   /* one sentence; NULL hides the command */
    const char *example;
    const GOptionEntry
        *options; /* or NULL. Read texts with G_OPTION_ARG_FILENAME: bytes as given */
    unsigned takes;
    const char *own_format; /* a further value of --format, or NULL */
    bool (*run)(const Invocation *invocation, GError **error);
} Command;

extern const Command *const commands[]; /* NULL-terminated */

/* Parse the options and arguments that follow the command's name, and run it. */
bool cli_run(const Command *command, char **words, GError **error);

/* Open STUDY for writing, from the arguments "STUDY [SPACE]". */
Study *cli_open_study(const Invocation *invocation, GError **error);

/* Pass the options that concern an open STUDY on to it. */
void cli_study_options(const Invocation *invocation, Study *study);

/* Open the study PATH for reading, at the revision that --revision names. */
Study *cli_read_study(const Invocation *invocation, const char *path, GError **error);

/* Read the text of OPTION as a whole number from MIN to MAX. NULL leaves *OUT as it is. */
bool cli_count(const char *option, const char *text, size_t min, size_t max, size_t *out,
               GError **error);

/* The index of TEXT among the NULL-terminated CHOICES, 0 if TEXT is NULL, or -1 and an error. */
int cli_choice(const char *option, const char *text, const char *const *choices, GError **error);

/* A printer on standard output whose first columns are the parameters of SPACE. */
Printer *cli_point_printer(const Invocation *invocation, const Space *space);
