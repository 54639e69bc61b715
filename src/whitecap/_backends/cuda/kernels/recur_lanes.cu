// Lines are cut into segments, and each thread runs the whole cascade along one, with its state in registers.
// A block is one warp. It copies the next TILE samples of its 32 segments into shared memory while it filters
// the present ones, so that global memory is read and written along the lines and never waited for.
//
// A segment gets its starting state in one of two ways. If the filter forgets quickly, the thread starts at
// rest `warm_up` steps early. Otherwise a first launch, which STORES nothing, finds each segment's end state
// from rest, and recur_carry.cu turns those into the true ones.
#include "recursion.cuh"

template <class Run, int SECTIONS, int ORDER> struct LanesJob {
    Run run;
    Wide* carried; // [line][segment][state][part]: the state at each segment's end
    int* spoiled;  // [line][segment]: whether that state is not finite
    i64 segments, segment_steps, warm_up;
    i64 lead; // the first segment starts this early, so that tiles line up with the outputs
    Cascade<Run, SECTIONS, ORDER> cascade;
};

// Which places of a tile one segment has in global memory, and where place 0 would lie.
struct alignas(16) Stretch {
    i64 offset;
    int low, high;
};

template <int TILE> __device__ Stretch stretch(i64 offset, i64 low, i64 high) {
    return {offset, int(greater(lesser<i64>(low, TILE), 0LL)), int(greater(lesser<i64>(high, TILE), 0LL))};
}

// Calls `move(lane, place, pointer)` on every place of every stretch of an array. Neighbouring threads take
// ABREAST neighbouring segments, whose samples interleave in memory, and then neighbouring places.
template <int TILE, int ABREAST, class T, class Move>
__device__ void for_stretches(const Stretch* stretches, T* array, i64 stride, Move move) {
    constexpr int ALONG = lesser(32 / ABREAST, TILE), AT_ONCE = 32 / ALONG, EACH = TILE / ALONG;
    constexpr int BATCH = lesser(32 / AT_ONCE, 8);
    const int first_place = threadIdx.x / ABREAST % ALONG;
    const int first_lane = threadIdx.x / (ABREAST * ALONG) * ABREAST + threadIdx.x % ABREAST;
    const i64 jump = ALONG * stride * i64(sizeof(T));
    array += first_place * stride;
#pragma unroll 1
    for (int lane = first_lane; lane < 32; lane += BATCH * AT_ONCE) {
        Stretch batch[BATCH]; // read together, since a lone warp would wait for each
#pragma unroll
        for (int k = 0; k < BATCH; ++k) batch[k] = stretches[lane + k * AT_ONCE];
#pragma unroll
        for (int k = 0; k < BATCH; ++k) {
            T* pointer = array + batch[k].offset;
#pragma unroll
            for (int i = 0; i < EACH; ++i, pointer = moved(pointer, jump)) {
                const int place = first_place + i * ALONG;
                if (place >= batch[k].low && place < batch[k].high) move(lane + k * AT_ONCE, place, pointer);
            }
        }
    }
}

