// Solves R w = s by Gauss-Jordan elimination with partial pivoting, and scales w to unit gain. The system is
// kept by columns, s last, and its rows never move. A step only reads the pivot's column and gives each later
// column to one warp, so it needs no barrier within it. A system that fits in shared memory takes all its
// stages in one block; a larger one lies in scratch, and takes a launch of many blocks for each.
#include "block_fft.cuh"

template <class Wide> struct SolveJob {
    const Wide *matrices, *steering;
    Wide *out, *scratch;                            // null for shared memory
    i64 size, matrix_stride, system_length, blocks; // the last two for each system
    i64 first_stage, last_stage; // -1 copies the system, `size` gives the weights, and the rest eliminate
};

__device__ inline double magnitude(double a) { return fabs(a); }
__device__ inline double magnitude(Complex<double> a) { return fabs(a.re) + fabs(a.im); }
__device__ inline double reciprocal(double a) { return 1 / a; }
__device__ inline Complex<double> reciprocal(Complex<double> a) {
    const double scale = 1 / magnitude(a); // keeps the squares in range
    a = scale * a;
    return scale / (a.re * a.re + a.im * a.im) * conjugate(a);
}
__device__ inline double times(double a, double b) { return a * b; }

template <class Wide, int MOST_THREADS>
__global__ void __launch_bounds__(MOST_THREADS) distortionless(const __grid_constant__ SolveJob<Wide> job) {
    constexpr int BATCH = 8; // loads in flight: a stage in scratch is little but their latency
    const int size = job.size, lane = threadIdx.x % 32, warps = job.blocks * (blockDim.x / 32);
    const int warp = blockIdx.x % unsigned(job.blocks) * (blockDim.x / 32) + threadIdx.x / 32;
    const i64 number = blockIdx.x / unsigned(job.blocks);
    const Wide *matrix = job.matrices + number * job.matrix_stride, *steering = job.steering + number * size;
    Wide* system = job.scratch ? job.scratch + number * job.system_length : (Wide*)shared_memory();
    const auto column = [&](int j) { return system + i64(j) * size; };
    // Each row's step as the pivot. A step writes one half and reads the other.
    const auto steps_before = [&](int stage) { return (int*)column(size + 1) + stage % 2 * size; };

    for (int stage = job.first_stage; stage <= job.last_stage; ++stage, __syncthreads()) {
        if (stage < 0) {
            for (int j = warp; j <= size; j += warps)
                for (int i = lane; i < size; i += 32) {
                    column(j)[i] = j < size ? matrix[i64(i) * size + j] : steering[i];
                    if (j == 0) steps_before(0)[i] = size;
                }
            continue;
        }
        const int* steps = steps_before(stage);
        const Wide* own = column(stage);
        if (stage < size) {
            double largest = -2; // below that of a NaN, so that some free row is always chosen
            int pivot = size;
#pragma unroll BATCH
            for (int i = lane; i < size; i += 32) {
                const double candidate = fmax(magnitude(own[i]), -1.0);
                if (steps[i] == size && candidate > largest) largest = candidate, pivot = i;
            }
            for (int mask = 1; mask < 32; mask *= 2) {
                const double rival = from_partner(largest, mask);
                const int row = from_partner(pivot, mask);
                if (rival > largest || (rival == largest && row < pivot)) largest = rival, pivot = row;
            }
            const Wide inverse = reciprocal(own[pivot]);
            for (int j = stage + 1 + warp; j <= size; j += warps) {
                Wide* target = column(j);
                const Wide factor = -1.0 * times(inverse, target[pivot]);
                for (int first = lane; first < size; first += 32 * BATCH) {
                    Wide updated[BATCH] = {};
#pragma unroll
                    for (int k = 0; k < BATCH; ++k)
                        if (const int i = first + 32 * k; i < size && i != pivot)
                            multiply_add(updated[k] = target[i], factor, own[i]);
#pragma unroll
                    for (int k = 0; k < BATCH; ++k)
                        if (const int i = first + 32 * k; i < size && i != pivot) target[i] = updated[k];
                }
            }
            if (warp == warps - 1)
                for (int i = lane; i < size; i += 32)
                    steps_before(stage + 1)[i] = i == pivot ? stage : steps[i];
        } else if (warp == 0) {
            const auto solved = [&](int i) { return times(own[i], reciprocal(column(steps[i])[i])); };
            Wide gain{};
            for (int i = lane; i < size; i += 32)
                multiply_add(gain, conjugate(steering[steps[i]]), solved(i));
            for (int mask = 1; mask < 32; mask *= 2) gain = gain + from_partner(gain, mask);
            for (int i = lane; i < size; i += 32)
                job.out[number * size + steps[i]] = times(solved(i), reciprocal(gain));
        }
    }
}
