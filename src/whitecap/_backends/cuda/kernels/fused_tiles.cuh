// How fused kernels reach their arrays. A tile gives each axis some lanes, and along one axis each lane has
// several items, whose loads are all in flight at once. The host picks the axis and the lanes, so one
// compilation serves every size and layout, and a thread finds its place once for all its items.
//
// A thread's items come in groups. A group's items are either neighbours, moved in one access where they are
// contiguous and aligned, or interleaved with the other lanes', which coalesces at any alignment.
#pragma once
#include "fused_complex.cuh"

// What a program fixes. OFFSETS has one for each array, and one more that counts positions in a row.
template <int ARRAYS_, int SCALAR_WORDS_, int AXES_, int GROUP_, int GROUPS_, int THREADS_> struct Form {
    static constexpr int ARRAYS = ARRAYS_, OFFSETS = ARRAYS + 1, SCALAR_WORDS = SCALAR_WORDS_, AXES = AXES_;
    static constexpr int GROUP = GROUP_, GROUPS = GROUPS_, ITEMS = GROUP * GROUPS, THREADS = THREADS_;
};

// The fields of a job that change from call to call.
template <class F> struct Operands {
    char* arrays[F::ARRAYS];
    u64 scalars[F::SCALAR_WORDS];

    template <class T> T scalar(int word) const {
        T value;
        memcpy(&value, scalars + word, sizeof value);
        return value;
    }
};

// One digit of a number below 2^31 in a mixed radix, by multiplications.
struct Digit {
    struct Division {
        unsigned factor, shift;
        unsigned of(unsigned n) const { return u64(n) * factor >> shift; }
    } by_place, by_next_place;
    unsigned radix;

    unsigned of(unsigned n) const { return by_place.of(n) - by_next_place.of(n) * radix; }
};

template <class F> struct Place {
    i64 offsets[F::OFFSETS]; // in bytes
    bool inside;
};

template <class F> struct TiledAxis {
    i64 length;
    Digit tile, lane;
    i64 strides[F::OFFSETS];

    void advance(Place<F>& place, i64 index) const {
        place.inside &= index < length;
#pragma unroll
        for (int k = 0; k < F::OFFSETS; ++k) place.offsets[k] += index * strides[k];
    }
};

// The axes on which a lane has one element.
template <class F> struct Tiling {
    unsigned rank, lanes;
    TiledAxis<F> axes[F::AXES];

    void advance(Place<F>& place, unsigned tile, unsigned lane) const {
        place.inside &= lane < lanes;
#pragma unroll 1
        for (unsigned k = 0; k < rank; ++k) {
            const TiledAxis<F>& axis = axes[k];
            axis.advance(place, u64(axis.tile.of(tile)) * axis.lane.radix + axis.lane.of(lane));
        }
    }
};

// The same, with the axis of the items.
template <class F> struct ItemTiling {
    Tiling<F> across;
    TiledAxis<F> along;
    unsigned tile_step, lane_step, group_step, item_step; // in elements of that axis
    i64 group_strides[F::OFFSETS], item_strides[F::OFFSETS];
};

template <class T, int COUNT> struct Items {
    T values[COUNT];
};

// A thread's items in one tile.
template <class F> class Share {
    static constexpr int GROUP = F::GROUP, GROUPS = F::GROUPS;
    template <class T> struct alignas(GROUP * sizeof(T)) Group {
        T values[GROUP];
    };

    const Operands<F>& operands;
    const ItemTiling<F>& tiling;
    Place<F> first;
    unsigned left; // from the first item to the end of the axis

    bool has(int item) const {
        return item / GROUP * tiling.group_step + item % GROUP * tiling.item_step < left;
    }

    template <class T, bool WHOLE, class Move> void one_by_one(char* start, int array, Move move) const {
#pragma unroll
        for (int item = 0; item < F::ITEMS; item += GROUP, start += tiling.group_strides[array]) {
            char* at = start;
#pragma unroll
            for (int i = item; i < item + GROUP; ++i, at += tiling.item_strides[array])
                if (WHOLE || has(i)) move(i, reinterpret_cast<T*>(at));
        }
    }

    // Calls move(first item, pointer), with a pointer to each Group<T> if it can, and else to each T.
    template <class T, class Move> void transfer(int array, Move move) const {
        char* start = operands.arrays[array] + first.offsets[array];
        if (!has(F::ITEMS - 1)) {
            one_by_one<T, false>(start, array, move);
        } else if (GROUP == 1 || tiling.item_strides[array] != sizeof(T) || u64(start) % alignof(Group<T>)) {
            one_by_one<T, true>(start, array, move);
        } else {
#pragma unroll
            for (int item = 0; item < F::ITEMS; item += GROUP, start += tiling.group_strides[array])
                move(item, reinterpret_cast<Group<T>*>(start));
        }
    }

  public:
    template <class T> using Values = Items<T, F::ITEMS>;

    Share(const Operands<F>& operands, const ItemTiling<F>& tiling, Place<F> origin, unsigned tile,
          unsigned lane)
        : operands(operands), tiling(tiling), first(origin) {
        const TiledAxis<F>& axis = tiling.along;
        const i64 index = u64(axis.tile.of(tile)) * tiling.tile_step + axis.lane.of(lane) * tiling.lane_step;
        axis.advance(first, index);
        tiling.across.advance(first, tile, lane);
        left = first.inside ? lesser<i64>(axis.length - index, tiling.tile_step) : 0;
    }

    template <class T> Values<T> load(int array) const {
        Values<T> items;
        transfer<T>(array, [&](int item, const auto* from) {
            const auto loaded = *from;
            if constexpr (same_type<decltype(from), const T*>) {
                items.values[item] = loaded;
            } else {
#pragma unroll
                for (int i = 0; i < GROUP; ++i) items.values[item + i] = loaded.values[i];
            }
        });
        return items;
    }

    template <class T> void store(int array, const Values<T>& items) const {
        transfer<T>(array, [&](int item, auto* to) {
            if constexpr (same_type<decltype(to), T*>) {
                *to = items.values[item];
            } else {
                Group<T> group;
#pragma unroll
                for (int i = 0; i < GROUP; ++i) group.values[i] = items.values[item + i];
                *to = group;
            }
        });
    }

    template <class Visit> void each(Visit visit) const {
#pragma unroll
        for (int item = 0; item < F::ITEMS; ++item)
            if (has(item)) visit(item);
    }

    i64 position(int item) const {
        return first.offsets[F::ARRAYS] + item / GROUP * tiling.group_strides[F::ARRAYS] +
               item % GROUP * tiling.item_strides[F::ARRAYS];
    }
};

// `Steps` is generated: it names its loop, and its `run` spells out the program.
template <class Steps>
__global__ void __launch_bounds__(Steps::Loop::THREADS)
    fused(const __grid_constant__ typename Steps::Loop::Job job) {
    typename Steps::Loop loop{job};
    Steps::run(loop, job.operands);
}
