// Small footprints. A tile's lines are rows of the image, and its section is some rows in each of the planes
// that the footprint spans. The block stages it in shared memory as keys. A thread then owns ROWS by COLUMNS
// outputs, whose windows share most of a selection network, and a warp owns whole rows of the tile, which it
// passes through shared memory so that stores coalesce at any alignment.
// Keys of up to 16 bits go in pairs, one from each half of the line, so one instruction compares both.
#include "rank_tile.cuh"
#include "selection_network.cuh"
#include "shared_memory.cuh"

template <class T, bool PAIRED = sizeof(T) <= 2> struct Staged {
    using Key = typename Keys<T>::Key;
    static constexpr int HALVES = 1;
    __device__ static Key of(const T* samples) { return Keys<T>::of(samples[0]); }
    __device__ static T value(Key key, int) { return Keys<T>::value(key); }
};
template <class T> struct Staged<T, true> {
    using Key = KeyPair;
    static constexpr int HALVES = 2;
    __device__ static Key of(const T* samples) {
        return {Keys<T>::of(samples[0]) + (Keys<T>::of(samples[1]) << 16)};
    }
    __device__ static T value(Key key, int half) { return Keys<T>::value(key.bits >> 16 * half); }
};

template <class T, int DEPTH> struct NetworkJob {
    RankedArray<T> array;
    Tiling tiling;
    i64 layers[DEPTH]; // where each layer of a window starts, in runs of COLUMNS keys
};

// Fills the first WIDE keys of each of a tile's LINES, with many loads in flight.
template <class T, int LINES, int WIDE, int PITCH, int THREADS, bool MAY_FILL>
__device__ __forceinline__ void stage_lines(const RankedArray<T>& array, const TileOffsets& offsets,
                                            typename Staged<T>::Key* keys) {
    constexpr int HALVES = Staged<T>::HALVES, ABREAST = THREADS / WIDE, ROUNDS = (LINES - 1) / ABREAST + 1;
    constexpr int BATCHES = (ROUNDS - 1) / 20 + 1, BATCH = (ROUNDS - 1) / BATCHES + 1;
    const unsigned column = threadIdx.x % WIDE, top = threadIdx.x / WIDE;
    i64 across[HALVES];
#pragma unroll
    for (int half = 0; half < HALVES; ++half) across[half] = offsets.line[half * WIDE + column];
#pragma unroll
    for (int first = 0; first < ROUNDS; first += BATCH) {
        const auto exists = [&](int round) {
            return (round + 1) * ABREAST <= LINES || round * ABREAST + top < LINES;
        };
        T samples[BATCH][HALVES];
#pragma unroll
        for (int i = 0; i < BATCH; ++i) {
            const i64 down = exists(first + i) ? offsets.section[(first + i) * ABREAST + top] : 0;
#pragma unroll
            for (int half = 0; half < HALVES; ++half)
                samples[i][half] = MAY_FILL && (down | across[half]) < 0
                                       ? array.fill
                                       : *moved(moved(array.x, across[half]), down);
        }
#pragma unroll
        for (int i = 0; i < BATCH; ++i)
            if (exists(first + i))
                keys[((first + i) * ABREAST + top) * PITCH + column] = Staged<T>::of(samples[i]);
    }
}

// A box has HEIGHT rows and WIDTH columns in each of DEPTH planes; any other footprint is DEPTH single
// samples.
template <class T, int DEPTH, int HEIGHT, int WIDTH, int RANK, int ROWS, int COLUMNS, int LINES, int MARGIN,
          int THREADS>
