// One filter straight from global memory, in double precision. Types and sizes are run-time values, so these
// few kernels serve every small call, and windows too long for any tile.
#include "line_filter.cuh"

struct DirectJob {
    Stage stage;
    Window window;
    Form form;
    i64 stored, out; // bytes, negated if signed, or times 16 for a float
    i64 merge;
    i64 block;    // samples in each of the table's sums
    double limit; // see `separable_running`
    const void *least, *most;
};

template <class Action> __device__ __forceinline__ auto with_type(i64 code, Action action) {
    switch (code) {
    case -1:
        return action((signed char)0);
    case -2:
        return action(short(0));
    case -4:
        return action(0);
    case -8:
        return action(0ll);
    case 1:
        return action((unsigned char)0);
    case 2:
        return action((unsigned short)0);
    case 4:
        return action(0u);
    case 8:
        return action(0ull);
    case 64:
        return action(0.0f);
    default:
        return action(0.0);
    }
}

struct Line {
    const DirectJob& job;
    i64 plane, channel;

    // Counts from the start of the first window.
    template <class Stored> __device__ double sample(i64 place) const {
        const Stage& stage = job.stage;
        const i64 index = job.window.source(place - job.window.centre, stage.rows);
        if (index < 0) return stage.fill(channel);
        const i64 offset = plane * stage.plane_step + index * stage.row_step + channel * stage.channel_step;
        return *moved(static_cast<const Stored*>(stage.x), offset);
    }

    __device__ double operator[](i64 place) const {
        return with_type(job.stored, [&](auto like) { return sample<decltype(like)>(place); });
    }

    __device__ double sum(i64 first, i64 stop) const {
        double total = 0;
#pragma unroll 1
        for (; first < stop; ++first) total += (*this)[first];
        return total;
    }

    __device__ void store(i64 row, double value) const {
        with_type(job.out, [&](auto like) {
            auto* to = static_cast<decltype(like)*>(job.stage.y) +
                       (plane * job.stage.rows + row) * job.stage.channels + channel;
            *to = merged(job.merge, value, job.merge & ADDS ? *to : like);
        });
    }
};

__device__ inline i64 thread_number() { return i64(blockIdx.x) * blockDim.x + threadIdx.x; }

// A thread an output. A box takes whole blocks from the table, if there is one.
__global__ void separable_direct(const __grid_constant__ DirectJob job) {
    const Stage& stage = job.stage;
    const i64 size = job.window.size, number = thread_number(), row = number / stage.channels % stage.rows;
    const Line line{job, number / stage.channels / stage.rows, number % stage.channels};
    if (line.plane >= stage.planes) return;
    const double* table = static_cast<const double*>(stage.table);
    if (job.form == BOX) {
        const i64 stop = row + size, first = table ? row / job.block + 1 : stop,
                  last = table ? stop / job.block : stop;
        double sum =
            line.sum(row, table ? first * job.block : stop) + line.sum(table ? last * job.block : stop, stop);
        for (i64 b = first; b < last; ++b)
            sum += table[(b * stage.planes + line.plane) * stage.channels + line.channel];
        line.store(row, sum / size);
    } else {
        const i64 steps = job.form == FREE ? size - 1 : size / 2;
        double sum = __dmul_rn(line[row + steps], table[steps]);
#pragma unroll 1
        for (i64 k = 0; k < steps; ++k) {
            const double far = job.form == FREE ? 0 : line[row + size - 1 - k];
            add_product<true>(sum, line[row + k] + (job.form == ODD ? -far : far), table[k]);
        }
        line.store(row, sum);
    }
}

// A thread sums one block of a line that is extended at both ends. The table is the result.
__global__ void separable_blocks(const __grid_constant__ DirectJob job) {
    const Stage& stage = job.stage;
    const i64 number = thread_number(), first = number / stage.channels / stage.planes * job.block;
    const Line line{job, number / stage.channels % stage.planes, number % stage.channels};
    if (first >= stage.rows + job.window.size) return;
    const i64 top = first - job.window.centre;
    double sum = 0;
    if (top < 0 || top + job.block > stage.rows) sum = line.sum(first, first + job.block);
    else
        with_type(job.stored, [&](auto like) {
            const auto* from = moved(static_cast<const decltype(like)*>(stage.x),
                                     line.plane * stage.plane_step + top * stage.row_step +
                                         line.channel * stage.channel_step);
#pragma unroll 8
            for (int i = 0; i < int(job.block); ++i) sum += *moved(from, i * stage.row_step);
        });
    static_cast<double*>(const_cast<void*>(stage.table))[number] = sum;
}

// A thread a line, for integer means that hinge on the roundings of SciPy's running sum. Given the extremes
// of the data, it leaves the result alone if they are within the limit, since no sum is then rounded.
__global__ void separable_running(const __grid_constant__ DirectJob job) {
    const Stage& stage = job.stage;
    const i64 size = job.window.size;
    const Line line{job, thread_number() / stage.channels, thread_number() % stage.channels};
    const auto is_within = [&](const void* extreme) {
        return with_type(job.stored, [&](auto like) {
            return fabs(double(*static_cast<const decltype(like)*>(extreme))) < job.limit;
        });
    };
    if (line.plane >= stage.planes || (job.least && is_within(job.least) && is_within(job.most))) return;
    double sum = 0;
    for (i64 row = 0; row < stage.rows; ++row) {
        sum = row && isfinite(sum) ? sum + (line[row + size - 1] - line[row - 1]) : line.sum(row, row + size);
        line.store(row, sum / size);
    }
}
