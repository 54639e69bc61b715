// An FFT that stays in a team's registers. Each pass of a Stockham transform is one small DFT a thread, or a
// few; between passes the team trades points through shared memory. Points enter and leave in natural order,
// neighbours in neighbouring threads, so kernels load and store them straight from registers.
// block_fft.py picks the radices and builds the tables.
#pragma once
#include "register_dft.cuh"
#include "signal.cuh"

template <class T> __device__ __forceinline__ T from_partner(T value, int mask) {
    return __shfl_xor_sync(~0u, value, mask);
}
template <class T> __device__ __forceinline__ Complex<T> from_partner(Complex<T> value, int mask) {
    return {from_partner(value.re, mask), from_partner(value.im, mask)};
}

// The SIZE threads that share a transform. Where lines interleave in memory, ABREAST teams interleave their
// threads likewise, so that a warp still touches whole sectors. Each team has PITCH points of shared memory.
template <class Real_, int SIZE_, int ABREAST, int THREADS_, int RESIDENT_, int PITCH> struct Team {
    using Real = Real_;
    using Point = Complex<Real>;
    static constexpr int SIZE = SIZE_, THREADS = THREADS_, RESIDENT = RESIDENT_, GROUP = SIZE * ABREAST;

    int member;
    i64 number; // in the grid
    Point* buffer;

    __device__ Team() {
        const unsigned group = threadIdx.x / GROUP, place = threadIdx.x % ABREAST;
        member = threadIdx.x % GROUP / ABREAST;
        number = i64(blockIdx.x) * (THREADS / SIZE) + group * ABREAST + place;
        buffer = (Point*)shared_memory() + group * ABREAST * PITCH + place;
    }

    // Each of `lines` lines has `shares` teams. A spare team gets a share past the end of the last line.
    __device__ void find_work(i64 lines, i64 shares, i64& line, i64& share) const {
        if constexpr (ABREAST > 1) share = u64(number) / u64(lines), line = number - share * lines;
        else line = lesser<i64>(u64(number) / u64(shares), lines - 1), share = number - line * shares;
    }

    __device__ Point& operator[](int index) const { return buffer[index * ABREAST]; }

    __device__ void meet() const {
        if constexpr (GROUP <= 32) __syncwarp();
        else __syncthreads();
    }

    __device__ __forceinline__ Point total(Point value) const {
#pragma unroll
        for (int mask = ABREAST; mask < lesser(GROUP, 32); mask *= 2)
            value = value + from_partner(value, mask);
        if constexpr (GROUP > 32) {
            meet();
            if (threadIdx.x % 32 < ABREAST) (*this)[threadIdx.x % GROUP / 32] = value;
            meet();
            value = (*this)[0];
#pragma unroll
            for (int warp = 1; warp < GROUP / 32; ++warp) value = value + (*this)[warp];
        }
        return value;
    }
};

// Which points a member holds for a pass of this radix. Its DFT number `turn` takes the slots
// `turn + TURNS * j`, which are the points `member + TEAM * turn + SPAN * j`.
template <int SIZE_, int TEAM, int RADIX_> struct Layout {
    static constexpr int SIZE = SIZE_, RADIX = RADIX_, SPAN = SIZE / RADIX, TURNS = (SPAN + TEAM - 1) / TEAM;

    template <class Visit> __device__ __forceinline__ static void each_turn(int member, Visit visit) {
#pragma unroll
        for (int turn = 0; turn < TURNS; ++turn)
            if (TEAM * (turn + 1) <= SPAN || member + TEAM * turn < SPAN) visit(turn, member + TEAM * turn);
    }

    template <class Visit> __device__ __forceinline__ static void each(int member, Visit visit) {
        each_turn(member, [&](int turn, int first) {
#pragma unroll
            for (int j = 0; j < RADIX; ++j) visit(turn + TURNS * j, first + SPAN * j);
        });
    }
};

