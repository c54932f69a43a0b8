#include "placement/costs.hpp"

#include <algorithm>

#include "../indexing.hpp"
#include "array/bounds.hpp"
#include "convert.hpp"
#include "engine/engine.hpp"
#include "ndarray/nests.hpp"
#include "placement/placement.hpp"
#include "placement/sparse_masks.hpp"
#include "support/lock.hpp"

namespace frit::python {
namespace {

constexpr double addition_of_a_byte = 1.0 / 16;  // in a cache
constexpr double least_host_time = 6'000;
constexpr double terms_in_an_addition = 16;  // of a matrix product
// From this size on, each of NumPy's results gets new pages from the system.
constexpr std::int64_t huge_work = 1 << 22;
constexpr double cpus_share_of_reduction = 0.65;
constexpr double cpus_share_with_idle_lanes = 1.5;
constexpr std::int64_t most_bins_for_cpu = 1 << 17;
constexpr int keys_sampled = 8;
constexpr int cores_to_match_a_sort = 4;

/// The rank, the size, the last extent and the dtype of an array of either kind.
struct Form {
    explicit Form(nb::handle object) {
        const Array* own = object ? state_of(object) : nullptr;
        if (own && own->unresolved) {
            rank = own->unresolved->selection.rank();
            dtype = own->unresolved->selection.dtype();
        } else if (own && !own->numpy()) {
            rank = own->device->rank();
            size = own->device->size();
            line = rank > 0 ? own->device->shape().back() : 1;
            dtype = own->device->dtype();
        } else if (own || (object && is_numpy_array(object))) {
            PyArrayObject* host = own ? own->numpy() : as_numpy(object);
            rank = PyArray_NDIM(host);
            size = shape_of(host).product();
            line = rank > 0 ? PyArray_DIM(host, rank - 1) : 1;
            dtype = device_dtype(PyArray_DESCR(host));
        }
    }

    bool is_for_blas() const {
        return dtype && graph::is_inexact(*dtype) && dtype != DType::float16;
    }

