// A team windows and transforms one column in its registers. The teams of neighbouring columns interleave
// their threads, so a warp reads and writes runs of each row where they lie, and nothing is transposed.
#include "chirp_fft.cuh"

template <class Real, class Stored, class Weight> struct ColumnJob {
    Signal<Stored, Real, false> x;
    const Complex<Real>* twiddles;
    const Weight* window; // or null
    Complex<Real>* out;
};

template <class Fft, class Stored, class Weight>
__global__ void __launch_bounds__(Fft::Team::THREADS, Fft::Team::RESIDENT)
    column_spectra(const __grid_constant__ ColumnJob<typename Fft::Real, Stored, Weight> job) {
    const typename Fft::Team team;
    const i64 line = lesser(team.number, job.x.lines - 1);
    const int last = job.x.length - 1;

    typename Fft::Points v = {};
    Stretch(job.x, job.x.start_of(line), 0, Fft::SIZE).template load<typename Fft::In, false>(team.member, v);
    if (job.window)
        Fft::In::each(team.member, [&](int slot, int n) {
            const Weight weight = job.window[lesser(n, last)]; // the padding stays zero
            if constexpr (is_complex<Weight>) v[slot] = times(weight, v[slot]);
            else v[slot] = weight * v[slot];
        });
    Fft::forward(team, v, job.twiddles);
    if (line != team.number) return;

    auto* mine = job.out + job.x.dense_index(line, team.member, Fft::SIZE);
    Fft::Out::each(team.member, [&](int slot, int k) { mine[(k - team.member) * job.x.inner] = v[slot]; });
}
