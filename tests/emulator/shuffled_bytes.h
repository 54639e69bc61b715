// Host twins of CUDA's built-in functions that load and rearrange words. cuda_on_host.h includes this.
#pragma once

template <class T> T __ldg(const T* from) { return *from; }

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return (uint64_t(high) << 32 | low) >> shift % 32;
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned picks) {
    unsigned result = 0;
    for (int i = 0; i < 4; ++i)
        result |= ((uint64_t(high) << 32 | low) >> 8 * (picks >> 4 * i & 7) & 255) << 8 * i;
    return result;
}