template <class Team_, int SLOTS_, int... RADICES> struct BlockFft {
    using Team = Team_;
    using Real = typename Team::Real;
    using Point = Complex<Real>;
    static constexpr int SLOTS = SLOTS_, SIZE = (RADICES * ...), PASSES = sizeof...(RADICES);
    using Points = Point[SLOTS];

    __host__ __device__ static constexpr int radix(int pass) {
        const int radices[] = {RADICES...};
        return radices[pass];
    }
    template <int PASS> using LayoutOf = Layout<SIZE, Team::SIZE, radix(PASS)>;
    using In = LayoutOf<0>;
    using Out = LayoutOf<PASSES - 1>;

    // DONE is the length of the transforms that earlier passes have finished.
    template <int PASS = 0, int DONE = 1>
    __device__ __forceinline__ static void forward(const Team& team, Points& v, const Point* twiddles) {
        using Now = LayoutOf<PASS>;
        constexpr int RADIX = Now::RADIX;
        Now::each_turn(team.member, [&](int turn, unsigned first) {
            Point points[RADIX];
#pragma unroll
            for (int j = 0; j < RADIX; ++j) points[j] = v[turn + Now::TURNS * j];
            if constexpr (PASS > 0) rotate<DONE>(points, twiddles + first % DONE);
            dft(points);
#pragma unroll
            for (int j = 0; j < RADIX; ++j) v[turn + Now::TURNS * j] = points[j];
        });
        if constexpr (PASS + 1 < PASSES) {
            trade<PASS, DONE>(team, v);
            forward<PASS + 1, DONE * RADIX>(team, v, twiddles + DONE * RADIX);
        }
    }

  private:
    // Most twiddles are the product of two others, which costs less than a load.
    template <int DONE, int RADIX>
    __device__ __forceinline__ static void rotate(Point (&points)[RADIX], const Point* column) {
        Point low[4], high;
#pragma unroll
        for (int j = 1; j < RADIX; ++j) {
            if (j < 4) low[j % 4] = column[j * DONE];
            else if (j % 4 == 0) high = column[j * DONE];
            points[j] = times(points[j], j < 4 ? low[j % 4] : j % 4 == 0 ? high : times(high, low[j % 4]));
        }
    }

    template <int PASS, int DONE> __device__ __forceinline__ static void trade(const Team& team, Points& v) {
        using Now = LayoutOf<PASS>;
        using Next = LayoutOf<PASS + 1>;
        // The first pass writes a run for each thread, and runs of odd length fall in different banks.
        constexpr int RADIX = Now::RADIX, PAD = PASS == 0 && RADIX % 4 == 0;
        team.meet();
        Now::each_turn(team.member, [&](int turn, unsigned first) {
            const int start = first / DONE * (DONE * RADIX + PAD) + first % DONE;
#pragma unroll
            for (int j = 0; j < RADIX; ++j) team[start + DONE * j] = v[turn + Now::TURNS * j];
        });
        team.meet();
        Next::each_turn(team.member, [&](int turn, unsigned first) {
            const int start = first + PAD * (first / RADIX);
#pragma unroll
            for (int j = 0; j < Next::RADIX; ++j)
                v[turn + Next::TURNS * j] = team[start + (Next::SPAN + PAD * Next::SPAN / RADIX) * j];
        });
    }
};

// The size times the inverse: the same transform, with the parts of each point swapped.
template <class Fft>
__device__ __forceinline__ void backward(const typename Fft::Team& team, typename Fft::Points& v,
                                         const typename Fft::Point* twiddles) {
    const auto swap_parts = [&] {
#pragma unroll
        for (int slot = 0; slot < Fft::SLOTS; ++slot) v[slot] = {v[slot].im, v[slot].re};
    };
    swap_parts();
    Fft::forward(team, v, twiddles);
    swap_parts();
}

// Calls `visit(slot, k, conj(Z[SIZE - k]))` for each point Z[k] of a finished transform.
template <class Fft, class Visit>
__device__ __forceinline__ void each_with_mirror(const typename Fft::Team& team, typename Fft::Points& v,
                                                 Visit visit) {
    team.meet();
    Fft::Out::each(team.member, [&](int slot, int k) { team[k] = v[slot]; });
    if (team.member == 0) team[Fft::SIZE] = v[0];
    team.meet();
    Fft::Out::each(team.member, [&](int slot, int k) { visit(slot, k, conjugate(team[Fft::SIZE - k])); });
}

// Up to `count` samples of a line from `index` on, and zeros wherever the line has none.
template <class Signal> struct Stretch {
    using Stored = typename Signal::Stored;
    using Sample = typename Signal::Sample;
    using Point = Complex<typename Signal::Real>;

    const Stored* from;
    i64 step;
    int low;
    unsigned inside;

    // `step` depends on `count` so that the compiler does not keep its every multiple in a register.
    __device__ Stretch(const Signal& x, const Stored* start, i64 index, int count)
        : from(start + index * x.step), step(count ? x.step : 1),
          low(lesser<i64>(greater<i64>(-index, 0), count)),
          inside(greater<i64>(lesser<i64>(x.length - index, count), low) - low) {}

    // Calls `visit(slot, sample)` for the samples `EVERY * n + OFFSET`, for each point n of the layout.
    template <class Layout, int EVERY = 1, int OFFSET = 0, class Visit>
    __device__ __forceinline__ void each(int member, Visit visit) const {
        const auto gather = [&](auto stride) {
            const Stored* mine = from + (EVERY * member + OFFSET) * stride;
            Layout::each(member, [&](int slot, int n) {
                Stored stored{};
                if (unsigned(EVERY * n + OFFSET - low) < inside) stored = mine[EVERY * (n - member) * stride];
                visit(slot, widened<Sample>(stored));
            });
        };
        if (step == 1) gather(1);
        else gather(step);
    }

    // A point is a sample or, if PACKED, two consecutive real ones.
    template <class Layout, bool PACKED, int SLOTS>
    __device__ __forceinline__ void load(int member, Point (&v)[SLOTS]) const {
        constexpr int SAMPLES = Layout::SIZE * (PACKED ? 2 : 1);
        if constexpr (PACKED || is_complex<Sample>) {
            using Whole = typename Number<Stored, PACKED>::type;
            if (inside == SAMPLES && step == 1 && u64(from) % sizeof(Whole) == 0) {
                Layout::each(member, [&](int slot, int n) {
                    const Whole whole = ((const Whole*)from)[n];
                    using Real = typename Signal::Real;
                    v[slot] = {widened<Real>(whole.re), widened<Real>(whole.im)};
                });
                return;
            }
        }
        if constexpr (PACKED) {
            each<Layout, 2, 0>(member, [&](int slot, Sample sample) { v[slot].re = sample; });
            each<Layout, 2, 1>(member, [&](int slot, Sample sample) { v[slot].im = sample; });
        } else if constexpr (is_complex<Sample>) {
            each<Layout>(member, [&](int slot, Sample sample) { v[slot] = sample; });
        } else {
            each<Layout>(member, [&](int slot, Sample sample) { v[slot] = {sample, 0}; });
        }
    }
};
