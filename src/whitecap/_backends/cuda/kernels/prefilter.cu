// B-spline coefficients. The filter's poles decay so fast that a thread finds a segment of a line from the
// segment and a halo alone, with one recursion each way in registers; no thread waits for another.
// `filter_lines` does that along any axis. `filter_planes` does it down the columns of a tile and then, from
// shared memory, along its rows, so that an image's two axes cost one pass.
// `filter_short` multiplies lines shorter than a halo by a matrix.
#include "numbers.cuh"
#include "shared_memory.cuh"

constexpr int MOST_POWERS = 46, TILE_ROWS = 32;

__device__ inline float not_a_number() { return __uint_as_float(0x7fc00000); }

struct Axis {
    i64 length, margin, period, turn; // the length includes both margins
};

template <class Real> struct Pole {
    Real gain, last_gain, powers[MOST_POWERS];
};

template <class Real> struct Job {
    const void* x;
    Real* y;
    Axis down, across;
    i64 outer, inner, segments, tiles_across, repeats_edge;
    double fill;
    Pole<Real> poles[2];
};

// Steps along an axis through its margins and its repetitions.
struct Walk {
    const Axis& axis;
    const bool repeats_edge;
    i64 phase;

    __device__ Walk(const Axis& axis, bool repeats_edge, i64 index)
        : axis(axis), repeats_edge(repeats_edge), phase(index) {
        if (phase < 0 || phase >= axis.period) phase = (phase % axis.period + axis.period) % axis.period;
    }

    // A sample's index, or -1 for the fill.
    __device__ i64 next() {
        const i64 index = (phase < axis.length ? phase : axis.turn - phase) - axis.margin;
        const i64 nearest = greater<i64>(0, lesser(index, axis.length - 2 * axis.margin - 1));
        if (++phase == axis.period) phase = 0;
        return nearest == index || repeats_edge ? nearest : -1;
    }
};

// `sample(i)` is called for i = 0, 1, 2 and so on, and the segment starts at i = HALO.
template <int HALO, class Real, int COUNT, class Sample>
__device__ __forceinline__ void apply_pole(Real (&values)[COUNT], const Pole<Real>& pole, Sample sample) {
    const Real z = pole.powers[0];
    Real sum = 0;
#pragma unroll
    for (int i = 0; i < HALO; ++i) sum = z * sum + sample(i);
#pragma unroll
    for (int i = 0; i < COUNT; ++i) values[i] = sum = z * sum + sample(HALO + i);
#pragma unroll
    for (int i = 0; i < HALO; ++i) sum += pole.powers[i] * sample(HALO + COUNT + i);
    sum *= pole.last_gain;
    values[COUNT - 1] = sum;
#pragma unroll
    for (int i = COUNT - 2; i >= 0; --i) values[i] = sum = z * sum + pole.gain * values[i];
}

// The second pole, if it has a halo, decays faster than the first one's errors grow toward the ends.
template <int HALO, int SECOND_HALO, class Real, int COUNT, class Sample>
__device__ __forceinline__ void apply_poles(Real (&values)[COUNT], const Job<Real>& job, Sample sample) {
    if constexpr (SECOND_HALO == 0) {
        apply_pole<HALO>(values, job.poles[0], sample);
    } else {
        Real wider[COUNT + 2 * SECOND_HALO];
        apply_pole<HALO - SECOND_HALO>(wider, job.poles[0], sample);
        apply_pole<SECOND_HALO>(values, job.poles[1], [&](int i) { return wider[i]; });
    }
}

// Tries `plain` samples if they may be used. The second way keeps a NaN within its reach.
template <int HALO, int SECOND_HALO, class Real, int COUNT, class Plain, class Careful>
__device__ __forceinline__ void filter(Real (&values)[COUNT], const Job<Real>& job, bool is_plain,
                                       Plain plain, Careful careful) {
    if (is_plain) {
        apply_poles<HALO, SECOND_HALO>(values, job, plain);
        if (isfinite(values[0])) return;
    }
    unsigned spoiled = 0;
    apply_poles<HALO, SECOND_HALO>(values, job, [&](int i) {
        const Real value = careful(i);
        if (isfinite(value)) return value;
        spoiled |= (~0u >> greater(31 - i, 0)) & (~0u << greater(i - 2 * HALO, 0));
        return Real(0);
    });
#pragma unroll
    for (int i = 0; i < COUNT; ++i)
        if (spoiled >> i & 1) values[i] = not_a_number();
}

// The segment from `first` of a line whose samples lie `step` apart, or of a line of fill if it is null.
template <int HALO, int SECOND_HALO, class Stored, class Real, int COUNT>
__device__ __forceinline__ void filter_down(Real (&values)[COUNT], const Job<Real>& job, const Stored* line,
                                            i64 step, i64 first) {
    const Axis& axis = job.down;
    const i64 top = first - HALO;
    const bool inside = line && top >= axis.margin && first + COUNT + HALO <= axis.length - axis.margin;
    const Stored* next = line + (top - axis.margin) * step;
    Walk walk(axis, job.repeats_edge, top);
    filter<HALO, SECOND_HALO>(
        values, job, inside,
        [&](int) {
            const Real value = Real(*next);
            next += step;
            return value;
        },
        [&](int) {
            const i64 index = walk.next();
            return line && index >= 0 ? Real(line[index * step]) : Real(job.fill);
        });
}

