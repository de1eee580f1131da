#include "log.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* The log is written at exit, and whenever the time since the first call has doubled: so a job that
 * is killed leaves at least half of its story, and a day costs only 17 writes. */
enum { FIRST_WRITE_SECONDS = 1 };

static const char header[] = "operation,precision,m,n,k,calls,products,flops\n";

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static SmmTally *tallies;
static int file = -1;
static pid_t owner; /* a forked child has a copy of the counts, and must not write it */
static long long start;
static atomic_llong next_write;

static long long milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

/* The products matter more than their log, so they go on. */
static void give_up(const char *why)
{
    fprintf(stderr, "gpusmm: cannot write the file that GPUSMM_LOG names: %s\n", why);
    if (file >= 0)
        close(file);
    file = -1;
}

/* The lock keeps appends whole on NFS. Where a file system has no locks, one write does so alone,
 * and the header may be repeated. TEXT starts with the header. */
static void append(const char *text, size_t size)
{
    struct flock whole = {.l_type = F_WRLCK};
    while (fcntl(file, F_SETLKW, &whole) != 0 && errno == EINTR)
        continue;
    struct stat status;
    size_t skipped = fstat(file, &status) == 0 && status.st_size > 0 ? strlen(header) : 0;
    ssize_t written = write(file, text + skipped, size - skipped);
    if (written != (ssize_t)(size - skipped)) {
        int cause = written < 0 ? errno : ENOSPC;
        /* Half a row would spoil the one that follows it. */
        if (written > 0 && skipped && ftruncate(file, status.st_size) != 0)
            cause = errno;
        give_up(strerror(cause));
        return;
    }
    whole.l_type = F_UNLCK;
    fcntl(file, F_SETLK, &whole);
}

static void print_rows(FILE *out)
{
    fputs(header, out);
    for (SmmTally *tally = tallies; tally; tally = tally->next) {
        const SmmProblem *p = &tally->problem;
        if (!tally->calls)
            continue;
        unsigned long long calls = atomic_exchange(&tally->calls, 0);
        unsigned long long products = atomic_exchange(&tally->products, 0);
        int parts = smm_precisions[p->precision].parts;
        fprintf(out, "%s,%s,%d,%d,%d,%llu,%llu,%.0f\n", smm_operation_name(p->operation),
                smm_precision_names[p->precision], p->m, p->n, p->k, calls, products,
                2.0 * (double)products * p->m * p->n * p->k * parts * parts);
    }
}

static void write_log(void)
{
    if (getpid() != owner)
        return;
    pthread_mutex_lock(&lock);
    char *text = NULL;
    size_t size = 0;
    FILE *out = file < 0 ? NULL : open_memstream(&text, &size);
    if (out) {
        print_rows(out);
        if (fclose(out) == 0)
            append(text, size);
    }
    free(text);
    pthread_mutex_unlock(&lock);
}

static void open_log(void)
{
    const char *path = secure_getenv("GPUSMM_LOG");
    if (!path || !*path)
        return;
    file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    owner = getpid();
    start = milliseconds();
    next_write = start + 1000LL * FIRST_WRITE_SECONDS;
    if (file < 0 || atexit(write_log) != 0)
        give_up(strerror(errno));
}

void smm_log_add(SmmTally *tally, const SmmProblem *problem)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_log);
    pthread_mutex_lock(&lock);
    if (file >= 0) {
        tally->logged = true;
        tally->problem = *problem;
        tally->next = tallies;
        tallies = tally;
    }
    pthread_mutex_unlock(&lock);
}

void smm_log_count(SmmTally *tally, int products)
{
    if (!tally->logged)
        return;
    tally->products += products;
    tally->calls++;
    long long now = milliseconds();
    long long due = next_write;
    if (now >= due && atomic_compare_exchange_strong(&next_write, &due, 2 * now - start))
        write_log();
}
