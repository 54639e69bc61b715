// Host twins of CUDA's built-in functions. cuda_on_host.h includes this.
#pragma once

namespace emulator {

template <class To, class From> To same_bits(From from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

// Every lane offers a value; then each reads the offers through `read(value_of_lane)`.
template <class T, class Read> auto exchange(T value, Read read) {
    memcpy(current->offered, &value, sizeof value);
    __syncwarp();
    const auto result = read([](unsigned lane) {
        T offer;
        memcpy(&offer, fibers[threadIdx.x / 32 * 32 + lane].offered, sizeof offer);
        return offer;
    });
    __syncwarp();
    return result;
}

template <class T> T from_lane(T value, unsigned lane) {
    return exchange(value, [=](auto offer_of) { return offer_of(lane); });
}

} // namespace emulator

template <class T> T __shfl_sync(unsigned, T value, int lane, int width = 32) {
    return emulator::from_lane(value, (threadIdx.x & 31 & -width) + (lane & (width - 1)));
}
template <class T> T __shfl_xor_sync(unsigned, T value, int mask, int = 32) {
    return emulator::from_lane(value, (threadIdx.x ^ mask) & 31);
}
template <class T> T __shfl_up_sync(unsigned, T value, unsigned by, int width = 32) {
    return emulator::from_lane(value, threadIdx.x % 32 - (threadIdx.x % width >= by ? by : 0));
}
template <class T> T __shfl_down_sync(unsigned, T value, unsigned by, int width = 32) {
    return emulator::from_lane(value, threadIdx.x % 32 + (threadIdx.x % width + by < width ? by : 0));
}
inline unsigned __ballot_sync(unsigned, int vote) {
    return emulator::exchange(vote, [](auto vote_of) {
        unsigned votes = 0;
        for (unsigned lane = 0; lane < 32; ++lane) votes |= unsigned(vote_of(lane) != 0) << lane;
        return votes;
    });
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }

template <class T> T atomicExch(T* at, T value) {
    const T old = *at;
    *at = value;
    return old;
}
template <class T> T atomicAdd(T* at, T value) { return atomicExch(at, T(*at + value)); }
template <class T> T atomicOr(T* at, T value) { return atomicExch(at, T(*at | value)); }
template <class T> T atomicMin(T* at, T value) { return atomicExch(at, value < *at ? value : *at); }
template <class T> T atomicMax(T* at, T value) { return atomicExch(at, value > *at ? value : *at); }
template <class T> T atomicCAS(T* at, T expected, T value) {
    return atomicExch(at, *at == expected ? value : *at);
}
inline void __threadfence() {}

inline float __uint_as_float(unsigned bits) { return emulator::same_bits<float>(bits); }
inline unsigned __float_as_uint(float value) { return emulator::same_bits<unsigned>(value); }
inline double __longlong_as_double(long long bits) { return emulator::same_bits<double>(bits); }
inline long long __double_as_longlong(double value) { return emulator::same_bits<long long>(value); }
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
inline int __clz(int bits) { return bits ? __builtin_clz(bits) : 32; }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline void sincospi(double half_turns, double* sine, double* cosine) {
    sincos(M_PI * remainder(half_turns, 2), sine, cosine);
}
inline void sincospif(float half_turns, float* sine, float* cosine) {
    sincosf(M_PI * remainder(half_turns, 2), sine, cosine);
}
