// Binary morphology on the layout that _core/packed_bits.py describes. Only `pack` and `unpack` touch a byte
// for each sample; the steps between them work on an eighth of that, which mostly stays in L2.
#include "nonzero.cuh"
#include "shared_memory.cuh"

constexpr int MOST_AXES = 40;

struct Layout {
    i64 width, pitch, guard, total, rank;
    struct {
        i64 length, spaced;
    } axes[MOST_AXES]; // the last one first
};

__device__ inline unsigned low_bits(i64 count) { return count >= 32 ? ~0u : (1u << count) - 1; }

template <class T> struct PackJob {
    const T* x;
    unsigned *bits, *spare, *live; // `spare` needs only its guards; it and `live` may be null
    i64 size, value_bits, border;
    Layout layout;
};

// A thread makes one word, from the aligned packs that hold its samples.
template <class T, int THREADS>
__global__ void __launch_bounds__(THREADS) pack(const __grid_constant__ PackJob<T> job) {
    const Layout& layout = job.layout;
    const i64 index = i64(blockIdx.x) * THREADS + threadIdx.x;
    if (index >= layout.total) return;
    const bool in_body = index >= layout.guard && index < layout.total - layout.guard;
    u64 rest = in_body ? u64(index - layout.guard) / u64(layout.pitch) : 0;
    i64 first = (index - layout.guard - rest * layout.pitch) * 32, stride = layout.width;
    const i64 count = layout.width - first;
    bool inside = in_body && count > 0;
#pragma unroll 1
    for (int axis = 0; axis < layout.rank; ++axis) {
        const u64 above = rest / u64(layout.axes[axis].spaced);
        const i64 place = rest - above * layout.axes[axis].spaced;
        inside &= place < layout.axes[axis].length;
        first += place * stride, stride *= layout.axes[axis].length, rest = above;
    }
    const unsigned live = inside && rest == 0 ? low_bits(count) : 0;

    constexpr int SIZE = Pack<T>::SIZE;
    u64 found = 0;
    if (live) {
        const int skew = u64(job.x + first) % 16 / sizeof(T);
        if (first >= skew && first - skew + 32 + SIZE <= job.size) {
            const auto packs = reinterpret_cast<const Pack<T>*>(job.x + first - skew);
#pragma unroll
            for (int i = 0; i < 32 / SIZE; ++i) found |= nonzero_in(packs + i, T(job.value_bits)) << i * SIZE;
            if (skew) found = (found | u64(nonzero_in(packs + 32 / SIZE, T(job.value_bits))) << 32) >> skew;
        } else {
#pragma unroll 1
            for (int i = 0; i < 32 && i < count; ++i)
                found |= u64((job.x[first + i] & job.value_bits) != 0) << i;
        }
    }
    const unsigned word = (unsigned(found) & live) | (unsigned(job.border) & ~live);
    job.bits[index] = word;
    if (job.spare && !in_body) job.spare[index] = word;
    if (job.live) job.live[index] = live;
}

struct UnpackJob {
    unsigned char* out;
    const unsigned* bits;
    i64 size;
    Layout layout;
};

// A thread writes 16 aligned bytes, whichever rows they belong to.
template <int THREADS>
__global__ void __launch_bounds__(THREADS) unpack(const __grid_constant__ UnpackJob job) {
    const Layout& layout = job.layout;
    const i64 first = (i64(blockIdx.x) * THREADS + threadIdx.x) * 16;
    if (first >= job.size) return;
    const int wanted = lesser(job.size - first, i64(16));
    u64 row = u64(first) / u64(layout.width);
    i64 column = first - row * layout.width;
    unsigned bits = 0;
    for (int got = 0; got < wanted; ++row, column = 0) {
        i64 index = layout.guard + column / 32, stride = layout.pitch;
        u64 rest = row;
#pragma unroll 1
        for (int axis = 0; axis < layout.rank - 1; ++axis) {
            const u64 above = rest / u64(layout.axes[axis].length);
            index += (rest - above * layout.axes[axis].length) * stride;
            stride *= layout.axes[axis].spaced, rest = above;
        }
        const unsigned* words = job.bits + index + rest * stride;
        const int taken = lesser(layout.width - column, i64(wanted - got));
        bits |= (__funnelshift_r(words[0], words[1], column & 31) & low_bits(taken)) << got;
        got += taken;
    }
    if (wanted == 16) {
        Pack<unsigned> bytes;
#pragma unroll
        for (int i = 0; i < 4; ++i) bytes.items[i] = (bits >> 4 * i & 15) * 0x00204081u & 0x01010101u;
        *reinterpret_cast<Pack<unsigned>*>(job.out + first) = bytes;
    } else {
        for (int i = 0; i < wanted; ++i) job.out[first + i] = bits >> i & 1;
    }
}

