/* What load.c needs of the spaces that recordings make. */
#pragma once

#include "formats/recording.h"

/* The absolute folder that PATH is in. */
char *folder_of(const char *path);

/* The space that replays the table TEXT, which was read from PATH. */
Space *replay_space(const char *text, const char *path, const Columns *columns, GError **error);

/* SPACE again, with those of its points listed that its recording has. */
Space *list_recorded(const Space *space, GError **error);
