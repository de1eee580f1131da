#include "formats/verdicts.h"

#include "base/metric.h"

typedef enum {
    SAYS_SUCCESS, /* true or 1 is a success */
    SAYS_FAILURE, /* true or 1 is a failure */
    SAYS_CODE,    /* 0 is a success, and any other whole number a failure */
    SAYS_STATUS,  /* words; or codes, unless they are only 0 and 1 */
    SAYS_WORDS,   /* never numbers */
    SAYS_MESSAGE  /* any text is a failure */
} Reading;

struct VerdictColumn {
    const char *name;
    Reading reading;
    RunStatus failure;
    bool strict; /* a word that is not understood, among some that are, is an error */
};

static const VerdictColumn kinds[] = {
    {"(is )?(valid|validity|feasible)", SAYS_SUCCESS, RUN_INVALID, true},
    {"(is )?(ok|success|successful|succeeded|completed?)", SAYS_SUCCESS, RUN_CRASHED, true},
    {"(is )?(correct|correctness|passed|verified|validated|verification|validation)", SAYS_SUCCESS,
     RUN_WRONG_RESULT, true},
    {"(is )?(invalid|infeasible|skipped)", SAYS_FAILURE, RUN_INVALID, true},
    {"(is |has )?(failed|failure|crashed|error occurred|oom)", SAYS_FAILURE, RUN_CRASHED, true},
    {"(is )?pruned", SAYS_FAILURE, RUN_NO_RESULT, true},
    {"timed ?out", SAYS_FAILURE, RUN_TIMEOUT, true},
    {"(exit|return|ret|error) ?(code|status|val|value)|rc", SAYS_CODE, RUN_CRASHED, true},
    {"((run|trial|job|test) )?status", SAYS_STATUS, RUN_CRASHED, true},
    {"((run|trial|job) )?state|outcome|invalidity", SAYS_WORDS, RUN_CRASHED, true},
    {"result|pass|pass per fail|check|verify", SAYS_WORDS, RUN_WRONG_RESULT, false},
    {"err(or)?( message| msg)?|exception|failure reason", SAYS_MESSAGE, RUN_CRASHED, false},
};

enum { VERDICT_FAILED = RUN_STATUS_COUNT }; /* in the way that the column names */

static const struct {
    int verdict;
    const char *words;
} vocabulary[] = {
    {RUN_OK, "|ok|okay|success|successful|succeeded|complete|completed|done|finished|pass|passed|"
             "valid|correct|good|no error|terminated|converged|"},
    {RUN_INVALID, "|invalid|infeasible|skipped|skip|unsupported|not supported|constraints|"
                  "invalid config|device limits exceeded|"},
    {RUN_BUILD_FAILED, "|build failed|build error|compile|compile error|compile failed|"
                       "compilation failed|compilation error|compilation failed config|"},
    {RUN_CRASHED, "|crashed|crash|segfault|killed|oom|out of memory|memout|runtime|runtime error|"
                  "runtime failed config|computation failed|launch failed|node fail|"},
    {RUN_TIMEOUT, "|timeout|time out|timed out|timedout|deadline|hang|"},
    {RUN_WRONG_RESULT, "|wrong result|wrong|incorrect|mismatch|correctness|validation failed|"
                       "verification failed|"},
    {RUN_NO_RESULT, "|no result|pruned|cancelled|canceled|aborted|abandoned|stopped|early stopped|"
                    "preempted|interrupted|incomplete|diverged|"},
    {VERDICT_FAILED, "|fail|failed|failure|error|errored|exception|bad|not ok|"},
    {VERDICT_UNFINISHED, "|running|waiting|pending|queued|"},
    {VERDICT_NONE, "||none|null|nan|na|n per a|"},
};

static int verdict_of_word(const char *text)
{
    g_autofree char *words = name_words(text);
    g_autofree char *barred = g_strconcat("|", words, "|", NULL);
    if (!*words && !g_str_is_ascii(text))
        return VERDICT_UNKNOWN; /* such as a tick or a cross */
    for (size_t i = 0; i < G_N_ELEMENTS(vocabulary); i++)
        if (strstr(vocabulary[i].words, barred))
            return vocabulary[i].verdict;
    /* "CANCELLED by 1042", "kernel launch error", "out of resources" */
    if (g_str_has_prefix(words, "not ") || g_str_has_prefix(words, "out of "))
        return VERDICT_FAILED;
    g_auto(GStrv) each = g_strsplit(words, " ", -1);
    for (size_t i = 0; each[1] && each[i] && !g_str_equal(each[0], "no"); i++) {
        int verdict = verdict_of_word(each[i]);
        if (verdict > RUN_OK)
            return verdict;
    }
    return VERDICT_UNKNOWN;
}

