// A block copies a tile of one plane, with its halo, into shared memory. Each thread keeps DEPTH rows of RUN
// sums and a patch of taps in registers, and walks down the tile, so one 16-byte load feeds dozens of
// multiplications. A small stencil is one patch. A larger one is cut into patches with no padding, which
// would spread a NaN too far. Stencils too large for one halo, and those of higher rank, take several passes.
#include "shared_memory.cuh"
#include "stencil.cuh"

// How the taps along one axis are cut: into passes, each of whole steps, but for a tail at the very end.
template <int STEP_, int TAIL_, int PASS_> struct Cut {
    static constexpr int STEP = STEP_, TAIL = TAIL_, PASS = PASS_;
};

template <class Vertical_, class Horizontal_, int ACROSS_, int DOWN_, int RUN_, int DEPTH_, int BLOCKS_,
          bool ONE_PASS_, bool DENSE_, bool PACKED_>
struct PlaneTile { // correlate_tuning.py explains the fields
    using Vertical = Vertical_;
    using Horizontal = Horizontal_;
    static constexpr int ACROSS = ACROSS_, DOWN = DOWN_, RUN = RUN_, DEPTH = DEPTH_, BLOCKS = BLOCKS_;
    static constexpr bool ONE_PASS = ONE_PASS_, DENSE = DENSE_, PACKED = PACKED_;
    static constexpr int THREADS = ACROSS * DOWN, WIDTH = ACROSS * RUN, HEIGHT = DOWN * DEPTH;
    static constexpr int COLUMNS = WIDTH + Horizontal::PASS - 1, ROWS = HEIGHT + Vertical::PASS - 1;
    static constexpr int PITCH = round_up(COLUMNS, 4), TAP_PITCH = round_up(Horizontal::PASS, 4);
};

template <class Problem> struct TileJob {
    Problem problem;
    i64 row_tiles, column_tiles, tap_planes;
    i64 abreast; // planes that interleave in memory, and so should run together
};

template <class Problem, class Out, int RUN, class Sum>
__device__ void write_run(Out* to, const Sum (&sums)[RUN]) {
    constexpr int SIZE = lesser<int>(RUN, 16 / sizeof(Out));
    struct alignas(SIZE * sizeof(Out)) Piece {
        Out items[SIZE];
    };
#pragma unroll
    for (int first = 0; first < RUN; first += SIZE) {
        Piece piece;
#pragma unroll
        for (int i = 0; i < SIZE; ++i) {
            if constexpr (same_type<Out, Sum>) piece.items[i] = sums[first + i];
            else piece.items[i] = Problem::result(sums[first + i]);
        }
        *reinterpret_cast<Piece*>(to + first) = piece;
    }
}

template <class Problem, class Tile, int HIGH, int WIDE, class Sum, class Sample, class Tap>
__device__ __forceinline__ void add_patch(Sum (&sums)[Tile::DEPTH][Tile::RUN], const Sample* samples,
                                          const Tap* taps) {
    Tap patch[HIGH][WIDE];
#pragma unroll
    for (int row = 0; row < Tile::DEPTH + HIGH - 1; ++row) {
        if (row < HIGH) load_packs(patch[row], taps + row * Tile::TAP_PITCH);
        Sample window[Tile::RUN + WIDE - 1];
        load_packs(window, samples + row * Tile::PITCH);
#pragma unroll
        for (int d = 0; d < Tile::DEPTH; ++d) {
            if (row - d < 0 || row - d >= HIGH) continue;
#pragma unroll
            for (int k = 0; k < WIDE; ++k)
#pragma unroll
                for (int r = 0; r < Tile::RUN; ++r)
                    Problem::add(sums[d][r], patch[row - d][k], window[k + r]);
        }
    }
}

template <class Problem, class Tile, int HIGH, class Sum, class Sample, class Tap>
__device__ __forceinline__ void add_band(Sum (&sums)[Tile::DEPTH][Tile::RUN], const Sample* samples,
                                         const Tap* taps, int wide) {
    using Cut = typename Tile::Horizontal;
    if constexpr (Cut::STEP == Cut::PASS && Cut::TAIL == 0) {
        add_patch<Problem, Tile, HIGH, Cut::STEP>(sums, samples, taps);
    } else {
        int k = 0;
#pragma unroll 1
        for (; k + Cut::STEP <= wide; k += Cut::STEP)
            add_patch<Problem, Tile, HIGH, Cut::STEP>(sums, samples + k, taps + k);
        if constexpr (Cut::TAIL > 0)
            if (k < wide) add_patch<Problem, Tile, HIGH, Cut::TAIL>(sums, samples + k, taps + k);
    }
}

