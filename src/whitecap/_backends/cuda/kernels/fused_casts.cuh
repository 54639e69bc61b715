// Conversions between NumPy's dtypes, as `astype` makes them.
#pragma once
#include "truncation.cuh"

#ifndef WHITECAP_EMULATED // the tests' emulator has its own twins of these

inline float float_of_half(unsigned short bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}

template <class Real> unsigned short nearest_half(Real value) {
    unsigned short bits;
    if constexpr (same_type<Real, float>) asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    else asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(value));
    return bits;
}

#endif

template <bool FIRST, class A, class B> struct Choice {
    using type = A;
};
template <class A, class B> struct Choice<false, A, B> {
    using type = B;
};
template <bool FIRST, class A, class B> using Either = typename Choice<FIRST, A, B>::type;

// The type in which arithmetic on T is done.
template <class T> using Computed = Either<same_type<T, Half>, float, T>;

template <class To, class From> To np_cast(From a) {
    using Part = typename RealPart<To>::type;
    if constexpr (same_type<To, From>) return a;
    else if constexpr (same_type<From, Half>) return np_cast<To>(float_of_half(a.bits));
    else if constexpr (is_complex<From> && is_complex<To>) return {Part(a.re), Part(a.im)};
    else if constexpr (is_complex<From>) return a.re != 0 || a.im != 0;
    else if constexpr (is_complex<To>) return {Part(a), 0};
    else if constexpr (same_type<To, Half>) return {nearest_half(Either<is_real<From>, From, float>(a))};
    else if constexpr (!is_real<From> || is_real<To> || same_type<To, bool>) return To(a);
    // A GPU saturates, where NumPy keeps the low bits. Floats stay clear of the slow double unit if they can.
    else if constexpr (same_type<From, float> && (sizeof(To) < 4 || same_type<To, int>))
        return To(fabsf(a) < 0x1p31f ? int(a) : int(1u << 31));
    else return truncated<To>(double(a));
}
