// Short windows along long lines, which are contiguous or interleaved as a few CHANNELS. A thread owns GROUP
// consecutive outputs, whose windows share most of a selection network. Samples and results pass through
// shared memory so that global accesses coalesce; one spare slot after every GROUP puts the threads on
// different banks. Neighbouring blocks take the channels of one tile, so that they meet in the L2 cache.
#include "rank_tile.cuh"
#include "selection_network.cuh"
#include "shared_memory.cuh"

template <class T> struct LinesJob {
    RankedArray<T> array;
    i64 length, tiles; // of a line
    i64 centre;
};

template <class T, int SPAN, int RANK, int GROUP, int CHANNELS, int THREADS>
__global__ void __launch_bounds__(THREADS) rank_lines(const __grid_constant__ LinesJob<T> job) {
    using Key = typename Keys<T>::Key;
    constexpr int TILE = THREADS * GROUP, SAMPLES = TILE + SPAN - 1, ROUNDS = (SAMPLES - 1) / THREADS + 1;
    const auto slot = [](unsigned place) { return place + place / GROUP; };
    Key* const keys = reinterpret_cast<Key*>(shared_memory());
    const unsigned tile = blockIdx.x / CHANNELS, line = tile / unsigned(job.tiles), thread = threadIdx.x;
    const i64 first = i64(tile - line * unsigned(job.tiles)) * TILE;
    const i64 start = line * job.length * CHANNELS + blockIdx.x % CHANNELS, origin = start + first * CHANNELS;
    const int before = lesser<i64>(first, SPAN), after = lesser<i64>(job.length - first, SAMPLES);
    const int centre = job.centre;

    T samples[ROUNDS];
#pragma unroll
    for (int round = 0; round < ROUNDS; ++round) {
        const int place = round * THREADS + int(thread) - centre;
        samples[round] =
            place >= -before && place < after ? job.array.x[origin + place * CHANNELS] : job.array.fill;
    }
#pragma unroll
    for (int round = 0; round < ROUNDS; ++round)
        if (round * THREADS + thread < SAMPLES)
            keys[slot(round * THREADS) + slot(thread)] = Keys<T>::of(samples[round]);
    __syncthreads();
    if (job.array.boundary != CONSTANT && (before < SPAN || after < SAMPLES)) {
#pragma unroll 1
        for (int beyond = thread; beyond < SPAN - 1; beyond += THREADS) {
            const int place = beyond < centre ? beyond : beyond + after;
            const i64 index = index_within(job.array.boundary, first + place - centre, job.length);
            if (place < SAMPLES) keys[slot(place)] = job.array.key((start + index * CHANNELS) * sizeof(T));
        }
        __syncthreads();
    }

    Key* const own = keys + thread * (GROUP + 1);
    Key results[GROUP];
    SelectionNetwork<Key, 1, 1, SPAN>::template select<RANK, 1, GROUP>(
        [&](int, int, int place) { return own[slot(place)]; },
        [&](int, int place, Key key) { results[place] = key; });
    __syncthreads();
#pragma unroll
    for (int place = 0; place < GROUP; ++place) own[place] = results[place];
    __syncthreads();
#pragma unroll
    for (int round = 0; round < GROUP; ++round)
        if (round * THREADS + int(thread) < after)
            job.array.out[origin + i64(round * THREADS + thread) * CHANNELS] =
                Keys<T>::value(keys[slot(round * THREADS) + slot(thread)]);
}
