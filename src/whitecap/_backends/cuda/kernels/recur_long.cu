// For one section of too high an order for registers. A block takes a line one step at a time, and its
// threads share out the state, which alternates between two buffers so that a step needs only one barrier.
#include "recursion.cuh"

template <class Run> struct LongJob {
    Run run;
    const typename Run::Coefficient* coefficients;
    typename Run::Value* spare; // shaped like `run.final`
};

template <class Run> __global__ void recur_long(const __grid_constant__ LongJob<Run> job) {
    using Value = typename Run::Value;
    const Run& run = job.run;
    const i64 line = blockIdx.x, order = run.states;
    const auto *b = job.coefficients, *a = b + order + 1;
    // The last step must write to `final`.
    Value* state = (run.steps % 2 ? job.spare : run.final) + line * order;
    Value* next = (run.steps % 2 ? run.final : job.spare) + line * order;
    Value* y = run.y + run.output_index(line, 0);
    auto upcoming = run.sample(line, 0);
    for (i64 delay = threadIdx.x; delay < order; delay += blockDim.x)
        state[delay] = run.initial_state(line, delay, upcoming);

    for (i64 step = 0; step < run.steps; ++step) {
        const Value sample = widened<Value>(upcoming);
        if (step + 1 < run.steps) upcoming = run.sample(line, step + 1);
        __syncthreads();
        Value output = state[0];
        multiply_add(output, b[0], sample);
        if (threadIdx.x == 0 && step >= run.skip) y[step * run.output_stride()] = output;
        for (i64 delay = threadIdx.x; delay < order; delay += blockDim.x) {
            Value value = delay + 1 < order ? state[delay + 1] : Value{};
            multiply_add(value, b[delay + 1], sample);
            multiply_add(value, a[delay], typename Run::Real(-1) * output);
            next[delay] = value;
        }
        Value* spent = state;
        state = next, next = spent;
    }
}
