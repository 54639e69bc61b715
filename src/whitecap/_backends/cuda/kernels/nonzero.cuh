// A bit for each sample of a pack, set if any of its `value_bits` is. T is unsigned.
#pragma once
#include "numbers.cuh"

template <class T> __device__ unsigned nonzero_in(const Pack<T>* from, T value_bits) {
    unsigned bits = 0;
    if constexpr (sizeof(T) == 1) {
        const Pack<unsigned> words = *reinterpret_cast<const Pack<unsigned>*>(from);
#pragma unroll
        for (int i = 0; i < 4;
             ++i) { // a carry marks each byte that is not zero, and a product gathers the marks
            const unsigned word = words.items[i],
                           marks = ((word & 0x7f7f7f7fu) + 0x7f7f7f7fu | word) & 0x80808080u;
            bits |= marks * 0x00204081u >> 28 << 4 * i;
        }
    } else {
        const Pack<T> pack = *from;
#pragma unroll
        for (int i = 0; i < Pack<T>::SIZE; ++i) bits |= unsigned((pack.items[i] & value_bits) != 0) << i;
    }
    return bits;
}
