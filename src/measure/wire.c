#include "measure/wire.h"

#include "config.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* Percent-encoding leaves none of these in a field. END is followed by the number of bytes from the
 * mark up to it, which shows whether other output has got into the line. */
#define MARK "@gpudse@"
#define NO_TEXT "!"
#define END ";gpudse;"

enum { READ_SIZE = 1 << 16, LOG_SENT = 1 << 13, OUTPUT_SENT = 1 << 18, LONGEST_LINE = 1 << 28 };

void wire_begin(GString *out, MessageKind kind)
{
    g_string_append(out, MARK);
    wire_number(out, kind);
}

void wire_text(GString *out, const char *text)
{
    if (text)
        g_string_append_uri_escaped(out, text, NULL, false);
    g_string_append(out, text ? " " : NO_TEXT " ");
}

void wire_number(GString *out, double number)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    wire_text(out, g_ascii_dtostr(digits, sizeof digits, number));
}

void wire_end(GString *out)
{
    const char *mark = g_strrstr_len(out->str, (gssize)out->len, MARK);
    g_string_append_printf(out, END "%td\n", out->str + out->len - mark);
}

void message_free(Message *message)
{
    if (!message)
        return;
    g_strfreev(message->fields);
    g_free(message);
}

const char *message_text(Message *message)
{
    if (!*message->next)
        return NULL;
    char **field = message->next++;
    if (g_str_equal(*field, NO_TEXT))
        return NULL;
    char *text = g_uri_unescape_string(*field, NULL);
    if (text) {
        g_free(*field);
        *field = text;
    }
    return text;
}

static const char *text_or_empty(Message *message)
{
    const char *text = message_text(message);
    return text ? text : "";
}

double message_number(Message *message)
{
    return g_ascii_strtod(text_or_empty(message), NULL);
}

void wire_point(GString *out, const Value *point, size_t width)
{
    for (size_t i = 0; i < width; i++) {
        wire_number(out, value_is_text(point[i]));
        wire_text(out, VALUE_STR(point[i]));
    }
}

Value *message_point(Message *message, size_t width)
{
    Value *point = g_new(Value, width);
    for (size_t i = 0; i < width; i++)
        point[i] = message_number(message) ? value_from_text(text_or_empty(message))
                                           : message_number(message);
    return point;
}

void wire_space(GString *out, const Space *space)
{
    wire_text(out, PACKAGE_VERSION);
    wire_text(out, space->text);
    wire_text(out, space->file);
    wire_text(out, space->folder);
}

Space *message_space(Message *message, GError **error)
{
    const char *version = message_text(message);
    const char *text = message_text(message);
    const char *file = message_text(message);
    const char *folder = message_text(message);
    if (message->kind == MESSAGE_OPEN && folder && g_strcmp0(version, PACKAGE_VERSION) == 0)
        return space_parse(text, file, folder, NULL, error);
    error_fail(error, "%s has " PACKAGE_STRING ", unlike the coordinator", g_get_host_name());
    return NULL;
}

void wire_options(GString *out, const BackendOptions *options)
{
    g_autofree char *seed = g_strdup_printf("%" G_GUINT64_FORMAT, options->seed);
    wire_text(out, options->device);
    wire_text(out, options->counters);
    wire_text(out, seed);
    wire_number(out, options->jobs);
    wire_number(out, options->verbose);
    wire_number(out, options->setbacks);
}

void message_options(Message *message, BackendOptions *options)
{
    options->device = message_text(message);
    options->counters = message_text(message);
    options->seed = g_ascii_strtoull(text_or_empty(message), NULL, 10);
    options->jobs = (int)message_number(message);
    options->verbose = message_number(message);
    options->setbacks = (int)message_number(message);
}

void wire_info(GString *out, const BackendInfo *info)
{
    wire_text(out, info->device);
    wire_text(out, info->driver);
    wire_text(out, info->fingerprint);
    wire_text(out, info->files);
    wire_number(out, info->parallel);
    wire_number(out, info->deterministic);
    wire_number(out, info->no_build);
}

