// The two gradients of a B-spline's values. A thread holds the window of one point in registers, and uses it
// for its share of the channels and planes; a warp touches neighbouring coefficients. `splat` adds to them
// with atomics. `sample_slopes` reads them, and writes each share's sums to a result of its own.
#include "spline.cuh"

// `sampling.x` has the coefficients, and `sampling.y` the gradient of the values. A map has AXES output axes,
// of which the leading ones may be padding.
template <class Real, int RANK, int AXES> struct GradientJob {
    Sampling sampling;
    Axis axes[RANK];
    Real* out;
    i64 lanes, groups; // a point's threads along the channels, and along the planes
    i64 shape[AXES];
    double slopes[RANK][AXES];
};

struct Share {
    i64 lane, position, group;

    template <class Job> __device__ explicit Share(const Job& job) {
        const i64 at = i64(blockIdx.x) * blockDim.x + threadIdx.x, place = at / job.lanes;
        lane = at % job.lanes, position = place % job.sampling.positions;
        group = place / job.sampling.positions;
    }
};

template <class Real, int ORDER> struct Taps {
    i64 offsets[ORDER + 1];
    Real weights[ORDER + 1], slopes[ORDER + 1];
    unsigned filled;
};

// Whether `bring_near` reverses the direction. cpu/sample_slopes.py has the twin.
__device__ inline bool is_mirrored(Mode mode, const Axis& axis, double place) {
    if ((mode != Mode::MIRROR && mode != Mode::REFLECT) || (place >= 0 && place <= axis.last)) return false;
    const double period = axis.period, phase = fabs(place) - period * floor(fabs(place) / period);
    if (place > 0) return phase >= axis.last + 1;
    return mode == Mode::MIRROR ? phase < axis.last : phase <= axis.last + 1;
}

// It returns false if the value is `cval`. The slopes are differences of the weights of the order below.
template <class Real, int ORDER>
__device__ __forceinline__ bool find_taps(const Sampling& job, const Axis& axis, double place,
                                          Taps<Real, ORDER>& taps) {
    const Real sign = is_mirrored(job.mode, axis, place) ? -1 : 1;
    if (!(place >= 0 && place <= axis.last) && !bring_near(job, axis, place)) return false;
    using Weight = typename WeightOf<Real>::type;
    Weight weights[MOST_TAPS], below[MOST_TAPS];
    const double start = first_tap(weights, ORDER, place), beyond = place - (start + ORDER / 2);
    taps.filled = place_taps<false>(job, axis, Part{}, ORDER, start, taps.offsets);
    if constexpr (ORDER > 0) weigh(below, ORDER - 1, Weight(beyond + (ORDER % 2 ? -0.5 : 0.5)));
#pragma unroll
    for (int tap = 0; tap <= ORDER; ++tap) {
        taps.weights[tap] = plain(weights[tap]);
        taps.slopes[tap] = sign * ((tap ? plain(below[tap - 1]) : 0) - (tap < ORDER ? plain(below[tap]) : 0));
    }
    return true;
}

// Only the last axes are unrolled: up to 64 taps.
template <int ORDER, int AXES_LEFT> constexpr int UNROLLED = AXES_LEFT <= (ORDER < 4 ? 3 : 2) ? ORDER + 1 : 1;

template <int AXES_LEFT, class Real, int ORDER>
__device__ __forceinline__ void add_window(Real* x, const Taps<Real, ORDER>* taps, Real value) {
    if constexpr (AXES_LEFT == 0) {
        atomicAdd(x, value);
    } else {
#pragma unroll(UNROLLED<ORDER, AXES_LEFT>)
        for (int tap = 0; tap <= ORDER; ++tap)
            if (!(taps->filled >> tap & 1))
                add_window<AXES_LEFT - 1>(x + taps->offsets[tap], taps + 1, value * taps->weights[tap]);
    }
}

