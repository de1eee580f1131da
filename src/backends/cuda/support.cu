/* The kernels that prepare and check data on the device, so that large buffers never cross the
 * bus. element.h is compiled in front of this file. */

#define FOR_EACH(index, count)                                                                     \
    for (ElementBits index = blockIdx.x * (ElementBits)blockDim.x + threadIdx.x; index < (count);  \
         index += gridDim.x * (ElementBits)blockDim.x)

extern "C" __global__ void fill(void *data, ElementBits count, int type, double low, double width,
                                ElementBits seed)
{
    FOR_EACH(i, count)
    {
        double value = element_draw((ElementType)type, low, width, seed, i);
        element_put((ElementType)type, data, i, element_encode((ElementType)type, value));
    }
}

/* Lower *FIRST to the first index where the two differ by more than allowed. NaN always does. */
extern "C" __global__ void compare(const void *got, const void *wanted, ElementBits count, int kind,
                                   double absolute, double relative, ElementBits *first)
{
    ElementType type = (ElementType)kind;
    FOR_EACH(i, count)
    {
        ElementBits a = element_get(type, got, i), b = element_get(type, wanted, i);
        if (!element_close(type, a, b, absolute, relative)) {
            atomicMin(first, i);
            return;
        }
    }
}

struct __align__(16) Line
{
    float x, y, z, w;
};

/* Read every line and work on it for ROUNDS steps. The lines are zero, so nothing is written, but
 * the compiler cannot know that. */
extern "C" __global__ void sweep(Line *lines, ElementBits count, int rounds)
{
    FOR_EACH(i, count)
    {
        Line line = lines[i];
        for (int round = 0; round < rounds; round++) {
            line.x = line.x * line.x + line.y;
            line.z = line.z * line.z + line.w;
        }
        if (line.x + line.y + line.z + line.w != 0)
            lines[i].x = 0;
    }
}

/* Add the product of element I of A and element J of B, each of PARTS numbers, to SUM. */
template <typename Real>
static __device__ void add_term(double *sum, const Real *a, ElementBits i, const Real *b,
                                ElementBits j, int parts)
{
    a += i * parts;
    b += j * parts;
    sum[0] += (double)a[0] * b[0];
    if (parts == 2) {
        sum[0] -= (double)a[1] * b[1];
        sum[1] += (double)a[0] * b[1] + (double)a[1] * b[0];
    }
}

/* The plainest product, summed in double precision: each thread adds one element of a C block.
 * Without ENTRIES, block i gains A[i] B[i]. With them it gains A B^T for each of the entries from
 * STARTS[i] up to STARTS[i + 1]. */
template <typename Real>
static __device__ void add_products(Real *c, const Real *a, const Real *b, int m, int n, int k,
                                    ElementBits blocks, const int *entries, const int *starts,
                                    int parts)
{
    FOR_EACH(i, blocks * m * n)
    {
        ElementBits block = i / (m * n);
        int within = (int)(i - block * (m * n)), row = within % m, column = within / m;
        double sum[2] = {0, 0};
        if (entries)
            for (int entry = starts[block]; entry < starts[block + 1]; entry++) {
                ElementBits left = entries[3 * entry], right = entries[3 * entry + 1];
                for (int l = 0; l < k; l++)
                    add_term(sum, a, left + row + l * m, b, right + column + l * n, parts);
            }
        else
            for (int l = 0; l < k; l++)
                add_term(sum, a, (block * k + l) * m + row, b, (block * n + column) * k + l, parts);
        for (int part = 0; part < parts; part++)
            c[i * parts + part] = (Real)(c[i * parts + part] + sum[part]);
    }
}

extern "C" __global__ void products(void *c, const void *a, const void *b, int type, int m, int n,
                                    int k, ElementBits blocks, const int *entries,
                                    const int *starts, int parts)
{
    if (type == ELEMENT_FLOAT)
        add_products((float *)c, (const float *)a, (const float *)b, m, n, k, blocks, entries,
                     starts, parts);
    else
        add_products((double *)c, (const double *)a, (const double *)b, m, n, k, blocks, entries,
                     starts, parts);
}
