/* Served programs: each stays running, and measures one point after another. Thread-safe. */
#pragma once

#include "backends/command/step.h"

typedef struct Servers Servers;
typedef struct Server Server;

/* All three are borrowed. COMMON has the environment. */
Servers *servers_new(const Space *space, const CommandSection *section, const Process *common);
void servers_free(Servers *servers);

/* Measure the point with VARIABLES into SAMPLE, on an idle program that was started by SERVE with
 * the files in the folder BUILT, or on a new one. BUILT may be NULL. Returns the program, to hand
 * back; NULL if SAMPLE is lost. */
Server *servers_measure(Servers *servers, const FilledStep *serve, const char *built,
                        const Value *variables, Outcome *sample);
void servers_release(Servers *servers, Server *server);

const char *server_folder(const Server *server);