struct alignas(16) Term {
    i64 rows, words, shift, flip;
};

struct StepJob {
    const unsigned* from;
    unsigned* to;
    const unsigned* live;
    const Term* terms;
    i64 count, inverted, pitch, guard, body;
    i64 repeats, reach, across; // of tiles only: steps in a launch, the rows that one reaches, tiles in a row
};

// The rule's verdict on RUN words that lie `stride` apart, in an array with rows of `pitch` words.
template <int RUN, class Index>
__device__ void judge(unsigned (&verdicts)[RUN], const unsigned* own, int stride, Index pitch,
                      const StepJob& job) {
#pragma unroll
    for (int i = 0; i < RUN; ++i) verdicts[i] = ~0u;
    for (int t = 0; t < job.count; ++t) {
        const Term term = job.terms[t];
        const unsigned *words = own + (Index(term.rows) * pitch + Index(term.words)), flip = term.flip;
        if (const int shift = term.shift) {
#pragma unroll
            for (int i = 0; i < RUN; ++i)
                verdicts[i] &= __funnelshift_r(words[i * stride], words[i * stride + 1], shift) ^ flip;
        } else {
#pragma unroll
            for (int i = 0; i < RUN; ++i) verdicts[i] &= words[i * stride] ^ flip;
        }
    }
#pragma unroll
    for (int i = 0; i < RUN; ++i) verdicts[i] ^= unsigned(job.inverted);
}

// One step straight from memory, for any structure. A warp takes one of the layout's blocks.
template <int THREADS, int BLOCK_WORDS> __global__ void __launch_bounds__(THREADS) step(const StepJob job) {
    const i64 first = (i64(blockIdx.x) * THREADS + threadIdx.x) / 32 * BLOCK_WORDS + threadIdx.x % 32;
    if (first >= job.body) return;
    constexpr int RUN = BLOCK_WORDS / 32;
    const i64 own = job.guard + first;
    unsigned verdicts[RUN], live[RUN], before[RUN];
#pragma unroll
    for (int i = 0; i < RUN; ++i) live[i] = job.live[own + 32 * i], before[i] = job.from[own + 32 * i];
    judge(verdicts, job.from + own, 32, job.pitch, job);
#pragma unroll
    for (int i = 0; i < RUN; ++i) job.to[own + 32 * i] = (verdicts[i] & live[i]) | (before[i] & ~live[i]);
}

// Many steps in shared memory, on a tile 32 words wide in which a thread has RUN rows of one column. Nonsense
// creeps in from the rim, a reach for each step, so a word on each side and `repeats * reach` rows are lost.
template <int WARPS, int RUN> __global__ void __launch_bounds__(32 * WARPS) steps_in_tile(const StepJob job) {
    const int lane = threadIdx.x % 32, top = threadIdx.x / 32 * RUN, rim = job.repeats * job.reach;
    const unsigned across = job.across;
    const i64 column = i64(blockIdx.x % across) * 30 + lane - 1;
    const i64 first = (i64(blockIdx.x / across) * (WARPS * RUN - 2 * rim) - rim + top) * job.pitch + column;
    unsigned* own = reinterpret_cast<unsigned*>(shared_memory()) + (job.reach + 1 + top) * 32 + lane;
    unsigned words[RUN], live[RUN], verdicts[RUN];
#pragma unroll
    for (int i = 0; i < RUN; ++i) {
        const i64 index = job.guard + first + i * job.pitch;
        const bool exists = u64(index) < u64(job.body + 2 * job.guard);
        words[i] = exists ? job.from[index] : 0, live[i] = exists ? job.live[index] : 0;
    }
    for (int repeat = 0; repeat < job.repeats; ++repeat) {
#pragma unroll
        for (int i = 0; i < RUN; ++i) own[32 * i] = words[i];
        __syncthreads();
        judge(verdicts, own, 32, 32, job);
#pragma unroll
        for (int i = 0; i < RUN; ++i) words[i] = (verdicts[i] & live[i]) | (words[i] & ~live[i]);
        __syncthreads();
    }
    if (lane == 0 || lane == 31 || column >= job.pitch) return;
#pragma unroll
    for (int i = 0; i < RUN; ++i) {
        const i64 index = first + i * job.pitch;
        if (top + i >= rim && top + i < WARPS * RUN - rim && index < job.body)
            job.to[job.guard + index] = words[i];
    }
}
