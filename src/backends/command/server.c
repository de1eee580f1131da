#include "backends/command/server.h"

#include "backends/command/protocol.h"
#include "backends/command/strict.h"
#include "measure/scratch.h"

#include <stdio.h>

enum { LONGEST_LINE = 1 << 20 };

/* In microseconds. */
#define FIRST_LOOK (20 * G_TIME_SPAN_MILLISECOND) /* at whether a silent program is idle */
#define LONGEST_LOOK (2 * G_TIME_SPAN_SECOND)
#define SETTLING (100 * G_TIME_SPAN_MILLISECOND) /* for one never seen idle to become so */
#define PARTING (2 * G_TIME_SPAN_SECOND)

struct Server {
    const Space *space;
    char *key, *folder, *script;
    Process process;
    Child *child; /* NULL once it has ended */
    size_t requests;
    bool shows_idle; /* it has been seen waiting for a request */
    bool hung_up;    /* its input is closed */
    GString *line;
    Outcome *answer; /* the last one to the present request */
    Outcome *buried; /* one that had other output before it on its line */
};

struct Servers {
    const Space *space;
    const CommandSection *section;
    const Process *common;
    GAsyncQueue *idle;
};

static void take_line(Server *server)
{
    const char *line = server->line->str + strspn(server->line->str, " \t");
    const char *object = strchr(line, '{');
    /* What it says before it has read the request cannot be about that. */
    Outcome *answer = object && (!server->child || child_has_read(server->child))
                          ? protocol_answer(server->space, object)
                          : NULL;
    Outcome **place = object == line ? &server->answer : &server->buried;
    if (answer) {
        outcome_free(*place);
        *place = answer;
    }
    g_string_truncate(server->line, 0);
}

static void take_output(void *data, const char *bytes, size_t count)
{
    Server *server = data;
    for (size_t i = 0; i < count; i++)
        if (bytes[i] == '\n' || bytes[i] == '\r')
            take_line(server);
        else if (server->line->len < LONGEST_LINE)
            g_string_append_c(server->line, bytes[i] ? bytes[i] : ' ');
}

static bool has_answered(void *data)
{
    return ((const Server *)data)->answer != NULL;
}

static void server_free(Server *server)
{
    if (server->child) {
        child_close_input(server->child);
        child_follow(server->child, NULL, g_get_monotonic_time() + PARTING);
        child_finish(g_steal_pointer(&server->child));
    }
    if (server->folder)
        folder_remove(server->folder);
    outcome_free(server->answer);
    outcome_free(server->buried);
    g_string_free(server->line, true);
    g_string_free(server->process.tail, true);
    g_string_free(server->process.report, true);
    g_free(server->key);
    g_free(server->folder);
    g_free(server->script);
    g_free(server);
}

static Server *server_start(const Servers *servers, const FilledStep *serve, const char *built,
                            const char *key, GError **error)
{
    Server *server = g_new(Server, 1);
    *server = (Server){.space = servers->space,
                       .key = g_strdup(key),
                       .folder = scratch_folder("serve", error),
                       .script = strict_rewrite(serve->script),
                       .process = *servers->common,
                       .line = g_string_new(NULL)};
    Process *process = &server->process;
    process->folder = server->folder;
    process->tail = g_string_new(NULL);
    process->report = g_string_new(NULL);
    process->on_output = take_output;
    process->data = server;
    if (server->folder && (!built || folder_copy(built, server->folder, error)) &&
        step_prepare(serve, process, "serve", error)) {
        process->script = server->script;
        server->child = child_start(process, true, error);
    }
    if (server->child)
        return server;
    server_free(server);
    return NULL;
}

/* A program that is idle and has not answered never will, unless the answer is in its buffer.
 * Closing its input brings that out. */
static void await_answer(Server *server, int64_t deadline)
{
    bool was_idle = false;
    for (int64_t pause = FIRST_LOOK; g_get_monotonic_time() < deadline;
         pause = MIN(2 * pause, LONGEST_LOOK)) {
        if (child_follow(server->child, has_answered,
                         MIN(g_get_monotonic_time() + pause, deadline)))
            return;
        bool idle = !server->hung_up && child_awaits_input(server->child);
        if (idle && was_idle && !(server->answer = g_steal_pointer(&server->buried))) {
            child_close_input(server->child);
            server->hung_up = true;
        }
        was_idle = idle;
    }
}

/* The point is over when the program waits for the next, or ends. Until then it may still crash, or
 * answer again. Returns false if it passes DEADLINE first. */
