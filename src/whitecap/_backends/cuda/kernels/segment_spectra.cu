// A team takes a run of consecutive segments, so that their overlap comes from the cache, and detrends,
// windows and transforms each in registers. For a mean it sums the powers in registers too, and writes one
// share. If PACKED, a real segment is transformed as half as many complex points. Pairing two segments
// instead would let a loud one's rounding, or its NaN, into its neighbour.
#include "chirp_fft.cuh"
#include "segments.cuh"

template <class Real, class X, class Y> struct SpectraJob {
    Signal<X, Real, false> x;
    Signal<Y, Real, false> y;
    Segments segments;
    double scale;
    i64 shares, run;
    const Real* window;
    const Complex<Real>*twiddles, *half_turn;
    void* out; // [line][segment or share][bin]
    i64 origin;
};

template <class Fft, bool PACKED>
__device__ __forceinline__ void remove_trend(const typename Fft::Team& team, typename Fft::Points& v,
                                             const Segments& segments, int length) {
    using Real = typename Fft::Real;
    using Point = Complex<Real>;
    const auto total = [&](Point sum, double weight) {
        sum = Real(weight) * team.total(sum);
        return PACKED ? Point{sum.re + sum.im, sum.re + sum.im} : sum;
    };
    Point level{};
    Fft::In::each(team.member, [&](int slot, int) { level = level + v[slot]; });
    level = total(level, segments.level_weight);
    Fft::In::each(team.member, [&](int slot, int) { v[slot] = v[slot] - level; });
    if (segments.trend != SLOPE) return;

    const auto from_middle = [&](int n) { return n < length ? Real(0.5) * (2 * n + 1 - length) : Real(0); };
    const auto ramped = [&](Point point, int n) {
        return Point{point.re * from_middle(PACKED ? 2 * n : n),
                     point.im * from_middle(PACKED ? 2 * n + 1 : n)};
    };
    Point slope{};
    Fft::In::each(team.member, [&](int slot, int n) { slope = slope + ramped(v[slot], n); });
    slope = total(slope, segments.slope_weight);
    Fft::In::each(team.member, [&](int slot, int n) { v[slot] = v[slot] - ramped(slope, n); });
}

// If PACKED, v receives twice the spectrum, and the first member's `nyquist` twice the one bin more.
template <class Fft, bool PACKED, class Job, class Samples>
__device__ __forceinline__ void transform(const Job& job, const typename Fft::Team& team,
                                          const Samples& samples, int length, typename Fft::Points& v,
                                          typename Fft::Point& nyquist) {
    using Point = typename Fft::Point;
    samples.template load<typename Fft::In, PACKED>(team.member, v);
    if (job.segments.trend != NO_TREND) remove_trend<Fft, PACKED>(team, v, job.segments, length);
    Fft::In::each(team.member, [&](int slot, int n) {
        if constexpr (PACKED) {
            const Point pair = ((const Point*)job.window)[n];
            v[slot] = {v[slot].re * pair.re, v[slot].im * pair.im};
        } else {
            v[slot] = job.window[n] * v[slot];
        }
    });
    Fft::forward(team, v, job.twiddles);
    if constexpr (PACKED) {
        nyquist = {2 * (v[0].re - v[0].im), 0};
        each_with_mirror<Fft>(team, v, [&](int slot, int k, Point mirror) {
            v[slot] = v[slot] + mirror + times(job.half_turn[k], times_minus_i(v[slot] - mirror));
        });
    }
}

// Only streams have an origin, which costs two registers.
template <class Fft, class X, class Y, bool PACKED, Output OUTPUT, bool SHIFTED>
__global__ void __launch_bounds__(Fft::Team::THREADS, Fft::Team::RESIDENT)
    segment_spectra(const __grid_constant__ SpectraJob<typename Fft::Real, X, Y> job) {
    using Real = typename Fft::Real;
    using Point = Complex<Real>;
    using Result = Bin<OUTPUT, Real>;
    using Value = typename Result::Value;
    const Segments& segments = job.segments;
    const typename Fft::Team team;
    i64 line, share;
    team.find_work(job.x.lines, job.shares, line, share);
    const X* x_start = job.x.start_of(line);
    const Y* y_start = OUTPUT == MEAN_CROSS ? job.y.start_of(line) : nullptr;

    Value values[Fft::SLOTS] = {}, last{};
    const auto store = [&](i64 row) {
        const Real scale = Real(job.scale) * Real(!PACKED ? 1 : Result::IS_SQUARED ? 0.25 : 0.5);
        Value* to = (Value*)job.out + row * segments.bins;
        Fft::Out::each(team.member, [&](int slot, int k) {
            if constexpr (PACKED)
                to[k] = (Result::IS_SQUARED && (slot || k) ? 2 * scale : scale) * values[slot];
            else if (is_complex<X> && is_complex<Y>) to[k] = scale * values[slot];
            else if (k < int(segments.bins)) to[k] = Result::weight(segments, k, scale) * values[slot];
        });
        if (PACKED && team.member == 0) to[Fft::SIZE] = scale * last;
    };

    const i64 origin = SHIFTED ? job.origin : 0;
    i64 segment = share * job.run;
    for (int left = job.run; left > 0; --left, ++segment) {
        const bool exists = segment < segments.count;
        const int length = exists ? segments.length : 0;
        Point x[Fft::SLOTS] = {}, y[Fft::SLOTS] = {}, x_nyquist{}, y_nyquist{};
        transform<Fft, PACKED>(job, team, Stretch(job.x, x_start, origin + segment * segments.hop, length),
                               length, x, x_nyquist);
        if constexpr (OUTPUT == MEAN_CROSS)
            transform<Fft, PACKED>(job, team,
                                   Stretch(job.y, y_start, origin + segment * segments.hop, length), length,
                                   y, y_nyquist);
        const auto keep = [](Value& kept, Value value) { kept = Result::IS_MEAN ? kept + value : value; };
        Fft::Out::each(team.member, [&](int slot, int) { keep(values[slot], Result::of(x[slot], y[slot])); });
        keep(last, Result::of(x_nyquist, y_nyquist));
        if (!Result::IS_MEAN && exists) store(line * segments.count + segment);
    }
    if (Result::IS_MEAN && share < job.shares) store(line * job.shares + share);
}
