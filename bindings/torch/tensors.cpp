#include "torch/tensors.hpp"

#include <deque>

#include "array/host.hpp"
#include "aten/forms.hpp"
#include "engine/registry.hpp"
#include "errors.hpp"
#include "support/lock.hpp"

namespace frit::python::torch {
namespace {

using graph::Dims;
using graph::Layout;

// No process has memory at an address with the upper bit, so code that uses one stops at once.
constexpr std::uintptr_t made_up = std::uintptr_t{1} << 62;
constexpr int bits_of_offset = 40;
constexpr std::size_t most_storages = std::size_t{1} << 22;

const dlpack::Exchange* exchange_functions = nullptr;

struct Slot {
    dlpack::Managed managed;
    std::size_t number;
    std::optional<NDArray> array;
};

/// Hold the engine lock. PyTorch frees storages on any thread, and also after `main`.
struct Storages {
    static Storages& all() {
        static auto* const only = new Storages;
        return *only;
    }

    Slot& take() {
        if (unused.empty()) {
            if (slots.size() == most_storages) throw MemoryError("there are too many tensors");
            return slots.emplace_back(Slot{.number = slots.size()});
        }
        Slot& slot = *unused.back();
        unused.pop_back();
        return slot;
    }

    std::deque<Slot> slots;
    std::vector<Slot*> unused;
};

void free_storage(dlpack::Managed* managed) {
    const EngineLock lock;
    auto* slot = static_cast<Slot*>(managed->context);
    slot->array.reset();
    Storages::all().unused.push_back(slot);
}

dlpack::Code code_of(DType dtype) {
    using enum dlpack::Code;
    if (dtype == DType::bfloat16) return bfloat;
    constexpr std::array by_category{boolean, unsigned_integer, signed_integer, floating, complex};
    return by_category[static_cast<std::size_t>(graph::category_of(dtype))];
}

DType dtype_in(const dlpack::Tensor& tensor) {
    for (std::size_t row = 0; row < dtypes.size(); ++row) {
        const auto dtype = static_cast<DType>(row);
        if (8 * graph::size_of(dtype) == tensor.bits && code_of(dtype) == tensor.code) return dtype;
    }
    throw Error(text("the device \"frit\" has no such dtype of {} bits", tensor.bits));
}

bool is_dense(const Layout& layout) {
    return permute(layout, array::memory_order(layout)).is_contiguous();
}

}  // namespace

void use_exchange(nb::handle exchange) {
    exchange_functions = static_cast<const dlpack::Exchange*>(
        PyCapsule_GetPointer(exchange.ptr(), "dlpack_exchange_api"));
    if (!exchange_functions) throw nb::python_error();
    while (exchange_functions && exchange_functions->version.major != 1)
        exchange_functions = exchange_functions->earlier;
    if (!exchange_functions) throw Error("this PyTorch lacks version 1 of DLPack; update Frit");
}

Described::Described(nb::handle tensor) {
    if (exchange_functions->tensor_from_object(tensor.ptr(), &raw_) != 0) throw nb::python_error();
    dtype_ = dtype_in(raw_);
}

Layout Described::layout() const {
    const auto rank = static_cast<std::size_t>(raw_.rank);
    return {Dims(std::span<const std::int64_t>(raw_.shape, rank)),
            Dims(std::span<const std::int64_t>(raw_.strides, rank))};
}

NDArray Described::array() const {
    engine::current_engine().require(dtype_);
    Layout view = layout();
    if (view.size() == 0) return array::full(engine::current_engine(), view.shape, 0, dtype_);
    const auto place = reinterpret_cast<std::uintptr_t>(address()) ^ made_up;
    const std::size_t number = place >> bits_of_offset;
    const auto offset = static_cast<std::int64_t>(place - (number << bits_of_offset));
    const int size = graph::size_of(dtype_);
    view.offset = offset / size;
    const EngineLock lock;
    const std::deque<Slot>& slots = Storages::all().slots;
    if (number >= slots.size() || !slots[number].array || offset % size != 0 ||
        (view.highest() + 1) * size > slots[number].array->storage_bytes()) {
        throw Error("this tensor reaches beyond its storage, or Frit did not make that");
    }
    return slots[number].array->with_layout(dtype_, std::move(view));
}

nb::object new_tensor(const NDArray& array) {
    if (array.storage_bytes() >> bits_of_offset != 0)
        throw MemoryError("a tensor must have less than 1 TiB");
    Layout layout = array.layout();
    if (layout.size() == 0) layout = Layout::dense(layout.shape);
    dlpack::Managed* managed = nullptr;
    {
        const EngineLock lock;
        Slot& slot = Storages::all().take();
        slot.array = array;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): nothing is there
        void* address = reinterpret_cast<void*>(made_up | slot.number << bits_of_offset);
        slot.managed = {
            {1, 0},
            &slot,
            free_storage,
            0,
            {address, dlpack::Device::extension, 0, layout.rank(), code_of(array.dtype()),
             static_cast<std::uint8_t>(8 * graph::size_of(array.dtype())), 1, layout.shape.begin(),
             layout.strides.begin(), 0}};
        managed = &slot.managed;
    }
    void* made = nullptr;
    if (exchange_functions->object_from_managed(managed, &made) != 0) throw nb::python_error();
    return nb::steal(static_cast<PyObject*>(made));
}

