/* Slurm's commands, as far as job arrays need them. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

typedef struct {
    const char *cluster; /* its name, or "" */
    size_t array_limit;  /* the most tasks in one array */
} SlurmSite;

/* Slurm is asked once. */
const SlurmSite *slurm_site(void);

/* Run the shell command SBATCH on SCRIPT for the tasks from 0 to COUNT - 1, AT_ONCE at a time
 * unless that is 0. *SAID gets its output, on failure too. */
bool slurm_submit(const char *sbatch, const char *script, size_t count, int at_once, char **said);

/* Whether a submission that failed with SAID might succeed with fewer tasks. */
bool slurm_wants_fewer(const char *said);

/* What the controller knows of one user's array tasks, including those that ended lately. */
typedef struct SlurmQueue SlurmQueue;

SlurmQueue *slurm_queue(uid_t user, GError **error);
void slurm_queue_free(SlurmQueue *queue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SlurmQueue, slurm_queue_free)

/* Arrays are known by the last part of their script's path. The state, such as "RUNNING", is NULL
 * for a task that is not listed. */
bool slurm_lists(const SlurmQueue *queue, const char *script);
const char *slurm_state(const SlurmQueue *queue, const char *script, size_t task);
bool slurm_state_is_final(const char *state);
