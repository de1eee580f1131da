/* What a command's results depend on: its text, its files, its compilers and the machine. */
#pragma once

#include "backends/command/section.h"
#include "measure/watch.h"

/* Fill the device, its id, the driver and the fingerprint of INFO. The files and folders that this
 * covers are added to WATCH, and their names to LISTED. DEVICE is as in BackendOptions. Programs
 * are asked for their versions in ENVIRONMENT. */
bool provenance_find(const Space *space, const CommandSection *section, const char *device,
                     char **environment, Watch *watch, GPtrArray *listed, BackendInfo *info,
                     GError **error);
