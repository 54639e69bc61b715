// Host twins of CUDA's built-in functions on pairs of 16-bit integers. cuda_on_host.h includes this.
#pragma once

inline unsigned __vminu2(unsigned a, unsigned b) {
    return ((a < b ? a : b) & 0xffff0000u) | (uint16_t(a) < uint16_t(b) ? uint16_t(a) : uint16_t(b));
}
inline unsigned __vmaxu2(unsigned a, unsigned b) { return a ^ b ^ __vminu2(a, b); }
