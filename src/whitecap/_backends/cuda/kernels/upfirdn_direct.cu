// A team of threads computes each output straight from global memory; a team is often one thread.
// With no tile to fill, this is the quickest for small calls, for few outputs under a long filter, and for
// windows that barely overlap. It takes any problem.
#include "polyphase.cuh"

template <class Problem> struct DirectJob {
    Problem problem;
    i64 team;    // a power of two
    i64 abreast; // neighbouring threads take this many neighbouring outputs before they share one
};

template <class Problem, int THREADS>
__global__ void __launch_bounds__(THREADS) upfirdn_direct(const __grid_constant__ DirectJob<Problem> job) {
    using Sum = typename Problem::Sum;
    const Problem& problem = job.problem;
    const unsigned team = job.team, abreast = job.abreast, thread = threadIdx.x;
    const int member = thread / abreast % team;
    const u64 inner = problem.x.inner, outputs = problem.phases.outputs, total = problem.x.lines * outputs;
    Sum* partial = reinterpret_cast<Sum*>(shared_memory());

    for (u64 first = u64(blockIdx.x) * (THREADS / team); first < total;
         first += u64(gridDim.x) * (THREADS / team)) {
        const u64 place = first + thread / (abreast * team) * abreast + thread % abreast;
        const u64 row = place / inner, line = row / outputs * inner + place % inner;
        Sum sum{};
        if (place < total) sum = problem.template exact_terms<false>(line, row % outputs, member, team);
        for (int half = team / 2; half > 0; half /= 2) {
            partial[thread] = sum;
            __syncthreads();
            if (member < half) sum = sum + partial[thread + half * abreast];
            __syncthreads();
        }
        if (place < total && member == 0) problem.y[place] = problem.finished(sum, problem.x.level_of(line));
    }
}