template <class Problem, class Tile, class Sum, class Sample, class Tap>
__device__ __forceinline__ void add_pass(Sum (&sums)[Tile::DEPTH][Tile::RUN], const Sample* samples,
                                         const Tap* taps, int high, int wide) {
    using Cut = typename Tile::Vertical;
    if constexpr (Cut::STEP == Cut::PASS && Cut::TAIL == 0) {
        add_band<Problem, Tile, Cut::STEP>(sums, samples, taps, wide);
    } else {
#pragma unroll 1
        for (; high >= Cut::STEP; high -= Cut::STEP) {
            add_band<Problem, Tile, Cut::STEP>(sums, samples, taps, wide);
            samples += Cut::STEP * Tile::PITCH, taps += Cut::STEP * Tile::TAP_PITCH;
        }
        if constexpr (Cut::TAIL > 0)
            if (high > 0) add_band<Problem, Tile, Cut::TAIL>(sums, samples, taps, wide);
    }
}

// A thread copies every ACROSS-th sample of every DOWN-th row. `to` and `from` point at its first.
template <class Tile, class Sample, class Stored>
__device__ __forceinline__ void stage_inside(Sample* to, const Stored* from, i64 row_step, i64 column_step,
                                             int row, int column) {
    constexpr int TURNS = (Tile::ROWS + Tile::DOWN - 1) / Tile::DOWN;
    constexpr int SLOTS = (Tile::COLUMNS + Tile::ACROSS - 1) / Tile::ACROSS;
    const auto is_mine = [&](int turn, int slot) {
        return turn < TURNS && (turn < Tile::ROWS / Tile::DOWN || row < Tile::ROWS % Tile::DOWN) &&
               (slot < Tile::COLUMNS / Tile::ACROSS || column < Tile::COLUMNS % Tile::ACROSS);
    };
    const auto target = [&](int turn, int slot) {
        return to + turn * Tile::DOWN * Tile::PITCH + slot * Tile::ACROSS;
    };
    const i64 row_jump = Tile::DOWN * row_step * i64(sizeof(Stored));
    const i64 jump = Tile::ACROSS * (Tile::DENSE ? 1 : column_step);
    if constexpr (same_type<Stored, Sample>) {
#pragma unroll
        for (int turn = 0; turn < TURNS; ++turn, from = moved(from, row_jump))
#pragma unroll
            for (int slot = 0; slot < SLOTS; ++slot)
                if (is_mine(turn, slot)) copy_async(target(turn, slot), from + slot * jump);
    } else {
        // Loads go out in batches, since each conversion would otherwise wait for its own.
        constexpr int BATCH = greater<int>(1, (sizeof(Stored) > 4 ? 16 : 32) / SLOTS);
#pragma unroll
        for (int first = 0; first < TURNS; first += BATCH) {
            Stored held[BATCH][SLOTS] = {};
#pragma unroll
            for (int i = 0; i < BATCH; ++i, from = moved(from, row_jump))
#pragma unroll
                for (int slot = 0; slot < SLOTS; ++slot)
                    if (is_mine(first + i, slot)) held[i][slot] = from[slot * jump];
#pragma unroll
            for (int i = 0; i < BATCH; ++i)
#pragma unroll
                for (int slot = 0; slot < SLOTS; ++slot)
                    if (is_mine(first + i, slot)) *target(first + i, slot) = widened<Sample>(held[i][slot]);
        }
    }
}

// Starts copying the tile whose corner is at `top` and `left` in a plane.
template <class Tile, class Problem>
__device__ __forceinline__ void stage(const Problem& problem, typename Problem::Sample* samples,
                                      Meeting plane, i64 top, i64 left) {
    using Sample = typename Problem::Sample;
    const Axis &rows = problem.axes[Problem::RANK - 2], &columns = problem.axes[Problem::RANK - 1];
    const int my_row = threadIdx.x / Tile::ACROSS, my_column = threadIdx.x % Tile::ACROSS;
    if (!plane.is_fill && top >= 0 && top + Tile::ROWS <= rows.length && left >= 0 &&
        left + Tile::COLUMNS <= columns.length) {
        const i64 offset = plane.sample + (top + my_row) * rows.step + (left + my_column) * columns.step;
        stage_inside<Tile>(samples + my_row * Tile::PITCH + my_column, problem.x + offset, rows.step,
                           columns.step, my_row, my_column);
        return;
    }
    const Sample fill = problem.fill();
    // Rows that lie inside need no boundary rule, and a loop without one keeps its loads in flight.
    const int begin = lesser<i64>(greater<i64>(-top, 0), Tile::ROWS);
    const int end = greater<i64>(lesser<i64>(rows.length - top, Tile::ROWS), 0);
    const auto copy = [&](Sample* to, i64 offset) {
        if constexpr (same_type<typename Problem::Stored, Sample>) copy_async(to, problem.x + offset);
        else *to = widened<Sample>(problem.x[offset]);
    };
#pragma unroll 1
    for (int column = my_column; column < Tile::COLUMNS; column += Tile::ACROSS) {
        const i64 j = plane.is_fill ? -1 : problem.source(columns, left + column);
        const i64 offset = plane.sample + j * columns.step;
#pragma unroll 1
        for (int row = my_row; row < Tile::ROWS;) {
            if (j >= 0 && row >= begin && row < end) {
#pragma unroll 4
                for (; row < end; row += Tile::DOWN)
                    copy(samples + row * Tile::PITCH + column, offset + (top + row) * rows.step);
            } else {
                const i64 i = j < 0 ? -1 : problem.source(rows, top + row);
                if (i < 0) samples[row * Tile::PITCH + column] = fill;
                else copy(samples + row * Tile::PITCH + column, offset + i * rows.step);
                row += Tile::DOWN;
            }
        }
    }
}

