// One filter, along lines that interleave widely in memory or along lines that hardly do.
#include "line_filter.cuh"
#include "shared_memory.cuh"

template <class Filter> struct DownJob {
    Stage stage;
    Filter filter;
    i64 bands, abreast; // runs down a line, and blocks side by side
};

// Neighbouring threads take neighbouring lines, and each filters RUN outputs straight from global memory.
// A few blocks abreast go all the way down before the next start, so that their halos are still in L2.
template <class Stored, class Out, int MERGE, class Filter, int RUN, bool HAS_BLOCKS, int THREADS, int BLOCKS>
__global__ void __launch_bounds__(THREADS, BLOCKS)
    separable_down(const __grid_constant__ DownJob<Filter> job) {
    using Real = typename Filter::Real;
    const Stage& stage = job.stage;
    const unsigned abreast = job.abreast, bands = job.bands, band = blockIdx.x / abreast % bands;
    const u64 line =
        u64(blockIdx.x / abreast / bands * abreast + blockIdx.x % abreast) * THREADS + threadIdx.x;
    const i64 first_row = i64(band) * RUN, top = first_row - job.filter.centre;
    const int* sources =
        listed_rows(reinterpret_cast<int*>(shared_memory()), job.filter, RUN, top, stage.rows);
    const i64 plane = line / stage.channels, channel = line % stage.channels;
    if (plane >= stage.planes) return;

    const Stored* column =
        moved(static_cast<const Stored*>(stage.x), plane * stage.plane_step + channel * stage.channel_step);
    const Real fill = stage.fill(channel);
    Real sums[RUN];
    if constexpr (HAS_BLOCKS) {
        const i64 lines = stage.planes * stage.channels;
        const double* blocks = static_cast<const double*>(stage.table) + band * lines + line;
        run_down(sums, job.filter, stage, column, top, sources, fill,
                 [&](int b) { return blocks[b * lines]; });
    } else {
        run_down(sums, job.filter, stage, column, top, sources, fill);
    }
    Out* to = static_cast<Out*>(stage.y) + (plane * stage.rows + first_row) * stage.channels + channel;
    store_run<RUN, MERGE>(to, stage.channels * sizeof(Out), lesser<i64>(RUN, stage.rows - first_row),
                          [&](int r) { return sums[r]; });
}

template <class Filter> struct AlongJob {
    Stage stage;
    Filter filter;
    i64 runs, height, tiles; // runs along a tile's row, its rows, and tiles along a plane
    i64 pitch, block_pitch;  // of a row's samples, and of a long box's sums of RUN of them
};

// A team of threads copies a stretch of one plane's lines into shared memory, with its halo. Each thread
// filters RUN outputs of one line; RUN is odd, so they meet different banks. The sums leave by way of shared
// memory too.
template <class Stored, class Out, int MERGE, class Filter, int RUN, int THREADS, int BLOCKS>
__global__ void __launch_bounds__(THREADS, BLOCKS)
    separable_along(const __grid_constant__ AlongJob<Filter> job) {
    using Real = typename Filter::Real;
    constexpr int BATCH = RUN + 3;
    const Stage& stage = job.stage;
    const Filter& filter = job.filter;
    const int channels = stage.channels, runs = job.runs, team = runs * channels, row = threadIdx.x / team;
    const int member = threadIdx.x % team, run = member / channels, channel = member % channels;
    const unsigned tiles = job.tiles;
    const i64 plane = blockIdx.x / tiles * job.height + row, first = i64(blockIdx.x % tiles) * runs * RUN;
    const bool is_used = row < job.height && plane < stage.planes;
    const int width = is_used ? lesser<i64>(runs * RUN, stage.rows - first) : 0;
    const int span = is_used ? width + filter.size - 1 : 0;
    Real* samples = reinterpret_cast<Real*>(shared_memory()) + row * int(job.pitch) + channel;

    const i64 left = first - filter.centre;
    const int begin = greater<i64>(-left, 0), end = lesser<i64>(span, stage.rows - left);
    const Stored* line =
        moved(static_cast<const Stored*>(stage.x), plane * stage.plane_step + channel * stage.channel_step);
    const i64 jump = runs * stage.row_step;
#pragma unroll 1
    for (int at = run; at < end; at += BATCH * runs) {
        const Stored* from = moved(line, (left + at) * stage.row_step);
        const auto is_inside = [&](int i) { return unsigned(at - begin + i * runs) < unsigned(end - begin); };
        Stored held[BATCH] = {};
#pragma unroll
        for (int i = 0; i < BATCH; ++i, from = moved(from, jump))
            if (is_inside(i)) held[i] = *from;
#pragma unroll
        for (int i = 0; i < BATCH; ++i)
            if (is_inside(i)) samples[at * channels + i * team] = Real(held[i]);
    }
#pragma unroll 1
    for (int outside = run; is_used && outside < begin + span - end; outside += runs) {
        const int at = outside < begin ? outside : outside - begin + end;
        const i64 index = filter.source(left + at, stage.rows);
        samples[at * channels] =
            index < 0 ? Real(stage.fill(channel)) : Real(*moved(line, index * stage.row_step));
    }
    __syncthreads();

    Real sums[RUN];
    Real* mine = samples + run * RUN * channels;
    const auto sample = [&](int i) { return mine[i * channels]; };
    if constexpr (Filter::FORM == BOX && Filter::COUNT == 0) {
        Real* blocks = samples + int(job.pitch - job.block_pitch) + run * channels;
#pragma unroll 1
        for (int b = 0; (run + b + 1) * RUN <= span; b += runs)
            blocks[b * channels] = Filter::template total<RUN>(b * RUN, sample);
        __syncthreads();
        if (run * RUN < width) filter.run(sums, nullptr, sample, [&](int b) { return blocks[b * channels]; });
    } else if (run * RUN < width) {
        filter.run(sums, stage.table, sample);
    }
    __syncthreads();
    if (run * RUN < width) {
#pragma unroll
        for (int r = 0; r < RUN; ++r) mine[r * channels] = sums[r];
    }
    __syncthreads();
    Out* to = static_cast<Out*>(stage.y) + (plane * stage.rows + first) * channels + member;
    store_run<RUN, MERGE>(to, team * sizeof(Out), (width - run + runs - 1) / runs,
                          [&](int r) { return samples[run * channels + r * team]; });
}
