// The covariance of a matrix's rows in one pass over it, in double precision. A block takes a share of the
// samples for one square of pairs of rows, on or below the diagonal. It widens a stage of those rows into
// shared memory, less each one's first sample, so that a large mean costs no digits. SIDE x SIDE threads
// cover the square with 16 pairs each, and a block's several such groups take the samples in turn.
// `join_shares` then adds the shares in a fixed order, and takes off the rest of the mean.
#include "covariance_pairs.cuh"

template <class Stored, class Wide> struct CovarianceJob {
    Signal<Stored, double, false> x;
    i64 sensors, squares, shares, share_length;
    Wide* partial; // [matrix][share][row][column], with each row's plain sum in one more column
    Wide* out;
};

template <class Stored, class Wide, int THREADS, int SIDE, int STAGE>
__global__ void __launch_bounds__(THREADS, 2)
    sum_products(const __grid_constant__ CovarianceJob<Stored, Wide> job) {
    using Pairs = PairsOf<Wide, SIDE>;
    constexpr int ROWS = 4 * SIDE, GROUP = SIDE * SIDE, LENGTH = STAGE / ROWS;
    constexpr int PITCH = LENGTH + Pairs::DEEP; // puts the rows that a warp reads in different banks
    constexpr int LOADERS = THREADS / ROWS;     // threads that stage one row
    const unsigned squares = job.squares, shares = job.shares, piece = blockIdx.x / squares;
    int down = 0, across = blockIdx.x % squares;
    while (across > down) across -= ++down;
    const i64 first = piece % shares * job.share_length,
              stop = lesser(first + job.share_length, job.x.length);
    const int sensors = job.sensors;
    Wide *upper = (Wide*)shared_memory(), *lower = upper + (down == across ? 0 : ROWS * PITCH);

    // Rows past the last repeat it, and are never stored.
    const int staged = threadIdx.x / LOADERS, place = threadIdx.x % LOADERS;
    const auto row_of = [&](int square) {
        return job.x.start_of(i64(piece / shares) * sensors + lesser(square * ROWS + staged, sensors - 1));
    };
    const Stored *upper_row = row_of(down), *lower_row = row_of(across);
    using Batch = Stored[LENGTH / LOADERS];
    const auto load = [&](Batch& stored, const Stored* row, i64 start) {
#pragma unroll
        for (int k = 0; k < LENGTH / LOADERS; ++k) {
            const i64 n = start + place + k * LOADERS;
            stored[k] = row[n < stop ? n * job.x.step : 0];
        }
    };
    const auto stage = [&](Wide* to, const Batch& stored, Stored level) {
#pragma unroll
        for (int k = 0; k < LENGTH / LOADERS; ++k)
            to[staged * PITCH + place + k * LOADERS] = widened<Wide>(stored[k]) - widened<Wide>(level);
    };

    // Where registers allow, the next stage's samples are on their way during this one's products.
    constexpr bool LOOKS_AHEAD = sizeof(Batch) <= 64;
    Pairs pairs;
    Batch upper_samples;
    if (LOOKS_AHEAD) load(upper_samples, upper_row, first);
    for (i64 start = first; start < stop; start += LENGTH) {
        if (!LOOKS_AHEAD) load(upper_samples, upper_row, start);
        stage(upper, upper_samples, upper_row[0]);
        if (down != across) {
            Batch lower_samples;
            load(lower_samples, lower_row, start);
            stage(lower, lower_samples, lower_row[0]);
        }
        __syncthreads();
        if (LOOKS_AHEAD) load(upper_samples, upper_row, start + LENGTH);
#pragma unroll 1
        for (int n = threadIdx.x / GROUP * Pairs::DEEP; n < LENGTH; n += THREADS / GROUP * Pairs::DEEP)
            pairs.template add<PITCH>(upper + n, lower + n);
        __syncthreads();
    }
    pairs.finish();

    // Groups add up within each warp, and then hand their sums down the block.
    constexpr int CREW = greater(GROUP, 32), WIDE = Pairs::WIDE;
    auto& sums = pairs.sums;
    const auto each_sum = [&](auto visit) {
#pragma unroll
        for (int k = 0; k < Pairs::HIGH * (WIDE + 1); ++k)
            visit(k / (WIDE + 1), k % (WIDE + 1), upper[k * GROUP + threadIdx.x % GROUP]);
    };
#pragma unroll 1
    for (int mask = GROUP; mask < 32; mask *= 2)
        each_sum([&](int a, int b, Wide&) { sums[a][b] = sums[a][b] + from_partner(sums[a][b], mask); });
#pragma unroll 1
    for (int crew = 0; crew < THREADS / CREW; ++crew) {
        if (threadIdx.x / CREW == crew && threadIdx.x % CREW < GROUP)
            each_sum([&](int a, int b, Wide& total) { total = crew ? total + sums[a][b] : sums[a][b]; });
        __syncthreads();
    }
    if (threadIdx.x >= GROUP) return;
    each_sum([&](int a, int b, Wide& total) {
        const int row = down * ROWS + Pairs::row(a),
                  column = b < WIDE ? across * ROWS + Pairs::column(b) : sensors;
        if (row < sensors && (b < WIDE ? column <= row : down == across && Pairs::column(0) == 0))
            job.partial[(i64(piece) * sensors + row) * (sensors + 1) + column] = total;
    });
}

// LANES neighbouring threads take one element of the result, since a long chain of loads would be slow.
template <class Stored, class Wide, int LANES>
__global__ void join_shares(const __grid_constant__ CovarianceJob<Stored, Wide> job) {
    const i64 place = (i64(blockIdx.x) * blockDim.x + threadIdx.x) / LANES, pitch = job.sensors + 1;
    const i64 at = lesser(place, job.x.lines * job.sensors - 1), line = at / job.sensors;
    const i64 i = line % job.sensors, j = at % job.sensors, row = greater(i, j), column = lesser(i, j);
    const int lane = threadIdx.x % LANES;
    const Wide* share = job.partial + ((line - i) * job.shares + lane * job.sensors) * pitch;
    Wide products{}, row_sum{}, column_sum{};
#pragma unroll 4
    for (int n = lane; n < int(job.shares); n += LANES, share += LANES * job.sensors * pitch) {
        products = products + share[row * pitch + column];
        row_sum = row_sum + share[row * pitch + job.sensors];
        column_sum = column_sum + share[column * pitch + job.sensors];
    }
#pragma unroll
    for (int mask = 1; mask < LANES; mask *= 2) {
        products = products + from_partner(products, mask);
        row_sum = row_sum + from_partner(row_sum, mask);
        column_sum = column_sum + from_partner(column_sum, mask);
    }
    multiply_add(products, -1.0 / job.x.length * row_sum, conjugate(column_sum));
    if (place == at && lane == 0)
        job.out[at] = 1.0 / (job.x.length - 1) * (i < j ? conjugate(products) : products);
}
