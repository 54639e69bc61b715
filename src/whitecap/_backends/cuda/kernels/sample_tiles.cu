// B-spline values, in compact tiles of the output so that a block's taps share cache lines. A thread steps
// along the first axis, and uses each position's taps for several channels or planes. Under an affine map,
// a tile that needs no boundary first copies its bounding box to shared memory, where a slanted row of taps
// costs one access and not one for each cache line.
#include "shared_memory.cuh"
#include "spline.cuh"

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
};

__host__ __device__ constexpr int power(int base, int exponent) {
    return exponent ? base * power(base, exponent - 1) : 1;
}

// The sum of the coefficients that `read(taps)` gives, with a tap for each axis.
template <class Real, bool EXACT, class W, int RANK, int TAPS, class Read>
__device__ __forceinline__ Real weighted(const W (&weights)[RANK][TAPS], Read read) {
    constexpr int COUNT = power(TAPS, RANK);
    Real sums[RANK] = {};
    int taps[RANK] = {};
    Real level = 0;
    bool is_flat = RANK == 1 && !EXACT;
#pragma unroll
    for (int done = 0; done < COUNT; ++done) {
        Real term = read(taps);
        is_flat &= done == 0 || term == level, level = term;
        if constexpr (EXACT) {
#pragma unroll
            for (int axis = 0; axis < RANK; ++axis) term = plain(term * weights[axis][taps[axis]]);
            sums[0] += term;
        }
        bool carries = true;
#pragma unroll
        for (int axis = RANK - 1; axis >= 0; --axis) {
            if (!carries) continue;
            if constexpr (!EXACT) {
                const Real weight = plain(weights[axis][taps[axis]]);
                term = sums[axis] = taps[axis] ? sums[axis] + weight * term : weight * term;
            }
            carries = taps[axis] == TAPS - 1;
            taps[axis] = carries ? 0 : taps[axis] + 1;
        }
    }
    // A flat line stays exactly flat, so that `cval` survives the later passes of a separable map.
    return is_flat && plain(weights[0][0]) == plain(weights[0][0]) ? level : sums[0];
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
template <int CHANNELS, class Stored, int RANK>
__device__ __forceinline__ bool stage(const TileJob<RANK>& job, const Stored* x, const double (&corner)[RANK],
                                      double (&origin)[RANK]) {
#pragma unroll
    for (int axis = 0; axis < RANK; ++axis) {
        origin[axis] = floor(mapped(job, axis, corner) + job.tiles[axis].box_start);
        if (!(origin[axis] >= 0 && origin[axis] + int(job.tiles[axis].box - 1) <= job.axes[axis].last))
            return false;
        x += i64(origin[axis]) * job.axes[axis].stride;
    }
    const int layers = RANK == 3 ? job.tiles[0].box : 1, rows = job.tiles[RANK - 2].box;
    const int columns = job.tiles[RANK - 1].box * CHANNELS, pitch = job.tiles[RANK - 2].box_stride;
    const int warp = threadIdx.x / 32, warps = blockDim.x / 32;
    const i64 stride = job.axes[RANK - 2].stride;
    for (int layer = 0; layer < layers; ++layer) {
#pragma unroll 1
        for (int column = threadIdx.x % 32; column < columns; column += 32) {
            Stored* to = reinterpret_cast<Stored*>(shared_memory()) + (layer * rows + warp) * pitch + column;
            const Stored* from = x + layer * job.axes[0].stride + warp * stride + column;
#pragma unroll 4
            for (int row = warp; row < rows; row += warps, to += warps * pitch, from += warps * stride)
                copy_async(to, from);
        }
    }
    await_copies();
    __syncthreads();
    return true;
}

// CHANNELS is the number of them to stage, or 0 to read every tap through the cache.
template <class Stored, class Real, int ORDER, int RANK, bool EXACT, int CHANNELS, int THREADS, int BLOCKS>
__global__ void __launch_bounds__(THREADS, BLOCKS) sample_tiles(const __grid_constant__ TileJob<RANK> tiled) {
    using W = typename WeightOf<Real>::type;
    constexpr int TAPS = ORDER + 1, GROUP = RANK == 1 ? 4 : 1; // a group's loads are in flight together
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
        corner[axis] = first, index[axis] = at, position += at * position_stride;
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
        if (stage<CHANNELS>(tiled, x, corner, origin)) {
            // For single precision, a coordinate within the box can step in fixed point.
            i64 fixed[RANK], fixed_step[RANK];
#pragma unroll
            for (int axis = 0; axis < RANK; ++axis) {
                fixed[axis] = (mapped(tiled, axis, index) - origin[axis] - (ORDER - 1) / 2.0) * 0x1p32;
                fixed_step[axis] = tiled.slopes[axis][0] * step * 0x1p32;
            }
#pragma unroll 2
            for (int done = 0; done < steps; ++done, index[0] += step, at += at_step) {
                const Stored* window = reinterpret_cast<const Stored*>(shared_memory());
                const auto stride = [&](int axis) {
                    return axis == RANK - 1 ? CHANNELS : int(tiled.tiles[axis].box_stride);
                };
#pragma unroll
                for (int axis = 0; axis < RANK; ++axis) {
                    if constexpr (same_type<Real, float>) {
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
                    store(job, at + each, weighted<Real, EXACT>(weights, [&](const int* taps) {
                              const Stored* tap = window + each;
#pragma unroll
                              for (int axis = 0; axis < RANK; ++axis) tap += taps[axis] * stride(axis);
                              return *tap;
                          }));
            }
            return;
        }
    }

    const i64 left =
        tiled.repeats_channels ? (job.inner - channel + lanes - 1) >> tiled.channel_bits : job.outer - plane;
    const int repeats = lesser(left, tiled.repeats);
    const i64 x_repeat = tiled.repeats_channels ? lanes : job.plane_size;
    const i64 y_repeat = tiled.repeats_channels ? lanes : job.positions * job.inner;
    for (int done = 0; done < steps; ++done, index[0] += step, position += position_step, at += at_step) {
        double coordinates[RANK];
#pragma unroll
        for (int axis = 0; axis < RANK; ++axis)
            coordinates[axis] = job.points ? given(job, axis, position) : mapped(tiled, axis, index);
        i64 offsets[RANK][TAPS];
        unsigned filled[RANK], any_filled = 0;
        bool is_near = true;
#pragma unroll
        for (int axis = 0; axis < RANK; ++axis) {
            is_near = is_near && locate(job, tiled.axes[axis], ORDER, coordinates[axis], offsets[axis],
                                        weights[axis], filled[axis]);
            if (is_near) any_filled |= filled[axis];
        }
        const auto value = [&](int repeat, bool may_fill) {
            return weighted<Real, EXACT>(weights, [&](const int* taps) {
                const Stored* tap = x + repeat * x_repeat;
                unsigned is_filled = 0;
#pragma unroll
                for (int axis = 0; axis < RANK; ++axis)
                    tap += offsets[axis][taps[axis]], is_filled |= filled[axis] >> taps[axis] & 1;
                return may_fill && is_filled ? Real(job.cval) : Real(*tap);
            });
        };
        int repeat = 0;
        if (is_near && !any_filled) {
#pragma unroll 1
            for (; repeat + GROUP <= repeats; repeat += GROUP) {
                Real values[GROUP];
#pragma unroll
                for (int i = 0; i < GROUP; ++i) values[i] = value(repeat + i, false);
#pragma unroll
                for (int i = 0; i < GROUP; ++i) store(job, at + (repeat + i) * y_repeat, values[i]);
            }
        }
#pragma unroll 1
        for (; repeat < repeats; ++repeat)
            store(job, at + repeat * y_repeat, is_near ? value(repeat, true) : Real(job.cval));
    }
}
