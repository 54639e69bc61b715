// Just enough of CUDA for the host compiler to run our kernels. Blocks run one at a time, and each thread of
// a block is a fiber that runs from barrier to barrier. To expose races, the caller picks the order of
// threads, shared memory starts as poison, and an asynchronous copy lands only when its thread waits for it.
#pragma once
#include <math.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define WHITECAP_EMULATED
#define __host__
#define __device__
#define __global__
#define __grid_constant__
#define __noinline__
#define __forceinline__ inline
#define __constant__
#define __launch_bounds__(...)

namespace emulator {

enum Outcome { DONE, WRONG_JOB_SIZE, SHARED_OVERRUN, DIVERGENT_BARRIER, BAD_COPY };
constexpr int MOST_COPIES = 4096, STACK_BYTES = 64 << 10, GUARD_BYTES = 4096;
constexpr unsigned char POISON = 0x5a; // huge but finite, since kernels repair what is not finite

enum State { AT_WARP_STEP, AT_BARRIER, FINISHED };

struct Index {
    unsigned x;
};
struct Copy {
    void* to;
    const void* from;
    size_t bytes;
    int group;
};
struct Fiber {
    jmp_buf resume;
    State state;
    uint64_t offered[2]; // to the other lanes of its warp
    int copy_count, closed_groups;
    Copy copies[MOST_COPIES];
    alignas(16) char stack[STACK_BYTES];
};

inline Fiber *fibers, *current;
inline jmp_buf scheduler;
inline unsigned char* shared;
inline size_t shared_bytes;
inline Outcome outcome;
inline void (*run_kernel)(const void*);
inline const void* job;

inline void yield() {
    if (!_setjmp(current->resume)) _longjmp(scheduler, 1);
}

inline void fiber_main() {
    for (;;) {
        yield();
        run_kernel(job);
        current->state = FINISHED;
    }
}

__attribute__((noinline)) inline void resume(Fiber* fiber) {
    current = fiber;
    if (!_setjmp(scheduler)) _longjmp(fiber->resume, 1);
}

__attribute__((noinline)) inline void create(Fiber* fiber) {
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack.ss_sp = fiber->stack;
    context.uc_stack.ss_size = STACK_BYTES;
    makecontext(&context, fiber_main, 0);
    current = fiber;
    if (!_setjmp(scheduler)) setcontext(&context);
}

} // namespace emulator

inline emulator::Index threadIdx, blockIdx, blockDim, gridDim;

inline void __syncthreads() {
    emulator::current->state = emulator::AT_BARRIER;
    emulator::yield();
}

// Warp functions need the whole warp: masks are taken to be full.
inline void __syncwarp(unsigned = ~0u) {
    emulator::current->state = emulator::AT_WARP_STEP;
    emulator::yield();
}

#include "half_floats.h"
#include "intrinsics.h"
#include "packed_halves.h"
#include "shuffled_bytes.h"
#include "unfused.h"

inline unsigned char* shared_memory() { return emulator::shared; }

template <class T> void copy_async(T* to, const T* from) {
    using namespace emulator;
    const bool aligned = (uintptr_t(to) | uintptr_t(from)) % sizeof(T) == 0;
    const bool within = size_t((unsigned char*)to - shared) + sizeof(T) <= shared_bytes;
    if (!aligned || !within || current->copy_count == MOST_COPIES) {
        outcome = BAD_COPY;
        return;
    }
    memset((void*)to, POISON, sizeof(T));
    current->copies[current->copy_count++] = {to, from, sizeof(T), current->closed_groups};
}

template <class T> void copy_async_widely(T* to, const T* from) { copy_async(to, from); }

inline void close_copies() { ++emulator::current->closed_groups; }

template <int LATEST> void await_copies() {
    emulator::Fiber& fiber = *emulator::current;
    int waiting = 0;
    for (int i = 0; i < fiber.copy_count; ++i) {
        const emulator::Copy copy = fiber.copies[i];
        if (copy.group < fiber.closed_groups - LATEST) memcpy(copy.to, copy.from, copy.bytes);
        else fiber.copies[waiting++] = copy;
    }
    fiber.copy_count = waiting;
}

inline void await_copies() { close_copies(), await_copies<0>(); }

namespace emulator {

// Runs a warp up to its next barrier, one warp function at a time, and returns where it stopped.
inline State run_warp(int first, int lanes, bool reversed) {
    for (;;) {
        for (int turn = 0; turn < lanes; ++turn) {
            threadIdx.x = first + (reversed ? lanes - 1 - turn : turn);
            resume(fibers + threadIdx.x);
        }
        for (int lane = 1; lane < lanes; ++lane)
            if (fibers[first + lane].state != fibers[first].state) outcome = DIVERGENT_BARRIER;
        if (fibers[first].state != AT_WARP_STEP || outcome != DONE) return fibers[first].state;
    }
}

inline void run_block(int threads, bool reversed) {
    memset(shared - GUARD_BYTES, POISON, shared_bytes + 2 * GUARD_BYTES);
    for (int thread = 0; thread < threads; ++thread)
        fibers[thread].copy_count = fibers[thread].closed_groups = 0;
    const int warps = (threads + 31) / 32;
    for (int finished = 0; finished < warps && outcome == DONE;) {
        for (int turn = 0; turn < warps && outcome == DONE; ++turn) {
            const int first = 32 * (reversed ? warps - 1 - turn : turn);
            finished += run_warp(first, threads - first < 32 ? threads - first : 32, reversed) == FINISHED;
        }
        if (finished != 0 && finished != warps) outcome = DIVERGENT_BARRIER;
    }
    for (int i = 0; i < GUARD_BYTES; ++i)
        if (shared[-1 - i] != POISON || shared[shared_bytes + i] != POISON) outcome = SHARED_OVERRUN;
}

template <class Job>
int launch(void (*kernel)(Job), const void* bytes, size_t size, int blocks, int threads, size_t shared_size,
           bool reversed) {
    if (size != sizeof(Job)) return WRONG_JOB_SIZE;
    static void (*chosen)(Job);
    Job copy;
    memcpy((void*)&copy, bytes, size);
    chosen = kernel, job = &copy, outcome = DONE;
    run_kernel = [](const void* job) { chosen(*static_cast<const Job*>(job)); };
    gridDim.x = blocks, blockDim.x = threads, shared_bytes = shared_size;
    unsigned char* memory = static_cast<unsigned char*>(malloc(shared_size + 2 * GUARD_BYTES));
    shared = memory + GUARD_BYTES;
    fibers = static_cast<Fiber*>(malloc(threads * sizeof(Fiber)));
    for (int thread = 0; thread < threads; ++thread) create(fibers + thread);
    for (int turn = 0; turn < blocks && outcome == DONE; ++turn) {
        blockIdx.x = reversed ? blocks - 1 - turn : turn;
        run_block(threads, reversed);
    }
    free(fibers);
    free(memory);
    return outcome;
}

} // namespace emulator
