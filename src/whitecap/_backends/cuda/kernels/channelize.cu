// A polyphase filter bank in one pass over memory. Seen as rows of one sample a channel, the signal is
// filtered down its columns: a thread keeps a run of one column's sums in registers, so each load serves up
// to a stage of taps and a warp's loads are neighbours. The sums cross to teams through a tile in shared
// memory, where each row is also its own FFT's buffer. _core/channels.py has the arithmetic.
#include "chirp_fft.cuh"

template <class Stored, class Tap> struct ChannelJob {
    using Real = typename RealPart<Tap>::type;
    using Samples = Signal<Stored, Real, false>;
    using Sum = typename Number<Real, is_complex<Stored> || is_complex<Tap>>::type;

    Samples x;
    i64 width, start, rows, tap_count, depth;
    i64 shares; // of a line's rows: tiles, or runs if there is no tile
    const Tap* taps;
    const Complex<Real>* twiddles;
    Complex<Real>* out;
};

// RUN sums of one column. The taps come in whole stages, if STAGE is not 0, and then the LAST few.
template <int RUN_, int STAGE, int LAST> struct Branch {
    static constexpr int RUN = RUN_;

    // Calls `keep(n, sum)` for each row `row + n`. With a constant width, offsets are constants too.
    template <class Job, class Width, class Keep>
    __device__ __forceinline__ static void sum(const Job& job, Width width, i64 line, i64 row, Width column,
                                               Keep keep) {
        typename Job::Sum sums[RUN] = {};
        const auto* start = job.x.start_of(line);
        i64 newest = job.start + row * width + column, tap = width - 1 - column;
        if constexpr (STAGE > 0) {
#pragma unroll 1
            for (i64 left = job.depth - LAST; left > 0; left -= STAGE) {
                add<STAGE>(sums, job, width, line, start, newest, tap);
                newest -= STAGE * width, tap += STAGE * width;
            }
        }
        add<LAST>(sums, job, width, line, start, newest, tap);
#pragma unroll
        for (int n = 0; n < RUN; ++n) keep(n, widened<Complex<typename Job::Real>>(sums[n]));
    }

  private:
    template <int COUNT, class Job, class Width, class Stored>
    __device__ __forceinline__ static void add(typename Job::Sum (&sums)[RUN], const Job& job, Width width,
                                               i64 line, const Stored* start, i64 newest, i64 tap) {
        constexpr int SPAN = RUN + COUNT - 1;
        const auto& x = job.x;
        const i64 oldest = newest - (COUNT - 1) * width;
        Stored window[SPAN] = {};
        if (oldest >= 0 && oldest + (SPAN - 1) * width < x.length) {
#pragma unroll
            for (int i = 0; i < SPAN; ++i) window[i] = (start + oldest)[i * width];
        } else {
            const Stored* history_end = x.history + (line + 1) * x.history_length;
#pragma unroll
            for (int i = 0; i < SPAN; ++i) {
                const i64 index = oldest + i * width;
                if (u64(index + x.history_length) < u64(x.length + x.history_length))
                    window[i] = (index < 0 ? history_end : start)[index];
            }
        }
#pragma unroll
        for (int age = 0; age < COUNT; ++age) {
            auto weight = decltype(conjugate(*job.taps)){};
            if (age < COUNT - 1 || tap + age * width < job.tap_count) weight = (job.taps + tap)[age * width];
#pragma unroll
            for (int n = 0; n < RUN; ++n)
                multiply_add(sums[n], weight,
                             widened<typename Job::Samples::Sample>(window[n + COUNT - 1 - age]));
        }
    }
};

// A tile has RUNS runs of rows, PITCH points apart. A team too small to store whole sectors leaves its
// channels in the tile, for the block to store IN_ORDER.
template <class Fft, class Stored, class Tap, class Sums, int RUNS, int PITCH, bool IN_ORDER>
__global__ void __launch_bounds__(Fft::Team::THREADS, Fft::Team::RESIDENT)
    channelize(const __grid_constant__ ChannelJob<Stored, Tap> job) {
    using Team = typename Fft::Team;
    using Point = typename Fft::Point;
    constexpr int WIDTH = Fft::SIZE, ROWS = RUNS * Sums::RUN, TEAMS = Team::THREADS / Team::SIZE;
    const unsigned line = blockIdx.x / unsigned(job.shares);
    const i64 first_row = i64(blockIdx.x - line * unsigned(job.shares)) * ROWS;
    const int rows = lesser<i64>(ROWS, job.rows - first_row);
    Point* const tile = (Point*)shared_memory();
    Point* const out = job.out + (line * job.rows + first_row) * WIDTH;

#pragma unroll 1
    for (unsigned task = threadIdx.x; task < RUNS * WIDTH; task += Team::THREADS) {
        const int row = task / WIDTH * Sums::RUN, column = task % WIDTH;
        if (row >= rows) break;
        Point* const mine = tile + row * PITCH + (column + 1 < WIDTH ? column + 1 : 0);
        Sums::sum(job, WIDTH, line, first_row + row, column,
                  [&](int n, Point sum) { mine[n * PITCH] = sum; });
    }
    __syncthreads();

    // Spare teams transform whatever lies past the last row, so that all of them reach each barrier.
    Team team;
#pragma unroll 1
    for (int first = 0; first < rows; first += TEAMS) {
        const int row = first + threadIdx.x / Team::SIZE;
        team.buffer = tile + row * PITCH;
        typename Fft::Points v = {};
        Fft::In::each(team.member, [&](int slot, int n) { v[slot] = team[n]; });
        Fft::forward(team, v, job.twiddles);
        if constexpr (IN_ORDER) {
            team.meet();
            Fft::Out::each(team.member, [&](int slot, int k) { team[k] = v[slot]; });
        } else if (row < rows) {
            Fft::Out::each(team.member, [&](int slot, int k) { out[row * WIDTH + k] = v[slot]; });
        }
    }
    if constexpr (IN_ORDER) {
        __syncthreads();
#pragma unroll 4
        for (unsigned at = threadIdx.x; at < unsigned(rows * WIDTH); at += Team::THREADS)
            out[at] = tile[at + at / WIDTH * (PITCH - WIDTH)];
    }
}

// For widths that no tile suits: the sums alone, in the order in which cuFFT then takes them.
template <class Stored, class Tap, class Sums>
__global__ void branch_sums(const __grid_constant__ ChannelJob<Stored, Tap> job) {
    const u64 task = u64(blockIdx.x) * blockDim.x + threadIdx.x, run = task / job.width;
    const i64 column = task - run * job.width, line = run / job.shares;
    if (line >= job.x.lines) return;
    const i64 row = (run - line * job.shares) * Sums::RUN;
    auto* const mine =
        job.out + (line * job.rows + row) * job.width + (column + 1 < job.width ? column + 1 : 0);
    Sums::sum(job, job.width, line, row, column, [&](int n, auto sum) {
        if (row + n < job.rows) mine[n * job.width] = sum;
    });
}
