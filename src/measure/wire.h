/* The messages between the coordinator and a worker.
 *
 * Each is one marked line of percent-encoded fields, so it passes through any launcher, and
 * whatever else a launcher prints is told apart from it. */
#pragma once

#include "measure/backend.h"

typedef enum {
    /* To a worker. */
    MESSAGE_OPEN,   /* version, the space's text, file and folder, BackendOptions */
    MESSAGE_JOB,    /* id, urgent, seconds left in which to start, the point */
    MESSAGE_STORED, /* id: that result is safe */
    /* From a worker. */
    MESSAGE_READY,   /* jobs, BackendInfo */
    MESSAGE_REFUSED, /* an ErrorCode, why it cannot measure */
    MESSAGE_RESULT,  /* id, seconds, Outcome */
    MESSAGE_LATE,    /* id: not started in time */
    MESSAGE_ALIVE,
    MESSAGE_WILL /* as a result, which stands if the worker crashes before it sends another */
} MessageKind;

/* A worker that has jobs says something at least this often. */
#define ALIVE_INTERVAL (5 * G_TIME_SPAN_SECOND)

/* Append a message to OUT: begin, the fields, end. */
void wire_begin(GString *out, MessageKind kind);
void wire_text(GString *out, const char *text); /* may be NULL */
void wire_number(GString *out, double number);
void wire_point(GString *out, const Value *point, size_t width);
void wire_space(GString *out, const Space *space); /* with this program's version */
void wire_options(GString *out, const BackendOptions *options);
void wire_info(GString *out, const BackendInfo *info);
void wire_outcome(GString *out, const Outcome *outcome);
void wire_end(GString *out);

typedef struct {
    MessageKind kind;
    char **fields;
    char **next;
} Message;

void message_free(Message *message);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Message, message_free)

/* Take the fields in the order in which they were written. Texts belong to the message, except for
 * those in INFO. */
const char *message_text(Message *message);
double message_number(Message *message);
Value *message_point(Message *message, size_t width);
Space *message_space(Message *message, GError **error);
void message_options(Message *message, BackendOptions *options);
void message_info(Message *message, BackendInfo *info);
Outcome *message_outcome(Message *message);

/* Bytes on their way to becoming messages. Start it zeroed. */
typedef struct {
    GString *bytes;
    size_t taken;
    bool damaged; /* a message was cut short */
} Inbox;

void inbox_clear(Inbox *inbox);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inbox, inbox_clear)

/* Read from FD once; false at its end. */
bool inbox_read(Inbox *inbox, int fd);

/* The next whole message, or NULL. Other lines are passed on to standard error. */
Message *inbox_next(Inbox *inbox);
