// Large footprints on 8-bit data. A thread slides a window along a line of the tile, and keeps its histogram
// in shared memory, with the number of members below the last result, from which the next is a few levels
// away. Counters go two to a word, and a thread's words lie in one bank. No other thread touches them:
// additions are atomic only because they then need not wait for each other.
#include "rank_tile.cuh"
#include "shared_memory.cuh"

template <class T> struct HistogramJob {
    RankedArray<T> array;
    const MemberRun* runs; // followed by the places of a section's outputs
    Tiling tiling;
    i64 run_count, rank;
};

template <class T, int THREADS>
__global__ void __launch_bounds__(THREADS) rank_histogram(const __grid_constant__ HistogramJob<T> job) {
    constexpr unsigned WORDS = 128;
    const Tiling& tiling = job.tiling;
    const unsigned section = tiling.section_samples.value, samples = tiling.along[0].side * section;
    const unsigned run_count = job.run_count, rank = job.rank;
    unsigned* const counters = reinterpret_cast<unsigned*>(shared_memory()) + threadIdx.x;
    unsigned char* const keys = shared_memory() + 4 * WORDS * THREADS;
    const TileOffsets offsets(tiling, job.array.boundary, blockIdx.x,
                              reinterpret_cast<i64*>(keys + round_up(samples, 8)));
    for (unsigned word = 0; word < WORDS; ++word) counters[word * THREADS] = 0;
    for (unsigned first = threadIdx.x; first < samples; first += 16 * THREADS) {
        unsigned loaded[16];
#pragma unroll
        for (int i = 0; i < 16; ++i)
            loaded[i] = job.array.key(offsets[lesser(first + i * THREADS, samples - 1)]);
#pragma unroll
        for (int i = 0; i < 16; ++i)
            if (first + i * THREADS < samples) keys[first + i * THREADS] = loaded[i];
    }
    __syncthreads();
    if (threadIdx.x >= tiling.section_outputs.value) return;

    unsigned corner = reinterpret_cast<const unsigned*>(job.runs + run_count)[threadIdx.x];
    unsigned level = 128, below = 0;
    const auto count_of = [&](unsigned key) {
        return counters[key % WORDS * THREADS] >> key / WORDS * 16 & 0xffff;
    };
    const auto change = [&](unsigned key, unsigned by) {
        atomicAdd(counters + key % WORDS * THREADS, by + key / WORDS * (by * 0xffff));
        below += (key - level >> 31) * by;
    };
    // Keys are read a batch ahead, since the compiler must assume that the counters overlap them.
    const auto in_batches = [&](unsigned count, const auto& read, const auto& use) {
        unsigned done = 0;
        for (; done + 8 <= count; done += 8) {
            decltype(read(0)) batch[8];
#pragma unroll
            for (int i = 0; i < 8; ++i) batch[i] = read(done + i);
#pragma unroll
            for (int i = 0; i < 8; ++i) use(batch[i]);
        }
        for (; done < count; ++done) use(read(done));
    };
    for (unsigned run = 0; run < run_count; ++run) {
        const MemberRun members = job.runs[run];
        in_batches(
            tiling.section_samples.quotient(members.after - members.first),
            [&](unsigned member) -> unsigned { return keys[corner + members.first + member * section]; },
            [&](unsigned key) { change(key, 1); });
    }
    struct Swap {
        unsigned leaving, entering;
    };
    for (unsigned left = tiling.along[0].outputs;; corner += section) {
        while (below > rank) below -= count_of(--level);
        for (unsigned count; below + (count = count_of(level)) <= rank; ++level) below += count;
        job.array.store(offsets[corner + tiling.centre], level);
        if (--left == 0) break;
        in_batches(
            run_count,
            [&](unsigned run) {
                const MemberRun members = job.runs[run];
                return Swap{keys[corner + members.first], keys[corner + members.after]};
            },
            [&](Swap swap) { change(swap.leaving, -1), change(swap.entering, 1); });
    }
}