template <class Stored, class Real, int HALO, int SECOND_HALO, int COUNT>
__global__ void __launch_bounds__(128) filter_lines(const __grid_constant__ Job<Real> job) {
    const i64 thread = i64(blockIdx.x) * blockDim.x + threadIdx.x, slab = thread / job.inner;
    const i64 outer = slab / job.segments, first = slab % job.segments * COUNT, inner = thread % job.inner;
    if (outer >= job.outer) return;
    const i64 length = job.down.length, stored = length - 2 * job.down.margin;
    Real values[COUNT];
    const Stored* line = static_cast<const Stored*>(job.x) + outer * stored * job.inner + inner;
    filter_down<HALO, SECOND_HALO>(values, job, line, job.inner, first);
    Real* target = job.y + (outer * length + first) * job.inner + inner;
    const int count = lesser<i64>(COUNT, length - first);
#pragma unroll
    for (int i = 0; i < COUNT; ++i, target += job.inner)
        if (i < count) *target = values[i];
}

template <class Real> struct ShortJob {
    const void* x;
    Real* y;
    i64 lines, length, inner;
    const Real* matrix;
};

template <class Stored, class Real> __global__ void filter_short(const ShortJob<Real> job) {
    const i64 line = i64(blockIdx.x) * blockDim.x + threadIdx.x;
    if (line >= job.lines) return;
    const int length = job.length;
    const i64 first = line + line / job.inner * (length - 1) * job.inner;
    const Stored* const x = static_cast<const Stored*>(job.x) + first;
    for (int row = 0; row < length; ++row) {
        Real sum = 0;
#pragma unroll 4
        for (int i = 0; i < length; ++i) sum += job.matrix[row * length + i] * Real(x[i * job.inner]);
        job.y[first + row * job.inner] = isfinite(sum) ? sum : not_a_number();
    }
}

// What the rows of a tile are: those of an image, filtered down as well; separate lines; or pieces of one
// line.
enum Rows { IMAGE, LINES, PIECES };

// A thread has a column of the tile, halos included, and then a share of the row that its lane names.
template <class Stored, class Real, int HALO, int SECOND_HALO, Rows ROWS, int THREADS, int BLOCKS>
__global__ void __launch_bounds__(THREADS, BLOCKS) filter_planes(const __grid_constant__ Job<Real> job) {
    constexpr int WARPS = THREADS / 32, SHARE = (THREADS - 2 * HALO) / WARPS, WIDTH = SHARE * WARPS;
    constexpr int PITCH = THREADS + 1;
    Real* const tile = reinterpret_cast<Real*>(shared_memory());
    const unsigned band = blockIdx.x / unsigned(job.tiles_across), plane = band / unsigned(job.segments);
    const i64 left =
        i64(blockIdx.x - band * unsigned(job.tiles_across)) * (ROWS == PIECES ? TILE_ROWS * WIDTH : WIDTH);
    const i64 top = i64(band - plane * unsigned(job.segments)) * TILE_ROWS;
    const i64 height = job.down.length, width = job.across.length;
    const i64 stored_height = height - 2 * job.down.margin, stored_width = width - 2 * job.across.margin;
    const int columns = lesser<i64>(WIDTH, width - left);
    const int rows = lesser<i64>(TILE_ROWS, ROWS == PIECES ? (width - left - threadIdx.x + WIDTH - 1) / WIDTH
                                                           : height - top);

    Real values[TILE_ROWS] = {};
    if (threadIdx.x < columns + 2 * HALO) {
        const i64 index = Walk(job.across, job.repeats_edge, left - HALO + threadIdx.x).next();
        const Stored* line = static_cast<const Stored*>(job.x) + plane * stored_height * stored_width + index;
        if constexpr (ROWS == IMAGE) {
            filter_down<HALO, SECOND_HALO>(values, job, index < 0 ? nullptr : line, stored_width, top);
        } else if constexpr (ROWS == PIECES) {
            const i64 margin = job.across.margin;
            const bool inside =
                left - HALO >= margin && left + (TILE_ROWS - 1) * WIDTH + THREADS <= width - margin;
#pragma unroll
            for (int i = 0; i < TILE_ROWS; ++i) {
                const i64 place = left - HALO + threadIdx.x + i * WIDTH;
                const i64 at = inside ? index + i * WIDTH : Walk(job.across, job.repeats_edge, place).next();
                values[i] = at >= 0 ? Real(line[at - index]) : Real(job.fill);
            }
        } else {
#pragma unroll
            for (int i = 0; i < TILE_ROWS; ++i)
                values[i] = index >= 0 && i < rows ? Real(line[(top + i) * stored_width]) : Real(job.fill);
        }
    }
#pragma unroll
    for (int i = 0; i < TILE_ROWS; ++i) tile[i * PITCH + threadIdx.x] = values[i];
    __syncthreads();

    Real share[SHARE];
    Real* const mine = tile + threadIdx.x % 32 * PITCH + threadIdx.x / 32 * SHARE;
    const auto staged = [&](int i) { return static_cast<volatile Real*>(mine)[i]; }; // read again, not kept
    filter<HALO, SECOND_HALO>(share, job, true, staged, staged);
    __syncthreads();
#pragma unroll
    for (int i = 0; i < SHARE; ++i) mine[i] = share[i];
    __syncthreads();

    if (threadIdx.x >= columns) return;
    Real* target = job.y + (plane * height + top) * width + left + threadIdx.x;
#pragma unroll
    for (int i = 0; i < TILE_ROWS; ++i, target += ROWS == PIECES ? WIDTH : width)
        if (i < rows) *target = tile[i * PITCH + threadIdx.x];
}
