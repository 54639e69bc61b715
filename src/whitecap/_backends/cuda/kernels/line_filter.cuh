// What the separable kernels share: a stage of _core/separable.py, and the sums for a thread's run of
// outputs.
#pragma once
#include "boundary.cuh"
#include "truncation.cuh"

enum Form : i64 { FREE, EVEN, ODD, BOX };
enum Merge : int { SQUARES = 1, ADDS = 2, ROOTS = 4 };
constexpr int CHUNK = 8; // taps that meet one window of samples, where their number is not compiled in

struct Stage {
    const void* x;
    void* y;
    const void* table; // weights that a filter does not hold, or a large box's sums of blocks
    i64 planes, rows, columns, channels;
    i64 plane_step, row_step, column_step, channel_step; // of x, in bytes; y is compact
    double fills[2];                                     // for even and odd channels

    __device__ double fill(i64 channel) const { return channel & 1 ? fills[1] : fills[0]; }
};

struct Window {
    i64 size, centre;
    Boundary boundary;

    // The index of the sample that stands at `index`, or -1 for the fill value.
    __device__ i64 source(i64 index, i64 length) const {
        if (u64(index) < u64(length)) return index;
        return boundary == CONSTANT ? -1 : boundary_terms<float>(boundary, index, length).anchor;
    }
};

template <class Out, class Real> __device__ Out merged(int merge, Real sum, Out earlier) {
    Out value = truncated<Out>(sum);
    if constexpr (is_real<Out>) {
        if (merge & SQUARES) value *= value;
        if (merge & ADDS) value += earlier;
        if (merge & ROOTS) value = sqrt(value);
    }
    return value;
}

// Stores the first `count` of RUN values, `step` bytes apart.
template <int RUN, int MERGE, class Out, class Value>
__device__ __forceinline__ void store_run(Out* to, unsigned step, int count, Value value) {
    Out earlier[RUN] = {};
    if constexpr ((MERGE & ADDS) != 0) {
#pragma unroll
        for (int r = 0; r < RUN; ++r)
            if (r < count) earlier[r] = *moved(to, u64(step) * r);
    }
#pragma unroll
    for (int r = 0; r < RUN; ++r)
        if (r < count) *moved(to, u64(step) * r) = merged(MERGE, value(r), earlier[r]);
}

