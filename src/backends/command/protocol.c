#include "backends/command/protocol.h"

#include "base/output.h"
#include "formats/json.h"

#include <math.h>

enum { MOST_METRICS = 256 };

char *protocol_request(const Space *space, const Value *variables)
{
    char *text = NULL;
    size_t length = 0;
    Json json = {.stream = open_memstream(&text, &length)};
    json_begin_object(&json, NULL);
    for (size_t i = 0; i < space->n_variables; i++) {
        const Points *levels = i < space->n_parameters ? space->parameters[i].levels : NULL;
        json_level(&json, space->names[i], variables[i], levels ? levels->values : NULL,
                   levels ? levels->count : 0);
    }
    json_end_object(&json);
    fclose(json.stream);
    char *line = g_strconcat(g_strdelimit(g_strchomp(text), "\n", ' '), "\n", NULL);
    free(text);
    return line;
}

static int parse_status(const char *text)
{
    g_autofree char *word = g_ascii_strdown(text, -1);
    if (g_str_equal(word, "success"))
        return RUN_OK;
    return g_str_equal(word, "error") || g_str_has_prefix(word, "fail") ? RUN_CRASHED
                                                                        : run_status_parse(word);
}

Outcome *protocol_answer(const Space *space, const char *line)
{
    g_autoptr(Outcome) answer = outcome_new();
    g_autofree char *status = NULL;
    bool has_metric = false;
    g_auto(JsonCursor) cursor = cursor_new(line);
    for (cursor_enter(&cursor, '{'); cursor_member(&cursor);) {
        g_autofree char *key = g_strdup(cursor.key->str);
        char first = cursor_peek(&cursor);
        bool needed = g_strv_contains((const char *const *)space->metrics, key);
        bool is_note =
            g_strv_contains((const char *const[]){"note", "error", "message", NULL}, key);
        bool is_number = first == '-' || g_ascii_isdigit(first);
        has_metric |= needed;
        if (g_str_equal(key, "status") && first != 'n') {
            g_free(status);
            status = g_strdup(VALUE_STR(cursor_value(&cursor)));
        } else if (is_note && first == '"') {
            outcome_fail(answer, RUN_OK, "%s", VALUE_STR(cursor_value(&cursor)));
        } else if (is_number && space_find(space, key) < 0 && *key &&
                   (needed || answer->names->len < MOST_METRICS)) {
            double value = cursor_value(&cursor);
            outcome_add_metric(answer, key, isfinite(value) ? value : NAN);
        } else {
            cursor_skip(&cursor);
        }
    }
    int named = status ? parse_status(status) : -1;
    if (!has_metric && (named < 0 || cursor.fault))
        return NULL;
    if (cursor.fault)
        outcome_fail(answer, RUN_NO_RESULT, "the answer is not JSON: expected %s", cursor.fault);
    else if (status && named < 0)
        outcome_fail(answer, RUN_NO_RESULT, "the answer has the unknown status '%.40s'", status);
    else if (status)
        answer->status = named;
    return g_steal_pointer(&answer);
}
