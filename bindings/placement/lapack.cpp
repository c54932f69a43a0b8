#include "placement/lapack.hpp"

#include "array/host.hpp"
#include "convert.hpp"
#include "ndarray/lending.hpp"
#include "placement/device_call.hpp"

namespace frit::python {
namespace {

nb::object on_host(nb::handle matrices) { return numpy().attr("linalg").attr("eigh")(matrices); }

std::pair<NDArray, NDArray> through_host(const NDArray& stack) {
    const nb::object results = on_host(to_numpy(stack));
    const auto back = [&](int which) {
        return array::to_engine(upload(results[which]), stack.engine());
    };
    return {back(0), back(1)};
}

// Other libraries, such as MKL, have their own ways to divide and conquer.
bool is_openblas() {
    const nb::str lapack =
        nb::repr(numpy().attr("show_config")("dicts")["Build Dependencies"]["lapack"]);
    return std::string_view(lapack.c_str()).find("openblas") != std::string_view::npos;
}

// Whether LAPACK neglects a link of that size between two leaves of a nearly diagonal matrix, so
// that the last eigenvector of the first leaf has an exact zero in the second.
bool neglects(double link) {
    constexpr int half = 13;
    constexpr int order = 2 * half;
    const nb::object matrix = numpy().attr("zeros")(nb::make_tuple(order, order));
    auto* const elements = static_cast<double*>(PyArray_DATA(as_numpy(matrix)));
    for (std::ptrdiff_t row = 0; row < order; ++row) {
        elements[row * order + row] = static_cast<double>(row + 1) / order;
        if (row > 0) elements[row * order + row - 1] = row == half ? link : 1e-4;
    }
    return nb::cast<double>(on_host(matrix)[1][nb::make_tuple(half, half - 1)]) == 0;
}

// The threshold is 2⁻⁵⁰ in most versions, and 2⁻⁴⁷ in OpenBLAS 0.3.34. That matrix is deflated
// if its link times √2 is within the threshold.
std::optional<double> threshold_of_deflation() {
    if (!is_openblas()) return std::nullopt;
    for (const double threshold : {0x1p-50, 0x1p-47}) {
        if (neglects(0.69 * threshold) && !neglects(0.72 * threshold)) return threshold;
    }
    return std::nullopt;
}

}  // namespace

std::optional<array::LapackEigh> numpys_eigh() {
    // NumPy releases the GIL, so a guarded static could deadlock.
    static bool is_measured = false;
    static std::optional<double> threshold;
    if (!is_measured) threshold = threshold_of_deflation();
    is_measured = true;
    if (!threshold) return std::nullopt;
    return array::LapackEigh{through_host, *threshold};
}

}  // namespace frit::python