static int verdict_of_number(const VerdictColumn *kind, double number)
{
    bool is_flag = number == 0 || number == 1;
    if (kind->reading <= SAYS_FAILURE && is_flag)
        return (number == 1) == (kind->reading == SAYS_SUCCESS) ? RUN_OK : (int)kind->failure;
    if ((kind->reading == SAYS_CODE || kind->reading == SAYS_STATUS) && number == floor(number))
        return number == 0 ? RUN_OK : (int)kind->failure;
    return VERDICT_UNKNOWN;
}

static int truth_of(Value cell)
{
    return cell_matches(cell, "^[yt]$") ? 1 : cell_matches(cell, "^[nf]$") ? 0 : value_truth(cell);
}

int verdict_of(const VerdictColumn *kind, Value cell)
{
    if (!value_is_text(cell))
        return isnan(cell) ? VERDICT_NONE : verdict_of_number(kind, cell);
    int truth = truth_of(cell);
    if (truth >= 0 && kind->reading != SAYS_CODE && kind->reading != SAYS_WORDS) {
        bool of_failure = kind->reading == SAYS_FAILURE || kind->reading == SAYS_MESSAGE;
        return truth == of_failure ? (int)kind->failure : RUN_OK;
    }
    if (kind->reading == SAYS_CODE && cell_matches(cell, "^\\d+:\\d+$")) /* Slurm's code:signal */
        return cell_matches(cell, "^0:0$") ? RUN_OK : RUN_CRASHED;
    int verdict = verdict_of_word(VALUE_STR(cell));
    bool failed =
        verdict == VERDICT_FAILED || (verdict == VERDICT_UNKNOWN && kind->reading == SAYS_MESSAGE);
    return failed ? (int)kind->failure : verdict;
}

static bool refuse_word(const Table *table, size_t row, int column, GError **error)
{
    const char *names[RUN_STATUS_COUNT + 1] = {NULL};
    for (int i = 0; i < RUN_STATUS_COUNT; i++)
        names[i] = run_status_name(i);
    Value cell = table_cell(table, row, column);
    g_autofree char *hint = suggestion(VALUE_STR(cell), names);
    return table_fail(table, row, error,
                      "the column '%s' says how a run ended, which cannot be '%.100s'%s",
                      table->names[column], VALUE_STR(cell), hint);
}

/* Whether the numbers among the distinct CELLS could mean either of two things. */
static bool is_doubtful_code(const Points *cells)
{
    bool zero = false, one = false, other = false;
    for (size_t i = 0; i < cells->count; i++) {
        zero |= cells->values[i] == 0;
        one |= cells->values[i] == 1;
        other |= !isnan(cells->values[i]) && cells->values[i] != 0 && cells->values[i] != 1;
    }
    return (one || other) && !(zero && other);
}

bool verdict_column(const Table *table, int column, const VerdictColumn **kind, GError **error)
{
    const VerdictColumn *named = *kind = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds) && !named; i++)
        named = table_column_is(table, column, kinds[i].name) ? &kinds[i] : NULL;
    if (!named)
        return true;
    g_autoptr(Points) seen = points_new(1);
    size_t understood = 0;
    ssize_t odd = -1;
    for (size_t row = 0; row < table->cells->count; row++) {
        Value cell = table_cell(table, row, column);
        if (cell_is_empty(cell) || !points_add(seen, &cell))
            continue;
        int verdict = verdict_of(named, cell);
        if (verdict == VERDICT_UNKNOWN && !value_is_text(cell) && named->reading != SAYS_STATUS)
            return true; /* a metric, such as an error of 0.02 */
        odd = odd < 0 && verdict == VERDICT_UNKNOWN ? (ssize_t)row : odd;
        understood += verdict != VERDICT_UNKNOWN && verdict != VERDICT_NONE;
    }
    if (named->reading == SAYS_STATUS && is_doubtful_code(seen))
        return error_fail(error,
                          "%s: cannot tell which number in the column '%s' is a success; name it "
                          "'exit_code' if 0 is, or 'valid' if 1 is",
                          table->path, table->names[column]);
    if (odd >= 0 && (named->reading == SAYS_STATUS || (named->strict && understood)))
        return refuse_word(table, (size_t)odd, column, error);
    *kind = odd < 0 ? named : NULL;
    return true;
}
