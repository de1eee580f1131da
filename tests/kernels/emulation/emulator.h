/* What joins a kernel that was compiled for the CPU to the test driver, which runs it with a fiber
 * for each thread. Blocks run one after another. This shows whether a kernel is right, and nothing
 * about its speed or about the ordering of memory between threads. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { EMU_WARP = 32, EMU_MAX_THREADS = 1024, EMU_MAX_SHARED = 227 * 1024, EMU_SLOT = 128 };

typedef struct {
    unsigned x, y, z;
} EmuIndex;

/* A row of the table "emu_symbols" that each image exports; the last has no name. */
typedef struct {
    const char *name;
    int registers, static_shared_bytes, stack_bytes; /* as the real compiler reported them */
    void (*run)(void **arguments);                   /* NULL for a variable */
    const size_t *argument_sizes;                    /* ends with 0 */
    void *address;                                   /* of a variable */
    size_t size;
} EmuSymbol;

/* What the lanes of a warp brought to one exchange. */
typedef struct {
    unsigned present;
    __attribute__((aligned(16))) char slots[EMU_WARP][EMU_SLOT];
} EmuExchange;

extern EmuIndex emu_thread, emu_block, emu_block_size, emu_grid_size;
extern int emu_lane;

/* Tensor cores whose lanes hold other elements than the kernels suppose. */
typedef enum {
    EMU_MMA_RIGHT,
    EMU_MMA_A_REGISTERS, /* A's two rows are swapped, in the instructions that have 16 */
    EMU_MMA_B_LANES,     /* B's k runs backwards */
    EMU_MMA_C_COLUMNS,   /* a lane's two columns are 4 apart */
} EmuMmaFault;
extern int emu_mma_fault;

extern char *const emu_shared; /* the dynamic shared memory, which starts each block as NaN */

void emu_barrier(void);

/* Post SIZE bytes and wait for the rest of the warp. The result lasts until the next exchange. */
const EmuExchange *emu_exchange(const void *bytes, size_t size);

/* A copy turns its target into NaN at once, and delivers at the last moment that CUDA allows. */
void emu_copy_async(void *to, const void *from, size_t size);
void emu_commit_copies(void);
void emu_await_copies(int pending);

/* End the launch with a CUresult. Does not return. */
void emu_fault(int result);

#ifdef __cplusplus
}
#endif
