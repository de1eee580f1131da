/* Names of hardware counters, and how to schedule them. CUPTI knows both without a GPU. */
#pragma once

#include "backends/cuda/cupti_library.h"

typedef struct {
    char **names; /* NULL-terminated */
    size_t count;
    size_t passes; /* the launches needed to read them all */
    char *chip;
    uint8_t *availability;
    CUpti_Profiler_Host_Object *host;
    uint8_t *config;
    size_t config_size;
} CounterSet;

/* A set without counters for CHIP, such as "GH100". Takes AVAILABILITY, which is a device's
 * image or NULL, even on failure. */
CounterSet *counter_set_new(const char *chip, uint8_t *availability, GError **error);
void counter_set_free(CounterSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CounterSet, counter_set_free)

/* Give SET the comma-separated counters in LIST or, if that is empty, the default ones that the
 * chip has. Call it once. An unknown name is a usage error. */
bool counter_set_choose(CounterSet *set, const char *list, GError **error);

/* Call VISIT for each counter of the chip. SUFFIX is the usual one of those that complete NAME. */
typedef void CounterVisitor(const char *name, const char *suffix, const char *description,
                            void *data);
bool counter_set_visit(const CounterSet *set, CounterVisitor *visit, void *data, GError **error);
