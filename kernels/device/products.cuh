/* Which products a team computes, and where their matrices are. */
#pragma once

/* Offsets within one matrix, which with gaps may be any distance apart. */
#if GAPS
typedef long long Offset;
#else
typedef int Offset;
#endif

/* Step through a matrix, without keeping each multiple of a leading dimension in registers. */
template <class T> INLINE T *advance(T *pointer, Offset by)
{
    return GAPS ? opaque_global(pointer + by) : pointer + by;
}

INLINE Offset lda(const SmmCall &call)
{
    return GAPS ? call.lda : A_ALONG_K ? K : M;
}

INLINE Offset ldb(const SmmCall &call)
{
    return GAPS ? call.ldb : B_ALONG_K ? K : N;
}

INLINE Offset ldc(const SmmCall &call)
{
    return GAPS ? call.ldc : M;
}

/* A product keeps what it read from memory untouched until an address is needed, so that it can be
 * fetched a step early without stalling the thread. */
#if !BATCHED

struct Product {
    int at_a, at_b, at_c;

    static INLINE Product fetch(const SmmCall &call, int index)
    {
        const int *entry = call.entries + 3LL * index;
        return {__ldg(entry), __ldg(entry + 1), __ldg(entry + 2)};
    }
    INLINE const Element *a(const SmmCall &call) const
    {
        return (const Element *)call.a + (at_a - call.base);
    }
    INLINE const Element *b(const SmmCall &call) const
    {
        return (const Element *)call.b + (at_b - call.base);
    }
    INLINE Element *c(const SmmCall &call) const
    {
        return (Element *)call.c + (at_c - call.base);
    }
    INLINE bool adds_to_same(const Product &other) const
    {
        return at_c == other.at_c;
    }
};

#else

struct Product {
#if POINTERS
    const Element *at_a, *at_b;
    Element *at_c;

    static INLINE Product fetch(const SmmCall &call, int index)
    {
        return {((const Element *const *)call.a)[index], ((const Element *const *)call.b)[index],
                ((Element *const *)call.c)[index]};
    }
    INLINE const Element *a(const SmmCall &) const
    {
        return at_a;
    }
    INLINE const Element *b(const SmmCall &) const
    {
        return at_b;
    }
    INLINE Element *c(const SmmCall &) const
    {
        return at_c;
    }
#else
    int index;

    static INLINE Product fetch(const SmmCall &, int index)
    {
        return {index};
    }
    INLINE const Element *a(const SmmCall &call) const
    {
        return (const Element *)call.a + index * call.stride_a;
    }
    INLINE const Element *b(const SmmCall &call) const
    {
        return (const Element *)call.b + index * call.stride_b;
    }
    INLINE Element *c(const SmmCall &call) const
    {
        return (Element *)call.c + index * call.stride_c;
    }
#endif
    INLINE bool adds_to_same(const Product &) const
    {
        return false;
    }
};

/* C = beta C, by the whole grid, for when A and B must not be read. */
INLINE void scale_batch(const SmmCall &call)
{
    long long at = (long long)blockIdx.x * THREADS + threadIdx.x;
#pragma unroll 1
    for (; at < (long long)call.count * (M * N); at += (long long)gridDim.x * THREADS) {
        int element = (int)(at % (M * N));
        Element *c = (POINTERS ? ((Element *const *)call.c)[at / (M * N)]
                               : (Element *)call.c + at / (M * N) * call.stride_c) +
                     element % M + element / M * ldc(call);
        *c = is_zero(call.beta, call.beta_imaginary)
                 ? Element()
                 : number<REAL>(call.beta, call.beta_imaginary) * *c;
    }
}

#endif

/* One team's products. In a stack they are consecutive, so that a run into one block of C stays in
 * registers. In a batch of tiny products teams take turns, so that a warp reads adjacent memory. */
struct Share {
    static constexpr int TURNS = BATCHED && !SHARED_MEMORY ? SMM_INTERLEAVED_TEAMS : 1;
    int first;
    int count; /* 0 or less for a team past the end */

    INLINE Share(const SmmCall &call, unsigned team)
    {
        unsigned start = team / TURNS * TURNS * call.share + team % TURNS;
        first = (int)start;
        count = start < (unsigned)call.count ? min(call.share, (call.count - first - 1) / TURNS + 1)
                                             : 0;
    }

    /* Past the end it repeats the last one, so that prefetching needs no branch. */
    INLINE Product fetch(const SmmCall &call, int i) const
    {
        return Product::fetch(call, first + min(i, count - 1) * TURNS);
    }

    /* Whether C is written after product I, which NEXT follows. */
    INLINE bool ends_run(int i, const Product &product, const Product &next) const
    {
        return (i < count) & ((i == count - 1) | !product.adds_to_same(next));
    }
};
