// The twin of _core/phasors.py. A group of `lanes` threads sums one frequency over one share of the times, so
// a few frequencies fill the GPU as well as many do. Neighbouring groups take neighbouring frequencies and
// read the same times. With one share, the group also makes the fit; otherwise a second launch adds the
// shares, in a fixed order, and makes it.
#include "numbers.cuh"
#include "turns.cuh"

enum Measure : i64 { MEAN, POWER, NORMALIZE, AMPLITUDE };
enum { C, S, CC, CS, YC, YS, W, Y, YY, SUMS };

struct PhasorJob {
    const double *times, *frequencies, *values, *weights; // the last two may be null
    double *shares, *out;                                 // the shares are [sum][frequency][share]
    i64 samples, frequency_count, share_count, share_length;
    Measure measure;
    i64 floating_mean, lanes;
};

template <int COUNT> __device__ void add_across(double (&sums)[SUMS], int lanes) {
    for (int distance = lanes / 2; distance > 0; distance /= 2)
#pragma unroll
        for (int n = 0; n < COUNT; ++n) sums[n] += __shfl_xor_sync(~0u, sums[n], distance);
}

template <bool FITS> __device__ void finish(const PhasorJob& job, i64 frequency, const double (&sums)[SUMS]) {
    Complex<double>* complex_out = (Complex<double>*)job.out;
    if constexpr (!FITS) {
        complex_out[frequency] = {sums[C] / job.samples, sums[S] / job.samples};
    } else {
        const double w = sums[W], c = sums[C] / w, s = sums[S] / w, y = sums[Y] / w;
        double cc = sums[CC] / w, cs = sums[CS] / w, yc = sums[YC] / w, ys = sums[YS] / w, yy = sums[YY] / w;
        double ss = 1 - cc;
        if (job.floating_mean) cc -= c * c, ss -= s * s, cs -= c * s, yc -= y * c, ys -= y * s, yy -= y * y;
        double sine, cosine;
        sincos(0.5 * atan2(2 * cs, cc - ss), &sine, &cosine);
        const double moved = (2 * cs * cosine + (ss - cc) * sine) * sine, least_spread = 0x1p-53;
        const double along = yc * cosine + ys * sine, across = ys * cosine - yc * sine;
        const double a = along / greater(cc + moved, least_spread);
        const double b = across / greater(ss - moved, least_spread);
        const double explained = a * along + b * across;
        if (job.measure == AMPLITUDE) complex_out[frequency] = {a * cosine - b * sine, a * sine + b * cosine};
        else job.out[frequency] = job.measure == POWER ? explained * (0.5 * job.samples) : explained / yy;
    }
}

template <bool FITS> __global__ void sum_phasors(const __grid_constant__ PhasorJob job) {
    constexpr int COUNT = FITS ? SUMS : 2;
    const int lanes = job.lanes, lane = threadIdx.x % lanes;
    const u64 group = u64(blockIdx.x) * (blockDim.x / lanes) + threadIdx.x / lanes;
    const i64 share = group / u64(job.frequency_count), frequency = group - share * job.frequency_count;
    const i64 stop = lesser((share + 1) * job.share_length, job.samples);
    const double rate = job.frequencies[frequency];
    double sums[SUMS] = {};
#pragma unroll 2
    for (i64 i = share * job.share_length + lane; i < stop; i += lanes) {
        const double w = FITS && job.weights ? job.weights[i] : 1.0, y = FITS ? job.values[i] : 0.0;
        double s, c;
        sincos(within_a_turn(rate * job.times[i]), &s, &c);
        const double wc = w * c, wy = w * y;
        sums[C] += wc, sums[S] += w * s, sums[CC] += wc * c, sums[CS] += wc * s;
        sums[YC] += wy * c, sums[YS] += wy * s, sums[W] += w, sums[Y] += wy, sums[YY] += wy * y;
    }
    add_across<COUNT>(sums, lanes);
    if (lane != 0 || share >= job.share_count) return;
    if (job.share_count == 1) return finish<FITS>(job, frequency, sums);
#pragma unroll
    for (int n = 0; n < COUNT; ++n)
        job.shares[(n * job.frequency_count + frequency) * job.share_count + share] = sums[n];
}

template <bool FITS> __global__ void join_phasors(const __grid_constant__ PhasorJob job) {
    constexpr int COUNT = FITS ? SUMS : 2;
    const int lanes = job.lanes, lane = threadIdx.x % lanes;
    const i64 frequency = i64(blockIdx.x) * (blockDim.x / lanes) + threadIdx.x / lanes;
    const bool exists = frequency < job.frequency_count;
    double sums[SUMS] = {};
#pragma unroll 4
    for (i64 share = lane; share < (exists ? job.share_count : 0); share += lanes)
#pragma unroll
        for (int n = 0; n < COUNT; ++n)
            sums[n] += job.shares[(n * job.frequency_count + frequency) * job.share_count + share];
    add_across<COUNT>(sums, lanes);
    if (exists && lane == 0) finish<FITS>(job, frequency, sums);
}
