// A block copies the matrices of FILTERS consecutive filters into shared memory, each array as one coalesced
// run, steps them there, and copies the states back. A small filter takes one thread, whose loops unroll so
// that its temporaries are registers; an odd pitch keeps the threads in different banks. A larger one takes
// a TEAM, whose members share out the elements of each product. Filters too large for shared memory work the
// same way in scratch.
#include "numbers.cuh"
#include "shared_memory.cuh"

template <class Real> struct KalmanJob {
    struct Operand {
        Real* data;
        i64 is_shared; // one matrix serves every filter
    } operands[7];
    i64 points;
    Real* scratch;
};

template <class Real, int ROWS_, int COLUMNS_, int DOWN = COLUMNS_, int ACROSS = 1> struct Matrix {
    static constexpr int ROWS = ROWS_, COLUMNS = COLUMNS_;
    Real* data;

    __device__ __forceinline__ Real& operator()(int i, int j) const { return data[i * DOWN + j * ACROSS]; }
    __device__ __forceinline__ auto transposed() const {
        return Matrix<Real, COLUMNS, ROWS, ACROSS, DOWN>{data};
    }
    __device__ __forceinline__ Real* end() const { return data + ROWS * COLUMNS; }
};

template <int TEAM> struct Crew {
    __device__ static void meet() {
        if constexpr (TEAM > 32) __syncthreads();
        else if constexpr (TEAM > 1) __syncwarp();
    }

    // Every member calls `visit(n)` for each n in turn.
    template <int COUNT, class Visit> __device__ __forceinline__ static void all(Visit visit) {
        constexpr int UNROLL = TEAM == 1 ? greater(COUNT, 1) : 1;
#pragma unroll UNROLL
        for (int n = 0; n < COUNT; ++n) visit(n);
    }

    // One member calls `visit(i, j)` for each element, and then all meet.
    template <int ROWS, int COLUMNS, class Visit> __device__ __forceinline__ static void each(Visit visit) {
        all<(ROWS * COLUMNS + TEAM - 1) / TEAM>([&](int turn) {
            const unsigned element = turn * TEAM + threadIdx.x % TEAM;
            if (element < ROWS * COLUMNS) visit(element / COLUMNS, element % COLUMNS);
        });
        meet();
    }

    template <class Out, class Value> __device__ __forceinline__ static void set(Out out, Value value) {
        each<Out::ROWS, Out::COLUMNS>([&](int i, int j) { out(i, j) = value(i, j); });
    }
};

// The element (i, j) of a product. Members that take neighbouring columns j read `right` down its columns,
// which for a transposed matrix of even width lie in few banks; so each starts at a term of its own.
template <int TEAM, class Left, class Right>
__device__ __forceinline__ auto dot(Left left, Right right, int i, int j) {
    constexpr int TERMS = Left::COLUMNS, UNROLL = greater(lesser(TERMS, 16), 1);
    constexpr bool STAGGERED = TEAM > 1 && TERMS > 0 && TERMS % 16 == 0;
    decltype(+left(0, 0)) sum = 0;
#pragma unroll UNROLL
    for (int n = 0; n < TERMS; ++n) {
        const int k = STAGGERED ? (n & ~15) + (n + j) % 16u : n;
        sum += left(i, k) * right(k, j);
    }
    return sum;
}

// A step lists the sizes of its operands, which lie one after another, and counts its temporaries.
template <class Real_, int N, int M> struct Predict {
    using Real = Real_;
    static constexpr int OPERANDS = 7, TEMPORARIES = N * N + N;
    __host__ __device__ static constexpr int size(int operand) {
        const int sizes[] = {N, N * N, N * N, N * N, 1, N * M, M};
        return sizes[operand];
    }

    template <int TEAM> __device__ __forceinline__ static void take(Real* operands, Real* spare) {
        using C = Crew<TEAM>;
        const Matrix<Real, N, 1> x{operands}, moved{spare};
        const Matrix<Real, N, N> P{x.end()}, F{P.end()}, Q{F.end()}, product{moved.end()};
        const Matrix<Real, N, M> B{Q.end() + 1};
        const Matrix<Real, M, 1> u{B.end()};
        const Real fading = *Q.end();
        C::set(moved, [&](int i, int j) { return dot<TEAM>(F, x, i, j) + dot<TEAM>(B, u, i, j); });
        C::set(product, [&](int i, int j) { return dot<TEAM>(F, P, i, j); });
        C::set(x, moved);
        C::set(P, [&](int i, int j) { return fading * dot<TEAM>(product, F.transposed(), i, j) + Q(i, j); });
    }
};

// Gauss-Jordan elimination with partial pivoting. The columns past the square become the solution.
template <int TEAM, class Real, int ROWS, int COLUMNS>
__device__ __forceinline__ void solve(Matrix<Real, ROWS, COLUMNS> system) {
    using C = Crew<TEAM>;
    C::template all<ROWS>([&](int k) {
        int pivot = k;
        Real chosen = system(k, k);
        C::template all<ROWS>([&](int i) {
            if (i > k && fabs(system(i, k)) > fabs(chosen)) pivot = i, chosen = system(i, k);
        });
        C::meet();
        const Real inverse = 1 / chosen;
        C::template each<1, COLUMNS>([&](int, int j) {
            if (j < k) return;
            const Real displaced = system(k, j);
            Real raised = displaced;
            if constexpr (TEAM > 1) raised = system(pivot, j), system(pivot, j) = displaced;
            else // registers have no addresses, so each row chooses
                C::template all<ROWS>([&](int i) {
                    if (i <= k) return;
                    raised = i == pivot ? system(i, j) : raised;
                    system(i, j) = i == pivot ? displaced : system(i, j);
                });
            system(k, j) = raised * inverse;
        });
        C::template each<ROWS, COLUMNS>([&](int i, int j) {
            if (i != k && j > k) system(i, j) -= system(i, k) * system(k, j);
        });
    });
}

