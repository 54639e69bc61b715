// Connected components by union-find over runs of set pixels. The image is one string of bits, with no
// padding between rows, so that the passes over whole pixels move aligned packs at any width. A block owns a
// chunk of it and a fixed range of nodes, and numbers its runs from the start of that range. Nodes then
// follow the order of pixels with no scan across blocks, and those in use stay dense enough for L2.
#include "faces.cuh"
#include "forest.cuh"
#include "nonzero.cuh"
#include "shared_memory.cuh"
#include "warp_marks.cuh"

constexpr int CHUNK_WORDS = 128, CHUNK = 32 * CHUNK_WORDS; // a block has a thread for each word
constexpr int OUTSIDE = 0;                                 // the node that seeds join; runs follow it

template <class Node> struct Runs {
    Node* parents;
    i64* objects; // in each chunk; after `total_objects`, in all before it
    unsigned *bits, *starts;
    int* counts;             // of runs in each chunk
    unsigned short* earlier; // for each word, the runs of its chunk that start before it
    const unsigned* seeds;   // or null
    i64 size, chunks, capacity, width, joined;

    __device__ Node first_of(i64 chunk) const { return Node(1 + chunk * capacity); }

    __device__ Node at(i64 pixel) const {
        const i64 word = pixel >> 5;
        return first_of(word / CHUNK_WORDS) + earlier[word] + __popc(starts[word] << (~pixel & 31)) - 1;
    }

    // 34 bits, from the one before `pixel`. Those beyond the array's ends are arbitrary.
    __device__ u64 around(const unsigned* words, i64 pixel) const {
        const i64 word = pixel >> 5;
        const int shift = pixel & 31;
        const u64 pair = u64(words[lesser(word + 1, chunks * CHUNK_WORDS - 1)]) << 32 | words[word];
        return shift ? pair >> (shift - 1) : pair << 1 | words[greater(word - 1, 0ll)] >> 31;
    }
};

// The sum over the threads before this one. `sums` has room for a number for each warp.
template <class T> __device__ T sum_before(T own, T* sums) {
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    T sum = sum_through(own);
    if (lane == 31) sums[warp] = sum;
    __syncthreads();
    for (int other = 0; other < warp; ++other) sum += sums[other];
    return sum - own;
}

template <class T> struct Pixels {
    const T* values;
    u64 value_bits;
};

// Leaves a bit for each pixel of the block's chunk in `words`, set if it is not zero.
template <class T> __device__ void pack_chunk(const Pixels<T>& pixels, i64 size, unsigned* words) {
    constexpr int SIZE = Pack<T>::SIZE, SHARERS = 32 / SIZE;
    const i64 first = i64(blockIdx.x) * CHUNK;
    const T *values = pixels.values + first, value_bits = T(pixels.value_bits);
    if (first + CHUNK <= size && u64(values) % 16 == 0) {
        Pack<T> packs[SHARERS];
#pragma unroll
        for (int i = 0; i < SHARERS; ++i)
            packs[i] = reinterpret_cast<const Pack<T>*>(values)[i * CHUNK_WORDS + threadIdx.x];
#pragma unroll
        for (int i = 0; i < SHARERS; ++i) {
            unsigned word = nonzero_in(packs + i, value_bits) << threadIdx.x % SHARERS * SIZE;
#pragma unroll
            for (int apart = 1; apart < SHARERS; apart *= 2) word |= __shfl_xor_sync(~0u, word, apart);
            if (threadIdx.x % SHARERS == 0) words[(i * CHUNK_WORDS + threadIdx.x) / SHARERS] = word;
        }
    } else {
#pragma unroll 8
        for (int pixel = threadIdx.x; pixel < CHUNK; pixel += CHUNK_WORDS) {
            const unsigned word = __ballot_sync(~0u, first + pixel < size && (values[pixel] & value_bits));
            if (pixel % 32 == 0) words[pixel / 32] = word;
        }
    }
}

template <class T> struct SeedJob {
    Pixels<T> pixels;
    unsigned* seeds;
    i64 size;
};

template <class T> __global__ void __launch_bounds__(CHUNK_WORDS) pack_seeds(const SeedJob<T> job) {
    pack_chunk(job.pixels, job.size, job.seeds + i64(blockIdx.x) * CHUNK_WORDS);
}

template <class T, class Node> struct FindJob {
    Runs<Node> runs;
    Pixels<T> pixels;
    i64 complement; // all ones or none
};

