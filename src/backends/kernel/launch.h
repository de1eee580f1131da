/* A kernel section at one point: its launch, and its source behind the point's macros. */
#pragma once

#include "backends/kernel/section.h"

typedef struct {
    double grid[3], block[3], threads; /* the most of each */
    int sms;                           /* what granted_sms stands for */
} LaunchLimits;

typedef struct {
    unsigned grid[3], block[3];
    int threads;
    int shared;
    double flops, bytes; /* NaN if unknown */
    ArgumentValue values[];
} Launch;

/* A launch that the device cannot make is an invalid point. Free with g_free(). */
Launch *launch_plan(const KernelSection *section, const Value *point, const LaunchLimits *limits,
                    GError **error);

/* Free with g_free(). */
char *launch_source(const KernelSection *section, const Value *point, const Launch *launch);
