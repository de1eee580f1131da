/* The test driver: a stand-in libcuda.so.1 whose device is the CPU. Work is done before a call
 * returns. It runs what the stand-in NVRTC beside it compiles; a program gets both by having their
 * folder on LD_LIBRARY_PATH, or by calling preload_test_driver().
 *
 * TEST_DRIVER_DEVICES     how many GPUs there are (1)
 * TEST_DRIVER_CAPABILITY  theirs, as 10 major + minor (90)
 * TEST_DRIVER_VERSION     the CUDA that it says it is for, as 1000 major + 10 minor (the build's)
 * TEST_DRIVER_NAME        their name
 * TEST_DRIVER_MEMORY      the largest buffer, in MiB (32768)
 * TEST_DRIVER_MMA_FAULT   an EmuMmaFault of their tensor cores (0)
 * TEST_DRIVER_REFUSE      an option, such as -DSTAGES=3, with which nothing compiles */
#pragma once

#include <cuda.h>
#include <stdbool.h>

#include "../emulation/emulator.h"

enum { TEST_MULTIPROCESSORS = 4, TEST_L2_BYTES = 64 * 1024 };

struct CUctx_st {
    CUdevice device;
    int multiprocessors;
};

struct CUstream_st {
    CUcontext context;
    bool non_blocking;
};

/* A CUfunction is one of these too. */
struct CUkern_st {
    const EmuSymbol *symbol;
    int max_dynamic_shared_bytes;
    int carveout;
};

typedef struct {
    CUkernel kernel;
    EmuIndex grid, block;
    unsigned shared_bytes;
    CUstream stream;
    void **arguments;
} Launch;

/* If set, called after each launch that succeeds, one call at a time. */
extern void (*device_launch_hook)(const Launch *launch);

/* What a call that needs a context returns first. After a kernel's fault, that fault for ever. */
CUresult device_status(void);
void device_set_fault(CUresult result);

/* While this thread captures a graph, it may only launch, and only on the captured stream. In the
 * relaxed mode it may also make other calls, and use streams that do not wait for that one. */
bool capture_forbids_calls(void);
CUresult capture_check_stream(CUstream stream);

/* If STREAM is being captured, count a launch and return true. */
bool capture_launch(CUstream stream);

/* The number in an environment variable. */
int device_setting(const char *name, int otherwise);

/* The value of an attribute that is known to exist. */
int device_attribute(CUdevice_attribute attribute);

/* Run a launch to its end or its first fault. One at a time. */
CUresult fibers_run(const Launch *next);
