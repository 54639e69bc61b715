// For any ratio and layout. Lines are cut into segments that all start at the same phase, and a lane is one
// segment. Taps are then the same in every lane, and the work is a banded matrix product: a warp takes a band
// of BAND consecutive outputs, each thread keeps it for RUN lanes, and both run over the union of the band's
// windows. A block is WARPS neighbouring bands of the same lanes, whose samples it holds in shared memory a
// chunk at a time.
#include "polyphase.cuh"

template <int BAND_, int RUN_, int WARPS_, int ABREAST_, int ALONG_, int OUT_ABREAST_, int OUT_ALONG_,
          int CHUNK_, int BLOCKS_, bool ONE_PASS_>
struct BandTile { // upfirdn_tiles.py explains the fields
    static constexpr int BAND = BAND_, RUN = RUN_, WARPS = WARPS_, ABREAST = ABREAST_, ALONG = ALONG_,
                         OUT_ABREAST = OUT_ABREAST_, OUT_ALONG = OUT_ALONG_, CHUNK = CHUNK_, BLOCKS = BLOCKS_;
    static constexpr bool ONE_PASS = ONE_PASS_;
    static constexpr int THREADS = 32 * WARPS, LANES = 32 * RUN, OUTPUTS = BAND * WARPS;
    static constexpr int PITCH = CHUNK | 1, OUT_PITCH = OUTPUTS | 1;
};

template <class Problem> struct BandJob {
    Problem problem;
    typename Problem::Tap* table; // [band of a segment][sample of its window][output of the band]
    i64 segments, segment_outputs, segment_samples, bands, width;
    i64 earliest, latest; // counted from `origin`: no lane has anything but zeros outside these
    i64 slices, block_lanes;
};

// Offsets, not pointers: the compiler could not tell that a pointer read from here is to global memory.
struct alignas(16) Lane {
    i64 start, index, line, target, output;
    int outputs;
};

// Neighbouring threads take ABREAST lanes, then ALONG places in each, so that they touch neighbouring memory.
template <int THREADS, int ABREAST, int ALONG> struct LaneShare {
    static constexpr int STRIDE = THREADS / (ABREAST * ALONG) * ABREAST;
    int lane, place;

    __device__ explicit LaneShare(unsigned thread)
        : lane(thread < STRIDE * ALONG ? thread / (ABREAST * ALONG) * ABREAST + thread % ABREAST : 1 << 30),
          place(thread / ABREAST % ALONG) {}
};

template <class Problem, int BAND> __global__ void band_table(const __grid_constant__ BandJob<Problem> job) {
    const u64 entry = u64(blockIdx.x) * blockDim.x + threadIdx.x, row = entry / BAND;
    const i64 first = row / job.width * BAND;
    if (first < job.bands * BAND)
        job.table[entry] =
            job.problem.tap_between(first + entry % BAND, job.problem.phases.oldest(first) + row % job.width);
}

