// A team takes one delay: it multiplies the pulses, which stay in the cache, transforms the product in its
// registers and stores the magnitudes, centred. The result is thus the only traffic to memory. A pulse's
// ambiguity with itself is the same at opposite delay and Doppler shift, so one transform fills two rows.
#include "block_fft.cuh"

template <class Real> struct AmbiguityJob {
    const Complex<Real>*u, *v;
    i64 u_length, v_length, size, is_symmetric;
    Real* out;
    i64 first_row, rows;
    Complex<Real>* table; // the twiddles, or the rows that go through cuFFT

    template <class Index> __device__ __forceinline__ Complex<Real> product(Index row, Index n) const {
        const Index delay = row - Index(v_length - 1);
        const bool overlap = n >= -delay && n < lesser(Index(v_length), Index(u_length) - delay);
        Complex<Real> delayed{}, own{};
        if (overlap) delayed = (u + delay)[n];
        if (overlap) own = v[n];
        return times(delayed, conjugate(own));
    }

    // The bins are a power of two in number.
    template <class Index>
    __device__ __forceinline__ void store(i64 row, Index k, Index bins, Complex<Real> point) const {
        const Real magnitude = sqrt(point.re * point.re + point.im * point.im);
        const i64 opposite = u_length + v_length - 2 - row;
        (out + row * bins)[k ^ (bins / 2)] = magnitude;
        if (is_symmetric && opposite != row) (out + opposite * bins)[(bins / 2 - k) & (bins - 1)] = magnitude;
    }
};

template <class Fft>
__global__ void __launch_bounds__(Fft::Team::THREADS, Fft::Team::RESIDENT)
    ambiguity(const __grid_constant__ AmbiguityJob<typename Fft::Real> job) {
    const typename Fft::Team team;
    const int row = lesser(team.number, job.rows - 1);
    typename Fft::Points v = {};
    Fft::In::each(team.member, [&](int slot, int n) { v[slot] = job.product(row, n); });
    Fft::forward(team, v, job.table);
    if (row == team.number)
        Fft::Out::each(team.member, [&](int slot, int k) { job.store(row, k, Fft::SIZE, v[slot]); });
}

// For longer pulses, the passes before and after cuFFT. A thread takes one point of a batch of rows.
template <class Real, bool AFTER>
__global__ void ambiguity_step(const __grid_constant__ AmbiguityJob<Real> job) {
    const i64 at = i64(blockIdx.x) * blockDim.x + threadIdx.x;
    const i64 row = u64(at) / u64(job.size), n = at - row * job.size;
    if (row >= job.rows) return;
    if constexpr (AFTER) job.store(job.first_row + row, n, job.size, job.table[at]);
    else job.table[at] = job.product(job.first_row + row, n);
}
