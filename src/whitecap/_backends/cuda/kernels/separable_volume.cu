// Three filters in one pass over a floating-point volume. A block owns a tile of HEIGHT by WIDTH and goes
// through the planes, with the next few on their way to shared memory. Threads filter a plane's rows in
// packs, then each filters RUN outputs down one column, and keeps those of the latest planes in registers for
// the third filter. The rows of one plane and the columns of the one before share a turn, and so one barrier.
#include "line_filter.cuh"
#include "shared_memory.cuh"

// The stage's rows, columns and channels are the volume's three axes.
template <class Deep, class Down, class Along> struct VolumeJob {
    Stage stage;
    Deep deep;
    Down down;
    Along along;
    i64 slabs, row_tiles, column_tiles, slab_planes;
};

constexpr int FILLED = 1 << 31; // stands for the offset of a sample beyond a constant boundary, which is zero

// An odd number of packs, so that neighbouring rows start in different banks.
template <class Real> __host__ __device__ constexpr int pitch_for(int length) {
    return (round_up(length, Pack<Real>::SIZE) / Pack<Real>::SIZE | 1) * Pack<Real>::SIZE;
}

template <int MERGE, class Deep, class Down, class Along, int HEIGHT, int WIDTH, int RUN, int BUFFERS,
          bool FILLS, int BLOCKS>
