// A box over the last two axes, in one pass. Each thread filters its own column of a tile, then ROWS pixels
// of one row, and then stores its own column again, so that every access to memory runs along the rows.
#include "extremum_slide.cuh"

// A run of 1 stands for no window along that axis.
template <class T, bool GREATEST, int ROWS, int RUN_DOWN, int RUN_ALONG, int THREADS, int BLOCKS>
__global__ void __launch_bounds__(THREADS, BLOCKS) box(const BoxJob<T> job) {
    const Tiles<T>& tiles = job.tiles;
    constexpr int PITCH = THREADS + 1;
    const int channels = tiles.channels, task = threadIdx.x / ROWS;
    const int start = task / channels * channels * ROWS + task % channels;
    Cell<T>* const cells = reinterpret_cast<Cell<T>*>(shared_memory());
    Cell<T>*const own = cells + threadIdx.x, *const stretch = cells + threadIdx.x % ROWS * PITCH + start;

    const auto place = tiles.of_thread();
    const T* plane = job.x + place.plane * tiles.down.length * tiles.width;
    const int count = lesser(tiles.rows - place.row, i64(ROWS)) + tiles.down.extent - 1;
    tiles.stage(own, PITCH, plane, place.row - tiles.down.centre,
                place.column - tiles.along.centre * channels, count);
    await_copies();

    Cell<T> results[ROWS];
    if constexpr (RUN_DOWN > 1 || RUN_ALONG == 1)
        slide<GREATEST, RUN_DOWN>(results, own, PITCH, tiles.down.extent);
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
    tiles.store(job.out, place, results);
}
