// Threads walk outward from the peaks. So that no walk is long, a hierarchy holds the least and
// the greatest sample of every aligned run of 8, 64, 512... samples: a walk climbs while whole runs let it
// pass, and descends into the run that stops it. _backends/cpu/hierarchy.py is the CPU twin.
#include "numbers.cuh"
#include "shared_memory.cuh"

constexpr int FAN_BITS = 3, FAN = 1 << FAN_BITS, MOST_LEVELS = 20;
enum Trouble { BAD_INDEX = 1, ZERO_RESULT = 2 };

// Both are NaN if any sample is, so that every walk stops there.
template <class T> struct alignas(2 * sizeof(T)) Extremes {
    T least, greatest;
    __device__ void include(Extremes other) {
        if (other.least < least || other.least != other.least) least = other.least;
        if (other.greatest > greatest || other.greatest != other.greatest) greatest = other.greatest;
    }
};

template <class T> struct Hierarchy {
    const T* x;
    Extremes<T>* nodes;
    i64 length, levels, starts[MOST_LEVELS]; // of level 1 and up

    __device__ Extremes<T> node(int level, i64 index) const {
        if (level) return nodes[starts[level - 1] + index];
        const T sample = x[index];
        return {sample, sample};
    }

    // Passes at most `room` samples from `from` on, in the direction `step`, while `passes(node, level,
    // index)` holds. Returns the first sample that was not passed.
    template <class Passes> __device__ i64 walk(int step, i64 from, i64 room, const Passes& passes) const {
        const int back = step < 0;
        i64 edge = from + back;
        for (int level = 0, top = levels; level >= 0;) {
            const i64 size = i64(1) << FAN_BITS * level, index = (edge >> FAN_BITS * level) - back;
            if (size <= room && passes(node(level, index), level, index)) {
                edge += back ? -size : size, room -= size;
                if (level < top && (edge & (FAN * size - 1)) == 0) ++level;
            } else {
                top = --level;
            }
        }
        return edge - back;
    }

    // The nearest of the lowest samples before the signal rises above `height`, given the best before `from`.
    __device__ i64 base(int step, T height, i64 lowest_index, i64 from, i64 room) const {
        T lowest = x[lowest_index];
        int lowest_level = 0;
        walk(step, from, room, [&](Extremes<T> run, int level, i64 index) {
            if (!(run.greatest <= height)) return false;
            if (run.least < lowest) lowest = run.least, lowest_level = level, lowest_index = index;
            return true;
        });
        while (lowest_level-- > 0) {
            const i64 first = lowest_index * FAN;
#pragma unroll
            for (int i = 0; i < FAN; ++i) {
                const i64 child = first + (step < 0 ? i : FAN - 1 - i);
                if (node(lowest_level, child).least == lowest) lowest_index = child;
            }
        }
        return lowest_index;
    }

    // Where the signal, interpolated linearly, first comes down to `height`.
    template <int STEP> __device__ double crossing(i64 peak, i64 room, double height) const {
        const i64 stop =
            walk(STEP, peak, room, [&](Extremes<T> run, int, i64) { return height < run.least; });
        const double sample = x[stop];
        // Only a negative prominence can leave the line without a second point, or without a slope.
        if (!(sample < height) || u64(stop - STEP) >= u64(length) || x[stop - STEP] == sample) return stop;
        return stop - STEP * ((height - sample) / (x[stop - STEP] - sample));
    }
};

template <class T> struct BuildJob {
    Hierarchy<T> hierarchy;
    i64 below; // the level to read; the three above it are written
};

// A thread joins FAN nodes, and the block then joins its threads' results twice more.
template <class T> __global__ void build_levels(const __grid_constant__ BuildJob<T> job) {
    const Hierarchy<T>& hierarchy = job.hierarchy;
    Extremes<T>* joined = reinterpret_cast<Extremes<T>*>(shared_memory());
    const Extremes<T>* children = nullptr;
    int level = job.below + 1;
    for (int count = blockDim.x; level <= lesser(hierarchy.levels, job.below + 3); ++level, count /= FAN) {
        const i64 index = i64(blockIdx.x) * count + threadIdx.x;
        if (threadIdx.x < count && index < hierarchy.length >> FAN_BITS * level) {
            Extremes<T> parts[FAN];
#pragma unroll
            for (int i = 0; i < FAN; ++i)
                parts[i] =
                    children ? children[threadIdx.x * FAN + i] : hierarchy.node(job.below, index * FAN + i);
#pragma unroll
            for (int i = 1; i < FAN; ++i) parts[0].include(parts[i]);
            hierarchy.nodes[hierarchy.starts[level - 1] + index] = joined[threadIdx.x] = parts[0];
        }
        __syncthreads();
        children = joined, joined += count;
    }
}

