// A signal that is converted and mixed as it is read, as _core/mixing.py describes. It is zero outside its
// ends and its history. Phases are 64-bit fractions of a turn, so that whole turns fall off by themselves.
#pragma once
#include "signal.cuh"

template <class Real> __device__ Complex<Real> phasor_of(u64 phase) {
    Complex<Real> phasor;
    if constexpr (same_type<Real, float>) sincospif(int(phase >> 32) * 0x1p-31f, &phasor.im, &phasor.re);
    else sincospi(i64(phase) * 0x1p-63, &phasor.im, &phasor.re);
    return phasor;
}

// Raw IQ is stored as a `Complex` of integers.
template <class Stored, class Real> struct MixedSignal : Signal<Stored, Real, false> {
    using Sample = Complex<Real>;
    using Plain = typename Signal<Stored, Real, false>::Sample;

    u64 phase, increment; // at index 0, and from one sample to the next
    double zero, gain;

    __device__ Sample level_of(i64) const { return {}; }

    __device__ Sample prepared(Stored stored, Sample, i64 index) const {
        return mixed(stored, phasor_at(index, increment));
    }

    __device__ Sample outside(i64 line, const Stored*, i64 index) const {
        if (index >= 0 || index < -this->history_length) return {};
        return mixed(this->history[(line + 1) * this->history_length + index], phasor_at(index, increment));
    }

    // As in `Signal`, but the copies are done on return.
    template <int TO_STRIDE, int LEAST, int MOST>
    __device__ void stage(Sample* to, i64 line, const Stored* start, i64 index, i64 stride, int count) const {
        if (index < 0 || index + (count - 1) * stride >= this->length)
            stage_at_an_end(to, TO_STRIDE, line, start, index, stride, count);
        else mix_run<TO_STRIDE, LEAST, MOST>(to, start, index, stride, count, increment);
    }

    // Loads go out in batches. A batch's first phasor comes from the exact phase while they are in flight,
    // and the others each by one rotation, too few for rounding to build up.
    template <int TO_STRIDE, int LEAST, int MOST>
    __device__ void mix_run(Sample* to, const Stored* start, i64 index, i64 stride, int count,
                            u64 pace) const {
        constexpr int LONGEST = lesser<int>(16, 96 / sizeof(Stored));
        constexpr int BATCHES = (MOST + LONGEST - 1) / LONGEST, BATCH = (MOST + BATCHES - 1) / BATCHES;
        const Stored* from = start + index * this->step;
        const i64 jump = stride * this->step * i64(sizeof(Stored));
        const Sample rotation = phasor_of<Real>(stride * pace);
#pragma unroll
        for (int first = 0; first < MOST; first += BATCH) {
            Stored stored[BATCH] = {};
#pragma unroll
            for (int i = first; i < lesser(first + BATCH, MOST); ++i, from = moved(from, jump))
                if (i < LEAST || i < count) stored[i - first] = *from;
            Sample phasor = phasor_at(index + first * stride, pace);
#pragma unroll
            for (int i = first; i < lesser(first + BATCH, MOST); ++i) {
                if (i < LEAST || i < count) to[i * TO_STRIDE] = mixed(stored[i - first], phasor);
                phasor = turned(phasor, rotation);
            }
        }
    }

  private:
    __device__ static Sample turned(Real a, Sample by) { return a * by; }
    __device__ static Sample turned(Sample a, Sample by) {
        return {a.re * by.re - a.im * by.im, a.re * by.im + a.im * by.re};
    }

    __device__ Sample phasor_at(i64 index, u64 pace) const {
        return Real(gain) * phasor_of<Real>(phase + index * pace);
    }

    __device__ Sample mixed(Stored stored, Sample phasor) const {
        using Part = typename RealPart<Stored>::type;
        Plain sample = widened<Plain>(stored);
        if constexpr (is_complex<Stored>)
            if constexpr (Part(-1) > Part(0)) sample = sample - Sample{Real(zero), Real(zero)};
        return turned(sample, phasor);
    }

    __device__ __noinline__ void stage_at_an_end(Sample* to, int to_stride, i64 line, const Stored* start,
                                                 i64 index, i64 stride, int count) const {
#pragma unroll 1
        for (; count > 0; --count, to += to_stride, index += stride)
            *to = this->is_inside(index) ? prepared(start[index * this->step], {}, index)
                                         : outside(line, start, index);
    }
};
