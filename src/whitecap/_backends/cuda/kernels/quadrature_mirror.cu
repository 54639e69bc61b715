// A thread loads a few taps, a block's width apart, before it stores any. A warp's reads coalesce as well
// backward as forward.
#include "numbers.cuh"

template <class T> struct MirrorJob {
    T* out;
    const T* taps;
    i64 count;
};

template <class T> __device__ T negated(T value) {
    if constexpr (is_complex<T>) return {-value.re, -value.im};
    else if constexpr (same_type<T, Half>) return {(unsigned short)(value.bits ^ 0x8000u)};
    else return -value;
}

template <class T, int OUTPUTS> __global__ void quadrature_mirror(const MirrorJob<T> job) {
    const i64 first = i64(blockIdx.x) * blockDim.x * OUTPUTS + threadIdx.x;
    T taps[OUTPUTS];
#pragma unroll
    for (int n = 0; n < OUTPUTS; ++n)
        taps[n] = job.taps[greater(job.count - 1 - first - n * blockDim.x, 0ll)];
#pragma unroll
    for (int n = 0; n < OUTPUTS; ++n) {
        const i64 i = first + n * blockDim.x;
        if (i < job.count) job.out[i] = i & 1 ? negated(taps[n]) : taps[n];
    }
}
