// Unsigned keys that sort as their values do, with NaN last, so that one set of comparisons serves every
// type.
#pragma once
#include "numbers.cuh"

template <bool WIDE> struct KeyOfWidth {
    using type = unsigned;
};
template <> struct KeyOfWidth<true> {
    using type = u64;
};

template <class T> struct Keys {
    using Key = typename KeyOfWidth<sizeof(T) == 8>::type;
    static constexpr int BITS = 8 * sizeof(T);
    static constexpr Key TOP_BIT = Key(1) << (BITS - 1), GREATEST = TOP_BIT | (TOP_BIT - 1);
    static constexpr bool FLOATING = same_type<T, float> || same_type<T, double>;
    static constexpr Key ZERO = T(-1) < T(0) ? TOP_BIT : 0;

    __device__ static Key of(T value) {
        if constexpr (FLOATING) {
            Key bits;
            if constexpr (BITS == 32) bits = __float_as_uint(value);
            else bits = __double_as_longlong(value);
            return value != value ? GREATEST : bits ^ (-(bits >> (BITS - 1)) | TOP_BIT);
        } else {
            return Key(value) + ZERO;
        }
    }

    __device__ static T value(Key key) {
        if constexpr (FLOATING) {
            const Key bits = key & TOP_BIT ? key ^ TOP_BIT : ~key;
            if constexpr (BITS == 32) return __uint_as_float(bits);
            else return __longlong_as_double(bits);
        } else {
            return T(key - ZERO);
        }
    }
};
