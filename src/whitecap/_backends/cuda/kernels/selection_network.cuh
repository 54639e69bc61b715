// Order statistics of GROUP neighbouring windows, by comparisons that are fixed at compile time, so all stays
// in registers. The samples common to the group are sorted once, and only those near the wanted rank are
// kept. Each half of the group then merges in what its own windows share, and so on down to single windows.
// The compiler removes the comparisons whose results are dropped.
#pragma once
#include "sort_keys.cuh"

__host__ __device__ constexpr int power_of_two_from(int least) {
    return least <= 1 ? 1 : 2 * power_of_two_from((least + 1) / 2);
}

// Batcher's odd-even merge of the A sorted keys before `middle` with the B from it on. Both are imagined to
// be padded outward to HALF keys, with values that no comparison would move.
template <int A, int B, int HALF = power_of_two_from(greater(A, B)), int APART = HALF, class Key>
__device__ __forceinline__ void merge(Key* middle) {
#pragma unroll
    for (int pair = 0; pair < HALF; ++pair) {
        const int low = pair / APART * 2 * APART + pair % APART + APART % HALF - HALF, high = low + APART;
        if (low >= -A && high < B) {
            const Key a = middle[low], b = middle[high];
            middle[low] = lesser(a, b), middle[high] = greater(a, b);
        }
    }
    if constexpr (APART > 1) merge<A, B, HALF, APART / 2>(middle);
}

template <int COUNT, class Key> __device__ __forceinline__ void sort(Key* keys) {
    if constexpr (COUNT > 1) {
        constexpr int FRONT = COUNT / 2;
        sort<FRONT>(keys);
        sort<COUNT - FRONT>(keys + FRONT);
        merge<FRONT, COUNT - FRONT>(keys + FRONT);
    }
}

// Window w holds `load(row, place)` for every row, and for SPAN places from w on.
template <class Key, int ROWS, int SPAN> struct SelectionNetwork {
    template <int RANK, int GROUP, class Load>
    __device__ __forceinline__ static void select(const Load& load, Key* results) {
        narrow<RANK, GROUP, 0, SPAN - GROUP + 1>(nullptr, 0, GROUP - 1, load, results);
    }

  private:
    // Merges the samples at PLACES places from `from` on with those KEPT so far, for the windows from `first`
    // on.
    template <int RANK, int GROUP, int KEPT, int PLACES, class Load>
    __device__ __forceinline__ static void narrow(const Key* kept, int first, int from, const Load& load,
                                                  Key* results) {
        constexpr int ADDED = PLACES * ROWS;
        Key common[KEPT + ADDED];
#pragma unroll
        for (int i = 0; i < KEPT + ADDED; ++i)
            common[i] = i < KEPT ? kept[i] : load((i - KEPT) % ROWS, from + (i - KEPT) / ROWS);
        sort<ADDED>(common + KEPT);
        if constexpr (KEPT > 0) merge<KEPT, ADDED>(common + KEPT);
        if constexpr (GROUP == 1) {
            results[first] = common[RANK];
        } else {
            constexpr int LOW = greater(0, RANK - (GROUP - 1) * ROWS), HALF = GROUP / 2;
            constexpr int NEAR = lesser(KEPT + ADDED - 1, RANK) - LOW + 1;
            narrow<RANK - LOW, HALF, NEAR, HALF>(common + LOW, first, first + HALF - 1, load, results);
            narrow<RANK - LOW, HALF, NEAR, HALF>(common + LOW, first + HALF, first + SPAN, load, results);
        }
    }
};
