// A team of threads takes each output, and each member every TEAM-th pack of its taps, so that a team reads a
// row of the table in whole cache lines. The interpolated taps serve both channels.
#include "numbers.cuh"

struct RetimeJob {
    float* y;
    const float *x, *table;
    i64 channels, length, outputs, phases, depth;
    double start, step;
};

template <int THREADS, int TEAM> __global__ void __launch_bounds__(THREADS) retime(const RetimeJob job) {
    constexpr int PACK = Pack<float>::SIZE;
    const i64 mine = i64(blockIdx.x) * (THREADS / TEAM) + threadIdx.x / TEAM;
    const i64 output = lesser(mine, job.outputs - 1); // spare teams must still join the shuffles
    const int member = threadIdx.x % TEAM, depth = job.depth;
    const double time = job.start + output * job.step;
    const i64 whole = lesser(i64(time), job.length - depth); // rounding may carry a time over the edge
    const float phase = float(time - whole) * int(job.phases);
    const int row = lesser<int>(phase, job.phases - 1);
    const float weight = phase - row;
    const float *taps = job.table + row * depth, *first = job.x + whole;
    const float* second = first + (job.channels - 1) * job.length;
    float left = 0, right = 0;
    for (int k = member * PACK; k < depth; k += TEAM * PACK) {
        float early[PACK], late[PACK];
        load_packs(early, taps + k);
        load_packs(late, taps + depth + k);
#pragma unroll
        for (int i = 0; i < PACK; ++i) {
            const float tap = early[i] + weight * (late[i] - early[i]);
            left += tap * first[k + i], right += tap * second[k + i];
        }
    }
#pragma unroll
    for (int distance = TEAM / 2; distance > 0; distance /= 2) {
        left += __shfl_xor_sync(~0u, left, distance);
        right += __shfl_xor_sync(~0u, right, distance);
    }
    if (mine < job.outputs && member < job.channels)
        job.y[member * job.outputs + mine] = member ? right : left;
}
