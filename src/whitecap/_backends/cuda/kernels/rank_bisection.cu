// Footprints of any size and shape. A thread owns one output, and halves the range of keys that holds it with
// each pass over the footprint. The range's ends snap to samples, so passes number about the logarithm of the
// footprint's size, and never more than a key's bits. Nothing is stored, so no size is too large.
#include "footprint.cuh"

template <class T> struct BisectionJob {
    const T* x;
    T* out;
    i64 outputs, rank;
    Footprint footprint;
};

template <class T, class Count, class Load>
__device__ T bisected(Count members, Count rank, const Load& load) {
    using Key = typename Keys<T>::Key;
    Key low = Keys<T>::GREATEST, high = 0;
#pragma unroll 4
    for (Count member = 0; member < members; ++member) {
        const Key key = load(member);
        low = lesser(low, key), high = greater(high, key);
    }
    while (low < high) {
        const Key pivot = low + (high - low) / 2;
        Key below = low, above = high;
        Count up_to_pivot = 0;
#pragma unroll 4
        for (Count member = 0; member < members; ++member) {
            const Key key = load(member);
            if (key <= pivot) ++up_to_pivot, below = greater(below, key);
            else above = lesser(above, key);
        }
        if (rank < up_to_pivot) high = below;
        else low = above;
    }
    return Keys<T>::value(low);
}

template <class T> __global__ void rank_bisection(const __grid_constant__ BisectionJob<T> job) {
    const Footprint& footprint = job.footprint;
    const i64 index = i64(blockIdx.x) * blockDim.x + threadIdx.x;
    if (index >= job.outputs) return;
    int edges = 0, axes[MOST_AXES];
    i64 coordinates[MOST_AXES];
    footprint.at_edges(index, [&](int axis, i64 at) { axes[edges] = axis, coordinates[edges++] = at; });
    const T* const centre = job.x + index;
    if (edges == 0 && footprint.members >> 31 == 0) {
        const auto load = [&](int member) { return Keys<T>::of(centre[footprint.offset(member)]); };
        job.out[index] = bisected<T, int>(footprint.members, job.rank, load);
        return;
    }
    job.out[index] = bisected<T, i64>(footprint.members, job.rank, [&](i64 member) {
        bool outside = false;
#pragma unroll 1
        for (int edge = 0; edge < edges; ++edge)
            outside |= footprint.leaves(axes[edge], coordinates[edge], member);
        return Keys<T>::of(outside ? T(0) : centre[footprint.offset(member)]);
    });
}