template <class Real_, int N, int M> struct Update {
    using Real = Real_;
    static constexpr int OPERANDS = 5, TEMPORARIES = 2 * N * N + N * M + M * (M + N);
    __host__ __device__ static constexpr int size(int operand) {
        const int sizes[] = {N, N * N, M * N, M * M, M};
        return sizes[operand];
    }

    template <int TEAM> __device__ __forceinline__ static void take(Real* operands, Real* spare) {
        using C = Crew<TEAM>;
        const Matrix<Real, N, 1> x{operands};
        const Matrix<Real, N, N> P{x.end()}, rest{spare}, product{rest.end()};
        const Matrix<Real, M, N> H{P.end()};
        const Matrix<Real, M, M> R{H.end()};
        const Matrix<Real, M, 1> z{R.end()};
        const Matrix<Real, N, M> weighted{product.end()};
        // The gain K solves K S = P H', so the system holds the transposes of both, side by side.
        const Matrix<Real, M, M + N> system{weighted.end()};
        const Matrix<Real, M, M, 1, M + N> S{system.data};
        const Matrix<Real, N, M, 1, M + N> K{system.data + M};
        C::set(z, [&](int i, int j) { return z(i, j) - dot<TEAM>(H, x, i, j); });
        C::set(K, [&](int i, int j) { return dot<TEAM>(P, H.transposed(), i, j); });
        C::set(S, [&](int i, int j) { return dot<TEAM>(H, K, i, j) + R(i, j); });
        solve<TEAM>(system);
        C::set(x, [&](int i, int j) { return x(i, j) + dot<TEAM>(K, z, i, j); });
        C::set(rest, [&](int i, int j) { return Real(i == j) - dot<TEAM>(K, H, i, j); });
        C::set(product, [&](int i, int j) { return dot<TEAM>(rest, P, i, j); });
        C::set(weighted, [&](int i, int j) { return dot<TEAM>(K, R, i, j); });
        C::set(P, [&](int i, int j) {
            return dot<TEAM>(product, rest.transposed(), i, j) + dot<TEAM>(weighted, K.transposed(), i, j);
        });
    }
};

template <class Step> __host__ __device__ constexpr int start_of(int operand) {
    return operand == 0 ? 0 : start_of<Step>(operand - 1) + Step::size(operand - 1);
}

// Calls `move(in the work area, in the array)` for each element of the first STOP operands of some filters.
template <class Step, int THREADS, int PITCH, int STOP, int OPERAND = 0, class Real, class Move>
__device__ __forceinline__ void each_element(const KalmanJob<Real>& job, Real* work, i64 first, int count,
                                             Move move) {
    constexpr unsigned SIZE = Step::size(OPERAND), START = start_of<Step>(OPERAND);
    if constexpr (SIZE > 0) {
        const unsigned stride = job.operands[OPERAND].is_shared ? 0 : SIZE;
        Real* data = job.operands[OPERAND].data + first * stride;
#pragma unroll 4
        for (unsigned at = threadIdx.x; at < count * SIZE; at += THREADS) {
            const unsigned filter = at / SIZE, element = at % SIZE;
            move(work + filter * PITCH + START + element, data + (filter * stride + element));
        }
    }
    if constexpr (OPERAND + 1 < STOP)
        each_element<Step, THREADS, PITCH, STOP, OPERAND + 1>(job, work, first, count, move);
}

template <class Step, int TEAM, int FILTERS, int PITCH, bool IN_SCRATCH>
__global__ void __launch_bounds__(TEAM* FILTERS)
    kalman(const __grid_constant__ KalmanJob<typename Step::Real> job) {
    using Real = typename Step::Real;
    constexpr int THREADS = TEAM * FILTERS, GIVEN = start_of<Step>(Step::OPERANDS);
    static_assert(PITCH >= GIVEN + (TEAM > 1 ? Step::TEMPORARIES : 0));
    Real* work = IN_SCRATCH ? job.scratch + i64(blockIdx.x) * FILTERS * PITCH : (Real*)shared_memory();
    Real* mine = work + threadIdx.x / TEAM * PITCH;
    for (i64 first = i64(blockIdx.x) * FILTERS; first < job.points; first += i64(gridDim.x) * FILTERS) {
        const int count = lesser<i64>(job.points - first, FILTERS);
        each_element<Step, THREADS, PITCH, Step::OPERANDS>(job, work, first, count,
                                                           [](Real* to, const Real* from) {
                                                               if constexpr (IN_SCRATCH) *to = *from;
                                                               else copy_async(to, from);
                                                           });
        await_copies();
        __syncthreads();
        // Spare teams work on whatever the memory held, since they must meet the others.
        Real registers[TEAM == 1 ? Step::TEMPORARIES : 1];
        Step::template take<TEAM>(mine, TEAM == 1 ? registers : mine + GIVEN);
        __syncthreads();
        each_element<Step, THREADS, PITCH, 2>(job, work, first, count,
                                              [](const Real* from, Real* to) { *to = *from; });
        __syncthreads();
    }
}
