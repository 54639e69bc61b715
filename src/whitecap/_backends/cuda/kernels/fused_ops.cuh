// NumPy's ufuncs on bools, integers and floats, where C's operators and functions are not the same thing.
// Float16 comes here as float, but for the few functions that look at its bits.
#pragma once
#include "fused_casts.cuh"

template <class T> constexpr bool is_signed = T(-1) < T(0);
// Integers wrap around in this type, whereas a signed overflow is undefined.
template <class T>
using Wrapping = Either<is_real<T>, T, Either<sizeof(T) == 8, unsigned long long, unsigned>>;

constexpr double PI = 3.14159265358979323846, LN_2 = 0.69314718055994530942;
constexpr double LOG2_E = 1.44269504088896340736, LOG10_E = 0.43429448190325182765;
template <class T> constexpr T SMALLEST_NORMAL = sizeof(T) == 4 ? 0x1p-126 : 0x1p-1022;

inline float infinity() { return __uint_as_float(0x7f800000u); }
inline float not_a_number() { return __uint_as_float(0x7fc00000u); }

// Tests and comparisons

template <class T> bool np_isnan(T a) { return a != a; }
template <class T> bool np_isinf(T a) {
    if constexpr (is_real<T>) return isinf(a);
    else return false;
}
template <class T> bool np_isfinite(T a) {
    if constexpr (is_real<T>) return isfinite(a);
    else return true;
}
template <class T> bool np_signbit(T a) { return signbit(a); }
inline bool np_signbit(Half a) { return a.bits >> 15; }

template <class T> bool np_equal(T a, T b) { return a == b; }
template <class T> bool np_less(T a, T b) { return a < b; }
template <class T> bool np_less_equal(T a, T b) { return a <= b; }
inline bool np_equal(i64 a, u64 b) { return a >= 0 && u64(a) == b; }
inline bool np_equal(u64 a, i64 b) { return np_equal(b, a); }
inline bool np_less(i64 a, u64 b) { return a < 0 || u64(a) < b; }
inline bool np_less(u64 a, i64 b) { return b >= 0 && a < u64(b); }
inline bool np_less_equal(i64 a, u64 b) { return !np_less(b, a); }
inline bool np_less_equal(u64 a, i64 b) { return !np_less(b, a); }
template <class A, class B> bool np_not_equal(A a, B b) { return !np_equal(a, b); }
template <class A, class B> bool np_greater(A a, B b) { return np_less(b, a); }
template <class A, class B> bool np_greater_equal(A a, B b) { return np_less_equal(b, a); }

template <class T> bool np_logical_not(T a) { return !np_cast<bool>(a); }
template <class T> bool np_logical_and(T a, T b) { return np_cast<bool>(a) & np_cast<bool>(b); }
template <class T> bool np_logical_or(T a, T b) { return np_cast<bool>(a) | np_cast<bool>(b); }
template <class T> bool np_logical_xor(T a, T b) { return np_cast<bool>(a) != np_cast<bool>(b); }

template <class T> T np_where(bool first, T a, T b) { return first ? a : b; }
template <class T> T np_maximum(T a, T b) { return np_less(b, a) || np_isnan(a) ? a : b; }
template <class T> T np_minimum(T a, T b) { return np_less(a, b) || np_isnan(a) ? a : b; }
template <class T> T np_fmax(T a, T b) { return np_less(b, a) || np_isnan(b) ? a : b; }
template <class T> T np_fmin(T a, T b) { return np_less(a, b) || np_isnan(b) ? a : b; }
template <class T> T np_clip(T a, T low, T high) { return np_minimum(high, np_maximum(low, a)); }

// Arithmetic

