// The greedy rule that keeps peaks apart, with no sort and no rounds. A peak that is the highest within the
// distance is a summit and surely stays. Summits cut the problem into stretches that do not affect each
// other, and one thread settles each, by the linear method that _backends/cpu/spaced.py explains.
#include "numbers.cuh"

struct SpacingJob {
    const i64* peaks;
    const double* heights;
    bool *summits, *kept;
    i64 count, distance;
};

template <bool SETTLE> __global__ void space_peaks(const __grid_constant__ SpacingJob job) {
    const i64 own = i64(blockIdx.x) * blockDim.x + threadIdx.x;
    if (own >= job.count) return;
    const auto near = [&](i64 earlier, i64 later) {
        return earlier >= 0 && later < job.count && job.peaks[later] - job.peaks[earlier] < job.distance;
    };
    if constexpr (!SETTLE) {
        const double height = job.heights[own];
        bool summit = true;
        for (i64 apart = 1; summit; ++apart) {
            const bool left = near(own - apart, own), right = near(own, own + apart);
            if (!left && !right) break;
            summit = !(left && job.heights[own - apart] > height) &&
                     !(right && job.heights[own + apart] >= height);
        }
        job.summits[own] = job.kept[own] = summit;
    } else {
        i64 next = own;
        if (job.summits[own]) {
            while (near(own, ++next)) {
            }
        } else if (own > 0) {
            return;
        }
        while (next < job.count) {
            const i64 first = next;
            i64 top = next;
            while (!job.summits[top] && near(top, ++next))
                if (job.heights[next] >= job.heights[top]) job.kept[top] = true, top = next;
            for (i64 step = top - 1, last_kept = top; step >= first; --step) {
                if (!job.kept[step]) continue;
                if (near(step, last_kept)) job.kept[step] = false;
                else last_kept = step;
            }
            if (job.summits[top]) return;
            job.kept[top] = true;
        }
    }
}
