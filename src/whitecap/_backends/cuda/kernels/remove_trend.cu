// A block takes one share of a few lines, with `lanes` threads on each line. Neighbouring threads lie along
// a line, or across lines where those interleave in memory. With one share, a single launch measures and
// subtracts, and its second reading comes from the cache. Otherwise one launch stores each share's moments
// and a second adds them up, in a fixed order, and subtracts.
#include "signal.cuh"

template <class Stored, class Real> struct TrendJob {
    Signal<Stored, Real, false> x;
    typename Signal<Stored, Real, false>::Sample* out;
    void* shares; // [line][share] of Moments
    i64 share_count, share_length, lanes, across;
    double slope_scale;
    i64 measures, subtracts;
};

// The sums of x, and of x times its offset from the middle of the line.
template <class Wide> struct Moments {
    Wide total, tilt;
    __device__ void add(const Moments& other) { total = total + other.total, tilt = tilt + other.tilt; }
};

template <class Stored, class Real>
__global__ void remove_trend(const __grid_constant__ TrendJob<Stored, Real> job) {
    using Sample = typename Signal<Stored, Real, false>::Sample;
    using Wide = typename Number<double, is_complex<Stored>>::type;
    constexpr int BATCH = 8; // loads in flight
    const int lanes = job.lanes, block_lines = blockDim.x / lanes;
    const int lane = job.across ? threadIdx.x / block_lines : threadIdx.x % lanes;
    const int slot = job.across ? threadIdx.x % block_lines : threadIdx.x / lanes;
    const int lane_pitch = job.across ? block_lines : 1;
    const i64 share = blockIdx.x % unsigned(job.share_count);
    const i64 line = i64(blockIdx.x / unsigned(job.share_count)) * block_lines + slot;
    const bool exists = line < job.x.lines;
    const i64 first = share * job.share_length + lane;
    const i64 stop = exists ? lesser((share + 1) * job.share_length, job.x.length) : 0;
    const Stored* start = job.x.start_of(exists ? line : 0);
    const double middle = 0.5 * (job.x.length - 1);
    Moments<Wide>* shares = (Moments<Wide>*)job.shares + line * job.share_count;

    const auto for_each_sample = [&](auto visit) {
        for (i64 index = first; index < stop; index += BATCH * lanes) {
            Stored stored[BATCH] = {};
#pragma unroll
            for (int i = 0; i < BATCH; ++i)
                if (index + i * lanes < stop) stored[i] = start[(index + i * lanes) * job.x.step];
            double offset = index - middle;
#pragma unroll
            for (int i = 0; i < BATCH; ++i, offset += lanes)
                if (index + i * lanes < stop) visit(index + i * lanes, offset, widened<Wide>(stored[i]));
        }
    };

    Moments<Wide> sum{};
    if (job.measures) for_each_sample([&](i64, double offset, Wide x) { sum.add({x, offset * x}); });
    else if (exists)
        for (i64 other = lane; other < job.share_count; other += lanes) sum.add(shares[other]);

    Moments<Wide>* mine = (Moments<Wide>*)shared_memory() + threadIdx.x;
    *mine = sum;
    __syncthreads();
    for (int half = lanes / 2; half > 0; half /= 2) {
        if (lane < half) mine->add(mine[half * lane_pitch]);
        __syncthreads();
    }
    sum = mine[-lane * lane_pitch];
    if (!job.subtracts) {
        if (exists && lane == 0) shares[share] = sum;
        return;
    }

    const Wide mean = (1.0 / job.x.length) * sum.total;
    const Wide slope = job.slope_scale != 0 ? job.slope_scale * sum.tilt : Wide{};
    Sample* out = job.out + job.x.dense_index(line, 0, job.x.length);
    for_each_sample([&](i64 index, double offset, Wide x) {
        out[index * job.x.inner] = widened<Sample>(x - (mean + offset * slope));
    });
}
