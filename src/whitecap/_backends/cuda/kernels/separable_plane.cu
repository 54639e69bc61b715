// Two filters in one pass over memory. Each thread loads its own column of a tile straight into registers,
// filters RUN rows of it, and leaves them in shared memory. The threads then turn: neighbours take
// neighbouring rows, whose odd pitch spreads them over the banks, and each filters RUN outputs along its row.
// Every access is a single sample, so odd widths, strides and interleaved channels cost nothing extra.
#include "line_filter.cuh"
#include "shared_memory.cuh"

template <class Down, class Along> struct PlaneJob {
    Stage stage;
    Down down;
    Along along;
    i64 row_tiles, column_tiles, width; // of a tile's outputs, in pixels
};

template <class Stored, class Out, int MERGE, class Down, class Along, int RUN, int CHANNELS, int THREADS,
          int BLOCKS>
__global__ void __launch_bounds__(THREADS, BLOCKS)
    separable_plane(const __grid_constant__ PlaneJob<Down, Along> job) {
    using Real = typename Down::Real;
    constexpr int PITCH = THREADS + 1;
    const Stage& stage = job.stage;
    const unsigned across = job.column_tiles, down = job.row_tiles, band = blockIdx.x / across,
                   thread = threadIdx.x;
    const i64 plane = band / down, first_row = i64(band % down) * RUN;
    const i64 first_column = blockIdx.x % across * job.width, top = first_row - job.down.centre;
    const int width = lesser(job.width, stage.columns - first_column);
    Real* tile = reinterpret_cast<Real*>(shared_memory());
    int* after_tile = reinterpret_cast<int*>(tile + RUN * PITCH);
    const int* sources = listed_rows(after_tile, job.down, RUN, top, stage.rows);

    Real sums[RUN];
    if (const int pixel = thread / CHANNELS, channel = thread % CHANNELS;
        pixel < width + int(job.along.size) - 1) {
        const i64 column = job.along.source(first_column - job.along.centre + pixel, stage.columns);
        const Real fill = stage.fill(channel);
        if (column >= 0) {
            const i64 offset =
                plane * stage.plane_step + column * stage.column_step + channel * stage.channel_step;
            run_down(sums, job.down, stage, moved(static_cast<const Stored*>(stage.x), offset), top, sources,
                     fill);
#pragma unroll
            for (int r = 0; r < RUN; ++r)
                tile[r * PITCH + thread] = is_real<Out> ? sums[r] : Real(truncated<Out>(sums[r]));
        } else {
#pragma unroll 1
            for (int r = 0; r < RUN; ++r) tile[r * PITCH + thread] = fill;
        }
    }
    __syncthreads();

    const int task = thread / RUN, first = task / CHANNELS * RUN;
    Real* mine = tile + thread % RUN * PITCH + first * CHANNELS + task % CHANNELS;
    if (first < width) job.along.run(sums, nullptr, [&](int i) { return mine[i * CHANNELS]; });
    __syncthreads();
    if (first < width) {
#pragma unroll
        for (int r = 0; r < RUN; ++r) mine[r * CHANNELS] = sums[r];
    }
    __syncthreads();

    if (thread < width * CHANNELS) {
        Out* to = static_cast<Out*>(stage.y) +
                  ((plane * stage.rows + first_row) * stage.columns + first_column) * CHANNELS;
        const unsigned step = stage.columns * CHANNELS * sizeof(Out);
        const auto value = [&](int r) { return tile[r * PITCH + thread]; };
        if (first_row + RUN <= stage.rows) store_run<RUN, MERGE>(to + thread, step, RUN, value);
        else store_run<RUN, MERGE>(to + thread, step, stage.rows - first_row, value);
    }
}
