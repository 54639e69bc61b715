// Adds up [line][share][column] over the shares, in a fixed order and in double precision. A block takes a
// few neighbouring columns and splits the shares among its rows of threads, since columns alone are too few.
#include "numbers.cuh"
#include "shared_memory.cuh"

constexpr int BATCH = 8; // loads in flight together

template <class Real> struct SharesJob {
    const Real* shares;
    Real* out;
    i64 share_count, columns, block_columns, line_blocks;
};

// The bounds leave room for a batch in registers, or the compiler would wait for each load.
template <class Real>
__global__ void __launch_bounds__(512, 1) sum_shares(const __grid_constant__ SharesJob<Real> job) {
    const int width = job.block_columns, rows = blockDim.x / width, row = threadIdx.x / width;
    const i64 line = blockIdx.x / job.line_blocks;
    const i64 column = blockIdx.x % job.line_blocks * width + threadIdx.x % width;
    double *sums = (double*)shared_memory() + threadIdx.x, sum = 0;
    const Real* from = job.shares + (line * job.share_count + row) * job.columns + column;
    const i64 step = rows * job.columns;
    int left = column < job.columns ? (job.share_count - row + rows - 1) / rows : 0;
    for (; left > 0; left -= BATCH) {
        Real terms[BATCH] = {};
#pragma unroll
        for (int i = 0; i < BATCH; ++i, from += step)
            if (i < left) terms[i] = *from;
#pragma unroll
        for (int i = 0; i < BATCH; ++i) sum += terms[i];
    }
    *sums = sum;
    for (int half = rows / 2; half > 0; half /= 2) {
        __syncthreads();
        if (row < half) *sums += sums[half * width];
    }
    if (row == 0 && column < job.columns) job.out[line * job.columns + column] = Real(*sums);
}
