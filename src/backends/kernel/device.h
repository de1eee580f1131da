/* The device calls that a user's kernel needs: what cuda/ and opencl/ each supply.
 *
 * One thread makes every call but compile() and discard(). An error is the point's if it is in the
 * domain POINT_ERROR. */
#pragma once

#include "backends/kernel/failure.h"
#include "backends/kernel/launch.h"

typedef uint64_t DeviceMemory; /* an allocation; 0 for none */

/* COUNT elements, from OFFSET bytes into MEMORY. */
typedef struct {
    ElementType type;
    DeviceMemory memory;
    size_t offset, count;
} Elements;

/* The kernel at one point. It is the first member of the device's own struct. */
typedef struct {
    Value *point;
    Launch *launch; /* at least while it is loaded */
} Program;

/* Queues the copies that put the buffers back before another launch. */
typedef struct {
    bool (*call)(void *data, GError **error);
    void *data;
} Restorer;

/* Likewise the first member of the device's own struct. */
typedef struct Device Device;
struct Device {
    const struct DeviceCalls *calls;
    const KernelSection *section;
    size_t memory; /* bytes */
};

typedef struct DeviceCalls {
    void (*close)(Device *device);

    /* Uploads and downloads are done with the host's memory on return; copies are only queued. */
    bool (*allocate)(Device *device, size_t bytes, DeviceMemory *memory, GError **error);
    void (*free)(Device *device, DeviceMemory memory);
    bool (*upload)(Device *device, DeviceMemory to, const void *from, size_t bytes, GError **error);
    bool (*download)(Device *device, void *to, Elements from, GError **error);
    bool (*copy)(Device *device, DeviceMemory to, DeviceMemory from, size_t bytes, GError **error);
    /* Give each element its element_draw(). If this is NULL, the host draws and uploads them. */
    bool (*fill)(Device *device, Elements to, double low, double width, uint64_t seed,
                 GError **error);
    /* Set *FIRST to the first index at which GOT and the same part of WANTED are not
     * element_close(), or to the count if there is none. */
    bool (*compare)(Device *device, Elements got, DeviceMemory wanted, double absolute,
                    double relative, size_t *first, GError **error);

    /* Adds the compiler's messages to LOG. */
    Program *(*compile)(Device *device, const Value *point, GString *log, GError **error);
    void (*discard)(Program *program);

    /* Set the device up as PROGRAM's point wants it. Each of these three may be NULL. */
    bool (*begin)(Device *device, const Program *program, GError **error);
    bool (*load)(Device *device, Program *program, GError **error);
    void (*unload)(Program *program); /* also after a load that failed */

    /* Launch PROGRAM on BUFFERS, which has an entry for each argument, and wait for it. */
    bool (*launch)(Device *device, Program *program, const DeviceMemory *buffers, GError **error);
    /* Time repeats of that launch, and add the metrics to OUTCOME. */
    bool (*measure)(Device *device, Program *program, Restorer restorer, Outcome *outcome,
                    GError **error);
} DeviceCalls;
