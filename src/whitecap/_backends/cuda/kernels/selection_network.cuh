// Order statistics of a group of neighbouring windows, by comparisons that are fixed at compile time, so all
// stays in registers. The samples common to the group are sorted once, and only those near the wanted rank
// are kept. Each half of the group then merges in what its own windows share, and so on down to single
// windows. The compiler removes the comparisons whose results are dropped, and those made already: that is
// why a strip is sorted line by line, since the halves of a group need many of the same lines.
#pragma once
#include "sort_keys.cuh"

__host__ __device__ constexpr int power_of_two_from(int least) {
    return least <= 1 ? 1 : 2 * power_of_two_from((least + 1) / 2);
}

// Two keys of 16 bits, which one instruction compares.
struct KeyPair {
    unsigned bits;
};
__device__ inline KeyPair lesser(KeyPair a, KeyPair b) { return {__vminu2(a.bits, b.bits)}; }
__device__ inline KeyPair greater(KeyPair a, KeyPair b) { return {__vmaxu2(a.bits, b.bits)}; }

// Comparisons keep the logic units full while the multipliers idle, so most exchanges may find their greater
// key as `a + b - least`, by factors that the compiler cannot know and turn back into additions.
__constant__ unsigned PLUS_ONE = 1, MINUS_ONE = ~0u;
__device__ inline unsigned other_of(unsigned a, unsigned b, unsigned least) {
    return least * MINUS_ONE + (a * PLUS_ONE + b);
}
__device__ inline KeyPair other_of(KeyPair a, KeyPair b, KeyPair least) {
    return {other_of(a.bits, b.bits, least.bits)};
}
__device__ inline u64 other_of(u64 a, u64 b, u64) { return greater(a, b); }

// Batcher's odd-even merge of the A sorted keys before `middle` with the B from it on. Both are imagined to
// be padded outward to HALF keys, with values that no comparison would move.
template <bool MULTIPLIES, int A, int B, int HALF = power_of_two_from(greater(A, B)), int APART = HALF,
          class Key>
__device__ __forceinline__ void merge(Key* middle) {
#pragma unroll
    for (int pair = 0; pair < HALF; ++pair) {
        const int low = pair / APART * 2 * APART + pair % APART + APART % HALF - HALF, high = low + APART;
        if (low >= -A && high < B) {
            const Key a = middle[low], b = middle[high], least = lesser(a, b);
            middle[low] = least;
            middle[high] = MULTIPLIES && (pair + APART) % 3 ? other_of(a, b, least) : greater(a, b);
        }
    }
    if constexpr (APART > 1) merge<MULTIPLIES, A, B, HALF, APART / 2>(middle);
}

// Sorts COUNT runs of RUN keys, each sorted already.
template <bool MULTIPLIES, int COUNT, int RUN, class Key>
__device__ __forceinline__ void merge_runs(Key* keys) {
    if constexpr (COUNT > 1) {
        constexpr int FRONT = COUNT / 2;
        merge_runs<MULTIPLIES, FRONT, RUN>(keys);
        merge_runs<MULTIPLIES, COUNT - FRONT, RUN>(keys + FRONT * RUN);
        merge<MULTIPLIES, FRONT * RUN, (COUNT - FRONT) * RUN>(keys + FRONT * RUN);
    }
}

// The window at (y, x) holds `load(layer, row, column)` for DEPTH layers, HEIGHT rows from y on, and WIDTH
// columns from x on.
template <class Key, int DEPTH, int HEIGHT, int WIDTH> struct SelectionNetwork {
    // Calls `store(y, x, result)` for each of ROWS by COLUMNS windows.
    template <int RANK, int ROWS, int COLUMNS, class Load, class Store>
    __device__ __forceinline__ static void select(const Load& load, const Store& store) {
        constexpr int HIGH = HEIGHT - ROWS + 1, WIDE = WIDTH - COLUMNS + 1;
        Key common[DEPTH * HIGH * WIDE];
        sort_strip<HIGH, WIDE, COLUMNS >= ROWS>(common, ROWS - 1, COLUMNS - 1, load);
        narrow<RANK, ROWS, COLUMNS, DEPTH * HIGH * WIDE>(common, 0, 0, load, store);
    }

  private:
    static constexpr bool MULTIPLIES = DEPTH * HEIGHT * WIDTH <= 36; // it doubles the time to compile

    template <int HIGH, int WIDE, bool BY_COLUMNS, class Load>
    __device__ __forceinline__ static void sort_strip(Key* keys, int top, int left, const Load& load) {
        constexpr int LINES = BY_COLUMNS ? WIDE : HIGH, LENGTH = BY_COLUMNS ? HIGH : WIDE;
#pragma unroll
        for (int line = 0; line < LINES; ++line) {
#pragma unroll
            for (int place = 0; place < LENGTH; ++place) {
                Key* const layers = keys + (line * LENGTH + place) * DEPTH;
#pragma unroll
                for (int layer = 0; layer < DEPTH; ++layer)
                    layers[layer] = BY_COLUMNS ? load(layer, top + place, left + line)
                                               : load(layer, top + line, left + place);
                merge_runs<MULTIPLIES, DEPTH, 1>(layers);
            }
            merge_runs<MULTIPLIES, LENGTH, DEPTH>(keys + line * LENGTH * DEPTH);
        }
        merge_runs<MULTIPLIES, LINES, LENGTH * DEPTH>(keys);
    }

    // `common` has COUNT sorted samples that are in all of the ROWS by COLUMNS windows from (y, x) on.
    template <int RANK, int ROWS, int COLUMNS, int COUNT, class Load, class Store>
    __device__ __forceinline__ static void narrow(const Key* common, int y, int x, const Load& load,
                                                  const Store& store) {
        if constexpr (ROWS * COLUMNS == 1) {
            store(y, x, common[RANK]);
        } else {
            constexpr int HIGH = HEIGHT - ROWS + 1, WIDE = WIDTH - COLUMNS + 1;
            constexpr int LOW = greater(0, RANK - DEPTH * (HEIGHT * WIDTH - HIGH * WIDE));
            constexpr int NEAR = lesser(COUNT - 1, RANK) - LOW + 1;
            constexpr bool ACROSS = COLUMNS >= ROWS;
            constexpr int HALF = (ACROSS ? COLUMNS : ROWS) / 2, ADDED = DEPTH * HALF * (ACROSS ? HIGH : WIDE);
#pragma unroll
            for (int half = 0; half < 2; ++half) {
                Key keys[NEAR + ADDED];
#pragma unroll
                for (int i = 0; i < NEAR; ++i) keys[i] = common[LOW + i];
                const int strip = half ? (ACROSS ? WIDTH : HEIGHT) : HALF - 1;
                if constexpr (ACROSS)
                    sort_strip<HIGH, HALF, true>(keys + NEAR, y + ROWS - 1, x + strip, load);
                else sort_strip<HALF, WIDE, false>(keys + NEAR, y + strip, x + COLUMNS - 1, load);
                merge<MULTIPLIES, NEAR, ADDED>(keys + NEAR);
                narrow<RANK - LOW, ACROSS ? ROWS : HALF, ACROSS ? HALF : COLUMNS, NEAR + ADDED>(
                    keys, ACROSS ? y : y + half * HALF, ACROSS ? x + half * HALF : x, load, store);
            }
        }
    }
};
