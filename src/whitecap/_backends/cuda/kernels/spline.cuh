// One output of a B-spline: where it lies, which coefficients it takes, their weights, and how it is stored.
// _core/splines.py explains the fields.
#pragma once
#include "numbers.cuh"

constexpr int MOST_TAPS = 6;
constexpr double FARTHEST = 0x1p52; // beyond it, a coordinate has no fraction

enum class Mode : i64 { CONSTANT, GRID_CONSTANT, NEAREST, MIRROR, REFLECT, WRAP, GRID_WRAP };

struct Axis {
    i64 length, stride, period, turn;
    double last, start, lead, limit;
};

// Where a call lies within a larger one, along an axis. Only kernels with PART read it, so others lose
// nothing.
struct Part {
    i64 origin;       // the index of the first output
    i64 first;        // the input holds the samples from here on, and `x` is where sample 0 would be
    double low, high; // those that it holds before it wraps around
};

template <bool PART> __device__ __forceinline__ Part placed(const Part& part, const Axis& axis) {
    if constexpr (PART) return part;
    else return {0, 0, 0, axis.last};
}

struct Sampling {
    const void* x;
    const void* points;
    void* y;
    i64 point_bytes, positions, outer, inner, plane_size;
    Mode mode;
    i64 exact, sums_far_taps, result_bytes, result_kind;
    u64 most_negative, most_positive;
    double half, cval, margin;
};

// A double whose products are never fused into sums.
struct Unfused {
    double value;
    Unfused() = default;
    __device__ Unfused(double value) : value(value) {}
};
__device__ inline Unfused operator+(Unfused a, Unfused b) { return __dadd_rn(a.value, b.value); }
__device__ inline Unfused operator-(Unfused a, Unfused b) { return __dadd_rn(a.value, -b.value); }
__device__ inline Unfused operator*(Unfused a, Unfused b) { return __dmul_rn(a.value, b.value); }

// One correction makes the product with the reciprocal the rounded quotient, for far less than a division.
__device__ inline Unfused over(Unfused a, int divisor) {
    const double reciprocal = 1.0 / divisor, rough = a.value * reciprocal;
    return fma(fma(-rough, double(divisor), a.value), reciprocal, rough);
}
__device__ inline float over(float a, int divisor) { return a * (1.0f / divisor); }

// Weights in double precision are SciPy's to the bit.
template <class Real> struct WeightOf {
    using type = Real;
};
template <> struct WeightOf<double> {
    using type = Unfused;
};
__device__ inline float plain(float weight) { return weight; }
__device__ inline double plain(Unfused weight) { return weight.value; }

// The weights for a coordinate that lies x beyond its knot. A flank is a polynomial in the distance d of its
// tap; that cancels too much for a float, which takes it in u, the distance from the flank's outer end.
template <class W> __device__ __forceinline__ void weigh(W* weights, int order, W x) {
    const W near = x, far = W(1) - x, rim = W(0.5) - x;
    if (order == 1) {
        weights[0] = far;
    } else if (order == 2) {
        weights[0] = W(0.5) * rim * rim, weights[1] = W(0.75) - x * x;
    } else if (order == 3) {
        const auto crest = [](W d) { return over(d * d * (d - W(2)) * W(3) + W(4), 6); };
        weights[0] = over(far * far * far, 6), weights[1] = crest(near), weights[2] = crest(far);
    } else if (order == 4) {
        const auto flank = [](W d, W u) {
            if constexpr (same_type<W, float>) return over(u * (u * (u * (4 - 4 * u) + 6) + 4) + 1, 24);
            return d * (d * (over(d * (W(5) - d), 6) - W(1.25)) + W(5.0 / 24)) + W(55.0 / 96);
        };
        weights[0] = over(rim * rim * (rim * rim), 24), weights[1] = flank(W(1) + x, rim),
        weights[3] = flank(far, W(0.5) + x);
        weights[2] = x * x * (x * x * W(0.25) - W(0.625)) + W(115.0 / 192);
    } else if (order == 5) {
        const auto crest = [](W d) { return d * d * (d * d * (W(0.25) - over(d, 12)) - W(0.5)) + W(0.55); };
        const auto flank = [](W d, W u) {
            if constexpr (same_type<W, float>)
                return over(u * (u * (u * (u * (1 - u) + 2) + 2) + 1) + 0.2f, 24);
            return d * (d * (d * (d * (over(d, 24) - W(0.375)) + W(1.25)) - W(1.75)) + W(0.625)) + W(0.425);
        };
        weights[0] = over(far * (far * far) * (far * far), 120);
        weights[1] = flank(near + W(1), far), weights[2] = crest(near);
        weights[3] = crest(far), weights[4] = flank(far + W(1), near);
    }
    W rest = W(1);
#pragma unroll
    for (int tap = 0; tap < MOST_TAPS - 1; ++tap)
        if (tap < order) rest = rest - weights[tap];
    weights[order] = rest;
}

