// Adds up [line][share][column] over the shares, in a fixed order and in double precision. A block takes a
// few neighbouring columns and splits the shares among its rows of threads, since columns alone are too few.
#include "numbers.cuh"
#include "shared_memory.cuh"

template <class Real> struct SharesJob {
    const Real* shares;
    Real* out;
    i64 share_count, columns, block_columns, line_blocks;
};

template <class Real> __global__ void sum_shares(const __grid_constant__ SharesJob<Real> job) {
    const int width = job.block_columns, rows = blockDim.x / width, row = threadIdx.x / width;
    const i64 line = blockIdx.x / job.line_blocks;
    const i64 column = blockIdx.x % job.line_blocks * width + threadIdx.x % width;
    double *sums = (double*)shared_memory() + threadIdx.x, sum = 0;
    if (column < job.columns) {
#pragma unroll 8
        for (i64 share = row; share < job.share_count; share += rows)
            sum += job.shares[(line * job.share_count + share) * job.columns + column];
    }
    *sums = sum;
    for (int half = rows / 2; half > 0; half /= 2) {
        __syncthreads();
        if (row < half) *sums += sums[half * width];
    }
    if (row == 0 && column < job.columns) job.out[line * job.columns + column] = Real(*sums);
}
