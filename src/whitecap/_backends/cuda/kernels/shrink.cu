// The elementwise steps of the local Wiener filter, as _ops/shrink.py spells them out. Each thread takes one
// element of dense arrays, which is enough to keep memory busy.
#include "numbers.cuh"

struct VarianceJob {
    double* out;
    const double *sums, *squares;
    i64 size, samples;
};

struct ShrinkJob {
    double* out;
    const double *x, *sums, *variance, *noise;
    i64 size, samples;
};

template <int THREADS> __global__ void __launch_bounds__(THREADS) local_variance(const VarianceJob job) {
    const i64 i = i64(blockIdx.x) * THREADS + threadIdx.x;
    if (i >= job.size) return;
    const double mean = job.sums[i] / job.samples;
    job.out[i] = job.squares[i] / job.samples - mean * mean;
}

template <int THREADS> __global__ void __launch_bounds__(THREADS) shrink(const ShrinkJob job) {
    const i64 i = i64(blockIdx.x) * THREADS + threadIdx.x;
    if (i >= job.size) return;
    const double x = job.x[i], mean = job.sums[i] / job.samples, variance = job.variance[i],
                 noise = *job.noise;
    job.out[i] = variance < noise ? mean : (x - mean) * (1 - noise / variance) + mean;
}
