// Chooses among equally near features, given the distances. Steps commute, so a raster scan equals one sweep
// along each step's direction, and the lines of a sweep are independent. A key holds a distance above a
// feature's index counted from the end, so the least key is the last of the nearest features.
#include "faces.cuh"
#include "forest.cuh"

constexpr i64 UNREACHED = ~0ull >> 1;

struct Step {
    i64 offset;
    u64 lower, higher; // the axes along which it leads down, and up
};

struct Job {
    const int* distances;
    int* indices;
    i64* keys;
    i64* parents;       // null if the last feature is wanted
    const i64* extents; // and after them the steps: those that lead backward in C order, then their opposites
    i64 rank, size, steps, index_bits, step;

    __device__ Step step_at(int i) const { return reinterpret_cast<const Step*>(extents + rank)[i]; }
};

enum Stage { START, SWEEP, POINT, FINISH };

// The thread of a line's first pixel walks it against the step.
__device__ inline void sweep(const Job& job, i64 pixel) {
    constexpr int BATCH = 16;
    const Step step = job.step_at(job.step);
    if (!faces_at(pixel, job.extents, 0, job.rank).block(step.lower, step.higher)) return;
    i64 count = job.size, rest = pixel;
    for (int axis = 0; axis < job.rank; rest /= job.extents[axis++]) {
        const i64 place = rest % job.extents[axis];
        if (step.lower >> axis & 1) count = lesser(count, job.extents[axis] - place);
        if (step.higher >> axis & 1) count = lesser(count, place + 1);
    }
    i64 carried = UNREACHED;
    for (i64* key = job.keys + pixel; count > 0; count -= BATCH, key -= BATCH * step.offset) {
        i64 held[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; ++i) held[i] = i < count ? key[-i * step.offset] : 0;
#pragma unroll
        for (int i = 0; i < BATCH; ++i) {
            if (carried != UNREACHED) carried += 1ll << job.index_bits;
            if (carried < held[i] && i < count) key[-i * step.offset] = carried;
            carried = lesser(carried, held[i]);
        }
    }
}

// The neighbour from which two scans would bring the feature. The keys are those after the forward scan.
__device__ inline i64 parent_of(const Job& job, i64 pixel) {
    const int nearer = job.distances[pixel] - 1;
    if (nearer < 0) return -1;
    const Faces faces = faces_at(pixel, job.extents, 0, job.rank);
    i64 fallback = -1;
    for (int i = 0; i < 2 * job.steps; ++i) {
        const Step step = job.step_at(i);
        const i64 other = pixel + step.offset;
        if (faces.block(step.lower, step.higher) || job.distances[other] != nearer) continue;
        if (i >= job.steps || job.keys[other] >> job.index_bits == nearer) return other;
        fallback = other;
    }
    return fallback; // the sweeps can miss a path that zigzags along a face
}

template <Stage STAGE> __global__ void chamfer_ties(const Job job) {
    const i64 pixel = i64(blockIdx.x) * blockDim.x + threadIdx.x, last = job.size - 1;
    if (pixel > last) return;
    if (STAGE == START) job.keys[pixel] = job.distances[pixel] ? UNREACHED : last - pixel;
    if (STAGE == SWEEP) sweep(job, pixel);
    if (STAGE == POINT) job.parents[pixel] = parent_of(job, pixel);
    if (STAGE == FINISH) {
        i64 source = pixel;
        if (job.parents) source = settle(job.parents, pixel);
        else if (job.keys[pixel] != UNREACHED)
            source = last - (job.keys[pixel] & ((1ll << job.index_bits) - 1));
        write_coordinates(job.indices + pixel, job.size, source, job.extents, job.rank);
    }
}
