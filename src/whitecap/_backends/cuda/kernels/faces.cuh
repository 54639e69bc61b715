// Where a pixel or a row lies in an array. Extents, and the bits of a set of axes, start at the last axis.
#pragma once
#include "numbers.cuh"

struct Faces {
    u64 low, high; // the axes along which it is the first, and the last

    __device__ bool block(u64 lower, u64 higher) const { return (low & lower) | (high & higher); }
};

// `index` counts the elements of the axes from `first_axis` on.
__device__ inline Faces faces_at(u64 index, const i64* extents, int first_axis, int rank) {
    Faces faces{};
    for (int axis = first_axis; axis < rank; ++axis) {
        const u64 extent = extents[axis], rest = axis == rank - 1 ? 0 : index / extent;
        const u64 place = index - rest * extent;
        faces.low |= u64(place == 0) << axis;
        faces.high |= u64(place == extent - 1) << axis;
        index = rest;
    }
    return faces;
}

// Writes a pixel's coordinates to `to`, one in each plane of `size` elements.
__device__ inline void write_coordinates(int* to, i64 size, u64 pixel, const i64* extents, int rank) {
    for (int axis = 0; axis < rank - 1; ++axis) {
        const u64 rest = pixel / u64(extents[axis]);
        to[(rank - 1 - axis) * size] = int(pixel - rest * extents[axis]);
        pixel = rest;
    }
    *to = int(pixel);
}
