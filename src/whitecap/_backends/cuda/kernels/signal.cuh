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
    i64 length, step, lines, inner, bundle, extents[3], strides[4];  // as in _core/lines.py, in elements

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
    __device__ bool is_zero_outside() const { return boundary == CONSTANT && fill_real == 0 && fill_imag == 0; }

    __device__ Sample prepared(Stored stored, i64 line) const {
        if constexpr (LEVELLED) return widened<Sample>(stored) - levels[line];
        else return widened<Sample>(stored);
    }

    __device__ Sample outside(i64 line, const Stored* start, i64 index) const {
        if (boundary != CONSTANT || (index < 0 && index >= -history_length)) return extended(line, start, index);
        if constexpr (is_complex<Sample>) return {Real(fill_real), Real(fill_imag)};
        else return Real(fill_real);
    }

    // Starts copying `count` samples of a line, `stride` apart from `index` on, into shared memory.
    // MOST bounds `count` where that is known, so that the usual case unrolls; otherwise it is 0.
    template <int TO_STRIDE, int MOST>
    __device__ void stage(Sample* to, i64 line, const Stored* start, i64 index, i64 stride, int count) const {
        constexpr bool VERBATIM = same_type<Stored, Sample> && !LEVELLED;
        const Stored* from = start + index * step;
        const i64 jump = stride * step;
        if (VERBATIM && index >= 0 && index + (count - 1) * stride < length) {
            if constexpr (VERBATIM && MOST > 0) {
#pragma unroll
                for (int i = 0; i < MOST; ++i, from += jump)
                    if (i < MOST - 1 || i < count) copy_async(to + i * TO_STRIDE, from);
            } else if constexpr (VERBATIM) {
#pragma unroll 4
                for (int i = 0; i < count; ++i, from += jump) copy_async(to + i * TO_STRIDE, from);
            }
        } else if constexpr (VERBATIM) {
#pragma unroll 1
            for (int i = 0; i < count; ++i, from += jump, index += stride) {
                if (is_inside(index)) copy_async(to + i * TO_STRIDE, from);
                else to[i * TO_STRIDE] = outside(line, start, index);
            }
        } else {
            stage_converted<TO_STRIDE>(to, line, start, index, stride, count);
        }
    }

  private:
    // Loads go out in batches, since each conversion would otherwise wait for its own.
    template <int TO_STRIDE>
    __device__ void stage_converted(Sample* to, i64 line, const Stored* start, i64 index, i64 stride, int count) const {
        constexpr int BATCH = 8;
        const i64 jump = stride * step;
        int i = 0;
#pragma unroll 1
        while (i < count) {
            const int batch = lesser(BATCH, count - i);
            if (index >= 0 && index + (batch - 1) * stride < length) {
                Stored stored[BATCH] = {};
                const Stored* from = start + index * step;
#pragma unroll
                for (int k = 0; k < BATCH; ++k, from += jump)
                    if (k < batch) stored[k] = *from;
#pragma unroll
                for (int k = 0; k < BATCH; ++k)
                    if (k < batch) to[(i + k) * TO_STRIDE] = prepared(stored[k], line);
                i += batch;
                index += batch * stride;
            } else {
                to[i++ * TO_STRIDE] = is_inside(index) ? prepared(start[index * step], line) : outside(line, start, index);
                index += stride;
            }
        }
    }

    __device__ __noinline__ Sample extended(i64 line, const Stored* start, i64 index) const {
        if (boundary == CONSTANT) return widened<Sample>(history[dense_index(line, history_length + index, history_length)]);
        const auto at = [&](i64 inside) { return widened<Sample>(start[inside * step]); };
        const BoundaryTerms<Real> terms = boundary_terms<Real>(boundary, index, length);
        const Sample anchored = at(terms.anchor);
        Sample value = terms.sign * anchored;
        if (terms.push != 0) value = value + terms.push * (anchored - at(terms.other));
        if (terms.drift != 0) value = value + terms.drift * (at(length - 1) - at(0));
        return value;
    }
};
