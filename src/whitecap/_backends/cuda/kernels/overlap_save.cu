// A team loads one block of a line, transforms it, multiplies by the filter's spectrum, transforms back and
// stores the outputs that did not wrap, all without leaving the chip. If both the signal and the taps are
// real, two consecutive blocks travel as the real and the imaginary part of one.
#include "block_fft.cuh"
#include "segments.cuh"

template <class Real, class Stored> struct FilterJob {
    Signal<Stored, Real, false> taps;
    const Complex<Real>* twiddles;
    Complex<Real>* spectra; // [line][bin], with the inverse transform's scale
};

template <class Fft, class Stored>
__global__ void __launch_bounds__(Fft::Team::THREADS)
    filter_spectra(const __grid_constant__ FilterJob<typename Fft::Real, Stored> job) {
    const typename Fft::Team team;
    const i64 line = lesser(team.number, job.taps.lines - 1);
    typename Fft::Points v = {};
    Stretch(job.taps, job.taps.start_of(line), 0, Fft::SIZE)
        .template load<typename Fft::In, false>(team.member, v);
    Fft::forward(team, v, job.twiddles);
    if (line != team.number) return;
    Fft::Out::each(team.member, [&](int slot, int k) {
        job.spectra[line * Fft::SIZE + k] = typename Fft::Real(1.0 / Fft::SIZE) * v[slot];
    });
}

template <class Real, class Stored> struct OverlapJob {
    Signal<Stored, Real, false> x;
    i64 start, outputs;
    i64 wrapped; // leading outputs of each block that are dropped
    i64 shares, spectrum_pitch;
    const Complex<Real>*twiddles, *spectra;
    void* out;
};

// The size is a power of two, so points leave the transform in the slots where the next one takes them.
template <class Fft, class Stored, bool PAIRED>
__global__ void __launch_bounds__(Fft::Team::THREADS, Fft::Team::RESIDENT)
    overlap_save(const __grid_constant__ OverlapJob<typename Fft::Real, Stored> job) {
    using Real = typename Fft::Real;
    using Value = typename Number<Real, !PAIRED>::type;
    using In = typename Fft::In;
    const typename Fft::Team team;
    i64 line, share;
    team.find_work(job.x.lines, job.shares, line, share);
    const int wrapped = job.wrapped, hop = Fft::SIZE - wrapped;
    const i64 first = share * hop * (PAIRED ? 2 : 1);
    const auto block = [&, start = job.x.start_of(line)](i64 output) {
        return Stretch(job.x, start, job.start + output - wrapped, Fft::SIZE);
    };

    typename Fft::Points v;
    if constexpr (PAIRED) {
        block(first).template each<In>(team.member, [&](int slot, Real sample) { v[slot].re = sample; });
        block(first + hop).template each<In>(team.member, [&](int slot, Real sample) {
            v[slot].im = sample;
        });
    } else {
        block(first).template load<In, false>(team.member, v);
    }
    Fft::forward(team, v, job.twiddles);
    const Complex<Real>* spectrum = job.spectra + line * job.spectrum_pitch;
    In::each(team.member, [&](int slot, int k) { v[slot] = times(v[slot], spectrum[k]); });
    backward<Fft>(team, v, job.twiddles);

    const auto store = [&](i64 output, auto part) {
        const unsigned count = greater<i64>(0, lesser<i64>(hop, job.outputs - output));
        Value* mine = (Value*)job.out + job.x.dense_index(line, output - wrapped + team.member, job.outputs);
        const auto scatter = [&](auto stride) {
            In::each(team.member, [&](int slot, int n) {
                if (unsigned(n - wrapped) < count) mine[(n - team.member) * stride] = part(v[slot]);
            });
        };
        if (job.x.inner == 1) scatter(1);
        else scatter(job.x.inner);
    };
    if constexpr (PAIRED) {
        store(first, [](Complex<Real> point) { return point.re; });
        store(first + hop, [](Complex<Real> point) { return point.im; });
    } else {
        store(first, [](Complex<Real> point) { return point; });
    }
}

// For longer filters, the last pass after cuFFT. A thread takes one point of the batch's circular
// convolutions.
template <class Value> struct KeepJob {
    Signal<Value, typename RealPart<Value>::type, false> x; // for its layout alone
    Batch batch;
    i64 size, wrapped, outputs;
    const Value* circular;
    Value* out;
};

template <class Value> __global__ void keep_unwrapped(const __grid_constant__ KeepJob<Value> job) {
    const u64 at = u64(blockIdx.x) * blockDim.x + threadIdx.x, row = at / job.size;
    const i64 line = row / job.batch.segment_count, kept = at - row * job.size - job.wrapped;
    const i64 block = job.batch.first_segment + (row - line * job.batch.segment_count);
    const i64 output = block * (job.size - job.wrapped) + kept;
    if (line < job.batch.line_count && kept >= 0 && output < job.outputs)
        job.out[job.x.dense_index(job.batch.first_line + line, output, job.outputs)] =
            1 / typename RealPart<Value>::type(job.size) * job.circular[at];
}
