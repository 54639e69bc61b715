// The job that all steps of `tally` share, and the way from a label to its slot.
#pragma once
#include "sort_keys.cuh"

// Twins of the enums in _core/tallies.py.
enum Statistic : i64 { COUNT, HISTOGRAM, SUM, MEAN, VARIANCE, MEDIAN, CENTRE, BOX, EXTREMES };
enum Rule : i64 { EVERYTHING, POSITIVE, RANGE, LISTED };

enum Type : i64 { U8, U16, U32, U64, I8, I16, I32, I64, F32, F64 };

struct Array {
    void* at;
    Type type;
};

// What the search for a median knows of a slot.
struct Search {
    u64 prefix; // the digits of the lower middle key that are settled
    u64 rank;   // of that key, among those with the prefix
    u64 candidates, total;
};

struct Job {
    void *values, *labels, *index, *out;
    bool* found;
    i64* places;
    const double* edges;
    u64* scratch; // all zeros to start with
    i64 shift;    // of the digit that a pass of the median counts

    Type value_type, label_type, index_type, out_type;
    Statistic statistic;
    Rule rule;
    i64 slots, first;
    i64 bins; // rows of tallies for each slot
    i64 first_end, ends, place_bits, spreads_nan, digit_bits, key_bits;
    i64 notes_at, keys_at, owners_at, cells_at, scratch_words, cell_bits;
    i64 size, pitch, band_steps, cache_rows, cache_spread;
    i64 rank, extents[64];

    template <class T = u64> __device__ T* rows() const { return reinterpret_cast<T*>(scratch); }
    template <class T = u64> __device__ T* notes() const { return reinterpret_cast<T*>(scratch + notes_at); }
    // For LISTED: each entry's key, and the slot that it shares with its repeats.
    __device__ i64* keys() const { return reinterpret_cast<i64*>(scratch + keys_at); }
    __device__ i64* owners() const { return reinterpret_cast<i64*>(scratch + owners_at); }
    // A hash table with linear probing, of slots counted from 1.
    __device__ u64* cells() const { return scratch + cells_at; }
};

template <class T> constexpr bool is_floating = same_type<T, float> || same_type<T, double>;

// `use(element)`, for an array whose type is known only at run time.
template <class Use> __device__ auto visit(const Array& array, i64 i, const Use& use) {
    switch (array.type) {
    case U8:
        return use(static_cast<unsigned char*>(array.at)[i]);
    case U16:
        return use(static_cast<unsigned short*>(array.at)[i]);
    case U32:
        return use(static_cast<unsigned*>(array.at)[i]);
    case U64:
        return use(static_cast<u64*>(array.at)[i]);
    case I8:
        return use(static_cast<signed char*>(array.at)[i]);
    case I16:
        return use(static_cast<short*>(array.at)[i]);
    case I32:
        return use(static_cast<int*>(array.at)[i]);
    case I64:
        return use(static_cast<i64*>(array.at)[i]);
    case F32:
        return use(static_cast<float*>(array.at)[i]);
    default:
        return use(static_cast<double*>(array.at)[i]);
    }
}

// Equal labels have equal keys, and but for 64-bit unsigned ones, only positive labels have positive keys.
template <class T> __device__ i64 label_key(T label) {
    if constexpr (is_floating<T>) return label != label ? -1 : __double_as_longlong(double(label) + 0.0);
    else return i64(label);
}

// The top bits of a product with the golden ratio spread consecutive keys evenly.
__device__ inline u64 home_cell(const Job& job, u64 key) {
    return (key ^ key >> 32) * 0x9e3779b97f4a7c15ull >> (64 - job.cell_bits);
}
__device__ inline u64 next_cell(const Job& job, u64 cell) {
    return (cell + 1) & ((1ull << job.cell_bits) - 1);
}

// -1 if the label is not chosen.
__device__ inline i64 slot_of(const Job& job, i64 key) {
    if (job.rule == EVERYTHING) return 0;
    if (job.rule == POSITIVE) return key > 0 || (key < 0 && job.label_type == U64) ? 0 : -1;
    if (job.rule == RANGE) return u64(key) - job.first < u64(job.slots) ? key - job.first : -1;
    for (u64 cell = home_cell(job, key);; cell = next_cell(job, cell)) {
        const i64 slot = i64(job.cells()[cell]) - 1;
        if (slot < 0 || job.keys()[slot] == key) return slot;
    }
}
