/* The back end of a user's kernel on any device: compile, check the output, and time. */
#pragma once

#include "backends/kernel/device.h"

/* Open a device for SECTION, which it borrows, and fill INFO. */
typedef Device *DeviceOpener(const KernelSection *section, const BackendOptions *options,
                             BackendInfo *info, GError **error);

/* A Backend's open(), given the language and the device; the calls below are its others. */
void *runner_open(const KernelLanguage *language, DeviceOpener *open, const Space *space,
                  const BackendOptions *options, BackendInfo *info, GError **error);
void *runner_build(void *state, const Value *point, Outcome *outcome);
void runner_prepare(void *state, void *built, Outcome *outcome);
void runner_run(void *state, const Value *point, void *built, Outcome *outcome);
void runner_release(void *state, void *built);
void runner_close(void *state);

#define RUNNER_CALLS                                                                               \
    .build = runner_build, .prepare = runner_prepare, .run = runner_run,                           \
    .release = runner_release, .close = runner_close
