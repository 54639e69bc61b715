// The passes around cuFFT, for transforms that no team can hold. Each segment of a batch is one row.
#include "block_fft.cuh"
#include "segments.cuh"

// A warp takes one chunk of a row, so that one long segment spreads over the GPU as many short ones do.
template <class Real, class Stored, class Cut> struct CutJob {
    using Wide = typename Number<double, is_complex<Stored>>::type;
    struct Moments {
        Wide sum, ramped;
    };

    Signal<Stored, Real, false> x;
    Segments segments;
    Batch batch;
    i64 origin, chunks, chunk_length;
    const Real* window; // null for a flat one
    Moments* moments;   // [row][chunk]; unused if a row is one chunk
    Cut* rows;
};

template <class Job> struct Chunk {
    using Moments = typename Job::Moments;
    using Samples = Stretch<decltype(Job::x)>;
    static constexpr int UNROLL = 8;

    const i64 number, row, first;
    const Samples samples;

    __device__ Chunk(const Job& job)
        : number((u64(blockIdx.x) * blockDim.x + threadIdx.x) / 32),
          row(lesser(number / job.chunks, job.batch.line_count * job.batch.segment_count - 1)),
          first((number - row * job.chunks) * job.chunk_length),
          samples(job.x, job.x.start_of(job.batch.first_line + row / job.batch.segment_count),
                  job.origin + (job.batch.first_segment + row % job.batch.segment_count) * job.segments.hop +
                      first,
                  greater<i64>(0, lesser(job.chunk_length, job.segments.length - first))) {}

    // Calls `visit(n, sample)` for this lane's part of the chunk, with several loads in flight.
    template <class Visit> __device__ void each(const Job& job, Visit visit) const {
        const int count = greater<i64>(0, lesser(job.chunk_length, job.segments.size - first));
        for (int start = threadIdx.x % 32; start < count; start += 32 * UNROLL) {
            typename Samples::Stored stored[UNROLL] = {};
#pragma unroll
            for (int i = 0; i < UNROLL; ++i)
                if (unsigned(start + 32 * i - samples.low) < samples.inside)
                    stored[i] = samples.from[(start + 32 * i) * samples.step];
#pragma unroll
            for (int i = 0; i < UNROLL; ++i)
                if (start + 32 * i < count)
                    visit(first + start + 32 * i, widened<typename Samples::Sample>(stored[i]));
        }
    }

    __device__ Moments own_moments(const Job& job) const {
        Moments moments{};
        const bool sloped = job.segments.trend == SLOPE;
        each(job, [&](i64 n, auto sample) {
            const auto wide = widened<typename Job::Wide>(sample);
            moments.sum = moments.sum + wide;
            if (sloped) moments.ramped = moments.ramped + 0.5 * (2 * n + 1 - job.segments.length) * wide;
        });
        return over_warp(moments);
    }

    __device__ Moments row_moments(const Job& job) const {
        if (job.chunks == 1) return own_moments(job);
        Moments moments{};
        for (i64 chunk = threadIdx.x % 32; chunk < job.chunks; chunk += 32) {
            const Moments part = job.moments[row * job.chunks + chunk];
            moments = {moments.sum + part.sum, moments.ramped + part.ramped};
        }
        return over_warp(moments);
    }

    __device__ static Moments over_warp(Moments moments) {
        for (int mask = 1; mask < 32; mask *= 2)
            moments = {moments.sum + from_partner(moments.sum, mask),
                       moments.ramped + from_partner(moments.ramped, mask)};
        return moments;
    }
};

template <class Real, class Stored, class Cut>
__global__ void chunk_moments(const __grid_constant__ CutJob<Real, Stored, Cut> job) {
    const Chunk<CutJob<Real, Stored, Cut>> chunk(job);
    const auto moments = chunk.own_moments(job);
    if (threadIdx.x % 32 == 0 && chunk.first < job.segments.size) job.moments[chunk.number] = moments;
}

// Writes each segment detrended, windowed and padded.
template <class Real, class Stored, class Cut>
__global__ void cut_segments(const __grid_constant__ CutJob<Real, Stored, Cut> job) {
    using Sample = typename Signal<Stored, Real, false>::Sample;
    const Segments& segments = job.segments;
    const Chunk<CutJob<Real, Stored, Cut>> chunk(job);
    Sample level{}, slope{};
    if (segments.trend != NO_TREND) {
        const auto moments = chunk.row_moments(job);
        level = widened<Sample>(segments.level_weight * moments.sum);
        slope = widened<Sample>(segments.slope_weight * moments.ramped);
    }
    chunk.each(job, [&](i64 n, Sample sample) {
        sample = sample - level;
        if (segments.trend == SLOPE) sample = sample - Real(0.5) * (2 * n + 1 - segments.length) * slope;
        if (job.window) sample = job.window[n] * sample;
        job.rows[chunk.row * segments.size + n] = n < segments.length ? Cut{} + sample : Cut{};
    });
}

template <class Real> struct FinishJob {
    Segments segments;
    Batch batch;
    double scale;
    i64 shares;
    const Complex<Real>*x, *y; // [row][bin]
    void* out;                 // the batch's part of the result, or [line][share][bin] for a mean
};

// A thread takes one bin of every `shares`-th segment. For a mean it adds to what earlier batches left.
template <class Real, Output OUTPUT>
__global__ void finish_spectra(const __grid_constant__ FinishJob<Real> job) {
    using Result = Bin<OUTPUT, Real>;
    using Value = typename Result::Value;
    const i64 bins = job.segments.bins, count = job.batch.segment_count;
    const u64 thread = u64(blockIdx.x) * blockDim.x + threadIdx.x;
    const i64 k = thread % bins, share = thread / bins % job.shares, line = thread / bins / job.shares;
    if (line >= job.batch.line_count) return;
    const Real weight = Result::weight(job.segments, k, Real(job.scale));
    Value *out = (Value*)job.out, sum{};
#pragma unroll 4
    for (i64 segment = share; segment < count; segment += job.shares) {
        const i64 at = (line * count + segment) * bins + k;
        const Value value =
            weight * Result::of(job.x[at], OUTPUT == MEAN_CROSS ? job.y[at] : Complex<Real>{});
        if constexpr (Result::IS_MEAN) sum = sum + value;
        else out[at] = value;
    }
    if constexpr (Result::IS_MEAN) out[thread] = job.batch.first_segment == 0 ? sum : out[thread] + sum;
}
