// A footprint over an array in C order. rank.py fills in the fields.
#pragma once
#include "sort_keys.cuh"

constexpr int MOST_AXES = 32;

struct Footprint {
    const i64* table; // [1 + axis][member]: each member's offset in memory, then its shift along each axis
    i64 members, axes;
    struct {
        i64 size, reach;
    } along[MOST_AXES];

    __device__ i64 offset(i64 member) const { return table[member]; }
    __device__ bool leaves(int axis, i64 coordinate, i64 member) const {
        return u64(coordinate + table[(1 + axis) * members + member]) >= u64(along[axis].size);
    }

    // Calls `visit(axis, coordinate)` for each axis along which the footprint at `index` may leave the array.
    template <class Visit> __device__ void at_edges(u64 index, const Visit& visit) const {
#pragma unroll 1
        for (int axis = axes - 1; axis >= 0; --axis) {
            const u64 rest = axis ? index / u64(along[axis].size) : 0;
            const i64 coordinate = index - rest * along[axis].size;
            if (coordinate < along[axis].reach || coordinate >= along[axis].size - along[axis].reach)
                visit(axis, coordinate);
            index = rest;
        }
    }
};