template <class T> T np_positive(T a) { return a; }
template <class T> T np_negative(T a) { return T(-Wrapping<T>(a)); }
template <class T> T np_add(T a, T b) { return T(Wrapping<T>(a) + Wrapping<T>(b)); }
template <class T> T np_subtract(T a, T b) { return T(Wrapping<T>(a) - Wrapping<T>(b)); }
template <class T> T np_multiply(T a, T b) { return T(Wrapping<T>(a) * Wrapping<T>(b)); }
template <class T> T np_square(T a) { return np_multiply(a, a); }
template <class T> T np_divide(T a, T b) { return a / b; }
template <class T> T np_sign(T a) { return np_isnan(a) ? a : T((T(0) < a) - (a < T(0))); }

template <class T> T np_absolute(T a) {
    if constexpr (is_real<T>) return fabs(a);
    else return a < T(0) ? np_negative(a) : a;
}

// NumPy divides integers in double precision here, so that of zero is infinity, cast.
template <class T> T np_reciprocal(T a) {
    if constexpr (is_real<T>) return 1 / a;
    else return a == 0 ? np_cast<T>(infinity()) : np_absolute(a) == 1 ? a : T(0);
}

template <class T> T np_fmod(T a, T b) {
    if constexpr (is_real<T>) return fmod(a, b);
    else return b == 0 || (is_signed<T> && b == T(-1)) ? T(0) : T(a % b);
}

// Whether a division that cut toward zero and left `rest` came out one above the floor.
template <class T> bool rounded_up(T rest, T divisor) { return rest != 0 && (rest < 0) != (divisor < 0); }

template <class T> T np_remainder(T a, T b) {
    const T rest = np_fmod(a, b);
    if constexpr (is_real<T>)
        if (rest == 0) return copysign(rest, b);
    return rounded_up(rest, b) ? T(rest + b) : rest;
}

template <class T> T np_floor_divide(T a, T b) {
    if constexpr (is_real<T>) {
        if (b == 0) return a / b;
        const T rest = fmod(a, b), nearly_whole = (a - rest) / b - T(rounded_up(rest, b));
        if (nearly_whole == 0) return copysign(T(0), a / b);
        const T below = floor(nearly_whole);
        return nearly_whole - below > T(0.5) ? below + 1 : below;
    } else {
        if (b == 0) return 0;
        if (is_signed<T> && b == T(-1)) return np_negative(a);
        const T quotient = a / b;
        return quotient - rounded_up(T(a - quotient * b), b);
    }
}

template <class T> Wrapping<T> magnitude(T a) { return a < 0 ? -Wrapping<T>(a) : Wrapping<T>(a); }

template <class Unsigned> __noinline__ Unsigned common_divisor(Unsigned a, Unsigned b) {
    while (b) {
        const Unsigned rest = a % b;
        a = b, b = rest;
    }
    return a;
}
template <class T> T np_gcd(T a, T b) { return T(common_divisor(magnitude(a), magnitude(b))); }
template <class T> T np_lcm(T a, T b) {
    return a == 0 ? 0 : T(magnitude(a) / common_divisor(magnitude(a), magnitude(b)) * magnitude(b));
}

// Powers

template <class T> T repeated_product(T base, u64 times, T one) {
    T product = times & 1 ? np_multiply(one, base) : one;
    while (times >>= 1) {
        base = np_square(base);
        if (times & 1) product = np_multiply(product, base);
    }
    return product;
}

// A negative integer exponent, which NumPy refuses, gives the true power with its fraction cut off.
template <class T> __noinline__ T np_power(T a, T b) {
    if constexpr (is_real<T>) return pow(a, b);
    else if (b < 0 && np_absolute(a) != 1) return 0;
    else return repeated_product(a, magnitude(b), T(1));
}

// All threads take the same branch. Up to the eighth power, products round about as well as `pow` does.
template <class T> T power_by_scalar(T a, T b) {
    if (b == 2) return np_square(a);
    if constexpr (is_real<T>) {
        if (b == T(0.5)) return sqrt(a);
        if (fabs(b) <= 8 && b == floor(b)) {
            const T product = repeated_product(a, unsigned(fabs(b)), T(1));
            if (b >= 0) return product;
            if (b == -1 || (isfinite(product) && fabs(product) >= SMALLEST_NORMAL<T>)) return 1 / product;
        }
    }
    return np_power(a, b);
}

