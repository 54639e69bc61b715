// The box of extremum_box.cu for samples of one or two bytes, a word of them at a time. A thread filters a
// column of words down the tile. Small squares are then transposed, so that a word holds one column of
// several rows, and the same comparisons serve along the rows. Flipping bits makes every filter an unsigned
// maximum.
#include "extremum_slide.cuh"

// The processor compares pairs of 16-bit integers. That orders their high bytes, whatever the low ones are.
template <class T> struct Lanes {
    unsigned high, low;

    Lanes() = default;
    __device__ Lanes(unsigned word) : high(word), low(word << 8) {}
    __device__ unsigned word() const { return sizeof(T) == 2 ? high : __byte_perm(high, low, 0x3715); }
};

template <bool GREATEST, class T> __device__ Lanes<T> extreme(Lanes<T> a, Lanes<T> b) {
    static_assert(GREATEST);
    a.high = __vmaxu2(a.high, b.high), a.low = __vmaxu2(a.low, b.low);
    return a;
}

template <int SIDE> struct alignas(4 * SIDE) Square {
    unsigned words[SIDE];

    __device__ Square transposed() const {
        if constexpr (SIDE == 2) {
            return {{__byte_perm(words[0], words[1], 0x5410), __byte_perm(words[0], words[1], 0x7632)}};
        } else {
            const unsigned a = __byte_perm(words[0], words[1], 0x5140),
                           b = __byte_perm(words[0], words[1], 0x7362);
            const unsigned c = __byte_perm(words[2], words[3], 0x5140),
                           d = __byte_perm(words[2], words[3], 0x7362);
            return {{__byte_perm(a, c, 0x5410), __byte_perm(a, c, 0x7632), __byte_perm(b, d, 0x5410),
                     __byte_perm(b, d, 0x7632)}};
        }
    }
};

template <class T> struct WordsJob {
    BoxJob<T> box;
    i64 flip;
};

constexpr int BATCH = 12; // of rows in flight

// The block brings in THREADS words of each row, from column `start` on. A null row is all fill.
template <int THREADS, class T>
__device__ void stage_words(unsigned* cells, const T* const* rows, int count, i64 start,
                            const WordsJob<T>& job) {
    constexpr int SIDE = 4 / sizeof(T);
    const Tiles<T>& tiles = job.box.tiles;
    const unsigned flip = job.flip, fill = tiles.fill.value * (sizeof(T) == 1 ? 0x01010101u : 0x00010001u);
    const auto words_before = [&](i64 column) {
        return int(greater(i64(0), lesser((column - start + SIDE - 1) / SIDE, i64(THREADS))));
    };
    // Between these, both aligned words around a thread's samples lie within the row.
    const int inner = words_before(SIDE), outer = words_before(tiles.width - 2 * SIDE + 1);
    if (const int thread = threadIdx.x; thread >= inner && thread < outer) {
        const i64 column = start + SIDE * thread;
        for (int first = 0; first < count; first += BATCH) {
            unsigned low[BATCH], high[BATCH], skews[BATCH];
#pragma unroll
            for (int i = 0; i < BATCH; ++i) {
                const T* row = rows[first + i];
                skews[i] = u64(row + column) % 4;
                const auto aligned = reinterpret_cast<const unsigned*>(u64(row + column) - skews[i]);
                low[i] = row ? __ldg(aligned) : fill, high[i] = row && skews[i] ? __ldg(aligned + 1) : fill;
            }
#pragma unroll
            for (int i = 0; i < BATCH; ++i)
                cells[(first + i) * THREADS + thread] = __funnelshift_r(low[i], high[i], 8 * skews[i]) ^ flip;
        }
    }
    // The few words at a row's ends go sample by sample, shared out so that no warp lags behind.
    const int edge =
        inner + words_before(tiles.width + (tiles.along.extent - 1 - tiles.along.centre) * tiles.channels) -
        outer;
    if (edge == 0) return;
    const int teams = THREADS / edge, team = threadIdx.x / edge, number = threadIdx.x % edge;
    const int place = number < inner ? number : number - inner + outer;
    if (team >= teams) return;
    i64 sources[SIDE];
#pragma unroll
    for (int lane = 0; lane < SIDE; ++lane) sources[lane] = tiles.source_column(start + SIDE * place + lane);
#pragma unroll 2
    for (int i = team; i < count; i += teams) {
        const T* row = rows[i];
        unsigned word = 0;
#pragma unroll
        for (int lane = 0; lane < SIDE; ++lane)
            word |= unsigned(row && sources[lane] >= 0 ? __ldg(row + sources[lane]) : T(fill))
                    << 32 / SIDE * lane;
        cells[i * THREADS + place] = word ^ flip;
    }
}

