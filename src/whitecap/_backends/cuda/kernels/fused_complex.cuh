// NumPy's ufuncs on complex numbers. They are ordered by the real part first, and the functions treat
// infinities, NaN and branch cuts as C does. Long functions are called, not inlined, to compile sooner.
#pragma once
#include "fused_ops.cuh"

template <class T> T np_real(Complex<T> a) { return a.re; }
template <class T> T np_imag(Complex<T> a) { return a.im; }
template <class T> bool np_isnan(Complex<T> a) { return isnan(a.re) || isnan(a.im); }
template <class T> bool np_isinf(Complex<T> a) { return isinf(a.re) || isinf(a.im); }
template <class T> bool np_isfinite(Complex<T> a) { return is_finite(a); }

template <class T> bool np_equal(Complex<T> a, Complex<T> b) { return a.re == b.re && a.im == b.im; }
template <class T> bool np_less(Complex<T> a, Complex<T> b) {
    return a.re == b.re ? a.im < b.im : a.re < b.re && !isnan(a.im) && !isnan(b.im);
}
template <class T> bool np_less_equal(Complex<T> a, Complex<T> b) { return np_less(a, b) || np_equal(a, b); }

// Unlike the other comparisons, that of `clip` lets the real parts decide though a bound has a NaN.
template <class T> Complex<T> np_clip(Complex<T> a, Complex<T> low, Complex<T> high) {
    if (!np_isnan(a) && !(a.re == low.re ? a.im > low.im : a.re > low.re)) a = low;
    if (!np_isnan(a) && !(a.re == high.re ? a.im < high.im : a.re < high.re)) a = high;
    return a;
}

// Arithmetic

template <class T> Complex<T> np_negative(Complex<T> a) { return {-a.re, -a.im}; }
template <class T> Complex<T> np_add(Complex<T> a, Complex<T> b) { return a + b; }
template <class T> Complex<T> np_subtract(Complex<T> a, Complex<T> b) { return a - b; }
template <class T> T np_absolute(Complex<T> a) { return hypot(a.re, a.im); }
template <class T> Complex<T> rint(Complex<T> a) { return {rint(a.re), rint(a.im)}; }
template <class T> Complex<T> swapped(Complex<T> a) { return {a.im, a.re}; }
template <class T> Complex<T> turned_right(Complex<T> a) { return {a.im, -a.re}; }

// NumPy's vector loops fuse the same two products.
template <class T> Complex<T> np_multiply(Complex<T> a, Complex<T> b) {
    return {fma(a.re, b.re, -(a.im * b.im)), fma(a.re, b.im, a.im * b.re)};
}

// Dividing through by the divisor's larger part leaves no square to overflow.
template <class T> Complex<T> np_divide(Complex<T> a, Complex<T> b) {
    if (b.re == 0 && b.im == 0) return T(infinity()) * a;
    if (fabs(b.re) < fabs(b.im)) a = turned_right(a), b = turned_right(b);
    const T slope = b.im / b.re;
    return 1 / (b.re + b.im * slope) * Complex<T>{a.re + a.im * slope, a.im - a.re * slope};
}

template <class T> Complex<T> np_reciprocal(Complex<T> a) {
    const bool wide = fabs(a.im) <= fabs(a.re);
    const T large = wide ? a.re : a.im, small = wide ? a.im : a.re;
    const T slope = small / large, size = large + small * slope;
    return {(wide ? 1 : slope) / size, -(wide ? slope : 1) / size};
}

template <class T> Complex<T> np_sign(Complex<T> a) {
    const T size = np_absolute(a);
    if (size == 0) return {0, 0};
    if (!isinf(size)) return {a.re / size, a.im / size};
    if (!isinf(a.re)) return {0, T(a.im > 0 ? 1 : -1)};
    return isinf(a.im) ? Complex<T>{not_a_number(), not_a_number()} : Complex<T>{np_sign(a.re), 0};
}

// Roots, logarithms and exponentials

// An even power of two that brings a number's parts to where their length neither overflows nor is subnormal.
template <class T> int safe_exponent(Complex<T> a) {
    const T large = fmax(fabs(a.re), fabs(a.im));
    return large > 1 / SMALLEST_NORMAL<T> ? -2 : large < 4 * SMALLEST_NORMAL<T> ? 60 : 0;
}
template <class T> Complex<T> shifted(Complex<T> a, int by) { return by ? ldexp(T(1), by) * a : a; }