// Bits

template <class T> T np_bitwise_and(T a, T b) { return a & b; }
template <class T> T np_bitwise_or(T a, T b) { return a | b; }
template <class T> T np_bitwise_xor(T a, T b) { return a ^ b; }
template <class T> T np_invert(T a) { return T(~a); }
inline bool np_invert(bool a) { return !a; }
template <class T> unsigned char np_bitwise_count(T a) { return __popcll(magnitude(a)); }
template <class T> T np_left_shift(T a, T by) {
    return u64(by) < 8 * sizeof(T) ? T(Wrapping<T>(a) << by) : 0;
}
template <class T> T np_right_shift(T a, T by) { return T(u64(by) < 8 * sizeof(T) ? a >> by : -(a < 0)); }

// Floats

template <class T> T np_deg2rad(T a) { return a * (T(PI) / 180); }
template <class T> T np_rad2deg(T a) { return a * (180 / T(PI)); }
template <class T> T np_heaviside(T a, T at_zero) { return a == 0 ? at_zero : isnan(a) ? a : T(a > 0); }
template <class T> T np_ldexp(T a, i64 by) { return ldexp(a, int(np_clip<i64>(by, -4096, 4096))); }

template <class T> T np_copysign(T a, T b) { return copysign(a, b); }
inline Half np_copysign(Half a, Half b) { return {(unsigned short)((a.bits & 0x7fff) | (b.bits & 0x8000))}; }

// CUDA's last place would carry the largest number into infinity.
template <class T> T np_hypot(T a, T b) {
    const T larger = fmax(fabs(a), fabs(b));
    return fabs(a) + fabs(b) == larger ? larger : hypot(a, b);
}

template <class T> T np_nextafter(T a, T toward) { return nextafter(a, toward); }
inline Half np_nextafter(Half a, Half toward) {
    const float from = np_cast<float>(a), to = np_cast<float>(toward);
    if (isnan(to) || from == to) return toward;
    if (isnan(from)) return a;
    if (from == 0) return np_copysign(Half{1}, toward);
    return {(unsigned short)(a.bits + ((from < to) == (from > 0) ? 1 : -1))};
}

// NumPy steps away from zero, but for float16 always upward.
template <class T> T np_spacing(T a) { return nextafter(a, T(a < 0 ? -infinity() : infinity())) - a; }
inline Half np_spacing(Half a) {
    const float from = np_cast<float>(a), next = np_cast<float>(np_nextafter(a, np_cast<Half>(infinity())));
    return np_cast<Half>(isinf(from) ? not_a_number() : next - from);
}

// Equal infinities have no difference to take.
template <class T> T np_logaddexp(T a, T b) {
    return np_maximum(a, b) + (a == b ? T(LN_2) : log1p(exp(-fabs(a - b))));
}
template <class T> T np_logaddexp2(T a, T b) {
    return np_maximum(a, b) + (a == b ? T(1) : T(LOG2_E) * log1p(exp2(-fabs(a - b))));
}

template <class T> T np_expit(T a) { return 1 / (1 + exp(-a)); }

template <class T> T np_ndtr(T a) {
    constexpr double SCALE = -0.70710678118654752440;
    const T z = a * T(SCALE), tail = erfc(z) / 2;
    if constexpr (same_type<T, float>) {
        // SciPy computes in double. Far out, the tail falls by 2z of itself for each unit lost in rounding z.
        const float lost = fma(a, float(SCALE - float(SCALE)), fma(a, float(SCALE), -z));
        if (z > 1 && tail > 0) return fma(-2 * z * lost, tail, tail);
    }
    return tail;
}
