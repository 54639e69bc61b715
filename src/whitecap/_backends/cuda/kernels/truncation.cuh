// A sum as SciPy stores it on x86: the fraction is cut off, and an integer keeps the low bits.
#pragma once
#include "numbers.cuh"

template <class T> constexpr bool is_real = same_type<T, float> || same_type<T, double>;

// Whether |sum| < 2^31. The high word, read as a float, orders alike, and spares the busy double unit.
__device__ inline bool fits_int(double sum) {
    return fabsf(__uint_as_float(unsigned(__double_as_longlong(sum) >> 32))) < __uint_as_float(0x41e00000);
}

// Single precision serves integer results only where sums are small, so it needs no check of range.
template <class Out, class Real> __device__ Out truncated(Real sum) {
    if constexpr (is_real<Out>) return Out(sum);
    else if constexpr (same_type<Real, float>) return Out(int(sum));
    else if constexpr (sizeof(Out) < 4 || same_type<Out, int>)
        return Out(fits_int(sum) ? int(sum) : int(1u << 31));
    else if (same_type<Out, u64> && sum >= 0x1p63) return Out(sum < 0x1p64 ? u64(sum) : 0);
    else return Out(fabs(sum) < 0x1p63 ? i64(sum) : i64(1ull << 63));
}

// With APART, the product is rounded before it is added, as in SciPy.
template <bool APART, class Real> __device__ void add_product(Real& sum, Real a, Real b) {
    if constexpr (APART && same_type<Real, double>) sum += __dmul_rn(a, b);
    else sum += a * b;
}
