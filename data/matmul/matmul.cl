/* C = A B for square matrices stored by rows. Each work-item computes ROWS rows of VECTORS vectors,
 * each of WIDTH floats. */

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#if WIDTH == 1
typedef float Vector;
#else
typedef JOIN(float, WIDTH) Vector;
#endif

kernel void matmul(global Vector *c, global const float *a, global const Vector *b, int n)
{
    int across = n / WIDTH, left = get_global_id(0) * VECTORS, top = get_global_id(1) * ROWS;
    if (left >= across || top >= n)
        return;

    Vector sums[ROWS][VECTORS] = {{0}};
#pragma unroll UNROLL
    for (int k = 0; k < n; k++)
#pragma unroll
        for (int i = 0; i < ROWS; i++)
#pragma unroll
            for (int j = 0; j < VECTORS; j++)
                sums[i][j] += a[(top + i) * n + k] * b[k * across + left + j];

#pragma unroll
    for (int i = 0; i < ROWS; i++)
#pragma unroll
        for (int j = 0; j < VECTORS; j++)
            c[(top + i) * across + left + j] = sums[i][j];
}
