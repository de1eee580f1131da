/* The packed and direct families: every thread loads its own operands from global memory, and the
 * L1 cache merges what a team has in common. Teams lie end to end across warps and blocks, so no
 * lane idles. */
#pragma once

INLINE Operands operands_of(const SmmCall &call, const Tile &tile, const Product &product)
{
    return tile.operands(product.a(call), lda(call), product.b(call), ldb(call));
}

/* Each round loads STAGES products before it multiplies any, and the addresses of the next round.
 */
INLINE void run(const SmmCall &call)
{
    unsigned long long thread = (unsigned long long)blockIdx.x * THREADS + threadIdx.x;
    Share share(call, (unsigned)(thread / TEAM_THREADS));
    if (share.count <= 0)
        return;
    Tile tile((unsigned)(thread % TEAM_THREADS), 0, 0);
    Product products[2 * STAGES];
#pragma unroll
    for (int s = 0; s < STAGES; s++)
        products[STAGES + s] = share.fetch(call, s);

#pragma unroll 1
    for (int done = 0; done < share.count; done += STAGES) {
        [[maybe_unused]] Fragments<DEPTH> fragments[STAGES];
#pragma unroll
        for (int s = 0; s < STAGES; s++) {
            products[s] = products[STAGES + s];
            products[STAGES + s] = share.fetch(call, done + STAGES + s);
            if constexpr (SLABS == 1)
                fragments[s].read(operands_of(call, tile, products[s]), 0);
        }
#pragma unroll
        for (int s = 0; s < STAGES; s++) {
            if constexpr (SLABS == 1)
                tile.multiply(fragments[s]);
            else
                tile.accumulate<K, DEPTH, 1>(operands_of(call, tile, products[s]));
            if (share.ends_run(done + s, products[s], products[s + 1]))
                flush(call, tile, products[s].c(call));
        }
    }
}
