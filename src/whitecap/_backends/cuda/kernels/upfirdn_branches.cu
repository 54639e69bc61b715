// For a small `up`. Every `down`-th sample forms a branch, and each phase of the output is a sum of plain FIR
// filters, one on each branch. A block copies its samples into shared memory with one branch a row. A thread
// then slides along a row with RUN periods of all UP phases in registers, so a sample loaded once serves many
// sums and no tap is padding. Threads that split the branches add up their sums on the way out.
// Heavy decimation and long filters take several passes over one tile of sums.
#include "polyphase.cuh"

template <int UP_, int RUN_, int SPAN_, int LINES_, int SPLITS_, int BRANCHES_, int STEPS_, int ROUNDS_,
          int ALONG_, int PITCH_, int OUT_ABREAST_, int OUT_ALONG_, int OUT_PITCH_, int BLOCKS_,
          bool ONE_PASS_>
struct BranchTile { // upfirdn_tiles.py explains the fields
    static constexpr int UP = UP_, RUN = RUN_, SPAN = SPAN_, LINES = LINES_, SPLITS = SPLITS_,
                         BRANCHES = BRANCHES_, STEPS = STEPS_, ROUNDS = ROUNDS_, ALONG = ALONG_,
                         PITCH = PITCH_, OUT_ABREAST = OUT_ABREAST_, OUT_ALONG = OUT_ALONG_,
                         OUT_PITCH = OUT_PITCH_, BLOCKS = BLOCKS_;
    static constexpr bool ONE_PASS = ONE_PASS_;
    static constexpr int THREADS = SPAN * LINES * SPLITS, PERIODS = SPAN * RUN, DEPTH = STEPS * ROUNDS;
    static constexpr int COLUMNS = PERIODS + DEPTH - 1, TAP_PITCH = round_up(DEPTH * UP, 4);
};

template <class Problem> struct BranchJob {
    Problem problem;
    i64 branches, depth; // that have taps, and periods that a branch's taps span
    i64 tiles, line_groups;
};

// Rows lie in the order of memory, so that neighbouring threads copy neighbouring elements. A row is a branch
// of the input or a phase of the output, and ALONG threads share it.
template <int ROWS, int ABREAST, int ALONG> struct RowShare {
    int line, part, column, row;

    __device__ explicit RowShare(unsigned share)
        : line(share / (ABREAST * ROWS * ALONG) * ABREAST + share % ABREAST), part(share / ABREAST % ROWS),
          column(share / (ABREAST * ROWS) % ALONG), row(row_of(line, part)) {}

    __device__ static int row_of(unsigned line, int part) {
        return (line / ABREAST * ROWS + part) * ABREAST + line % ABREAST;
    }
};

template <class Tile, class Sum, class Sample, class Tap>
__device__ void slide(Sum (&sums)[Tile::UP][Tile::RUN], const Sample* row, const Tap* row_taps) {
    Sample window[Tile::RUN + Tile::STEPS - 1];
    Tap taps[Tile::STEPS * Tile::UP];
    load_packs(window, row);
    load_packs(taps, row_taps);
#pragma unroll
    for (int step = 0; step < Tile::STEPS; ++step)
#pragma unroll
        for (int phase = 0; phase < Tile::UP; ++phase)
#pragma unroll
            for (int r = 0; r < Tile::RUN; ++r)
                multiply_add(sums[phase][r], taps[step * Tile::UP + phase], window[step + r]);
}

