// What the two kernels for boxes share.
#pragma once
#include "extremum.cuh"

template <class T> struct BoxJob {
    const T* x;
    T* out;
    Tiles<T> tiles;
};

// COUNT windows of `extent >= RUN - 1` cells. RUN neighbouring windows share a middle, and each adds a suffix
// of what comes before it and a prefix of what follows: some three comparisons an output, all in registers.
template <bool GREATEST, int RUN, int COUNT, class T, class Stored>
__device__ void slide(T (&results)[COUNT], const Stored* cells, int stride, int extent) {
    constexpr int RUNS = COUNT / RUN, UNROLLED = RUNS < 4 ? 4 / RUNS : 1;
#pragma unroll
    for (int last = RUN - 1; last < COUNT; last += RUN) results[last] = neutral<GREATEST, T>();
#pragma unroll UNROLLED
    for (int i = 0; i <= extent - RUN; ++i)
#pragma unroll
        for (int last = RUN - 1; last < COUNT; last += RUN)
            results[last] = extreme<GREATEST>(results[last], T(cells[(last + i) * stride]));
    const Stored* following = cells + extent * stride;
#pragma unroll
    for (int first = 0; first < COUNT; first += RUN) {
#pragma unroll
        for (int i = first + RUN - 2; i >= first; --i)
            results[i] = extreme<GREATEST>(results[i + 1], T(cells[i * stride]));
        T prefix{};
#pragma unroll
        for (int i = first; i < first + RUN - 1; ++i) {
            prefix =
                i == first ? T(following[i * stride]) : extreme<GREATEST>(prefix, T(following[i * stride]));
            results[i + 1] = extreme<GREATEST>(results[i + 1], prefix);
        }
    }
}
