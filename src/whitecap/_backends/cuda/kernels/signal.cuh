// How kernels find a signal's samples, inside it and beyond its ends. signal.py fills in the fields.
#pragma once
#include "boundary.cuh"
#include "shared_memory.cuh"

// Samples are stored as `Stored` and computed in the precision of `Real`.
// If LEVELLED, each line's level is taken off its samples.
template <class Stored_, class Real_, bool LEVELLED_> struct Signal {
    using Stored = Stored_;
    using Real = Real_;
    using Sample = typename Number<Real, is_complex<Stored>>::type;
    static constexpr bool LEVELLED = LEVELLED_;

    const Stored* data;
    const Sample* levels;
    const Stored* history;
    i64 history_length;
    Boundary boundary;
    double fill_real, fill_imag;
    i64 length, step, lines, inner, bundle, extents[3], strides[4]; // as in _core/lines.py, in elements

    __device__ const Stored* start_of(i64 line) const {
        i64 offset = 0;
        for (int d = 0; d < 3 && line != 0; ++d) {
            if (line < extents[d]) return data + offset + line * strides[d];
            offset += u64(line) % u64(extents[d]) * strides[d];
            line = u64(line) / u64(extents[d]);
        }
        return data + offset + line * strides[3];
    }

    // Where a sample lies in a C-ordered array with this signal's lines, each of `count` samples.
    __device__ i64 dense_index(i64 line, i64 index, i64 count) const {
        if (inner == 1) return line * count + index;
        return (line / inner * count + index) * inner + line % inner;
    }

    __device__ bool is_inside(i64 index) const { return u64(index) < u64(length); }
    __device__ bool is_zero_outside() const {
        return boundary == CONSTANT && fill_real == 0 && fill_imag == 0;
    }

    __device__ Sample level_of(i64 line) const { return LEVELLED ? levels[line] : Sample{}; }

    __device__ static Sample prepared(Stored stored, Sample level, i64 /* index */ = 0) {
        if constexpr (LEVELLED) return widened<Sample>(stored) - level;
        else return widened<Sample>(stored);
    }

    __device__ Sample outside(i64 line, const Stored* start, i64 index) const {
        if (boundary != CONSTANT || (index < 0 && index >= -history_length))
            return extended(line, start, index);
        if constexpr (is_complex<Sample>) return {Real(fill_real), Real(fill_imag)};
        else return Real(fill_real);
    }

    // Starts copying `count` samples of a line, `stride` apart from `index` on, into shared memory.
    // LEAST and MOST bound `count`, so that the usual case unrolls.
    template <int TO_STRIDE, int LEAST, int MOST>
    __device__ void stage(Sample* to, i64 line, const Stored* start, i64 index, i64 stride, int count) const {
        if (index < 0 || index + (count - 1) * stride >= length) {
            stage_at_an_end(to, TO_STRIDE, line, start, index, stride, count);
            return;
        }
        const Stored* from = start + index * step;
        const i64 jump = stride * step * i64(sizeof(Stored));
        if constexpr (VERBATIM) {
#pragma unroll
            for (int i = 0; i < MOST; ++i, from = moved(from, jump))
                if (i < LEAST || i < count) copy_async(to + i * TO_STRIDE, from);
        } else {
            // Loads go out in batches, since each conversion would otherwise wait for its own.
            constexpr int BATCH = lesser<int>(MOST, lesser<int>(24, 96 / sizeof(Stored)));
            const Sample level = level_of(line);
#pragma unroll
            for (int first = 0; first < MOST; first += BATCH) {
                Stored stored[BATCH] = {};
#pragma unroll
                for (int i = first; i < lesser(first + BATCH, MOST); ++i, from = moved(from, jump))
                    if (i < LEAST || i < count) stored[i - first] = *from;
#pragma unroll
                for (int i = first; i < lesser(first + BATCH, MOST); ++i)
                    if (i < LEAST || i < count) to[i * TO_STRIDE] = prepared(stored[i - first], level);
            }
        }
    }

  private:
    static constexpr bool VERBATIM = same_type<Stored, Sample> && !LEVELLED;

    __device__ __noinline__ void stage_at_an_end(Sample* to, int to_stride, i64 line, const Stored* start,
                                                 i64 index, i64 stride, int count) const {
#pragma unroll 1
        for (; count > 0; --count, to += to_stride, index += stride) {
            if (!is_inside(index)) *to = outside(line, start, index);
            else if constexpr (VERBATIM) copy_async(to, start + index * step);
            else *to = prepared(start[index * step], level_of(line));
        }
    }

    __device__ __noinline__ Sample extended(i64 line, const Stored* start, i64 index) const {
        if (boundary == CONSTANT)
            return widened<Sample>(history[dense_index(line, history_length + index, history_length)]);
        const auto at = [&](i64 inside) { return widened<Sample>(start[inside * step]); };
        const BoundaryTerms<Real> terms = boundary_terms<Real>(boundary, index, length);
        const Sample anchored = at(terms.anchor);
        Sample value = terms.sign * anchored;
        if (terms.push != 0) value = value + terms.push * (anchored - at(terms.other));
        if (terms.drift != 0) value = value + terms.drift * (at(length - 1) - at(0));
        return value;
    }
};
