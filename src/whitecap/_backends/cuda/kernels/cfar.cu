// A block takes a tile of ROWS rows. First its threads sum down the columns, straight from memory, into two
// shared planes: over the window's `whole` height, and over its reference rows alone, the `ring`. Then each
// sums along a row for RUN cells: the ring over the guard columns, and the whole beside them. A window too
// wide for the planes is taken in rounds. Nothing is ever subtracted, so a strong cell costs its neighbours
// no digits. With one row, there is nothing to sum down, and only the whole plane exists. A window of usual
// size is compiled in, which unrolls every sum and reads each cell once.
#include "numbers.cuh"
#include "shared_memory.cuh"

struct AnyWindow {
    static constexpr bool HELD = false;
    i64 guard_rows, reach_rows, guard_columns, reach_columns;
    i64 span, pitch; // the window's columns in a round, and the planes' width
};

template <int GUARD_ROWS, int REACH_ROWS, int GUARD_COLUMNS, int REACH_COLUMNS, int PITCH> struct HeldWindow {
    static constexpr bool HELD = true;
    static constexpr i64 guard_rows = GUARD_ROWS, reach_rows = REACH_ROWS, guard_columns = GUARD_COLUMNS,
                         reach_columns = REACH_COLUMNS, span = 2 * REACH_COLUMNS + 1, pitch = PITCH;
    AnyWindow unread;
};

template <class Stored, class Real, class Window> struct CfarJob {
    const Stored* x;
    Real* thresholds;
    bool* detections;
    i64 plane_stride, row_stride, column_stride, rows, columns;
    i64 tiles_down, tiles_across;
    Window window;
    double rarity, inner_factor;
};

__host__ __device__ constexpr int next_part(int part) {
    int factor = 2;
    while (factor < part && part % factor != 0) ++factor;
    return greater(part / factor, 1);
}

// `sums[k] += cell(k) + ... + cell(k + terms - 1)`. PART neighbouring windows share the cells that are in
// all of them, and build the rest from both ends.
template <bool HELD, int RUN, int PART = RUN, class Real, class Cell>
__device__ __forceinline__ void add_windows(Real (&sums)[RUN], int terms, Cell cell) {
    if constexpr (PART > 1) {
        if (terms < PART - 1) return add_windows<HELD, RUN, next_part(PART)>(sums, terms, cell);
    }
#pragma unroll
    for (int first = 0; first < RUN; first += PART) {
        Real before = 0, after = 0;
#pragma unroll HELD ? 128 : 4
        for (int n = PART - 1; n < terms; ++n) before += cell(first + n);
#pragma unroll
        for (int k = PART - 1; k >= 0; --k) {
            if (k < PART - 1) before += cell(first + k);
            sums[first + k] += before;
        }
#pragma unroll
        for (int k = 1; k < PART; ++k) after += cell(first + terms + k - 1), sums[first + k] += after;
    }
}

__device__ inline i64 cells_within(i64 centre, i64 reach, i64 length) {
    return lesser(centre + reach + 1, length) - greater<i64>(centre - reach, 0);
}

