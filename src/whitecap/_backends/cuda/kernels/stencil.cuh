// What the correlation kernels share: the problem of _core/stencil.py, and how its samples are found.
#pragma once
#include "boundary.cuh"
#include "truncation.cuh"

struct Axis {
    i64 length, step, outputs, out_step, taps, tap_step, origin; // in elements
};

// Where a line of taps, or a plane of them, meets the data.
struct Meeting {
    i64 sample, tap;
    bool is_fill;
};

// Arithmetic is done in `Real`. For integer taps that is unsigned and at least as wide as `Out`, so the low
// bits are exact.
template <class Stored_, class StoredTap, class Out_, class Real, int RANK_, bool SKIPS_ZEROS, bool ORDERED_>
struct Stencil {
    using Stored = Stored_;
    using Out = Out_;
    using Sample = typename Number<Real, is_complex<Stored>>::type;
    using Tap = typename Number<Real, is_complex<StoredTap>>::type;
    using Sum = typename Number<Real, is_complex<Out>>::type;
    static constexpr int RANK = RANK_;
    static constexpr bool ORDERED = ORDERED_;

    const Stored* x;
    const StoredTap* taps;
    Out* y;
    Boundary boundary;
    u64 fill_integer;
    double fill_real, fill_imag;
    Axis axes[RANK];

    __device__ Tap tap(i64 offset) const { return widened<Tap>(taps[offset]); }

    // sum += tap * sample. Each part of a complex tap is left out on its own.
    template <class Factor> static __device__ __forceinline__ void add(Sum& sum, Factor tap, Sample sample) {
        if constexpr (SKIPS_ZEROS && is_complex<Factor>) {
            Sum turned{sum.im, -sum.re};
            add(turned, tap.im, sample);
            sum = {-turned.im, turned.re};
            add(sum, tap.re, sample);
        } else {
            if constexpr (SKIPS_ZEROS)
                if (!(fabs(tap) > Real(0x1p-52))) return;
            if constexpr (ORDERED) add_product<true>(sum, tap, sample);
            else if constexpr (is_complex<Sum> && !is_complex<Factor> && !is_complex<Sample>)
                sum.re += tap * sample;
            else multiply_add(sum, tap, sample);
        }
    }

    static __device__ Out result(Sum sum) {
        if constexpr (is_real<Sum>) return truncated<Out>(sum);
        else return Out(sum);
    }

    __device__ Sample fill() const {
        if constexpr (is_complex<Sample>) return {Real(fill_real), Real(fill_imag)};
        else if constexpr (is_real<Real>) return Real(fill_real);
        else return Real(fill_integer);
    }

    __device__ bool is_zero_outside() const {
        return boundary == CONSTANT && fill_integer == 0 && fill_real == 0 && fill_imag == 0;
    }

    // The index of the sample that stands at `index`, or -1 for the fill value.
    __device__ i64 source(const Axis& axis, i64 index) const {
        if (u64(index) < u64(axis.length)) return index;
        if (boundary == CONSTANT) return -1;
        return boundary_terms<float>(boundary, index, axis.length).anchor;
    }

    // `output` and `tap` are numbers in C order over the first AXES axes.
    template <int AXES> __device__ Meeting meeting(u64 output, u64 tap) const {
        Meeting found{0, 0, false};
#pragma unroll
        for (int a = AXES - 1; a >= 0; --a) {
            const Axis& axis = axes[a];
            const i64 k = a ? tap % axis.taps : tap;
            const i64 index = source(axis, axis.origin + i64(a ? output % axis.outputs : output) + k);
            found = {found.sample + index * axis.step, found.tap + k * axis.tap_step,
                     found.is_fill || index < 0};
            if (a) output /= axis.outputs, tap /= axis.taps;
        }
        return found;
    }

    template <int AXES> __device__ i64 out_offset(u64 output) const {
        i64 offset = 0;
#pragma unroll
        for (int a = AXES - 1; a >= 0; --a) {
            offset += (a ? output % axes[a].outputs : output) * axes[a].out_step;
            if (a) output /= axes[a].outputs;
        }
        return offset;
    }
};
