// Hands out the set bits of a warp's words in order, so that each lane can take one, whichever word holds it.
#pragma once

// The sum over the lanes up to and including this one.
template <class T> __device__ T sum_through(T own) {
#pragma unroll
    for (int apart = 1; apart < 32; apart *= 2) {
        const T before = __shfl_up_sync(~0u, own, apart);
        if (int(threadIdx.x % 32) >= apart) own += before;
    }
    return own;
}

// The whole warp calls each of these together.
struct WarpMarks {
    struct Place {
        int lane, bit;
    };
    unsigned word;
    int through, total;

    __device__ explicit WarpMarks(unsigned own)
        : word(own), through(sum_through(__popc(own))), total(__shfl_sync(~0u, through, 31)) {}

    // The place is arbitrary for a rank that no mark has.
    __device__ Place of_rank(int rank) const {
        int lane = 0, bit = 0;
#pragma unroll
        for (int half = 16; half; half /= 2)
            if (__shfl_sync(~0u, through, lane + half - 1) <= rank) lane += half;
        const unsigned bits = __shfl_sync(~0u, word, lane);
        const int from_it_on = __shfl_sync(~0u, through, lane) - rank;
#pragma unroll
        for (int half = 16; half; half /= 2)
            if (__popc(bits >> (bit + half)) >= from_it_on) bit += half;
        return {lane, bit};
    }
};
