// A thread sums the products of its taps over one share of the periods of all lines; sum_shares.cu adds the
// shares. In `lag_products`, it owns one tap. Neighbouring threads own the taps of one phase, and so read
// neighbouring samples and the same weight, whatever the rates and strides.
#include "polyphase.cuh"

template <class Stored, class Sum> struct LagJob {
    Signal<Stored, typename RealPart<Sum>::type, false> x;
    Phases phases;
    const Sum* weights; // shaped like the outputs, in C order
    Sum* shares;        // [share][tap]
    i64 share_pitch, share_count, share_periods;
    i64 period_outputs, periods; // of a line
    i64 interleaved;             // shares that take turns, period by period
};

template <class Stored, class Sum>
__global__ void lag_products(const __grid_constant__ LagJob<Stored, Sum> job) {
    const Phases& phases = job.phases;
    const u64 thread = u64(blockIdx.x) * blockDim.x + threadIdx.x;
    const i64 age = thread % phases.depth, row = thread / phases.depth;
    const i64 first_output = row % job.period_outputs, share = row / job.period_outputs;
    const i64 oldest = phases.oldest(first_output), first_index = phases.origin + oldest + age;
    const i64 tap = phases.tap_index(first_output, oldest + age);
    if (share >= job.share_count || tap >= phases.tap_count) return;

    // The periods in which both the sample and the output exist.
    const auto periods_below = [](i64 limit, i64 step) { return limit > 0 ? (limit + step - 1) / step : 0; };
    const i64 low = periods_below(-first_index, phases.down);
    const i64 high = lesser(periods_below(job.x.length - first_index, phases.down),
                            periods_below(phases.outputs - first_output, phases.up));

    const i64 begin = share * job.share_periods,
              end = lesser(begin + job.share_periods, job.x.lines * job.periods);
    Sum sum{};
    for (i64 line = begin / job.periods; line * job.periods < end; ++line) {
        const i64 from = greater(low, begin - line * job.periods),
                  to = lesser(high, end - line * job.periods);
        const Stored* sample = job.x.start_of(line) + (first_index + from * phases.down) * job.x.step;
        const Sum* weight =
            job.weights + job.x.dense_index(line, first_output + from * phases.up, phases.outputs);
        const i64 sample_jump = phases.down * job.x.step, weight_jump = phases.up * job.x.inner;
#pragma unroll 8
        for (int left = to - from; left > 0; --left, sample += sample_jump, weight += weight_jump)
            multiply_add(sum, conjugate(job.x.prepared(*sample, {})), *weight);
    }
    job.shares[share * job.share_pitch + phases.first_tap + tap * phases.tap_step] = sum;
}

// For contiguous lines whose outputs lie about a sample apart. Neighbouring threads take neighbouring
// outputs, and each keeps AGES taps of its phase in registers, so one load from memory serves that many
// products.
template <class Stored, class Sum, int AGES>
__global__ void lag_products_abreast(const __grid_constant__ LagJob<Stored, Sum> job) {
    const Phases& phases = job.phases;
    const i64 runs = (phases.depth + AGES - 1) / AGES, width = job.period_outputs * job.interleaved;
    const u64 thread = u64(blockIdx.x) * blockDim.x + threadIdx.x, row = thread / width;
    const i64 lane = thread - row * width, turn = lane / job.period_outputs, group = row / runs;
    const i64 first_output = lane - turn * job.period_outputs, first_age = (row - group * runs) * AGES;
    const i64 share = group * job.interleaved + turn, oldest = phases.oldest(first_output) + first_age;
    if (share >= job.share_count) return;

    const i64 span = job.share_periods * job.interleaved, begin = group * span;
    const i64 end = lesser(begin + span, job.x.lines * job.periods);
    Sum sums[AGES] = {};
    for (i64 line = begin / job.periods; line * job.periods < end; ++line) {
        const i64 from = greater<i64>(begin - line * job.periods, 0) + turn;
        const i64 stop = lesser(phases.outputs, (end - line * job.periods) * phases.up);
        const Stored* samples = job.x.start_of(line);
        const Sum* weights = job.weights + line * phases.outputs;
        i64 index = phases.origin + oldest + from * phases.down;
        for (i64 output = first_output + from * phases.up; output < stop;
             output += job.interleaved * phases.up, index += job.interleaved * phases.down) {
            const Sum weight = weights[output];
            const auto add = [&](int age) {
                multiply_add(sums[age], conjugate(job.x.prepared((samples + index)[age], {})), weight);
            };
            if (index >= 0 && index + AGES <= job.x.length) {
#pragma unroll
                for (int age = 0; age < AGES; ++age) add(age);
            } else {
#pragma unroll
                for (int age = 0; age < AGES; ++age)
                    if (u64(index + age) < u64(job.x.length)) add(age);
            }
        }
    }
#pragma unroll
    for (int age = 0; age < AGES; ++age) {
        const i64 tap = phases.tap_index(first_output, oldest + age);
        if (first_age + age < phases.depth && tap < phases.tap_count)
            job.shares[share * job.share_pitch + phases.first_tap + tap * phases.tap_step] = sums[age];
    }
}
