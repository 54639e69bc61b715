// A block's dynamic shared memory, and copies into it that pass through no register (sm_80 and later).
#pragma once

#ifndef WHITECAP_EMULATED // the tests' emulator has its own twins of these

__device__ inline unsigned char* shared_memory() {
    extern __shared__ __align__(16) unsigned char bytes[];
    return bytes;
}

// The copy is done only after `await_copies`, and other threads see it only after a barrier as well.
template <class T> __device__ void copy_async(T* shared, const T* global) {
#if __CUDA_ARCH__ >= 800
    asm volatile(
        "cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(unsigned(__cvta_generic_to_shared(shared))),
        "l"(global), "n"(sizeof(T)));
#else
    *shared = *global;
#endif
}

// The same for scattered reads, which DRAM serves best if L2 fetches the aligned 256 bytes around them.
template <class T> __device__ void copy_async_widely(T* shared, const T* global) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.ca.shared.global.L2::256B [%0], [%1], %2;" ::"r"(
                     unsigned(__cvta_generic_to_shared(shared))),
                 "l"(global), "n"(sizeof(T)));
#else
    *shared = *global;
#endif
}

__device__ inline void await_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// Ends a group of copies, which may be empty.
__device__ inline void close_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits for all closed groups but the LATEST.
template <int LATEST> __device__ void await_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(LATEST) : "memory");
#endif
}

#endif
