/* The shared and staged families: a block is one team, whose products pass through shared memory.
 */
#pragma once

#include "pipeline.cuh"

INLINE void run(const SmmCall &call)
{
    Panel panel;
    Share share(call, panel.team);
    bool member = THREADS == TEAM_THREADS || threadIdx.x < TEAM_THREADS;
    Tile tile(threadIdx.x, panel.top, panel.left);
    Product incoming = share.fetch(call, 0);
    Product current = incoming;

    auto fetch = [&](int item, int slab, Element *stage) {
        copy_slab<SideA, THREADS>(threadIdx.x, stage, incoming.a(call), lda(call), panel.top, slab);
        copy_slab<SideB, THREADS>(threadIdx.x, stage + ELEMENTS_M, incoming.b(call), ldb(call),
                                  panel.left, slab);
        if (slab == SLABS - 1)
            incoming = share.fetch(call, item + 1);
    };
    auto consume = [&](int item, int slab, const Element *stage) {
        if (!member)
            return;
        Product next = share.fetch(call, item + 1);
        multiply_slab(tile, stage, stage + ELEMENTS_M, slab);
        if (slab < SLABS - 1)
            return;
        if (share.ends_run(item, current, next))
            tile.flush(call, current.c(call));
        current = next;
    };
    pipeline(share.count, fetch, consume);
}
