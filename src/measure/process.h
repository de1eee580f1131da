/* Running a shell script so that nothing it starts outlives it, its time limit or this process. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum { SIGNAL_BASE = 128 }; /* a shell adds it to the signal that ended a command */

/* A file that a script may append to, beside its output. */
#define PROCESS_REPORT "/dev/fd/18"

typedef struct {
    const char *script;
    const char *folder;
    char **environment;
    double timeout; /* seconds */
    GString *tail;  /* gains standard output and error, of which only the end is kept */
    bool echo;      /* also copy both to our standard error */
    void (*on_output)(void *data, const char *bytes, size_t count); /* standard output, or NULL */
    void *data;
    GString *errors; /* as the tail, for standard error alone; or NULL */
    GString *report; /* gains the start of PROCESS_REPORT at the script's end; or NULL */
} Process;

typedef struct {
    bool timed_out;
    int signal; /* that killed it, or 0 */
    int status; /* its exit status, if neither */
} Ending;

/* Fails only if the script cannot be started. Thread-safe. */
bool process_run(const Process *process, Ending *ending, GError **error);

/* The same in parts, for a script that is given input. PROCESS is borrowed until child_finish(). */
typedef struct Child Child;
Child *child_start(const Process *process, bool with_input, GError **error);

/* Take its output until DONE holds, it exits or DEADLINE passes, in g_get_monotonic_time().
 * Returns false for the last. DONE, which may be NULL, is given the process's data. */
bool child_follow(Child *child, bool (*done)(void *data), int64_t deadline);
bool child_has_exited(const Child *child);

/* Take the output that is waiting. */
void child_drain(Child *child);

/* Write TEXT to its input, as far as it takes that by DEADLINE. */
void child_send(Child *child, const char *text, int64_t deadline);
void child_close_input(Child *child);

/* Whether it has read all that was sent. */
bool child_has_read(const Child *child);

/* Whether the program that writes its output is blocked in reading its input. That cannot be seen
 * of one that polls, or that runs elsewhere. */
bool child_awaits_input(Child *child);

/* End whatever is left of it, and free it. Unless it has exited, it has timed out. */
Ending child_finish(Child *child);

static inline bool ending_is_success(Ending ending)
{
    return !ending.timed_out && !ending.signal && !ending.status;
}

/* The ending that a status from waitpid() stands for. */
Ending ending_from_wait(int status);

/* "exit status 3" or "killed by signal 11 (Segmentation fault)". Free with g_free(). */
char *ending_describe(Ending ending);

/* Add BYTES to TAIL, and keep between KEPT and twice as many of its last bytes. */
void tail_append(GString *tail, const char *bytes, size_t count, size_t kept);

/* Kill every script, for a process that is about to end: process_run() never returns again. */
void process_kill_all(void);
