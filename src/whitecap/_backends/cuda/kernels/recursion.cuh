// What the recursive kernels share: one run over the lines, as `Run` in recur.py describes it.
#pragma once
#include "signal.cuh"
#include "wide.cuh"

// The launcher turns a reversed run's lines around, so steps always go up. Only its outputs go down.
template <class Stored_, class Coefficient_> struct Recursion {
    using Stored = Stored_;
    using Coefficient = Coefficient_;
    using Real = typename RealPart<Coefficient>::type;
    using Value = typename Number<Real, is_complex<Stored> || is_complex<Coefficient>>::type;
    using Input = Signal<Stored, Real, false>;

    Input x;
    i64 reverse, margin, skip, steady, steps, states, room;
    const Value* initial;
    Value *y, *final;

    __device__ typename Input::Sample sample(i64 line, i64 step) const {
        const Stored* start = x.start_of(line);
        const i64 index = step - margin;
        return x.is_inside(index) ? x.prepared(start[index * x.step], {}) : x.outside(line, start, index);
    }

    __device__ Value initial_state(i64 line, i64 state, typename Input::Sample first) const {
        if (initial == nullptr) return {};
        if (!steady) return initial[line * states + state];
        Value scaled{};
        multiply_add(scaled, initial[state], first);
        return scaled;
    }

    __device__ i64 output_index(i64 line, i64 step) const {
        return x.dense_index(line, reverse ? steps - 1 - step : step - skip, steps - skip + room);
    }
    __device__ i64 output_stride() const { return reverse ? -x.inner : x.inner; }
};

// Sections in transposed direct form II, laid out as `Cascade` in _core/cascade.py.
template <class Run, int SECTIONS, int ORDER> struct Cascade {
    typename Run::Real coefficients[SECTIONS][2 * ORDER + 1][is_complex<typename Run::Coefficient> ? 2 : 1];

    __device__ typename Run::Coefficient coefficient(int section, int index) const {
        const auto& parts = coefficients[section][index];
        if constexpr (is_complex<typename Run::Coefficient>) return {parts[0], parts[1]};
        else return parts[0];
    }

    __device__ typename Run::Value step(typename Run::Value (&state)[SECTIONS][ORDER],
                                        typename Run::Value sample) const {
        using Value = typename Run::Value;
#pragma unroll
        for (int s = 0; s < SECTIONS; ++s) {
            Value output = state[s][0];
            multiply_add(output, coefficient(s, 0), sample);
            const Value negated = typename Run::Real(-1) * output;
#pragma unroll
            for (int d = 0; d < ORDER; ++d) {
                Value next = d + 1 < ORDER ? state[s][(d + 1) % ORDER] : Value{};
                multiply_add(next, coefficient(s, 1 + d), sample);
                multiply_add(next, coefficient(s, 1 + ORDER + d), negated);
                state[s][d] = next;
            }
            sample = output;
        }
        return sample;
    }
};