template <class Problem, class Tile>
__global__ void __launch_bounds__(Tile::THREADS, Tile::BLOCKS)
    upfirdn_branches(const __grid_constant__ BranchJob<Problem> job) {
    using Sample = typename Problem::Sample;
    using Tap = typename Problem::Tap;
    using Sum = typename Problem::Sum;
    using In = RowShare<Tile::BRANCHES, Tile::LINES, Tile::ALONG>;
    using Out = RowShare<Tile::UP, Tile::OUT_ABREAST, Tile::OUT_ALONG>;
    constexpr int UP = Tile::UP, LINES = Tile::LINES, BRANCHES = Tile::BRANCHES, THREADS = Tile::THREADS;
    const Problem& problem = job.problem;
    const i64 down = problem.phases.down;

    // Blocks that run together should read neighbouring memory.
    const unsigned across = Tile::LINES > 1 ? job.line_groups : job.tiles;
    const unsigned near = blockIdx.x % across, far = blockIdx.x / across;
    const i64 first_line = i64(Tile::LINES > 1 ? near : far) * LINES;
    const i64 first_period = i64(Tile::LINES > 1 ? far : near) * Tile::PERIODS;
    const int lines = lesser<i64>(LINES, problem.x.lines - first_line);

    const unsigned thread = threadIdx.x;
    const int my_column = thread % Tile::SPAN * Tile::RUN, my_line = thread / Tile::SPAN % LINES;
    const int my_split = thread / (Tile::SPAN * LINES);
    Sample* samples = reinterpret_cast<Sample*>(shared_memory());
    Tap* taps = reinterpret_cast<Tap*>(samples + LINES * BRANCHES * Tile::PITCH);
    Sum sums[UP][Tile::RUN] = {};

    for (i64 first_step = 0; first_step < (Tile::ONE_PASS ? 1 : job.depth); first_step += Tile::DEPTH) {
        for (i64 first_branch = 0; first_branch < (Tile::ONE_PASS ? 1 : job.branches);
             first_branch += BRANCHES) {
            const int branches =
                Tile::ONE_PASS ? BRANCHES : lesser<i64>(BRANCHES, job.branches - first_branch);
            const i64 first_place = first_step * down + first_branch;
#pragma unroll 1
            for (unsigned share = thread; share < LINES * BRANCHES * Tile::ALONG; share += THREADS) {
                const In in(share);
                if (in.line >= lines || in.part >= branches) continue;
                const i64 line = first_line + in.line;
                problem.x.template stage<Tile::ALONG, Tile::COLUMNS / Tile::ALONG,
                                         (Tile::COLUMNS + Tile::ALONG - 1) / Tile::ALONG>(
                    samples + in.row * Tile::PITCH + in.column, line, problem.x.start_of(line),
                    problem.phases.origin + first_place + (first_period + in.column) * down + in.part,
                    Tile::ALONG * down, (Tile::COLUMNS - in.column + Tile::ALONG - 1) / Tile::ALONG);
            }
            for (unsigned entry = thread; entry < BRANCHES * Tile::DEPTH * UP; entry += THREADS) {
                const int phase = entry % UP, branch = entry / UP % BRANCHES, step = entry / (UP * BRANCHES);
                taps[branch * Tile::TAP_PITCH + step * UP + phase] =
                    problem.tap_between(phase, first_place + step * down + branch);
            }
            await_copies();
            __syncthreads();

            const int steps = lesser<i64>(Tile::DEPTH, job.depth - first_step);
#pragma unroll 1
            for (int branch = my_split; branch < branches && my_line < lines; branch += Tile::SPLITS) {
                const Sample* row = samples + In::row_of(my_line, branch) * Tile::PITCH + my_column;
#pragma unroll 1
                for (int step = 0; step < Tile::DEPTH && step < steps; step += Tile::STEPS)
                    slide<Tile>(sums, row + step, taps + branch * Tile::TAP_PITCH + step * UP);
            }
            __syncthreads();
        }
    }

    // Sums go through shared memory, so that neighbouring threads store neighbouring outputs.
    constexpr int SPLIT_PITCH = LINES * UP * Tile::OUT_PITCH;
    Sum* staged = reinterpret_cast<Sum*>(shared_memory());
#pragma unroll
    for (int phase = 0; phase < UP; ++phase) {
        Sum* row =
            staged + my_split * SPLIT_PITCH + Out::row_of(my_line, phase) * Tile::OUT_PITCH + my_column;
#pragma unroll
        for (int first = 0; first < Tile::RUN; first += Pack<Sum>::SIZE) {
            Pack<Sum> pack;
#pragma unroll
            for (int i = 0; i < Pack<Sum>::SIZE; ++i) pack.items[i] = sums[phase][first + i];
            *reinterpret_cast<Pack<Sum>*>(row + first) = pack;
        }
    }
    __syncthreads();

    constexpr int STRIDE = Tile::OUT_ALONG * UP;
    const int outputs = lesser<i64>(Tile::PERIODS * UP, problem.phases.outputs - first_period * UP);
#pragma unroll 1
    for (unsigned share = thread; share < LINES * STRIDE; share += THREADS) {
        const Out out(share);
        const int first = out.column * UP + out.part;
        if (out.line >= lines || first >= outputs) continue;
        const i64 line = first_line + out.line, output = first_period * UP + first;
        const Sum* row = staged + out.row * Tile::OUT_PITCH + out.column;
        problem.template store<STRIDE, (Tile::PERIODS + Tile::OUT_ALONG - 1) / Tile::OUT_ALONG>(
            problem.y + problem.x.dense_index(line, output, problem.phases.outputs), line, output,
            (outputs - first + STRIDE - 1) / STRIDE, [&](int i) {
                Sum sum = row[i * Tile::OUT_ALONG];
#pragma unroll
                for (int split = 1; split < Tile::SPLITS; ++split)
                    sum = sum + row[split * SPLIT_PITCH + i * Tile::OUT_ALONG];
                return sum;
            });
    }
}
