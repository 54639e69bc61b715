// The steps between a cepstrum's transforms, as _ops/log_spectrum.py spells them out. A warp takes a span of
// one line, and loads several rows of 32 bins before it works on any. Unwrapping then needs no barrier: the
// phase gains or loses at most one turn at a bin, so two ballots count the turns up to every lane. They are
// whole numbers, and no error builds up along a line.
#include "numbers.cuh"
#include "turns.cuh"
#include "warp_marks.cuh"

constexpr unsigned ALL_LANES = ~0u;
constexpr int WARP = 32, ROWS = 4;

template <class Real, class Delay = i64> struct BinsJob {
    Complex<Real>* out;
    const Complex<Real>* in;
    Delay* delays; // one a line
    i64* turns;    // one a span: first within it, and then before it
    i64 lines, length, span, spans, size, middle, real_bins[2];
};

__device__ inline i64 warp_number() { return (i64(blockIdx.x) * blockDim.x + threadIdx.x) / WARP; }

template <class Real, class Delay> struct Span {
    const BinsJob<Real, Delay>& job;
    const i64 number = warp_number(), line = number / job.spans;
    const i64 first = (number - line * job.spans) * job.span, stop = lesser(first + job.span, job.length);
    const Complex<Real>* const in = job.in + line * job.length;
    const Real scale = 1.0 / job.size;

    // Every lane calls `visit(bin, value)` equally often. Beyond the span's end, its last value repeats.
    template <class Visit> __device__ void each(Visit visit) const {
        for (i64 start = first; start < stop; start += ROWS * WARP) {
            const i64 bin = start + threadIdx.x % WARP;
            Complex<Real> values[ROWS];
#pragma unroll
            for (int row = 0; row < ROWS; ++row) values[row] = in[lesser(bin + row * WARP, stop - 1)];
#pragma unroll
            for (int row = 0; row < ROWS; ++row)
                if (start + row * WARP < stop) visit(bin + row * WARP, values[row]);
        }
    }

    // A negative real number has the angle pi, whatever sign a transform left on its imaginary part.
    __device__ Real angle(i64 bin, Complex<Real> z) const {
        return atan2(z.im == 0 || bin == job.real_bins[0] ? 0 : z.im, z.re);
    }
    __device__ Real angle_before() const {
        const i64 bin = greater(first - 1, 0ll);
        return angle(bin, in[bin]);
    }

    __device__ void store(i64 bin, Real re, Real im) const {
        const bool is_real = bin == job.real_bins[0] || bin == job.real_bins[1];
        if (bin < stop) job.out[line * job.length + bin] = {re * scale, is_real ? 0 : im * scale};
    }
};

template <class Real> __device__ Real log_magnitude_of(Complex<Real> z) { return log(hypot(z.re, z.im)); }

// Follows the phase along a span, a row of bins at a time.
template <class Real> struct Winding {
    Real previous;
    i64 turns;

    // The turns up to and including this lane's bin.
    __device__ i64 advance(Real angle) {
        const int lane = threadIdx.x % WARP;
        const Real beside = __shfl_up_sync(ALL_LANES, angle, 1), step = angle - (lane ? beside : previous);
        const unsigned gains = __ballot_sync(ALL_LANES, step < -Real(PI));
        const unsigned losses = __ballot_sync(ALL_LANES, step > Real(PI));
        const unsigned so_far = ALL_LANES >> (WARP - 1 - lane);
        const i64 own = turns + __popc(gains & so_far) - __popc(losses & so_far);
        turns += __popc(gains) - __popc(losses);
        previous = __shfl_sync(ALL_LANES, angle, WARP - 1);
        return own;
    }
};

template <class Real> __global__ void log_magnitude(const __grid_constant__ BinsJob<Real> job) {
    const Span<Real, i64> span{job};
    if (span.line >= job.lines) return;
    span.each([&](i64 bin, Complex<Real> z) { span.store(bin, log_magnitude_of(z), 0); });
}

// Also leaves each line's delay, but for the turns before the span of its middle bin.
template <class Real> __global__ void count_turns(const __grid_constant__ BinsJob<Real> job) {
    const Span<Real, i64> span{job};
    if (span.line >= job.lines) return;
    Winding<Real> winding{span.angle_before(), 0};
    span.each([&](i64 bin, Complex<Real> z) {
        const Real angle = span.angle(bin, z);
        const i64 turns = winding.advance(angle);
        if (bin == job.middle) job.delays[span.line] = 2 * turns + (angle > PI / 2) - (angle < -PI / 2);
    });
    if (threadIdx.x % WARP == 0) job.turns[span.number] = winding.turns;
}

// A warp takes a line, and a lane a run of its spans.
template <class Real> __global__ void carry_turns(const __grid_constant__ BinsJob<Real> job) {
    const i64 line = warp_number();
    if (line >= job.lines) return;
    const int lane = threadIdx.x % WARP, each = (job.spans + WARP - 1) / WARP, middle = job.middle / job.span;
    const int first = lane * each, stop = lesser(first + each, int(job.spans));
    i64* const turns = job.turns + line * job.spans;
    i64 own = 0;
#pragma unroll 8
    for (int i = first; i < stop; ++i) own += turns[i];
    i64 total = sum_through(own) - own;
#pragma unroll 8
    for (int i = first; i < stop; ++i) {
        const i64 within = turns[i];
        turns[i] = total;
        total += within;
    }
    if (first <= middle && middle < stop) job.delays[line] += 2 * turns[middle];
}

template <class Real> __global__ void log_spectrum(const __grid_constant__ BinsJob<Real> job) {
    const Span<Real, i64> span{job};
    if (span.line >= job.lines) return;
    Winding<Real> winding{span.angle_before(), job.turns[span.number]};
    const double delay = job.delays[span.line], size = job.size, step = 2 * PI / size;
    span.each([&](i64 bin, Complex<Real> z) {
        const Real angle = span.angle(bin, z);
        span.store(bin, log_magnitude_of(z), angle + step * (winding.advance(angle) * size - delay * bin));
    });
}

template <class Real> __global__ void exp_spectrum(const __grid_constant__ BinsJob<Real, const double> job) {
    const Span<Real, const double> span{job};
    if (span.line >= job.lines) return;
    const double delay = job.delays[span.line], size = job.size, step = 1 / size;
    span.each([&](i64 bin, Complex<Real> z) {
        const double steps = delay * bin - size * rint(delay * bin * step);
        const double half_turns = z.im * (1 / PI) + 2 * step * steps;
        const Real rest = half_turns - 2 * rint(half_turns / 2), magnitude = exp(z.re);
        Real sine, cosine;
        if constexpr (sizeof(Real) == 4) sincospif(rest, &sine, &cosine);
        else sincospi(rest, &sine, &cosine);
        span.store(bin, magnitude * cosine, magnitude * sine);
    });
}
