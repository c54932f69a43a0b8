// What is behind `frit.cupyx.scipy`. The front has checked the arguments.

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "array/core/shapes.hpp"
#include "functions.hpp"
#include "scipy/interpolation.hpp"
#include "scipy/signal.hpp"
#include "scipy/sparse.hpp"
#include "scipy/special.hpp"

namespace frit::python {
namespace {

std::string to_word(nb::handle word) { return nb::cast<std::string>(word); }
int to_small(nb::handle number) { return static_cast<int>(to_integer(number)); }

/// From the mode's number and the constant.
array::Boundary to_boundary(nb::handle pair) {
    return {static_cast<array::Boundary::Mode>(to_integer(pair[0])), nb::cast<double>(pair[1])};
}

array::Window to_window(nb::handle parts) {
    return {to_dims(parts[0]), to_dims(parts[1]), nb::cast<std::vector<double>>(parts[2])};
}

array::Spline to_spline(nb::handle parts) {
    return {to_small(parts[0]), static_cast<array::Spline::Mode>(to_integer(parts[1])),
            nb::cast<double>(parts[2])};
}

array::Entries to_entries(nb::handle parts) {
    return {to_array(parts[0]), to_array(parts[1], DType::int32), to_array(parts[2], DType::int32)};
}

array::CompressedRows to_compressed(nb::handle parts) {
    array::Entries arrays = to_entries(parts);
    return {std::move(arrays.values), std::move(arrays.rows), std::move(arrays.columns)};
}

nb::object wrap_entries(const array::Entries& entries) {
    return wrap_all({entries.values, entries.rows, entries.columns});
}

void bind_special(const Functions& define) {
    define.function("_special", "name, x, y?", [](const Arguments& a) {
        const Operand x(a[1]);
        if (a[2].is_none())
            return wrap(array::special_function(to_word(a[0]), std::array{x.input()}));
        const Operand y(a[2]);
        return wrap(array::special_function(to_word(a[0]), std::array{x.input(), y.input()}));
    });
    define.function("_softmax", "x, axis", [](const Arguments& a) {
        return wrap(array::softmax_over(to_array(a[0]), to_optional_dims(a[1])));
    });
    define.function("_log_softmax", "x, axis", [](const Arguments& a) {
        return wrap(array::log_softmax_over(to_array(a[0]), to_optional_dims(a[1])));
    });
    define.function("_logsumexp", "x, axis, keepdims", [](const Arguments& a) {
        return wrap(array::log_sum_exp(to_array(a[0]), {to_optional_dims(a[1]), is_true(a[2])}));
    });
}

void bind_images(const Functions& define) {
    for (const auto& [name, filter] : {std::pair("_correlate_line", &array::correlate_line),
                                       std::pair("_correlate_window", &array::correlate_window),
                                       std::pair("_mean_filter", &array::mean_filter)}) {
        define.function(name, "image, window, boundary, dtype", [run = filter](const Arguments& a) {
            return wrap(run(to_array(a[0]), to_window(a[1]), to_boundary(a[2]), *to_dtype(a[3])));
        });
    }
    define.function("_rank_filter", "image, footprint, rank, boundary", [](const Arguments& a) {
        return wrap(array::rank_filter(to_array(a[0]), to_window(a[1]), to_integer(a[2]),
                                       to_boundary(a[3])));
    });
    define.function("_erode_or_dilate", "mask, footprint, dilates, border, iterations, changeable",
                    [](const Arguments& a) {
                        return wrap(array::erode_or_dilate(
                            to_array(a[0]), to_window(a[1]), is_true(a[2]), is_true(a[3]),
                            to_integer(a[4]), to_optional_array(a[5])));
                    });
    define.function("_label", "mask, footprint", [](const Arguments& a) {
        return wrap(array::label_regions(to_array(a[0]), to_window(a[1])));
    });
    define.function("_spline_filter", "samples, axis, spline, dtype", [](const Arguments& a) {
        return wrap(array::spline_coefficients(to_array(a[0]), to_small(a[1]), to_spline(a[2]),
                                               *to_dtype(a[3])));
    });
    define.function("_spline_at", "image, coordinates, axes, spline, prefilters, dtype",
                    [](const Arguments& a) {
                        const NDArray image = to_array(a[0]);
                        return wrap(array::spline_at(
                            image, to_arrays(a[1]), array::normal_axes(to_dims(a[2]), image.rank()),
                            to_spline(a[3]), is_true(a[4]), *to_dtype(a[5])));
                    });
}

void bind_signals(const Functions& define) {
    define.function("_next_fast_len", "target, largest_prime", [](const Arguments& a) {
        return nb::int_(array::next_fast_length(to_integer(a[0]), to_small(a[1])));
    });
    define.function("_convolve_directly", "first, second, mode", [](const Arguments& a) {
        return wrap(array::convolve_directly(to_array(a[0]), to_array(a[1]), to_word(a[2])));
    });
    define.function("_convolve_by_fft", "first, second, mode, axes", [](const Arguments& a) {
        return wrap(
            array::convolve_by_fft(to_array(a[0]), to_array(a[1]), to_word(a[2]), to_dims(a[3])));
    });
    define.function(
        "_cosine_transform", "x, axis, type, is_sine, normalisation, is_orthogonal",
        [](const Arguments& a) {
            return wrap(array::cosine_transform(
                to_array(a[0]), to_small(a[1]),
                {to_small(a[2]), is_true(a[3]), nb::cast<double>(a[4]), is_true(a[5])}));
        });
}

void bind_sparse(const Functions& define) {
    define.function("_rows_of_entries", "starts, count", [](const Arguments& a) {
        return wrap(array::rows_of_entries(to_array(a[0], DType::int32), to_integer(a[1])));
    });
    define.function("_compress", "entries, shape, merges", [](const Arguments& a) {
        const auto [values, columns, starts] =
            array::compress(to_entries(a[0]), to_dims(a[1]), is_true(a[2]));
        return wrap_all({values, columns, starts});
    });
    define.function("_elements_at", "entries, shape, rows, columns", [](const Arguments& a) {
        return wrap(
            array::elements_at(to_entries(a[0]), to_dims(a[1]), to_array(a[2]), to_array(a[3])));
    });
    define.function("_combine_entries", "ufunc, first, second, shape", [](const Arguments& a) {
        return wrap_entries(array::combine_entries(graph::Op::find(to_word(a[0])).value(),
                                                   to_entries(a[1]), to_entries(a[2]),
                                                   to_dims(a[3])));
    });
    define.function("_rows_times_dense", "compressed, dense", [](const Arguments& a) {
        return wrap(array::times_dense(to_compressed(a[0]), to_array(a[1])));
    });
    define.function("_entries_times_dense", "entries, rows, dense", [](const Arguments& a) {
        return wrap(array::times_dense(to_entries(a[0]), to_integer(a[1]), to_array(a[2])));
    });
    define.function("_terms_of_product", "entries, compressed", [](const Arguments& a) {
        return wrap_entries(array::terms_of_product(to_entries(a[0]), to_compressed(a[1])));
    });
}

}  // namespace

void bind_scipy(const Functions& define) {
    bind_special(define);
    bind_images(define);
    bind_signals(define);
    bind_sparse(define);
}

}  // namespace frit::python
