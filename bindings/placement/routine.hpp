#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>

#include "ndarray/object.hpp"
#include "placement/caller.hpp"

namespace frit::python {

/// The arguments of a Python call, as the vectorcall protocol has them.
struct Call {
    std::span<PyObject* const> values;  ///< the positions, and then the keywords
    PyObject* names = nullptr;          ///< the tuple of those keywords

    std::size_t keyword_count() const { return names ? PyTuple_GET_SIZE(names) : 0; }
    std::span<PyObject* const> positions() const {
        return values.first(values.size() - keyword_count());
    }
    /// Empty for a position.
    std::string_view name_at(std::size_t place) const;
    /// Null if it was not given.
    nb::handle keyword(std::string_view name) const;
    nb::handle argument(std::size_t position, std::string_view name) const {
        return position < positions().size() ? nb::handle(values[position]) : keyword(name);
    }
    /// Calls `function` with these arguments. Frit's own routines keep `device` to themselves.
    nb::object pass_to(nb::handle function, bool keeps_device = true) const;
};

/// What a routine does with the memory of its operands, apart from its outputs.
enum class Access : std::uint8_t {
    reads,
    gathers,   ///< reads a part of the first, which may be far smaller
    may_view,  ///< reads, but some arguments make it give a view
    views,     ///< gives a view where it can, and so runs where the elements lie
    writes,    ///< to the first
    unknown,
};

/// How the device does a routine's work.
enum class Flow : std::uint8_t {
    fused,
    reduction,
    product,
    primitive,  ///< by kernels of its own
    waits,      ///< the same, and the host needs a size or a value
};

/// One of a ufunc's loops over elements.
struct InnerLoop {
    void (*function)(char**, const npy_intp*, const npy_intp*, void*) = nullptr;
    void* data = nullptr;
    PyArray_Descr* result = nullptr;
};

struct InnerLoops {
    std::size_t arity = 0;
    std::array<InnerLoop, NPY_CDOUBLE + 1> by_type{};  ///< that of all inputs
};

/// A function, a method or an operator of NumPy, for both sides.
struct Routine {
    using Body = std::function<nb::object(const Call&)>;
    /// How many elements the result or the work has, where the operands' sizes do not tell.
    using Estimate = std::int64_t (*)(const Call&);

    using Shortcut = nb::object (*)(const Routine&, const Call&, bool at_any_size);

    /// With all that `routes.cpp` lists for that name.
    Routine(std::string path, nb::object host_function, Body device_body = {});

    std::string name;    ///< its path in NumPy
    nb::object on_host;  ///< none for a private routine of the device
    Body on_device;      ///< it may throw `Unsupported`, or be empty
    Access access = Access::unknown;
    Estimate estimate = nullptr;
    /// In place of `estimate`: a Python function that gives a size, `None` for the host at any size
    /// or `True` for the device.
    nb::object choose;
    std::size_t first_output = SIZE_MAX;  ///< positions from this one on may be written
    /// Positions from this one on, and the keywords, are only passed on to a function of the
    /// user's.
    std::size_t first_forwarded = SIZE_MAX;
    Residence residence = Residence::automatic;
    Flow flow = Flow::fused;
    double weight = 1;  ///< NumPy's time for an element, in additions
    InnerLoops loops;   ///< of its ufunc, or of the one that it reduces by
    Shortcut shortcut = nullptr;
    nb::object ufunc;    ///< of an operator that does no more than call it
    nb::object reducer;  ///< the `reduce` of a ufunc that it comes to, with this dtype
    nb::object reducer_dtype;
    /// Of a draw: where its `size` stands. Without one, every position is an extent.
    std::optional<std::size_t> size_place = SIZE_MAX;
    bool is_direct = false;  ///< `call_directly` may take it
    bool is_numpys_on_cpu = false;
    bool fills_bins = false;  ///< so a CPU's kernels are quicker after all, if the work is large
    bool factorises = false;  ///< so it has kernels only for small matrices
    bool is_power = false;
    bool is_exact = false;  ///< its loops give the same bits for any strides
    bool sums = false;
    bool sets_flags = false;   ///< so it needs the array itself, and no view
    bool makes_blank = false;  ///< it is `zeros` or `empty`
    bool converts = false;     ///< it makes a NumPy array Frit's, on the same memory
    bool is_ufunc = false;
    bool is_method = false;
    bool is_operator = false;
    bool is_transfer = false;  ///< its business is with files, text or the host's memory

    bool writes_to(const Call& call, std::size_t place) const;
    /// Its first argument is one of Frit's random generators.
    bool has_generator() const { return is_method && choose; }
    /// The first operand may be far larger than the part that is used.
    bool uses_part_of_first() const {
        return access == Access::gathers || (access == Access::writes && estimate);
    }
};

/// NumPy's generator, which draws for one of Frit's.
nb::object generator_behind(nb::handle own);

/// How many numbers a draw asks for.
std::int64_t size_of_draw(const Routine& routine, const Call& call);

/// Runs a call on the side that suits it. `is_hook` says that NumPy has passed it on.
nb::object route(const Routine& routine, const Call& call, Caller caller, bool is_hook = false);

/// The shape of an array of either kind, or the length of a list. Anything else has no axes.
graph::Dims shape_at(nb::handle object);

/// The number of elements that `array[key]` has, roughly if the key has arrays.
std::int64_t selection_size(const Call& call);

/// Whether it is an array of Dask or xarray. Those hold Frit's, and so lead an operation with one.
bool wraps_arrays(nb::handle object);

}  // namespace frit::python
