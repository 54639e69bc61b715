// The output is the larger array, so a thread stores whole 16-byte packs, a block's width apart, and loads
// the narrower group behind each in one access. It issues all its loads first, to keep enough bytes in
// flight. The last block, and input that starts inside a group, go one number at a time.
#include "numbers.cuh"

template <class Stored, class Real> struct WidenJob {
    Real* out;
    const Stored* x;
    i64 size;
    double zero, gain;
};

template <class T, int COUNT> struct alignas(COUNT * sizeof(T)) Group {
    T items[COUNT];
};

template <class Stored, class Real, int THREADS, int PACKS>
__global__ void __launch_bounds__(THREADS) widen(const WidenJob<Stored, Real> job) {
    constexpr int SIZE = Pack<Real>::SIZE, TILE = THREADS * PACKS * SIZE;
    using Loaded = Group<Stored, SIZE>;
    const Real zero = job.zero, gain = job.gain;
    const i64 first = i64(blockIdx.x) * TILE, stop = lesser(first + TILE, job.size);
    if (stop - first < TILE || u64(job.x) % sizeof(Loaded)) {
        for (i64 i = first + threadIdx.x; i < stop; i += THREADS) job.out[i] = (Real(job.x[i]) - zero) * gain;
        return;
    }
    Loaded groups[PACKS];
#pragma unroll
    for (int p = 0; p < PACKS; ++p)
        groups[p] = reinterpret_cast<const Loaded*>(job.x + first)[p * THREADS + threadIdx.x];
#pragma unroll
    for (int p = 0; p < PACKS; ++p) {
        Pack<Real> pack;
#pragma unroll
        for (int i = 0; i < SIZE; ++i) pack.items[i] = (Real(groups[p].items[i]) - zero) * gain;
        reinterpret_cast<Pack<Real>*>(job.out + first)[p * THREADS + threadIdx.x] = pack;
    }
}
