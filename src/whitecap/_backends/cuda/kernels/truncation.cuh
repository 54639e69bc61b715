// A sum as SciPy stores it on x86: the fraction is cut off, and an integer keeps the low bits.
#pragma once
#include "numbers.cuh"

template <class T> constexpr bool is_real = same_type<T, float> || same_type<T, double>;

// Other types than double serve integer results only where sums are small, so they need no check of range.
template <class Out, class Real> __device__ Out truncated(Real sum) {
    if constexpr (is_real<Out>) return Out(sum);
    else if constexpr (!same_type<Real, double>) return Out(int(sum));
    else if constexpr (sizeof(Out) < 4 || same_type<Out, int>)
        return Out(fabs(sum) < 0x1p31 ? int(sum) : int(1u << 31));
    else if (same_type<Out, u64> && sum >= 0x1p63) return Out(sum < 0x1p64 ? u64(sum) : 0);
    else return Out(fabs(sum) < 0x1p63 ? i64(sum) : i64(1ull << 63));
}

// With APART, the product is rounded before it is added, as in SciPy.
template <bool APART, class Real> __device__ void add_product(Real& sum, Real a, Real b) {
    if constexpr (APART && same_type<Real, double>) sum += __dmul_rn(a, b);
    else sum += a * b;
}