template <class Problem, class Tile>
__global__ void __launch_bounds__(Tile::THREADS, Tile::BLOCKS)
    correlate_tiles(const __grid_constant__ TileJob<Problem> job) {
    using Sample = typename Problem::Sample;
    using Tap = typename Problem::Tap;
    using Sum = typename Problem::Sum;
    using Out = typename Problem::Out;
    constexpr int OUTER = Problem::RANK - 2, HIGH = Tile::Vertical::PASS, WIDE = Tile::Horizontal::PASS;
    constexpr bool ONE_PASS = Tile::ONE_PASS;
    const Problem& problem = job.problem;
    const Axis &rows = problem.axes[OUTER], &columns = problem.axes[OUTER + 1];

    const unsigned abreast = OUTER ? job.abreast : 1, across = job.column_tiles, down = job.row_tiles;
    const unsigned tile = blockIdx.x / abreast, band = tile / across;
    const unsigned plane = OUTER ? band / down * abreast + blockIdx.x % abreast : 0;
    const i64 first_row = i64(OUTER ? band % down : band) * Tile::HEIGHT;
    const i64 first_column = i64(tile % across) * Tile::WIDTH;
    const int my_row = threadIdx.x / Tile::ACROSS * Tile::DEPTH, lane = threadIdx.x % Tile::ACROSS;

    Sample* samples = reinterpret_cast<Sample*>(shared_memory());
    Tap* taps = reinterpret_cast<Tap*>(samples + Tile::ROWS * Tile::PITCH);
    Sum sums[Tile::DEPTH][Tile::RUN] = {};

#pragma unroll 1
    for (i64 tap_plane = 0; tap_plane < (ONE_PASS || !OUTER ? 1 : job.tap_planes); ++tap_plane) {
        const Meeting at = problem.template meeting<OUTER>(plane, tap_plane);
#pragma unroll 1
        for (i64 tap_row = 0; tap_row < (ONE_PASS ? 1 : rows.taps); tap_row += HIGH) {
#pragma unroll 1
            for (i64 tap_column = 0; tap_column < (ONE_PASS ? 1 : columns.taps); tap_column += WIDE) {
                const i64 top = rows.origin + first_row + tap_row;
                const i64 left = columns.origin + first_column + tap_column;
                if (!ONE_PASS && problem.is_zero_outside() &&
                    (at.is_fill || top >= rows.length || top + Tile::ROWS <= 0 || left >= columns.length ||
                     left + Tile::COLUMNS <= 0))
                    continue;
                stage<Tile>(problem, samples, at, top, left);
                const int high = lesser<i64>(HIGH, rows.taps - tap_row);
                const int wide = lesser<i64>(WIDE, columns.taps - tap_column);
                const i64 corner = at.tap + tap_row * rows.tap_step + tap_column * columns.tap_step;
                for (int entry = threadIdx.x; entry < high * WIDE; entry += Tile::THREADS) {
                    const int i = entry / WIDE, j = entry % WIDE;
                    if (j < wide)
                        taps[i * Tile::TAP_PITCH + j] =
                            problem.tap(corner + i * rows.tap_step + j * columns.tap_step);
                }
                await_copies();
                __syncthreads();
                add_pass<Problem, Tile>(sums, samples + my_row * Tile::PITCH + lane * Tile::RUN, taps, high,
                                        wide);
                if (!ONE_PASS || !Tile::PACKED) __syncthreads();
            }
        }
    }

    const int depth = lesser<i64>(Tile::DEPTH, rows.outputs - first_row - my_row);
    const int width = lesser<i64>(Tile::WIDTH, columns.outputs - first_column);
    const i64 step = Tile::PACKED || Tile::DENSE ? 1 : columns.out_step;
    Out* to = problem.y + problem.template out_offset<OUTER>(plane) + (first_row + my_row) * rows.out_step +
              first_column * step;
    if constexpr (Tile::PACKED) {
#pragma unroll
        for (int d = 0; d < Tile::DEPTH; ++d, to += rows.out_step)
            if (d < depth && lane * Tile::RUN < width) write_run<Problem>(to + lane * Tile::RUN, sums[d]);
    } else {
        // Sums go through shared memory, so that neighbouring threads store neighbouring outputs.
        Sum* staged = reinterpret_cast<Sum*>(shared_memory()) + my_row * Tile::WIDTH;
#pragma unroll
        for (int d = 0; d < Tile::DEPTH; ++d)
            write_run<Problem>(staged + d * Tile::WIDTH + lane * Tile::RUN, sums[d]);
        __syncthreads();
#pragma unroll
        for (int d = 0; d < Tile::DEPTH; ++d, to += rows.out_step)
#pragma unroll
            for (int r = 0; r < Tile::RUN; ++r) {
                const int column = lane + r * Tile::ACROSS;
                if (d < depth && column < width)
                    to[column * step] = Problem::result(staged[d * Tile::WIDTH + column]);
            }
    }
}
