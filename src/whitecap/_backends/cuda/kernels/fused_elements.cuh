// The loop of a program without reductions: a block takes one tile. A thread loads all its items before it
// stores any, so an output may be an input too.
#pragma once
#include "fused_tiles.cuh"

template <class F> struct Elements {
    static constexpr int THREADS = F::THREADS;

    struct Job {
        Operands<F> operands;
        ItemTiling<F> tiling;
    };
    const Job& job;

    template <class Body> void sweep(Body body) const {
        body(Share<F>(job.operands, job.tiling, {{}, true}, blockIdx.x, threadIdx.x));
    }
};
