// For a few short lines, where launches and warming up would take longer than the filtering. A block takes a
// line and does it all: each thread runs a segment from rest, the end states are carried by a scan in shared
// memory, and each thread runs its segment again. So little data is read straight from global memory.
#include "recursion.cuh"

template <class Run, int SECTIONS, int ORDER> struct BlockJob {
    Run run;
    const Wide* powers; // [round][size][size], for 1, 2, 4, ... segments
    i64 segment_steps;
    Cascade<Run, SECTIONS, ORDER> cascade;
};

template <class Run, int SECTIONS, int ORDER, int THREADS>
__global__ void __launch_bounds__(THREADS)
    recur_block(const __grid_constant__ BlockJob<Run, SECTIONS, ORDER> job) {
    using Value = typename Run::Value;
    constexpr int STATES = SECTIONS * ORDER, PARTS = is_complex<Value> ? 2 : 1, NUMBERS = STATES * PARTS;
    // Complex coefficients mix a state's two parts, and real ones treat them alike.
    constexpr int SIZE = is_complex<typename Run::Coefficient> ? NUMBERS : STATES, ALIKE = NUMBERS / SIZE;
    constexpr int PITCH = NUMBERS | 1;
    const Run& run = job.run;
    const i64 line = blockIdx.x;
    const int thread = threadIdx.x, begin = thread * job.segment_steps,
              end = lesser(begin + job.segment_steps, run.steps);
    Wide* mine = reinterpret_cast<Wide*>(shared_memory()) + thread * PITCH;
    Value* y = run.y + run.output_index(line, 0);
    Value state[SECTIONS][ORDER] = {};

    const auto run_segment = [&](bool stores) {
        if (thread == 0) {
            const auto first_sample = run.sample(line, 0);
#pragma unroll
            for (int i = 0; i < STATES; ++i)
                state[i / ORDER][i % ORDER] = run.initial_state(line, i, first_sample);
        }
        const typename Run::Stored* start = run.x.start_of(line);
        const bool inside = begin >= run.margin && end <= run.margin + run.x.length;
#pragma unroll 4
        for (int step = begin; step < end; ++step) {
            const Value sample = inside ? widened<Value>(start[(step - run.margin) * run.x.step])
                                        : widened<Value>(run.sample(line, step));
            const Value output = job.cascade.step(state, sample);
            if (stores && step >= run.skip) y[step * run.output_stride()] = output;
        }
    };
    run_segment(false);
#pragma unroll
    for (int i = 0; i < STATES; ++i) store_wide(mine + i * PARTS, state[i / ORDER][i % ORDER]);
    __syncthreads();

    const Wide* power = job.powers;
#pragma unroll 1
    for (int distance = 1; distance * job.segment_steps < run.steps; distance *= 2, power += SIZE * SIZE) {
        Wide earlier[NUMBERS];
#pragma unroll
        for (int i = 0; i < NUMBERS; ++i)
            earlier[i] = thread >= distance ? mine[i - distance * PITCH] : Wide{};
        __syncthreads();
#pragma unroll 4
        for (int row = 0; row < SIZE; ++row) {
#pragma unroll
            for (int part = 0; part < ALIKE; ++part) {
                Wide sum = mine[row * ALIKE + part];
#pragma unroll
                for (int column = 0; column < SIZE; ++column)
                    add_product<typename Run::Real>(sum, power[row * SIZE + column],
                                                    earlier[column * ALIKE + part]);
                mine[row * ALIKE + part] = tidied(sum);
            }
        }
        __syncthreads();
    }

    if (thread > 0) {
#pragma unroll
        for (int i = 0; i < STATES; ++i)
            state[i / ORDER][i % ORDER] = narrowed<Value>(mine - PITCH + i * PARTS);
    }
    run_segment(true);
    if (begin < end && end == run.steps) {
#pragma unroll
        for (int i = 0; i < STATES; ++i) run.final[line * STATES + i] = state[i / ORDER][i % ORDER];
    }
}
