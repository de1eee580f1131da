#include "arguments.h"

#include "failure.h"
#include "tuning.h"

gpusmm_status smm_check_sizes(int m, int n, int k, int count)
{
    if (m < 0 || n < 0 || k < 0 || m > GPUSMM_MAX_SIZE || n > GPUSMM_MAX_SIZE ||
        k > GPUSMM_MAX_SIZE)
        return smm_fail(GPUSMM_BAD_ARGUMENT, "m, n and k must be from 0 to %d, not %d, %d and %d",
                        GPUSMM_MAX_SIZE, m, n, k);
    return count < 0 ? smm_fail(GPUSMM_BAD_ARGUMENT, "the count is negative: %d", count)
                     : GPUSMM_OK;
}

gpusmm_status smm_check_base(int base)
{
    if (base != 0 && base != 1)
        return smm_fail(GPUSMM_BAD_ARGUMENT, "offsets start at 0 or 1, not at %d", base);
    return GPUSMM_OK;
}

gpusmm_status smm_check_precision(gpusmm_precision precision)
{
    if ((unsigned)precision >= SMM_PRECISION_COUNT)
        return smm_fail(GPUSMM_BAD_ARGUMENT,
                        "the precision is GPUSMM_F64, GPUSMM_F32, GPUSMM_COMPLEX_F64 or "
                        "GPUSMM_COMPLEX_F32, not %d",
                        (int)precision);
    return GPUSMM_OK;
}

gpusmm_status smm_check_matrices(const void *a, const void *b, const void *c, int bytes)
{
    const void *matrices[] = {a, b, c};
    for (int i = 2; i >= 0; i--) {
        if (!matrices[i])
            return smm_fail(GPUSMM_BAD_ARGUMENT, "%c is NULL", 'a' + i);
        if ((uintptr_t)matrices[i] & (bytes - 1))
            return smm_fail(GPUSMM_BAD_ARGUMENT, "%c must be aligned to %d bytes", 'a' + i, bytes);
    }
    return GPUSMM_OK;
}