// It returns the value, and sets its slope along each of the axes that are left.
template <int AXES_LEFT, class Real, int ORDER>
__device__ __forceinline__ Real sum_window(const Real* x, const Taps<Real, ORDER>* taps, bool is_filled,
                                           Real cval, Real* slopes) {
    if constexpr (AXES_LEFT == 0) {
        return is_filled ? cval : *x;
    } else {
        Real sum = 0, later[AXES_LEFT];
#pragma unroll
        for (int axis = 0; axis < AXES_LEFT; ++axis) slopes[axis] = 0;
#pragma unroll(UNROLLED<ORDER, AXES_LEFT>)
        for (int tap = 0; tap <= ORDER; ++tap) {
            const Real value = sum_window<AXES_LEFT - 1>(x + taps->offsets[tap], taps + 1,
                                                         is_filled | (taps->filled >> tap & 1), cval, later);
            sum += taps->weights[tap] * value, slopes[0] += taps->slopes[tap] * value;
#pragma unroll
            for (int axis = 1; axis < AXES_LEFT; ++axis) slopes[axis] += taps->weights[tap] * later[axis - 1];
        }
        return sum;
    }
}

template <class Real, int ORDER, int RANK, int AXES>
__global__ void splat(const __grid_constant__ GradientJob<Real, RANK, AXES> whole) {
    const Sampling& job = whole.sampling;
    const auto [lane, position, group] = Share(whole);
    if (group >= whole.groups) return;
    double index[AXES];
    i64 rest = position;
#pragma unroll
    for (int axis = AXES - 1; axis > 0; --axis)
        index[axis] = rest % whole.shape[axis], rest /= whole.shape[axis];
    index[0] = rest;

    Taps<Real, ORDER> taps[RANK];
#pragma unroll
    for (int axis = 0; axis < RANK; ++axis) {
        const auto slope = [&](int along) { return whole.slopes[axis][along]; };
        const double coordinate =
            job.points ? given(job, point_bits(job, axis, position))
                       : mapped(job, whole.axes[axis], AXES, slope, [&](int along) { return index[along]; });
        if (!find_taps(job, whole.axes[axis], coordinate, taps[axis])) return;
    }
    const Real* y = static_cast<const Real*>(job.y) + position * job.inner + lane; // each channel has a lane
#pragma unroll 1
    for (i64 plane = group; plane < job.outer; plane += whole.groups)
        add_window<RANK>(whole.out + plane * job.plane_size + lane, taps,
                         y[plane * job.positions * job.inner]);
}

template <class Real, int ORDER, int RANK, int AXES>
__global__ void sample_slopes(const __grid_constant__ GradientJob<Real, RANK, AXES> whole) {
    const Sampling& job = whole.sampling;
    const auto [lane, position, group] = Share(whole);
    if (group >= whole.groups) return;
    Taps<Real, ORDER> taps[RANK];
    Real totals[RANK] = {}, slopes[RANK];
    bool is_near = true;
#pragma unroll
    for (int axis = 0; axis < RANK; ++axis)
        is_near &= find_taps(job, whole.axes[axis], given(job, point_bits(job, axis, position)), taps[axis]);
#pragma unroll 1
    for (i64 plane = group; is_near && plane < job.outer; plane += whole.groups) {
        const Real* x = static_cast<const Real*>(job.x) + plane * job.plane_size;
        const Real* y = static_cast<const Real*>(job.y) + (plane * job.positions + position) * job.inner;
#pragma unroll 1
        for (i64 channel = lane; channel < job.inner; channel += whole.lanes) {
            sum_window<RANK>(x + channel, taps, false, Real(job.cval), slopes);
#pragma unroll
            for (int axis = 0; axis < RANK; ++axis) totals[axis] += y[channel] * slopes[axis];
        }
    }
    Real* out = whole.out + (group * whole.lanes + lane) * RANK * job.positions + position;
#pragma unroll
    for (int axis = 0; axis < RANK; ++axis) out[axis * job.positions] = totals[axis];
}
