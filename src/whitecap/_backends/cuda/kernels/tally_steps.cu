// The steps of `tally` around its passes. They work on the tables alone, with a thread for each slot unless
// they say otherwise, and read every type from the job.
#include "tally.cuh"

__device__ inline i64 own_item() { return i64(blockIdx.x) * blockDim.x + threadIdx.x; }

template <int THREADS> __global__ void __launch_bounds__(THREADS) clear(const __grid_constant__ Job job) {
    for (i64 i = own_item(); i < job.scratch_words; i += i64(gridDim.x) * THREADS) job.scratch[i] = 0;
}

struct Entry {
    i64 key;
    bool is_possible; // whether a label of the image's type could equal it
};

__device__ inline Entry entry_of(const Job& job, i64 slot) {
    return visit({job.index, job.index_type}, slot, [&](auto entry) -> Entry {
        using T = decltype(entry);
        if (job.label_type >= F32) return {label_key(double(entry)), entry == entry};
        const bool is_wide = job.label_type == U64;
        if constexpr (is_floating<T>) {
            const bool fits = is_wide ? entry >= 0 && entry < 0x1p64 : entry >= -0x1p63 && entry < 0x1p63;
            if (!fits || entry != rint(entry)) return {};
            return {is_wide ? i64(u64(entry)) : i64(entry), true};
        } else {
            return {i64(entry), i64(entry) >= 0 || is_wide == same_type<T, u64>};
        }
    });
}

// Fills the hash table. Of an entry's repeats, whichever comes first owns their slot.
template <int THREADS> __global__ void __launch_bounds__(THREADS) enlist(const __grid_constant__ Job job) {
    const i64 slot = own_item();
    if (slot >= job.slots) return;
    const Entry entry = entry_of(job, slot);
    i64 owner = slot;
    for (u64 cell = home_cell(job, entry.key); entry.is_possible; cell = next_cell(job, cell)) {
        const i64 holder = i64(atomicCAS(job.cells() + cell, 0ull, u64(slot + 1))) - 1;
        if (holder < 0) break;
        if (entry_of(job, holder).key != entry.key) continue;
        owner = holder;
        break;
    }
    job.keys()[slot] = entry.key, job.owners()[slot] = owner;
}

// A warp finds the digit under which a slot's lower middle key lies, and clears the counts for the next pass.
template <int THREADS> __global__ void __launch_bounds__(THREADS) narrow(const __grid_constant__ Job job) {
    constexpr int MOST_SHARE = 8;
    const i64 slot = own_item() / 32;
    if (slot >= job.slots) return;
    const int lane = threadIdx.x % 32, share = greater(1, int(job.bins / 32));
    Search search = job.notes<Search>()[slot];
    u64 counts[MOST_SHARE], own = 0, *const row = job.rows() + slot * job.bins + lane * share;
#pragma unroll
    for (int i = 0; i < MOST_SHARE; ++i) own += counts[i] = i < share && lane < job.bins ? row[i] : 0;
    u64 through = own;
    for (int apart = 1; apart < 32; apart *= 2) {
        const u64 before = __shfl_up_sync(~0u, through, apart);
        if (lane >= apart) through += before;
    }
    const u64 total = __shfl_sync(~0u, through, 31);
    if (job.shift + job.digit_bits == job.key_bits) search.total = total, search.rank = (total - 1) / 2;
    __syncwarp(); // every lane has read the search that one of them replaces
    u64 below = through - own;
#pragma unroll
    for (int i = 0; i < MOST_SHARE; below += counts[i++]) {
        if (!counts[i]) continue;
        row[i] = 0;
        if (search.rank - below >= counts[i]) continue;
        const u64 prefix = search.prefix << job.digit_bits | (lane * share + i);
        job.notes<Search>()[slot] = {prefix, search.rank - below, counts[i], search.total};
    }
}

__device__ inline double not_a_number() { return __longlong_as_double(0x7ff8000000000000); }

__device__ inline void put(const Job& job, i64 i, double value) {
    if (job.out_type == F32) static_cast<float*>(job.out)[i] = float(value);
    else static_cast<double*>(job.out)[i] = value;
}

