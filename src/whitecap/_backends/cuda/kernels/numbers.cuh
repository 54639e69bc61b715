// Number types and their arithmetic. NVRTC has no standard library, so the few traits needed are here too.
#pragma once

using i64 = long long;
using u64 = unsigned long long;

template <class T> struct alignas(2 * sizeof(T)) Complex {
    T re, im;
};
struct Half {
    unsigned short bits;
};

template <class A, class B> constexpr bool same_type = false;
template <class A> constexpr bool same_type<A, A> = true;
template <class T> constexpr bool is_complex = false;
template <class T> constexpr bool is_complex<Complex<T>> = true;

template <class T> struct RealPart {
    using type = T;
};
template <class T> struct RealPart<Complex<T>> {
    using type = T;
};
template <class Real, bool COMPLEX> struct Number {
    using type = Real;
};
template <class Real> struct Number<Real, true> {
    using type = Complex<Real>;
};

// What one 16-byte load or store moves.
template <class T> struct alignas(16) Pack {
    static constexpr int SIZE = 16 / sizeof(T);
    T items[SIZE];
};

template <int COUNT, class T> __device__ void load_packs(T (&to)[COUNT], const T* from) {
#pragma unroll
    for (int first = 0; first < COUNT; first += Pack<T>::SIZE) {
        const Pack<T> pack = *reinterpret_cast<const Pack<T>*>(from + first);
#pragma unroll
        for (int i = 0; i < Pack<T>::SIZE; ++i)
            if (first + i < COUNT) to[first + i] = pack.items[i];
    }
}

template <class T> __host__ __device__ constexpr T lesser(T a, T b) { return b < a ? b : a; }
template <class T> __host__ __device__ constexpr T greater(T a, T b) { return a < b ? b : a; }
__host__ __device__ constexpr int round_up(int value, int unit) { return (value + unit - 1) / unit * unit; }

// A stride in bytes saves the scaling that pointer arithmetic would repeat at each step.
template <class T> __device__ T* moved(T* pointer, i64 bytes) { return (T*)((const char*)pointer + bytes); }

template <class T> __device__ Complex<T> operator+(Complex<T> a, Complex<T> b) {
    return {a.re + b.re, a.im + b.im};
}
template <class T> __device__ Complex<T> operator-(Complex<T> a, Complex<T> b) {
    return {a.re - b.re, a.im - b.im};
}
template <class T> __device__ Complex<T> operator+(Complex<T> a, T b) { return {a.re + b, a.im}; }
template <class T> __device__ Complex<T> operator*(T a, Complex<T> b) { return {a * b.re, a * b.im}; }

template <class T> __device__ T conjugate(T a) { return a; }
template <class T> __device__ Complex<T> conjugate(Complex<T> a) { return {a.re, -a.im}; }

template <class T> __device__ bool is_finite(T a) { return isfinite(a); }
template <class T> __device__ bool is_finite(Complex<T> a) { return isfinite(a.re) & isfinite(a.im); }

// sum += a * b, with only the multiplications that the operands' types need.
template <class T> __device__ void multiply_add(T& sum, T a, T b) { sum += a * b; }
template <class T> __device__ void multiply_add(Complex<T>& sum, T a, Complex<T> b) {
    sum.re += a * b.re;
    sum.im += a * b.im;
}
template <class T> __device__ void multiply_add(Complex<T>& sum, Complex<T> a, T b) {
    multiply_add(sum, b, a);
}
template <class T> __device__ void multiply_add(Complex<T>& sum, Complex<T> a, Complex<T> b) {
    multiply_add(sum, a.re, b);
    multiply_add(sum, a.im, Complex<T>{-b.im, b.re});
}

// Conversion to a type at least as wide.
template <class To, class From> __device__ To widened(From value) {
    using Real = typename RealPart<To>::type;
    if constexpr (is_complex<From>) {
        return {Real(value.re), Real(value.im)};
    } else if constexpr (same_type<From, Half>) {
        // With the fields moved into place, scaling by 2^112 corrects the exponent, subnormals included.
        const unsigned magnitude = (value.bits & 0x7fffu) << 13;
        const float positive = magnitude >= 0x0f800000u ? __uint_as_float(magnitude | 0x7f800000u)
                                                        : __uint_as_float(magnitude) * 0x1p112f;
        return value.bits & 0x8000u ? -positive : positive;
    } else {
        return To{Real(value)};
    }
}
