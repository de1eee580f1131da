/* The part of C that one thread holds in registers, and the multiply-adds into it.
 *
 * A tile may overhang the matrix. Whatever is read for a row of A or a column of B that does not
 * exist reaches only sums that are never stored. Only k has to be padded with zeros. */
#pragma once

constexpr bool TENSOR = UNIT_K > 1;

/* The tensor cores multiply FP32 operands as FP64: exact, unlike TF32. */
#if UNIT_K > 1
typedef double SumPart;
#else
typedef REAL SumPart;
#endif
typedef Number<SumPart> Sum;

constexpr int LANES = TENSOR ? SMM_WARP : 1; /* threads in a member of a team */
constexpr int SLICE = TENSOR ? 4 : 1;        /* the k of which a thread holds one value */
constexpr int ROWS = TENSOR ? TILE_M * UNIT_M / 8 : TILE_M;
constexpr int COLUMNS = TENSOR ? 2 * TILE_N : TILE_N;

/* With FMA, rows are dealt out in turn, so that C is written in runs. Columns are adjacent where
 * that lets one wide load from shared memory fetch several. */
constexpr bool ADJACENT_COLUMNS = SHARED_MEMORY && !B_ALONG_K;
constexpr int ROW_STEP = TENSOR ? 8 : MEMBERS_M;
constexpr int COLUMN_STEP = TENSOR ? 8 : ADJACENT_COLUMNS ? 1 : MEMBERS_N;

constexpr int VECTOR = 16 / sizeof(Element); /* elements in the widest access */

/* The widest access that divides LENGTHS, which may be several joined by |. */
__device__ constexpr int width_dividing(int lengths)
{
    return (lengths | VECTOR) & -(lengths | VECTOR);
}

/* One side of the product: A with the rows of C, or B with its columns. */
template <int EXTENT_, int PANEL_, int PANELS_, int PITCH_, bool ALONG_K_, bool CONJUGATE_,
          int COUNT_, int STEP_>
struct Side {
    static constexpr int EXTENT = EXTENT_, PANEL = PANEL_, PANELS = PANELS_, PITCH = PITCH_;
    static constexpr bool ALONG_K = ALONG_K_; /* whether k is the contiguous index */
    static constexpr bool CONJUGATE = CONJUGATE_;
    static constexpr int COUNT = COUNT_, STEP = STEP_; /* a thread's values, and their distance */

    template <class T> static INLINE T offset(int i, int k, T pitch)
    {
        return ALONG_K ? k + i * pitch : i + k * pitch;
    }

    /* Whether FIRST + I exists, where LAST is a thread's largest I. Mostly a constant. */
    static INLINE bool exists(int first, int i, int last)
    {
        return i < EXTENT && (PANELS * PANEL - last + i <= EXTENT || first + i < EXTENT);
    }
};

typedef Side<M, PANEL_M, PANELS_M, PITCH_M, A_ALONG_K, CONJUGATE_A, ROWS, ROW_STEP> SideA;
typedef Side<N, PANEL_N, PANELS_N, PITCH_N, B_ALONG_K, CONJUGATE_B, TILE_N, COLUMN_STEP> SideB;

/* A thread's view of one operand, in shared memory if the family uses it. */
template <class S> struct Reader {
    static constexpr int WIDTH =
        SHARED_MEMORY && !S::ALONG_K && S::STEP == 1 ? width_dividing(S::COUNT) : 1;
    struct alignas(WIDTH * sizeof(Element)) Adjacent {
        Element values[WIDTH];
    };

    const Element *at;
    Offset pitch;
    int first;

    INLINE Reader(const Element *matrix, Offset pitch, int first, int k)
        : at(matrix + S::offset(first, k, pitch)), pitch(pitch), first(first)
    {
        if constexpr (!SHARED_MEMORY)
            at = opaque_global(at);
    }

    static INLINE Sum operand(Element element)
    {
        return convert<SumPart>(element, S::CONJUGATE);
    }

    INLINE void read(Sum (&values)[S::COUNT], int k, bool within_k) const
    {
#pragma unroll
        for (int i = 0; i < S::COUNT; i += WIDTH) {
            const Element *from = at + S::offset(i * S::STEP, k, pitch);
            if constexpr (WIDTH > 1) {
                Adjacent adjacent = *(const Adjacent *)from;
#pragma unroll
                for (int j = 0; j < WIDTH; j++)
                    values[i + j] = operand(adjacent.values[j]);
            } else if constexpr (SHARED_MEMORY) {
                values[i] = within_k && i * S::STEP < S::EXTENT ? operand(*from) : Sum();
            } else {
                bool exists = within_k && S::exists(first, i * S::STEP, (S::COUNT - 1) * S::STEP);
                values[i] = exists ? operand(load_element(from)) : Sum();
            }
        }
    }
};

struct Operands {
    Reader<SideA> a;
    Reader<SideB> b;
    int k; /* this thread's place in a slice */
};

