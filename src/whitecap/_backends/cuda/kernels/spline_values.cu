// A 1-D B-spline at any points, as _ops/spline_values.py spells it out. A thread takes POINTS of them, a
// block's width apart, and loads them all first, since each one's knots must wait for it. The knots come
// through the cache.
#include "numbers.cuh"

template <class Out, class Point, class Knot> struct ValuesJob {
    Out* out;
    const Point* points;
    const Knot* knots;
    i64 size, last;
    double first, spacing;
};

template <int DEGREE, class Knot> __device__ Knot value_at(double place, const Knot* knots, i64 last) {
    const double period = 2.0 * last;
    if (place > period) place = last ? fmod(place, period) : place - place;
    place = lesser(place, period - place) + (DEGREE == 2 ? 0.5 : 0);
    const i64 piece = place >= 0 ? i64(place) : 0; // a NaN stays in the weights
    const double t = place - piece, u = 1 - t;
    const Knot before = knots[greater<i64>(piece - 1, 0)], at = knots[piece],
               after = knots[lesser(piece + 1, last)];
    if constexpr (DEGREE == 2) {
        return u * u / 2 * before + (0.5 + t * u) * at + t * t / 2 * after;
    } else {
        const Knot beyond = knots[lesser(piece + 2, last)];
        const Knot inner = (2.0 / 3 + t * t * (t / 2 - 1)) * at + (2.0 / 3 + u * u * (u / 2 - 1)) * after;
        return inner + u * u * u * (1.0 / 6) * before + t * t * t * (1.0 / 6) * beyond;
    }
}

template <class Out, class Point, class Knot, int DEGREE, int THREADS, int POINTS>
__global__ void __launch_bounds__(THREADS) spline_values(const ValuesJob<Out, Point, Knot> job) {
    const i64 start = i64(blockIdx.x) * (THREADS * POINTS) + threadIdx.x;
    Point points[POINTS];
#pragma unroll
    for (int i = 0; i < POINTS; ++i) points[i] = job.points[lesser(start + i * THREADS, job.size - 1)];
#pragma unroll
    for (int i = 0; i < POINTS; ++i) {
        const Knot value = value_at<DEGREE>(fabs((points[i] - job.first) / job.spacing), job.knots, job.last);
        if (start + i * THREADS < job.size) job.out[start + i * THREADS] = widened<Out>(value);
    }
}