    int rank = 0;
    std::int64_t size = 1;
    std::int64_t line = 1;
    std::optional<DType> dtype;
};

bool has_cheap_exponent(const Call& call) {
    const nb::handle exponent = call.argument(1, "");
    if (!exponent || !(PyLong_Check(exponent.ptr()) || PyFloat_Check(exponent.ptr()))) return false;
    const double value = PyFloat_AsDouble(exponent.ptr());
    PyErr_Clear();
    return std::ranges::count(std::array{-1.0, 0.5, 1.0, 2.0}, value) > 0;
}

bool has_short_lines(const Call& call) {
    return std::ranges::any_of(call.positions(), [](PyObject* each) {
        const Form form(each);
        return form.rank > 1 && form.line > 1 && form.line < shortest_full_line;
    });
}

// NumPy takes a step of its iterator for each line that it reduces or broadcasts.
double cost_of_lines(const Routine& routine, const Call& call, const Extent& extent) {
    if (!has_short_lines(call)) return 1;
    if (routine.flow == Flow::reduction) {
        const nb::handle axis = call.argument(1, "axis");
        return axis && !axis.is_none() ? 16 : 1;
    }
    const auto is_broadcast = [&](PyObject* each) {
        return array_object(each) && array_object(each)->size() < extent.elements;
    };
    return routine.loops.arity == 2 && std::ranges::any_of(call.positions(), is_broadcast) ? 4 : 1;
}

double time_in_cache(const Routine& routine, const Call& call, const Extent& extent) {
    double additions = static_cast<double>(extent.elements) *
                       (routine.is_power && has_cheap_exponent(call) ? 1 : routine.weight);
    if (routine.flow == Flow::product && routine.estimate) {
        additions += static_cast<double>(routine.estimate(call)) *
                     static_cast<double>(Form(call.argument(0, "a")).line) / terms_in_an_addition;
    }
    additions *= cost_of_lines(routine, call, extent);
    return additions * (extent.item_size > 0 ? extent.item_size : 8) * addition_of_a_byte;
}

bool has_mask(nb::handle key) {
    return any_leaf(key, [](nb::handle leaf) { return Form(leaf).dtype == DType::bool_; });
}

// Such a selection is deferred. If it comes to need a wait after all, the ledger charges that.
bool is_large_selection(const Call& call) {
    const nb::handle key = call.values[1];
    const std::span<PyObject* const> items = items_of(key);
    return !items.empty() && Form(items[0]).dtype == DType::bool_ &&
           std::ranges::all_of(items.subspan(1), is_basic_key) &&
           selection_size(call) >= Storage::least_large_size;
}

Flow flow_of(const Routine& routine, const Call& call) {
    if (!routine.is_operator || routine.estimate != selection_size || is_basic_key(call.values[1]))
        return routine.flow;
    if (routine.access != Access::writes)
        return has_mask(call.values[1]) && !is_large_selection(call) ? Flow::waits : Flow::fused;
    return has_mask(call.values[1]) && Form(call.values[2]).rank == 0 ? Flow::fused
                                                                      : Flow::primitive;
}

bool gives_number(Flow flow, const Call& call) {
    const int rank = call.values.empty() ? 0 : Form(call.values[0]).rank;
    if (flow == Flow::product) return rank == 1 && Form(call.argument(1, "b")).rank == 1;
    if (flow != Flow::reduction || call.keyword("keepdims").is(Py_True)) return flow == Flow::waits;
    const nb::handle axis = call.argument(1, "axis");
    return rank <= 1 || !axis || axis.is_none();
}

// A pending value that other work has used too is better stored, as in a loop of products with it.
bool is_fresh_recipe(nb::handle object) {
    const Array* array = object ? array_object(object) : nullptr;
    const EngineLock lock;
    return array && array->storage->is_pending() &&
           array->storage->cell()->value()->use_count() == 0;
}

// NumPy copies each such row as a block, where a kernel finds the place of each element.
bool moves_whole_rows(const Routine& routine, const Call& call, const Form& first) {
    if (first.rank < 2 || first.line < shortest_full_line) return false;
    if (!routine.is_operator)
        return routine.name.ends_with("take") && call.argument(2, "axis").is(nb::int_(0));
    const nb::handle whole_key = call.values[1];
    const std::span<PyObject* const> items = items_of(whole_key);
    const auto is_slice = [](PyObject* item) { return PySlice_Check(item); };
    if (items.empty() || !std::ranges::all_of(items.subspan(1), is_slice)) return false;
    const nb::handle key = items[0];
    const Form chooser(key);
    if (chooser.dtype != DType::bool_) return chooser.rank > 0 || PyList_Check(key.ptr());
    // Writing a number under a mask is fused.
    return chooser.rank < first.rank &&
           (routine.access != Access::writes || flow_of(routine, call) != Flow::fused);
}

// Work under a mask costs a pending array little, since it joins the pass that makes that array.
bool picks_few_stored_elements(const Routine& routine, const Call& call) {
    if (!routine.is_operator || array_object(call.values[0])->storage->is_pending()) return false;
    const nb::handle key = call.values[1];
    const int rank = Form(call.values[0]).rank;
    return std::ranges::any_of(items_of(key), [&](PyObject* item) {
        const Array* own = array_object(item);
        return own && Form(item).dtype == DType::bool_ && is_sparse_mask(*own, rank);
    });
}

// Whether a vector of integers is known to have a large one, or shows one in a small sample.
bool has_large_keys(nb::handle keys) {
    const Array* own = array_object(keys);
    if (own && !own->numpy()) {
        const graph::Interval ends = array::known_range(*own->device).ends;
        return ends.least >= 0 && ends.most >= most_bins_for_cpu;
    }
    PyArrayObject* host = own ? own->numpy() : as_numpy(keys);
    const DType dtype = *device_dtype(PyArray_DESCR(host));
    for (npy_intp i = 1; i <= keys_sampled; ++i) {
        const void* key = PyArray_GETPTR1(host, (PyArray_DIM(host, 0) - 1) / keys_sampled * i);
        if (graph::Range::of(key, dtype, 1).ends.most >= most_bins_for_cpu) return true;
    }
    return false;
}

// A kernel wins if each core's table fits its cache, or if NumPy has no quick loop, as for `at` on
// a matrix.
bool kernel_wins_at_bins(const Routine& routine, const Call& call, const Form& first, int cores) {
    if (routine.access == Access::writes) {
        const auto is_long = [](nb::handle leaf) { return Form(leaf).size >= large_work; };
        return call.positions().size() == 3 &&
               (first.rank > 1 || first.size <= most_bins_for_cpu) &&
               (any_leaf(call.values[1], is_long) || is_long(call.values[2]));
    }
    if (first.size < large_work || !first.dtype) return false;
    if (routine.name == "bincount")
        return first.rank == 1 && graph::is_integer(*first.dtype) &&
               !has_large_keys(call.values[0]);
    const nb::handle bins = call.argument(1, "bins");
    if (bins && PyUnicode_Check(bins.ptr())) return false;
    // For given edges NumPy sorts with vectors, where a kernel may have to search for each key.
    const bool has_edges = bins && (is_nest(bins) || Form(bins).rank > 0);
    return !has_edges || Form(call.argument(4, "weights")).rank > 0 ||
           cores >= cores_to_match_a_sort;
}

}  // namespace

const Prices& prices_of(array::Engine& engine) {
    return engine.runtime().is_host() ? cpu_prices : gpu_prices;
}

bool is_small(const Routine& routine, const Call& call, const Extent& extent) {
    return time_in_cache(routine, call, extent) < least_host_time;
}

Quote::Quote(const Routine& routine, const Call& call, const Extent& extent)
    : elements(extent.elements), flow(flow_of(routine, call)) {
    on_host = time_in_cache(routine, call, extent);
    is_small = on_host < least_host_time;
    waits = gives_number(flow, call);
    if (flow == Flow::fused && elements >= large_work) on_host *= elements < huge_work ? 2 : 4;
    if (is_small) return;
    has_narrow_elements = extent.item_size == 1;
    has_short_lines = python::has_short_lines(call);
}

double Quote::gain_on_elements(const Prices& prices) const {
    double share = prices.share;
    if (prices.is_host && flow == Flow::reduction) share = cpus_share_of_reduction;
    const bool has_idle_lanes = (has_short_lines && elements < large_work) ||
                                (has_narrow_elements && flow == Flow::reduction);
    if (prices.is_host && has_idle_lanes) share = cpus_share_with_idle_lanes;
    return on_host * (1 - share) - prices.recording;
}

double Quote::gain(const Prices& prices) const {
    const int launches = flow == Flow::primitive || flow == Flow::waits ? 4
                         : flow == Flow::fused                          ? 0
                                                                        : 1;
    return gain_on_elements(prices) - launches * prices.launch - (waits ? prices.wait : 0);
}

bool numpy_wins_on_cpu(const Routine& routine, const Call& call, array::Engine& engine) {
    if (routine.factorises) return false;  // larger matrices do not get here
    const Form first(call.values.empty() ? nullptr : call.values[0]);
    if (routine.fills_bins)
        return !kernel_wins_at_bins(routine, call, first, engine.target().compute_units);
    // Places may repeat, so a kernel too would write them on one core.
    if (routine.is_operator && flow_of(routine, call) == Flow::primitive &&
        !has_mask(call.values[1]))
        return true;
    if (routine.uses_part_of_first())
        return moves_whole_rows(routine, call, first) || picks_few_stored_elements(routine, call);
    if (routine.flow != Flow::product) return routine.is_numpys_on_cpu;
    // A product with a vector is fused with what makes its factors.
    const Form second(call.argument(1, "b"));
    const nb::handle matrix = call.argument(first.rank == 2 ? 0 : 1, first.rank == 2 ? "a" : "b");
    const bool suits_blas =
        (first.is_for_blas() || second.is_for_blas()) && std::max(first.rank, second.rank) == 2;
    return routine.is_numpys_on_cpu && suits_blas &&
           (first.rank == second.rank || !is_fresh_recipe(matrix));
}

}  // namespace frit::python
