// What placement must know about NumPy's routines, by name. A method is listed under its own name,
// or else counts as the function.

#include <cmath>
#include <map>

#include "convert.hpp"
#include "direct/inner_loops.hpp"
#include "direct/shortcuts.hpp"
#include "ndarray/nests.hpp"
#include "os/compiler.hpp"
#include "placement/factorisations.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

using std::int64_t;

constexpr std::string_view viewing =
    "array_split asanyarray asarray ascontiguousarray asfortranarray atleast_1d atleast_2d "
    "atleast_3d broadcast_arrays broadcast_to can_cast common_type diagonal dsplit expand_dims "
    "flip fliplr flipud from_dlpack hsplit imag iscomplexobj isfortran isrealobj isscalar iterable "
    "lib.stride_tricks.as_strided lib.stride_tricks.sliding_window_view linalg.diagonal "
    "linalg.matrix_transpose matrix_transpose may_share_memory moveaxis ndarray.T ndarray.detach "
    "ndarray.item ndarray.mT ndarray.setflags ndarray.view ndim ravel real reshape result_type "
    "rollaxis rot90 shape shares_memory size split squeeze swapaxes transpose unstack vsplit";
constexpr std::string_view sometimes_viewing =
    "astype diag diff einsum linalg.matrix_power meshgrid nan_to_num ndarray ndarray.conj "
    "ndarray.conjugate";
constexpr std::string_view writing =
    "copyto fill_diagonal ndarray.fill ndarray.partition ndarray.sort put put_along_axis putmask "
    "random.Generator.shuffle random.RandomState.shuffle random.shuffle";
constexpr std::string_view gathering = "take take_along_axis";
// These routines have no body for the device, and are known to change nothing.
constexpr std::string_view reading =
    "array2string array_repr array_str ndarray.dump ndarray.dumps ndarray.tobytes ndarray.tofile "
    "save savetxt savez savez_compressed";
constexpr std::string_view transferring =
    "frombuffer fromfile fromiter fromstring genfromtxt load loadtxt ndarray ndarray.view nditer "
    "nested_iters";

constexpr std::string_view reducing =
    "all any argmax argmin average count_nonzero linalg.norm linalg.vector_norm max mean min "
    "nanmax nanmean nanmin nanprod nanstd nansum nanvar prod ptp std sum trace trapezoid var";
constexpr std::string_view multiplying =
    "corrcoef cov dot einsum inner linalg.matmul linalg.matrix_power linalg.multi_dot "
    "linalg.tensordot linalg.vecdot matmul matvec tensordot vdot vecdot vecmat";
constexpr std::string_view primitives =
    "argpartition argsort cumprod cumsum cumulative_prod cumulative_sum digitize interp isin "
    "lexsort nancumprod nancumsum partition put put_along_axis searchsorted sort";
constexpr std::string_view rotating =
    "linalg.eigh linalg.eigvalsh linalg.lstsq linalg.pinv linalg.qr linalg.svd linalg.svdvals";
constexpr std::string_view waiting =
    "allclose argwhere array_equal bincount compress delete extract flatnonzero histogram "
    "histogram_bin_edges insert intersect1d median nanargmax nanargmin nanmedian nanpercentile "
    "nanquantile nonzero percentile quantile setdiff1d union1d unique unique_all unique_counts "
    "unique_inverse unique_values";
constexpr std::string_view sorting =
    "argpartition argsort digitize interp intersect1d isin lexsort median nanmedian nanpercentile "
    "nanquantile partition percentile quantile searchsorted setdiff1d sort union1d unique "
    "unique_all unique_counts unique_inverse unique_values";
// Beside sorting and transforms, these are BLAS in NumPy, or one plain loop that only large work
// can beat.
constexpr std::string_view best_in_numpy =
    "bincount corrcoef cov dot histogram inner linalg.matmul linalg.matrix_power linalg.multi_dot "
    "linalg.tensordot matmul tensordot";
constexpr std::string_view exact =
    "absolute add bitwise_and bitwise_or bitwise_xor divide equal greater greater_equal invert "
    "less less_equal logical_and logical_not logical_or multiply negative not_equal sqrt square "
    "subtract";