// A run ends with its row and with its chunk. If pixels in a row are not joined, each is a run.
template <class T, class Node>
__global__ void __launch_bounds__(CHUNK_WORDS) find_runs(const FindJob<T, Node> job) {
    const Runs<Node>& runs = job.runs;
    unsigned* words = reinterpret_cast<unsigned*>(shared_memory());
    int* sums = reinterpret_cast<int*>(words + CHUNK_WORDS);
    pack_chunk(job.pixels, runs.size, words);
    __syncthreads();
    const i64 word = i64(blockIdx.x) * CHUNK_WORDS + threadIdx.x, left = runs.size - 32 * word;
    const auto region = [&](int back) {
        return (words[threadIdx.x - back] ^ unsigned(job.complement)) |
               (runs.seeds ? runs.seeds[word - back] : 0);
    };
    const unsigned bits = left <= 0 ? 0 : region(0) & ~0u >> (32 - lesser(left, 32ll));
    unsigned continued = runs.joined ? bits << 1 | (threadIdx.x ? region(1) >> 31 : 0) : 0;
    for (i64 bit = runs.width - 1 - u64(32 * word + runs.width - 1) % u64(runs.width); bit < 32;
         bit += runs.width)
        continued &= ~(1u << bit);
    const unsigned starts = bits & ~continued;
    const int own = __popc(starts), earlier = sum_before(own, sums);
    runs.bits[word] = bits, runs.starts[word] = starts, runs.earlier[word] = earlier;
    int count = 0;
    for (int warp = 0; warp < CHUNK_WORDS / 32; ++warp) count += sums[warp];
    for (int run = threadIdx.x; run < count; run += CHUNK_WORDS)
        runs.parents[runs.first_of(blockIdx.x) + run] = -1;
    if (threadIdx.x == 0) runs.counts[blockIdx.x] = count;
    if (word == 0) runs.parents[OUTSIDE] = -1;
}

struct EarlierRow { // as in _core/neighbours.py
    i64 back;
    u64 lower, higher, sides;
};

template <class Node> struct LinkJob {
    Runs<Node> runs;
    const i64* extents; // and after them, the earlier rows
    i64 rank, earlier_rows, open_axes, row_pieces, pieces;
};

// A thread takes 32 pixels of a row, and finds where each contact with an earlier row begins. The warp deals
// these out, one to a lane, and unites their runs once all lanes have one: a union is a chain of slow reads,
// which the lanes should wait for together.
template <class Node, int THREADS, int BLOCKS>
__global__ void __launch_bounds__(THREADS, BLOCKS) link_runs(const LinkJob<Node> job) {
    const Runs<Node>& runs = job.runs;
    const u64 piece = u64(blockIdx.x) * THREADS + threadIdx.x, row = piece / u64(job.row_pieces);
    const i64 column = 32 * (piece - row * job.row_pieces), first = row * runs.width + column;
    const int lane = threadIdx.x % 32, left = int(lesser(runs.width - column, 33ll));
    const u64 in_row = (2ull << left) - 1 - (column == 0);
    const u64 own = piece < job.pieces ? runs.around(runs.bits, first) & in_row : 0;
    if (!__any_sync(~0u, own != 0)) return;

    i64 pixel = 0, behind = 0; // this lane's contact: with the pixel so far back or, if 0, with the outside
    int busy = 0;
    const auto unite_dealt = [&] {
        if (lane < busy) {
            const Node node = runs.at(pixel);
            unite(runs.parents, node, behind ? settle(runs.parents, runs.at(pixel - behind)) : Node(OUTSIDE));
            settle(runs.parents, node); // or rows that link at the same time would leave long chains
        }
        busy = 0;
    };
    const auto deal = [&](u64 contacts, i64 back) {
        const unsigned begun = unsigned((runs.joined ? contacts & ~(contacts << 1) : contacts) >> 1);
        if (!__any_sync(~0u, begun != 0)) return;
        const WarpMarks marks(begun);
        for (int dealt = 0; dealt < marks.total;) {
            const WarpMarks::Place place = marks.of_rank(dealt + lane - busy);
            const i64 found = __shfl_sync(~0u, first, place.lane) + place.bit;
            if (lane >= busy) pixel = found, behind = back;
            const int count = lesser(32 - busy, marks.total - dealt);
            dealt += count, busy += count;
            if (busy == 32) unite_dealt();
        }
    };

    const int seam = -first & (CHUNK - 1);
    if (runs.joined) deal(seam < 32 && (own >> seam & 3) == 3 ? 2ull << seam : 0, 1);

    const Faces faces = faces_at(row, job.extents, 1, job.rank);
    if (runs.seeds || job.open_axes) {
        u64 seeded = runs.seeds && own ? runs.around(runs.seeds, first) : 0;
        if (faces.block(job.open_axes, job.open_axes)) seeded = own;
        if (job.open_axes & 1) seeded |= u64(column == 0) << 1 | 1ull << left;
        deal(seeded & own, 0);
    }

    for (int i = 0; i < job.earlier_rows; ++i) {
        const EarlierRow other = reinterpret_cast<const EarlierRow*>(job.extents + job.rank)[i];
        const i64 back = other.back * runs.width;
        const bool can_touch = own && !faces.block(other.lower, other.higher);
        const u64 theirs = can_touch ? runs.around(runs.bits, first - back) & in_row : 0;
        for (int sides = int(other.sides); sides; sides &= sides - 1) {
            const int side = __ffs(sides) - 2;
            const auto beside = [=](u64 bits) { return bits << 1 >> (side + 1); };
            u64 contacts = own & beside(theirs);
            // A diagonal contact adds nothing if either of its runs also touches the other straight across.
            if (side && runs.joined && other.sides & 2) contacts &= ~theirs & ~beside(own);
            deal(contacts, back - side);
        }
    }
    unite_dealt();
}