template <class Problem, class Tile>
__global__ void __launch_bounds__(Tile::THREADS, Tile::BLOCKS)
    upfirdn_bands(const __grid_constant__ BandJob<Problem> job) {
    using Sample = typename Problem::Sample;
    using Tap = typename Problem::Tap;
    using Sum = typename Problem::Sum;
    constexpr int BAND = Tile::BAND, RUN = Tile::RUN, PACKS = BAND / Pack<Tap>::SIZE;
    const Problem& problem = job.problem;
    const Phases& phases = problem.phases;
    const unsigned thread = threadIdx.x, warp = thread / 32;
    const int warp_packs = lesser<i64>(Tile::CHUNK, job.width) * PACKS;

    Lane* lanes = reinterpret_cast<Lane*>(shared_memory());
    Pack<Tap>* all_taps = reinterpret_cast<Pack<Tap>*>(lanes + Tile::LANES);
    Pack<Tap>* taps = all_taps + warp * warp_packs;
    Sample* samples = reinterpret_cast<Sample*>(all_taps + Tile::WARPS * warp_packs);

    const i64 first_band = i64(blockIdx.x % unsigned(job.slices)) * Tile::WARPS;
    const i64 first_lane = blockIdx.x / unsigned(job.slices) * job.block_lanes;
    const int lane_count = lesser(job.block_lanes, problem.x.lines * job.segments - first_lane);
    for (int lane = thread; lane < lane_count; lane += Tile::THREADS) {
        const u64 number = first_lane + lane, bundle = problem.x.bundle, bundles = number / bundle;
        const i64 segment = bundles % u64(job.segments),
                  line = bundles / u64(job.segments) * bundle + number % bundle;
        const i64 skipped = first_band * BAND, output = segment * job.segment_outputs + skipped;
        const i64 left = lesser(job.segment_outputs - skipped, phases.outputs - output);
        lanes[lane] = {problem.x.start_of(line) - problem.x.data,
                       phases.origin + segment * job.segment_samples,
                       line,
                       problem.x.dense_index(line, output, phases.outputs),
                       output,
                       int(greater(lesser<i64>(left, Tile::OUTPUTS), 0LL))};
    }

    // From here on, places count from the first sample of the block's window.
    const i64 band = first_band + warp, last_band = lesser(first_band + Tile::WARPS, job.bands) - 1;
    const i64 window = phases.oldest(first_band * BAND);
    const int begin = lesser(greater(job.earliest - window, 0LL), 1LL << 30);
    const int end = greater(lesser(phases.oldest(last_band * BAND) + job.width, job.latest) - window, 0LL);
    const int my_begin = band <= last_band ? phases.oldest(band * BAND) - window : end,
              my_end = my_begin + job.width;
    const Pack<Tap>* my_table = reinterpret_cast<const Pack<Tap>*>(job.table) + band * job.width * PACKS;
    const Sample* my_samples = samples + thread % 32 * Tile::PITCH;
    Sum sums[RUN][BAND] = {};

    for (int base = begin; Tile::ONE_PASS || base < end; base += Tile::CHUNK) {
        const int stop = lesser(base + Tile::CHUNK, end), low = greater(base, my_begin),
                  high = lesser(stop, my_end);
        __syncthreads();
        using In = LaneShare<Tile::THREADS, Tile::ABREAST, Tile::ALONG>;
        const In in(thread);
        const int count = (stop - base - in.place + Tile::ALONG - 1) / Tile::ALONG;
#pragma unroll 1
        for (int lane = in.lane; lane < lane_count; lane += In::STRIDE)
            problem.x.template stage<Tile::ALONG, 0, (Tile::CHUNK + Tile::ALONG - 1) / Tile::ALONG>(
                samples + lane * Tile::PITCH + in.place, lanes[lane].line, problem.x.data + lanes[lane].start,
                lanes[lane].index + window + base + in.place, Tile::ALONG, count);
        for (int pack = thread % 32; pack < (high - low) * PACKS; pack += 32)
            copy_async(taps + pack, my_table + i64(low - my_begin) * PACKS + pack);
        await_copies();
        __syncthreads();

        const Sample* column = my_samples + (low - base);
#pragma unroll 4
        for (int place = 0; place < high - low; ++place) {
            Sample sample[RUN];
#pragma unroll
            for (int r = 0; r < RUN; ++r) sample[r] = column[r * 32 * Tile::PITCH + place];
#pragma unroll
            for (int pack = 0; pack < PACKS; ++pack) {
                const Pack<Tap> weights = taps[place * PACKS + pack];
#pragma unroll
                for (int i = 0; i < Pack<Tap>::SIZE; ++i)
#pragma unroll
                    for (int r = 0; r < RUN; ++r)
                        multiply_add(sums[r][pack * Pack<Tap>::SIZE + i], weights.items[i], sample[r]);
            }
        }
        if (Tile::ONE_PASS) break;
    }

    // Sums go through shared memory, so that neighbouring threads store neighbouring outputs.
    Sum* staged = reinterpret_cast<Sum*>(all_taps);
    __syncthreads();
#pragma unroll
    for (int r = 0; r < RUN; ++r)
#pragma unroll
        for (int i = 0; i < BAND; ++i)
            staged[(r * 32 + thread % 32) * Tile::OUT_PITCH + warp * BAND + i] = sums[r][i];
    __syncthreads();

    using Out = LaneShare<Tile::THREADS, Tile::OUT_ABREAST, Tile::OUT_ALONG>;
    constexpr int STRIDE = Tile::OUT_ALONG;
    const Out out(thread);
#pragma unroll 1
    for (int lane = out.lane; lane < lane_count; lane += Out::STRIDE) {
        const Lane& mine = lanes[lane];
        const Sum* row = staged + lane * Tile::OUT_PITCH + out.place;
        problem.template store<STRIDE, (Tile::OUTPUTS + STRIDE - 1) / STRIDE>(
            problem.y + mine.target + out.place * problem.x.inner, mine.line, mine.output + out.place,
            (mine.outputs - out.place + STRIDE - 1) / STRIDE, [&](int i) { return row[i * STRIDE]; });
    }
}