NDArray with_flags_of(nb::handle tensor, NDArray values) {
    if (graph::is_complex(values.dtype()) && tensor.attr("is_conj")().is(Py_True))
        values = array::apply("conjugate", {values});
    return tensor.attr("is_neg")().is(Py_True) ? -values : values;
}

NDArray uploaded(nb::handle tensor) {
    const Described source(tensor);
    if (!source.is_on_cpu()) throw Error("only a tensor of the CPU can be copied to \"frit\"");
    const Layout layout = source.layout();
    array::Engine& engine = engine::current_engine();
    if (layout.size() == 0) return array::full(engine, layout.shape, 0, source.dtype());
    if (!is_dense(layout)) return uploaded(tensor.attr("clone")());
    return with_flags_of(tensor, array::from_host(engine, source.address(), source.dtype(),
                                                  layout.shape, array::memory_order(layout)));
}

void copy_tensor(nb::handle target, nb::handle source) {
    const Described to(target);
    const Described from(source);
    const Layout layout = to.layout();
    if (!array::broadcasts_to(from.layout().shape, layout.shape)) {
        throw Error(text("copy_: the shape {} does not broadcast to {}",
                         to_text(from.layout().shape), to_text(layout.shape)));
    }
    if (layout.size() == 0) return;
    if (!(to.is_on_device() || to.is_on_cpu()) || !(from.is_on_device() || from.is_on_cpu())) {
        target.attr("copy_")(source.attr("cpu")());  // such as CUDA's
        return;
    }
    const array::Engine& engine = engine::current_engine();
    const bool lacks_dtype = !engine.supports(from.dtype()) || !engine.supports(to.dtype());
    // A device without float64 only holds its bits, and the CPU converts them.
    if (lacks_dtype && from.dtype() == to.dtype()) {
        const nb::object bits = nb::module_::import_("torch").attr("int64");
        return copy_tensor(target.attr("view")(bits),
                           source.attr("resolve_neg")().attr("view")(bits));
    }
    if (lacks_dtype && from.is_on_cpu())
        return copy_tensor(target, source.attr("to")(target.attr("dtype")));
    if (lacks_dtype || (!to.is_on_device() && !is_dense(layout))) {
        target.attr("copy_")(source.attr("cpu")());
        return;
    }
    const NDArray given =
        from.is_on_device() ? with_flags_of(source, from.array()) : uploaded(source);
    const NDArray values = array::broadcast_to(
        with_flags_of(target, array::as_dtype(given, to.dtype())), layout.shape);
    if (to.is_on_device()) return aten::write(to.array(), values);
    array::to_host(array::transpose(values, array::memory_order(layout)), to.address());
}

}  // namespace frit::python::torch
