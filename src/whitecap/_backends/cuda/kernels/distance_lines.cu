// Extends distances by one axis: each pixel takes the cheapest of its line's candidates. The first cheapest
// never moves backward along the line, so those of two anchors bound the search between them. A block stages
// whole lines, finds anchors from coarse to fine, and ends with a warp on every 32 pixels. A level reads each
// candidate about once, whatever the distances, and a warp's lanes read the same ones.
#include "bands.cuh"
#include "faces.cuh"
#include "shared_memory.cuh"

constexpr int SPACING = 32; // of the finest anchors
constexpr int GROUP = 8;    // candidates that are read and compared together

enum Metric { EUCLIDEAN, TAXICAB, CHESSBOARD };

// Costs are ints, with room to add a distance to `none`, or doubles. Euclidean costs are squares.
template <Metric METRIC, class Cost> struct Costs {
    // (x - j)^2 = j^2 - 2xj + x^2, so with j^2 staged, a candidate costs one product and one minimum.
    static constexpr bool EXPANDED = METRIC == EUCLIDEAN && same_type<Cost, int>;
    Cost spacing;

    __device__ static Cost none() {
        if constexpr (same_type<Cost, int>) return 1 << 30;
        else return __longlong_as_double(0x7ffll << 52);
    }

    __device__ Cost extended(Cost cost, Cost apart) const {
        apart = METRIC == EUCLIDEAN ? apart * spacing : apart < 0 ? -apart : apart;
        return METRIC == EUCLIDEAN ? cost + apart * apart
               : METRIC == TAXICAB ? cost + apart
                                   : greater(cost, apart);
    }

    // The part of a cost that depends on one of the two places alone.
    __device__ Cost square(int place) const { return EXPANDED ? extended(0, place) : 0; }
    __device__ Cost staged(Cost cost, int j) const { return EXPANDED ? cost + square(j) : cost; }

    // Less `square(x)`, the cost at x of the candidate at `first + i` is `relative` plus `common`.
    __device__ Cost relative(Cost staged, int x, int first, int i) const {
        return EXPANDED ? staged + common(x, 1) * i : extended(staged, Cost(first - x) + i);
    }
    __device__ Cost common(int x, int first) const {
        return EXPANDED ? -2 * spacing * spacing * x * first : 0;
    }

    // No candidate that is farther from a pixel than this can match the pixel's own.
    __device__ int reach(Cost staged, int x, int most) const {
        const Cost cost = staged - square(x);
        const double far = METRIC != EUCLIDEAN ? double(cost)
                           : EXPANDED          ? double(sqrtf(float(cost)) / float(spacing))
                                               : sqrt(double(cost)) / spacing;
        return cost < none() && far < most ? int(far) + 1 : most;
    }
};

template <class Cost> struct Cheapest {
    Cost cost;
    int first; // of its group
};

// Among every `stride`-th candidate's group, from `first` up to the one that holds `last`.
template <Metric METRIC, class Cost>
__device__ Cheapest<Cost> search(Costs<METRIC, Cost> costs, const Cost* line, int x, int first, int last,
                                 int stride) {
    Cheapest<Cost> best{costs.none() - costs.square(x), lesser(first, last & -GROUP)};
#pragma unroll 1
    for (line += first; first <= last; first += stride, line += stride) {
        Cost group[GROUP];
        load_packs(group, line);
        Cost least = costs.relative(group[0], x, first, 0);
#pragma unroll
        for (int i = 1; i < GROUP; ++i) least = lesser(least, costs.relative(group[i], x, first, i));
        if (costs.EXPANDED) least += costs.common(x, first);
        if (least < best.cost) best = {least, first};
    }
    return {costs.staged(best.cost, x), best.first};
}

template <Metric METRIC, class Cost>
__device__ int first_cheapest(Costs<METRIC, Cost> costs, const Cost* line, int x, int first) {
    Cost group[GROUP];
    load_packs(group, line + first);
    Cost least = costs.relative(group[0], x, first, 0);
    int place = 0;
#pragma unroll
    for (int i = 1; i < GROUP; ++i) {
        const Cost cost = costs.relative(group[i], x, first, i);
        if (cost < least) least = cost, place = i;
    }
    return first + place;
}

