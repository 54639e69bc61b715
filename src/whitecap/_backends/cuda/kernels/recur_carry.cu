// Turns the end states of segments run from rest into their true end states, by a scan of radix 4: each round
// adds three earlier states, carried forward by powers of the transition matrix. A thread owns one number of
// one state.
#include "wide.cuh"

constexpr int BATCH = 4; // products whose loads are in flight together

struct CarryJob {
    const Wide* from;
    Wide* to;
    const Wide* powers; // [3][column][row], for 1, 2 and 3 times `distance` segments
    i64 total, segments, distance;
    i64 size, parts; // a state is `size` rows of `parts` independent numbers
};

// The bounds leave room for a batch in registers, or the compiler would wait for each load.
template <class Real>
__global__ void __launch_bounds__(256, 4) recur_carry(const __grid_constant__ CarryJob job) {
    const u64 place = u64(blockIdx.x) * blockDim.x + threadIdx.x;
    if (place >= u64(job.total)) return;
    const unsigned size = job.size, parts = job.parts, within = place % (size * parts);
    const i64 segment = place / (size * parts) % u64(job.segments);
    Wide sum = job.from[place];
    for (int back = 1; back <= 3 && back * job.distance <= segment; ++back) {
        const Wide* row = job.powers + (back - 1) * size * size + within / parts;
        const Wide* earlier =
            job.from + (place - within + within % parts - back * job.distance * size * parts);
        for (unsigned first = 0; first < size; first += BATCH) {
            Wide factors[BATCH] = {}, numbers[BATCH] = {};
#pragma unroll
            for (int i = 0; i < BATCH; ++i)
                if (first + i < size)
                    factors[i] = row[(first + i) * size], numbers[i] = earlier[(first + i) * parts];
#pragma unroll
            for (int i = 0; i < BATCH; ++i) add_product<Real>(sum, factors[i], numbers[i]);
        }
    }
    job.to[place] = tidied(sum);
}
