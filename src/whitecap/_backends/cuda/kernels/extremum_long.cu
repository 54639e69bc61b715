// A window of any length above 2 * GROUP along one axis. A thread has GROUP consecutive outputs, whose
// windows are a suffix of its own group of samples, a prefix of a group `far` ahead, and the middle that they
// share. A first launch leaves the extreme of each group in a COARSE array, so the middle is a window GROUP
// times shorter. Samples pass through shared memory, so that accesses coalesce even along the last axis.
#include "extremum.cuh"

template <class T> struct LongJob {
    const T *x, *coarse;
    T* out;
    Axis axis;
    i64 inner, abreast, across, tiles, groups, far, middle;
    Sample<T> fill;
};

template <class T, bool GREATEST, bool COARSE, int GROUP, int THREADS>
__global__ void __launch_bounds__(THREADS) long_window(const LongJob<T> job) {
    const Axis& axis = job.axis;
    const int abreast = job.abreast, teams = THREADS / abreast, team = threadIdx.x / abreast,
              lane = threadIdx.x % abreast;
    const unsigned strip = blockIdx.x % unsigned(job.across), tile = blockIdx.x / unsigned(job.across);
    const i64 outer = tile / unsigned(job.tiles), first_group = i64(tile % unsigned(job.tiles)) * teams;
    const i64 column = i64(strip) * abreast + lane, line = outer * axis.length * job.inner + column;
    const i64 first = first_group * GROUP + team, stride = teams * job.inner, group = first_group + team;
    const bool busy = team < teams && column < job.inner;

    constexpr int SIDE = (GROUP + 1) * THREADS; // a spare place after each group keeps the banks apart
    Cell<T>* const cells = reinterpret_cast<Cell<T>*>(shared_memory()) + lane;
    const auto moved_by_me = [&](int i) {
        const unsigned place = team + teams * i;
        return cells + (place + place / GROUP) * abreast;
    };
#pragma unroll
    for (int side = 0; side < 2; ++side) {
        const i64 start = first - axis.centre + side * job.far;
        if (busy && start >= 0 && start + (GROUP - 1) * teams < axis.length) {
            const T* from = job.x + line + start * job.inner;
#pragma unroll
            for (int i = 0; i < GROUP; ++i, from += stride) fetch(moved_by_me(i) + side * SIDE, from);
        } else if (busy) {
#pragma unroll 1
            for (int i = 0; i < GROUP; ++i) {
                const i64 source = axis.source(start + i * teams);
                if (source < 0) moved_by_me(i)[side * SIDE] = job.fill.value;
                else fetch(moved_by_me(i) + side * SIDE, job.x + line + source * job.inner);
            }
        }
    }
    const i64 in_coarse = (outer * job.groups + group) * job.inner + column;
    Cell<T> running = neutral<GREATEST, Cell<T>>();
    if (!COARSE && busy && group * GROUP < axis.length)
        for (int i = 1; i <= job.middle; ++i)
            running = extreme<GREATEST, Cell<T>>(running, job.coarse[in_coarse + i * job.inner]);
    await_copies();
    __syncthreads();

    Cell<T>* const own = cells + team * (GROUP + 1) * abreast;
    Cell<T> suffixes[GROUP];
    if (busy) {
#pragma unroll
        for (int i = GROUP - 1; i >= 0; --i)
            suffixes[i] = running = extreme<GREATEST>(running, own[i * abreast]);
        running = neutral<GREATEST, Cell<T>>();
#pragma unroll
        for (int i = 0; i < GROUP; ++i) {
            running = extreme<GREATEST>(running, own[SIDE + i * abreast]);
            if constexpr (!COARSE) own[i * abreast] = extreme<GREATEST>(suffixes[i], running);
        }
        if (COARSE && group < job.groups) job.out[in_coarse] = extreme<GREATEST>(suffixes[0], running);
    }
    if constexpr (!COARSE) {
        __syncthreads();
        T* to = job.out + line + first * job.inner;
        const int left = busy ? lesser(axis.length - first, i64(GROUP * THREADS)) : 0;
#pragma unroll
        for (int i = 0; i < GROUP; ++i, to += stride)
            if (i * teams < left) *to = *moved_by_me(i);
    }
}
