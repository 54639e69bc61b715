// A block takes a tile of ROWS rows. First its threads sum down the columns, straight from memory, into two
// shared planes: over the window's `whole` height, and over its reference rows alone, the `ring`. Then each
// sums along a row for RUN cells: the ring over the guard columns, and the whole beside them. A window too
// wide for the planes is taken in rounds. Nothing is ever subtracted, so a strong cell costs its neighbours
// no digits. With one row, there is nothing to sum down, and only the whole plane exists.
#include "numbers.cuh"
#include "shared_memory.cuh"

template <class Stored, class Real> struct CfarJob {
    const Stored* x;
    Real* thresholds;
    bool* detections;
    i64 plane_stride, row_stride, column_stride, rows, columns;
    i64 guard_rows, reach_rows, guard_columns, reach_columns;
    i64 tiles_down, tiles_across;
    i64 span, pitch; // the window's columns in a round, and the planes' width
    double rarity, inner_factor;
};

__host__ __device__ constexpr int next_part(int part) {
    int factor = 2;
    while (factor < part && part % factor != 0) ++factor;
    return greater(part / factor, 1);
}

// `sums[k] += cell(k) + ... + cell(k + terms - 1)`. PART neighbouring windows share the cells that are in
// all of them, and build the rest from both ends.
template <int RUN, int PART = RUN, class Real, class Cell>
__device__ __forceinline__ void add_windows(Real (&sums)[RUN], int terms, Cell cell) {
    if constexpr (PART > 1) {
        if (terms < PART - 1) return add_windows<RUN, next_part(PART)>(sums, terms, cell);
    }
#pragma unroll
    for (int first = 0; first < RUN; first += PART) {
        Real before = 0, after = 0;
#pragma unroll 4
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

template <class Stored, class Real, int THREADS, int ROWS, int RUN> struct CfarTile {
    static constexpr int WIDTH = THREADS / ROWS * RUN, DOWN = 8;
    const CfarJob<Stored, Real>& job;
    i64 plane, top, left;
    int pitch;
    const Stored* x;
    Real *whole, *ring;

    __device__ CfarTile(const CfarJob<Stored, Real>& job) : job(job), pitch(job.pitch) {
        const unsigned across = job.tiles_across, down = job.tiles_down, band = blockIdx.x / across;
        plane = band / down, top = i64(band % down) * ROWS, left = i64(blockIdx.x % across) * WIDTH;
        x = job.x + plane * job.plane_stride;
        whole = (Real*)shared_memory(), ring = whole + (ROWS > 1 ? ROWS * pitch : 0);
    }

    __device__ __forceinline__ Real at(i64 row, i64 column) const {
        const bool exists = row < job.rows && u64(column) < u64(job.columns);
        return widened<Real>(exists ? x[row * job.row_stride + column * job.column_stride] : Stored{});
    }

    // Fills `count` columns of the planes, from the array's column `first` on.
    __device__ __forceinline__ void sum_down(i64 first, int count) const {
        if constexpr (ROWS == 1) {
#pragma unroll 8
            for (int column = threadIdx.x; column < count; column += THREADS)
                whole[column] = at(top, first + column);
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
        const auto add_rows = [&](Real(&sums)[DOWN], i64 first, int terms) {
            const Stored* from = column + first * job.row_stride;
            const int low = greater<i64>(-first, 0);
            const unsigned inside = greater<i64>(lesser<i64>(job.rows - first, terms + DOWN) - low, 0);
            add_windows(sums, terms, [&](int n) {
                return widened<Real>(unsigned(n - low) < inside ? from[n * job.row_stride] : Stored{});
            });
        };
#pragma unroll 1
        for (int side = 0; side < 2; ++side)
            add_rows(rings, row + (side ? job.guard_rows + 1 : -job.reach_rows),
                     job.reach_rows - job.guard_rows);
        add_rows(guards, row - job.guard_rows, 2 * job.guard_rows + 1);
    }

    // For the round whose planes start at the window's column `offset`, counted from its middle.
    __device__ __forceinline__ void sum_along(Real (&sums)[RUN], int mine, i64 offset) const {
#pragma unroll 1
        for (int part = 0; part < 3; part += ROWS > 1 ? 1 : 2) {
            const i64 guard = job.guard_columns, reach = job.reach_columns;
            const i64 low = greater(offset, part == 0 ? -reach : part == 1 ? -guard : guard + 1);
            const i64 high = lesser(offset + job.span, part == 0   ? -guard
                                                       : part == 1 ? guard + 1
                                                                   : reach + 1);
            const Real* from = (part == 1 ? ring : whole) + mine + int(low - offset);
            if (low < high) add_windows(sums, high - low, [&](int n) { return from[n]; });
        }
    }

    __device__ __forceinline__ Real factor(i64 row, i64 column) const {
        const i64 cells = cells_within(row, job.reach_rows, job.rows) *
                              cells_within(column, job.reach_columns, job.columns) -
                          cells_within(row, job.guard_rows, job.rows) *
                              cells_within(column, job.guard_columns, job.columns);
        return expm1(Real(job.rarity) / Real(cells));
    }

    // The sums are in the whole plane. Neighbouring threads take neighbouring cells.
    __device__ __forceinline__ void decide() const {
        constexpr int DEEP = ROWS > 1 ? THREADS / WIDTH : 0, WIDE = ROWS > 1 ? 0 : THREADS;
        const int row = ROWS > 1 ? threadIdx.x / WIDTH : 0, column = threadIdx.x % WIDTH;
        const int rows = lesser<i64>(job.rows - top, ROWS), columns = lesser<i64>(job.columns - left, WIDTH);
        const auto exists = [&](int k) { return row + k * DEEP < rows && column + k * WIDE < columns; };
        const Stored* from = x + (top + row) * job.row_stride + (left + column) * job.column_stride;
        const i64 jump = DEEP * job.row_stride + WIDE * job.column_stride, step = DEEP * job.columns + WIDE;
        Real* mine = whole + row * pitch + column;
        Stored powers[RUN] = {};
#pragma unroll
        for (int k = 0; k < RUN; ++k)
            if (exists(k)) powers[k] = from[k * jump];

        const bool is_inner = top >= job.reach_rows && top + rows + job.reach_rows <= job.rows &&
                              left + column >= job.reach_columns &&
                              left + column + (RUN - 1) * WIDE + job.reach_columns < job.columns;
        if (!is_inner) {
#pragma unroll 1
            for (int k = 0; k < RUN && exists(k); ++k)
                mine[k * (DEEP * pitch + WIDE)] *= factor(top + row + k * DEEP, left + column + k * WIDE);
        }
        const Real rest = is_inner ? Real(job.inner_factor) : Real(1);
        const i64 cell = (plane * job.rows + top + row) * job.columns + left + column;
#pragma unroll
        for (int k = 0; k < RUN; ++k) {
            if (!exists(k)) continue;
            const Real threshold = rest * mine[k * (DEEP * pitch + WIDE)];
            job.thresholds[cell + k * step] = threshold;
            job.detections[cell + k * step] = widened<Real>(powers[k]) > threshold;
        }
    }
};

template <class Stored, class Real, int THREADS, int ROWS, int RUN>
__global__ void __launch_bounds__(THREADS, 4) cfar(const __grid_constant__ CfarJob<Stored, Real> job) {
    using Tile = CfarTile<Stored, Real, THREADS, ROWS, RUN>;
    const Tile tile(job);
    // Neighbouring threads sum along neighbouring rows, which an odd pitch puts in different banks.
    const int mine = threadIdx.x % ROWS * tile.pitch + threadIdx.x / ROWS * RUN;
    Real sums[RUN] = {};
    for (i64 offset = -job.reach_columns; offset <= job.reach_columns; offset += job.span) {
        tile.sum_down(tile.left + offset, Tile::WIDTH + job.span - 1);
        __syncthreads();
        tile.sum_along(sums, mine, offset);
        __syncthreads();
    }
#pragma unroll
    for (int k = 0; k < RUN; ++k) tile.whole[mine + k] = sums[k];
    __syncthreads();
    tile.decide();
}
