// Selection in two passes. A warp owns one share of the items. The first pass leaves a bit for each item and
// a tally for each share. In the second, the warp adds up the tallies before its own, which saves a launch
// for the scan, and each lane then lists the marks of one word.
#include "numbers.cuh"
#include "warp_marks.cuh"

constexpr int MOST_COLUMNS = 32;

struct Marks {
    unsigned* words;
    i64* tallies;
    i64 share_words; // a multiple of 8
    i64 shares;
};

__device__ inline i64 own_share() { return (i64(blockIdx.x) * blockDim.x + threadIdx.x) / 32; }

template <class T> __device__ T warp_sum(T value) {
#pragma unroll
    for (int apart = 16; apart; apart /= 2) value += __shfl_xor_sync(~0u, value, apart);
    return value;
}

constexpr int BATCH_WORDS = 8;

// `judge(first, found)` sets `found[i]` for the index `first + 32 * i + lane`. The whole warp calls it, past
// the last item too. A batch's loads can go out together, where a vote would wait for each.
template <class Judge> __device__ void mark_in_batches(const Marks& marks, const Judge& judge) {
    const i64 share = own_share();
    if (share >= marks.shares) return;
    const int lane = threadIdx.x % 32;
    i64 tally = 0;
    for (i64 word = share * marks.share_words; word < (share + 1) * marks.share_words; word += BATCH_WORDS) {
        bool found[BATCH_WORDS];
        judge(word * 32, found);
        unsigned own = 0;
#pragma unroll
        for (int i = 0; i < BATCH_WORDS; ++i) {
            const unsigned votes = __ballot_sync(~0u, found[i]);
            if (lane == i) own = votes;
        }
        if (lane < BATCH_WORDS) marks.words[word + lane] = own;
        tally += __popc(own);
    }
    tally = warp_sum(tally);
    if (lane == 0) marks.tallies[share] = tally;
}

// Calls `visit(real, index, row)` for each marked index and its row in the result. The whole warp calls it
// together; `real` is false for lanes that have no mark left.
template <class Visit> __device__ void for_each_mark(const Marks& marks, const Visit& visit) {
    const i64 share = own_share();
    if (share >= marks.shares || marks.tallies[share] == 0) return;
    const int lane = threadIdx.x % 32;
    i64 earlier = 0;
#pragma unroll 8
    for (int other = lane; other < share; other += 32) earlier += marks.tallies[other];
    earlier = warp_sum(earlier);
    const i64 end = (share + 1) * marks.share_words;
    for (i64 first = end - marks.share_words; first < end; first += 32) {
        // Lanes take consecutive marks, so that the rows are written coalesced.
        const WarpMarks found(first + lane < end ? marks.words[first + lane] : 0);
        for (int done = 0; done < found.total; done += 32) {
            const int wanted = lesser(done + lane, found.total - 1);
            const WarpMarks::Place place = found.of_rank(wanted);
            visit(done + lane < found.total, (first + place.lane) * 32 + place.bit, earlier + wanted);
        }
        earlier += found.total;
    }
}

// The first index after `start` whose sample differs from it, or `length`. The whole warp calls this; it
// takes the long plateaus one by one, all lanes reading together.
template <class T> __device__ __noinline__ i64 plateau_end(const T* x, i64 length, i64 start, bool wanted) {
    constexpr int ALONE = 8, BATCH = 8;
    const int lane = threadIdx.x % 32;
    i64 end = start + 1;
    const T level = wanted ? x[start] : T(0);
    while (wanted && end <= start + ALONE && end < length && x[end] == level) ++end;
    for (unsigned open = __ballot_sync(~0u, end > start + ALONE); open; open &= open - 1) {
        const int owner = __ffs(open) - 1;
        const T theirs = __shfl_sync(~0u, level, owner);
        i64 found = -1;
        for (i64 from = __shfl_sync(~0u, end, owner); found < 0; from += 32 * BATCH) {
            bool differs[BATCH];
#pragma unroll
            for (int i = 0; i < BATCH; ++i) {
                const i64 index = from + 32 * i + lane;
                differs[i] = (x[lesser(index, length - 1)] != theirs) | (index >= length);
            }
#pragma unroll
            for (int i = BATCH - 1; i >= 0; --i)
                if (const unsigned votes = __ballot_sync(~0u, differs[i]))
                    found = from + 32 * i + __ffs(votes) - 1;
        }
        if (lane == owner) end = found;
    }
    return end;
}