template <class Stored, class Real, class Window, int THREADS, int ROWS, int RUN> struct CfarTile {
    static constexpr int WIDTH = THREADS / ROWS * RUN, DOWN = 8;
    static constexpr bool HELD = Window::HELD;
    const CfarJob<Stored, Real, Window>& job;
    i64 plane, top, left;
    int pitch;
    const Stored* x;
    Real *whole, *ring;

    __device__ CfarTile(const CfarJob<Stored, Real, Window>& job) : job(job), pitch(job.window.pitch) {
        const unsigned across = job.tiles_across, down = job.tiles_down, band = blockIdx.x / across;
        plane = band / down, top = i64(band % down) * ROWS, left = i64(blockIdx.x % across) * WIDTH;
        x = job.x + plane * job.plane_stride;
        whole = (Real*)shared_memory(), ring = whole + (ROWS > 1 ? ROWS * pitch : 0);
    }

    // Fills `count` columns of the planes, from the array's column `first` on.
    __device__ __forceinline__ void sum_down(i64 first, int count) const {
        if constexpr (ROWS == 1) {
            const Stored* from = x + top * job.row_stride + (first + threadIdx.x) * job.column_stride;
            const i64 jump = THREADS * job.column_stride * i64(sizeof(Stored));
            const int low = lesser<i64>(greater<i64>(-first, 0), count);
            const unsigned inside = greater<i64>(lesser<i64>(job.columns - first, count) - low, 0);
#pragma unroll 8
            for (int column = threadIdx.x; column < count; column += THREADS, from = moved(from, jump))
                whole[column] = widened<Real>(unsigned(column - low) < inside ? *from : Stored{});
        } else {
            for (unsigned item = threadIdx.x; item < count * (ROWS / DOWN); item += THREADS) {
                const int row = item / count * DOWN, column = item % count;
                Real rings[DOWN] = {}, guards[DOWN] = {};
                if (top + row < job.rows && u64(first + column) < u64(job.columns))
                    sum_column(rings, guards, top + row, x + (first + column) * job.column_stride);
#pragma unroll
                for (int k = 0; k < DOWN; ++k) {
                    ring[(row + k) * pitch + column] = rings[k];
                    whole[(row + k) * pitch + column] = rings[k] + guards[k];
                }
            }
        }
    }

    __device__ __forceinline__ void sum_column(Real (&rings)[DOWN], Real (&guards)[DOWN], i64 row,
                                               const Stored* column) const {
        const int guard = job.window.guard_rows, reach = job.window.reach_rows;
        const auto add_rows = [&](auto cell) {
#pragma unroll HELD ? 2 : 1
            for (int side = 0; side < 2; ++side)
                add_windows<HELD>(rings, reach - guard,
                                  [&](int n) { return cell(n + (side ? reach + guard + 1 : 0)); });
            add_windows<HELD>(guards, 2 * guard + 1, [&](int n) { return cell(n + reach - guard); });
        };
        const i64 first = row - reach, step = job.row_stride * i64(sizeof(Stored));
        const Stored* from = moved(column, first * step);
        const int low = greater<i64>(-first, 0), count = 2 * reach + DOWN;
        const unsigned inside = lesser<i64>(job.rows - first, count) - low;
        if (HELD && inside == count && step == unsigned(step))
            add_rows([&](int n) { return widened<Real>(*moved(from, u64(unsigned(step)) * unsigned(n))); });
        else
            add_rows([&](int n) {
                return widened<Real>(unsigned(n - low) < inside ? *moved(from, n * step) : Stored{});
            });
    }

    // For the round whose planes start at the window's column `offset`, counted from its middle.
    __device__ __forceinline__ void sum_along(Real (&sums)[RUN], int mine, i64 offset) const {
        const auto add_part = [&](int part) {
            const i64 guard = job.window.guard_columns, reach = job.window.reach_columns;
            const i64 low = greater(offset, part == 0 ? -reach : part == 1 ? -guard : guard + 1);
            const i64 high = lesser(offset + job.window.span, part == 0   ? -guard
                                                              : part == 1 ? guard + 1
                                                                          : reach + 1);
            const Real* from = (part == 1 ? ring : whole) + mine + int(low - offset);
            if (low < high) add_windows<HELD>(sums, high - low, [&](int n) { return from[n]; });
        };
        if constexpr (HELD) {
            add_part(0);
            if (ROWS > 1) add_part(1);
            add_part(2);
        } else {
#pragma unroll 1
            for (int part = 0; part < 3; part += ROWS > 1 ? 1 : 2) add_part(part);
        }
    }

    __device__ __forceinline__ Real factor(i64 row, i64 column) const {
        const i64 cells = cells_within(row, job.window.reach_rows, job.rows) *
                              cells_within(column, job.window.reach_columns, job.columns) -
                          cells_within(row, job.window.guard_rows, job.rows) *
                              cells_within(column, job.window.guard_columns, job.columns);
        return expm1(Real(job.rarity) / Real(cells));
    }

    // The sums are in the whole plane. Neighbouring threads take neighbouring cells.
    __device__ __forceinline__ void decide() const {
        constexpr int DEEP = ROWS > 1 ? THREADS / WIDTH : 0, WIDE = ROWS > 1 ? 0 : THREADS;
        const int row = ROWS > 1 ? threadIdx.x / WIDTH : 0, column = threadIdx.x % WIDTH;
        const int rows = lesser<i64>(job.rows - top, ROWS), columns = lesser<i64>(job.columns - left, WIDTH);
        const int left_over = ROWS > 1 ? rows - row : columns - column;
        const int count = column < columns ? (left_over + DEEP + WIDE - 1) / (DEEP + WIDE) : 0;
        const Stored* from = x + (top + row) * job.row_stride + (left + column) * job.column_stride;
        const i64 jump = DEEP * job.row_stride + WIDE * job.column_stride, step = DEEP * job.columns + WIDE;
        Real* mine = whole + row * pitch + column;
        Stored powers[RUN] = {};
#pragma unroll
        for (int k = 0; k < RUN; ++k, from = moved(from, jump * i64(sizeof(Stored))))
            if (k < count) powers[k] = *from;

        // The tile's cells in these bounds have a whole window, and share a factor.
        const auto bound = [](i64 place) { return int(greater<i64>(lesser<i64>(place, ROWS * WIDTH), 0)); };
        const i64 high = job.window.reach_rows, wide = job.window.reach_columns;
        const int first_row = bound(high - top), stop_row = bound(job.rows - high - top);
        const int first_column = bound(wide - left), stop_column = bound(job.columns - wide - left);
        const auto is_inner = [&](int k) {
            return row + k * DEEP >= first_row && row + k * DEEP < stop_row &&
                   column + k * WIDE >= first_column && column + k * WIDE < stop_column;
        };
        const bool all_inner = is_inner(0) && is_inner(RUN - 1);
#pragma unroll 1
        for (int k = 0; !all_inner && k < count; ++k)
            mine[k * (DEEP * pitch + WIDE)] *=
                is_inner(k) ? Real(job.inner_factor) : factor(top + row + k * DEEP, left + column + k * WIDE);
        const Real rest = all_inner ? Real(job.inner_factor) : Real(1);
        const i64 cell = (plane * job.rows + top + row) * job.columns + left + column;
        Real* thresholds = job.thresholds + cell;
        bool* detections = job.detections + cell;
#pragma unroll
        for (int k = 0; k < RUN;
             ++k, thresholds = moved(thresholds, step * i64(sizeof(Real))), detections += step) {
            const Real threshold = rest * mine[k * (DEEP * pitch + WIDE)];
            const bool exceeds = widened<Real>(powers[k]) > threshold;
            if (k < count) *thresholds = threshold, *detections = exceeds;
        }
    }
};

template <class Stored, class Real, class Window, int THREADS, int ROWS, int RUN>
__global__ void __launch_bounds__(THREADS, 4)
    cfar(const __grid_constant__ CfarJob<Stored, Real, Window> job) {
    using Tile = CfarTile<Stored, Real, Window, THREADS, ROWS, RUN>;
    const Tile tile(job);
    // Neighbouring threads sum along neighbouring rows, which an odd pitch puts in different banks.
    const int mine = threadIdx.x % ROWS * tile.pitch + threadIdx.x / ROWS * RUN;
    Real sums[RUN] = {};
    i64 offset = -job.window.reach_columns;
    do {
        tile.sum_down(tile.left + offset, Tile::WIDTH + job.window.span - 1);
        __syncthreads();
        tile.sum_along(sums, mine, offset);
        __syncthreads();
    } while (!Window::HELD && (offset += job.window.span) <= job.window.reach_columns);
#pragma unroll
    for (int k = 0; k < RUN; ++k) tile.whole[mine + k] = sums[k];
    __syncthreads();
    tile.decide();
}
