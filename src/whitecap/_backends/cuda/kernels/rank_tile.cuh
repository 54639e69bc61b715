// A box of outputs with its margins, in an array of any rank, as one flat run of samples: lines of sections.
// Axis 0 of a tiling, which may be any of the array's, runs along the lines. rank_tiles.py fills the fields.
#pragma once
#include "boundary.cuh"
#include "sort_keys.cuh"

constexpr int MOST_AXES = 32;
constexpr i64 FILLED = -(1LL << 62); // the offset of a sample that is the fill value: sums stay negative

// The index of the sample that stands at any index of a line, or FILLED.
__device__ inline i64 index_within(Boundary boundary, i64 index, i64 length) {
    if (u64(index) < u64(length)) return index;
    return boundary == CONSTANT ? FILLED : boundary_terms<float>(boundary, index, length).anchor;
}

// Offsets and strides are in bytes.
template <class T> struct RankedArray {
    const T* x;
    T* out;
    Boundary boundary;
    T fill;

    __device__ T sample(i64 offset) const { return offset < 0 ? fill : *moved(x, offset); }
    __device__ typename Keys<T>::Key key(i64 offset) const { return Keys<T>::of(sample(offset)); }
    __device__ void store(i64 offset, typename Keys<T>::Key key) const {
        *moved(out, offset) = Keys<T>::value(key);
    }
};

struct TileAxis {
    i64 size, stride, centre, outputs, side;
    i64 tiles, every; // the tile's place along this axis changes once in `every` tiles

    // The last tile is moved back to end with the array, so its outputs all exist unless the array is
    // smaller.
    __device__ i64 first(unsigned tile) const {
        return greater<i64>(0, lesser(tile / unsigned(every) % unsigned(tiles) * outputs, size - outputs));
    }
    __device__ i64 offset(Boundary boundary, unsigned tile, unsigned place) const {
        const i64 index = index_within(boundary, first(tile) + place - centre, size);
        return index < 0 ? FILLED : index * stride;
    }
};

// Divides numbers below 2^30 by a multiplication.
struct Divisor {
    i64 value, reciprocal, shift;

    __device__ unsigned quotient(unsigned n) const {
        return u64(n) * unsigned(reciprocal) >> unsigned(shift);
    }
    __device__ unsigned remainder(unsigned n) const { return n - quotient(n) * unsigned(value); }
};

struct Tiling {
    Divisor section_samples, section_outputs;
    i64 axes;
    i64 centre; // the place of the first output
    TileAxis along[MOST_AXES];
};

// Offsets in the array, with the boundary mode applied, as a table for the line and one for the section.
struct TileOffsets {
    i64 *line, *section;
    const Divisor& section_samples;

    // The whole block makes the tables, in `memory`.
    __device__ TileOffsets(const Tiling& tiling, Boundary boundary, unsigned tile, i64* memory)
        : line(memory), section(memory + tiling.along[0].side), section_samples(tiling.section_samples) {
#pragma unroll 1
        for (unsigned place = threadIdx.x; place < unsigned(tiling.along[0].side); place += blockDim.x)
            line[place] = tiling.along[0].offset(boundary, tile, place);
#pragma unroll 1
        for (unsigned place = blockDim.x - 1 - threadIdx.x; place < unsigned(section_samples.value);
             place += blockDim.x) {
            i64 sum = 0;
#pragma unroll 1
            for (unsigned axis = tiling.axes - 1, rest = place; axis > 0; --axis) {
                const unsigned side = tiling.along[axis].side;
                sum = greater(FILLED, sum + tiling.along[axis].offset(boundary, tile, rest % side));
                rest /= side;
            }
            section[place] = sum < 0 ? FILLED : sum;
        }
        __syncthreads();
    }

    __device__ i64 operator[](unsigned place) const {
        return line[section_samples.quotient(place)] + section[section_samples.remainder(place)];
    }
};

// Places in a tile: of a run of a window's members along a line, and of the sample that enters when it moves.
struct alignas(8) MemberRun {
    unsigned first, after;
};
