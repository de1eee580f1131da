/* What a command's results depend on: its text, its files, its compilers and the machine. */
#pragma once

#include "backends/command/section.h"
#include "measure/watch.h"

/* Fill the device, its id, the driver and the fingerprint of INFO, and add the files to WATCH.
 * DEVICE is as in BackendOptions. Programs are asked for their versions in ENVIRONMENT. */
bool provenance_find(const Space *space, const CommandSection *section, const char *device,
                     char **environment, Watch *watch, BackendInfo *info, GError **error);
