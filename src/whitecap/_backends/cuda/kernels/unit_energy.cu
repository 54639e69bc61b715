// One block sums a pulse's squares and then scales it. Pulses are short, so what counts is the single launch.
#include "numbers.cuh"
#include "shared_memory.cuh"
#include "warp_marks.cuh"

template <class Stored, class Out> struct PulseJob {
    const Stored* pulse;
    Out* out;
    i64 count;
};

template <class Stored, class Out, int THREADS>
__global__ void __launch_bounds__(THREADS) unit_energy(const PulseJob<Stored, Out> job) {
    using Real = typename RealPart<Out>::type;
    using Wide = typename Number<double, is_complex<Stored>>::type;
    double own = 0, energy = 0, *sums = reinterpret_cast<double*>(shared_memory());
#pragma unroll 4
    for (int i = threadIdx.x; i < int(job.count); i += THREADS) {
        const auto sample = widened<Complex<double>>(widened<Wide>(job.pulse[i]));
        own += sample.re * sample.re + sample.im * sample.im;
    }
    own = sum_through(own);
    if (threadIdx.x % 32 == 31) sums[threadIdx.x / 32] = own;
    __syncthreads();
    for (int warp = 0; warp < THREADS / 32; ++warp) energy += sums[warp];
    const double scale = 1 / sqrt(energy);
#pragma unroll 4
    for (int i = threadIdx.x; i < int(job.count); i += THREADS) {
        const Complex<double> scaled = scale * widened<Complex<double>>(widened<Wide>(job.pulse[i]));
        if constexpr (is_complex<Out>) job.out[i] = {Real(scaled.re), Real(scaled.im)};
        else job.out[i] = Real(scaled.re);
    }
}
