// A window of any length above 2 * GROUP, along one axis. A block stages a run of some lines that lie
// abreast. A thread then has GROUP consecutive outputs, whose windows are a suffix of its own group of
// samples, a prefix of those at the far end, and a middle of whole groups, for which a table is doubled. An
// odd GROUP keeps the banks apart.
//
// Of a window too long for shared memory, `skipped` whole tiles that all of a block's windows cover are left
// out. Their extremes come from an earlier launch, which sums up each tile as one COARSE sample.
#include "extremum.cuh"

// The lines are the channels of a folded row. A tile has `useful` of them, and `band_rows` outputs of each.
template <class T> struct LongJob {
    const T* x;
    T* out;
    const T* coarse;
    i64 skipped;
    Tiles<T> tiles;
};

// Leaves the extreme of `span` groups in each place of the table that it returns, where `span <= most < 2 *
// span`.
template <bool GREATEST, class T>
__device__ T* doubled(T* table, int size, int abreast, int most, int& span) {
    T* spare = table + size;
    for (span = 1; 2 * span <= most; span *= 2) {
        __syncthreads();
        for (int i = threadIdx.x; i + span * abreast < size; i += blockDim.x)
            spare[i] = extreme<GREATEST>(table[i], table[i + span * abreast]);
        T* const filled = spare;
        spare = table, table = filled;
    }
    __syncthreads();
    return table;
}

template <class T, bool GREATEST, bool COARSE, int GROUP, int THREADS>
__global__ void __launch_bounds__(THREADS, 4) long_window(const LongJob<T> job) {
    using Value = Cell<T>;
    const Tiles<T>& tiles = job.tiles;
    const int abreast = tiles.useful, teams = blockDim.x / abreast, team = threadIdx.x / abreast,
              lane = threadIdx.x % abreast;
    const auto place = tiles.of_thread();
    const i64 lines = tiles.channels, line = place.column - threadIdx.x + lane;
    const bool busy = team < teams && line < lines;
    const int tile = tiles.band_rows, extent = COARSE ? 1 : tiles.along.extent - job.skipped * tile;
    const int outputs = COARSE ? tile : lesser(tiles.along.length - place.row, i64(tile)),
              staged = outputs + extent - 1;
    Value* const cells = reinterpret_cast<Value*>(shared_memory());

    const int parts = !COARSE && job.skipped ? 2 : 1; // before the skipped tiles, and after them
#pragma unroll 1
    for (int part = 0; busy && part < parts; ++part) {
        const int first = part * tile + team, stop = part + 1 < parts ? tile : staged;
        const i64 pixel = place.row - tiles.along.centre + first + part * job.skipped * tile;
        tiles.stage(cells + first * abreast + lane, teams * abreast, job.x + place.plane * tiles.width, 0,
                    pixel * lines + line, (stop - first + teams - 1) / teams);
    }
    const i64 coarse_tiles = COARSE ? tiles.bands : tiles.bands + job.skipped;
    const i64 in_coarse =
        (place.plane * coarse_tiles + blockIdx.x / unsigned(tiles.across) % unsigned(tiles.bands)) * lines +
        line;
    await_copies();
    if (!COARSE && busy && team < job.skipped) {
        Value& common = cells[(tile + team) * abreast + lane]; // it is in every window of the tile
        Value found = common;
        for (i64 i = team; i < job.skipped; i += teams)
            found = extreme<GREATEST, Value>(found, job.coarse[in_coarse + (i + 1) * lines]);
        common = found;
    }
    __syncthreads();

    const int groups = staged / GROUP, middle = COARSE ? groups : (extent - 1) / GROUP - 1;
    Value* table = cells + (tile + extent - 1) * abreast;
    for (int group = team; busy && group < groups; group += teams) {
        const Value* own = cells + group * GROUP * abreast + lane;
        Value found = *own;
#pragma unroll
        for (int i = 1; i < GROUP; ++i) found = extreme<GREATEST>(found, own[i * abreast]);
        table[group * abreast + lane] = found;
    }
    int span;
    table = doubled<GREATEST>(table, groups * abreast, abreast, middle, span) + lane;
    const auto of_middle = [&](int first) {
        return extreme<GREATEST>(table[first * abreast], table[(first + middle - span) * abreast]);
    };

    if constexpr (COARSE) {
        if (busy && team == 0) job.out[in_coarse] = of_middle(0);
    } else {
        // Results replace the samples, which no later round reads.
        for (int round = 0; round * GROUP < outputs; round += teams) {
            const int group = round + team;
            const bool wanted = busy && group * GROUP < outputs;
            Value* const own = cells + group * GROUP * abreast + lane;
            Value results[GROUP];
            if (wanted) {
                Value running = of_middle(group + 1);
                for (int i = (middle + 1) * GROUP; i < extent - 1; ++i)
                    running = extreme<GREATEST>(running, own[i * abreast]);
#pragma unroll
                for (int i = GROUP - 1; i >= 0; --i)
                    results[i] = running = extreme<GREATEST>(running, own[i * abreast]);
                const Value* far = own + (extent - 1) * abreast;
#pragma unroll
                for (int i = 0; i < GROUP; ++i) {
                    running = i ? extreme<GREATEST>(running, far[i * abreast]) : *far;
                    results[i] = extreme<GREATEST>(results[i], running);
                }
            }
            __syncthreads();
            if (wanted) {
#pragma unroll
                for (int i = 0; i < GROUP; ++i) own[i * abreast] = results[i];
            }
        }
        __syncthreads();
        T* to = job.out + place.plane * tiles.width + (place.row + team) * lines + line;
        const Value* from = cells + threadIdx.x;
#pragma unroll 4
        for (int i = busy ? team : outputs; i < outputs;
             i += teams, to += tiles.fold, from += teams * abreast)
            *to = *from;
    }
}