template <class T> __device__ T value_of_key(T& like, u64 key) { return Keys<T>::value(key); }

__device__ inline void finish_sum(const Job& job, i64 slot, i64 owner) {
    double count, sum;
    if (job.value_type >= F32) {
        count = job.rows<double>()[2 * owner], sum = job.rows<double>()[2 * owner + 1];
    } else {
        const i64* row = job.rows<i64>() + 3 * owner;
        if (job.out_type < F32) {
            static_cast<u64*>(job.out)[slot] = u64(row[1]) + (u64(row[2]) << 32);
            return;
        }
        count = double(row[0]), sum = double(row[2] + (row[1] >> 32)) * 0x1p32 + double(unsigned(row[1]));
    }
    put(job, slot, job.statistic == MEAN ? sum / count : sum);
}

__device__ inline double median_of(const Job& job, i64 owner) {
    const Search search = job.notes<Search>()[owner];
    if (search.total == 0) return not_a_number();
    const auto value = [&](u64 key) {
        return visit({job.scratch, job.value_type}, 0,
                     [=](auto& like) { return double(value_of_key(like, key)); });
    };
    const u64* row = job.rows() + 2 * owner;
    const double greatest = value(row[1]), lower = value(search.prefix);
    if (job.spreads_nan && greatest != greatest) return greatest;
    return search.total % 2 || search.rank + 1 < search.candidates ? lower : (lower + value(~row[0])) / 2;
}

__device__ inline void finish_extremes(const Job& job, i64 slot, i64 owner) {
    const u64* row = job.rows() + 2 * owner;
    const bool found = job.found[slot] = row[0] | row[1];
    for (i64 i = 0; i < job.ends; ++i) {
        const i64 end = job.first_end + i, at = i * job.slots + slot;
        const u64 key = row[end] >> job.place_bits ^ (end ? 0 : ~0ull >> (64 - job.key_bits));
        visit({job.out, job.out_type}, at, [=](auto& out) { out = found ? value_of_key(out, key) : 0; });
        if (!job.places) continue;
        u64 pixel =
            job.place_bits ? ~row[end] & ((1ull << job.place_bits) - 1) : ~job.notes()[2 * owner + end];
        for (i64 axis = job.rank - 1; axis >= 0; --axis) {
            job.places[at * job.rank + axis] = found ? pixel % job.extents[axis] : 0;
            if (found) pixel /= job.extents[axis];
        }
    }
}

// From tallies to the result. A histogram has a thread for each bin.
template <int THREADS> __global__ void __launch_bounds__(THREADS) finish(const __grid_constant__ Job job) {
    const i64 item = own_item(), bins = job.statistic == HISTOGRAM ? job.bins : 1, slot = item / bins;
    if (slot >= job.slots) return;
    const i64 owner = job.rule == LISTED ? job.owners()[slot] : slot;
    i64* const integers = static_cast<i64*>(job.out);
    if (job.statistic == COUNT || job.statistic == HISTOGRAM) {
        integers[item] = job.rows()[owner * bins + item % bins];
    } else if (job.statistic == SUM || job.statistic == MEAN) {
        finish_sum(job, slot, owner);
    } else if (job.statistic == VARIANCE) {
        put(job, slot, job.notes<double>()[owner] / job.rows<double>()[2 * owner]);
    } else if (job.statistic == MEDIAN) {
        put(job, slot, median_of(job, owner));
    } else if (job.statistic == CENTRE) {
        const double* row = job.rows<double>() + owner * (1 + job.rank);
        for (i64 axis = 0; axis < job.rank; ++axis) put(job, slot * job.rank + axis, row[1 + axis] / row[0]);
    } else if (job.statistic == BOX) {
        const u64* row = job.rows() + owner * 2 * job.rank;
        for (i64 i = 0; i < 2 * job.rank; ++i) integers[slot * 2 * job.rank + i] = i % 2 ? row[i] : ~row[i];
    } else {
        finish_extremes(job, slot, owner);
    }
}
