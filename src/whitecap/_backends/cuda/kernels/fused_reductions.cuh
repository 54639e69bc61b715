// A thread's part of each reduction. `partial` starts neutral and takes the items, `settle` follows each
// tile, `close` ends the sweep, and `merged` joins two threads' partials.
#pragma once
#include "fused_complex.cuh"

struct NeedsNoSettling {
    void settle() {}
    void close() {}
};

template <class Value> void keep_rounding_apart(Value& total, Value& recent) {
    if constexpr (is_complex<Value>) {
        keep_rounding_apart(total.re, recent.re);
        keep_rounding_apart(total.im, recent.im);
    } else if constexpr (is_real<Value>) {
        const Value before = total;
        total += recent;
        const Value lost = recent - (total - before);
        recent = isfinite(lost) ? lost : 0;
    }
}

// What the total loses in rounding goes into the next tile's sum, so the error does not grow with the row.
template <class T> struct Sum {
    using Partial = Computed<T>;
    Partial partial{}, total{};

    static Partial merged(Partial a, Partial b) { return np_add(a, b); }
    void take(T value) { partial = merged(partial, np_cast<Partial>(value)); }
    void settle() { keep_rounding_apart(total, partial); }
    void close() { partial = merged(total, partial); }
    T result() const { return np_cast<T>(partial); }
};

template <class T> struct Product : NeedsNoSettling {
    using Partial = Computed<T>;
    Partial partial = np_cast<Partial>(1);

    static Partial merged(Partial a, Partial b) { return np_multiply(a, b); }
    void take(T value) { partial = merged(partial, np_cast<Partial>(value)); }
    T result() const { return np_cast<T>(partial); }
};

template <class T, bool GREATEST> T never_ahead() {
    if constexpr (is_complex<T>) {
        const auto part = never_ahead<decltype(T::re), GREATEST>();
        return {part, part};
    } else if constexpr (is_real<T>) {
        return GREATEST ? -infinity() : infinity();
    } else {
        const T lowest = is_signed<T> ? T(1ull << (8 * sizeof(T) - 1)) : T(0);
        return GREATEST ? lowest : np_invert(lowest);
    }
}

template <class T, bool GREATEST> struct Extreme : NeedsNoSettling {
    using Partial = Computed<T>;
    Partial partial = never_ahead<Partial, GREATEST>();

    static Partial merged(Partial a, Partial b) { return GREATEST ? np_maximum(a, b) : np_minimum(a, b); }
    void take(T value) { partial = merged(partial, np_cast<Partial>(value)); }
    T result() const { return np_cast<T>(partial); }
};

template <class T> struct Candidate {
    T value;
    i64 position;
};

// Positions settle ties, between NaNs too, so the items may come in any order.
template <class T, bool GREATEST> struct Position : NeedsNoSettling {
    using Partial = Candidate<Computed<T>>;
    Partial partial{never_ahead<Computed<T>, GREATEST>(), never_ahead<i64, false>()};

    static Partial merged(Partial a, Partial b) {
        const bool a_is_nan = np_isnan(a.value), b_is_nan = np_isnan(b.value);
        const bool tie = (a_is_nan & b_is_nan) | np_equal(a.value, b.value);
        const bool ahead = a_is_nan | (GREATEST ? np_less(b.value, a.value) : np_less(a.value, b.value));
        return (tie ? a.position < b.position : ahead) ? a : b;
    }
    void take(T value, i64 position) { partial = merged(partial, {np_cast<Computed<T>>(value), position}); }
    i64 result() const { return partial.position; }
};

template <class T> using Max = Extreme<T, true>;
template <class T> using Min = Extreme<T, false>;
template <class T> using ArgMax = Position<T, true>;
template <class T> using ArgMin = Position<T, false>;

// Partials move field by field, which leaves their padding alone.

template <class T> T of_lane(T value, int lane) {
    return T(__shfl_sync(~0u, Either<(sizeof(T) < 4), int, T>(value), lane));
}
template <class T> Complex<T> of_lane(Complex<T> a, int lane) {
    return {of_lane(a.re, lane), of_lane(a.im, lane)};
}
template <class T> Candidate<T> of_lane(Candidate<T> a, int lane) {
    return {of_lane(a.value, lane), of_lane(a.position, lane)};
}

template <class T> void put(T* to, T value) { *to = value; }
template <class T> void put(Candidate<T>* to, Candidate<T> a) {
    to->value = a.value, to->position = a.position;
}