template <class T> struct ProminenceJob {
    Hierarchy<T> hierarchy;
    const i64* peaks;
    double* prominences;
    i64 *left, *right;
    int* trouble;
    i64 count, reach, stretch; // so many samples are read directly, before the hierarchy is used
};

// A walk is bound by the latency of its loads. So each side of a peak has LANES threads of its own, which
// read BATCH samples each at a time.
template <class T, int LANES, int BATCH>
__global__ void prominences(const __grid_constant__ ProminenceJob<T> job) {
    constexpr int WINDOW = LANES * BATCH;
    const Hierarchy<T>& signal = job.hierarchy;
    const i64 row = (i64(blockIdx.x) * blockDim.x + threadIdx.x) / (2 * LANES);
    const int lane = threadIdx.x % LANES, step = threadIdx.x / LANES % 2 ? 1 : -1;
    const i64 peak = row < job.count ? job.peaks[row] : -1;
    const bool valid = u64(peak) < u64(signal.length);
    if (row < job.count && !valid) atomicOr(job.trouble, int(BAD_INDEX));
    const i64 room = valid ? lesser(job.reach, step < 0 ? peak : signal.length - 1 - peak) : 0;
    const T* const top = signal.x + (valid ? peak : 0);
    const T height = valid ? *top : T(0);

    T lowest = height;
    int lowest_at = 0, end = lesser(room, job.stretch) + 1; // distances from the peak
    for (int first = 1; __any_sync(~0u, first < end); first += WINDOW) {
        T samples[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; ++i) {
            const int at = first + i * LANES + lane;
            samples[i] = at < end ? top[step * at] : height;
        }
#pragma unroll
        for (int i = BATCH - 1; i >= 0; --i)
            if (!(samples[i] <= height)) end = lesser(end, first + i * LANES + lane);
#pragma unroll
        for (int apart = 1; apart < LANES; apart *= 2) end = lesser(end, __shfl_xor_sync(~0u, end, apart));
#pragma unroll
        for (int i = 0; i < BATCH; ++i) {
            const int at = first + i * LANES + lane;
            if (at < end && samples[i] < lowest) lowest = samples[i], lowest_at = at;
        }
    }
#pragma unroll
    for (int apart = 1; apart < LANES; apart *= 2) {
        const T theirs = __shfl_xor_sync(~0u, lowest, apart);
        const int their_at = __shfl_xor_sync(~0u, lowest_at, apart);
        if (theirs < lowest || (theirs == lowest && their_at < lowest_at))
            lowest = theirs, lowest_at = their_at;
    }

    i64 base = peak + step * lowest_at;
    if (lane == 0 && end > job.stretch && room > job.stretch) {
        base = signal.base(step, height, base, peak + step * end, room - job.stretch);
        lowest = signal.x[base];
    }
    const T other_side = __shfl_xor_sync(~0u, lowest, LANES);
    if (lane > 0 || !valid) return;
    (step < 0 ? job.left : job.right)[row] = base;
    if (step < 0) return;
    const double prominence = job.prominences[row] = double(height) - double(greater(lowest, other_side));
    if (prominence == 0) atomicOr(job.trouble, int(ZERO_RESULT));
}

template <class T> struct WidthJob {
    Hierarchy<T> hierarchy;
    const i64* peaks;
    const double* drops;
    const i64 *left_bases, *right_bases;
    double *widths, *heights, *left, *right;
    int* trouble;
    i64 count;
};

template <class T> __global__ void widths(const __grid_constant__ WidthJob<T> job) {
    const Hierarchy<T>& signal = job.hierarchy;
    const i64 row = i64(blockIdx.x) * blockDim.x + threadIdx.x;
    if (row >= job.count) return;
    const i64 peak = job.peaks[row], first = job.left_bases[row], last = job.right_bases[row];
    if (first < 0 || peak < first || last < peak || last >= signal.length) {
        atomicOr(job.trouble, int(BAD_INDEX));
        return;
    }
    const double height = signal.x[peak] - job.drops[row];
    const double left = signal.template crossing<-1>(peak, peak - first, height);
    const double right = signal.template crossing<1>(peak, last - peak, height);
    job.widths[row] = right - left, job.heights[row] = height, job.left[row] = left, job.right[row] = right;
    if (right == left) atomicOr(job.trouble, int(ZERO_RESULT));
}
