#include "measure/process.h"

#include "measure/guardian.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    REPORT_FD = 18, /* above the descriptors that scripts use */
    TAIL_KEPT = 1 << 13,
    READ_SIZE = 1 << 16,
    EXIT_CHECK_MS = 20
};

/* Time for a launcher such as mpirun to pass SIGTERM on to processes that we cannot reach. */
#define TERM_GRACE (G_TIME_SPAN_SECOND / 2)
/* Time for a filter left in the background, such as tee, to write what it has. */
#define OUTPUT_GRACE (G_TIME_SPAN_SECOND / 5)

enum { OUT, ERR, IN, PIPES };
enum { READ_END, WRITE_END };

struct Child {
    const Process *process;
    pid_t pid; /* also of its process group and its session */
    int pipes[PIPES][2];
    int report;
    pid_t reader; /* of its input, once one has been seen */
};

static GMutex children_lock;
static GSList *children;

static void close_end(Child *child, int pipe, int end)
{
    if (child->pipes[pipe][end] >= 0)
        close(child->pipes[pipe][end]);
    child->pipes[pipe][end] = -1;
}

/* The processes in SESSION, as pid_t. */
static GArray *members_of(pid_t session)
{
    GArray *members = g_array_new(false, false, sizeof(pid_t));
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *name; processes && (name = g_dir_read_name(processes));) {
        pid_t pid = (pid_t)strtol(name, NULL, 10);
        if (pid > 0 && getsid(pid) == session)
            g_array_append_val(members, pid);
    }
    return members;
}

/* Tools such as timeout(1) leave the process group, but stay in the session. */
static void signal_session(pid_t session, int signal)
{
    kill(-session, signal);
    g_autoptr(GArray) members = members_of(session);
    for (size_t i = 0; i < members->len; i++)
        if (getpgid(g_array_index(members, pid_t, i)) != session)
            kill(g_array_index(members, pid_t, i), signal);
}

static int spawn(Child *child, bool with_input)
{
    const Process *process = child->process;
    for (int i = 0; i < (with_input ? PIPES : IN); i++)
        if (pipe2(child->pipes[i], O_CLOEXEC) != 0)
            return errno;
    if (process->report && (child->report = memfd_create("report", MFD_CLOEXEC)) < 0)
        return errno;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    if (with_input)
        posix_spawn_file_actions_adddup2(&files, child->pipes[IN][READ_END], STDIN_FILENO);
    else
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, child->pipes[OUT][WRITE_END], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, child->pipes[ERR][WRITE_END], STDERR_FILENO);
    if (process->report)
        posix_spawn_file_actions_adddup2(&files, child->report, REPORT_FD);
    posix_spawn_file_actions_addchdir_np(&files, process->folder);
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
    char *words[] = {"sh", "-c", "--", (char *)process->script, NULL};
    int code =
        posix_spawn(&child->pid, "/bin/sh", &files, &attributes, words, process->environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return code;
}

/* With the lock held. */
static void tell_guardian(void)
{
    g_autoptr(GString) sessions = g_string_new(NULL);
    for (GSList *item = children; item; item = item->next)
        g_string_append_printf(sessions, " %d", ((Child *)item->data)->pid);
    guardian_protect(sessions->str);
}

static void child_free(Child *child)
{
    for (int pipe = 0; pipe < PIPES; pipe++) {
        close_end(child, pipe, READ_END);
        close_end(child, pipe, WRITE_END);
    }
    if (child->report >= 0)
        close(child->report);
    g_free(child);
}

