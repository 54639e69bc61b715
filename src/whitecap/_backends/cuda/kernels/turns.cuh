// Angles without their whole turns.
#pragma once

constexpr double PI = 3.141592653589793;

// CUDA's own sine turns slow for large angles, which times in seconds or Julian days reach at once.
// Whole turns come off first, with 2 pi in two parts.
__device__ inline double within_a_turn(double angle) {
    const double turns = rint(angle * (0.5 / PI));
    return fma(turns, -2.4492935982947064e-16, fma(turns, -2 * PI, angle));
}

// For the result of `within_a_turn`, which spares it the reduction in CUDA's own. It is the Taylor series of
// the sine of what the angle lacks to a quarter turn.
__device__ inline double cosine_within_a_turn(double angle) {
    if (fabs(angle) > 1.001 * PI) return cos(angle); // it was too large to have a fraction of a turn
    const double rest = (PI / 2 - fabs(angle)) + 6.123233995736766e-17, square = rest * rest;
    double sum = 0, term = 1 / 51090942171709440000.0; // 21!
#pragma unroll
    for (int n = 21; n > 1; term *= -n * (n - 1), n -= 2) sum = fma(sum, square, term);
    return fma(rest * square, sum, rest);
}

// Python's `angle % (2 * pi)`, to the last bit. `fmod` loops, so it serves only huge angles.
template <class Real> __device__ Real place_in_turn(Real angle) {
    constexpr Real TURN = 2 * PI, EXACT_BELOW = sizeof(Real) == 4 ? 0x1p22 : 0x1p51;
    Real place;
    if (fabs(angle) < EXACT_BELOW) place = fma(rint(angle * (1 / TURN)), -TURN, angle);
    else place = fmod(angle, TURN);
    return place < 0 ? place + TURN : place;
}