template <class T> struct IntervalJob {
    Marks marks;
    const T* x;
    i64 length;
    double low, high;
};

// Marks the first sample of each peak. Batches away from the ends need no bounds, and few have a plateau.
template <class T> __global__ void mark_peaks(const __grid_constant__ IntervalJob<T> job) {
    mark_in_batches(job.marks, [&](i64 first, bool (&found)[BATCH_WORDS]) {
        const i64 own = first + threadIdx.x % 32, last = job.length - 1;
        T before[BATCH_WORDS], here[BATCH_WORDS], after[BATCH_WORDS];
        const auto load = [&](auto sample) {
#pragma unroll
            for (int i = 0; i < BATCH_WORDS; ++i)
                before[i] = sample(32 * i - 1), here[i] = sample(32 * i), after[i] = sample(32 * i + 1);
        };
        if (first > 0 && first + 32 * BATCH_WORDS <= last)
            load([&](int ahead) { return (job.x + own)[ahead]; });
        else load([&](int ahead) { return job.x[lesser(greater<i64>(own + ahead, 0), last)]; });
        unsigned plateaus = 0; // the last sample counts as one, which never comes down
#pragma unroll
        for (int i = 0; i < BATCH_WORDS; ++i) {
            const bool rises = (before[i] < here[i]) & (job.low <= here[i]) & (here[i] <= job.high);
            found[i] = rises & (after[i] < here[i]);
            plateaus |= unsigned(rises & (after[i] == here[i])) << i;
        }
        if (!__any_sync(~0u, plateaus != 0)) return;
#pragma unroll
        for (int i = 0; i < BATCH_WORDS; ++i) {
            const bool is_flat = plateaus >> i & 1;
            if (!__any_sync(~0u, is_flat)) continue;
            const i64 end = plateau_end(job.x, job.length, own + 32 * i, is_flat);
            found[i] |= is_flat && end < job.length && job.x[end] < job.x[own + 32 * i];
        }
    });
}

template <class T> __global__ void mark_within(const __grid_constant__ IntervalJob<T> job) {
    mark_in_batches(job.marks, [&](i64 first, bool (&found)[BATCH_WORDS]) {
#pragma unroll
        for (int i = 0; i < BATCH_WORDS; ++i) {
            const i64 index = first + 32 * i + threadIdx.x % 32;
            const T value = job.x[lesser(index, job.length - 1)];
            found[i] = (index < job.length) & (job.low <= value) & (value <= job.high);
        }
    });
}

template <class T> struct ExtremaJob {
    Marks marks;
    const T* x;
    i64 items, length, step, order, wraps; // `order` is at most `length`
};

__device__ __noinline__ inline i64 within_step(u64 place, u64 step) { return place % step; }

