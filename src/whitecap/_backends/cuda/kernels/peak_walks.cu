// A thread owns one peak and walks outward from it. So that no walk is long, a hierarchy holds the least and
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

    // Passes at most `room` samples from `from` on, in the direction STEP, while `passes(node, level, index)`
    // holds. Returns the first sample that was not passed.
    template <int STEP, class Passes> __device__ i64 walk(i64 from, i64 room, const Passes& passes) const {
        constexpr int BACK = STEP < 0;
        i64 edge = from + BACK;
        for (int level = 0, top = levels; level >= 0;) {
            const i64 size = i64(1) << FAN_BITS * level, index = (edge >> FAN_BITS * level) - BACK;
            if (size <= room && passes(node(level, index), level, index)) {
                edge += STEP * size, room -= size;
                if (level < top && (edge & (FAN * size - 1)) == 0) ++level;
            } else {
                top = --level;
            }
        }
        return edge - BACK;
    }

    // The nearest of the lowest samples before the signal rises above the peak.
    template <int STEP> __device__ i64 base(i64 peak, i64 room) const {
        const T height = x[peak];
        T lowest = height;
        int lowest_level = 0;
        i64 lowest_index = peak;
        walk<STEP>(peak + STEP, room, [&](Extremes<T> run, int level, i64 index) {
            if (!(run.greatest <= height)) return false;
            if (run.least < lowest) lowest = run.least, lowest_level = level, lowest_index = index;
            return true;
        });
        while (lowest_level-- > 0) {
            const i64 first = lowest_index * FAN;
#pragma unroll
            for (int i = 0; i < FAN; ++i) {
                const i64 child = first + (STEP < 0 ? i : FAN - 1 - i);
                if (node(lowest_level, child).least == lowest) lowest_index = child;
            }
        }
        return lowest_index;
    }

    // Where the signal, interpolated linearly, first comes down to `height`.
    template <int STEP> __device__ double crossing(i64 peak, i64 room, double height) const {
        const i64 stop =
            walk<STEP>(peak, room, [&](Extremes<T> run, int, i64) { return height < run.least; });
        const double sample = x[stop];
        if (!(sample < height)) return stop;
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
    i64 count, reach;
};

template <class T> __global__ void prominences(const __grid_constant__ ProminenceJob<T> job) {
    const Hierarchy<T>& signal = job.hierarchy;
    const i64 row = i64(blockIdx.x) * blockDim.x + threadIdx.x;
    if (row >= job.count) return;
    const i64 peak = job.peaks[row];
    if (u64(peak) >= u64(signal.length)) {
        atomicOr(job.trouble, int(BAD_INDEX));
        return;
    }
    const i64 left = signal.template base<-1>(peak, lesser(job.reach, peak));
    const i64 right = signal.template base<1>(peak, lesser(job.reach, signal.length - 1 - peak));
    const double prominence = double(signal.x[peak]) - double(greater(signal.x[left], signal.x[right]));
    job.prominences[row] = prominence, job.left[row] = left, job.right[row] = right;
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
    // A negative prominence puts the height above the peak, where nothing crosses it.
    const bool above = height > signal.x[peak];
    const double left = above ? peak : signal.template crossing<-1>(peak, peak - first, height);
    const double right = above ? peak : signal.template crossing<1>(peak, last - peak, height);
    job.widths[row] = right - left, job.heights[row] = height, job.left[row] = left, job.right[row] = right;
    if (right == left) atomicOr(job.trouble, int(ZERO_RESULT));
}
