/* Every instruction that C++ cannot spell. The tests run the other files on a CPU by replacing this
 * one. */
#pragma once

#if LOAD_PREFETCH
#define LOAD_POLICY ".nc.L2::256B"
#define COPY_POLICY ".L2::256B"
#elif LOAD_STREAMING
#define LOAD_POLICY ".cs"
#define COPY_POLICY ""
#else
#define LOAD_POLICY ".nc"
#define COPY_POLICY ""
#endif

/* The same value, with its origin hidden. Addresses derived from it are then this plus a constant,
 * which an instruction holds for free; otherwise the compiler gives each a register of its own. */
INLINE int opaque(int value)
{
    asm("" : "+r"(value));
    return value;
}

template <class T> INLINE T *opaque_global(T *pointer)
{
    asm("" : "+l"(pointer));
    __builtin_assume(__isGlobal(pointer));
    return pointer;
}

/* Volatile, or the compiler would sink a load to its use and undo the prefetching. */
INLINE double load_global(const double *from)
{
    double value;
    asm volatile("ld.global" LOAD_POLICY ".f64 %0, [%1];" : "=d"(value) : "l"(from));
    return value;
}

INLINE float load_global(const float *from)
{
    float value;
    asm volatile("ld.global" LOAD_POLICY ".f32 %0, [%1];" : "=f"(value) : "l"(from));
    return value;
}

INLINE void load_global_pair(const double *from, double &x, double &y)
{
    asm volatile("ld.global" LOAD_POLICY ".v2.f64 {%0, %1}, [%2];" : "=d"(x), "=d"(y) : "l"(from));
}

INLINE void load_global_pair(const float *from, float &x, float &y)
{
    asm volatile("ld.global" LOAD_POLICY ".v2.f32 {%0, %1}, [%2];" : "=f"(x), "=f"(y) : "l"(from));
}

/* From global to shared memory. Both addresses are aligned to BYTES. */
template <int BYTES> INLINE void copy_async(void *to, const void *from)
{
    unsigned address = (unsigned)__cvta_generic_to_shared(to);
    if constexpr (BYTES == 16)
        asm volatile("cp.async.cg.shared.global" COPY_POLICY " [%0], [%1], 16;"
                     :
                     : "r"(address), "l"(from));
    else
        asm volatile("cp.async.ca.shared.global" COPY_POLICY " [%0], [%1], %2;"
                     :
                     : "r"(address), "l"(from), "n"(BYTES));
}

INLINE void commit_copies()
{
    asm volatile("cp.async.commit_group;" ::: "memory");
}

/* Wait until at most PENDING of this thread's committed groups are unfinished. */
template <int PENDING> INLINE void await_copies()
{
    asm volatile("cp.async.wait_group %0;" : : "n"(PENDING) : "memory");
}

/* C += A B for a whole warp, with ROWS 8 or 16, 8 columns, and a depth of 4 SLICES. With
 * g = lane / 4 and q = lane % 4, and R = ROWS / 8, a lane holds
 *   a[R s + r] = A(g + 8 r, q + 4 s),  b[s] = B(q + 4 s, g),  c[2 r + j] = C(g + 8 r, 2 q + j). */
template <int ROWS, int SLICES> INLINE void mma(double *c, const double *a, const double *b)
{
    if constexpr (ROWS == 8)
        asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 "
                     "{%0, %1}, {%2}, {%3}, {%0, %1};"
                     : "+d"(c[0]), "+d"(c[1])
                     : "d"(a[0]), "d"(b[0]));
    else if constexpr (SLICES == 1)
        asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
                     "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                     : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
                     : "d"(a[0]), "d"(a[1]), "d"(b[0]));
    else if constexpr (SLICES == 2)
        asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
                     "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                     : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
                     : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
    else
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, "
                     "{%4, %5, %6, %7, %8, %9, %10, %11}, {%12, %13, %14, %15}, {%0, %1, %2, %3};"
                     : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
                     : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(a[4]), "d"(a[5]), "d"(a[6]),
                       "d"(a[7]), "d"(b[0]), "d"(b[1]), "d"(b[2]), "d"(b[3]));
}