// A batch meets one pair of neighbours after another, until none of it is left. `place` is an index within
// the plane of lines that interleave, which tells how far it is from their ends.
template <class T, bool MAXIMA, bool OR_EQUAL>
__global__ void __launch_bounds__(512) mark_extrema(const __grid_constant__ ExtremaJob<T> job) {
    const i64 plane = job.length * job.step, reach = job.order * job.step;
    const auto sift = [&](bool (&found)[BATCH_WORDS], auto sample) {
        T own[BATCH_WORDS];
#pragma unroll
        for (int i = 0; i < BATCH_WORDS; ++i) own[i] = sample(i, 0);
        const auto beats = [](T here, T there) {
            return MAXIMA ? (OR_EQUAL ? here >= there : here > there)
                          : (OR_EQUAL ? here <= there : here < there);
        };
        bool any_left = true;
#pragma unroll 1
        for (i64 apart = job.step; apart <= reach && any_left; apart += job.step) {
            T before[BATCH_WORDS], after[BATCH_WORDS];
#pragma unroll
            for (int i = 0; i < BATCH_WORDS; ++i) before[i] = sample(i, -apart), after[i] = sample(i, apart);
            any_left = false;
#pragma unroll
            for (int i = 0; i < BATCH_WORDS; ++i)
                any_left |= found[i] &= beats(own[i], before[i]) & beats(own[i], after[i]);
        }
    };
    const auto place_of = [&](u64 index) -> i64 {
        return index < u64(plane) ? index
               : job.items >> 32  ? index % u64(plane)
                                  : unsigned(index) % unsigned(plane);
    };
    mark_in_batches(job.marks, [&](i64 first, bool (&found)[BATCH_WORDS]) {
        const i64 own = first + threadIdx.x % 32, place = first < job.items ? place_of(first) : -1;
        if (place >= reach && place + 32 * BATCH_WORDS + reach <= plane) {
#pragma unroll
            for (int i = 0; i < BATCH_WORDS; ++i) found[i] = true;
            return sift(found, [&](int i, i64 apart) { return (job.x + own + apart)[32 * i]; });
        }
        i64 places[BATCH_WORDS];
#pragma unroll
        for (int i = 0; i < BATCH_WORDS; ++i) {
            found[i] = own + 32 * i < job.items;
            places[i] = place_of(lesser(own + 32 * i, job.items - 1));
        }
        sift(found, [&](int i, i64 apart) {
            if (u64(places[i] + apart) >= u64(plane)) {
                if (job.wraps) apart += apart < 0 ? plane : -plane;
                else
                    apart = within_step(places[i], job.step) + (apart < 0 ? 0 : plane - job.step) - places[i];
            }
            return job.x[lesser(own + 32 * i, job.items - 1) + apart];
        });
    });
}

template <class T> struct PeakListJob {
    Marks marks;
    const T* x;
    i64 length;
    i64* middles;
    double* heights;
    i64 *firsts, *lasts; // this pair and the next may be null
    double *left_drops, *right_drops;
};

template <class T> __global__ void list_peaks(const __grid_constant__ PeakListJob<T> job) {
    for_each_mark(job.marks, [&](bool real, i64 first, i64 row) {
        const T height = job.x[first];
        const bool flat = job.x[first + 1] == height && real;
        const i64 last = __any_sync(~0u, flat) ? plateau_end(job.x, job.length, first, flat) - 1 : first;
        if (!real) return;
        const i64 middle = (first + last) / 2;
        job.middles[row] = middle, job.heights[row] = height;
        if (job.left_drops) {
            job.left_drops[row] = double(height) - job.x[middle - 1];
            job.right_drops[row] = double(height) - job.x[middle + 1];
        }
        if (job.firsts) job.firsts[row] = first, job.lasts[row] = last;
    });
}

struct ColumnsJob {
    Marks marks;
    i64 count;
    struct {
        i64* to;
        i64 source; // an address, or the size of an axis
    } columns[MOST_COLUMNS];
};

// Copies the marked rows of each column, or else writes the marks' coordinates along each axis.
template <bool COORDINATES> __global__ void gather_marked(const __grid_constant__ ColumnsJob job) {
    for_each_mark(job.marks, [&](bool real, u64 index, i64 row) {
        if (!real) return;
        if constexpr (COORDINATES) {
            for (int column = job.count - 1; column >= 0; --column) {
                const u64 size = job.columns[column].source, rest = column ? index / size : 0;
                job.columns[column].to[row] = index - rest * size;
                index = rest;
            }
        } else {
            constexpr int BATCH = 8; // a store would otherwise hold up the next load
            for (int first = 0; first < job.count; first += BATCH) {
                i64 items[BATCH] = {};
#pragma unroll
                for (int i = 0; i < BATCH; ++i)
                    if (first + i < job.count)
                        items[i] = reinterpret_cast<const i64*>(job.columns[first + i].source)[index];
#pragma unroll
                for (int i = 0; i < BATCH; ++i)
                    if (first + i < job.count) job.columns[first + i].to[row] = items[i];
            }
        }
    });
}
