// Angles without their whole turns.
#pragma once

constexpr double PI = 3.141592653589793;

// CUDA's own sine turns slow for large angles, which times in seconds or Julian days reach at once.
// Whole turns come off first, with 2 pi in two parts.
__device__ inline double within_a_turn(double angle) {
    const double turns = rint(angle * (0.5 / PI));
    return fma(turns, -2.4492935982947064e-16, fma(turns, -2 * PI, angle));
}

// Python's `angle % (2 * pi)`, to the last bit. `fmod` loops, so it serves only huge angles.
template <class Real> __device__ Real place_in_turn(Real angle) {
    constexpr Real TURN = 2 * PI, EXACT_BELOW = sizeof(Real) == 4 ? 0x1p22 : 0x1p51;
    Real place;
    if (fabs(angle) < EXACT_BELOW) place = fma(rint(angle * (1 / TURN)), -TURN, angle);
    else place = fmod(angle, TURN);
    return place < 0 ? place + TURN : place;
}
