// A team loads a pulse, transforms it, multiplies by the conjugate of the template's spectrum, transforms
// back and stores, all without leaving the chip. Unless it holds the WHOLE pulse, it takes one block of it,
// reading past the pulse's end from its start, and stores the outputs that did not wrap within the block.
#include "block_fft.cuh"

template <class Real, class Stored> struct CorrelationJob {
    Signal<Stored, Real, false> x;
    i64 period, hop, shares;
    const Complex<Real>*twiddles, *back_twiddles, *spectrum;
    Complex<Real>* out;
};

template <class Fft, class Back, class Stored, bool WHOLE>
__global__ void __launch_bounds__(Fft::Team::THREADS, Fft::Team::RESIDENT)
    circular_correlation(const __grid_constant__ CorrelationJob<typename Fft::Real, Stored> job) {
    using In = typename Fft::In;
    const typename Fft::Team team;
    i64 line, share;
    team.find_work(job.x.lines, WHOLE ? 1 : job.shares, line, share);
    const i64 first = WHOLE ? 0 : share * job.hop;
    const Stored* start = job.x.start_of(line);

    typename Fft::Points v = {};
    Stretch(job.x, start, first, Fft::SIZE).template load<In, false>(team.member, v);
    if (!WHOLE && first + Fft::SIZE > job.period)
        Stretch(job.x, start, first - job.period, Fft::SIZE)
            .template each<In>(team.member, [&](int slot, auto sample) { v[slot] = v[slot] + sample; });
    Fft::forward(team, v, job.twiddles);
    Fft::Out::each(team.member,
                   [&](int slot, int k) { v[slot] = times(v[slot], conjugate(job.spectrum[k])); });
    backward<Back>(team, v, job.back_twiddles);
    if (share >= job.shares) return;

    const int count = lesser(job.hop, job.period - first);
    auto* to = job.out + line * job.period + first;
    In::each(team.member, [&](int slot, int n) {
        if (WHOLE || n < count) to[n] = v[slot];
    });
}

template <class Real> struct MatchJob {
    const Complex<Real>*pulses, *pattern;
    Complex<Real>* out;
    i64 size, pieces;
};

// The step between cuFFT's transforms, for a longer template: pulses' spectra times the conjugate of its own.
// A block takes one piece of a pulse.
template <class Real, int THREADS, int OUTPUTS>
__global__ void __launch_bounds__(THREADS, 4) match_spectra(const __grid_constant__ MatchJob<Real> job) {
    const unsigned pieces = job.pieces;
    const i64 start = blockIdx.x / pieces * job.size;
    const i64 first = i64(blockIdx.x % pieces) * THREADS * OUTPUTS + threadIdx.x;
    const Real scale = Real(1) / job.size;
    Complex<Real> products[OUTPUTS] = {};
#pragma unroll
    for (int n = 0; n < OUTPUTS; ++n) {
        const i64 bin = lesser(first + n * THREADS, job.size - 1);
        multiply_add(products[n], job.pulses[start + bin], scale * conjugate(job.pattern[bin]));
    }
#pragma unroll
    for (int n = 0; n < OUTPUTS; ++n)
        if (first + n * THREADS < job.size) job.out[start + first + n * THREADS] = products[n];
}
