// Host twins of CUDA's arithmetic that is never fused. cuda_on_host.h includes this.
#pragma once

inline double __dmul_rn(double a, double b) {
    const volatile double product = a * b;
    return product;
}
inline double __dadd_rn(double a, double b) { return a + b; }