__global__ void __launch_bounds__(HEIGHT / RUN * WIDTH, BLOCKS)
    separable_volume(const __grid_constant__ VolumeJob<Deep, Down, Along> job) {
    using Real = typename Deep::Real;
    constexpr int THREADS = HEIGHT / RUN * WIDTH, PACK = Pack<Real>::SIZE, ROW_RUN = 2 * PACK;
    constexpr int ROWS = HEIGHT + Down::COUNT - 1, SPAN = WIDTH + Along::COUNT - 1;
    constexpr int PITCH = pitch_for<Real>(SPAN), BUFFER = round_up(ROWS * PITCH, THREADS);
    constexpr int NARROW = pitch_for<Real>(WIDTH), COPIES = BUFFER / THREADS;
    static_assert(BUFFERS % 2 == 0 && ROWS * WIDTH <= THREADS * ROW_RUN);
    const Stage& stage = job.stage;
    Real *samples = reinterpret_cast<Real*>(shared_memory()), *filtered = samples + BUFFERS * BUFFER;
    int* sources = reinterpret_cast<int*>(filtered + 2 * ROWS * NARROW);

    const unsigned across = job.column_tiles, down = job.row_tiles, slabs = job.slabs;
    const unsigned band = blockIdx.x / across, slab = band / down;
    const int thread = threadIdx.x, top = band % down * HEIGHT, left = blockIdx.x % across * WIDTH;
    const i64 volume = slab / slabs, front = slab % slabs * job.slab_planes;
    const int count = lesser(job.slab_planes, stage.rows - front) + Deep::COUNT - 1;

    // These lists borrow the space of the filtered rows.
    int *rows = reinterpret_cast<int*>(filtered), *columns = rows + ROWS;
#pragma unroll 1
    for (int i = thread; i < ROWS + SPAN + count; i += THREADS) {
        if (i < ROWS) rows[i] = job.down.source(top - job.down.centre + i, stage.columns);
        else if (i < ROWS + SPAN)
            rows[i] = job.along.source(left - job.along.centre + i - ROWS, stage.channels);
        else
            sources[i - ROWS - SPAN] = job.deep.source(front - job.deep.centre + i - ROWS - SPAN, stage.rows);
    }
    for (int i = thread; FILLS && i < BUFFERS * BUFFER; i += THREADS) samples[i] = 0;
    __syncthreads();
    int offsets[COPIES];
#pragma unroll
    for (int i = 0; i < COPIES; ++i) {
        const int place = i * THREADS + thread;
        const int row = rows[lesser(place / PITCH, ROWS - 1)],
                  column = columns[lesser(place % PITCH, SPAN - 1)];
        const i64 bytes = row * stage.column_step + column * stage.channel_step;
        offsets[i] = FILLS && (row | column) < 0 ? FILLED : bytes / i64(sizeof(Real));
    }

    const Real* x = moved(static_cast<const Real*>(stage.x), volume * stage.plane_step);
    const auto fetch = [&](int n, int buffer) {
        if (n < count && !(FILLS && sources[n] < 0)) {
            const Real* plane = moved(x, sources[n] * stage.row_step);
#pragma unroll
            for (int i = 0; i < COPIES; ++i)
                if (!FILLS || offsets[i] != FILLED)
                    copy_async(samples + buffer * BUFFER + i * THREADS + thread, plane + offsets[i]);
        }
        close_copies();
    };
    const auto filter_rows = [&](const Real* from, Real* to) {
        const int row = thread % ROWS, first = thread / ROWS * ROW_RUN;
        if (first >= WIDTH) return;
        Real window[ROW_RUN + Along::COUNT - 1], sums[ROW_RUN];
        load_packs(window, from + row * PITCH + first);
        job.along.run(sums, nullptr, [&](int i) { return window[i]; });
#pragma unroll
        for (int done = 0; done < ROW_RUN; done += PACK) {
            Pack<Real> pack;
#pragma unroll
            for (int i = 0; i < PACK; ++i) pack.items[i] = sums[done + i];
            *reinterpret_cast<Pack<Real>*>(to + row * NARROW + first + done) = pack;
        }
    };

    const int row = thread / WIDTH * RUN, column = thread % WIDTH;
    const int kept = left + column < stage.channels ? lesser<i64>(stage.columns - top - row, RUN) : 0;
    const int row_length = stage.channels;
    Real* y = static_cast<Real*>(stage.y) +
              ((volume * stage.rows + front) * stage.columns + top + row) * stage.channels + left + column;
    Real latest[RUN][Deep::COUNT] = {}, earlier[RUN] = {};
    const auto load_earlier = [&] { // a turn before they are needed
#pragma unroll
        for (int r = 0; r < RUN; ++r)
            if ((MERGE & ADDS) != 0 && r < kept) earlier[r] = y[r * row_length];
    };
    load_earlier();
    const auto finish = [&](int n, const Real* from) {
        const int stored = n >= Deep::COUNT - 1 ? kept : 0;
        Real window[RUN + Down::COUNT - 1], sums[RUN];
#pragma unroll
        for (int i = 0; i < RUN + Down::COUNT - 1; ++i) window[i] = from[(row + i) * NARROW + column];
        job.down.run(sums, nullptr, [&](int i) { return window[i]; });
#pragma unroll
        for (int r = 0; r < RUN; ++r) {
#pragma unroll
            for (int i = 1; i < Deep::COUNT; ++i) latest[r][i - 1] = latest[r][i];
            latest[r][Deep::COUNT - 1] = FILLS && sources[n] < 0 ? 0 : sums[r];
            Real sum[1];
            job.deep.run(sum, nullptr, [&](int i) { return latest[r][i]; });
            if (r < stored) y[r * row_length] = merged(MERGE, sum[0], earlier[r]);
        }
        if (n >= Deep::COUNT - 1) y += stage.columns * stage.channels;
        if (n + 1 < count) load_earlier();
    };

#pragma unroll
    for (int n = 0; n < BUFFERS - 1; ++n) fetch(n, n);
    await_copies<BUFFERS - 2>();
    __syncthreads();
    fetch(BUFFERS - 1, BUFFERS - 1);
    filter_rows(samples, filtered);
    // Unrolled turns have their buffers at fixed places, and move `latest` along once for all.
#pragma unroll 1
    for (int first = 0; first < count; first += BUFFERS) {
#pragma unroll
        for (int turn = 0; turn < BUFFERS; ++turn) {
            if (first + turn >= count) return;
            await_copies<BUFFERS - 2>();
            __syncthreads();
            filter_rows(samples + (turn + 1) % BUFFERS * BUFFER, filtered + (turn + 1) % 2 * ROWS * NARROW);
            finish(first + turn, filtered + turn % 2 * ROWS * NARROW);
            fetch(first + turn + BUFFERS, turn);
        }
    }
}
