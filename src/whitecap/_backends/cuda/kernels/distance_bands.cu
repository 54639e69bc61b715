// Summarises the columns of an image in bands. A block takes adjacent columns, for coalescing, and cuts them
// into stretches with a thread each. The threads of a column then tell each other of their outermost
// features.
#include "bands.cuh"
#include "shared_memory.cuh"

template <class T, class Row> struct Job {
    const T* values;
    Band<Row>* bands;
    u64 value_bits;
    i64 rows, columns, block_columns, stretch_bands;
};

template <class T, class Row> __global__ void __launch_bounds__(1024) distance_bands(const Job<T, Row> job) {
    struct Ends {
        Row first, last;
    };
    Ends* ends = reinterpret_cast<Ends*>(shared_memory());
    const int abreast = int(job.block_columns), thread = threadIdx.x;
    const i64 column = i64(blockIdx.x) * abreast + thread % abreast;
    const i64 first = thread / abreast * job.stretch_bands;
    const i64 stop = column < job.columns ? lesser(first + job.stretch_bands, (job.rows + 31) / 32) : first;
    const auto band_at = [&](i64 band) -> Band<Row>& { return job.bands[band * job.columns + column]; };
    Ends own{-1, -1};
    for (i64 band = first; band < stop; ++band) {
        const T* value = job.values + 32 * band * job.columns + column;
        const int rows = int(lesser(job.rows - 32 * band, 32ll));
        unsigned features = 0;
        if (rows == 32) {
#pragma unroll
            for (int row = 0; row < 32; ++row, value += job.columns)
                features |= unsigned(!(*value & T(job.value_bits))) << row;
        } else {
            for (int row = 0; row < rows; ++row, value += job.columns)
                features |= unsigned(!(*value & T(job.value_bits))) << row;
        }
        band_at(band) = {features, own.last, -1};
        if (features && own.first < 0) own.first = Row(32 * band + __ffs(features) - 1);
        if (features) own.last = Row(32 * band + 31 - __clz(features));
    }
    ends[thread] = own;
    __syncthreads();
    Row above = -1, below = -1;
    for (int other = thread - abreast; other >= 0 && above < 0; other -= abreast) above = ends[other].last;
    for (int other = thread + abreast; other < int(blockDim.x) && below < 0; other += abreast)
        below = ends[other].first;
    for (i64 band = stop - 1; band >= first; --band) {
        const Band<Row> seen = band_at(band);
        band_at(band) = {seen.features, seen.above < 0 ? above : seen.above, below};
        if (seen.features) below = Row(32 * band + __ffs(seen.features) - 1);
    }
}
