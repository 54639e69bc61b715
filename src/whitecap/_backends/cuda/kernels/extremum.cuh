// What the kernels of the sliding minimum and maximum share. _core/extremes.py explains the terms.
#pragma once
#include "boundary.cuh"
#include "shared_memory.cuh"

template <class T, bool NARROW = (sizeof(T) < 4)> struct CellOf {
    using type = T;
};
template <class T> struct CellOf<T, true> {
    using type = int;
};
// A sample in a register or in shared memory, where whole words keep the banks apart.
template <class T> using Cell = typename CellOf<T>::type;

template <bool GREATEST, class T> __device__ T extreme(T a, T b) {
#if __CUDA_ARCH__ >= 800
    if constexpr (same_type<T, float>) {
        if constexpr (GREATEST) asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
        else asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
        return a;
    }
#endif
    return (GREATEST ? a > b : a < b) || a != a ? a : b;
}

// The value that never wins.
template <bool GREATEST, class T> __device__ T neutral() {
    if constexpr (__is_class(T)) { // unsigned lanes, of which the greatest is wanted
        return 0;
    } else if constexpr (T(0.5) != 0) {
        return __uint_as_float(GREATEST ? 0xff800000u : 0x7f800000u);
    } else {
        const T lowest = T(-1) < 0 ? T(1ull << (8 * sizeof(T) - 1)) : 0;
        return GREATEST ? lowest : T(~lowest);
    }
}

// A sample in a word of a job.
template <class T> struct alignas(8) Sample {
    T value;
};

struct Axis {
    i64 length, extent, centre;
    Boundary boundary;

    // The index of the sample that stands at `index`, or -1 for the fill value.
    __device__ i64 source(i64 index) const {
        if (u64(index) < u64(length)) return index;
        return boundary == CONSTANT ? -1 : boundary_terms<float>(boundary, index, length).anchor;
    }
};

// The cell is ready after `await_copies`.
template <class T> __device__ void fetch(Cell<T>* cell, const T* sample) {
    if constexpr (sizeof(T) >= 4) copy_async(cell, sample);
    else *cell = *sample;
}

// A plane in tiles, in which each thread brings in one column and keeps it if it is among the first `useful`.
// A lone row is folded: each row of a tile starts `fold` samples after the one above.
template <class T> struct Tiles {
    Axis down, along;
    i64 channels, width, rows, fold, useful, across, bands, band_rows;
    Sample<T> fill;

    struct Place {
        i64 plane, row, column;
    };

    __device__ Place of_thread() const {
        const unsigned strip = blockIdx.x % unsigned(across), band = blockIdx.x / unsigned(across);
        return {band / unsigned(bands), band % unsigned(bands) * band_rows, strip * useful + threadIdx.x};
    }

    __device__ i64 source_column(i64 column) const {
        if (u64(column) < u64(width)) return column;
        const i64 pixel = (column < 0 ? column - channels + 1 : column) / channels,
                  source = along.source(pixel);
        return source < 0 ? -1 : column + (source - pixel) * channels;
    }

    // Starts to bring `count` rows of a column into `cells`. A null plane is all fill.
    __device__ void stage(Cell<T>* cells, int pitch, const T* plane, i64 row, i64 column, int count) const {
        const i64 source = fold ? column : source_column(column), stride = fold ? fold : width;
        if (!plane || (!fold && source < 0)) {
            for (int i = 0; i < count; ++i) cells[i * pitch] = fill.value;
            return;
        }
        const auto inside = [&](int i) {
            return fold ? u64(column + (row + i) * fold) < u64(width) : u64(row + i) < u64(rows);
        };
        int first = 0, stop = count;
        while (first < stop && !(inside(first) && inside(stop - 1))) {
            const int i = inside(first) ? --stop : first++;
            const i64 found = fold ? source_column(column + (row + i) * fold) : down.source(row + i);
            if (found < 0) cells[i * pitch] = fill.value;
            else fetch(cells + i * pitch, plane + (fold ? found : found * width + source));
        }
        const T* from = plane + (row + first) * stride + source;
        cells += first * pitch;
        if constexpr (sizeof(T) >= 4) {
#pragma unroll 8
            for (int i = first; i < stop; ++i, cells += pitch, from += stride) fetch(cells, from);
        } else {
            constexpr int BATCH = 18; // of loads in flight; two cover a tile and a short window
            for (int left = stop - first; left > 0; left -= BATCH, cells += BATCH * pitch) {
                T samples[BATCH] = {};
#pragma unroll
                for (int i = 0; i < BATCH; ++i, from += stride)
                    if (i < left) samples[i] = *from;
#pragma unroll
                for (int i = 0; i < BATCH; ++i)
                    if (i < left) cells[i * pitch] = samples[i];
            }
        }
    }

    template <class Out, class Value, int ROWS>
    __device__ void store(Out* out, const Place& place, const Value (&values)[ROWS]) const {
        if (threadIdx.x >= useful || place.column >= width) return;
        const i64 stride = fold ? fold : width;
        const bool last_is_short = fold && place.column + (rows - 1) * fold >= width;
        const int count = lesser(rows - last_is_short - place.row, i64(ROWS));
        out += place.plane * down.length * width + place.row * stride + place.column;
#pragma unroll
        for (int i = 0; i < ROWS; ++i, out += stride)
            if (i < count) *out = Out(values[i]);
    }
};