template <class T> __noinline__ Complex<T> sqrt(Complex<T> a) {
    if (isinf(a.im)) return {infinity(), a.im};
    if (a.re == 0 && a.im == 0) return {0, a.im};
    const int exponent = safe_exponent(a);
    const Complex<T> safe = shifted(a, exponent);
    T large = sqrt((fabs(safe.re) + np_absolute(safe)) / 2);
    if (exponent) large = ldexp(large, -exponent / 2);
    const T small = fabs(a.im) / (2 * large);
    return a.re >= 0 ? Complex<T>{large, copysign(small, a.im)} : Complex<T>{small, copysign(large, a.im)};
}

template <class T> __noinline__ Complex<T> log(Complex<T> a) {
    const T angle = atan2(a.im, a.re);
    const T large = np_maximum(fabs(a.re), fabs(a.im)), small = np_minimum(fabs(a.re), fabs(a.im));
    if (T(0.5) < large && large < 2) return {log1p(fma(small, small, fma(large, large, T(-1)))) / 2, angle};
    const int exponent = safe_exponent(a);
    return {log(np_absolute(shifted(a, exponent))) - exponent * T(LN_2), angle};
}
template <class T> Complex<T> log2(Complex<T> a) { return T(LOG2_E) * log(a); }
template <class T> Complex<T> log10(Complex<T> a) { return T(LOG10_E) * log(a); }
template <class T> __noinline__ Complex<T> log1p(Complex<T> a) {
    return {log(hypot(a.re + 1, a.im)), atan2(a.im, a.re + 1)};
}

template <class T> Complex<T> phasor(T angle) {
    Complex<T> point;
    if constexpr (same_type<T, float>) sincosf(angle, &point.im, &point.re);
    else sincos(angle, &point.im, &point.re);
    return point;
}

// A product in which zero outweighs infinity and NaN.
template <class T> T damped(T a, T b) {
    return a == 0 || b == 0 ? copysign(T(0), a) * copysign(T(1), b) : a * b;
}

// Up to here, exp does not overflow.
template <class T> constexpr T LARGEST_EXPONENT = sizeof(T) == 4 ? 88 : 709;

// `share` of the exponential of a number beyond that. The angle may still bring a part into range.
template <class T> Complex<T> huge_exp(T exponent, Complex<T> turn, T share) {
    if (isinf(exponent) && isnan(turn.re)) return {exponent, turn.im};
    const T root = exp(exponent / 4), half = root * root;
    return {turn.re * root * share * root * half,
            turn.im == 0 ? turn.im : turn.im * root * share * root * half};
}

template <class T> __noinline__ Complex<T> exp(Complex<T> a) {
    const Complex<T> turn = phasor(a.im);
    if (a.re > LARGEST_EXPONENT<T>) return huge_exp(a.re, turn, T(1));
    if (isinf(a.re) && isnan(turn.re)) return {0, copysign(T(0), a.im)};
    const T size = exp(a.re);
    return {size * turn.re, a.im == 0 ? a.im : size * turn.im};
}
template <class T> Complex<T> exp2(Complex<T> a) { return exp(T(LN_2) * a); }
template <class T> __noinline__ Complex<T> expm1(Complex<T> a) {
    const Complex<T> turn = phasor(a.im);
    return {expm1(a.re) * turn.re - 2 * np_square(sin(a.im / 2)), exp(a.re) * turn.im};
}

// An infinite factor makes an infinite product there, whatever NaN comes with it.
template <class T> Complex<T> product_as_in_c(Complex<T> a, Complex<T> b) {
    const Complex<T> product = np_multiply(a, b);
    if (!isnan(product.re) || !isnan(product.im) || !(np_isinf(a) || np_isinf(b))) return product;
    const auto direction = [](Complex<T> z) -> Complex<T> {
        if (np_isinf(z)) return {copysign(T(np_isinf(z.re)), z.re), copysign(T(np_isinf(z.im)), z.im)};
        return {isnan(z.re) ? 0 : z.re, isnan(z.im) ? 0 : z.im};
    };
    return T(infinity()) * np_multiply(direction(a), direction(b));
}

template <class T> __noinline__ Complex<T> np_power(Complex<T> a, Complex<T> b) {
    constexpr Complex<T> ZERO{0, 0}, ONE{1, 0};
    if (np_equal(b, ZERO)) return ONE;
    if (np_equal(a, ZERO)) return b.re > 0 ? ZERO : Complex<T>{not_a_number(), not_a_number()};
    if (b.im != 0 || b.re != floor(b.re) || fabs(b.re) >= 100) return exp(product_as_in_c(b, log(a)));
    if (b.re == 1) return a;
    if (b.re == 2) return np_square(a);
    if (b.re == 3) return np_multiply(a, np_square(a));
    const Complex<T> product = repeated_product(a, unsigned(fabs(b.re)), ONE);
    return b.re < 0 ? np_divide(ONE, product) : product;
}
template <class T> Complex<T> power_by_scalar(Complex<T> a, Complex<T> b) {
    return np_equal(b, Complex<T>{2, 0}) && np_cast<bool>(a) ? np_square(a) : np_power(a, b);
}

