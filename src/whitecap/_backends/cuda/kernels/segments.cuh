// What the fused and the stepwise spectra share. _core/segments.py is the Python twin.
#pragma once
#include "register_dft.cuh"

enum Trend : i64 { NO_TREND, LEVEL, SLOPE };
enum Output { SPECTRA, MAGNITUDES, POWERS, MEAN_POWER, MEAN_CROSS };

struct Segments {
    i64 length, hop, count, size, bins;
    Trend trend;
    i64 doubled_below; // bins from 1 up to this one count twice
    // The level and the slope are these multiples of sum(x[n]) and of sum((n - middle) * x[n]).
    double level_weight, slope_weight;
};

struct Batch {
    i64 first_line, line_count, first_segment, segment_count;
};

template <Output OUTPUT, class Real> struct Bin {
    static constexpr bool IS_MEAN = OUTPUT == MEAN_POWER || OUTPUT == MEAN_CROSS;
    static constexpr bool IS_SQUARED = OUTPUT != SPECTRA && OUTPUT != MAGNITUDES;
    using Value = typename Number<Real, OUTPUT == SPECTRA || OUTPUT == MEAN_CROSS>::type;

    __device__ __forceinline__ static Value of(Complex<Real> x, Complex<Real> y) {
        if constexpr (OUTPUT == SPECTRA) return x;
        else if constexpr (OUTPUT == MEAN_CROSS) return times(conjugate(x), y);
        else if constexpr (OUTPUT != MAGNITUDES) return x.re * x.re + x.im * x.im;
        else if constexpr (same_type<Real, float>) return hypotf(x.re, x.im);
        else return hypot(x.re, x.im);
    }

    template <class Index> __device__ static Real weight(const Segments& segments, Index k, Real scale) {
        return IS_SQUARED && k > 0 && k < Index(segments.doubled_below) ? 2 * scale : scale;
    }
};