constexpr std::string_view searching = "digitize interp searchsorted";
constexpr std::string_view copying =
    "arange array astype clip concatenate copy copyto empty empty_like eye fill full full_like "
    "hstack indexing ones ones_like outer roll stack vstack where zeros zeros_like";

// Anything but a number counts as zero; the call itself says what is wrong with it.
double number_at(nb::handle object) {
    if (!object || object.is_none()) return 0;
    if (PyComplex_Check(object.ptr())) return PyComplex_ImagAsDouble(object.ptr());
    if (!PyLong_Check(object.ptr()) && !PyFloat_Check(object.ptr()) && !is_numpy_scalar(object))
        return 0;
    const double value = PyFloat_AsDouble(object.ptr());
    PyErr_Clear();
    return value;
}

int64_t capped(double count) {
    return count > 0 ? static_cast<int64_t>(std::min(count, 0x1p62)) : 0;
}

double product_of(nb::handle extents) {
    if (!extents || !is_nest(extents)) return number_at(extents);
    double product = 1;
    for (const nb::handle extent : extents) product *= number_at(extent);
    return product;
}

double size_at(nb::handle object) {
    const Array* array = object ? array_object(object) : nullptr;
    return static_cast<double>(array ? array->size() : shape_at(object).product());
}

double range_length(nb::handle start, nb::handle stop, nb::handle step) {
    if (!stop || stop.is_none()) return range_length({}, start ? start : Py_False, step);
    if (step && PyComplex_Check(step.ptr())) return std::abs(number_at(step));
    return (number_at(stop) - number_at(start)) / (number_at(step) == 0 ? 1 : number_at(step));
}

int64_t of_shape(const Call& call) { return capped(product_of(call.argument(0, "shape"))); }

int64_t of_second_shape(const Call& call) { return capped(product_of(call.argument(1, "shape"))); }

int64_t of_range(const Call& call) {
    return capped(range_length(call.argument(0, "start"), call.argument(1, "stop"),
                               call.argument(2, "step")));
}

int64_t of_samples(const Call& call) { return capped(number_at(call.argument(2, "num"))); }

int64_t of_matrix(const Call& call) {
    const double rows = number_at(call.argument(0, "N"));
    const double columns = number_at(call.argument(1, "M"));
    return capped(rows * (columns > 0 ? columns : rows));
}

int64_t of_grid(const Call& call) {
    double product = 1;
    const auto count = [&](Py_ssize_t /*place*/, nb::handle part) {
        if (!PySlice_Check(part.ptr())) return;
        product *= range_length(part.attr("start"), part.attr("stop"), part.attr("step"));
    };
    is_nest(call.values[0]) ? for_each_item(call.values[0], count) : count(0, call.values[0]);
    return capped(product);
}

int64_t of_copies(const Call& call) {
    const nb::handle counts = call.positions().size() > 1 ? call.values[1] : call.keyword("reps");
    return capped(size_at(call.argument(0, "a")) *
                  product_of(counts ? counts : call.keyword("repeats")));
}

int64_t of_all_pairs(const Call& call) {
    double product = 1;
    for (PyObject* each : call.positions()) product *= size_at(each);
    return capped(product);
}

int64_t of_product(const Call& call) {
    const graph::Dims left = shape_at(call.argument(0, "a"));
    const graph::Dims right = shape_at(call.argument(1, "b"));
    if (left.size() < 2 || right.size() < 2 || left.back() == 0) return 0;
    const double columns = static_cast<double>(right.back());
    return capped(size_at(call.values[0]) / static_cast<double>(left.back()) * columns);
}

int64_t of_indices(const Call& call) { return capped(size_at(call.argument(1, "indices"))); }

