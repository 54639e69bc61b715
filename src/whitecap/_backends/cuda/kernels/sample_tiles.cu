// B-spline values, in compact tiles of the output so that a block's taps share cache lines. A thread steps
// along the first axis, and uses each position's taps for several channels or planes. Under an affine map,
// a tile that needs no boundary first copies its bounding box to shared memory, where a slanted row of taps
// costs one access and not one for each cache line.
#include "shared_memory.cuh"
#include "spline.cuh"

constexpr int POINTS = -1;
constexpr int MOST_UNROLLED = 36; // taps; more take long to compile, and their addresses spill
// Loads that are in flight together: narrow samples on their way to shared memory, and outputs along one
// axis.
constexpr int BATCH = 12, GROUP = 4;

template <class Stored> struct EdgeTap {
    const Stored* sample;
    unsigned filled; // its lowest bit says that the tap is `cval`
};

struct TileAxis {
    i64 length, blocks, tile, thread_bits; // of the output
    i64 box, box_stride;                   // of the input
    double box_start;                      // relative to the coordinate of the tile's corner
};

template <int RANK> struct TileJob {
    Sampling sampling;
    i64 channel_blocks, channel_bits, repeats, repeats_channels;
    Axis axes[RANK];
    TileAxis tiles[RANK];
    double slopes[RANK][RANK];
    Part parts[RANK];
};

__host__ __device__ constexpr int power(int base, int exponent) {
    return exponent ? base * power(base, exponent - 1) : 1;
}

// An entry by a run-time index, from an array that stays in registers.
template <class T, int COUNT> __device__ __forceinline__ T picked(const T (&entries)[COUNT], int index) {
    T entry = entries[0];
#pragma unroll
    for (int i = 1; i < COUNT; ++i) entry = i == index ? entries[i] : entry;
    return entry;
}

// Sums the taps from AXIS on. `move(place, axis, tap)` steps to a tap, and `read(place)` gives its
// coefficient. An exact sum takes the taps' weights from `chosen`, and runs on from `total`.
template <int AXIS, bool EXACT, class Real, class W, int RANK, int TAPS, class Place, class Move, class Read>
__device__ __forceinline__ Real sum_from(const W (&weights)[RANK][TAPS], W (&chosen)[RANK], Real total,
                                         Place place, Move move, Read read) {
    if constexpr (AXIS == RANK) {
        Real term = read(place);
        if constexpr (!EXACT) return term;
#pragma unroll
        for (int axis = 0; axis < RANK; ++axis) term = plain(W(term) * chosen[axis]);
        return total + term;
    } else {
        constexpr int UNROLLED = power(TAPS, RANK - AXIS) <= MOST_UNROLLED ? TAPS : 1;
        Real level = 0;
        bool is_flat = RANK == 1 && !EXACT;
#pragma unroll UNROLLED
        for (int tap = 0; tap < TAPS; ++tap) {
            chosen[AXIS] = picked(weights[AXIS], tap);
            const Real rest =
                sum_from<AXIS + 1, EXACT>(weights, chosen, total, move(place, AXIS, tap), move, read);
            total = EXACT ? rest : (tap ? total : Real(-0.0)) + plain(chosen[AXIS]) * rest;
            is_flat &= tap == 0 || rest == level, level = rest;
        }
        // A flat line stays exactly flat, so that `cval` survives the later passes of a separable map.
        return is_flat && plain(chosen[0]) == plain(chosen[0]) ? level : total;
    }
}

template <class Real, bool EXACT, class W, int RANK, int TAPS, class Place, class Move, class Read>
__device__ __forceinline__ Real weighted(const W (&weights)[RANK][TAPS], Place first, Move move, Read read) {
    W chosen[RANK];
    return sum_from<0, EXACT>(weights, chosen, Real(0), first, move, read);
}

template <class Real, bool EXACT, class Weights, class Stored, class Stride>
__device__ __forceinline__ Real weighted(const Weights& weights, const Stored* first, Stride stride) {
    const auto move = [&](const Stored* place, int axis, int tap) { return place + tap * stride(axis); };
    return weighted<Real, EXACT>(weights, first, move, [](const Stored* place) { return Real(*place); });
}

__device__ inline unsigned take(unsigned& number, unsigned count) {
    const unsigned rest = count == 1 ? number : number / count, digit = number - rest * count;
    number = rest;
    return digit;
}

__device__ inline unsigned take_bits(unsigned& number, int bits) {
    const unsigned digit = number & ((1u << bits) - 1);
    number >>= bits;
    return digit;
}

template <int RANK>
__device__ __forceinline__ double mapped(const TileJob<RANK>& job, int axis, const double (&index)[RANK]) {
    const auto slope = [&](int along) { return job.slopes[axis][along]; };
    return mapped(job.sampling, job.axes[axis], RANK, slope, [&](int along) { return index[along]; });
}

