// The loop of a program with reductions. A team of threads sweeps a row tile by tile, once for each round of
// reductions that depend on each other. Sweeps alternate in direction, so that each starts on what the cache
// still holds. A team's members are neighbours where rows are contiguous, and `apart` where columns are.
//
// Too few rows to fill the GPU are split among blocks. A launch then ends with its one sweep, and leaves a
// partial for each part; the next merges them, in a fixed order, instead of sweeping again.
#pragma once
#include "fused_reductions.cuh"
#include "fused_tiles.cuh"
#include "shared_memory.cuh"

template <class F> class Rows {
  public:
    static constexpr int THREADS = F::THREADS;

    struct Job {
        Operands<F> operands;
        char* partials;
        i64 finished_sweeps;
        ItemTiling<F> row;
        Tiling<F> rows;
        i64 partials_stride;             // in bytes, from one reduction's to the next's
        Digit member, team, block, part; // of a thread's index, and of a block's
        unsigned apart, tiles;
    };

    Rows(const Job& job)
        : job(job), member(job.member.of(threadIdx.x)), team(job.team.of(threadIdx.x)),
          part(job.part.of(blockIdx.x)) {
        job.rows.advance(start, blockIdx.x, team);
    }

    template <class Body> void sweep(Body body) const {
#pragma unroll 1
        for (unsigned tile = part; tile < job.tiles; tile += job.part.radix)
            body(Share<F>(job.operands, job.row, start, sweeps % 2 ? job.tiles - 1 - tile : tile, member));
    }

    // False if the launch must end here, for the other parts' sake.
    template <class Body, class... Reductions> bool reduce(Body body, Reductions&... reductions) {
        int index = reduced;
        if (sweeps < job.finished_sweeps) {
            (gather(reductions, index++), ...);
        } else {
            sweep([&](const Share<F>& share) {
                body(share);
                (reductions.settle(), ...);
            });
        }
        (merge_team(reductions), ...);
        if (job.part.radix > 1 && sweeps == job.finished_sweeps) {
            if (member == 0) (put(cell<Reductions>(index++, part), reductions.partial), ...);
            return false;
        }
        ++sweeps, reduced += sizeof...(Reductions);
        return true;
    }

    template <class T> void store(int array, T value) const {
        if (start.inside && member == 0 && part == 0)
            *reinterpret_cast<T*>(job.operands.arrays[array] + start.offsets[array]) = value;
    }

  private:
    const Job& job;
    const unsigned member, team, part;
    Place<F> start{{}, true};
    int sweeps = 0, reduced = 0;

    template <class Reduction> auto* cell(int index, unsigned of_part) const {
        auto* cells =
            reinterpret_cast<typename Reduction::Partial*>(job.partials + index * job.partials_stride);
        return cells + (of_part * job.block.radix + job.block.of(blockIdx.x)) * job.team.radix + team;
    }

    template <class Reduction> void gather(Reduction& reduction, int index) const {
        constexpr int IN_FLIGHT = 4;
#pragma unroll 1
        for (unsigned first = member; first < job.part.radix; first += IN_FLIGHT * job.member.radix) {
            typename Reduction::Partial partials[IN_FLIGHT];
#pragma unroll
            for (int k = 0; k < IN_FLIGHT; ++k) {
                const unsigned other = first + k * job.member.radix;
                partials[k] = other < job.part.radix ? *cell<Reduction>(index, other) : Reduction().partial;
            }
#pragma unroll
            for (int k = 0; k < IN_FLIGHT; ++k)
                reduction.partial = Reduction::merged(reduction.partial, partials[k]);
            reduction.settle();
        }
    }

    // Every member ends with the very bits that the first has.
    template <class Reduction> void merge_team(Reduction& reduction) const {
        reduction.close();
        if (job.member.radix == 1) return;
        auto& partial = reduction.partial;
        const unsigned span = job.apart * job.member.radix, leader = threadIdx.x - member * job.apart;
#pragma unroll 1
        for (unsigned distance = job.apart; distance < lesser(span, 32u); distance *= 2)
            partial = Reduction::merged(partial, of_lane(partial, threadIdx.x ^ distance));
        if (span <= 32) {
            partial = of_lane(partial, leader);
            return;
        }
        auto* cells = reinterpret_cast<typename Reduction::Partial*>(shared_memory());
        cells[threadIdx.x] = partial;
        __syncthreads();
        partial = cells[leader];
        const unsigned step = greater(job.apart, 32u);
#pragma unroll 1
        for (unsigned other = step; other < span; other += step)
            partial = Reduction::merged(partial, cells[leader + other]);
        __syncthreads();
    }
};
