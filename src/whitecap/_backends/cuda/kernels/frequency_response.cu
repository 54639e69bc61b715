// A spectrum times a filter's gains. The array is a matrix: leading axes make its rows and the others its
// columns. A block takes THREADS columns of some rows. Each thread works out its column's term, and one row's
// term for the whole block, so that an element costs only the joining of two terms.
#include "numbers.cuh"
#include "shared_memory.cuh"
#include "turns.cuh"

struct Axis {
    i64 extent, ascent;
    double scale;
};

// For a PART of a spectrum: the array holds the bins from `first` on, of `length` in all.
struct Place {
    i64 first, length;
};

template <class T> struct ResponseJob {
    T* out;
    const T* x;
    i64 rows, columns, block_rows, row_axes, axes;
    Axis along[64];
    Place places[64];
};

// A law has a term for each axis, a way to join terms, and the gain for a joined term.
struct RealProduct {
    template <class Real> using Term = Real;
    template <class Real> __device__ static Real join(Real a, Real b) { return a * b; }
    template <class Real> __device__ static Real gain(Real term) { return term; }
};

struct Gaussian : RealProduct {
    __device__ static double term(double a) { return exp(-a * a); }
};

struct Box : RealProduct {
    __device__ static double term(double a) { return a == 0 ? 1 : isinf(a) ? 0 : sin(within_a_turn(a)) / a; }
};

struct Shift {
    template <class Real> using Term = Complex<Real>;
    __device__ static Complex<double> term(double a) {
        Complex<double> turned;
        sincos(within_a_turn(a), &turned.im, &turned.re);
        return turned;
    }
    template <class Number> __device__ static Number join(Number a, Number b) {
        Number product{};
        multiply_add(product, a, b);
        return product;
    }
    template <class Number> __device__ static Number gain(Number term) { return term; }
};

struct SquaredRadius {
    template <class Real> using Term = Real;
    __device__ static double term(double a) { return a * a; }
    template <class Real> __device__ static Real join(Real a, Real b) { return a + b; }
};

struct Disc : SquaredRadius {
    template <class Real> __device__ static Real gain(Real square) {
        const Real r = sqrt(square);
        if constexpr (sizeof(Real) == 4) return r == 0 ? 1 : 2 * j1f(r) / r;
        else return r == 0 ? 1 : 2 * j1(r) / r;
    }
};

struct Ball : SquaredRadius {
    template <class Real> __device__ static Real gain(Real square) {
        if (square < 1) { // where the closed form cancels
            Real series = 1;
#pragma unroll
            for (int k = 8; k > 0; --k) series = 1 - series * square * Real(1.0 / (2 * k * (2 * k + 3)));
            return series;
        }
        const Real r = sqrt(square);
        return 3 * (sin(r) - r * cos(r)) / (r * square);
    }
};

// The joined term of element `i` of the axes from `first` up to `stop`.
template <class Law, class Real, bool PART, class T>
__device__ auto term_of(const ResponseJob<T>& job, i64 i, int first, int stop) {
    auto joined = Law::term(0);
    for (int axis = stop - 1; axis >= first; --axis) {
        const Axis& along = job.along[axis];
        i64 bin = i;
        if (axis > first) bin = i % along.extent, i /= along.extent;
        if constexpr (PART) {
            bin += job.places[axis].first;
            if (bin >= along.ascent) bin -= job.places[axis].length;
            if (bin) joined = Law::join(joined, Law::term(bin * along.scale));
        } else if (bin) {
            joined =
                Law::join(joined, Law::term((bin < along.ascent ? bin : bin - along.extent) * along.scale));
        }
    }
    return widened<typename Law::template Term<Real>>(joined);
}

template <class Law, class T, int THREADS, bool PART = false>
__global__ void __launch_bounds__(THREADS) frequency_response(const __grid_constant__ ResponseJob<T> job) {
    constexpr int BATCH = 4;
    using Real = typename RealPart<T>::type;
    using Term = typename Law::template Term<Real>;
    const unsigned across = (job.columns + THREADS - 1) / THREADS;
    const i64 column = i64(blockIdx.x % across) * THREADS + threadIdx.x,
              top = blockIdx.x / across * job.block_rows;
    const int rows = int(lesser(job.block_rows, job.rows - top));
    Term* const row_terms = reinterpret_cast<Term*>(shared_memory());
    if (threadIdx.x < rows)
        row_terms[threadIdx.x] = term_of<Law, Real, PART>(job, top + threadIdx.x, 0, job.row_axes);
    const Term own = term_of<Law, Real, PART>(job, column, job.row_axes, job.axes);
    __syncthreads();
    if (column >= job.columns) return;
    for (int row = 0; row < rows; row += BATCH) {
        const i64 first = (top + row) * job.columns + column;
        T values[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; ++i)
            if (row + i < rows) values[i] = job.x[first + i * job.columns];
#pragma unroll
        for (int i = 0; i < BATCH; ++i) {
            if (row + i >= rows) break;
            T product{};
            multiply_add(product, Term(Law::gain(Law::join(row_terms[row + i], own))), values[i]);
            job.out[first + i * job.columns] = product;
        }
    }
}
