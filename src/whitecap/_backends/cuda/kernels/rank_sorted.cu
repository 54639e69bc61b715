// Footprints of any shape, rank and size. The block sorts its tile once. A thread then slides a window along
// a line, and counts the members that rank below the last result from those that enter and leave. From there
// it walks the sorted order, past samples outside the window, to the next result. So the cost follows the
// footprint's cross-section, not its volume. The tile lies in shared memory, or in global if it is too large.
#include "rank_tile.cuh"
#include "shared_memory.cuh"

template <class T> struct SortedJob {
    RankedArray<T> array;
    const MemberRun* runs; // followed by the first window as a set, and by the places of a section's outputs
    unsigned char* workspaces;
    Tiling tiling;
    i64 workspace_bytes, tiles;
    i64 run_count, set_words, members, rank;
    i64 steps; // that one thread takes
};

// A bitonic sort, two stages at a time. Every exchange puts the lesser key first, so the padding up to a
// power of two never moves and needs no memory.
template <class Key> __device__ void sort_tile(Key* keys, unsigned* places, unsigned count) {
    for (unsigned size = 2; size / 2 < count; size *= 2) {
        for (unsigned apart = size / 2; apart; apart /= 4) {
            const unsigned near = greater(apart / 2, 1u);
            const bool is_mirrored = apart == size / 2;
            for (unsigned quad = threadIdx.x;; quad += blockDim.x) {
                const unsigned first = 4 * (quad & -near) + (quad & (near - 1));
                if (first >= count) break;
                const unsigned third = is_mirrored ? (first + near) ^ (4 * near - 1) : first + 2 * near;
                const unsigned at[4] = {first, first + near, third, third + near};
                Key key[4];
                unsigned place[4];
#pragma unroll
                for (int i = 0; i < 4; ++i)
                    key[i] = at[i] < count ? keys[at[i]] : ~Key(0),
                    place[i] = at[i] < count ? places[at[i]] : 0;
                const auto exchange = [&](int low, int high) {
                    const Key a = key[low], b = key[high];
                    const unsigned of_a = place[low], of_b = place[high];
                    if (b < a) key[low] = b, key[high] = a, place[low] = of_b, place[high] = of_a;
                };
                if (apart > 1 && is_mirrored) exchange(0, 3), exchange(1, 2);
                else if (apart > 1) exchange(0, 2), exchange(1, 3);
                exchange(0, 1), exchange(2, 3);
#pragma unroll
                for (int i = 0; i < 4; ++i)
                    if (at[i] < count) keys[at[i]] = key[i], places[at[i]] = place[i];
            }
            __syncthreads();
        }
    }
}

template <class T, bool IN_SHARED>
__global__ void __launch_bounds__(1024) rank_sorted(const __grid_constant__ SortedJob<T> job) {
    using Key = typename Keys<T>::Key;
    const Tiling& tiling = job.tiling;
    const unsigned section = tiling.section_samples.value, samples = tiling.along[0].side * section;
    const unsigned abreast = tiling.section_outputs.value, length = tiling.along[0].outputs,
                   steps = job.steps;
    const unsigned run_count = job.run_count, set_words = job.set_words, rank = job.rank;
    const unsigned* const set = reinterpret_cast<const unsigned*>(job.runs + run_count);
    i64* const tables = reinterpret_cast<i64*>(IN_SHARED ? shared_memory()
                                                         : job.workspaces + blockIdx.x * job.workspace_bytes);
    Key* const keys = reinterpret_cast<Key*>(tables + tiling.along[0].side + section);
    unsigned* const places = reinterpret_cast<unsigned*>(keys + samples);
    unsigned* const ranks = reinterpret_cast<unsigned*>(keys); // by place, once the keys are sorted

    for (unsigned tile = blockIdx.x; tile < job.tiles; tile += gridDim.x) {
        const TileOffsets offsets(tiling, job.array.boundary, tile, tables);
#pragma unroll 4
        for (unsigned place = threadIdx.x; place < samples; place += blockDim.x)
            keys[place] = job.array.key(offsets[place]), places[place] = place;
        __syncthreads();
        sort_tile(keys, places, samples);
        for (unsigned order = threadIdx.x; order < samples; order += blockDim.x) ranks[places[order]] = order;
        __syncthreads();

        for (unsigned task = threadIdx.x; task / abreast * steps < length; task += blockDim.x) {
            const unsigned first = task / abreast * steps, stop = lesser(first + steps, length);
            unsigned corner = first * section + set[set_words + task % abreast];
            unsigned pivot = u64(samples) * rank / u64(job.members), below = 0;
            for (unsigned run = 0; run < run_count; ++run) {
                const MemberRun members = job.runs[run];
#pragma unroll 8
                for (unsigned place = members.first; place < members.after; place += section)
                    below += ranks[corner + place] < pivot;
            }
            const auto is_member = [&](unsigned order) -> unsigned {
                const unsigned place = places[lesser(order, samples - 1)] - corner;
                return set[lesser(place / 32, set_words - 1)] >> place % 32 & 1; // the last word is empty
            };
            for (unsigned step = first;; corner += section) {
                const int direction = below > rank ? -1 : 1;
                unsigned wanted = below > rank ? below - rank : rank - below + 1, found;
                for (pivot -= below > rank;; pivot += 8 * direction) {
                    found = 0;
#pragma unroll
                    for (int i = 0; i < 8; ++i) found |= is_member(pivot + i * direction) << i;
                    if (unsigned(__popc(found)) >= wanted) break;
                    wanted -= __popc(found);
                }
                while (--wanted) found &= found - 1;
                pivot += (__ffs(found) - 1) * direction;
                job.array.store(offsets[corner + tiling.centre], job.array.key(offsets[places[pivot]]));
                if (++step == stop) break;
                below = rank;
#pragma unroll 8
                for (unsigned run = 0; run < run_count; ++run) {
                    const MemberRun members = job.runs[run];
                    below +=
                        (ranks[corner + members.after] < pivot) - (ranks[corner + members.first] < pivot);
                }
            }
        }
        __syncthreads();
    }
}
