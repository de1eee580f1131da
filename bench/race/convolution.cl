/* A TAPS x TAPS filter over an n x n image whose rows have room for the border. Each work-item
 * computes ROWS rows of VECTORS vectors, each of WIDTH pixels. */

#define TAPS 9
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#if WIDTH == 1
typedef float Vector;
#define LOAD(from) (*(from))
#else
typedef JOIN(float, WIDTH) Vector;
#define LOAD(from) JOIN(vload, WIDTH)(0, from)
#endif

kernel void convolve(global Vector *out, global const float *in, constant float *weights, int n)
{
    int across = n / WIDTH, left = get_global_id(0) * VECTORS, top = get_global_id(1) * ROWS;
    if (left >= across || top >= n)
        return;

    Vector sums[ROWS][VECTORS] = {{0}};
    for (int y = 0; y < TAPS; y++)
#pragma unroll UNROLL
        for (int x = 0; x < TAPS; x++)
#pragma unroll
            for (int i = 0; i < ROWS; i++)
#pragma unroll
                for (int j = 0; j < VECTORS; j++)
                    sums[i][j] += weights[y * TAPS + x] *
                                  LOAD(in + (top + i + y) * (n + 16) + (left + j) * WIDTH + x);

#pragma unroll
    for (int i = 0; i < ROWS; i++)
#pragma unroll
        for (int j = 0; j < VECTORS; j++)
            out[(top + i) * across + left + j] = sums[i][j];
}
