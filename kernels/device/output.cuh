/* From a team's tiles to C. */
#pragma once

/* Update C as the operation demands. EACH calls its argument with every sum and its address. */
template <class Each> INLINE void update(const SmmCall &call, Each each)
{
    Sum alpha = number<SumPart>(call.alpha, call.alpha_imaginary);
    Sum beta = number<SumPart>(call.beta, call.beta_imaginary);
    if constexpr (BATCHED)
        each([&](Sum &sum, Element *) { sum = sum * alpha; });
    /* All loads come before any store, so that they overlap. */
    if constexpr (PLANNED)
        each([](Sum &sum, Element *at) { sum = sum + convert<SumPart>(*at); });
    else if (BATCHED && !is_zero(call.beta, call.beta_imaginary))
        each([&](Sum &sum, Element *at) { multiply_add(sum, beta, convert<SumPart>(*at)); });
    if constexpr (BATCHED || PLANNED)
        each([](Sum &sum, Element *at) { *at = convert<REAL>(sum); });
    else
        each([](Sum &sum, Element *at) { add_atomically(at, convert<REAL>(sum)); });
}

#if COALESCED

/* The team is a whole block or one warp. */
constexpr int WRITERS = THREADS / TEAMS;

INLINE void await_team()
{
    if constexpr (TEAMS == 1)
        __syncthreads();
    else
        __syncwarp();
}

/* Coalescing: L2 is written in sectors, of which a tile's short runs would touch each several
 * times. So the team gathers C in shared memory, and each warp then writes whole sectors. */
INLINE void write_tile(const SmmCall &call, Tile &tile, Element *c, bool member)
{
    constexpr int SECTOR = SMM_SECTOR_BYTES / sizeof(Element);
    constexpr int COUNT = (M * N + SECTOR - 1 + WRITERS - 1) / WRITERS;
    extern __shared__ __align__(16) Sum buffers[];
    Sum *buffer = buffers + BUFFER_OFFSET / sizeof(Sum) + threadIdx.x / WRITERS * (M * N);
    if constexpr (!SHARED_MEMORY) /* a pipeline has a barrier of its own between two products */
        await_team();
    if (member)
        tile.each(buffer + tile.c_row + tile.c_column * M, M, [](Sum &sum, Sum *at) { *at = sum; });
    await_team();

    int first = threadIdx.x % WRITERS - (int)((size_t)c / sizeof(Element) % SECTOR);
    auto exists = [&](int i) {
        return (i > 0 || first >= 0) && ((i + 1) * WRITERS <= M * N || first + i * WRITERS < M * N);
    };
    Sum sums[COUNT];
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        sums[i] = exists(i) ? buffer[first + i * WRITERS] : Sum();
    c = opaque_global(c + first);
    update(call, [&](auto visit) {
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            if (exists(i))
                visit(sums[i], c + i * WRITERS);
    });
}

#else

INLINE void write_tile(const SmmCall &call, Tile &tile, Element *c, bool member)
{
    if (!member)
        return;
    c = opaque_global(c + tile.c_row + tile.c_column * ldc(call));
    update(call, [&](auto visit) { tile.each(c, ldc(call), visit); });
}

#endif

/* Write the sums to C, and clear them. Every thread of the team calls this, and so do the threads
 * that only fill up its block, which are no MEMBER. */
INLINE void flush(const SmmCall &call, Tile &tile, Element *c, bool member = true)
{
    write_tile(call, tile, c, member);
    tile.clear();
}