void message_info(Message *message, BackendInfo *info)
{
    info->device = g_strdup(text_or_empty(message));
    info->driver = g_strdup(message_text(message));
    info->fingerprint = g_strdup(text_or_empty(message));
    info->files = g_strdup(text_or_empty(message));
    info->parallel = (int)message_number(message);
    info->deterministic = message_number(message);
    info->no_build = message_number(message);
}

static void wire_tail(GString *out, const GString *text, size_t most)
{
    wire_text(out, text->str + text->len - MIN(text->len, most));
}

void wire_outcome(GString *out, const Outcome *outcome)
{
    wire_text(out, run_status_name(outcome->status));
    wire_number(out, outcome->lost);
    wire_number(out, outcome->restart);
    wire_number(out, outcome->no_room);
    wire_text(out, outcome->note->str);
    wire_text(out, outcome->files->str);
    wire_tail(out, outcome->log, LOG_SENT);
    wire_tail(out, outcome->output, outcome->status == RUN_OK ? OUTPUT_SENT : LOG_SENT);
    for (size_t i = 0; i < outcome->names->len; i++) {
        wire_text(out, outcome->names->pdata[i]);
        wire_number(out, g_array_index(outcome->metrics, double, i));
    }
}

Outcome *message_outcome(Message *message)
{
    Outcome *outcome = outcome_new();
    int status = run_status_parse(text_or_empty(message));
    outcome->status = MAX(status, RUN_OK);
    outcome->lost = message_number(message) || status < 0;
    outcome->restart = message_number(message);
    outcome->no_room = message_number(message);
    g_string_assign(outcome->note, text_or_empty(message));
    g_string_assign(outcome->files, text_or_empty(message));
    g_string_assign(outcome->log, text_or_empty(message));
    g_string_assign(outcome->output, text_or_empty(message));
    for (const char *name; (name = message_text(message));)
        outcome_add_metric(outcome, name, message_number(message));
    return outcome;
}

void inbox_clear(Inbox *inbox)
{
    if (inbox->bytes)
        g_string_free(inbox->bytes, true);
    *inbox = (Inbox){0};
}

bool inbox_read(Inbox *inbox, int fd)
{
    if (!inbox->bytes)
        inbox->bytes = g_string_new(NULL);
    g_string_erase(inbox->bytes, 0, (gssize)inbox->taken);
    inbox->taken = 0;
    char buffer[READ_SIZE];
    ssize_t count = read(fd, buffer, sizeof buffer);
    if (count > 0)
        g_string_append_len(inbox->bytes, buffer, count);
    inbox->damaged |= inbox->bytes->len > LONGEST_LINE;
    return count > 0 || (count < 0 && errno == EINTR);
}

/* The message that starts at MARK, or NULL if it is not whole. */
static Message *parse(char *mark)
{
    char *end = strstr(mark, END);
    if (!end || g_ascii_strtoll(end + strlen(END), NULL, 10) != end - mark)
        return NULL;
    end[-1] = '\0';
    Message *message = g_new(Message, 1);
    message->next = message->fields = g_strsplit(mark + strlen(MARK), " ", -1);
    message->kind = (MessageKind)message_number(message);
    return message;
}

Message *inbox_next(Inbox *inbox)
{
    while (inbox->bytes) {
        char *line = inbox->bytes->str + inbox->taken;
        char *end = memchr(line, '\n', inbox->bytes->len - inbox->taken);
        if (!end)
            break;
        *end = '\0';
        inbox->taken += end + 1 - line;
        char *mark = memmem(line, end - line, MARK, strlen(MARK));
        Message *message = mark ? parse(mark) : NULL;
        if (message)
            return message;
        if (mark || memmem(line, end - line, END, strlen(END)))
            inbox->damaged = true;
        else if (*g_strchomp(line))
            fprintf(stderr, "%s\n", line);
    }
    return NULL;
}