template <class T> __device__ void store_word(T* to, unsigned word, int samples) {
    if (samples < 4 / sizeof(T)) {
        for (int i = 0; i < samples; ++i) to[i] = word >> 8 * sizeof(T) * i;
    } else if (u64(to) % 4 == 0) {
        *reinterpret_cast<unsigned*>(to) = word;
    } else if (u64(to) % 2 == 0) {
        const auto halves = reinterpret_cast<unsigned short*>(to);
        halves[0] = word, halves[1] = word >> 16;
    } else if constexpr (sizeof(T) == 1) {
        to[0] = word, *reinterpret_cast<unsigned short*>(to + 1) = word >> 8, to[3] = word >> 24;
    }
}

template <class T, int ROWS, int RUN_DOWN, int RUN_ALONG, int THREADS, int BLOCKS>
__global__ void __launch_bounds__(THREADS, BLOCKS) box_in_words(const WordsJob<T> job) {
    // With this pitch, and stretches of an odd length, the threads of a warp meet no bank twice.
    constexpr int SIDE = 4 / sizeof(T), SQUARES = ROWS / SIDE, PITCH = SIDE * (THREADS + 1),
                  STRETCH = ROWS - 1;
    const Tiles<T>& tiles = job.box.tiles;
    const int channels = tiles.channels, count = ROWS + tiles.down.extent - 1,
              listed = round_up(count, BATCH);
    const T** const rows = reinterpret_cast<const T**>(shared_memory());
    unsigned* const cells = reinterpret_cast<unsigned*>(rows + listed);

    const auto place = tiles.of_thread();
    const i64 column = place.column + (SIDE - 1) * threadIdx.x,
              plane = place.plane * tiles.rows * tiles.width;
    for (int i = threadIdx.x; i < listed; i += THREADS) {
        const i64 source = i < count ? tiles.down.source(place.row - tiles.down.centre + i) : -1;
        rows[i] = source < 0 ? nullptr : job.box.x + plane + source * tiles.width;
    }
    __syncthreads();
    stage_words<THREADS>(cells, rows, count, place.column - threadIdx.x - tiles.along.centre * channels, job);
    __syncthreads();
    Lanes<T> results[ROWS];
    slide<true, RUN_DOWN>(results, cells + threadIdx.x, THREADS, tiles.down.extent);
    __syncthreads();

    const auto own = reinterpret_cast<Square<SIDE>*>(cells) + threadIdx.x;
#pragma unroll
    for (int each = 0; each < SQUARES; ++each) {
        Square<SIDE> square;
#pragma unroll
        for (int i = 0; i < SIDE; ++i) square.words[i] = results[each * SIDE + i].word();
        own[each * (THREADS + 1)] = square.transposed();
    }
    if constexpr (RUN_ALONG > 1) {
        const int task = threadIdx.x / SQUARES,
                  start = task / channels * channels * STRETCH + task % channels;
        unsigned* const stretch = cells + threadIdx.x % SQUARES * PITCH + start;
        const bool wanted = start < int(tiles.useful);
        __syncthreads();
        if (wanted && channels == 1) slide<true, RUN_ALONG>(results, stretch, 1, tiles.along.extent);
        else if (wanted) slide<true, RUN_ALONG>(results, stretch, channels, tiles.along.extent);
        __syncthreads();
        if (wanted) {
#pragma unroll
            for (int i = 0; i < STRETCH; ++i) stretch[i * channels] = results[i].word();
        }
        __syncthreads();
    }
    if (SIDE * threadIdx.x >= tiles.useful || column >= tiles.width) return;
    const int samples = lesser(tiles.width - column, i64(SIDE)),
              left = lesser(tiles.rows - place.row, i64(ROWS));
    T* to = job.box.out + plane + place.row * tiles.width + column;
#pragma unroll 2
    for (int each = 0; each < SQUARES; ++each) {
        const Square<SIDE> square = own[each * (THREADS + 1)].transposed();
#pragma unroll
        for (int i = 0; i < SIDE; ++i, to += tiles.width)
            if (each * SIDE + i < left) store_word(to, square.words[i] ^ unsigned(job.flip), samples);
    }
}
