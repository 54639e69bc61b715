// Small footprints in any number of dimensions: a cross-section of ROWS members, repeated SPAN times along
// one axis. A thread owns GROUP outputs along that axis, which share most of a selection network.
// Neighbouring threads lie along the last axis, so loads coalesce and the L1 cache serves as the tile.
#include "footprint.cuh"
#include "selection_network.cuh"

template <class T> struct StencilJob {
    const T* x;
    T* out;
    i64 length, step, groups, threads; // the first three are of the axis that the windows slide along
    Footprint section;
};

template <class T, int ROWS, int SPAN, int RANK, int GROUP, int THREADS>
__global__ void __launch_bounds__(THREADS) rank_stencil(const __grid_constant__ StencilJob<T> job) {
    using Key = typename Keys<T>::Key;
    const u64 thread = u64(blockIdx.x) * THREADS + threadIdx.x;
    if (thread >= job.threads) return;
    const u64 row = thread / u64(job.step), outer = row / u64(job.groups);
    const i64 first = (row - outer * job.groups) * GROUP;
    const i64 index = (outer * job.length + first) * job.step + (thread - row * job.step);
    const int before = lesser<i64>(first, SPAN), after = lesser<i64>(job.length - first, SPAN + GROUP);

    u64 outside = 0;
    job.section.at_edges(index, [&](int axis, i64 coordinate) {
#pragma unroll 1
        for (int member = 0; member < ROWS; ++member)
            outside |= u64(job.section.leaves(axis, coordinate, member)) << member;
    });
    const T* rows[ROWS];
#pragma unroll
    for (int member = 0; member < ROWS; ++member) rows[member] = job.x + index + job.section.offset(member);

    Key results[GROUP];
    SelectionNetwork<Key, ROWS, SPAN>::template select<RANK, GROUP>(
        [&](int member, int place) {
            const int shift = place - SPAN / 2;
            const bool inside = (shift < 0 ? shift >= -before : shift < after) && !(outside >> member & 1);
            return Keys<T>::of(inside ? rows[member][shift * job.step] : T(0));
        },
        results);
#pragma unroll
    for (int place = 0; place < GROUP; ++place)
        if (place < after) job.out[index + place * job.step] = Keys<T>::value(results[place]);
}
