// Numbers with twice the digits of the data, in which states are carried. _core/transition.py says why.
#pragma once
#include "numbers.cuh"

// The sum of its two fields. For single-precision data, `high` is enough.
struct alignas(16) Wide {
    double high, low;
};

template <class Real> __device__ void add_product(Wide& sum, Wide a, Wide b) {
    if constexpr (same_type<Real, float>) {
        sum.high += a.high * b.high;
    } else {
        // fma(a, b, 0) is a product that the compiler will not fuse into the sums that measure its rounding.
        const double product = fma(a.high, b.high, 0.0), total = sum.high + product, taken = total - sum.high;
        const double product_error = fma(a.high, b.low, fma(a.low, b.high, fma(a.high, b.high, -product)));
        sum = {total, sum.low + product_error + ((sum.high - (total - taken)) + (product - taken))};
    }
}

// The same number, with `high` as near to it as a double can be.
__device__ inline Wide tidied(Wide sum) {
    const double high = sum.high + sum.low, taken = high - sum.high;
    return {high, (sum.high - (high - taken)) + (sum.low - taken)};
}

template <class Value> __device__ Value narrowed(const Wide* parts) {
    using Real = typename RealPart<Value>::type;
    if constexpr (is_complex<Value>) return {Real(parts[0].high), Real(parts[1].high)};
    else return Real(parts[0].high);
}

template <class Value> __device__ void store_wide(Wide* parts, Value value) {
    if constexpr (is_complex<Value>) parts[0] = {value.re, 0}, parts[1] = {value.im, 0};
    else parts[0] = {value, 0};
}