/* DEPTH_ values of k from both operands, in registers. */
template <int DEPTH_> struct Fragments {
    static constexpr int SLICES = (DEPTH_ + SLICE - 1) / SLICE;
    Sum a[SLICES][ROWS], b[SLICES][TILE_N];

    INLINE void read(const Operands &from, int start)
    {
#pragma unroll
        for (int s = 0; s < SLICES; s++) {
            bool within_k = (s + 1) * SLICE <= DEPTH_ || s * SLICE + from.k < DEPTH_;
            from.a.read(a[s], start + s * SLICE, within_k);
            from.b.read(b[s], start + s * SLICE, within_k);
        }
    }
};

struct Tile {
    Sum sums[ROWS][COLUMNS];
    int row, column, k; /* where this thread starts to read its panel of A and B */
    int c_row, c_column;

    /* THREAD counts within the team, whose panel of C starts at (TOP, LEFT). */
    INLINE Tile(unsigned thread, int top, int left) : sums()
    {
        int x = thread / LANES % MEMBERS_M;
        int y = thread / LANES / MEMBERS_M;
        int group = thread % LANES / 4;
        k = thread % SLICE;
        int member_column = TENSOR || ADJACENT_COLUMNS ? y * TILE_N * UNIT_N : y;
        row = TENSOR ? x * TILE_M * UNIT_M + group : x;
        column = member_column + group;
        c_row = top + row;
        c_column = left + member_column + 2 * k;
    }

    INLINE Operands operands(const Element *a, Offset pitch_a, const Element *b,
                             Offset pitch_b) const
    {
        return {{a, pitch_a, row, k}, {b, pitch_b, column, k}, k};
    }

    /* The last slices go through a shallower instruction, so that k is padded only to 4. */
    template <int FIRST = 0, int DEPTH_> INLINE void multiply(const Fragments<DEPTH_> &from)
    {
        constexpr int SLICES = Fragments<DEPTH_>::SLICES;
        if constexpr (!TENSOR) {
#pragma unroll
            for (int s = 0; s < SLICES; s++)
                outer_product(from.a[s], from.b[s]);
        } else if constexpr (FIRST < SLICES) {
            constexpr int LEFT = SLICES - FIRST;
            constexpr int TAKEN = LEFT >= UNIT_K / 4 ? UNIT_K / 4 : LEFT >= 2 ? 2 : 1;
            tensor_product<TAKEN>(from.a + FIRST, from.b + FIRST);
            multiply<FIRST + TAKEN>(from);
        }
    }

    /* Read and multiply DEPTH_ values of k, CHUNK at a time. */
    template <int DEPTH_, int CHUNK, int UNROLL> INLINE void accumulate(const Operands &from)
    {
        constexpr int WHOLE = DEPTH_ / CHUNK * CHUNK;
#pragma unroll UNROLL
        for (int start = 0; start < WHOLE; start += CHUNK) {
            Fragments<CHUNK> fragments;
            fragments.read(from, start);
            multiply(fragments);
        }
        if constexpr (WHOLE < DEPTH_) {
            Fragments<DEPTH_ - WHOLE> fragments;
            fragments.read(from, WHOLE);
            multiply(fragments);
        }
    }

    /* Call VISIT with each sum that lies inside C, and its address; the first is at C. */
    template <class T, class Visit> INLINE void each(T *c, Offset pitch, Visit visit)
    {
#pragma unroll
        for (int j = 0; j < COLUMNS; j++) {
#pragma unroll
            for (int i = 0; i < ROWS; i++)
                if (SideA::exists(c_row, i * ROW_STEP, (ROWS - 1) * ROW_STEP) &&
                    SideB::exists(c_column, column_offset(j), column_offset(COLUMNS - 1)))
                    visit(sums[i][j], c + i * ROW_STEP);
            c = advance(c, (column_offset(j + 1) - column_offset(j)) * pitch);
        }
    }

    INLINE void clear()
    {
#pragma unroll
        for (int i = 0; i < ROWS * COLUMNS; i++)
            sums[i % ROWS][i / ROWS] = Sum();
    }

  private:
    static __device__ constexpr int column_offset(int j)
    {
        return TENSOR ? j / 2 * 8 + j % 2 : j * COLUMN_STEP;
    }

    INLINE void outer_product(const Sum *a, const Sum *b)
    {
#pragma unroll
        for (int j = 0; j < TILE_N; j++)
#pragma unroll
            for (int i = 0; i < ROWS; i++)
                multiply_add(sums[i][j], a[i], b[j]);
    }

    template <int SLICES> INLINE void tensor_product(const Sum (*a)[ROWS], const Sum (*b)[TILE_N])
    {
        constexpr int R = UNIT_M == 16 ? 2 : 1;
#pragma unroll
        for (int at = 0; at < TILE_M * TILE_N; at++) {
            int i = at % TILE_M * R, j = at / TILE_M;
            Sum as[R * SLICES], bs[SLICES], cs[2 * R];
#pragma unroll
            for (int s = 0; s < R * SLICES; s++) {
                as[s] = a[s / R][i + s % R];
                bs[s / R] = b[s / R][j];
            }
#pragma unroll
            for (int r = 0; r < 2 * R; r++)
                cs[r] = sums[i + r / 2][2 * j + r % 2];
            mma<UNIT_M, SLICES>(cs, as, bs);
#pragma unroll
            for (int r = 0; r < 2 * R; r++)
                sums[i + r / 2][2 * j + r % 2] = cs[r];
        }
    }
};
