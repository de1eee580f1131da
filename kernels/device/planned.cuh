/* A plan's kernel. A block owns a patch of blocks of C, a team each, so it needs no atomics. Each
 * step loads a few blocks of A and of B once, for all the teams that use them. */
#pragma once

#include "pipeline.cuh"

/* The block divides into groups of this many threads, and each copies one operand of a step. */
constexpr int COPIERS = THREADS / (2 * PATCH);

INLINE void run(const SmmCall &call)
{
    Panel panel;
    const SmmPatch &patch = call.patches[panel.team];
    const SmmStep *steps = call.steps + patch.first_step;
    int count = patch.steps;
    unsigned team = threadIdx.x / TEAM_THREADS;
    int c = team < PATCH * PATCH ? patch.c[team] : SMM_UNUSED;
    Tile tile(threadIdx.x % TEAM_THREADS, panel.top, panel.left);

    unsigned group = threadIdx.x / COPIERS, copier = threadIdx.x % COPIERS, slot = group % PATCH;
    auto operand = [&](int item) {
        if (group >= 2 * PATCH || item >= count)
            return (int)SMM_UNUSED;
        return __ldg((group < PATCH ? steps[item].a : steps[item].b) + slot);
    };
    auto pair_of = [&](int item) {
        return c == SMM_UNUSED || item >= count ? (int)SMM_UNUSED : steps[item].pair[team];
    };
    int incoming = operand(0);
    int pair = pair_of(0);

    auto fetch = [&](int item, int slab, Element *stage) {
        if (incoming != SMM_UNUSED && group < PATCH)
            copy_slab<SideA, COPIERS>(copier, stage + slot * ELEMENTS_M,
                                      (const Element *)call.a + incoming, M, panel.top, slab);
        else if (incoming != SMM_UNUSED)
            copy_slab<SideB, COPIERS>(copier, stage + PATCH * ELEMENTS_M + slot * ELEMENTS_N,
                                      (const Element *)call.b + incoming, N, panel.left, slab);
        if (slab == SLABS - 1)
            incoming = operand(item + 1);
    };
    auto consume = [&](int item, int slab, const Element *stage) {
        int next = slab == SLABS - 1 ? pair_of(item + 1) : pair;
        if (pair != SMM_UNUSED)
            multiply_slab(tile, stage + (unsigned)pair % SMM_MAX_PATCH * ELEMENTS_M,
                          stage + PATCH * ELEMENTS_M + (unsigned)pair / SMM_MAX_PATCH * ELEMENTS_N,
                          slab);
        pair = next;
    };
    pipeline(count, fetch, consume);
    if (c != SMM_UNUSED)
        tile.flush(call, (Element *)call.c + c);
}
