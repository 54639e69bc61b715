// Footprints of any shape and rank, up to a few thousand samples. The block turns its tile into bit planes
// in shared memory, and a thread holds a window as a set of places in the tile, WORDS words long. From the
// top bit down, it counts the members that have the bit, and keeps those on the wanted rank's side, so one
// instruction serves 32 samples. Tiles are narrow across the lines, to leave few gaps in a window's words.
#include "rank_tile.cuh"
#include "shared_memory.cuh"

template <class T> struct PlanesJob {
    RankedArray<T> array;
    const unsigned* table; // the first window's set, then the places of the first section's outputs
    Tiling tiling;
    i64 members, rank;
    i64 pitch; // of a plane, in words
};

__device__ inline unsigned shifted_in(unsigned high, unsigned low, unsigned by) {
    return (u64(high) << 32 | low) << by >> 32;
}

// Bit b of lane l becomes bit l of lane b.
__device__ inline unsigned transposed_bits(unsigned bits, unsigned lane) {
#pragma unroll
    for (int apart = 16; apart; apart /= 2) {
        const unsigned lower = ~0u / ((1u << apart) + 1), kept = lane & apart ? ~lower : lower;
        const unsigned other = __shfl_xor_sync(~0u, bits, apart);
        bits = (bits & kept) | (shifted_in(other, other, lane & apart ? 32 - apart : apart) & ~kept);
    }
    return bits;
}

template <class T, int WORDS, int THREADS>
__global__ void __launch_bounds__(THREADS) rank_planes(const __grid_constant__ PlanesJob<T> job) {
    using Key = typename Keys<T>::Key;
    constexpr int BITS = Keys<T>::BITS, PACKED = greater(1, 32 / BITS), IN_FLIGHT = 8 / PACKED;
    const Tiling& tiling = job.tiling;
    const unsigned lane = threadIdx.x % 32, pitch = job.pitch;
    const unsigned section = tiling.section_samples.value;
    const unsigned samples = tiling.along[0].side * section, words = (samples + 31) / 32;
    u64* const varying_bits = reinterpret_cast<u64*>(shared_memory());
    unsigned* const planes = reinterpret_cast<unsigned*>(varying_bits + 1);
    if (threadIdx.x == 0) *varying_bits = 0;
    const TileOffsets offsets(tiling, job.array.boundary, blockIdx.x,
                              reinterpret_cast<i64*>(planes + BITS * pitch));

    const Key any_key = job.array.key(offsets[0]);
    Key varying = 0;
    for (unsigned first = threadIdx.x / 32 * 8; first < words; first += THREADS / 32 * 8) {
        Key keys[IN_FLIGHT] = {};
#pragma unroll
        for (int i = 0; i < 8; ++i) {
            const Key key = job.array.key(offsets[lesser((first + i) * 32 + lane, samples - 1)]);
            varying |= key ^ any_key;
            keys[i / PACKED] |= key << i % PACKED * BITS;
        }
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; ++i)
#pragma unroll
            for (int low = 0; low < BITS; low += 32)
                planes[(low + lane % BITS) * pitch + first + i * PACKED + lane / BITS] =
                    transposed_bits(keys[i] >> low, lane);
    }
    for (int apart = 16; apart; apart /= 2) varying |= __shfl_xor_sync(~0u, varying, apart);
    if (lane == 0) atomicOr(varying_bits, u64(varying));
    __syncthreads();
    varying = *varying_bits;

    const Divisor& abreast = tiling.section_outputs;
    const unsigned outputs = tiling.along[0].outputs * abreast.value;
    for (unsigned first = threadIdx.x - lane; first < outputs; first += THREADS) {
        const unsigned output = lesser(first + lane, outputs - 1);
        const unsigned corner =
            abreast.quotient(output) * section + job.table[WORDS + abreast.remainder(output)];
        unsigned members[WORDS], count = job.members, rank = job.rank;
#pragma unroll
        for (int word = 0; word < WORDS; ++word)
            members[word] = shifted_in(job.table[word], word ? job.table[word - 1] : 0, corner % 32);

        Key key = any_key & ~varying;
        const unsigned* plane = planes + (BITS - 1) * pitch + corner / 32;
#pragma unroll 1
        for (Key bit = Keys<T>::TOP_BIT; bit; bit >>= 1, plane -= pitch) {
            if (!(varying & bit)) continue;
            unsigned with_bit[WORDS], ones = 0, twos = 0;
#pragma unroll
            for (int word = 0; word < WORDS; ++word) with_bit[word] = members[word] & plane[word];
            // Counting bits is four times as slow as logic, so three words are first added into two.
#pragma unroll
            for (int word = 0; word < WORDS; word += 3) {
                const unsigned a = with_bit[word], b = with_bit[word + 1], c = with_bit[word + 2];
                ones += __popc(a ^ b ^ c), twos += __popc((a & b) | (c & (a | b)));
            }
            const unsigned without = count - ones - 2 * twos;
            const unsigned is_clear =
                int(rank - without) >> 31; // a comparison would add a step for each word
#pragma unroll
            for (int word = 0; word < WORDS; ++word)
                members[word] = with_bit[word] ^ (members[word] & is_clear);
            if (is_clear) count = without;
            else count -= without, rank -= without, key |= bit;
            if (BITS > 16 && __all_sync(~0u, count == 1)) break;
        }
        if constexpr (BITS > 16) { // the lower bits may be unknown, but all members left are equal
            unsigned last = 0, bits = 0;
#pragma unroll
            for (int word = 0; word < WORDS; ++word)
                if (members[word]) last = word, bits = members[word];
            key = job.array.key(offsets[(corner / 32 + last) * 32 + __ffs(bits) - 1]);
        }
        if (first + lane < outputs) job.array.store(offsets[corner + tiling.centre], key);
    }
}