__global__ void __launch_bounds__(THREADS) rank_network(const __grid_constant__ NetworkJob<T, DEPTH> job) {
    using Key = typename Staged<T>::Key;
    struct alignas(COLUMNS * sizeof(Key)) Run {
        Key keys[COLUMNS];
    };
    constexpr int HALVES = Staged<T>::HALVES, WIDE = 32 * COLUMNS, PITCH = WIDE + round_up(MARGIN, COLUMNS);
    const RankedArray<T>& array = job.array;
    const TileAxis &across = job.tiling.along[0], &down = job.tiling.along[job.tiling.axes - 1];
    const unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    Key* const keys = reinterpret_cast<Key*>(shared_memory());
    Key* const results = keys + LINES * PITCH + warp * ROWS * WIDE;
    constexpr int KEYS = round_up(LINES * PITCH + THREADS * ROWS * COLUMNS, 2);
    const TileOffsets offsets(job.tiling, array.boundary, blockIdx.x, reinterpret_cast<i64*>(keys + KEYS));

    constexpr int MARGIN_ROUNDS = (LINES * MARGIN + THREADS - 1) / THREADS, DIVISOR = greater(MARGIN, 1);
    T margins[greater(MARGIN_ROUNDS, 1)][HALVES];
#pragma unroll
    for (int round = 0; round < MARGIN_ROUNDS; ++round) {
        const unsigned place = lesser<unsigned>(round * THREADS + threadIdx.x, LINES * MARGIN - 1);
#pragma unroll
        for (int half = 0; half < HALVES; ++half) {
            const i64 beside = offsets.line[(half + 1) * WIDE + place % DIVISOR];
            margins[round][half] = array.sample(offsets.section[place / DIVISOR] + beside);
        }
    }
    if (array.boundary == CONSTANT) stage_lines<T, LINES, WIDE, PITCH, THREADS, true>(array, offsets, keys);
    else stage_lines<T, LINES, WIDE, PITCH, THREADS, false>(array, offsets, keys);
#pragma unroll
    for (int round = 0; round < MARGIN_ROUNDS; ++round)
        if (const unsigned place = round * THREADS + threadIdx.x; place < LINES * MARGIN)
            keys[place / DIVISOR * PITCH + WIDE + place % DIVISOR] = Staged<T>::of(margins[round]);
    __syncthreads();

    const int rows = lesser(down.outputs, down.size), columns = lesser(across.outputs, across.size);
    const i64* const row_offsets = offsets.section + unsigned(job.tiling.centre) % LINES;
    T* const out = moved(array.out, offsets.line[across.centre] + lane * across.stride);
#pragma unroll 1
    for (int top = warp * ROWS; top < rows; top += THREADS / 32 * ROWS) {
        const Run* const own = reinterpret_cast<const Run*>(keys + top * PITCH) + lane;
        Run found[ROWS];
        SelectionNetwork<Key, DEPTH, HEIGHT, WIDTH>::template select<RANK, ROWS, COLUMNS>(
            [&](int layer, int row, int column) {
                const Run* const start =
                    DEPTH > 1 || HEIGHT * WIDTH == 1 ? own + int(job.layers[layer]) : own;
                const Run run = start[(row * PITCH + column) / COLUMNS];
                return run.keys[column % COLUMNS];
            },
            [&](int row, int column, Key key) { found[row].keys[column] = key; });
        __syncwarp();
#pragma unroll
        for (int row = 0; row < ROWS; ++row) reinterpret_cast<Run*>(results + row * WIDE)[lane] = found[row];
        __syncwarp();
        const auto store = [&](i64 stride, bool whole) {
#pragma unroll
            for (int row = 0; row < ROWS; ++row) {
                if (!whole && top + row >= rows) break;
                T* const line = moved(out, row_offsets[top + row]);
#pragma unroll
                for (int first = 0; first < WIDE; first += 32) {
                    const Key key = results[row * WIDE + first + lane];
#pragma unroll
                    for (int half = 0; half < HALVES; ++half)
                        if (const int column = half * WIDE + first; whole || column + int(lane) < columns)
                            *moved(line, column * stride) = Staged<T>::value(key, half);
                }
            }
        };
        // Constant offsets and no tests make a store one instruction.
        if (across.stride == sizeof(T) && columns == HALVES * WIDE && top + ROWS <= rows)
            store(sizeof(T), true);
        else store(across.stride, false);
    }
}