// Hyperbolic functions, and the circular ones, which are those with the parts swapped

template <bool ODD, class T> __noinline__ Complex<T> sinh_or_cosh(Complex<T> a) {
    const Complex<T> turn = phasor(a.im);
    if (fabs(a.re) > LARGEST_EXPONENT<T>) {
        const Complex<T> huge = huge_exp(fabs(a.re), turn, T(0.5));
        return a.re > 0 || isnan(turn.re) ? huge : ODD ? Complex<T>{-huge.re, huge.im} : conjugate(huge);
    }
    const T odd = sinh(a.re), even = cosh(a.re);
    return {damped(ODD ? odd : even, turn.re), damped(ODD ? even : odd, turn.im)};
}
template <class T> Complex<T> sinh(Complex<T> a) { return sinh_or_cosh<true>(a); }
template <class T> Complex<T> cosh(Complex<T> a) { return sinh_or_cosh<false>(a); }

template <class T> __noinline__ Complex<T> tanh(Complex<T> a) {
    const Complex<T> turn = phasor(a.im);
    if (isinf(a.re) || (fabs(a.re) > 20 && isfinite(a.im))) {
        const T decay = exp(-fabs(a.re));
        return {np_sign(a.re), damped(4 * turn.re * turn.im * decay, decay)};
    }
    const T odd = sinh(a.re), size = odd * odd + turn.re * turn.re;
    return {a.re == 0 ? a.re : odd * cosh(a.re) / size, a.im == 0 ? a.im : turn.re * turn.im / size};
}

template <class T> Complex<T> sin(Complex<T> a) { return swapped(sinh(swapped(a))); }
template <class T> Complex<T> cos(Complex<T> a) { return conjugate(cosh(swapped(a))); }
template <class T> Complex<T> tan(Complex<T> a) { return swapped(tanh(swapped(a))); }

// Their inverses. The roots of 1 - a and 1 + a carry the sides of the cuts, and their products never cancel.

// From here on, 1 is lost beside a square.
template <class T> bool is_far_out(Complex<T> a) { return fabs(a.re) > 0x1p30f || fabs(a.im) > 0x1p30f; }

template <bool SINE, class T> __noinline__ Complex<T> asin_or_acos(Complex<T> a) {
    T along = a.re, across = fabs(a.im), height;
    if (is_far_out(a)) {
        height = log(a).re + T(LN_2);
    } else {
        const Complex<T> left = sqrt(Complex<T>{1 - a.re, across}),
                         right = sqrt(Complex<T>{1 + a.re, across});
        height = asinh(left.re * right.im + left.im * right.re);
        across = a.re == 0 ? 1 : left.re * right.re + left.im * right.im;
    }
    height = copysign(height, a.im);
    return SINE ? Complex<T>{atan2(along, across), height} : Complex<T>{atan2(across, along), -height};
}
template <class T> Complex<T> asin(Complex<T> a) { return asin_or_acos<true>(a); }
template <class T> Complex<T> acos(Complex<T> a) { return asin_or_acos<false>(a); }
template <class T> Complex<T> asinh(Complex<T> a) { return swapped(asin(swapped(a))); }
template <class T> Complex<T> acosh(Complex<T> a) {
    const Complex<T> angle = acos(a);
    return {fabs(angle.im), copysign(angle.re, a.im)};
}

template <class T> __noinline__ Complex<T> atanh(Complex<T> a) {
    const T x = fabs(a.re), y = a.im;
    if (np_isinf(a)) return {copysign(T(0), a.re), isnan(y) ? y : copysign(T(PI / 2), y)};
    if (is_far_out(a) && !np_isnan(a)) {
        const T half = hypot(x / 2, y / 2);
        return {a.re / half / half / 4, copysign(T(PI / 2), y) - y / half / half / 4};
    }
    // Beside the pole the distance's square may underflow.
    const T gap = hypot(1 - x, y);
    const T size = gap < T(0.5) ? (log(hypot(1 + x, y)) - log(gap)) / 2 : log1p(4 * x / (gap * gap)) / 4;
    return {x == 0 ? a.re : copysign(size, a.re), atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
}
template <class T> Complex<T> atan(Complex<T> a) { return swapped(atanh(swapped(a))); }
