// A box over the last two axes, in one pass. A block walks down a strip, ROWS rows at a time. Each thread
// filters its own column of the tile, then ROWS pixels of one row, and then stores its own column again.
#include "extremum_slide.cuh"

// A run of 1 stands for no window along that axis.
template <class T, bool GREATEST, int ROWS, int RUN_DOWN, int RUN_ALONG, int THREADS, int BLOCKS>
__global__ void __launch_bounds__(THREADS, BLOCKS) box(const BoxJob<T> job) {
    const Tiles<T>& tiles = job.tiles;
    constexpr int PITCH = THREADS + 1;
    const int margin = tiles.down.extent - 1, channels = tiles.channels, task = threadIdx.x / ROWS;
    const int start = task / channels * channels * ROWS + task % channels;
    Cell<T>* const cells = reinterpret_cast<Cell<T>*>(shared_memory());
    Cell<T>*const own = cells + threadIdx.x, *const stretch = cells + threadIdx.x % ROWS * PITCH + start;

    auto place = tiles.of_thread();
    const T* plane = job.x + place.plane * tiles.down.length * tiles.width;
    const i64 stop = lesser(place.row + tiles.band_rows, tiles.rows);
    const i64 column = place.column - tiles.along.centre * channels;
    Cell<T> results[ROWS];
    // Each turn asks for the next rows before it stores the last ones.
    for (i64 next = place.row, kept = 0;; next += ROWS, kept = margin) {
        if (next < stop) {
            const int count = lesser(stop - next, i64(ROWS)) + margin - kept;
#pragma unroll 4
            for (int i = 0; i < int(kept); ++i) own[i * PITCH] = own[(i + ROWS) * PITCH];
            tiles.stage(own + kept * PITCH, PITCH, plane, next + kept - tiles.down.centre, column, count);
        }
        if (next > place.row) tiles.store(job.out, place, results);
        if (next >= stop) return;
        place.row = next;
        await_copies();
        if constexpr (RUN_DOWN > 1 || RUN_ALONG == 1)
            slide<GREATEST, RUN_DOWN>(results, own, PITCH, margin + 1);
        if constexpr (RUN_ALONG > 1) {
            if constexpr (RUN_DOWN > 1) {
#pragma unroll
                for (int i = 0; i < ROWS; ++i) own[i * PITCH] = results[i];
            }
            __syncthreads();
            const bool wanted = start < int(tiles.useful);
            if (wanted && channels == 1) slide<GREATEST, RUN_ALONG>(results, stretch, 1, tiles.along.extent);
            else if (wanted) slide<GREATEST, RUN_ALONG>(results, stretch, channels, tiles.along.extent);
            __syncthreads();
            if (wanted) {
#pragma unroll
                for (int i = 0; i < ROWS; ++i) stretch[i * channels] = results[i];
            }
            __syncthreads();
#pragma unroll
            for (int i = 0; i < ROWS; ++i) results[i] = own[i * PITCH];
        }
    }
}
