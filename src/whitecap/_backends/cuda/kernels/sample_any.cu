// B-spline values of any order in any rank, one a thread, in double precision: one instance for small calls.
#include "spline.cuh"

template <int MOST_AXES> struct AnyJob {
    Sampling sampling;
    i64 rank, result_rank, order;
    i64 shape[MOST_AXES];
    Axis axes[MOST_AXES];
    const double* slopes; // a row for each axis
    Part parts[MOST_AXES];
};

__device__ inline void store_any(const Sampling& job, i64 at, double value) {
    const i64 bytes = job.result_bytes;
    if (job.result_kind == 'f') bytes == 4 ? store<float>(job, at, value) : store<double>(job, at, value);
    else if (bytes < 4)
        bytes == 1 ? store<unsigned char>(job, at, value) : store<unsigned short>(job, at, value);
    else bytes == 4 ? store<unsigned>(job, at, value) : store<u64>(job, at, value);
}

template <class Stored, int MOST_AXES, bool PART = false>
__global__ void __launch_bounds__(128) sample_any(const __grid_constant__ AnyJob<MOST_AXES> any) {
    const Sampling& job = any.sampling;
    const i64 at = i64(blockIdx.x) * blockDim.x + threadIdx.x, place = at / job.inner;
    const i64 plane = place / job.positions, position = place % job.positions;
    if (plane >= job.outer) return;
    const int rank = any.rank, order = any.order;
    double index[MOST_AXES];
    for (i64 axis = any.result_rank - 1, rest = position; axis >= 0; rest /= any.shape[axis--])
        index[axis] = (PART ? any.parts[axis].origin : 0) + rest % any.shape[axis];

    i64 offsets[MOST_AXES][MOST_TAPS];
    Unfused weights[MOST_AXES][MOST_TAPS];
    unsigned filled[MOST_AXES];
    int taps[MOST_AXES];
    for (int axis = 0; axis < rank; ++axis) {
        const auto slope = [&](int along) { return any.slopes[axis * any.result_rank + along]; };
        const double coordinate =
            job.points ? given(job, point_bits(job, axis, position))
                       : mapped(job, any.axes[axis], any.result_rank, slope, [&](int i) { return index[i]; });
        double start;
        if (!locate(job, any.axes[axis], order, coordinate, weights[axis], start))
            return store_any(job, at, job.cval);
        filled[axis] = place_taps<PART>(job, any.axes[axis], any.parts[axis], order, start, offsets[axis]);
        taps[axis] = 0;
    }

    const Stored* x = static_cast<const Stored*>(job.x) + plane * job.plane_size + at % job.inner;
    Unfused sum = 0;
    double level = 0;
    bool is_flat = rank == 1 && !job.exact && weights[0][0].value == weights[0][0].value;
    for (int moved = 0; moved >= 0;) {
        i64 offset = 0;
        unsigned is_filled = 0;
        for (int axis = 0; axis < rank; ++axis)
            offset += offsets[axis][taps[axis]], is_filled |= filled[axis] >> taps[axis] & 1;
        Unfused term = is_filled ? job.cval : double(x[offset]);
        is_flat &= taps[0] == 0 || term.value == level, level = term.value;
        for (int axis = 0; axis < rank; ++axis) term = term * weights[axis][taps[axis]];
        sum = sum + term;
        for (moved = rank - 1; moved >= 0 && ++taps[moved] > order; --moved) taps[moved] = 0;
    }
    store_any(job, at, is_flat ? level : sum.value);
}
