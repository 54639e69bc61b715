// Small transforms of one thread's registers. Every index and root is a constant once the loops unroll.
#pragma once
#include "numbers.cuh"

template <class T> __device__ __forceinline__ Complex<T> times(Complex<T> a, Complex<T> b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
template <class T> __device__ __forceinline__ Complex<T> times_minus_i(Complex<T> a) { return {a.im, -a.re}; }

// exp(-2 pi i k / N) for every k, by Taylor series around the nearest axis.
template <class Real, int N> struct Roots {
    Real re[N], im[N];

    __host__ __device__ constexpr Roots() : re(), im() {
        for (int k = 0; k < N; ++k) {
            const int quarter = (8 * k + N) / (2 * N);
            const double angle = (4 * k - quarter * N) * 1.57079632679489661923 / N;
            double cosine = 1, sine = 1;
            for (int n = 20; n > 0; n -= 2) {
                cosine = 1 - cosine * angle * angle / (n * (n - 1));
                sine = 1 - sine * angle * angle / (n * (n + 1));
            }
            const double around[4] = {cosine, -sine * angle, -cosine, sine * angle};
            re[k] = Real(around[quarter % 4]), im[k] = Real(around[(quarter + 1) % 4]);
        }
    }
};

__host__ __device__ constexpr int first_factor(int n) {
    if (n > 4 && n % 4 == 0) return 4;
    int factor = 2;
    while (n % factor != 0) ++factor;
    return factor;
}

template <class Real, int N> __device__ __forceinline__ void dft(Complex<Real> (&v)[N]) {
    using Point = Complex<Real>;
    constexpr Roots<Real, N> roots;
    constexpr int ROWS = first_factor(N), COLUMNS = N / ROWS;
    if constexpr (N == 2) {
        const Point sum = v[0] + v[1];
        v[1] = v[0] - v[1], v[0] = sum;
    } else if constexpr (COLUMNS == 1) {
        // An odd prime: outputs k and N - k share their cosine and sine sums.
        Point sums[N / 2], differences[N / 2];
        const Point first = v[0];
#pragma unroll
        for (int n = 1; n <= N / 2; ++n) {
            sums[n - 1] = v[n] + v[N - n], differences[n - 1] = times_minus_i(v[N - n] - v[n]);
            v[0] = v[0] + sums[n - 1];
        }
#pragma unroll
        for (int k = 1; k <= N / 2; ++k) {
            Point even = first + roots.re[k] * sums[0], odd = roots.im[k] * differences[0];
#pragma unroll
            for (int n = 2; n <= N / 2; ++n) {
                multiply_add(even, roots.re[n * k % N], sums[n - 1]);
                multiply_add(odd, roots.im[n * k % N], differences[n - 1]);
            }
            v[k] = even + odd, v[N - k] = even - odd;
        }
    } else {
        Point rows[ROWS][COLUMNS];
#pragma unroll
        for (int c = 0; c < COLUMNS; ++c) {
            Point column[ROWS];
#pragma unroll
            for (int r = 0; r < ROWS; ++r) column[r] = v[r * COLUMNS + c];
            dft(column);
#pragma unroll
            for (int r = 0; r < ROWS; ++r) {
                const int k = r * c;
                rows[r][c] = k == 0       ? column[r]
                             : 4 * k == N ? times_minus_i(column[r])
                                          : times(column[r], Point{roots.re[k], roots.im[k]});
            }
        }
#pragma unroll
        for (int r = 0; r < ROWS; ++r) {
            dft(rows[r]);
#pragma unroll
            for (int c = 0; c < COLUMNS; ++c) v[r + ROWS * c] = rows[r][c];
        }
    }
}
