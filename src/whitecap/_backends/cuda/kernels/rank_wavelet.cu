// Long windows along one axis, at a cost that does not grow with the window. A block builds the wavelet
// matrix of a tile: for each bit of the keys, from the top, it notes who has the bit and then moves those to
// the back, keeping their order. Any window then stays one range at each level, so an output is found a bit
// at a time from two counts. The tile lies in shared memory, or in global memory if it is too large.
#include "rank_tile.cuh"
#include "shared_memory.cuh"

template <class T> struct WaveletJob {
    RankedArray<T> array;
    unsigned char* workspaces;
    i64 workspace_bytes;
    i64 length, step, span, centre, rank;
    i64 samples;               // of a tile: a multiple of the block's size
    i64 line_tiles, all_tiles; // a tile gives `samples - span` outputs, so every window ends inside it
};

struct alignas(8) CountedWord {
    unsigned bits, ones_before;
    __device__ unsigned ones_up_to(unsigned place) const {
        return ones_before + __popc(bits & ((1u << place % 32) - 1));
    }
};

template <class T, bool IN_SHARED>
__global__ void __launch_bounds__(1024) rank_wavelet(const __grid_constant__ WaveletJob<T> job) {
    using Key = typename Keys<T>::Key;
    constexpr int BITS = Keys<T>::BITS;
    const unsigned samples = job.samples, words = samples / 32, span = job.span, outputs = samples - span;
    const unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32, warps = blockDim.x / 32;
    const unsigned first_word = warp * (words / warps), end_word = first_word + words / warps;

    unsigned *const warp_ones = reinterpret_cast<unsigned*>(shared_memory()), *const zeros = warp_ones + 32;
    CountedWord* const levels =
        IN_SHARED ? reinterpret_cast<CountedWord*>(zeros + 64)
                  : reinterpret_cast<CountedWord*>(job.workspaces + blockIdx.x * job.workspace_bytes);
    Key* const buffers = reinterpret_cast<Key*>(levels + i64(BITS) * words);

    for (i64 tile = blockIdx.x; tile < job.all_tiles; tile += gridDim.x) {
        const i64 line = tile / job.line_tiles, first = tile % job.line_tiles * outputs;
        const i64 origin = line / job.step * job.length * job.step + line % job.step;
        Key *keys = buffers, *spare = buffers + samples;
#pragma unroll 4
        for (unsigned place = threadIdx.x; place < samples; place += blockDim.x) {
            const i64 index = index_within(job.array.boundary, first + place - job.centre, job.length);
            keys[place] = job.array.key(index < 0 ? FILLED : (origin + index * job.step) * i64(sizeof(T)));
        }
        __syncthreads();

        CountedWord* level = levels;
        for (int bit = BITS - 1; bit >= 0; --bit, level += words) {
            const Key mask = Key(1) << bit;
            unsigned ones = 0;
#pragma unroll 4
            for (unsigned word = first_word; word < end_word; ++word)
                ones += __popc(__ballot_sync(~0u, (keys[word * 32 + lane] & mask) != 0));
            if (lane == 0) warp_ones[warp] = ones;
            __syncthreads();
            unsigned all_zeros = samples;
            ones = 0;
            for (unsigned other = 0; other < warps; ++other) {
                all_zeros -= warp_ones[other];
                ones += other < warp ? warp_ones[other] : 0;
            }
            if (threadIdx.x == 0) zeros[bit] = all_zeros;
#pragma unroll 4
            for (unsigned word = first_word; word < end_word; ++word) {
                const Key key = keys[word * 32 + lane];
                const CountedWord counted{__ballot_sync(~0u, (key & mask) != 0), ones};
                const unsigned earlier = counted.ones_up_to(lane);
                spare[key & mask ? all_zeros + earlier : word * 32 + lane - earlier] = key;
                if (lane == 0) level[word] = counted;
                ones += __popc(counted.bits);
            }
            __syncthreads();
            Key* const moved_keys = spare;
            spare = keys, keys = moved_keys;
        }

        const unsigned wanted = lesser<i64>(outputs, job.length - first);
        for (unsigned place = threadIdx.x; place < wanted; place += blockDim.x) {
            unsigned begin = place, end = place + span, rank = job.rank;
            level = levels;
#pragma unroll 4
            for (int bit = BITS - 1; bit >= 0; --bit, level += words) {
                const unsigned low = level[begin / 32].ones_up_to(begin);
                const unsigned high = end < samples ? level[end / 32].ones_up_to(end) : samples - zeros[bit];
                const unsigned without = end - begin - (high - low);
                if (rank < without) begin -= low, end -= high;
                else rank -= without, begin = zeros[bit] + low, end = zeros[bit] + high;
            }
            job.array.out[origin + (first + place) * job.step] = Keys<T>::value(keys[begin]);
        }
        __syncthreads();
    }
}
