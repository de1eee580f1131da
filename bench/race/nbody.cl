/* The gravitational potential at each of n bodies, whose x, y, z and mass are four arrays of n. Each
 * work-item takes BODIES of them against WIDTH others at a time, which its group stages in tiles of
 * TILE in local memory unless TILE is 0. */

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#if WIDTH == 1
typedef float Vector;
#else
typedef JOIN(float, WIDTH) Vector;
#endif

kernel void potential(global float *out, global const float *bodies, int n)
{
    int first = get_global_id(0) * BODIES;
    Vector sums[BODIES] = {0};
#if TILE
    local Vector others[4 * TILE / WIDTH];
    int span = TILE / WIDTH;
#else
    global const Vector *others = (global const Vector *)bodies;
    int span = n / WIDTH;
#endif

    for (int start = 0; start < n / WIDTH; start += span) {
#if TILE
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = get_local_id(0); j < 4 * span; j += block_size_x)
            others[j] = ((global const Vector *)bodies)[j / span * (n / WIDTH) + start + j % span];
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
#pragma unroll UNROLL
        for (int j = 0; j < span; j++)
#pragma unroll
            for (int i = 0; i < BODIES; i++) {
                Vector x = others[j] - bodies[first + i];
                Vector y = others[span + j] - bodies[n + first + i];
                Vector z = others[2 * span + j] - bodies[2 * n + first + i];
                sums[i] += others[3 * span + j] * native_rsqrt(x * x + y * y + z * z + 0.01f);
            }
    }

    for (int i = 0; i < BODIES; i++) {
        float total = 0;
        for (int lane = 0; lane < WIDTH; lane++)
            total += ((float *)&sums[i])[lane];
        out[first + i] = total;
    }
}
