// B-spline coefficients. The filter's poles decay so fast that a thread finds a segment of a line from the
// segment and a halo alone, with one recursion each way in registers; no thread waits for another.
// `filter_lines` does that along any axis. `filter_planes` does it down the columns of a tile and then, from
// shared memory, along its rows, so that an image's two axes cost one pass.
#include "numbers.cuh"
#include "shared_memory.cuh"

constexpr int MOST_POWERS = 46, TILE_ROWS = 32;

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
        if (spoiled >> i & 1) values[i] = __uint_as_float(0x7fc00000);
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

// A thread has a column of the tile, halos included, and then a share of the row that its lane names.
template <class Stored, class Real, int HALO, int SECOND_HALO, bool DOWN, int THREADS, int BLOCKS>
__global__ void __launch_bounds__(THREADS, BLOCKS) filter_planes(const __grid_constant__ Job<Real> job) {
    constexpr int WARPS = THREADS / 32, SHARE = (THREADS - 2 * HALO) / WARPS, WIDTH = SHARE * WARPS;
    constexpr int PITCH = THREADS + 1;
    Real* const tile = reinterpret_cast<Real*>(shared_memory());
    const unsigned band = blockIdx.x / unsigned(job.tiles_across), plane = band / unsigned(job.segments);
    const i64 left = i64(blockIdx.x - band * unsigned(job.tiles_across)) * WIDTH;
    const i64 top = i64(band - plane * unsigned(job.segments)) * TILE_ROWS;
    const i64 height = job.down.length, width = job.across.length;
    const i64 stored_height = height - 2 * job.down.margin, stored_width = width - 2 * job.across.margin;
    const int rows = lesser<i64>(TILE_ROWS, height - top), columns = lesser<i64>(WIDTH, width - left);

    Real values[TILE_ROWS] = {};
    if (threadIdx.x < columns + 2 * HALO) {
        const i64 index = Walk(job.across, job.repeats_edge, left - HALO + threadIdx.x).next();
        const Stored* line = static_cast<const Stored*>(job.x) + plane * stored_height * stored_width + index;
        if constexpr (DOWN) {
            filter_down<HALO, SECOND_HALO>(values, job, index < 0 ? nullptr : line, stored_width, top);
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
    for (int i = 0; i < TILE_ROWS; ++i, target += width)
        if (i < rows) *target = tile[i * PITCH + threadIdx.x];
}
