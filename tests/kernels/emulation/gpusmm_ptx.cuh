/* kernels/device/gpusmm_ptx.cuh for the CPU. */
#pragma once

#define opaque(value) (value)
#define opaque_global(pointer) (pointer)

template <class T> T load_global(const T *from)
{
    return *from;
}

template <class T> void load_global_pair(const T *from, T &x, T &y)
{
    if ((size_t)from % (2 * sizeof(T)))
        emu_fault(716); /* CUDA_ERROR_MISALIGNED_ADDRESS */
    x = from[0];
    y = from[1];
}

template <int BYTES> void copy_async(void *to, const void *from)
{
    emu_copy_async(to, from, BYTES);
}

inline void commit_copies()
{
    emu_commit_copies();
}

template <int PENDING> void await_copies()
{
    emu_await_copies(PENDING);
}

/* This shares the kernels' idea of the fragment layout, so only a real card can prove that. */
template <int ROWS, int SLICES> void mma(double *c, const double *a, const double *b)
{
    constexpr int R = ROWS / 8;
    struct Lane {
        double a[R * SLICES], b[SLICES];
    } mine;
    __builtin_memcpy(mine.a, a, sizeof mine.a);
    __builtin_memcpy(mine.b, b, sizeof mine.b);
    const EmuExchange *warp = emu_exchange(&mine, sizeof mine);
    if (warp->present != ~0U)
        __trap();
    for (int i = 0; i < 2 * R; i++)
        for (int k = 0; k < 4 * SLICES; k++) {
            int q = emu_lane % 4;
            int column = emu_mma_fault == EMU_MMA_C_COLUMNS ? q + i % 2 * 4 : 2 * q + i % 2;
            int row = emu_mma_fault == EMU_MMA_A_REGISTERS ? R - 1 - i / 2 : i / 2;
            int b_lane = emu_mma_fault == EMU_MMA_B_LANES ? 3 - k % 4 : k % 4;
            const Lane *has_a = (const Lane *)warp->slots[emu_lane / 4 * 4 + k % 4];
            const Lane *has_b = (const Lane *)warp->slots[column * 4 + b_lane];
            c[i] += has_a->a[k / 4 * R + row] * has_b->b[k / 4];
        }
}
