// The nearest feature along the first axis, from a summary of each band of 32 rows in each column.
#pragma once
#include "numbers.cuh"

template <class Row> struct alignas(8) Band {
    unsigned features;
    Row above, below; // the nearest features outside the band, or -1

    // The row of the nearest feature, which is the upper one of two equally near; or -1.
    template <class Index> __device__ Index nearest(Index row) const {
        const unsigned up_to = features << (~row & 31), from = features >> (row & 31);
        const Index up = up_to ? row - __clz(up_to) : above, down = from ? row + __ffs(from) - 1 : below;
        return up < 0 || (down >= 0 && down - row < row - up) ? down : up;
    }
};
