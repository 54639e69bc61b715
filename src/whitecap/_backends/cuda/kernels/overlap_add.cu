// A thread gathers a few outputs from the frames over each, so no two threads write to one place and the sum
// has a fixed order. Neighbouring threads read neighbouring samples of a frame.
#include "numbers.cuh"

template <class Sample, class Weight> struct OverlapJob {
    const Sample* frames;         // [line][frame][size]
    const Weight *window, *gains; // the gains may be null
    Sample* out;
    i64 lines, frame_count, size, depth;
    i64 hop, window_length, shift, start, outputs; // as in _core/frame_sum.py
};

template <class Sample, class Weight, int OUTPUTS>
__global__ void overlap_add(const __grid_constant__ OverlapJob<Sample, Weight> job) {
    const i64 first = i64(blockIdx.x) * blockDim.x * OUTPUTS + threadIdx.x;
    const i64 count = job.lines * job.outputs;
    Sample sums[OUTPUTS] = {};
    const Sample* lines[OUTPUTS];
    i64 blocks[OUTPUTS], phases[OUTPUTS];
#pragma unroll
    for (int n = 0; n < OUTPUTS; ++n) {
        const u64 place = lesser(first + n * blockDim.x, count - 1), line = place / u64(job.outputs);
        const i64 position = job.start + i64(place - line * job.outputs);
        lines[n] = job.frames + line * job.frame_count * job.size;
        blocks[n] = position < 0 ? -1 : i64(u64(position) / u64(job.hop));
        phases[n] = position - blocks[n] * job.hop;
    }
    for (i64 age = job.depth - 1; age >= 0; --age) {
        Sample samples[OUTPUTS] = {};
        Weight weights[OUTPUTS] = {};
#pragma unroll
        for (int n = 0; n < OUTPUTS; ++n) {
            const i64 frame = blocks[n] - age, i = phases[n] + age * job.hop;
            if (u64(frame) >= u64(job.frame_count) || i >= job.window_length) continue;
            samples[n] = lines[n][frame * job.size + i - job.shift + (i < job.shift ? job.size : 0)];
            weights[n] = job.window[i];
        }
#pragma unroll
        for (int n = 0; n < OUTPUTS; ++n) multiply_add(sums[n], samples[n], weights[n]);
    }
#pragma unroll
    for (int n = 0; n < OUTPUTS; ++n) {
        if (first + n * blockDim.x >= count) return;
        Sample value = sums[n];
        if (job.gains) {
            const i64 row = lesser(blocks[n], lesser(job.frame_count, job.depth) - 1) +
                            greater<i64>(blocks[n] - job.frame_count + 1, 0);
            value = {};
            multiply_add(value, sums[n], job.gains[row * job.hop + phases[n]]);
        }
        job.out[first + n * blockDim.x] = value;
    }
}
