// A thread makes a few outputs, a block's width apart, so that reads and writes along a run coalesce.
// Each output looks through all runs: there are few, and a warp nearly always agrees on them.
#include "signal.cuh"

struct Run {
    i64 target, source, size;
    double gain;
    i64 step;
};

template <class Stored, class Weight, class Out> struct RebinJob {
    Signal<Stored, typename RealPart<Out>::type, false> x;
    i64 length, run_count, real_bins[2];
    Run runs[8];
    const Weight* weights; // or null
    Out* out;
};

template <class Stored, class Weight, class Out, int OUTPUTS>
__global__ void rebin(const __grid_constant__ RebinJob<Stored, Weight, Out> job) {
    using Real = typename RealPart<Out>::type;
    using Term = typename Number<Real, is_complex<Stored> || is_complex<Weight>>::type;
    const i64 first = i64(blockIdx.x) * blockDim.x * OUTPUTS + threadIdx.x;
    const i64 count = job.x.lines * job.length;
    const Stored* starts[OUTPUTS];
    i64 bins[OUTPUTS];
#pragma unroll
    for (int i = 0; i < OUTPUTS; ++i) {
        const u64 place = lesser(first + i * blockDim.x, count - 1), line = place / u64(job.length);
        starts[i] = job.x.start_of(line), bins[i] = place - line * job.length;
    }

    Term sums[OUTPUTS] = {};
#pragma unroll 1
    for (int r = 0; r < job.run_count; ++r) {
        const Run& run = job.runs[r];
        Stored stored[OUTPUTS] = {};
        Weight weights[OUTPUTS] = {};
#pragma unroll
        for (int i = 0; i < OUTPUTS; ++i) {
            const i64 along = bins[i] - run.target, source = run.source + along * run.step;
            if (u64(along) >= u64(run.size)) continue;
            stored[i] = starts[i][source * job.x.step];
            if (job.weights) weights[i] = job.weights[source];
        }
#pragma unroll
        for (int i = 0; i < OUTPUTS; ++i) {
            const auto sample = Real(run.gain) * job.x.prepared(stored[i], {});
            if (job.weights) multiply_add(sums[i], sample, weights[i]);
            else sums[i] = sums[i] + sample;
        }
    }

#pragma unroll
    for (int i = 0; i < OUTPUTS; ++i) {
        if (first + i * blockDim.x >= count) return;
        Out value{};
        value = value + sums[i];
        if constexpr (is_complex<Out>)
            if (bins[i] == job.real_bins[0] || bins[i] == job.real_bins[1]) value.im = 0;
        job.out[first + i * blockDim.x] = value;
    }
}
