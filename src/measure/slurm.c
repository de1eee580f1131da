#include "measure/slurm.h"

enum { USUAL_ARRAY_LIMIT = 1001, LARGEST_ARRAY = 100000 };

struct SlurmQueue {
    GHashTable *states; /* by "SCRIPT TASK", and those of other tasks by "SCRIPT" */
};

/* *SAID gets the output of the shell command LINE, both kinds. */
static bool run(const char *line, char **said)
{
    g_autofree char *script = g_strconcat("exec 2>&1; ", line, NULL);
    g_autoptr(GError) error = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, (char *[]){"/bin/sh", "-c", script, NULL}, NULL, G_SPAWN_DEFAULT, NULL,
                      NULL, said, NULL, &status, &error))
        *said = g_strdup(error->message);
    g_strstrip(*said);
    return !error && status == 0;
}

const SlurmSite *slurm_site(void)
{
    static SlurmSite site;
    if (site.cluster)
        return &site;
    g_autofree char *config = NULL;
    bool known = run("scontrol show config", &config);
    site = (SlurmSite){"", known ? LARGEST_ARRAY : USUAL_ARRAY_LIMIT};
    g_autoptr(GRegex) setting = g_regex_new(
        "(ClusterName|MaxArraySize|max_array_tasks) *= *([^\\s,]+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(setting, config, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1), *value = g_match_info_fetch(match, 2);
        size_t limit = g_ascii_strtoull(value, NULL, 10);
        if (g_str_equal(name, "ClusterName"))
            site.cluster = g_intern_string(value);
        else
            site.array_limit = CLAMP(limit, 1, site.array_limit);
    }
    return &site;
}

bool slurm_submit(const char *sbatch, const char *script, size_t count, int at_once, char **said)
{
    g_autofree char *word = g_shell_quote(script);
    g_autofree char *throttle = at_once ? g_strdup_printf("%%%d", at_once) : g_strdup("");
    g_autofree char *line =
        g_strdup_printf("%s --array=0-%zu%s %s", sbatch, count - 1, throttle, word);
    return run(line, said);
}

bool slurm_wants_fewer(const char *said)
{
    return strstr(said, "Invalid job array specification") || strstr(said, "MaxSubmit") ||
           strstr(said, "job submit limit");
}

SlurmQueue *slurm_queue(uid_t user, GError **error)
{
    /* Variables such as SQUEUE_PARTITION would hide some jobs. */
    g_autofree char *line = g_strdup_printf(
        "unset SQUEUE_ACCOUNT SQUEUE_LICENSES SQUEUE_NAMES SQUEUE_PARTITION SQUEUE_QOS; "
        "squeue --noheader --array --all --states=all --user=%u --format='%%K %%T %%o'",
        user);
    g_autofree char *said = NULL;
    if (!run(line, &said)) {
        error_fail(error, "squeue failed: %.*s", (int)strcspn(said, "\n"), said);
        return NULL;
    }
    SlurmQueue *queue = g_new(SlurmQueue, 1);
    queue->states = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) lines = g_strsplit(said, "\n", -1);
    for (char **row = lines; *row; row++) {
        g_auto(GStrv) fields = g_strsplit(g_strstrip(*row), " ", 3);
        if (g_strv_length(fields) < 3)
            continue;
        g_autofree char *script = g_path_get_basename(fields[2]);
        g_hash_table_insert(queue->states, g_strconcat(script, " ", fields[0], NULL),
                            (char *)g_intern_string(fields[1]));
        /* Tasks that are listed as a range stand for any that is not listed. */
        bool is_range = fields[0][strspn(fields[0], G_CSET_DIGITS)] != '\0';
        if (is_range || !slurm_lists(queue, script))
            g_hash_table_insert(queue->states, g_strdup(script),
                                is_range ? (char *)g_intern_string(fields[1]) : NULL);
    }
    return queue;
}

void slurm_queue_free(SlurmQueue *queue)
{
    if (!queue)
        return;
    g_hash_table_unref(queue->states);
    g_free(queue);
}

bool slurm_lists(const SlurmQueue *queue, const char *script)
{
    return g_hash_table_contains(queue->states, script);
}

const char *slurm_state(const SlurmQueue *queue, const char *script, size_t task)
{
    g_autofree char *key = g_strdup_printf("%s %zu", script, task);
    const char *state = g_hash_table_lookup(queue->states, key);
    return state ? state : g_hash_table_lookup(queue->states, script);
}

bool slurm_state_is_final(const char *state)
{
    return g_strv_contains((const char *const[]){"COMPLETED", "CANCELLED", "FAILED", "TIMEOUT",
                                                 "OUT_OF_MEMORY", "NODE_FAIL", "PREEMPTED",
                                                 "BOOT_FAIL", "DEADLINE", "REVOKED", NULL},
                           state);
}
