// The twin of _core/waveforms.py. A thread loads a few times, a block's width apart, before it works on any,
// and a functor for each law writes the results.
#include "numbers.cuh"
#include "turns.cuh"

template <class Stored, class Real> struct WaveJob {
    const Stored* times;
    const Real* settings;              // or null, if there is only `setting`
    Real *out, *quadrature, *envelope; // the last two may be null
    double setting;
    i64 count, constant_count;
    double constants[12];
};

template <class Shape> struct Periodic {
    template <class Job, class Real> __device__ static void write(const Job& job, i64 i, Real t, Real width) {
        const Real place = place_in_turn(t);
        const Real value = Shape::at(place, width, place < width * Real(2 * PI));
        job.out[i] = width < 0 || width > 1 ? Real(__uint_as_float(0x7fc00000u)) : value;
    }
};
struct Sawtooth : Periodic<Sawtooth> {
    template <class Real> __device__ static Real at(Real place, Real width, bool is_early) {
        const Real climb = is_early ? place : Real(PI) * (width + 1) - place;
        return climb / (Real(PI) * (is_early ? width : 1 - width)) - Real(is_early);
    }
};
struct Square : Periodic<Square> {
    template <class Real> __device__ static Real at(Real, Real, bool is_early) { return is_early ? 1 : -1; }
};

template <class Phase, bool COMPLEX> struct Sweep {
    template <class Job, class Real>
    __device__ static void write(const Job& job, i64 i, Real t, Real offset) {
        const double phase = within_a_turn(2 * PI * Phase::turns(job, t) + offset);
        if constexpr (COMPLEX) {
            double sine, cosine;
            sincos(phase, &sine, &cosine);
            ((Complex<Real>*)job.out)[i] = {Real(cosine), Real(sine)};
        } else {
            job.out[i] = cosine_within_a_turn(phase);
        }
    }
};
struct Polynomial {
    template <class Job> __device__ static double turns(const Job& job, double t) {
        double total = job.constants[0];
#pragma unroll 1
        for (int n = 1; n < int(job.constant_count); ++n) total = total * t + job.constants[n];
        return total;
    }
};
struct Exponential {
    template <class Job> __device__ static double turns(const Job& job, double t) {
        return job.constants[0] * expm1(job.constants[1] * t);
    }
};
struct Hyperbolic {
    template <class Job> __device__ static double turns(const Job& job, double t) {
        return job.constants[0] * log(fabs(1 - t / job.constants[1]));
    }
};

struct Bell {
    template <class Job, class Real> __device__ static void write(const Job& job, i64 i, Real t, Real) {
        job.out[i] = Real(job.constants[0]) * exp(Real(job.constants[1]) * t * t);
    }
};
struct Pulse {
    template <class Job, class Real> __device__ static void write(const Job& job, i64 i, Real t, Real) {
        const double envelope = exp(job.constants[1] * t * t);
        const double angle = within_a_turn(job.constants[0] * t);
        job.out[i] = envelope * cosine_within_a_turn(angle);
        if (job.quadrature) job.quadrature[i] = envelope * sin(angle);
        if (job.envelope) job.envelope[i] = envelope;
    }
};

struct Quadratic {
    template <class Job, class Real> __device__ static void write(const Job& job, i64 i, Real t, Real) {
        const Real a = fabs(t), rest = greater(Real(1.5) - a, Real(0));
        job.out[i] = a < Real(0.5) ? Real(0.75) - a * a : rest * rest / 2;
    }
};
struct Cubic {
    template <class Job, class Real> __device__ static void write(const Job& job, i64 i, Real t, Real) {
        const Real a = fabs(t), rest = greater(2 - a, Real(0));
        job.out[i] = a < 1 ? Real(2.0 / 3) - a * a * rest / 2 : rest * rest * rest * Real(1.0 / 6);
    }
};

struct Threshold {
    template <class Job, class Real> __device__ static void write(const Job& job, i64 i, Real t, Real cells) {
        job.out[i] = cells * expm1(log(t) / -cells);
    }
};

struct Ricker {
    template <class Job> __device__ static void write(const Job& job, i64 i, double u, double envelope) {
        job.out[i] = envelope * (1 - u * u);
    }
};
struct Morlet {
    template <class Job> __device__ static void write(const Job& job, i64 i, double u, double envelope) {
        double sine, cosine;
        sincos(within_a_turn(job.constants[3] * u), &sine, &cosine);
        ((Complex<double>*)job.out)[i] = {envelope * (cosine - job.constants[4]), envelope * sine};
    }
};

// A wavelet's times are its sample numbers, so nothing is loaded.
template <class Law, int OUTPUTS>
__global__ void wavelet(const __grid_constant__ WaveJob<double, double> job) {
#pragma unroll
    for (int n = 0; n < OUTPUTS; ++n) {
        const i64 i = (i64(blockIdx.x) * OUTPUTS + n) * blockDim.x + threadIdx.x;
        const double u = (i - job.constants[0]) * job.constants[1];
        if (i < job.count) Law::write(job, i, u, job.constants[2] * exp(-0.5 * u * u));
    }
}

template <class Law, class Stored, class Real, int OUTPUTS>
__global__ void waveform(const __grid_constant__ WaveJob<Stored, Real> job) {
    const i64 first = i64(blockIdx.x) * blockDim.x * OUTPUTS + threadIdx.x;
    Stored times[OUTPUTS];
    Real settings[OUTPUTS];
#pragma unroll
    for (int n = 0; n < OUTPUTS; ++n) {
        const i64 i = lesser(first + n * blockDim.x, job.count - 1);
        times[n] = job.times[i];
        settings[n] = job.settings ? job.settings[i] : Real(job.setting);
    }
#pragma unroll
    for (int n = 0; n < OUTPUTS; ++n)
        if (first + n * blockDim.x < job.count)
            Law::write(job, first + n * blockDim.x, widened<Real>(times[n]), settings[n]);
}
