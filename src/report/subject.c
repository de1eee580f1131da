#include "report/subject.h"

#include "report/html.h"
#include "space/level_order.h"

enum { LEVELS_SHOWN = 8, PARAMETERS_SHOWN = 16, LONGEST_SCRIPT = 400 };

static void write_program(const Space *space, GString *html)
{
    static const char *const keys[] = {"kernel", "source", "run", "serve", "file"};
    g_autofree char *file = g_filename_display_basename(space->file);
    html_append(html, "<dt>Tuned</dt><dd>%s%s", file, space->recorded ? ", a recording" : "");
    for (size_t k = 0; k < G_N_ELEMENTS(keys) && !space->recorded; k++) {
        const Node *node = node_get(space->settings, keys[k]);
        if (!node || !node->text)
            continue;
        g_autofree char *text = g_strstrip(g_utf8_make_valid(node->text, -1));
        g_autofree char *start =
            g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), LONGEST_SCRIPT));
        html_append(html, "<br/>%s: <code class=\"script\">%s%s</code>", keys[k], start,
                    strlen(start) < strlen(text) ? " ..." : "");
    }
    g_autofree char *goal = space_describe_goal(space);
    html_append(html, "</dd>\n<dt>Goal</dt><dd>%s</dd>\n", goal);
}

static void write_origin(const Findings *findings, GString *html)
{
    g_autoptr(GArray) revisions = study_revisions(findings->study, NULL);
    for (size_t i = 0; revisions && i < revisions->len; i++) {
        const Revision *revision = &g_array_index(revisions, Revision, i);
        if (revision->id != study_revision(findings->study))
            continue;
        bool named = revision->device && g_strcmp0(revision->device, findings->space->backend) != 0;
        html_append(html, "<dt>On</dt><dd>%s</dd>\n",
                    named ? revision->device : "a device that was not recorded");
        if (!revision->first)
            continue;
        /* From "2027-01-02T16:18:34Z", the day and the minute. */
        const Space *space = findings->space;
        html_append(html, "<dt>When</dt><dd>%s%.10s %.5s",
                    space->recorded  ? "replayed "
                    : space->backend ? ""
                                     : "imported ",
                    revision->first, revision->first + MIN(strlen(revision->first), 11));
        if (strncmp(revision->first, revision->last, 16) != 0)
            html_append(html, " to %.10s %.5s", revision->last,
                        revision->last + MIN(strlen(revision->last), 11));
        g_string_append(html, " UTC</dd>\n");
    }
}

static void write_runs(const Findings *findings, GString *html)
{
    const Runs *runs = findings->runs;
    size_t failed = runs->count - findings->by_status[RUN_OK];
    html_append(html, "<dt>Runs</dt><dd>%zu, at %zu", runs->count, findings->tried->count);
    bool countable = findings->space->backend;
    for (size_t p = 0; p < findings->space->n_parameters; p++)
        countable &= !findings->space->parameters[p].continuous;
    if (countable)
        html_append(html, findings->valid < 1e9 ? " of the %.0f valid" : " of about %.2g valid",
                    findings->valid);
    g_string_append(html, " points");
    if (failed)
        html_append(html, "; %zu failed", failed);
    if (runs->left_out)
        html_append(html, "; revision %d, without %zu other runs", study_revision(findings->study),
                    runs->left_out);
    g_string_append(html, "</dd>\n");
}

static void write_ranges(const Space *space, const char *heading, size_t first, size_t end,
                         GString *html)
{
    if (first == end)
        return;
    html_append(html, "<dt>%s</dt><dd>", heading);
    for (size_t p = first; p < MIN(end, first + PARAMETERS_SHOWN); p++) {
        const Parameter *parameter = &space->parameters[p];
        g_autofree char *levels = parameter_describe(parameter, LEVELS_SHOWN);
        html_append(html, "<span class=\"range\"><code>%s</code> %s", space->names[p], levels);
        if (parameter->has_default)
            html_append(html, " (default %s)", VALUE_STR(parameter->default_level));
        g_string_append(html, "</span> ");
    }
    if (end > first + PARAMETERS_SHOWN)
        html_append(html, "and %zu more", end - first - PARAMETERS_SHOWN);
    g_string_append(html, "</dd>\n");
}

void subject_write(const Findings *findings, GString *html)
{
    const Space *space = findings->space;
    g_string_append(html, "<dl>\n");
    write_program(space, html);
    write_origin(findings, html);
    write_runs(findings, html);
    write_ranges(space, "Problems", 0, space->n_problem, html);
    write_ranges(space, "Ranges", space->n_problem, space->n_parameters, html);
    g_string_append(html, "</dl>\n");
}
