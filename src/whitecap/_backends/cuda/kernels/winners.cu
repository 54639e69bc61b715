// A thread searches the window of one output, through the L1 cache: a warp's loads are neighbours, and its
// reads of the table are one word. Only threads whose window leaves the array think about the boundary.
// _core/winning.py explains the fields.
#include "extremum.cuh"

enum class Goal : i64 { LEAST, GREATEST, EQUAL };

struct Spanned {
    i64 length, step, before, after;
    Boundary boundary;
};

template <class T, int RANK> struct WinnersJob {
    const T *x, *targets, *heights;
    const i64* table;
    i64 *sources, *members;
    i64 size, population;
    Goal goal;
    Spanned axes[RANK];
    double fill;
};

// `source_of(row)` is the flat index of the member in this row of the table, or -1 for the fill value.
template <class T, int RANK, class Source>
__device__ __forceinline__ void search(const WinnersJob<T, RANK>& job, i64 at, Source source_of) {
    constexpr int ROW = RANK + 2;
    const T fill = job.fill;
    const auto value_of = [&](const i64* row) {
        const i64 source = source_of(row);
        return source < 0 ? fill : job.x[source];
    };
    const int population = job.population;
    int leader = 0;
    if (job.goal == Goal::EQUAL) {
        const T target = job.targets[at];
#pragma unroll 4
        for (int turn = population - 1; turn >= 0; --turn) {
            const T value = value_of(job.table + i64(turn) * ROW);
            if (value == target || (value != value && target != target)) leader = turn;
        }
    } else {
        const T sign = job.goal == Goal::GREATEST ? 1 : -1;
        T record = neutral<true, T>();
#pragma unroll 4
        for (int turn = 0; turn < population; ++turn) {
            const i64* row = job.table + i64(turn) * ROW;
            const T score = sign * (value_of(row) + (job.heights ? job.heights[row[0]] : T(0)));
            if (record == record && !(score <= record)) record = score, leader = turn;
        }
    }
    const i64* row = job.table + i64(leader) * ROW;
    const i64 source = source_of(row);
    job.sources[at] = source < 0 ? job.size : source;
    if (job.members) job.members[at] = row[0];
}

template <class T, int RANK> __global__ void winners(const __grid_constant__ WinnersJob<T, RANK> job) {
    const i64 at = i64(blockIdx.x) * blockDim.x + threadIdx.x;
    if (at >= job.size) return;
    i64 index[RANK];
    bool is_inside = true;
#pragma unroll
    for (int number = 0; number < RANK; ++number) {
        const Spanned& axis = job.axes[number];
        index[number] = at / axis.step % axis.length;
        is_inside &= index[number] >= axis.before && index[number] + axis.after < axis.length;
    }
    if (is_inside) return search(job, at, [&](const i64* row) { return at + row[1]; });
    search(job, at, [&](const i64* row) {
        i64 source = at;
        bool is_fill = false;
#pragma unroll
        for (int number = 0; number < RANK; ++number) {
            const Spanned& axis = job.axes[number];
            const i64 place = Axis{axis.length, 0, 0, axis.boundary}.source(index[number] + row[number + 2]);
            is_fill |= place < 0, source += (place - index[number]) * axis.step;
        }
        return is_fill ? -1 : source;
    });
}
