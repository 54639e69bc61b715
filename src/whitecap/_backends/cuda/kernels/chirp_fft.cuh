// A transform of any size, with the interface of `BlockFft`. By Bluestein's identity it is a convolution with
// a chirp, which `Fft` and `Back` do in the team's registers at a size of at least 2 * SIZE - 1.
#pragma once
#include "block_fft.cuh"

// The first COUNT points of a layout. Slots that hold none in any member cost no registers.
template <class Whole, int COUNT> struct Leading {
    static constexpr int SIZE = COUNT;

    template <class Visit> __device__ __forceinline__ static void each(int member, Visit visit) {
        Whole::each(member, [&](int slot, int n) {
            if (slot / Whole::TURNS * Whole::SPAN < COUNT && n < COUNT) visit(slot, n);
        });
    }
};

// Its tables are the chirp, the spectrum of the chirp's conjugate, `TWIDDLES` for `Fft`, and those for
// `Back`.
template <class Fft, class Back, int SIZE_, int TWIDDLES> struct ChirpFft {
    using Team = typename Fft::Team;
    using Real = typename Fft::Real;
    using Point = typename Fft::Point;
    using Points = typename Fft::Points;
    static constexpr int SLOTS = Fft::SLOTS, SIZE = SIZE_;
    using In = Leading<typename Fft::In, SIZE>;
    using Out = In;

    __device__ __forceinline__ static void forward(const Team& team, Points& v, const Point* chirp) {
        const Point *spectrum = chirp + SIZE, *twiddles = spectrum + Fft::SIZE;
        Points padded = {};
        In::each(team.member, [&](int slot, int n) { padded[slot] = times(v[slot], chirp[n]); });
        Fft::forward(team, padded, twiddles);
        Fft::Out::each(team.member,
                       [&](int slot, int k) { padded[slot] = times(padded[slot], spectrum[k]); });
        backward<Back>(team, padded, twiddles + TWIDDLES);
        Out::each(team.member, [&](int slot, int k) { v[slot] = times(padded[slot], chirp[k]); });
    }
};
