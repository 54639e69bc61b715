// In a compact array a sample's successor lies a fixed way on, whatever the axis, so threads follow the order
// of memory. Each loads ITEMS pairs before its first arc tangent; the cache serves the second of each pair.
#include "numbers.cuh"

template <class Real> struct StepsJob {
    Real* y;
    const Complex<Real>*x, *previous; // the latter may be null
    i64 inner, row, size;             // a row is the outputs at one index of the axes before time
};

// Scaled by a power of two that keeps the product of two samples from overflowing or vanishing.
template <class Real> __device__ Complex<Real> tamed(Complex<Real> a) {
    constexpr Real EDGE = sizeof(Real) == 4 ? 0x1p40 : 0x1p400, PULL = sizeof(Real) == 4 ? 0x1p90 : 0x1p700;
    const Real size = fabs(a.re) + fabs(a.im);
    return (size > EDGE ? 1 / PULL : size < 1 / EDGE ? PULL : Real(1)) * a;
}

template <class Real, int THREADS, int ITEMS>
__global__ void __launch_bounds__(THREADS) phase_steps(const StepsJob<Real> job) {
    const i64 first = i64(blockIdx.x) * (THREADS * ITEMS) + threadIdx.x;
    Complex<Real> earlier[ITEMS] = {}, later[ITEMS] = {};
#pragma unroll
    for (int item = 0; item < ITEMS; ++item) {
        const i64 i = first + item * THREADS;
        if (i >= job.size) continue;
        const i64 outer = job.row == job.size ? 0 : u64(i) / u64(job.row), place = i - outer * job.row;
        const Complex<Real>* at = job.x + (job.previous ? i : i + (outer + 1) * job.inner);
        later[item] = *at;
        earlier[item] =
            *(job.previous && place < job.inner ? job.previous + outer * job.inner + place : at - job.inner);
    }
#pragma unroll
    for (int item = 0; item < ITEMS; ++item) {
        const Complex<Real> a = tamed(earlier[item]), b = tamed(later[item]);
        const Real re = b.re * a.re + b.im * a.im, im = b.im * a.re - b.re * a.im;
        // Adding zero clears the sign of a zero, which would otherwise turn the angle by pi.
        const Real angle = atan2(im + Real(0), re + Real(0));
        if (first + item * THREADS < job.size) job.y[first + item * THREADS] = angle;
    }
}
