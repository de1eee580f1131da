/* The kernels of support.cu, which fill, check and disturb data on the device. */
#pragma once

#include "backends/cuda/gpu.h"
#include "backends/kernel/element.h"

/* gpu_open() and gpu_close() call these. */
bool support_open(Gpu *gpu, GError **error);
void support_close(Gpu *gpu);

typedef struct {
    ElementType type;
    CUdeviceptr at;
    size_t count;
} Array;

/* Element i becomes a number from [LOW, LOW + WIDTH) that depends only on SEED and i. */
bool support_fill(Gpu *gpu, Array array, double low, double width, uint64_t seed, GError **error);

/* Set *FIRST to the first index where GOT differs from WANTED by more than ABSOLUTE + RELATIVE
 * |wanted|, or to the count if there is none. */
bool support_compare(Gpu *gpu, Array got, CUdeviceptr wanted, double absolute, double relative,
                     size_t *first, GError **error);

/* The same, but a difference is a wrong result, in an error that calls the array NAME. */
bool support_verify(Gpu *gpu, const char *name, Array got, CUdeviceptr wanted, double absolute,
                    double relative, GError **error);

/* Packed column-major products for support_add_products(). */
typedef struct {
    ElementType type; /* float or double */
    bool is_complex;  /* an element is two of those */
    CUdeviceptr a, b, c;
    int m, n, k;
    size_t blocks; /* of C */
    /* For a stack, its 0-based triples sorted by C, and where each block's entries start and the
     * last one's end. Both are 0 for a batch. */
    CUdeviceptr entries, starts;
} Products;

/* Add the products to C in the plainest way, as a reference. */
bool support_add_products(Gpu *gpu, Products products, GError **error);

/* Reads rather than writes, so that the next kernel finds no dirty lines to write back. */
bool support_empty_l2(Gpu *gpu, GError **error);

/* Keep the stream busy for roughly this long, without touching the cache. */
bool support_delay(Gpu *gpu, int microseconds, GError **error);

/* A fixed kernel whose time follows the clocks of both the SMs and the memory. */
extern const Work support_reference;