// Sets the weights, and returns the index of the first tap.
template <class W> __device__ __forceinline__ double first_tap(W* weights, int order, double coordinate) {
    const double knot = floor(order % 2 ? coordinate : coordinate + 0.5);
    weigh(weights, order, W(coordinate - knot));
    return knot - order / 2;
}

template <class Slope, class Index>
__device__ __forceinline__ double mapped(const Sampling& job, const Axis& axis, int rank, Slope slope,
                                         Index index) {
    Unfused sum = axis.start;
#pragma unroll
    for (int along = 0; along < rank; ++along) sum = sum + Unfused(index(along) + axis.lead) * slope(along);
    return (sum.value > axis.limit ? axis.limit : sum.value) + job.margin;
}

// A point's coordinate is read as bits, so that nothing waits for the load before `given` needs it.
__device__ inline u64 point_bits(const Sampling& job, int axis, i64 position) {
    const i64 at = axis * job.positions + position;
    return job.point_bytes == 4 ? static_cast<const unsigned*>(job.points)[at]
                                : static_cast<const u64*>(job.points)[at];
}

__device__ inline double given(const Sampling& job, u64 bits) {
    return (job.point_bytes == 4 ? __uint_as_float(bits) : __longlong_as_double(bits)) + job.margin;
}

// Brings a coordinate outside the samples near them, or says that the output is `cval`.
__device__ inline bool bring_near(const Sampling& job, const Axis& axis, double& coordinate) {
    const double distance = fabs(coordinate), length = axis.last + 1;
    const Mode mode = job.mode;
    if (mode == Mode::CONSTANT) return false;
    if (mode == Mode::NEAREST || mode == Mode::GRID_CONSTANT) {
        if (distance > FARTHEST) coordinate = copysign(FARTHEST, coordinate);
        const bool is_far = coordinate < -MOST_TAPS || coordinate > length + MOST_TAPS;
        return mode == Mode::NEAREST || job.sums_far_taps || !is_far;
    }
    if (!(distance <= FARTHEST)) return false;
    const double period = mode == Mode::WRAP ? axis.last : double(axis.period);
    double phase = distance < period ? distance : distance - period * floor(distance / period);
    if (axis.length == 1) phase = 0;
    else if (mode == Mode::MIRROR)
        phase = phase >= (coordinate < 0 ? axis.last : length) ? period - phase : phase;
    else if (mode != Mode::REFLECT) phase = coordinate < 0 ? period - phase : phase;
    else if (coordinate < 0) phase = phase > length ? period - phase : phase - 1;
    else phase = phase >= length ? period - phase - 1 : phase;
    coordinate = phase;
    return true;
}

// `first_tap` for any coordinate. It returns false if the output is `cval`.
template <class W>
__device__ __forceinline__ bool locate(const Sampling& job, const Axis& axis, int order, double coordinate,
                                       W* weights, double& start) {
    const bool is_near = (coordinate >= 0 && coordinate <= axis.last) || bring_near(job, axis, coordinate);
    start = first_tap(weights, order, coordinate);
    return is_near;
}

// The offsets of taps that may need the boundary. It returns bits for those that are `cval`.
template <bool PART>
__device__ __forceinline__ unsigned place_taps(const Sampling& job, const Axis& axis, const Part& part,
                                               int order, double start, i64* offsets) {
    unsigned filled = 0;
    const i64 first = i64(fmax(start, -2.0 * MOST_TAPS)); // a NaN lands before the samples
#pragma unroll
    for (int tap = 0; tap <= order; ++tap) {
        i64 index = first + tap;
        if (job.mode == Mode::NEAREST || job.mode == Mode::GRID_CONSTANT) {
            filled |= unsigned(job.mode == Mode::GRID_CONSTANT && u64(index) >= u64(axis.length)) << tap;
            index = greater<i64>(0, lesser(index, axis.length - 1));
        } else {
#pragma unroll 1
            while (u64(index) >= u64(axis.period)) index += index < 0 ? axis.period : -axis.period;
            if (index >= axis.length) index = axis.turn - index;
        }
        if (PART && index < part.first) index += axis.length;
        offsets[tap] = index * axis.stride;
    }
    return filled;
}

// `Result` is a float, or the unsigned integer of the result's size.
template <class Result, class Real> __device__ void store(const Sampling& job, i64 at, Real value) {
    Result& result = static_cast<Result*>(job.y)[at];
    if constexpr (same_type<Result, float> || same_type<Result, double>) {
        result = value;
    } else {
        using Whole = decltype(Result() + 0u);
        constexpr double BEYOND = sizeof(Whole) == 8 ? 0x1p64 : 0x1p32;
        const double size = fabs(value) + job.half;
        const Whole most = value < 0 ? job.most_negative : job.most_positive;
        const Whole magnitude = size < BEYOND ? lesser(Whole(size), most) : size == size ? most : 0;
        result = value < 0 && job.result_kind != 'b' ? 0 - magnitude : magnitude;
    }
}
