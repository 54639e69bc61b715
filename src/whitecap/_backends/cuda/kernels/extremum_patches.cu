// A window of any shape and rank, flat or not, patch by patch. A thread keeps ROWS outputs of a column in
// registers. For each patch the block stages a tile, and doubles the chords in it between rounds of look-ups.
#include "extremum.cuh"
#include "truncation.cuh"

// The program has, for each patch: its place on each outer axis, last axis first; its top row, left sample,
// rows and levels; and for each level a count of look-ups, and the look-ups.
template <class T, class Out> struct PatchesJob {
    const T* x;
    Out* out;
    const Axis* outer; // the last one first; the program follows them
    i64 rank, patches;
    double first_height;
    Tiles<T> tiles;
};

template <class T> struct alignas(8) Lookup {
    i64 distance;
    Sample<T> height;
};

template <bool GREATEST, int PITCH, class T> __device__ void double_chords(T* own, int rows, int length) {
    constexpr int BATCH = 8; // rows between barriers
    for (; rows > 0; rows -= BATCH, own += BATCH * PITCH) {
        T doubled[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; ++i)
            doubled[i] = extreme<GREATEST>(own[i * PITCH], own[i * PITCH + length]);
        __syncthreads();
#pragma unroll
        for (int i = 0; i < BATCH; ++i) own[i * PITCH] = doubled[i];
    }
    __syncthreads();
}

template <class T, class Out, bool GREATEST, bool FLAT, int ROWS, int THREADS, int BLOCKS>
__global__ void __launch_bounds__(THREADS, BLOCKS) patches(const PatchesJob<T, Out> job) {
    constexpr bool EXACT_FIRST = !FLAT && !is_real<T>;
    const Tiles<T>& tiles = job.tiles;
    const auto place = tiles.of_thread();
    const int rows = lesser(tiles.rows - place.row, i64(ROWS));
    Cell<T>* const own = reinterpret_cast<Cell<T>*>(shared_memory()) + threadIdx.x;
    Cell<T> results[ROWS];
#pragma unroll
    for (int i = 0; i < ROWS; ++i) results[i] = neutral<GREATEST, T>();

    const i64* program = reinterpret_cast<const i64*>(job.outer + job.rank);
    for (int patch = 0; patch < job.patches; ++patch) {
        const T* plane = job.x;
        i64 stride = tiles.down.length * tiles.width;
        unsigned rest = place.plane;
#pragma unroll 1
        for (int number = 0; number < job.rank; ++number) {
            const Axis axis = job.outer[number];
            const i64 source = axis.source(rest % unsigned(axis.length) + *program++ - axis.centre);
            plane = plane && source >= 0 ? plane + source * stride : nullptr;
            stride *= axis.length, rest /= unsigned(axis.length);
        }
        const int staged = rows + program[2] - 1, levels = program[3];
        if (patch) __syncthreads();
        tiles.stage(own, THREADS, plane, place.row + program[0], place.column + program[1], staged);
        await_copies();
        if (EXACT_FIRST && patch == job.patches - 1) break;
        __syncthreads();
        program += 4;
        for (int level = 0; level < levels; ++level) {
            if (level) double_chords<GREATEST, THREADS>(own, staged, tiles.channels << (level - 1));
            const int count = *program;
            const auto lookups = reinterpret_cast<const Lookup<T>*>(program + 1);
            program += 1 + 2 * count;
            if (threadIdx.x >= tiles.useful) continue;
            for (int each = 0; each < count; ++each) {
                const Cell<T>* cells = own + int(lookups[each].distance);
                const T height = lookups[each].height.value;
#pragma unroll
                for (int i = 0; i < ROWS; ++i)
                    results[i] = extreme<GREATEST, Cell<T>>(
                        results[i], FLAT ? cells[i * THREADS] : T(cells[i * THREADS] + height));
            }
        }
    }
    if constexpr (EXACT_FIRST) {
        Out settled[ROWS];
#pragma unroll
        for (int i = 0; i < ROWS; ++i) {
            const double first = own[i * THREADS] + job.first_height;
            const double sum = job.patches == 1 ? first : extreme<GREATEST, double>(first, results[i]);
            settled[i] = truncated<Out>(sum);
        }
        tiles.store(job.out, place, settled);
    } else {
        tiles.store(job.out, place, results);
    }
}
