// What a pass of `tally` gathers. Each reduction keeps a row of words that start as zeros and that one kind
// of atomic operation merges, so a least value is kept as the greatest complement.
#pragma once
#include "tally.cuh"

enum Merge { ADD, ADD_FEW, KEEP_GREATEST }; // a block's share of an ADD_FEW word fits 32 bits

template <class WordType, int WORD_COUNT, Merge HOW> struct Reduction {
    using Word = WordType;
    using Coordinate = i64;
    static constexpr int WORDS = WORD_COUNT, RANK = 0; // of the coordinates that `add` needs
    static constexpr Merge MERGE = HOW;
    static constexpr bool WRITES_NOTES = false; // as the second of two passes does, which reads the rows

    Word words[WORDS];

    template <class T> __device__ static double read(const Job&, T value) { return double(value); }
    __device__ void enter(const Job&, i64 slot) {}
    // -1 leaves the pixel out.
    template <class Value> __device__ i64 row(const Job&, i64 slot, Value) const { return slot; }
    __device__ void keep(int word, Word candidate) { words[word] = greater(words[word], candidate); }
};

struct Counts : Reduction<u64, 1, ADD_FEW> {
    template <class Value> __device__ void add(const Job&, Value, i64, const i64*) { ++words[0]; }
};

struct Bins : Counts {
    double low, high, scale;

    __device__ void enter(const Job& job, i64) {
        low = job.edges[0], high = job.edges[job.bins - 1];
        scale = high > low ? (job.bins - 1) / (high - low) : 0;
    }
    __device__ i64 row(const Job& job, i64 slot, double value) const {
        const i64 last = job.bins - 2;
        if (!(low <= value && value <= high)) return slot * job.bins + last + 1;
        i64 bin = i64(lesser(double(last), (value - low) * scale));
        while (value < job.edges[bin]) --bin;
        while (bin < last && value >= job.edges[bin + 1]) ++bin;
        return slot * job.bins + bin;
    }
};

// The count and the sum.
struct Sums : Reduction<double, 2, ADD> {
    __device__ void add(const Job&, double value, i64, const i64*) { words[0] += 1, words[1] += value; }
};

// The count, and the sums of the values' signed low halves and of what remains above them, all exact.
struct IntegerSums : Reduction<u64, 3, ADD> {
    struct Halves {
        i64 low, high;
    };

    template <class T> __device__ static Halves read(const Job&, T value) {
        if constexpr (is_floating<T>) return {};
        else if constexpr (sizeof(T) < 8) return {i64(value), 0};
        else return {int(value), i64(value >> 32) + (int(value) < 0)};
    }
    __device__ void add(const Job&, Halves value, i64, const i64*) {
        words[0] += 1, words[1] += value.low, words[2] += value.high;
    }
};

// After Sums: the squared distances from the mean.
struct Deviations : Reduction<double, 1, ADD> {
    static constexpr bool WRITES_NOTES = true;
    double mean;

    __device__ void enter(const Job& job, i64 slot) {
        mean = job.rows<double>()[2 * slot + 1] / job.rows<double>()[2 * slot];
    }
    __device__ void add(const Job&, double value, i64, const i64*) {
        words[0] += (value - mean) * (value - mean);
    }
};

// The mass, and its moment along each axis.
template <int AXES> struct Moments : Reduction<double, 1 + AXES, ADD> {
    using Coordinate = double;
    static constexpr int RANK = AXES;

    __device__ void add(const Job&, double value, i64, const double* at) {
        this->words[0] += value;
#pragma unroll
        for (int axis = 0; axis < AXES; ++axis) this->words[1 + axis] += value * at[axis];
    }
};

template <int AXES> struct Boxes : Reduction<u64, 2 * AXES, KEEP_GREATEST> {
    static constexpr int RANK = AXES;

    __device__ void add(const Job&, double, i64, const i64* at) {
#pragma unroll
        for (int axis = 0; axis < AXES; ++axis)
            this->keep(2 * axis, ~u64(at[axis])), this->keep(2 * axis + 1, at[axis] + 1);
    }
};

// Adding zero makes the two zeros one.
template <class T> __device__ u64 value_key(T value) { return Keys<T>::of(T(value + T(0))); }

// A key for each end, which is greatest at that end. `place_bits` below it hold the complement of the
// pixel's number, so that the first of equal pixels wins. A pixel's two words are never both zero.
struct Extremes : Reduction<u64, 2, KEEP_GREATEST> {
    struct Ends {
        u64 least, greatest;
    };

    template <class T> __device__ static Ends read(const Job& job, T value) {
        const u64 key = value_key(value);
        return {Keys<T>::GREATEST - (value != value && job.spreads_nan ? 0 : key), key};
    }
    __device__ void add(const Job& job, Ends value, i64 pixel, const i64*) {
        const u64 place = ~u64(pixel) & ((1ull << job.place_bits) - 1);
        keep(0, value.least << job.place_bits | place), keep(1, value.greatest << job.place_bits | place);
    }
};

// After Extremes, where the keys left no room for places.
struct Places : Extremes {
    static constexpr bool WRITES_NOTES = true;
    Ends sought;

    __device__ void enter(const Job& job, i64 slot) {
        sought = {job.rows()[2 * slot], job.rows()[2 * slot + 1]};
    }
    __device__ void add(const Job&, Ends value, i64 pixel, const i64*) {
        if (value.least == sought.least) keep(0, ~u64(pixel));
        if (value.greatest == sought.greatest) keep(1, ~u64(pixel));
    }
};

template <class Base> struct Searching : Base {
    u64 prefix;

    template <class T> __device__ static u64 read(const Job&, T value) { return value_key(value); }
    __device__ void enter(const Job& job, i64 slot) { prefix = job.notes<Search>()[slot].prefix; }
};

// A histogram of the next digit of the keys that may still be the median.
struct Digits : Searching<Counts> {
    __device__ i64 row(const Job& job, i64 slot, u64 key) const {
        const u64 digits = key >> job.shift;
        return digits >> job.digit_bits == prefix ? slot * job.bins + i64(digits & (job.bins - 1)) : -1;
    }
};

// After the last Digits: the key that follows the lower middle one, and the greatest, which shows a NaN.
struct Successors : Searching<Reduction<u64, 2, KEEP_GREATEST>> {
    __device__ void add(const Job&, u64 key, i64, const i64*) {
        if (key > prefix) keep(0, ~key);
        keep(1, key);
    }
};