// COUNT is the size, or 0 if that is known only at run time. A box of such a size is at least a run long.
template <class Real_, class Out, Form FORM_, int COUNT_> struct LineFilter : Window {
    using Real = Real_;
    static constexpr Form FORM = FORM_;
    static constexpr int COUNT = COUNT_;
    static constexpr bool APART = !is_real<Out>;

    Real held[round_up(FORM == BOX ? 2 : greater(COUNT, 2), 2)]; // the weights, or 1 / size in two parts

    // How many samples a run may read. The last chunk of taps reads some that it does not use.
    __device__ int reach(int run) const {
        return run - 1 + (COUNT ? COUNT : int(size) + (FORM == BOX ? 0 : CHUNK));
    }

    // `sample(i)` counts from the start of the first window, and `block(b)` sums the b-th RUN of them.
    template <int RUN, class Sample, class Block>
    __device__ __forceinline__ void run(Real (&sums)[RUN], const void* table, Sample sample,
                                        Block block) const {
        if constexpr (FORM == BOX) {
            if constexpr (COUNT > 0) short_box(sums, sample);
            else long_box(sums, sample, block);
#pragma unroll
            for (int r = 0; r < RUN; ++r) sums[r] = fma(sums[r], held[0], sums[r] * held[1]);
        } else if constexpr (COUNT > 0) {
            start(sums, COUNT, held, sample);
            add_taps<greater(1, steps(COUNT))>(sums, COUNT, held, 0, sample);
        } else {
            const Real* weights = static_cast<const Real*>(table);
            start(sums, size, weights, sample);
#pragma unroll 1
            for (int first = 0; first < steps(size); first += CHUNK)
                add_taps<CHUNK>(sums, size, weights, first, sample);
        }
    }

    template <int RUN, class Sample>
    __device__ __forceinline__ void run(Real (&sums)[RUN], const void* table, Sample sample) const {
        run(sums, table, sample, [&](int b) { return total<RUN>(b * RUN, sample); });
    }

    template <int RUN, class Sample> static __device__ __forceinline__ Real total(int first, Sample sample) {
        Real sum = sample(first);
#pragma unroll
        for (int i = 1; i < RUN; ++i) sum += sample(first + i);
        return sum;
    }

  private:
    // The products after the first; also the index of that first.
    static __host__ __device__ constexpr int steps(int count) { return FORM == FREE ? count - 1 : count / 2; }

    template <int RUN, class Sample>
    static __device__ __forceinline__ void start(Real (&sums)[RUN], int count, const Real* weights,
                                                 Sample sample) {
#pragma unroll
        for (int r = 0; r < RUN; ++r) {
            const Real first = sample(steps(count) + r);
            if constexpr (APART && same_type<Real, double>) sums[r] = __dmul_rn(first, weights[steps(count)]);
            else sums[r] = first * weights[steps(count)];
        }
    }

    template <int TAPS, int RUN, class Sample>
    static __device__ __forceinline__ void add_taps(Real (&sums)[RUN], int count, const Real* weights,
                                                    int first, Sample sample) {
        const auto add = [&](Real& sum, int k, Real near, Real far) {
            add_product<APART>(sum,
                               FORM == EVEN  ? near + far
                               : FORM == ODD ? near - far
                                             : near,
                               weights[first + k]);
        };
        if constexpr (COUNT > 0) { // output by output, which frees the samples' registers early
#pragma unroll
            for (int r = 0; r < RUN; ++r)
#pragma unroll
                for (int k = 0; k < steps(COUNT); ++k)
                    add(sums[r], k, sample(r + k), sample(r + COUNT - 1 - k));
        } else {
            Real near[RUN + TAPS - 1], far[RUN + TAPS - 1] = {};
#pragma unroll
            for (int i = 0; i < RUN + TAPS - 1; ++i) {
                near[i] = sample(first + i);
                if constexpr (FORM != FREE) far[i] = sample(count - first - TAPS + i);
            }
#pragma unroll
            for (int k = 0; k < TAPS; ++k) {
                if (first + k >= steps(count)) break;
#pragma unroll
                for (int r = 0; r < RUN; ++r) add(sums[r], k, near[r + k], far[r + TAPS - 1 - k]);
            }
        }
    }

    // Neighbouring windows share a `core`. Each adds to it a sum that grows leftward and one that grows
    // rightward.
    template <int GROUP, int RUN, class Sample>
    static __device__ __forceinline__ void around(Real (&sums)[RUN], int first, int count, Real core,
                                                  Sample sample) {
        Real left = 0;
#pragma unroll
        for (int r = GROUP - 1; r >= 0; --r)
            sums[first + r] = left = r == GROUP - 1 ? sample(first + r) : left + sample(first + r);
#pragma unroll
        for (int r = 0; r < GROUP; ++r) {
            if (r > 0) core += sample(first + count + r - 1);
            sums[first + r] += core;
        }
    }

    template <int FIRST = 0, int RUN, class Sample>
    static __device__ __forceinline__ void short_box(Real (&sums)[RUN], Sample sample) {
        constexpr int GROUP = lesser(COUNT, RUN - FIRST);
        Real core = -Real(0);
#pragma unroll
        for (int i = GROUP; i < COUNT; ++i) core += sample(FIRST + i);
        around<GROUP>(sums, FIRST, COUNT, core, sample);
        if constexpr (FIRST + GROUP < RUN) short_box<FIRST + GROUP>(sums, sample);
    }

    template <int RUN, class Sample, class Block>
    __device__ __forceinline__ void long_box(Real (&sums)[RUN], Sample sample, Block block) const {
        const int count = size, blocks = count / RUN;
        double core = 0; // it may have thousands of terms
#pragma unroll 1
        for (int b = 1; b < blocks; ++b) core += block(b);
        // The rest is read as a whole run, so that its loads are in flight together.
        const Real rest =
            total<RUN - 1>(0, [&](int i) { return i < count % RUN ? sample(blocks * RUN + i) : Real(0); });
        around<RUN>(sums, 0, count, Real(core) + rest, sample);
    }
};

// A thread's run down its own column. `sources` lists the rows of its reach, unless they all lie inside.
template <class Stored, int RUN, class Filter, class Real, class... Block>
__device__ __forceinline__ void run_down(Real (&sums)[RUN], const Filter& filter, const Stage& stage,
                                         const Stored* column, i64 top, const int* sources, Real fill,
                                         Block... block) {
    const unsigned step = stage.row_step;
    const Stored* first = moved(column, top * stage.row_step);
    const auto inside = [&](int i) { return Real(*moved(first, u64(step) * unsigned(i))); };
    const auto listed = [&](int i) {
        return sources[i] < 0 ? fill : Real(*moved(column, u64(step) * unsigned(sources[i])));
    };
    if constexpr (Filter::COUNT > 0) {
        Real window[RUN + Filter::COUNT - 1];
        if (sources) {
#pragma unroll
            for (int i = 0; i < RUN + Filter::COUNT - 1; ++i) window[i] = listed(i);
        } else {
#pragma unroll
            for (int i = 0; i < RUN + Filter::COUNT - 1; ++i) window[i] = inside(i);
        }
        filter.run(sums, stage.table, [&](int i) { return window[i]; });
    } else if (sources) {
        filter.run(sums, stage.table, listed, block...);
    } else {
        filter.run(sums, stage.table, inside, block...);
    }
}

// The whole block lists the rows for `run_down` in `space`, if any lies outside.
template <class Filter>
__device__ const int* listed_rows(int* space, const Filter& filter, int run, i64 top, i64 rows) {
    const int reach = filter.reach(run);
    if (top >= 0 && top + reach <= rows) return nullptr;
#pragma unroll 1
    for (int i = threadIdx.x; i < reach; i += blockDim.x) space[i] = filter.source(top + i, rows);
    __syncthreads();
    return space;
}
