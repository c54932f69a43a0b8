#include "scipy/filters.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "array/algebra.hpp"
#include "array/complex.hpp"
#include "array/core/promotion.hpp"
#include "array/host.hpp"
#include "array/reduce.hpp"
#include "array/writes.hpp"
#include "numpy/indexing.hpp"
#include "numpy/joining.hpp"
#include "numpy/sorting.hpp"
#include "primitives/sparse/sparse.hpp"

namespace frit::array {
namespace {

using std::int64_t;

// A window of more elements is one reduction, whose kernel does not grow with it.
constexpr int64_t most_unrolled = 64;
constexpr int64_t most_unrolled_for_integers = 256;
constexpr int64_t most_ranked_by_network = 32;
constexpr int64_t most_sorted_at_once = 1 << 24;
constexpr int64_t most_steps_between_checks = 16;

/// An extended image, and the views of it that hold each element's neighbours.
class Neighbours {
public:
    Neighbours(const NDArray& image, const Window& window, const Boundary& boundary)
        : window_(window), shape_(image.shape()), padded_(pad(image, window, boundary)) {}

    /// `place` counts the window's elements in C order.
    int64_t offset_of(int64_t place) const {
        int64_t offset = 0;
        for (int axis = shape_.size() - 1; axis >= 0; place /= window_.shape[axis--])
            offset += place % window_.shape[axis] * padded_.layout().strides[axis];
        return offset;
    }

    NDArray at(int64_t place) const {
        return padded_.view({shape_, padded_.layout().strides, offset_of(place)});
    }

    /// The image's axes, and then the window's.
    NDArray all() const {
        Layout layout{shape_, padded_.layout().strides};
        for (int axis = 0; axis < shape_.size(); ++axis) {
            layout.shape.push_back(window_.shape[axis]);
            layout.strides.push_back(layout.strides[axis]);
        }
        return padded_.view(std::move(layout));
    }

    Axes window_axes() const { return graph::all_axes(shape_.size()) << shape_.size(); }
    const NDArray& padded() const { return padded_; }

private:
    static NDArray pad(const NDArray& image, const Window& window, const Boundary& boundary) {
        Dims after = window.shape;
        for (int axis = 0; axis < after.size(); ++axis) after[axis] -= window.centre[axis] + 1;
        return extended(image, window.centre, after, boundary);
    }

    const Window& window_;
    Dims shape_;
    NDArray padded_;
};

constexpr double least_weight = std::numeric_limits<double>::epsilon();

// A real weight scales each part by itself, so that an infinite part does not make the other NaN.
NDArray weighted(const NDArray& values, const Input& weights) {
    if (!graph::is_complex(values.dtype())) return values * weights;
    return complex_of(real_of(values) * weights, imaginary_of(values) * weights, values.dtype());
}

/// The places of the weights that are not zero. Like SciPy, it takes a tiny weight or NaN for zero.
std::vector<int64_t> places_in(const Window& window) {
    std::vector<int64_t> places;
    for (int64_t place = 0; place < std::ssize(window.weights); ++place) {
        if (std::abs(window.weights[place]) > least_weight) places.push_back(place);
    }
    return places;
}

NDArray weights_on(Engine& engine, const Window& window, DType dtype) {
    const Dims order = c_order(window.shape.size());
    if (dtype == DType::float64)
        return from_host(engine, window.weights.data(), dtype, window.shape, order);
    const std::vector<float> narrow(window.weights.begin(), window.weights.end());
    return as_dtype(from_host(engine, narrow.data(), DType::float32, window.shape, order), dtype);
}

/// A weighted sum in progress.
class Filtering {
public:
    Filtering(const NDArray& image, const Window& window, const Boundary& boundary, DType result)
        : window_(window),
          result_(result),
          dtype_(filtering_dtype(image.dtype(), result)),
          neighbours_(boundary.value == 0 ? image : as_dtype(image, dtype_), window, boundary) {}

    bool unrolls(int64_t terms) const {
        return terms <= (graph::is_inexact(result_) ? most_unrolled : most_unrolled_for_integers);
    }

    NDArray at(int64_t place) const { return as_dtype(neighbours_.at(place), dtype_); }
    NDArray term(int64_t place) const { return weighted(at(place), window_.weights[place]); }

    NDArray by_reduction(bool skips_zeros) const {
        const NDArray all = neighbours_.all();
        const NDArray weights = weights_on(all.engine(), window_, graph::part_of(dtype_));
        const NDArray terms = weighted(as_dtype(all, dtype_), weights);
        return reduce_over("add",
                           skips_zeros ? where(absolute(weights) > least_weight, terms, 0) : terms,
                           neighbours_.window_axes());
    }

