// Host twins of the conversions in fused_casts.cuh. cuda_on_host.h includes this.
#pragma once

inline float float_of_half(unsigned short bits) {
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const float size = exponent == 31 ? (fraction ? NAN : INFINITY)
                       : exponent     ? ldexpf(1024 + fraction, exponent - 25)
                                      : ldexpf(fraction, -24);
    return copysignf(size, bits & 0x8000 ? -1 : 1);
}

inline unsigned short nearest_half(double value) {
    if (isnan(value)) return 0x7fff; // a GPU drops the sign too
    const double size = fmin(fabs(value), 0x1p16);
    const int exponent = ilogb(fmax(size, 0x1p-14));
    // The leading bit, and a carry out of the fraction, count toward the exponent's field.
    return (signbit(value) ? 0x8000 : 0) | (((exponent + 14) << 10) + int(rint(ldexp(size, 10 - exponent))));
}
