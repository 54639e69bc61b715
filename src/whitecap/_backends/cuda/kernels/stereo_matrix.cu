// Left and right as _ops/stereo_matrix.py spells them out. A block takes the stretch between two values of
// the pilot, and a thread one sample of it.
#include "numbers.cuh"

struct MatrixJob {
    float* y;
    const Complex<float>*total, *difference, *pilot;
    i64 length;
    float absent, full;
};

template <int SPACING> __global__ void __launch_bounds__(SPACING) stereo_matrix(const MatrixJob job) {
    const i64 i = i64(blockIdx.x) * SPACING + threadIdx.x;
    const Complex<float> start = job.pilot[blockIdx.x], end = job.pilot[blockIdx.x + 1];
    const Complex<float> p = start + float(threadIdx.x) / SPACING * (end - start), z = job.difference[i];
    const float power = p.re * p.re + p.im * p.im, total = job.total[i].re;
    const float share = lesser((sqrtf(power) - job.absent) / (job.full - job.absent), 1.0f);
    const float turned = z.im * (p.re * p.re - p.im * p.im) - z.re * 2 * p.re * p.im;
    const float side = share > 0 ? share * turned / power : 0;
    job.y[i] = total + side, job.y[job.length + i] = total - side;
}
