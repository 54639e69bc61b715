// A state that is not finite stays so to the end of its line, but a segment that warms up, or whose carry was
// cut short, would not know. A block looks for each line's first such segment, and fills all that follows
// with NaN.
#include "recursion.cuh"

template <class Run> struct SpoilJob {
    Run run;
    const int* spoiled;
    i64 segments, segment_steps, lead;
};

template <class Run> __global__ void recur_spoil(const __grid_constant__ SpoilJob<Run> job) {
    using Real = typename Run::Real;
    const Run& run = job.run;
    const i64 line = blockIdx.x;
    const int last = job.segments - 1;
    int* first_spoiled = reinterpret_cast<int*>(shared_memory());
    if (threadIdx.x == 0) *first_spoiled = last;
    __syncthreads();
    int found = last;
#pragma unroll 8
    for (int segment = threadIdx.x; segment < last; segment += blockDim.x)
        if (job.spoiled[line * job.segments + segment]) found = lesser(found, segment);
    if (found < last) atomicMin(first_spoiled, found);
    __syncthreads();
    if (*first_spoiled == last) return;

    const Real nan = __uint_as_float(0x7fc00000u);
    typename Run::Value filler{nan};
    if constexpr (is_complex<typename Run::Value>) filler.im = nan;
    typename Run::Value* y = run.y + run.output_index(line, 0);
    const i64 begin = greater((*first_spoiled + 1) * job.segment_steps - job.lead, run.skip);
    for (i64 step = begin + threadIdx.x; step < run.steps; step += blockDim.x)
        y[step * run.output_stride()] = filler;
    for (i64 state = threadIdx.x; state < run.states; state += blockDim.x)
        run.final[line * run.states + state] = filler;
}
