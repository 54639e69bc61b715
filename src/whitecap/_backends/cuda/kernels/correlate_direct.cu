// A team of threads computes each output straight from global memory; a team is often one thread.
// With no tile to fill and no shape compiled in, this suits small calls. For few outputs under many taps, a
// team spans several blocks, and each writes its share of the sum to a result of its own.
#include "shared_memory.cuh"
#include "stencil.cuh"

template <class Problem> struct DirectJob {
    Problem problem;
    i64 outputs, tap_rows;
    i64 team, shares; // a team's threads in one block, and its blocks
    i64 along;        // of a team's threads, how many share a row of taps
};

template <class Problem, int THREADS>
__global__ void __launch_bounds__(THREADS) correlate_direct(const __grid_constant__ DirectJob<Problem> job) {
    using Sample = typename Problem::Sample;
    using Sum = typename Problem::Sum;
    constexpr int RANK = Problem::RANK;
    const Problem& problem = job.problem;
    const Axis& columns = problem.axes[RANK - 1];
    const unsigned team = job.team, shares = job.shares, along = job.along, thread = threadIdx.x;
    const unsigned share = blockIdx.x % shares, member = share * team + thread % team;
    const u64 output = u64(blockIdx.x / shares) * (THREADS / team) + thread / team;

    Sum sum{};
    if (output < u64(job.outputs)) {
        const u64 line = output / columns.outputs;
        const i64 first = columns.origin + i64(output % columns.outputs);
        const bool is_inside = first >= 0 && first + columns.taps <= columns.length;
#pragma unroll 1
        for (i64 row = member / along; row < job.tap_rows; row += team * shares / along) {
            const Meeting at = problem.template meeting<RANK - 1>(line, row);
            Sum part = Problem::ORDERED ? sum : Sum{}; // short sums lose less to rounding
            if (is_inside && !at.is_fill) {
#pragma unroll 4
                for (i64 k = member % along; k < columns.taps; k += along)
                    Problem::add(part, problem.tap(at.tap + k * columns.tap_step),
                                 widened<Sample>(problem.x[at.sample + (first + k) * columns.step]));
            } else {
#pragma unroll 1
                for (i64 k = member % along; k < columns.taps; k += along) {
                    const i64 index = at.is_fill ? -1 : problem.source(columns, first + k);
                    Problem::add(part, problem.tap(at.tap + k * columns.tap_step),
                                 index < 0 ? problem.fill()
                                           : widened<Sample>(problem.x[at.sample + index * columns.step]));
                }
            }
            sum = Problem::ORDERED ? part : sum + part;
        }
    }

    Sum* partial = reinterpret_cast<Sum*>(shared_memory());
    for (unsigned half = team / 2; half > 0; half /= 2) {
        partial[thread] = sum;
        __syncthreads();
        if (thread % team < half) sum = sum + partial[thread + half];
        __syncthreads();
    }
    if (output < u64(job.outputs) && thread % team == 0)
        problem.y[share * job.outputs + problem.template out_offset<RANK>(output)] = Problem::result(sum);
}
