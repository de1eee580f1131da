#include "backends/command/strict.h"

#include "backends/command/syntax.h"

#include <signal.h>
#include <stdio.h>

enum { LONGEST_SHOWN = 60, PYTHON_CANNOT_FLUSH = 120 };

/* Everything is added within lines, so that the shell's messages keep their line numbers. */
#define REPORTER                                                                                   \
    "gpudse_failed() { set -- $1 $?; case $2$- in 0*) ;; *e*) echo $1 $2 >>" PROCESS_REPORT        \
    ";; esac; return $2; }; "

/* A bare "wait" would succeed whatever became of the jobs. The argument lists the statuses of jobs
 * that have not failed: waited for before, or ended by the script. */
#define WAITER                                                                                     \
    "wait() { [ $# != 0 ] || { set -- ${gpudse_jobs-}; gpudse_jobs=; }; for gpudse_job; do "       \
    "command wait $gpudse_job || { set -- $?; case $1 in %s) ;; *) return $1;; esac; }; done; }; "

/* Scripts that set up an environment are not written for "set -e". */
#define BEFORE_SOURCING "{ gpudse_flags=$-; set +e; "
#define AFTER_SOURCING                                                                             \
    "; gpudse_status=$?; case $gpudse_flags in *e*) set -e;; esac; (exit $gpudse_status); }"

typedef struct {
    size_t at;
    int order; /* among those at one place: what closes, inner first; then what opens */
    char *text;
} Insertion;

static void insert(GArray *insertions, size_t at, int order, char *text)
{
    g_array_append_vals(insertions, &(Insertion){at, order, text}, 1);
}

static int by_place(const void *one, const void *other)
{
    const Insertion *a = one, *b = other;
    return a->at != b->at ? (a->at > b->at) - (a->at < b->at) : a->order - b->order;
}

static void instrument(GArray *insertions, const Site *site, int number)
{
    int opening = G_MAXINT - number;
    if (site->kind == SITE_INSPECTED) {
        insert(insertions, site->end, number, g_strdup(" && :"));
    } else if (site->kind == SITE_BACKGROUND) {
        insert(insertions, site->end, number, g_strdup(" gpudse_jobs=\"${gpudse_jobs-} $!\"; "));
    } else if (site->kind == SITE_SOURCED) {
        insert(insertions, site->start, opening, g_strdup(BEFORE_SOURCING));
        insert(insertions, site->end, number, g_strdup(AFTER_SOURCING));
    } else if (site->counting == COUNTS_NEVER) {
        return;
    } else if (site->kind == SITE_COMMAND) {
        insert(insertions, site->start, opening, g_strdup("{ "));
        insert(insertions, site->end, number, g_strdup_printf(" || gpudse_failed %d; }", number));
    } else {
        bool stage = site->kind == SITE_STAGE;
        insert(insertions, site->start, opening,
               g_strdup_printf("%strap 'gpudse_failed %d' EXIT; ", stage ? " ( " : "", number));
        insert(insertions, site->end, number, g_strdup(stage ? " )" : ""));
    }
}

char *strict_rewrite(const char *script)
{
    g_autoptr(GArray) sites = syntax_find_sites(script);
    g_autoptr(GArray) insertions = g_array_new(false, false, sizeof(Insertion));
    bool background = false;
    for (size_t i = 0; i < sites->len; i++) {
        const Site *site = &g_array_index(sites, Site, i);
        background |= site->kind == SITE_BACKGROUND;
        /* The last command's status is the script's, and the shell can spare it a process. */
        bool last = !script[site->end + strspn(script + site->end, " \t\n;")];
        if (site->kind != SITE_COMMAND || !last)
            instrument(insertions, site, (int)i);
    }
    g_array_sort(insertions, by_place);

    GString *strict = g_string_new(insertions->len ? "set -e; " REPORTER : "set -e; ");
    if (background)
        g_string_append_printf(strict, WAITER, strstr(script, "kill") ? "127|137|143" : "127");
    size_t copied = 0;
    for (size_t i = 0; i < insertions->len; i++) {
        const Insertion *insertion = &g_array_index(insertions, Insertion, i);
        g_string_append_len(strict, script + copied, (gssize)(insertion->at - copied));
        g_string_append(strict, insertion->text);
        copied = insertion->at;
        g_free(insertion->text);
    }
    return g_string_free(g_string_append(strict, script + copied), false);
}

static bool is_crash(int status)
{
    int signal = status - SIGNAL_BASE;
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
           signal == SIGABRT;
}

static bool is_piped(const GArray *sites, const Site *inner)
{
    for (size_t i = 0; i < sites->len; i++) {
        const Site *site = &g_array_index(sites, Site, i);
        if (site->kind == SITE_STAGE && site->start <= inner->start && inner->end <= site->end)
            return true;
    }
    return false;
}

/* Runtimes that ignore SIGPIPE, as Python, Rust and Julia do, end with an error instead. */
static bool lost_its_reader(int status, const char *output)
{
    return status == SIGNAL_BASE + SIGPIPE || status == PYTHON_CANNOT_FLUSH ||
           g_regex_match_simple("[Bb]roken pipe|EPIPE", output, G_REGEX_RAW, 0);
}

static bool counts(const GArray *sites, const Site *site, int status, const char *output)
{
    if (is_crash(status))
        return true;
    bool killed = status == SIGNAL_BASE + SIGTERM || status == SIGNAL_BASE + SIGKILL;
    return site->counting >= (killed ? COUNTS_ALWAYS : COUNTS_UNLESS_KILLED) &&
           !(is_piped(sites, site) && lost_its_reader(status, output));
}

char *strict_judge(const char *script, const char *report, const char *output, Ending *ending)
{
    if (!*report || ending->timed_out)
        return NULL;
    g_autoptr(GArray) sites = syntax_find_sites(script);
    const Site *first = NULL;
    for (char *end; *report; report = end + (*end != '\0')) {
        size_t number = g_ascii_strtoull(report, &end, 10);
        int status = (int)(g_ascii_strtoull(end, &end, 10) & G_MAXUINT8);
        const Site *site = number < sites->len ? &g_array_index(sites, Site, number) : NULL;
        /* A pipeline's stages end in any order, and its first failure explains the others. */
        bool upstream = first && site && site->kind == SITE_STAGE && site->end <= first->start;
        if (site && (!first || upstream) && counts(sites, site, status, output)) {
            first = site;
            *ending = (Ending){.status = status};
        }
    }
    if (!first)
        return NULL;
    const char *text = script + first->start;
    size_t length = MIN(first->end - first->start, strcspn(text, "\n"));
    return g_utf8_make_valid(text, (gssize)MIN(length, LONGEST_SHOWN));
}

bool strict_run(const Process *process, Ending *ending, char **culprit, GError **error)
{
    g_autofree char *script = strict_rewrite(process->script);
    g_autoptr(GString) report = g_string_new(NULL);
    Process strict = *process;
    strict.script = script;
    strict.report = report;
    if (!process_run(&strict, ending, error))
        return false;
    *culprit = strict_judge(process->script, report->str, process->tail->str, ending);
    return true;
}