    NDArray along_line() const {
        const std::vector<double>& weights = window_.weights;
        const int64_t last = std::ssize(weights) - 1;
        const auto is_mirrored = [&](double sign) {
            return last % 2 == 0 &&
                   std::equal(weights.begin(), weights.begin() + last / 2, weights.rbegin(),
                              [&](double a, double b) { return a == sign * b; });
        };
        const bool has_pairs = is_mirrored(1) || is_mirrored(-1);
        if (!unrolls(has_pairs ? last / 2 + 1 : last + 1)) return by_reduction(false);
        if (!has_pairs) {
            NDArray total = term(last);
            for (int64_t place = 0; place < last; ++place) total = total + term(place);
            return total;
        }
        const Op pairing = is_mirrored(1) ? Op("add") : Op("subtract");
        NDArray total = term(last / 2);
        for (int64_t place = 0; place < last / 2; ++place)
            total = total + weighted(apply(pairing, {at(place), at(last - place)}), weights[place]);
        return total;
    }

    /// As in SciPy, integers are truncated, and wrap round if they do not fit.
    NDArray finished(const NDArray& total) const {
        if (result_ == DType::bool_)
            return as_dtype(as_dtype(as_dtype(total, DType::int64), DType::uint8), result_);
        const bool wraps = graph::is_integer(result_) && result_ != DType::uint64;
        return as_dtype(wraps ? as_dtype(total, DType::int64) : total, result_);
    }

private:
    const Window& window_;
    DType result_;
    DType dtype_;
    Neighbours neighbours_;
};

NDArray extreme_of(const Neighbours& neighbours, const Window& footprint, Op op) {
    const std::vector<int64_t> places = places_in(footprint);
    NDArray extreme = neighbours.at(places[0]);
    if (std::ssize(places) <= most_unrolled) {
        for (const int64_t place : std::span(places).subspan(1))
            extreme = apply(op, {extreme, neighbours.at(place)});
        return places.size() == 1 ? c_copy(extreme) : extreme;
    }
    // The first neighbour stands in for the elements that are not in the footprint.
    Dims shape = extreme.shape();
    for (int axis = 0; axis < extreme.rank(); ++axis) shape.push_back(1);
    const NDArray chosen = weights_on(extreme.engine(), footprint, DType::bool_);
    return reduce_over(op, where(chosen, neighbours.all(), reshape(extreme, shape)),
                       neighbours.window_axes());
}

// Batcher's merge exchange. The graph drops the comparisons that this rank does not depend on.
NDArray rank_by_network(std::vector<NDArray> values, int64_t rank) {
    const std::size_t count = values.size();
    const std::size_t top = std::bit_floor(count - 1);
    for (std::size_t bit = top; bit > 0; bit /= 2) {
        for (std::size_t span = top * 2, distance = bit, wanted = 0; span > bit;
             span /= 2, distance = span - bit, wanted = bit) {
            for (std::size_t i = 0; i + distance < count; ++i) {
                if ((i & bit) != wanted) continue;
                NDArray least = apply("fmin", {values[i], values[i + distance]});
                values[i + distance] = apply("maximum", {values[i], values[i + distance]});
                values[i] = std::move(least);
            }
        }
    }
    return values[rank];
}

// The neighbours of a whole image could take a thousand times its memory, so this goes by blocks.
NDArray rank_by_sorting(const Neighbours& neighbours, std::vector<int64_t> places, int64_t rank) {
    const NDArray& padded = neighbours.padded();
    for (int64_t& place : places) place = neighbours.offset_of(place);
    const NDArray offsets =
        from_host(padded.engine(), places.data(), DType::int64, {std::ssize(places)}, {0});
    const Layout corner = neighbours.at(0).layout();
    const NDArray starts = expand_dims(flatten(places_of(padded, corner)), {1});
    const NDArray ranked = full(padded.engine(), corner.shape, 0, padded.dtype());
    const int64_t block = std::max<int64_t>(most_sorted_at_once / offsets.size(), 1);
    for (int64_t first = 0; first < ranked.size(); first += block) {
        const Slice part{first, first + block};
        const NDArray rows = gather(padded, slice_along(starts, 0, part) + offsets);
        assign(slice_along(flatten(ranked), 0, part), element_along(sort(rows, 1), 1, rank));
        compute(std::span(&ranked, 1));
    }
    return ranked;
}

}  // namespace

Window Window::along(int axis, int rank, std::vector<double> weights) {
    Window window{Dims::filled(rank, 1), Dims::filled(rank, 0), std::move(weights)};
    window.shape[axis] = std::ssize(window.weights);
    window.centre[axis] = window.shape[axis] / 2;
    return window;
}

NDArray index_within(const NDArray& indices, int64_t length, Boundary::Mode mode) {
    // NumPy's names, in the order of the modes. Its "reflect" is SciPy's "mirror".
    constexpr std::string_view names[] = {"symmetric", "reflect", "edge", "wrap"};
    return index_within(indices, length, names[static_cast<int>(mode)]);
}

NDArray extended(const NDArray& image, const Dims& before, const Dims& after,
                 const Boundary& boundary) {
    Dims shape = image.shape();
    for (int axis = 0; axis < shape.size(); ++axis) shape[axis] += before[axis] + after[axis];
    const NDArray padded = full(image.engine(), shape, 0, image.dtype());
    if (boundary.value != 0) assign(padded, boundary.value);
    // The part that is filled so far grows by one axis at a time.
    const auto filled_up_to = [&](int last) {
        NDArray part = padded;
        for (int axis = last + 1; axis < shape.size(); ++axis)
            part = slice_along(part, axis, {before[axis], shape[axis] - after[axis]});
        return part;
    };
    assign(filled_up_to(-1), image);
    if (boundary.mode == Boundary::Mode::constant) return padded;
    for (int axis = 0; axis < shape.size(); ++axis) {
        const int64_t length = image.shape()[axis];
        const auto border = [&](int64_t first, int64_t count) {
            return take(filled_up_to(axis - 1),
                        index_within(count_to(image, count) + first, length, boundary.mode), axis);
        };
        const std::array borders{border(-before[axis], before[axis]), border(length, after[axis])};
        const NDArray whole = filled_up_to(axis);
        assign(slice_along(whole, axis, {0, before[axis]}), borders[0]);
        assign(slice_along(whole, axis, {before[axis] + length}), borders[1]);
    }
    return padded;
}

DType filtering_dtype(DType image, DType result) {
    const bool has_integers = !graph::is_inexact(image) || !graph::is_inexact(result);
    return promote(promote(image, graph::part_of(result)),
                   has_integers ? DType::float64 : DType::float32);
}

NDArray correlate_line(const NDArray& image, const Window& window, const Boundary& boundary,
                       DType result) {
    const Filtering filtering(image, window, boundary, result);
    return filtering.finished(filtering.along_line());
}

NDArray mean_filter(const NDArray& image, const Window& window, const Boundary& boundary,
                    DType result) {
    const Filtering filtering(image, window, boundary, result);
    return filtering.finished(filtering.along_line() / window.weights.size());
}

NDArray correlate_window(const NDArray& image, const Window& window, const Boundary& boundary,
                         DType result) {
    const std::vector<int64_t> places = places_in(window);
    if (places.empty()) return full(image.engine(), image.shape(), 0, result);
    const Filtering filtering(image, window, boundary, result);
    if (!filtering.unrolls(std::ssize(places)))
        return filtering.finished(filtering.by_reduction(true));
    NDArray total = filtering.term(places[0]);
    for (const int64_t place : std::span(places).subspan(1)) total = total + filtering.term(place);
    return filtering.finished(total);
}

NDArray rank_filter(const NDArray& image, const Window& footprint, int64_t rank,
                    const Boundary& boundary) {
    const Neighbours neighbours(image, footprint, boundary);
    const std::vector<int64_t> places = places_in(footprint);
    if (rank == 0) return extreme_of(neighbours, footprint, "minimum");
    if (rank == std::ssize(places) - 1) return extreme_of(neighbours, footprint, "maximum");
    if (std::ssize(places) > most_ranked_by_network)
        return rank_by_sorting(neighbours, places, rank);
    std::vector<NDArray> values;
    values.reserve(places.size());
    for (const int64_t place : places) values.push_back(neighbours.at(place));
    return rank_by_network(std::move(values), rank);
}

NDArray erode_or_dilate(const NDArray& mask, const Window& footprint, bool dilates, bool border,
                        int64_t iterations, const std::optional<NDArray>& changeable) {
    const auto step = [&](const NDArray& old) {
        const Neighbours neighbours(old, footprint, {Boundary::Mode::constant, border ? 1. : 0.});
        const NDArray next =
            extreme_of(neighbours, footprint, dilates ? Op("maximum") : Op("minimum"));
        return changeable ? where(*changeable, next, old) : next;
    };
    NDArray present = mask;
    for (int64_t done = 1; iterations == 0 || done <= iterations; ++done) {
        const NDArray old = std::exchange(present, step(present));
        if (done % most_steps_between_checks == 0 &&
            read_integer(reduce_all("minimum", equal(present, old))) != 0) {
            break;
        }
    }
    return present;
}

NDArray label_regions(const NDArray& mask, const Window& footprint) {
    // The border of zeros keeps the end of a row from meeting the start of the next.
    const Neighbours neighbours(mask, footprint, {Boundary::Mode::constant});
    const int64_t middle = std::ssize(footprint.weights) / 2;
    std::vector<int64_t> distances;
    for (const int64_t place : places_in(footprint)) {
        if (place < middle)
            distances.push_back(neighbours.offset_of(middle) - neighbours.offset_of(place));
    }
    const NDArray flat = flatten(neighbours.padded());
    const NDArray own = count_to(mask, flat.size());
    const NDArray firsts =
        distances.empty()
            ? own
            : as_dtype(
                  first_of_components(flat, from_host(mask.engine(), distances.data(), DType::int64,
                                                      {std::ssize(distances)}, {0})),
                  DType::int64);
    const NDArray numbers = scan("add", as_dtype(flat & equal(firsts, own), DType::int32), 0);
    const Layout inner = neighbours.at(middle).layout();
    return where(mask, gather(numbers, gather(firsts, places_of(flat, inner))), 0);
}

}  // namespace frit::array
