#include "backends/command/metrics.h"

#include "measure/process.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

/* More is kept of a run that would be costly to repeat. A study of schema 1 kept the last 4 KiB,
 * whatever line that cut. */
enum { KEPT_OF_QUICK = 4000, KEPT_OF_COSTLY = 1 << 16, KEPT_IN_SCHEMA_1 = 4096, MOST_FILES = 2 };
#define COSTLY_SECONDS 1.0

#define HEADING "\n--- gpudse: "

struct Transcript {
    const CommandSection *section;
    GPtrArray *readings; /* one for each metric */
    GString *tail;
};

Transcript *transcript_new(const CommandSection *section)
{
    Transcript *transcript = g_new(Transcript, 1);
    *transcript = (Transcript){
        section, g_ptr_array_new_with_free_func((GDestroyNotify)reading_free), g_string_new(NULL)};
    for (size_t i = 0; i < section->metrics->len; i++)
        g_ptr_array_add(transcript->readings,
                        reading_new(&((const Metric *)section->metrics->pdata[i])->pattern));
    return transcript;
}

void transcript_free(Transcript *transcript)
{
    g_ptr_array_unref(transcript->readings);
    g_string_free(transcript->tail, true);
    g_free(transcript);
}

void transcript_feed(void *data, const char *bytes, size_t count)
{
    Transcript *transcript = data;
    const GPtrArray *metrics = transcript->section->metrics;
    for (size_t i = 0; i < metrics->len; i++)
        if (!((const Metric *)metrics->pdata[i])->file)
            reading_feed(transcript->readings->pdata[i], bytes, count);
    tail_append(transcript->tail, bytes, count, KEPT_OF_COSTLY + 1);
}

/* A metric that the objective does not use may be missing. */
bool transcript_read(Transcript *transcript, const char *folder, double seconds, Outcome *sample)
{
    const CommandSection *section = transcript->section;
    if (!section->metrics->len)
        outcome_add_metric(sample, section->names[0], seconds);
    for (size_t i = 0; i < section->metrics->len; i++) {
        const Metric *metric = section->metrics->pdata[i];
        Reading *reading = transcript->readings->pdata[i];
        g_autofree char *path = metric->file ? g_canonicalize_filename(metric->file, folder) : NULL;
        g_autoptr(GError) error = NULL;
        double value;
        bool found = (!path || reading_feed_file(reading, path, &error)) &&
                     reading_finish(reading, &value, &error);
        outcome_add_metric(sample, metric->name, found ? value : NAN);
        if (!found)
            outcome_fail(sample, metric->in_objective ? RUN_NO_RESULT : RUN_OK, "%s: %s",
                         metric->name, error->message);
        if (sample->status != RUN_OK)
            return false;
    }
    return true;
}

/* The whole lines among the last MOST bytes of TEXT. */
static void append_end(GString *output, const char *text, size_t length, size_t most)
{
    const char *newline = length > most ? memchr(text + length - most - 1, '\n', most + 1) : NULL;
    const char *start = length <= most ? text : newline ? newline + 1 : text + length;
    tail_append(output, start, text + length - start, SIZE_MAX / 2);
}

static void append_file(GString *output, const char *name, const char *folder, size_t most)
{
    g_autofree char *path = g_canonicalize_filename(name, folder), *bytes = g_malloc(most + 1);
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return;
    ssize_t count =
        pread(file, bytes, most + 1, MAX(lseek(file, 0, SEEK_END) - (off_t)most - 1, 0));
    close(file);
    g_string_append_printf(output, HEADING "%s\n", name);
    append_end(output, bytes, MAX(count, 0), most);
}

void transcript_keep(const Transcript *transcript, const char *folder, double seconds,
                     const GString *errors, GString *output)
{
    const CommandSection *section = transcript->section;
    size_t most =
        section->deterministic || seconds >= COSTLY_SECONDS ? KEPT_OF_COSTLY : KEPT_OF_QUICK;
    append_end(g_string_truncate(output, 0), transcript->tail->str, transcript->tail->len, most);
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (size_t i = 0; i < section->metrics->len && files->len < MOST_FILES; i++) {
        const char *name = ((const Metric *)section->metrics->pdata[i])->file;
        if (name && !g_ptr_array_find_with_equal_func(files, name, g_str_equal, NULL)) {
            g_ptr_array_add(files, (char *)name);
            append_file(output, name, folder, most);
        }
    }
    if (errors->len) {
        g_string_append(output, HEADING "standard error and verify\n");
        append_end(output, errors->str, errors->len, KEPT_OF_QUICK);
    }
}

double metric_reread(const Metric *metric, const char *output)
{
    g_autofree char *heading = metric->file ? g_strconcat(HEADING, metric->file, "\n", NULL) : NULL;
    const char *start = heading ? strstr(output, heading) : output;
    if (!start)
        return NAN;
    if (heading)
        start += strlen(heading);
    else if (strlen(output) == KEPT_IN_SCHEMA_1)
        start = strchrnul(output, '\n');
    const char *end = strstr(start, HEADING);
    g_autoptr(Reading) reading = reading_new(&metric->pattern);
    reading_feed(reading, start, end ? (size_t)(end - start) : strlen(start));
    double value;
    return reading_finish(reading, &value, NULL) ? value : NAN;
}
