/* Slabs of A and B on their way through shared memory: with one stage by plain loads, with more by
 * asynchronous copies that run ahead of the arithmetic. */
#pragma once

constexpr int LAST_DEPTH = K - (SLABS - 1) * DEPTH;
constexpr int STAGE_ELEMENTS = PATCH * (ELEMENTS_M + ELEMENTS_N);

/* COPIERS threads copy LINES lines of LENGTH elements, WIDTH at a time; at most MAX_LINES of
 * MAX_LENGTH. Each thread keeps its place in the line, so its addresses differ by constants. */
template <int COPIERS, int WIDTH, int MAX_LENGTH, int MAX_LINES, int PITCH>
INLINE void copy_lines(unsigned copier, Element *to, const Element *from, Offset pitch, int length,
                       int lines)
{
    constexpr int ACROSS = MAX_LENGTH / WIDTH < COPIERS ? MAX_LENGTH / WIDTH : COPIERS;
    constexpr int DOWN = COPIERS / ACROSS;
    /* Plain loads overlap only if unrolled. Asynchronous copies always do, so theirs stay a loop
     * where it is long or its addresses are not constants, which keeps the compile short. */
    constexpr bool SHORT = (MAX_LINES + DOWN - 1) / DOWN * (MAX_LENGTH / WIDTH / ACROSS) <= 16;
    constexpr int UNROLL = SHORT && (STAGES == 1 || !GAPS) ? 16 : STAGES == 1 ? 8 : 4;
    int x = copier % ACROSS * WIDTH;
    int y = copier / ACROSS;
    if (y >= DOWN)
        return;
    to += opaque(x + y * PITCH);
    from = opaque_global(from + x + y * pitch);
#pragma unroll UNROLL
    for (int line = 0; line < MAX_LINES; line += DOWN) {
#pragma unroll
        for (int at = 0; at < MAX_LENGTH; at += ACROSS * WIDTH) {
            if (x + at >= length || y + line >= lines)
                continue;
            if constexpr (STAGES == 1)
                to[at + line * PITCH] = load_element(from + at);
            else
                copy_async<WIDTH * sizeof(Element)>(to + at + line * PITCH, from + at);
        }
        from = advance(from, DOWN * pitch);
    }
}

/* Copy one slab of the panel that starts at FIRST: in wide pieces where this matrix is aligned for
 * them, and never a byte from outside it. */
template <class S, int COPIERS>
INLINE void copy_slab(unsigned copier, Element *to, const Element *matrix, Offset pitch, int first,
                      int slab)
{
    constexpr int MAX_EXTENT = S::PANELS > 1 ? S::PANEL : S::EXTENT;
    constexpr int MAX_LENGTH = S::ALONG_K ? DEPTH : MAX_EXTENT;
    constexpr int MAX_LINES = S::ALONG_K ? MAX_EXTENT : DEPTH;
    constexpr int WIDTH =
        STAGES == 1 ? 1 : width_dividing(MAX_LENGTH | (S::ALONG_K ? K : S::EXTENT));

    int extent = S::PANELS > 1 ? min(S::PANEL, S::EXTENT - first) : S::EXTENT;
    int depth = slab == SLABS - 1 ? LAST_DEPTH : DEPTH;
    int length = S::ALONG_K ? depth : extent;
    int lines = S::ALONG_K ? extent : depth;
    const Element *from = matrix + S::offset(first, slab * DEPTH, pitch);
    if (WIDTH > 1 && ((unsigned long long)matrix / sizeof(Element) | pitch) % WIDTH == 0)
        copy_lines<COPIERS, WIDTH, MAX_LENGTH, MAX_LINES, S::PITCH>(copier, to, from, pitch, length,
                                                                    lines);
    else
        copy_lines<COPIERS, 1, MAX_LENGTH, MAX_LINES, S::PITCH>(copier, to, from, pitch, length,
                                                                lines);
}

INLINE void multiply_slab(Tile &tile, const Element *a, const Element *b, int slab)
{
    /* A chunk along k lets the compiler merge the loads of an operand that is contiguous in k. */
    constexpr int CHUNK = TENSOR ? UNIT_K : A_ALONG_K || B_ALONG_K ? VECTOR : 1;
    constexpr int INSTRUCTIONS = TILE_M * TILE_N * (TENSOR ? 8 : CHUNK) * PARTS * PARTS;
    constexpr int BUDGET = LAST_DEPTH == DEPTH ? 128 : 64; /* instructions in each loop below */
    constexpr int UNROLL = (BUDGET + INSTRUCTIONS - 1) / INSTRUCTIONS;
    Operands operands = tile.operands(a, PITCH_M, b, PITCH_N);
    if (LAST_DEPTH == DEPTH || slab < SLABS - 1)
        tile.accumulate<DEPTH, CHUNK, UNROLL>(operands);
    else
        tile.accumulate<LAST_DEPTH, CHUNK, UNROLL>(operands);
}

/* The block's panel of C. Blocks that share a product are neighbours, and so share it in L2. */
struct Panel {
    unsigned team;
    int top, left;

    INLINE Panel()
        : team(blockIdx.x / (PANELS_M * PANELS_N)), top(blockIdx.x % PANELS_M * PANEL_M),
          left(blockIdx.x / PANELS_M % PANELS_N * PANEL_N)
    {
    }
};

/* Take COUNT items through the stages, slab by slab. FETCH and CONSUME are called with an item, a
 * slab and a stage, each in order. One barrier a step both publishes the oldest stage and frees
 * the one that was consumed last.
 *
 * Loads return in order, so one that followed a step's copies would wait for them. What CONSUME
 * needs from global memory is therefore read before them, by LOOK_AHEAD with the same item. */
template <class LookAhead, class Fetch, class Consume>
INLINE void pipeline(int count, LookAhead look_ahead, Fetch fetch, Consume consume)
{
    extern __shared__ __align__(16) Element stages[];
    int filling = 0;
#pragma unroll 1
    for (int step = 1 - STAGES; step < count * SLABS; step++) {
        if constexpr (STAGES > 1)
            await_copies<STAGES - 2>();
        __syncthreads();
        look_ahead((unsigned)max(step, 0) / SLABS);
        unsigned ahead = step + STAGES - 1;
        if ((int)ahead < count * SLABS)
            fetch(ahead / SLABS, ahead % SLABS, stages + filling * STAGE_ELEMENTS);
        if constexpr (STAGES > 1)
            commit_copies();
        else
            __syncthreads();
        filling = filling == STAGES - 1 ? 0 : filling + 1;
        if (step >= 0)
            consume((unsigned)step / SLABS, (unsigned)step % SLABS,
                    stages + filling * STAGE_ELEMENTS);
    }
}