/* We keep the input's reading end as well, so that writing never raises SIGPIPE. */
Child *child_start(const Process *process, bool with_input, GError **error)
{
    Child *child = g_new(Child, 1);
    *child = (Child){process, .pipes = {{-1, -1}, {-1, -1}, {-1, -1}}, .report = -1};
    g_mutex_lock(&children_lock);
    if (!children) /* the watchdog starts first */
        tell_guardian();
    int code = spawn(child, with_input);
    if (code == 0) {
        children = g_slist_prepend(children, child);
        tell_guardian();
    }
    g_mutex_unlock(&children_lock);
    if (code != 0) {
        child_free(child);
        error_fail(error, "cannot start sh in %s: %s", process->folder, g_strerror(code));
        return NULL;
    }
    close_end(child, OUT, WRITE_END);
    close_end(child, ERR, WRITE_END);
    if (with_input)
        fcntl(child->pipes[IN][WRITE_END], F_SETFL, O_NONBLOCK);
    return child;
}

void tail_append(GString *tail, const char *bytes, size_t count, size_t kept)
{
    if (count > 2 * kept)
        g_string_truncate(tail, 0);
    for (size_t i = count - MIN(count, 2 * kept); i < count; i++)
        g_string_append_c(tail, bytes[i] ? bytes[i] : ' ');
    if (tail->len > 2 * kept)
        g_string_erase(tail, 0, (gssize)(tail->len - kept));
}

static void take_output(Child *child, int pipe)
{
    const Process *process = child->process;
    char bytes[READ_SIZE];
    ssize_t count = read(child->pipes[pipe][READ_END], bytes, sizeof bytes);
    if (count == 0)
        close_end(child, pipe, READ_END);
    if (count <= 0)
        return;
    if (process->echo)
        fwrite(bytes, 1, count, stderr);
    if (pipe == OUT && process->on_output)
        process->on_output(process->data, bytes, count);
    if (pipe == ERR && process->errors)
        tail_append(process->errors, bytes, count, TAIL_KEPT);
    tail_append(process->tail, bytes, count, TAIL_KEPT);
}

/* Wait up to MICROSECONDS for output, and take it. */
static void await_output(Child *child, int64_t microseconds)
{
    struct pollfd fds[] = {[OUT] = {child->pipes[OUT][READ_END], POLLIN, 0},
                           [ERR] = {child->pipes[ERR][READ_END], POLLIN, 0}};
    ppoll(fds, G_N_ELEMENTS(fds), &(struct timespec){.tv_nsec = 1000 * microseconds}, NULL);
    for (int pipe = ERR; pipe >= OUT; pipe--)
        if (fds[pipe].revents)
            take_output(child, pipe);
}

void child_drain(Child *child)
{
    await_output(child, 0); /* one read takes all that a pipe holds */
}

/* The child is not reaped, so its number cannot pass to another process group meanwhile. */
bool child_has_exited(const Child *child)
{
    siginfo_t info = {0};
    waitid(P_PID, child->pid, &info, WEXITED | WNOHANG | WNOWAIT);
    return info.si_pid != 0;
}

static bool output_is_closed(const Child *child)
{
    return child->pipes[OUT][READ_END] < 0 && child->pipes[ERR][READ_END] < 0;
}

bool child_follow(Child *child, bool (*done)(void *data), int64_t deadline)
{
    const int64_t longest = EXIT_CHECK_MS * G_TIME_SPAN_MILLISECOND;
    /* The exit usually comes within microseconds of the output's end. */
    for (int64_t pause = 20; !(done && done(child->process->data)) && !child_has_exited(child);) {
        int64_t left = deadline - g_get_monotonic_time();
        if (left <= 0)
            return false;
        bool closed = output_is_closed(child);
        await_output(child, MIN(left, closed ? pause : longest));
        pause = closed ? MIN(2 * pause, longest) : pause;
    }
    return true;
}

void child_send(Child *child, const char *text, int64_t deadline)
{
    while (*text && g_get_monotonic_time() < deadline) {
        ssize_t count = write(child->pipes[IN][WRITE_END], text, strlen(text));
        text += MAX(count, 0);
        if (*text && child_follow(child, NULL, g_get_monotonic_time() + G_TIME_SPAN_MILLISECOND))
            return;
    }
}

void child_close_input(Child *child)
{
    close_end(child, IN, WRITE_END);
}

