// A block keeps its tile's samples in shared memory, and a thread makes a few outputs, a block's width apart.
// It sums four rows of the table at once, so that each sample that it loads serves four multiplications, and
// one load brings the taps of all four. _core/volterra.py describes the table.
#include "numbers.cuh"
#include "shared_memory.cuh"

constexpr int ROWS = 4;

template <class Tap> struct alignas(16) Column {
    Tap rows[ROWS];
};

template <class Sum, class Sample, class Tap> struct VolterraJob {
    Sum* out;
    const Sample* x;
    const Tap* taps;
    Column<Tap>* table;
    i64 outputs, lags;
};

// A thread makes one entry, from each distinct ordering of its lags.
template <class Sum, class Sample, class Tap, int ORDER>
__global__ void fold_taps(const VolterraJob<Sum, Sample, Tap> job) {
    const i64 entry = i64(blockIdx.x) * blockDim.x + threadIdx.x, lags = job.lags,
              side = round_up(lags, ROWS);
    const i64 a = entry / (side * side), place = entry - a * side * side;
    const i64 b = place / (side * ROWS) * ROWS + place % ROWS, c = place / ROWS % side;
    if (a >= (ORDER == 3 ? lags : 1)) return;
    Tap sum{};
    const auto add_both_ways = [&](i64 i, i64 j, i64 k) {
        sum = sum + job.taps[(i * lags + j) * lags + k];
        if (j < k) sum = sum + job.taps[(i * lags + k) * lags + j];
    };
    if (a <= b && b <= c && c < lags) {
        add_both_ways(a, b, c);
        if (ORDER == 3 && a < b) add_both_ways(b, a, c);
        if (ORDER == 3 && b < c) add_both_ways(c, a, b);
    }
    job.table[entry / ROWS].rows[entry % ROWS] = sum;
}

// Adds the terms of one plane of the table, whose lags start at `least`. `newest[-lag]` is a sample.
template <int OUTPUTS, class Sum, class Sample, class Tap>
__device__ void add_plane(Sum (&sums)[OUTPUTS], const Sample* newest, const Column<Tap>* plane, int least,
                          int lags) {
    const int side = round_up(lags, ROWS), apart = blockDim.x;
    for (int b = least / ROWS * ROWS; b < lags; b += ROWS) {
        const Column<Tap>* columns = plane + b / ROWS * side;
        Sum rows[ROWS][OUTPUTS] = {};
#pragma unroll 4
        for (int c = greater(b, least); c < lags; ++c) {
            const Column<Tap> taps = columns[c];
#pragma unroll
            for (int n = 0; n < OUTPUTS; ++n) {
                const Sample sample = newest[n * apart - c];
#pragma unroll
                for (int row = 0; row < ROWS; ++row) multiply_add(rows[row][n], taps.rows[row], sample);
            }
        }
#pragma unroll
        for (int row = 0; row < ROWS; ++row) {
            if (b + row >= lags) break;
#pragma unroll
            for (int n = 0; n < OUTPUTS; ++n)
                multiply_add(sums[n], newest[n * apart - b - row], rows[row][n]);
        }
    }
}

template <class Sum, class Sample, class Tap, int ORDER, int OUTPUTS>
__global__ void volterra(const VolterraJob<Sum, Sample, Tap> job) {
    Sample* const tile = (Sample*)shared_memory();
    const int lags = job.lags, apart = blockDim.x, side = round_up(lags, ROWS);
    const i64 start = i64(blockIdx.x) * apart * OUTPUTS, last = job.outputs + lags - 2;
    for (int i = threadIdx.x; i < apart * OUTPUTS + lags - 1; i += apart)
        copy_async(tile + i, job.x + lesser(start + i, last));
    await_copies();
    __syncthreads();

    const Sample* const newest = tile + threadIdx.x + lags - 1;
    Sum sums[OUTPUTS] = {};
    if constexpr (ORDER == 2) {
        add_plane(sums, newest, job.table, 0, lags);
    } else {
        for (int a = 0; a < lags; ++a) {
            Sum forms[OUTPUTS] = {};
            add_plane(forms, newest, job.table + i64(a) * side * side / ROWS, a, lags);
#pragma unroll
            for (int n = 0; n < OUTPUTS; ++n) multiply_add(sums[n], newest[n * apart - a], forms[n]);
        }
    }
#pragma unroll
    for (int n = 0; n < OUTPUTS; ++n) {
        const i64 i = start + n * apart + threadIdx.x;
        if (i < job.outputs) job.out[i] = sums[n];
    }
}