// Copies the box of a tile, with `origin` its first index, unless some of it lies outside the input.
template <int CHANNELS, int WARPS, bool PART, class Stored, int RANK>
__device__ __forceinline__ bool stage(const TileJob<RANK>& job, const Stored* x, const double (&corner)[RANK],
                                      double (&origin)[RANK]) {
#pragma unroll
    for (int axis = 0; axis < RANK; ++axis) {
        origin[axis] = floor(mapped(job, axis, corner) + job.tiles[axis].box_start);
        const Part part = placed<PART>(job.parts[axis], job.axes[axis]);
        if (!(origin[axis] >= part.low && origin[axis] + int(job.tiles[axis].box - 1) <= part.high))
            return false;
        x += i64(origin[axis]) * job.axes[axis].stride;
    }
    const int layers = RANK == 3 ? job.tiles[0].box : 1, rows = job.tiles[RANK - 2].box;
    const int columns = job.tiles[RANK - 1].box * CHANNELS, pitch = job.tiles[RANK - 2].box_stride;
    const int warp = threadIdx.x / 32;
    const i64 stride = job.axes[RANK - 2].stride;
    for (int layer = 0; layer < layers; ++layer) {
#pragma unroll 1
        for (int column = threadIdx.x % 32; column < columns; column += 32) {
            Stored* to = reinterpret_cast<Stored*>(shared_memory()) + (layer * rows + warp) * pitch + column;
            const Stored* from = x + layer * job.axes[0].stride + warp * stride + column;
            if constexpr (sizeof(Stored) >= 4) {
#pragma unroll 4
                for (int row = warp; row < rows; row += WARPS, to += WARPS * pitch, from += WARPS * stride)
                    copy_async(to, from);
            } else { // too narrow for that, so a batch of loads is in flight instead
#pragma unroll 1
                for (int row = warp; row < rows; row += BATCH * WARPS) {
                    Stored batch[BATCH];
#pragma unroll
                    for (int i = 0; i < BATCH; ++i, from += WARPS * stride)
                        if (row + i * WARPS < rows) batch[i] = *from;
#pragma unroll
                    for (int i = 0; i < BATCH; ++i, to += WARPS * pitch)
                        if (row + i * WARPS < rows) *to = batch[i];
                }
            }
        }
    }
    await_copies();
    __syncthreads();
    return true;
}

// ROUTE is POINTS, 0 for a map whose taps are read through the cache, or the number of channels to stage.
template <class Stored, class Real, class Result, int ORDER, int RANK, bool EXACT, int ROUTE, int THREADS,
          int BLOCKS, bool PART = false>
