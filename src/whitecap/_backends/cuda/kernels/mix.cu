// ALONG neighbouring threads take a tile of one line, and each mixes every ALONG-th sample of it. That keeps
// loads and stores together, and spreads the cost of a sine over ITEMS samples. Short lines get a small
// ALONG.
#include "mixed_signal.cuh"

template <class Stored, class Real> struct MixJob {
    MixedSignal<Stored, Real> x;
    Complex<Real>* y;
    const u64* increments; // one for each line, if not null
    i64 tiles;             // of a line
};

template <class Stored, class Real, int THREADS, int ALONG, int ITEMS>
__global__ void __launch_bounds__(THREADS) mix(const __grid_constant__ MixJob<Stored, Real> job) {
    const u64 tile = u64(blockIdx.x) * (THREADS / ALONG) + threadIdx.x / ALONG;
    const i64 line = tile / job.tiles, length = job.x.length;
    const i64 index = (tile - line * job.tiles) * (ALONG * ITEMS) + threadIdx.x % ALONG;
    if (line >= job.x.lines || index >= length) return;
    const int count = lesser<i64>(ITEMS, (length - index + ALONG - 1) / ALONG);
    job.x.template mix_run<ALONG, 1, ITEMS>(job.y + line * length + index, job.x.start_of(line), index, ALONG,
                                            count, job.increments ? job.increments[line] : job.x.increment);
}
