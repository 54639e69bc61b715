// One pass over a labelled image. A thread takes four pixels at a step, and its steps are `pitch` pixels
// apart, which is about one line of the image: it walks down a narrow strip, stays inside an object for long,
// and gathers that object's row of tallies in registers. Pixels that are not chosen do not interrupt it. A
// finished row goes to a cache in shared memory, whose entries belong to the first row that asks, and only
// otherwise to global memory. So a label that is everywhere costs each block one global update.
#include "shared_memory.cuh"
#include "tally_reductions.cuh"

constexpr int QUAD = 4;

struct Absent {};
struct Any {}; // the type is read from the job, so that one instance serves all small images

template <class T> struct alignas(lesser<int>(16, QUAD * sizeof(T))) Quad {
    T items[QUAD];

    __device__ void fetch(const void* array, i64 first, i64 size) {
        const T* from = static_cast<const T*>(array) + first;
        if (first + QUAD <= size && u64(array) % alignof(Quad) == 0) {
            *this = *reinterpret_cast<const Quad*>(from);
        } else {
#pragma unroll
            for (int i = 0; i < QUAD; ++i) items[i] = first + i < size ? from[i] : T(0);
        }
    }
    template <class Use> __device__ auto apply(const Array&, i64, int i, const Use& use) const {
        return use(items[i]);
    }
};
template <> struct Quad<Any> {
    __device__ void fetch(const void*, i64, i64) {}
    template <class Use> __device__ auto apply(const Array& array, i64 first, int i, const Use& use) const {
        return visit(array, first + i, use);
    }
};
template <> struct Quad<Absent> {
    __device__ void fetch(const void*, i64, i64) {}
    template <class Use> __device__ auto apply(const Array&, i64, int, const Use& use) const {
        return use(0);
    }
};

// A pixel's coordinates, which follow it without a division.
template <class Coordinate, int RANK> struct Odometer {
    Coordinate at[RANK ? RANK : 1];

    __device__ Odometer(const Job& job, i64 pixel) {
#pragma unroll
        for (int axis = RANK - 1; axis > 0; --axis) {
            at[axis] = Coordinate(pixel % job.extents[axis]);
            pixel /= job.extents[axis];
        }
        at[0] = Coordinate(pixel);
    }
    __device__ void advance(const Coordinate* extents, const Odometer& step) {
        bool carry = false;
#pragma unroll
        for (int axis = RANK - 1; axis >= 0; --axis) {
            at[axis] += step.at[axis] + Coordinate(carry ? 1 : 0);
            carry = axis > 0 && at[axis] >= extents[axis];
            if (carry) at[axis] -= extents[axis];
        }
    }
    __device__ void advance(const Coordinate* extents) {
#pragma unroll
        for (int axis = RANK - 1; axis >= 0; --axis) {
            at[axis] += 1;
            if (axis == 0 || at[axis] < extents[axis]) break;
            at[axis] = 0;
        }
    }
};

