/* Scales values in place, rightly or in one of the ways that kernels go wrong. */
#include "factor.h"

#define right 0
#define rounded 1
#define wrong 2
#define overrun 3
#define stray 4
#define overflow 5
#define hang 6
#define typo 7
#define greedy 8

kernel void scale(global float *values, int count)
{
    int i = get_global_id(0);
    float value = values[i];
#if mode == typo
    value = nothing;
#elif mode == overrun
    values[count] = -1;
#elif mode == stray
    values[-1000 * count] = -1;
#elif mode == overflow
    volatile char deep[1 << 28];
    for (int j = sizeof deep - 1; j >= 0; j -= 1024)
        deep[j] = 0;
#elif mode == hang
    while (*(volatile global float *)values < 1)
        ;
#elif mode == greedy
    local volatile float large[1 << 24];
    large[i] = value;
    value = large[count - i];
#endif
    if (value >= 1) /* the data were not restored */
        values[-1000 * count] = -1;
    values[i] = FACTOR * value + 1 + (mode == rounded ? 1e-5f : mode == wrong && i == 77 ? 1e-2f : 0);
}