Routine::Estimate estimate_for(std::string_view name) {
    static const std::map<std::string_view, Routine::Estimate> estimates{
        {"arange", of_range},
        {"dot", of_product},
        {"empty", of_shape},
        {"eye", of_matrix},
        {"fft.fftfreq", of_shape},
        {"fft.rfftfreq", of_shape},
        {"fromfunction", of_second_shape},
        {"full", of_shape},
        {"identity", of_matrix},
        {"indices", of_shape},
        {"kron", of_all_pairs},
        {"linspace", of_samples},
        {"logspace", of_samples},
        {"matmul", of_product},
        {"meshgrid", of_all_pairs},
        {"mgrid", of_grid},
        {"ndarray", of_shape},
        {"ones", of_shape},
        {"repeat", of_copies},
        {"resize", of_second_shape},
        {"take", of_indices},
        {"take_along_axis", of_indices},
        {"tile", of_copies},
        {"tri", of_matrix},
        {"zeros", of_shape},
    };
    const auto found = estimates.find(name);
    if (found != estimates.end()) return found->second;
    return name == "outer" || name.ends_with(".outer") ? of_all_pairs : nullptr;
}

Access access_for(std::string_view name, std::string_view function, bool has_body) {
    const auto is_in = [&](std::string_view names) {
        return is_among(name, names) || is_among(function, names);
    };
    if (is_in(viewing)) return Access::views;
    if (is_in(sometimes_viewing)) return Access::may_view;
    if (is_in(writing) || name.ends_with(".at")) return Access::writes;
    if (is_in(gathering)) return Access::gathers;
    const bool only_computes = name.starts_with("linalg.") || name.starts_with("fft.") ||
                               name.starts_with("testing.") || name.starts_with("random.");
    return has_body || only_computes || is_in(reading) ? Access::reads : Access::unknown;
}

bool is_transform(std::string_view name) {
    return name.starts_with("fft.") && !name.ends_with("freq") && !name.ends_with("shift");
}

bool is_factorisation(std::string_view name) {
    return is_among(name, eliminating) || is_among(name, rotating);
}

Flow flow_for(std::string_view name) {
    if (is_among(name, reducing) || name.ends_with(".reduce")) return Flow::reduction;
    if (is_among(name, multiplying)) return Flow::product;
    if (is_among(name, waiting)) return Flow::waits;
    const bool is_primitive = is_among(name, primitives) || is_transform(name) ||
                              is_factorisation(name) || name.ends_with(".at") ||
                              name.ends_with(".accumulate");
    return is_primitive ? Flow::primitive : Flow::fused;
}

// With AVX-512, NumPy has a vector form of every costly function.
double weight_of_library_function() { return os::has_avx512() ? 3 : 10; }

double weight_for(std::string_view name, Flow flow) {
    if (const std::optional<graph::Op> op = graph::Op::find(name); op && flow == Flow::fused)
        return (*op)->cost >= 16 ? weight_of_library_function() : (*op)->cost >= 4 ? 2 : 1;
    if (is_factorisation(name)) return is_among(name, eliminating) ? 20 : 100;
    if (is_among(name, sorting) || is_transform(name) || name.starts_with("random.")) return 10;
    if (flow == Flow::primitive || flow == Flow::waits || name.ends_with("std") ||
        name.ends_with("var"))
        return 4;
    if (name == "argmax" || name == "argmin") return 0.25;
    if (is_among(name, "all any count_nonzero max mean min sum")) return 0.5;
    return flow != Flow::fused || is_among(name, copying) ? 1 : 2;
}

void set_reducer(Routine& routine, std::string_view name) {
    static const std::map<std::string_view, const char*> ufuncs{
        {"all", "logical_and"}, {"any", "logical_or"}, {"max", "maximum"},
        {"min", "minimum"},     {"prod", "multiply"},  {"sum", "add"}};
    routine.sums = name == "sum" || name == "mean";
    const auto found = ufuncs.find(routine.sums ? "sum" : name);
    if (found == ufuncs.end()) return;
    routine.loops = inner_loops_of(numpy().attr(found->second));
    if (name == "mean") return;
    routine.reducer = numpy().attr(found->second).attr("reduce");
    routine.reducer_dtype = name[0] == 'a' ? nb::borrow(numpy_dtype(DType::bool_)) : nb::none();
}

}  // namespace