template <class R> struct Tallies {
    using Word = typename R::Word;
    const Job& job;
    u64* tags = reinterpret_cast<u64*>(shared_memory()); // rows counted from 1
    Word* cached = reinterpret_cast<Word*>(tags + job.cache_rows);

    __device__ void open() const {
        for (int i = threadIdx.x; i < job.cache_rows * (1 + R::WORDS); i += blockDim.x) tags[i] = 0;
        __syncthreads();
    }

    // Few rows get several entries each, lest the lanes of a warp queue for one.
    __device__ void deposit(i64 row, const Word* words) const {
        const unsigned spread = job.cache_spread;
        const unsigned entry = (unsigned(row) * spread + (threadIdx.x & (spread - 1))) & (job.cache_rows - 1);
        const u64 tag = atomicCAS(tags + entry, 0ull, u64(row + 1));
        if (tag != 0 && tag != u64(row + 1)) return store(row, words);
        if constexpr (R::MERGE == ADD_FEW)
            atomicAdd(reinterpret_cast<unsigned*>(cached + entry), unsigned(*words));
        else merge(cached + entry * R::WORDS, words);
    }

    // The whole block calls this with its last rows, which are often all the same. -1 is no row.
    __device__ void close(i64 row, Word* words) const {
        const unsigned holders = __ballot_sync(~0u, row >= 0);
        const i64 common = __shfl_sync(~0u, row, holders ? __ffs(holders) - 1 : 0);
        if (holders && __all_sync(~0u, row < 0 || row == common)) {
#pragma unroll
            for (int i = 0; i < R::WORDS; ++i)
                for (int apart = 16; apart; apart /= 2) {
                    const Word other = __shfl_xor_sync(~0u, words[i], apart);
                    words[i] = R::MERGE == KEEP_GREATEST ? greater(words[i], other) : words[i] + other;
                }
            row = threadIdx.x % 32 ? -1 : common;
        }
        if (row >= 0) deposit(row, words);
        __syncthreads();
        for (int entry = threadIdx.x; entry < job.cache_rows; entry += blockDim.x)
            if (tags[entry]) store(tags[entry] - 1, cached + entry * R::WORDS);
    }

    __device__ void store(i64 row, const Word* words) const {
        merge((R::WRITES_NOTES ? job.notes<Word>() : job.rows<Word>()) + row * R::WORDS, words);
    }

    __device__ static void merge(Word* to, const Word* words) {
#pragma unroll
        for (int i = 0; i < R::WORDS; ++i) {
            if (words[i] == 0) continue;
            if constexpr (R::MERGE == KEEP_GREATEST) atomicMax(to + i, words[i]);
            else atomicAdd(to + i, words[i]);
        }
    }
};

template <class R, class Value, class Label, int THREADS>
__global__ void __launch_bounds__(THREADS) tally_pass(const __grid_constant__ Job job) {
    using Coordinate = typename R::Coordinate;
    const Tallies<R> tallies{job};
    const Array values{job.values, job.value_type}, labels{job.labels, job.label_type};
    const i64 thread = i64(blockIdx.x) * THREADS + threadIdx.x, strips = job.pitch / QUAD;
    i64 first = (thread / strips * job.band_steps * strips + thread % strips) * QUAD;
    const i64 stop = lesser(job.size, first + job.band_steps * job.pitch);

    Quad<Value> next_values{};
    Quad<Label> next_labels{};
    if (first < stop)
        next_values.fetch(job.values, first, job.size), next_labels.fetch(job.labels, first, job.size);
    tallies.open();

    Coordinate extents[R::RANK ? R::RANK : 1];
#pragma unroll
    for (int axis = 0; axis < R::RANK; ++axis) extents[axis] = Coordinate(job.extents[axis]);
    Odometer<Coordinate, R::RANK> corner(job, first);
    const Odometer<Coordinate, R::RANK> step(job, job.pitch);

    R reduction{};
    i64 slot = -1, held_row = -1, chosen_key = 0, refused_key = 0;
    bool has_refused = false;
    for (; first < stop; first += job.pitch, corner.advance(extents, step)) {
        const Quad<Value> own_values = next_values;
        const Quad<Label> own_labels = next_labels;
        if (first + job.pitch < stop) {
            next_values.fetch(job.values, first + job.pitch, job.size);
            next_labels.fetch(job.labels, first + job.pitch, job.size);
        }
        const int count = int(lesser<i64>(QUAD, job.size - first));
        auto place = corner;
#pragma unroll
        for (int i = 0; i < QUAD; place.advance(extents), ++i) {
            if (i >= count) continue;
            const i64 key = own_labels.apply(labels, first, i, [](auto label) { return label_key(label); });
            if (has_refused && key == refused_key) continue;
            if (slot < 0 || key != chosen_key) {
                const i64 found = slot_of(job, key);
                if (found < 0) {
                    has_refused = true, refused_key = key;
                    continue;
                }
                if (found != slot) reduction.enter(job, found);
                slot = found, chosen_key = key;
            }
            const auto value =
                own_values.apply(values, first, i, [&](auto raw) { return R::read(job, raw); });
            const i64 row = reduction.row(job, slot, value);
            if (row < 0) continue;
            if (row != held_row) {
                if (held_row >= 0) tallies.deposit(held_row, reduction.words);
                held_row = row;
#pragma unroll
                for (int word = 0; word < R::WORDS; ++word) reduction.words[word] = 0;
            }
            reduction.add(job, value, first + i, place.at);
        }
    }
    tallies.close(held_row, reduction.words);
}
