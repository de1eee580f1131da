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
    Product current = incoming, next;

    auto look_ahead = [&](int item) { next = share.fetch(call, item + 1); };
    auto fetch = [&](int item, int slab, Element *stage) {
        const Element *a = incoming.a(call), *b = incoming.b(call);
        if (slab == SLABS - 1)
            incoming = share.fetch(call, item + 1);
        copy_slab<SideA, THREADS>(threadIdx.x, stage, a, lda(call), panel.top, slab);
        copy_slab<SideB, THREADS>(threadIdx.x, stage + ELEMENTS_M, b, ldb(call), panel.left, slab);
    };
    auto consume = [&](int item, int slab, const Element *stage) {
        if (member)
            multiply_slab(tile, stage, stage + ELEMENTS_M, slab);
        if (slab < SLABS - 1)
            return;
        if (share.ends_run(item, current, next))
            flush(call, tile, current.c(call), member);
        current = next;
    };
    pipeline(share.count, look_ahead, fetch, consume);
}