Routine::Routine(std::string path, nb::object host_function, Body device_body)
    : name(std::move(path)), on_host(std::move(host_function)), on_device(std::move(device_body)) {
    is_method = name.starts_with("ndarray.");
    const std::string_view function = std::string_view(name).substr(is_method ? 8 : 0);
    access = access_for(name, function, on_device != nullptr);
    estimate = estimate_for(function);
    is_transfer = is_among(name, reading) || is_among(name, transferring) ||
                  name.starts_with("testing.") || name.starts_with("ma.");
    if (name == "apply_along_axis" || name == "piecewise") first_forwarded = 3;
    is_ufunc = on_host && on_host.type().is(numpy().attr("ufunc"));
    flow = flow_for(function);
    weight = weight_for(function, flow);
    set_reducer(*this, function);
    sets_flags = name == "ndarray.setflags";
    is_direct = on_host && first_forwarded == SIZE_MAX && name != "ndarray.detach" && !sets_flags;
    factorises = is_factorisation(name);
    is_numpys_on_cpu = factorises ||
                       (is_among(function, sorting) && !is_among(function, searching)) ||
                       is_among(function, best_in_numpy) || is_transform(name) ||
                       name.ends_with(".at") || (name.starts_with("linalg.") && !on_device);
    fills_bins = is_among(name, "add.at bincount histogram subtract.at");
    is_power = name == "power";
    is_exact = is_among(name, exact);
    shortcut = shortcut_for(function);
    makes_blank = name == "zeros" || name == "empty";
    converts = access == Access::views && name.starts_with("as");
    if (!is_ufunc) return;
    const bool is_elementwise = on_host.attr("signature").is_none();
    if ((is_elementwise || name == "matmul") &&
        on_host.is(nb::getattr(numpy(), name.c_str(), nb::none())))
        loops = inner_loops_of(on_host);
    access = Access::reads;
    first_output = to_integer(on_host.attr("nin"));
}

graph::Dims shape_at(nb::handle object) {
    if (!object) return {};
    if (const Array* array = array_object(object)) return array->shape();
    if (PyArray_Check(object.ptr())) return shape_of(as_numpy(object));
    return is_nest(object) ? graph::Dims{PySequence_Fast_GET_SIZE(object.ptr())} : graph::Dims();
}

nb::object generator_behind(nb::handle own) {
    static const nb::handle name = PyUnicode_InternFromString("_host");
    return checked(PyObject_GetAttr(own.ptr(), name.ptr()));
}

std::int64_t size_of_draw(const Routine& routine, const Call& call) {
    const std::span<PyObject* const> given =
        call.positions().subspan(routine.has_generator() && !call.positions().empty());
    if (!routine.size_place) {
        double product = 1;
        for (PyObject* extent : given) product *= number_at(extent);
        return capped(product);
    }
    const bool is_given = *routine.size_place < given.size();
    return capped(product_of(is_given ? given[*routine.size_place] : call.keyword("size")));
}

std::int64_t selection_size(const Call& call) {
    const graph::Dims shape = shape_at(call.values[0]);
    const nb::handle key = call.values[1];
    double kept = 1;
    double chosen = 1;
    int axis = 0;
    for (const nb::handle item : items_of(key)) {
        if (item.is_none()) continue;
        if (item.is(Py_Ellipsis)) return capped(size_at(call.values[0]));
        if (axis >= shape.size()) break;
        Py_ssize_t start = 0;
        Py_ssize_t stop = 0;
        Py_ssize_t step = 0;
        if (!PySlice_Check(item.ptr())) {
            chosen = std::max(chosen, size_at(item));
        } else if (PySlice_Unpack(item.ptr(), &start, &stop, &step) == 0) {
            kept *= static_cast<double>(PySlice_AdjustIndices(shape[axis], &start, &stop, step));
        } else {
            throw nb::python_error();
        }
        ++axis;
    }
    for (; axis < shape.size() && chosen < size_at(call.values[0]); ++axis)
        kept *= static_cast<double>(shape[axis]);
    return capped(kept * chosen);
}

}  // namespace frit::python
