#include "measure/guardian.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LIST_FD = 3 };

/* It sleeps until its input closes, which only our end does. It is a shell, so that killing every
 * gpudse by name spares it. The second pass catches what was forked during the first. */
static const char script[] =
    "read -r _; read -r sessions <&3; [ -z \"$sessions\" ] || for pass in 1 2; do\n"
    "  for file in /proc/[0-9]*/stat; do\n"
    "    read -r line <\"$file\" || continue; set -- ${line##*) }\n"
    "    case \" $sessions \" in *\" $4 \"*) kill -KILL \"${line%% *}\" ;; esac\n"
    "  done\n"
    "done";

/* Returns the file from which it will read the list, or -1. */
static int start(void)
{
    int list = memfd_create("sessions", MFD_CLOEXEC), life[2];
    if (list < 0 || pipe2(life, O_CLOEXEC) != 0)
        return list;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, life[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, list, LIST_FD);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_addchdir_np(&files, "/");
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    posix_spawn(NULL, "/bin/sh", &files, &attributes, (char *[]){"sh", "-c", (char *)script, NULL},
                (char *[]){NULL});
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    close(life[0]);
    return list;
}

void guardian_protect(const char *sessions)
{
    static int list = -1;
    if (list < 0)
        list = start();
    g_autofree char *line = g_strconcat(sessions, "\n", NULL);
    ssize_t written G_GNUC_UNUSED = pwrite(list, line, strlen(line), 0);
}
