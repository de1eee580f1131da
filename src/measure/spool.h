/* The spool: the folder STUDY.jobs, through which the tasks of job arrays get their points and give
 * their results. Each array has a folder in it, with these files, of which none is ever
 * half-written:
 *
 *     job          the space, the points, and what the tasks must find on their nodes
 *     NAME.sh      the batch script
 *     device       that of the first task to start
 *     N.log        what task N printed
 *     N.result     its result, or why it has none
 *     N.done       it has been collected, or given up for lost
 */
#pragma once

#include "measure/wire.h"

typedef struct {
    char *folder;
    char *script; /* its name */
    uint64_t id;
    Space *space;
    char *counters; /* as in BackendOptions */
    uint64_t seed;
    char *cluster;
    int revision;
    char *fingerprint; /* as the submitting host found it, with the revision's device and files */
    Value *proven;     /* a point known to work, or NULL */
    Points *points;    /* one for each task */
} JobArray;

/* Make a folder with a job and a script for ARRAY, of which all from its space on is read. Returns
 * the array as array_load() would. */
JobArray *array_create(const char *study, const JobArray *array, GError **error);
JobArray *array_load(const char *folder, GError **error);
void array_free(JobArray *array);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobArray, array_free)

/* Remove its folder, and the spool if that was the last. */
void array_remove(const JobArray *array);

/* The arrays of the study at the path STUDY. */
GPtrArray *spool_arrays(const char *study);

/* The path of the file of TASK with the ending KIND. Free with g_free(). */
char *array_file(const JobArray *array, size_t task, const char *kind);

typedef enum { TASK_OUT, TASK_ANSWERED, TASK_DONE } TaskState;

/* A new array with the state of each task. */
TaskState *array_states(const JobArray *array);
bool array_mark_done(const JobArray *array, size_t task, GError **error);

/* Write a file so that it is either whole and on the disk, or absent. */
bool spool_write(const char *path, const GString *text, GError **error);

/* Read a file of messages into INBOX. */
bool spool_read(const char *path, Inbox *inbox, GError **error);

/* FINGERPRINT with DEVICE in place of its own. Free with g_free(). */
char *fingerprint_on_device(const char *fingerprint, const char *device);
