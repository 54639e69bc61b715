// A team takes one line to its spectrum and back in registers. Only the imaginary part needs the transforms,
// and it is real, so a line of even length is PACKED into half as many points both ways. The real part is
// read again from the cache. `Back` takes points in the slots where `Fft` leaves them, and the other way
// round.
#include "chirp_fft.cuh"

template <class Real, class Stored> struct AnalyticJob {
    Signal<Stored, Real, false> x;
    const Complex<Real>*twiddles, *back_twiddles, *half_turn;
    Complex<Real>* out;
};

// A NaN spoils both parts, as it does when both come from the inverse transform.
template <class Real> __device__ Complex<Real> joined(Real sample, Real quadrature) {
    return {sample + 0 * quadrature, quadrature};
}

template <class Fft, class Back, class Stored, bool PACKED>
__global__ void __launch_bounds__(Fft::Team::THREADS, Fft::Team::RESIDENT)
    analytic_signal(const __grid_constant__ AnalyticJob<typename Fft::Real, Stored> job) {
    using Real = typename Fft::Real;
    using Point = Complex<Real>;
    using In = typename Fft::In;
    constexpr int LENGTH = Fft::SIZE * (PACKED ? 2 : 1);
    constexpr Real SCALE = 1.0 / Fft::SIZE;
    const typename Fft::Team team;
    const i64 line = lesser(team.number, job.x.lines - 1);
    const Stretch samples(job.x, job.x.start_of(line), 0, LENGTH);

    typename Fft::Points v = {}, x = {};
    samples.template load<In, PACKED>(team.member, v);
    Fft::forward(team, v, job.twiddles);
    if constexpr (PACKED) {
        // Unpacking, turning by a quarter and packing again collapse into one step.
        each_with_mirror<Fft>(team, v, [&](int slot, int k, Point mirror) {
            const Point root = SCALE * job.half_turn[k];
            v[slot] = root.im * times_minus_i(v[slot]) + root.re * mirror;
        });
    } else {
        Fft::Out::each(team.member, [&](int slot, int k) {
            v[slot] = (2 * k < LENGTH ? SCALE : -SCALE) * times_minus_i(v[slot]);
        });
    }
    if (team.member == 0) v[0] = Real(0) * v[0];
    backward<Back>(team, v, job.back_twiddles);
    if (line != team.number) return;

    samples.template load<In, PACKED>(team.member, x);
    Point* to = job.out + job.x.dense_index(line, 0, LENGTH);
    const i64 stride = job.x.inner;
    if (PACKED && same_type<Real, float> && stride == 1) {
        struct alignas(16) Two {
            Point even, odd;
        };
        In::each(team.member, [&](int slot, int n) {
            ((Two*)to)[n] = {joined(x[slot].re, v[slot].re), joined(x[slot].im, v[slot].im)};
        });
    } else {
        In::each(team.member, [&](int slot, int n) {
            to[(PACKED ? 2 * n : n) * stride] = joined(x[slot].re, v[slot].re);
            if constexpr (PACKED) to[(2 * n + 1) * stride] = joined(x[slot].im, v[slot].im);
        });
    }
}

// For other lengths, the pass between cuFFT's real transform and its complex inverse. A thread takes one bin.
template <class Real> struct OneSidedJob {
    const Complex<Real>* halves;
    Complex<Real>* spectra;
    i64 total, length;
};

template <class Real>
__global__ void drop_negative_frequencies(const __grid_constant__ OneSidedJob<Real> job) {
    const i64 at = i64(blockIdx.x) * blockDim.x + threadIdx.x, bins = job.length / 2 + 1;
    if (at >= job.total) return;
    const i64 line = u64(at) / u64(job.length), k = at - line * job.length;
    const Real weight = Real(k == 0 || 2 * k == job.length ? 1 : 2) / Real(job.length);
    job.spectra[at] = k < bins ? weight * job.halves[line * bins + k] : Complex<Real>{};
}
