// A thread's pairs of rows in a square of covariance.cu: HIGH rows by WIDE columns, and each row's plain sum.
// `add` takes the next DEEP samples.
#pragma once
#include "block_fft.cuh"

template <class Wide, int SIDE> struct PairsOf {
    static constexpr int HIGH = 4, WIDE = 4, DEEP = 1;
    Wide sums[HIGH][WIDE + 1] = {};

    __device__ static int row(int a) { return threadIdx.x / SIDE % SIDE + SIDE * a; }
    __device__ static int column(int b) { return threadIdx.x % SIDE + SIDE * b; }

    template <int PITCH> __device__ __forceinline__ void add(const Wide* upper, const Wide* lower) {
        Wide others[WIDE];
#pragma unroll
        for (int b = 0; b < WIDE; ++b) others[b] = conjugate(lower[column(b) * PITCH]);
#pragma unroll
        for (int a = 0; a < HIGH; ++a) {
            const Wide sample = upper[row(a) * PITCH];
            sums[a][WIDE] = sums[a][WIDE] + sample;
#pragma unroll
            for (int b = 0; b < WIDE; ++b) multiply_add(sums[a][b], sample, others[b]);
        }
    }

    __device__ void finish() {}
};

#if __CUDA_ARCH__ >= 900
// On the tensor cores, which double the rate and read a fifth as much shared memory. Each of two warps takes
// 16 rows of the largest square, and a thread's pairs are where the instruction leaves them.
template <class Wide> struct PairsOf<Wide, 8> {
    static constexpr int HIGH = 2, WIDE = 8, DEEP = 4;
    Wide sums[HIGH][WIDE + 1] = {};

    __device__ static int row(int a) { return threadIdx.x / 32 % 2 * 16 + threadIdx.x % 32 / 4 + 8 * a; }
    __device__ static int column(int b) { return b / 2 * 8 + threadIdx.x % 4 * 2 + b % 2; }

    template <int PITCH> __device__ __forceinline__ void add(const Wide* upper, const Wide* lower) {
        const int n = threadIdx.x % DEEP;
        const Wide top = upper[row(0) * PITCH + n], bottom = upper[row(1) * PITCH + n];
        sums[0][WIDE] = sums[0][WIDE] + top, sums[1][WIDE] = sums[1][WIDE] + bottom;
#pragma unroll
        for (int b = 0; b < WIDE; b += 2)
            product(sums[0][b], sums[0][b + 1], sums[1][b], sums[1][b + 1], top, bottom,
                    lower[(4 * b + threadIdx.x % 32 / 4) * PITCH + n]);
    }

    __device__ void finish() {
#pragma unroll
        for (auto& each : sums)
            for (int mask = 1; mask < DEEP; mask *= 2)
                each[WIDE] = each[WIDE] + from_partner(each[WIDE], mask);
    }

  private:
    using Pair = Complex<double>;

    __device__ __forceinline__ static void product(double& p, double& q, double& r, double& s, double top,
                                                   double bottom, double other) {
        asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, "
                     "{%0, %1, %2, %3};"
                     : "+d"(p), "+d"(q), "+d"(r), "+d"(s)
                     : "d"(top), "d"(bottom), "d"(other));
    }

    __device__ __forceinline__ static void product(Pair& p, Pair& q, Pair& r, Pair& s, Pair top, Pair bottom,
                                                   Pair other) {
        product(p.re, q.re, r.re, s.re, top.re, bottom.re, other.re);
        product(p.im, q.im, r.im, s.im, top.im, bottom.im, other.re);
        product(p.re, q.re, r.re, s.re, top.im, bottom.im, other.im);
        product(p.im, q.im, r.im, s.im, -top.re, -bottom.re, other.im);
    }
};
#endif
