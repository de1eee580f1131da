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
    int pair = pair_of(0), next;

    auto look_ahead = [&](int item) { next = pair_of(item + 1); };
    auto fetch = [&](int item, int slab, Element *stage) {
        int offset = incoming;
        if (slab == SLABS - 1)
            incoming = operand(item + 1);
        if (offset != SMM_UNUSED && group < PATCH)
            copy_slab<SideA, COPIERS>(copier, stage + slot * ELEMENTS_M,
                                      (const Element *)call.a + offset, M, panel.top, slab);
        else if (offset != SMM_UNUSED)
            copy_slab<SideB, COPIERS>(copier, stage + PATCH * ELEMENTS_M + slot * ELEMENTS_N,
                                      (const Element *)call.b + offset, N, panel.left, slab);
    };
    auto consume = [&](int, int slab, const Element *stage) {
        if (pair != SMM_UNUSED)
            multiply_slab(tile, stage + (unsigned)pair % SMM_MAX_PATCH * ELEMENTS_M,
                          stage + PATCH * ELEMENTS_M + (unsigned)pair / SMM_MAX_PATCH * ELEMENTS_N,
                          slab);
        if (slab == SLABS - 1)
            pair = next;
    };
    pipeline(count, look_ahead, fetch, consume);
    if (c != SMM_UNUSED)
        flush(call, tile, (Element *)call.c + c);
}
