// What the polyphase kernels share: the problem, the exact value of one output, and how outputs are stored.
#pragma once
#include "signal.cuh"

// The fields of `Phases` in _core/polyphase.py, which explains them.
struct Phases {
    i64 up, down, start, origin, depth, outputs, first_tap, tap_step, tap_count;

    // The oldest sample under an output, counted from `origin`.
    __device__ i64 oldest(i64 output) const { return u64(start + output * down) / u64(up); }

    // The tap by which sample `origin + place` counts towards an output, if there is such a tap.
    __device__ i64 tap_index(i64 output, i64 place) const {
        return start + output * down + (depth - 1 - place) * up;
    }
};

// `Source` is the stored type, unless a specialisation does more to the samples as they are read.
template <class Source, class Real, bool LEVELLED> struct InputOf {
    using type = Signal<Source, Real, LEVELLED>;
};

template <class Source, class Tap_, bool LEVELLED> struct Polyphase {
    using Tap = Tap_;
    using Real = typename RealPart<Tap>::type;
    using Input = typename InputOf<Source, Real, LEVELLED>::type;
    using Stored = typename Input::Stored;
    using Sample = typename Input::Sample;
    using Sum = typename Number<Real, is_complex<Sample> || is_complex<Tap>>::type;

    Input x;
    Phases phases;
    const Tap* taps;
    Sum* y;

    __device__ Tap tap(i64 index) const {
        return u64(index) < u64(phases.tap_count) ? taps[phases.first_tap + index * phases.tap_step] : Tap{};
    }

    __device__ Tap tap_between(i64 output, i64 place) const { return tap(phases.tap_index(output, place)); }

    // Every `team`-th term of an output, from its own window and nothing else.
    // If it is SELDOM needed, it keeps to few registers.
    template <bool SELDOM> __device__ Sum exact_terms(i64 line, i64 output, int member, int team) const {
        const Stored* start = x.start_of(line);
        i64 index = phases.origin + phases.oldest(output), end = index + phases.depth;
        if (x.is_zero_outside()) index = greater(index, -x.history_length), end = lesser(end, x.length);
        index += member;
        i64 tap_index = phases.tap_index(output, index - phases.origin);
        const i64 tap_jump = team * phases.up;
        const Sample level = x.level_of(line);
        Sum sum{};
        if (!SELDOM && index >= 0 && end <= x.length) {
#pragma unroll 4
            for (; index < end; index += team, tap_index -= tap_jump)
                multiply_add(sum, tap(tap_index), x.prepared(start[index * x.step], level, index));
            return sum;
        }
#pragma unroll 1
        for (; index < end; index += team, tap_index -= tap_jump) {
            const Sample sample = x.is_inside(index) ? x.prepared(start[index * x.step], level, index)
                                                     : x.outside(line, start, index);
            multiply_add(sum, tap(tap_index), sample);
        }
        return sum;
    }

    __device__ static Sum finished(Sum sum, Sample level) {
        if constexpr (LEVELLED) return sum + level;
        else return sum;
    }

    // Stores `sum_of(0)` up to `sum_of(count)` as outputs of a line, STRIDE apart from `output` on, at `to`.
    // Tiled kernels pad windows with zero taps, which spread a NaN too far, so such sums are done again
    // exactly.
    template <int STRIDE, int MOST, class SumOf>
    __device__ void store(Sum* to, i64 line, i64 output, int count, SumOf sum_of) const {
        const i64 jump = STRIDE * x.inner * i64(sizeof(Sum));
        const Sample level = x.level_of(line);
        Sum* next = to;
        Sum total{};
#pragma unroll
        for (int i = 0; i < MOST; ++i, next = moved(next, jump)) {
            if (i < count) {
                const Sum sum = sum_of(i);
                total = total + sum;
                *next = finished(sum, level);
            }
        }
        if (!is_finite(total)) repair(to, line, output, STRIDE, lesser(count, MOST));
    }

  private:
    __device__ __noinline__ void repair(Sum* to, i64 line, i64 output, int stride, int count) const {
#pragma unroll 1
        for (int i = 0; i < count; ++i, to += stride * x.inner, output += stride)
            if (!is_finite(*to)) *to = finished(exact_terms<true>(line, output, 0, 1), x.level_of(line));
    }
};