template <class Cost, class Row> struct Job {
    const Band<Row>* bands; // on the second axis; null on later ones, which read `costs` and `sources`
    Cost* costs;
    const i64* sources; // each pixel's nearest feature so far
    i64* new_sources;   // null on the last axis, or if no indices are wanted
    void* distances;    // these two may be null
    int* indices;
    const i64* extents; // the last axis first; after them, the spacings likewise
    unsigned char* workspace;
    i64 rank, size, length, inner, lines, tile_lines, pitch, tile_bytes, coarsest;
    double first_spacing, spacing, scale;
};

// For an image with no features.
__device__ inline double squared_distance_from_corner(u64 pixel, const i64* extents, int rank) {
    double sum = 0;
#pragma unroll 1
    for (int axis = 0; axis < rank; pixel /= extents[axis++]) {
        const double apart = (pixel % extents[axis] + (axis == rank - 1)) *
                             reinterpret_cast<const double*>(extents + rank)[axis];
        sum += apart * apart;
    }
    return sum;
}

// Lines are `STRIDED` along every axis but the last, whose pass writes the results.
template <Metric METRIC, class Cost, class Row, int RADIX, int BLOCKS, bool IN_SHARED, bool STRIDED,
          bool INDICES>
__global__ void __launch_bounds__(512, BLOCKS) distance_lines(const Job<Cost, Row> job) {
    using Index = decltype(Row() + 0);
    const Costs<METRIC, Cost> costs{Cost(job.spacing)}, first_costs{Cost(job.first_spacing)};
    const int length = int(job.length), pitch = int(job.pitch), tile_lines = int(job.tile_lines);
    const int spans = (length + SPACING - 1) / SPACING, sharers = blockDim.x / tile_lines;
    Cost* staged =
        reinterpret_cast<Cost*>(IN_SHARED ? shared_memory() : job.workspace + blockIdx.x * job.tile_bytes);
    Cost* solved = staged + tile_lines * pitch; // if lines are strided: winners for indices, or else costs
    int* anchors = reinterpret_cast<int*>(solved + STRIDED * tile_lines * pitch);

    // Threads search along lines. They read and write across lines, if that is the order of memory.
    const i64 inner = STRIDED ? job.inner : 1;
    const int search_line = threadIdx.x / sharers, search_start = threadIdx.x % sharers;
    const int own_line = STRIDED ? threadIdx.x % tile_lines : search_line;
    const int own_start = STRIDED ? threadIdx.x / tile_lines : search_start;

    for (i64 tile = blockIdx.x; tile * tile_lines < job.lines; tile += gridDim.x) {
        const int lines = int(lesser(job.lines - tile * tile_lines, job.tile_lines));
        const u64 number = tile * tile_lines + own_line;
        const i64 outer = number / u64(inner), across = number - outer * inner;
        const i64 plane = job.length * inner, base = outer * plane + across;
        const Band<Row>* bands = job.bands + outer / 32 * plane + across;
        Cost* own = staged + own_line * pitch;

        if (own_line < lines) {
            if (job.bands) {
#pragma unroll 4
                for (int j = own_start; j < length; j += sharers) {
                    const Band<Row> band = bands[j * inner];
                    const Index row = band.nearest(Index(outer));
                    own[j] = costs.staged(
                        row < 0 ? costs.none() : first_costs.extended(0, Cost(row - Index(outer))), j);
                }
            } else {
#pragma unroll 4
                for (int j = own_start; j < length; j += sharers)
                    own[j] = costs.staged(job.costs[base + j * inner], j);
            }
            for (int j = length + own_start; j < round_up(length, GROUP); j += sharers)
                own[j] = costs.staged(costs.none(), j);
            if (own_start == 0)
                anchors[own_line * (spans + 1)] = 0, anchors[own_line * (spans + 1) + spans] = length - 1;
        }
        __syncthreads();

        // A warp finds the anchors between two known ones, with several lanes on each.
        for (int step = int(job.coarsest); step; step /= RADIX) {
            const int gaps = (spans + step * RADIX - 1) / (step * RADIX), lane = threadIdx.x % 32;
            for (int task = threadIdx.x / 32; task < lines * gaps; task += blockDim.x / 32) {
                const Cost* line = staged + task / gaps * pitch;
                int* known = anchors + task / gaps * (spans + 1);
                const int before = task % gaps * step * RADIX, anchor = before + lane % RADIX * step;
                const int one = known[before], other = known[lesser(before + step * RADIX, spans)];
                const bool is_new = anchor > before && anchor < spans;
                const int x = lesser(anchor, spans - 1) * SPACING;
                const int reach = costs.reach(line[x], x, length);
                // Rounding can put two anchors of doubles out of order.
                const int first = greater(lesser(one, other), x - reach) & -GROUP;
                const int last = is_new ? lesser(greater(one, other), x + reach) : -1;
                auto best = search(costs, line, x, first + lane / RADIX * GROUP, last, 32 / RADIX * GROUP);
#pragma unroll
                for (int apart = RADIX; apart < 32; apart *= 2) {
                    const Cheapest<Cost> rival{__shfl_xor_sync(~0u, best.cost, apart),
                                               __shfl_xor_sync(~0u, best.first, apart)};
                    if (rival.cost < best.cost || (rival.cost == best.cost && rival.first < best.first))
                        best = rival;
                }
                if (is_new && lane < RADIX) known[anchor] = first_cheapest(costs, line, x, best.first);
            }
            __syncthreads();
        }

        const auto write = [&](int x, Cost cost, int winner) {
            const i64 pixel = base + x * inner;
            const bool found = cost < costs.none();
            i64 source = 0;
            if (INDICES && found)
                source = job.bands
                             ? bands[winner * inner].nearest(Index(outer)) * plane + across + winner * inner
                             : job.sources[base + winner * inner];
            if constexpr (STRIDED) {
                job.costs[pixel] = lesser(cost, costs.none());
                if (INDICES) job.new_sources[pixel] = source;
            } else if constexpr (METRIC != EUCLIDEAN) {
                static_cast<int*>(job.distances)[pixel] = found ? int(cost) : -1;
            } else {
                if (INDICES) write_coordinates(job.indices + pixel, job.size, source, job.extents, job.rank);
                if (INDICES && !found) job.indices[pixel] = -1;
                if (INDICES && !job.distances) return;
                const double square =
                    found ? cost : squared_distance_from_corner(pixel, job.extents, job.rank);
                // The root of zero would take the slow path that is meant for subnormal numbers.
                const double root = sqrt(cost ? square : 1.0);
                static_cast<double*>(job.distances)[pixel] = cost ? root * (found ? job.scale : 1) : 0;
            }
        };
        if (search_line < lines) {
            const Cost* line = staged + search_line * pitch;
            const int* known = anchors + search_line * (spans + 1);
            for (int x = search_start; x < length; x += sharers) {
                const int one = known[unsigned(x) / SPACING], other = known[unsigned(x) / SPACING + 1];
                const auto best =
                    search(costs, line, x, lesser(one, other) & -GROUP, greater(one, other), GROUP);
                const int winner = INDICES ? first_cheapest(costs, line, x, best.first) : 0;
                if (STRIDED) solved[search_line * pitch + x] = INDICES ? winner : best.cost;
                else write(x, best.cost, winner);
            }
        }
        __syncthreads();
        if (STRIDED) {
            for (int x = own_start; x < length && own_line < lines; x += sharers) {
                const Cost found = solved[own_line * pitch + x];
                const int winner = INDICES ? int(found) : 0;
                write(x, INDICES ? costs.extended(own[winner] - costs.square(winner), winner - x) : found,
                      winner);
            }
            __syncthreads();
        }
    }
}
