/* The one kernel, compiled at run time for one shape and configuration. The names in capitals that
 * these files do not define come from source.c, and geometry.h explains them. */
#define INLINE __device__ __forceinline__

#include <gpusmm_ptx.cuh>

#include "call.h"
#include "element.cuh"
#include "products.cuh"
#include "tile.cuh"

#include "output.cuh"

#if PLANNED
#include "planned.cuh"
#elif SHARED_MEMORY
#include "staged.cuh"
#else
#include "unshared.cuh"
#endif

extern "C" __global__ void __maxnreg__(REGISTERS) gpusmm_kernel(const SmmCall call)
{
    __builtin_assume(threadIdx.x < THREADS);
#if BATCHED
    if (is_zero(call.alpha, call.alpha_imaginary)) {
        scale_batch(call);
        return;
    }
#endif
    run(call);
}