template <class Run, int SECTIONS, int ORDER, int TILE, int ABREAST, int OUT_ABREAST, bool STORES>
__global__ void __launch_bounds__(32)
    recur_lanes(const __grid_constant__ LanesJob<Run, SECTIONS, ORDER> job) {
    using Stored = typename Run::Stored;
    using Value = typename Run::Value;
    constexpr int PITCH = TILE + 1, STATES = SECTIONS * ORDER, PARTS = is_complex<Value> ? 2 : 1;
    constexpr int UNROLL = greater(1, lesser(TILE, STATES <= 2 ? 16 : STATES <= 8 ? 8 : 2));
    const Run& run = job.run;
    const int thread = threadIdx.x;
    Stretch* stretches = reinterpret_cast<Stretch*>(shared_memory());
    Stored* samples = reinterpret_cast<Stored*>(stretches + 64);

    const u64 lane = u64(blockIdx.x) * 32 + thread, bundle = run.x.bundle, bundles = lane / bundle;
    const bool live = lane < u64(run.x.lines * job.segments);
    const i64 segment = bundles % u64(job.segments);
    const i64 line = live ? bundles / u64(job.segments) * bundle + lane % bundle : 0;
    const i64 own = segment * job.segment_steps - job.lead, first = own - job.warm_up,
              begin = greater(first, 0LL);
    const i64 end = live ? lesser(own + job.segment_steps, run.steps) : begin;
    const i64 source = run.x.start_of(line) - run.x.data, slot = line * job.segments + segment;
    const i64 target = run.output_index(line, 0), first_kept = greater(own, run.skip);

    const auto fetch = [&](i64 base, int buffer) {
        const i64 index = base - run.margin;
        stretches[thread] =
            stretch<TILE>(source + index * run.x.step, -index, lesser(end - base, run.x.length - index));
        __syncwarp();
        Stored* tile = samples + buffer * 32 * PITCH;
        for_stretches<TILE, ABREAST>(stretches, run.x.data, run.x.step,
                                     [&](int lane, int place, const Stored* from) {
                                         copy_async_widely(tile + lane * PITCH + place, from);
                                     });
    };
    fetch(first, 0);

    Value state[SECTIONS][ORDER] = {};
    if (live && begin == 0 && run.initial != nullptr) {
        const auto first_sample = run.sample(line, 0);
#pragma unroll
        for (int i = 0; i < STATES; ++i)
            state[i / ORDER][i % ORDER] = run.initial_state(line, i, first_sample);
    } else if (STORES && live && segment > 0 && job.carried != nullptr) {
#pragma unroll
        for (int i = 0; i < STATES; ++i)
            state[i / ORDER][i % ORDER] = narrowed<Value>(job.carried + ((slot - 1) * STATES + i) * PARTS);
    }

    int buffer = 0;
    for (i64 done = 0; done < job.warm_up + job.segment_steps; done += TILE, buffer ^= 1) {
        const i64 base = first + done;
        await_copies();
        __syncwarp();
        fetch(base + TILE, buffer ^ 1);

        const Stored* mine = samples + (buffer * 32 + thread) * PITCH;
        // Outputs replace their samples where they fit.
        Value* outputs =
            reinterpret_cast<Value*>(samples + (same_type<Stored, Value> ? buffer : 2) * 32 * PITCH);
        Value* results = outputs + thread * PITCH;
        const Stretch steps = stretch<TILE>(0, begin - base, end - base);
        const Stretch inside = stretch<TILE>(0, run.margin - base, run.margin + run.x.length - base);
        const int last_group = lesser(steps.high, inside.high) - UNROLL;
#pragma unroll 1
        for (int place = steps.low; place < steps.high;) {
            if (place >= inside.low && place <= last_group) {
#pragma unroll 1
                for (; place <= last_group; place += UNROLL) {
                    Value values[UNROLL];
#pragma unroll
                    for (int i = 0; i < UNROLL; ++i) values[i] = widened<Value>(mine[place + i]);
#pragma unroll
                    for (int i = 0; i < UNROLL; ++i) values[i] = job.cascade.step(state, values[i]);
#pragma unroll
                    for (int i = 0; STORES && i < UNROLL; ++i) results[place + i] = values[i];
                }
            } else { // a margin, or the last few steps
                const bool staged = place >= inside.low && place < inside.high;
                const Value output =
                    job.cascade.step(state, staged ? widened<Value>(mine[place])
                                                   : widened<Value>(run.sample(line, base + place)));
                if (STORES) results[place] = output;
                ++place;
            }
        }

        if (STORES && done >= job.warm_up) {
            stretches[32 + thread] =
                stretch<TILE>(target + base * run.output_stride(), first_kept - base, end - base);
            __syncwarp();
            for_stretches<TILE, OUT_ABREAST>(
                stretches + 32, run.y, run.output_stride(),
                [&](int lane, int place, Value* to) { *to = outputs[lane * PITCH + place]; });
        }
    }

    if (!live) return;
    bool finite = true;
#pragma unroll
    for (int i = 0; i < STATES; ++i) {
        const Value value = state[i / ORDER][i % ORDER];
        finite &= is_finite(value);
        if (!STORES) store_wide(job.carried + (slot * STATES + i) * PARTS, value);
        else if (segment == job.segments - 1) run.final[line * STATES + i] = value;
    }
    if (STORES && job.segments > 1) job.spoiled[slot] = !finite;
}
