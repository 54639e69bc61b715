// Order statistics of GROUP neighbouring windows, by comparisons that are fixed at compile time, so all stays
// in registers. The samples common to the group are sorted once, and only those near the wanted rank are kept.
// Each half of the group then merges in what its own windows share, and so on down to single windows. The
// compiler removes the comparisons whose results are dropped.
#pragma once
#include "sort_keys.cuh"

template <class Key, int N> struct Run {
    Key at[N ? N : 1];
};

template <int FIRST, int STEP, int COUNT, class Key, int N>
__device__ __forceinline__ Run<Key, COUNT> picked(const Run<Key, N>& run) {
    Run<Key, COUNT> part{};
#pragma unroll
    for (int i = 0; i < COUNT; ++i) part.at[i] = run.at[FIRST + i * STEP];
    return part;
}

// Batcher's odd-even merge, for any two lengths.
template <class Key, int A, int B>
__device__ __forceinline__ Run<Key, A + B> merged(const Run<Key, A>& a, const Run<Key, B>& b) {
    if constexpr (A == 0) {
        return b;
    } else if constexpr (B == 0) {
        return a;
    } else if constexpr (A == 1 && B == 1) {
        return {{lesser(a.at[0], b.at[0]), greater(a.at[0], b.at[0])}};
    } else {
        constexpr int ODDS = A / 2 + B / 2, EVENS = A + B - ODDS, PAIRS = lesser(ODDS, EVENS - 1);
        const auto evens = merged(picked<0, 2, (A + 1) / 2>(a), picked<0, 2, (B + 1) / 2>(b));
        const auto odds = merged(picked<1, 2, A / 2>(a), picked<1, 2, B / 2>(b));
        Run<Key, A + B> all;
        all.at[0] = evens.at[0];
#pragma unroll
        for (int i = 0; i < PAIRS; ++i) {
            all.at[2 * i + 1] = lesser(odds.at[i], evens.at[i + 1]);
            all.at[2 * i + 2] = greater(odds.at[i], evens.at[i + 1]);
        }
        if constexpr (EVENS == ODDS) all.at[A + B - 1] = odds.at[ODDS - 1];
        if constexpr (EVENS == ODDS + 2) all.at[A + B - 1] = evens.at[EVENS - 1];
        return all;
    }
}

// Window w holds `load(row, place)` for every row, and for SPAN places from w on.
template <class Key, int ROWS, int SPAN> struct SelectionNetwork {
    template <int RANK, int GROUP, class Load, class Store>
    __device__ __forceinline__ static void select(const Load& load, const Store& store) {
        narrow<RANK, GROUP>(sorted<(SPAN - GROUP + 1) * ROWS>(load, (GROUP - 1) * ROWS), 0, load, store);
    }

  private:
    template <int COUNT, class Load>
    __device__ __forceinline__ static Run<Key, COUNT> sorted(const Load& load, int first) {
        if constexpr (COUNT == 1) {
            return {{load(first % ROWS, first / ROWS)}};
        } else {
            const auto front = sorted<COUNT / 2>(load, first);
            return merged(front, sorted<COUNT - COUNT / 2>(load, first + COUNT / 2));
        }
    }

    template <int RANK, int GROUP, int N, class Load, class Store>
    __device__ __forceinline__ static void narrow(const Run<Key, N>& common, int first, const Load& load,
                                                  const Store& store) {
        if constexpr (GROUP == 1) {
            store(first, common.at[RANK]);
        } else {
            constexpr int LOW = greater(0, RANK - (GROUP - 1) * ROWS), HALF = GROUP / 2;
            const auto near = picked<LOW, 1, lesser(N - 1, RANK) - LOW + 1>(common);
            narrow<RANK - LOW, HALF>(merged(near, sorted<HALF * ROWS>(load, (first + HALF - 1) * ROWS)), first,
                                     load, store);
            narrow<RANK - LOW, HALF>(merged(near, sorted<HALF * ROWS>(load, (first + SPAN) * ROWS)),
                                     first + HALF, load, store);
        }
    }
};