bool child_has_read(const Child *child)
{
    int unread = 0;
    ioctl(child->pipes[IN][READ_END], FIONREAD, &unread);
    return unread == 0;
}

/* Whether the descriptor THEIRS of the process PID leads to the same pipe as OURS. */
static bool shares_pipe(pid_t pid, int theirs, int ours)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", pid, theirs);
    struct stat one, other;
    return stat(path, &one) == 0 && fstat(ours, &other) == 0 && one.st_ino == other.st_ino &&
           one.st_dev == other.st_dev;
}

static bool is_reading(const Child *child, pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/syscall", pid), *call = NULL;
    char *rest = NULL;
    return g_file_get_contents(path, &call, NULL, NULL) && strtol(call, &rest, 10) == SYS_read &&
           rest > call && shares_pipe(pid, (int)strtol(rest, NULL, 0), child->pipes[IN][READ_END]);
}

bool child_awaits_input(Child *child)
{
    if (!child_has_read(child))
        return false;
    if (child->reader && getsid(child->reader) == child->pid)
        return is_reading(child, child->reader);
    child->reader = 0;
    g_autoptr(GArray) members = members_of(child->pid);
    for (size_t i = 0; i < members->len && !child->reader; i++) {
        pid_t pid = g_array_index(members, pid_t, i);
        if (is_reading(child, pid) && shares_pipe(pid, STDOUT_FILENO, child->pipes[OUT][READ_END]))
            child->reader = pid;
    }
    return child->reader != 0;
}

static void read_report(const Child *child)
{
    char bytes[READ_SIZE];
    ssize_t count = child->report < 0 ? 0 : pread(child->report, bytes, sizeof bytes, 0);
    if (count > 0)
        g_string_append_len(child->process->report, bytes, count);
}

Ending child_finish(Child *child)
{
    bool in_time = child_has_exited(child);
    if (!in_time)
        signal_session(child->pid, SIGTERM);
    int64_t grace = g_get_monotonic_time() + (in_time ? OUTPUT_GRACE : TERM_GRACE);
    while (!output_is_closed(child) && g_get_monotonic_time() < grace)
        await_output(child, EXIT_CHECK_MS * G_TIME_SPAN_MILLISECOND);
    read_report(child);
    if (!output_is_closed(child) || !in_time)
        signal_session(child->pid, SIGKILL);
    else
        kill(-child->pid, SIGKILL);

    g_mutex_lock(&children_lock);
    children = g_slist_remove(children, child);
    tell_guardian();
    g_mutex_unlock(&children_lock);
    int status = 0;
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    child_free(child);
    return in_time ? ending_from_wait(status) : (Ending){.timed_out = true};
}

bool process_run(const Process *process, Ending *ending, GError **error)
{
    Child *child = child_start(process, false, error);
    if (!child)
        return false;
    child_follow(child, NULL,
                 g_get_monotonic_time() + (int64_t)(process->timeout * G_TIME_SPAN_SECOND));
    *ending = child_finish(child);
    return true;
}

Ending ending_from_wait(int status)
{
    return WIFSIGNALED(status) ? (Ending){.signal = WTERMSIG(status)}
                               : (Ending){.status = WEXITSTATUS(status)};
}

char *ending_describe(Ending ending)
{
    if (ending.signal)
        return g_strdup_printf("killed by signal %d (%s)", ending.signal,
                               g_strsignal(ending.signal));
    if (ending.status > SIGNAL_BASE && ending.status - SIGNAL_BASE < SIGRTMIN)
        return g_strdup_printf("exit status %d (%s)", ending.status,
                               g_strsignal(ending.status - SIGNAL_BASE));
    return g_strdup_printf("exit status %d", ending.status);
}

void process_kill_all(void)
{
    g_mutex_lock(&children_lock);
    for (GSList *item = children; item; item = item->next)
        signal_session(((Child *)item->data)->pid, SIGKILL);
}