// A warp ranks the roots of a chunk, and leaves each rank's complement as the root's entry.
template <class Node> __global__ void rank_roots(const Runs<Node> runs) {
    const i64 chunk = (i64(blockIdx.x) * blockDim.x + threadIdx.x) / 32;
    if (chunk >= runs.chunks) return;
    Node* entries = runs.parents + runs.first_of(chunk);
    const int lane = threadIdx.x % 32, count = runs.counts[chunk];
    int found = 0;
    for (int run = lane; run - lane < count; run += 32) {
        const bool is_root = run < count && entries[run] < 0;
        const unsigned roots = __ballot_sync(~0u, is_root);
        if (is_root) entries[run] = ~(found + __popc(roots & ((1u << lane) - 1)));
        found += __popc(roots);
    }
    if (lane == 0) runs.objects[chunk] = found;
}

struct TotalJob {
    i64 *objects, *total;
    i64 chunks;
};

// One block, each of whose warps takes a stretch of chunks.
template <int THREADS> __global__ void __launch_bounds__(THREADS) total_objects(const TotalJob job) {
    const int lane = threadIdx.x % 32;
    const i64 share = (job.chunks + THREADS - 1) / THREADS * 32;
    const i64 first = threadIdx.x / 32 * share, stop = lesser(first + share, job.chunks);
    i64 own = 0;
#pragma unroll 8
    for (i64 chunk = first + lane; chunk < stop; chunk += 32) own += job.objects[chunk];
    i64 before = __shfl_sync(~0u, sum_before(own, reinterpret_cast<i64*>(shared_memory())), 0);
    for (i64 chunk = first + lane; chunk - lane < stop; chunk += 32) {
        const int found = chunk < stop ? int(job.objects[chunk]) : 0, through = sum_through(found);
        if (chunk < stop) job.objects[chunk] = before + through - found;
        before += __shfl_sync(~0u, through, 31);
    }
    if (threadIdx.x == THREADS - 1) *job.total = before;
}

template <class Value, class Node> struct PaintJob {
    Runs<Node> runs;
    Value* out;
    i64 background;
};

// Gives each run its object's number or, in a boolean image, whether it is joined to the outside.
template <class Value, class Node>
__global__ void __launch_bounds__(CHUNK_WORDS) paint_runs(const PaintJob<Value, Node> job) {
    constexpr int SIZE = Pack<Value>::SIZE;
    struct alignas(16) Word {
        unsigned bits, starts;
        int earlier;
    };
    const Runs<Node>& runs = job.runs;
    Word* words = reinterpret_cast<Word*>(shared_memory());
    Value* values = reinterpret_cast<Value*>(words + CHUNK_WORDS);
    const i64 word = i64(blockIdx.x) * CHUNK_WORDS + threadIdx.x;
    const int count = runs.counts[blockIdx.x];
    const Word own{runs.bits[word], runs.starts[word], runs.earlier[word]};
    const Value background = Value(job.background);
    for (int run = threadIdx.x; run < count; run += CHUNK_WORDS) {
        const Node root = settle(runs.parents, Node(runs.first_of(blockIdx.x) + run));
        if constexpr (sizeof(Value) == 1) values[run] = (root == OUTSIDE) ^ background;
        else values[run] = Value(runs.objects[(root - 1) / Node(runs.capacity)] - runs.parents[root]);
    }
    words[threadIdx.x] = own;
    __syncthreads();
    Value* out = job.out + i64(blockIdx.x) * CHUNK;
    const int left = int(lesser(runs.size - i64(blockIdx.x) * CHUNK, i64(CHUNK)));
    for (int pixel = threadIdx.x * SIZE; pixel < left; pixel += CHUNK_WORDS * SIZE) {
        const Word held = words[pixel / 32];
        const unsigned bits = held.bits >> pixel % 32, starts = held.starts >> pixel % 32;
        int run = held.earlier + __popc(held.starts) - __popc(starts) - 1;
        Pack<Value> pack;
#pragma unroll
        for (int i = 0; i < SIZE; ++i) {
            run += starts >> i & 1;
            pack.items[i] = bits >> i & 1 ? values[run] : background;
        }
        if (pixel + SIZE <= left) {
            *reinterpret_cast<Pack<Value>*>(out + pixel) = pack;
        } else {
#pragma unroll
            for (int i = 0; i < SIZE; ++i)
                if (pixel + i < left) out[pixel + i] = pack.items[i];
        }
    }
}