__global__ void __launch_bounds__(THREADS, BLOCKS) sample_tiles(const __grid_constant__ TileJob<RANK> tiled) {
    using W = typename WeightOf<Real>::type;
    constexpr int TAPS = ORDER + 1, CHANNELS = ROUTE;
    constexpr bool has_points = ROUTE == POINTS;
    const Sampling& job = tiled.sampling;
    unsigned block = blockIdx.x, thread = threadIdx.x;
    const i64 lanes = 1 << tiled.channel_bits, span = tiled.repeats_channels ? lanes * tiled.repeats : lanes;
    const i64 channel = take(block, tiled.channel_blocks) * span + take_bits(thread, tiled.channel_bits);
    double corner[RANK], index[RANK];
    i64 position = 0, position_stride = 1, ahead = 0;
    bool is_busy = channel < job.inner;
#pragma unroll
    for (int axis = RANK - 1; axis >= 0; --axis) {
        const TileAxis& tile = tiled.tiles[axis];
        const i64 first = take(block, tile.blocks) * tile.tile,
                  at = first + take_bits(thread, tile.thread_bits);
        const i64 origin = PART ? tiled.parts[axis].origin : 0;
        corner[axis] = origin + first, index[axis] = origin + at, position += at * position_stride;
        ahead = lesser(first + tile.tile, tile.length) - at, is_busy &= ahead > 0;
        if (axis) position_stride *= tile.length;
    }
    const int step = 1 << tiled.tiles[0].thread_bits;
    const int steps = is_busy ? int(ahead + step - 1) >> tiled.tiles[0].thread_bits : 0;
    const i64 plane = tiled.repeats_channels ? i64(block) : block * tiled.repeats;
    const Stored* const x = static_cast<const Stored*>(job.x) + plane * job.plane_size + channel;
    i64 at = (plane * job.positions + position) * job.inner + channel;
    const i64 position_step = position_stride * step, at_step = position_step * job.inner;
    W weights[RANK][TAPS];

    if constexpr (CHANNELS > 0) {
        double origin[RANK];
        if (stage<CHANNELS, THREADS / 32, PART>(tiled, x, corner, origin)) {
            // For single precision, a coordinate within the box can step in fixed point, unless ties matter.
            i64 fixed[RANK], fixed_step[RANK];
#pragma unroll
            for (int axis = 0; axis < RANK; ++axis) {
                fixed[axis] = (mapped(tiled, axis, index) - origin[axis] - (ORDER - 1) / 2.0) * 0x1p32;
                fixed_step[axis] = tiled.slopes[axis][0] * step * 0x1p32;
            }
#pragma unroll RANK == 2 && CHANNELS == 1 ? 2 : 1
            for (int done = 0; done < steps; ++done, index[0] += step, at += at_step) {
                const Stored* window = reinterpret_cast<const Stored*>(shared_memory());
                const auto stride = [&](int axis) {
                    return axis == RANK - 1 ? CHANNELS : int(tiled.tiles[axis].box_stride);
                };
#pragma unroll
                for (int axis = 0; axis < RANK; ++axis) {
                    if constexpr (same_type<Real, float> && ORDER > 0) {
                        weigh(weights[axis], ORDER,
                              unsigned(fixed[axis]) * 0x1p-32f - (ORDER % 2 ? 0 : 0.5f));
                        window += int(fixed[axis] >> 32) * stride(axis);
                        fixed[axis] += fixed_step[axis];
                    } else {
                        const double start = first_tap(weights[axis], ORDER, mapped(tiled, axis, index));
                        window += int(start - origin[axis]) * stride(axis);
                    }
                }
#pragma unroll
                for (int each = 0; each < CHANNELS; ++each)
                    store<Result>(job, at + each, weighted<Real, EXACT>(weights, window + each, stride));
            }
            return;
        }
    }

    const i64 left =
        tiled.repeats_channels ? (job.inner - channel + lanes - 1) >> tiled.channel_bits : job.outer - plane;
    const int repeats = has_points ? 1 : lesser(left, tiled.repeats);
    const i64 x_repeat = tiled.repeats_channels ? lanes : job.plane_size;
    const i64 y_repeat = tiled.repeats_channels ? lanes : job.positions * job.inner;
    u64 next_point[RANK] = {};
    const auto read_point = [&] {
#pragma unroll
        for (int axis = 0; axis < RANK; ++axis) next_point[axis] = point_bits(job, axis, position);
        position += position_step;
    };
    if (has_points && steps > 0) read_point();
    for (int done = 0; done < steps; ++done, index[0] += step, at += at_step) {
        double coordinates[RANK];
#pragma unroll
        for (int axis = 0; axis < RANK; ++axis)
            coordinates[axis] = has_points ? given(job, next_point[axis]) : mapped(tiled, axis, index);
        if (has_points && done + 1 < steps) read_point();
        double starts[RANK];
        bool is_near = true, is_inside = true;
#pragma unroll
        for (int axis = 0; axis < RANK; ++axis) {
            is_near &= locate(job, tiled.axes[axis], ORDER, coordinates[axis], weights[axis], starts[axis]);
            const Part part = placed<PART>(tiled.parts[axis], tiled.axes[axis]);
            is_inside &= starts[axis] >= part.low && starts[axis] + ORDER <= part.high;
        }
        i64 target = at;
        int count = repeats;
        if (!is_near) {
#pragma unroll 1
            for (; count; --count, target += y_repeat) store<Result>(job, target, Real(job.cval));
            continue;
        }
        if (is_inside) {
            const Stored* window = x;
#pragma unroll
            for (int axis = 0; axis < RANK; ++axis) window += i64(starts[axis]) * tiled.axes[axis].stride;
            const auto next_value = [&] {
                window += x_repeat;
                return weighted<Real, EXACT>(weights, window - x_repeat,
                                             [&](int axis) { return tiled.axes[axis].stride; });
            };
#pragma unroll 1
            for (; RANK == 1 && count >= GROUP; count -= GROUP) {
                Real values[GROUP];
#pragma unroll
                for (int i = 0; i < GROUP; ++i) values[i] = next_value();
#pragma unroll
                for (int i = 0; i < GROUP; ++i, target += y_repeat) store<Result>(job, target, values[i]);
            }
#pragma unroll 1
            for (; count; --count, target += y_repeat) store<Result>(job, target, next_value());
            continue;
        }
        EdgeTap<Stored> source{x, 0};
        i64 offsets[RANK][TAPS];
        unsigned filled[RANK];
#pragma unroll
        for (int axis = 0; axis < RANK; ++axis)
            filled[axis] = place_taps<PART>(job, tiled.axes[axis], tiled.parts[axis], ORDER, starts[axis],
                                            offsets[axis]);
        const auto move = [&](EdgeTap<Stored> from, int axis, int tap) {
            return EdgeTap<Stored>{from.sample + picked(offsets[axis], tap),
                                   from.filled | filled[axis] >> tap};
        };
        const auto read = [&](EdgeTap<Stored> tap) {
            return tap.filled & 1 ? Real(job.cval) : Real(*tap.sample);
        };
#pragma unroll 1
        for (; count; --count, source.sample += x_repeat, target += y_repeat)
            store<Result>(job, target, weighted<Real, EXACT>(weights, source, move, read));
    }
}
