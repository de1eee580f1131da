/* Reading a run's metrics out of its output and files, and keeping that text for later metrics. */
#pragma once

#include "backends/command/section.h"
#include "measure/backend.h"

/* What one execution has printed so far. */
typedef struct Transcript Transcript;

/* SECTION is borrowed. */
Transcript *transcript_new(const CommandSection *section);
void transcript_free(Transcript *transcript);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Transcript, transcript_free)

/* A Process's on_output, whose DATA is the transcript. */
void transcript_feed(void *data, const char *bytes, size_t count);

/* Add the metrics to SAMPLE, or fail it if one that the objective needs is missing. The execution
 * ran in FOLDER for SECONDS. */
bool transcript_read(Transcript *transcript, const char *folder, double seconds, Outcome *sample);

/* Replace OUTPUT by the end of the standard output, of the metrics' files and of ERRORS. */
void transcript_keep(const Transcript *transcript, const char *folder, double seconds,
                     const GString *errors, GString *output);

/* METRIC's value in an OUTPUT that was kept, or NaN. */
double metric_reread(const Metric *metric, const char *output);