static bool await_rest(Server *server, int64_t deadline)
{
    bool is_sure = server->shows_idle || server->hung_up;
    if (!is_sure && (server->requests & (server->requests - 1))) /* look ever more rarely */
        return true;
    int64_t limit = is_sure ? deadline : MIN(deadline, g_get_monotonic_time() + SETTLING);
    for (int64_t pause = 20; g_get_monotonic_time() < limit; pause = MIN(2 * pause, FIRST_LOOK)) {
        if (!server->hung_up && child_awaits_input(server->child)) {
            server->shows_idle = true;
            child_drain(server->child);
            return true;
        }
        if (child_follow(server->child, NULL, g_get_monotonic_time() + pause))
            return true;
    }
    return !is_sure;
}

static void take_answer(Server *server, Outcome *sample)
{
    const Outcome *answer = server->answer ? server->answer : server->buried;
    if (!answer) {
        g_autofree char *last = output_telling_line(server->process.tail->str);
        outcome_fail(sample, RUN_NO_RESULT, "serve: no line of JSON with '%s' or a status%s",
                     server->space->metrics[0], last);
        return;
    }
    outcome_fail(sample, answer->status, "%s", answer->note->str);
    for (size_t i = 0; answer->status == RUN_OK && i < answer->names->len; i++)
        outcome_add_metric(sample, answer->names->pdata[i],
                           g_array_index(answer->metrics, double, i));
    if (server->hung_up && !sample->note->len)
        g_string_assign(sample->note, "restarted for each point: flush the output after an answer");
}

/* Returns false if the program had ended before it could read the request. */
static bool exchange(const Servers *servers, Server *server, const FilledStep *serve,
                     const char *request, Outcome *sample)
{
    Process *process = &server->process;
    if (server->requests++) {
        child_drain(server->child);
        g_string_truncate(process->tail, 0);
    }
    g_clear_pointer(&server->answer, outcome_free);
    g_clear_pointer(&server->buried, outcome_free);
    if (process->echo)
        fprintf(stderr, "< %s", request);
    int64_t deadline =
        g_get_monotonic_time() + (int64_t)(serve->step->timeout * G_TIME_SPAN_SECOND);
    child_send(server->child, request, deadline);
    await_answer(server, deadline);
    bool goes_on =
        server->answer && await_rest(server, deadline) && !child_has_exited(server->child);
    if (!goes_on) {
        bool was_read = child_has_read(server->child);
        Ending ending = child_finish(g_steal_pointer(&server->child));
        take_line(server);
        if (!was_read && !ending.timed_out && server->requests > 1)
            return false;
        g_autofree char *culprit =
            strict_judge(serve->script, process->report->str, process->tail->str, &ending);
        /* Many programs take the end of their input for an error. */
        if (!server->hung_up || ending.timed_out)
            step_judge(serve, process, ending, culprit, "serve", servers->section->statuses,
                       RUN_CRASHED, sample);
    }
    if (sample->status == RUN_OK)
        take_answer(server, sample);
    g_string_assign(sample->output, process->tail->str);
    /* After a fault, a CUDA context fails whatever it is given. */
    server->hung_up |= sample->status == RUN_CRASHED || sample->status == RUN_TIMEOUT;
    return true;
}

Server *servers_measure(Servers *servers, const FilledStep *serve, const char *built,
                        const Value *variables, Outcome *sample)
{
    g_autofree char *script_key = step_key(serve), *key = g_strconcat(script_key, built, NULL);
    g_autofree char *request = protocol_request(servers->space, variables);
    Server *server = g_async_queue_try_pop(servers->idle);
    if (server && g_str_equal(server->key, key) &&
        exchange(servers, server, serve, request, sample))
        return server;
    if (server)
        server_free(server);
    GError *cause = NULL;
    if ((server = server_start(servers, serve, built, key, &cause)))
        exchange(servers, server, serve, request, sample);
    else
        outcome_lose(sample, cause);
    return server;
}

void servers_release(Servers *servers, Server *server)
{
    if (server->child && !server->hung_up)
        g_async_queue_push(servers->idle, server);
    else
        server_free(server);
}

const char *server_folder(const Server *server)
{
    return server->folder;
}

Servers *servers_new(const Space *space, const CommandSection *section, const Process *common)
{
    Servers *servers = g_new(Servers, 1);
    *servers = (Servers){space, section, common, g_async_queue_new()};
    return servers;
}

void servers_free(Servers *servers)
{
    if (!servers)
        return;
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)server_free);
    for (Server *server; (server = g_async_queue_try_pop(servers->idle));) {
        child_close_input(server->child); /* so that they end side by side */
        g_ptr_array_add(all, server);
    }
    g_async_queue_unref(servers->idle);
    g_free(servers);
}
