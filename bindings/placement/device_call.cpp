#include "placement/device_call.hpp"

#include "array/algebra.hpp"
#include "array/core/shapes.hpp"
#include "array/host.hpp"
#include "convert.hpp"
#include "engine/registry.hpp"
#include "interop/lending.hpp"
#include "placement/costs.hpp"
#include "placement/placement.hpp"
#include "support/text.hpp"

namespace frit::python {
namespace {

constexpr int shared_uploads_before_warning = 32;

struct Calls {
    DeviceCall* innermost = nullptr;
    std::vector<std::shared_ptr<Storage>> used;
};

thread_local Calls calls;

void count_shared_upload(Storage& storage, std::int64_t bytes) {
    if (bytes < storage.bytes() / 2 || ++storage.shared_uploads != shared_uploads_before_warning)
        return;
    const std::string advice = text(
        "an array of {} is copied to the device for each operation, since a library or a buffer "
        "shares its memory; go on with np.array() of it, which shares nothing",
        bytes_text(storage.bytes()));
    if (PyErr_WarnEx(PyExc_UserWarning, advice.c_str(), 1) < 0) throw nb::python_error();
}

}  // namespace

DeviceCall::DeviceCall(Residence residence)
    : outer_(std::exchange(calls.innermost, this)),
      residence_(residence),
      first_used_(calls.used.size()) {
    array::makes_cupys_arrays = residence == Residence::cupy;
}

DeviceCall::~DeviceCall() {
    Calls& own = calls;
    own.innermost = outer_;
    array::makes_cupys_arrays = outer_ && outer_->residence_ == Residence::cupy;
    while (own.used.size() > first_used_) {
        const std::shared_ptr<Storage> last = std::move(own.used.back());
        own.used.pop_back();
        last->end_use();
    }
}

Residence DeviceCall::residence() {
    return calls.innermost ? calls.innermost->residence_ : Residence::automatic;
}

void DeviceCall::use(const std::shared_ptr<Storage>& storage) {
    Calls& own = calls;
    if (!own.innermost) return;
    own.innermost->residence_ = std::max(own.innermost->residence_, storage->residence);
    own.used.push_back(storage);
    storage->begin_use();
}

void DeviceCall::finish() const {
    const auto& used = calls.used;
    for (std::size_t i = first_used_; i < used.size(); ++i) used[i]->settle();
}

const NDArray& on_device(Array& array) {
    DeviceCall::use(array.storage);
    return array.storage->on_device(array);
}

NDArray elements_on_device(Array& array) {
    Storage& storage = *array.storage;
    if (!storage.is_on_host() || !storage.is_large() || stays_on_device(array))
        return on_device(array);
    const std::int64_t bytes = PyArray_NBYTES(array.numpy());
    if (storage.is_shared()) {
        count_shared_upload(storage, bytes);
    } else if (array::Engine& engine = engine::current_engine(); storage.fits(engine)) {
        const Prices& prices = prices_of(engine);
        if (prices.is_host || storage.is_blank() ||
            storage.has_lost_enough(prices.wait + prices.copy_of(2 * bytes), prices))
            return on_device(array);
    }
    return upload(storage.on_host(array));
}

NDArray upload(nb::handle host) {
    PyArrayObject* array = as_numpy(host);
    const DType dtype = to_dtype(reinterpret_cast<PyObject*>(PyArray_DESCR(array))).value();
    const Dims shape = shape_of(array);
    const Dims strides(std::span(PyArray_STRIDES(array), static_cast<std::size_t>(shape.size())));
    const Dims order = array::memory_order({shape, strides});
    const nb::object dense =
        PyArray_IS_C_CONTIGUOUS(array) && std::ranges::is_sorted(order)
            ? nb::borrow(host)
            : numpy().attr("ascontiguousarray")(host.attr("transpose")(to_tuple(order)));
    return array::from_host(engine::current_engine(), PyArray_DATA(as_numpy(dense)), dtype, shape,
                            order);
}

cl::detail::Loanable loanable(Array& array) {
    const DeviceCall call;
    return array::loanable(on_device(array), [storage = array.storage] {
        DeviceCall::use(storage);
        storage->update_device();
    });
}

void keep_on_device(Array& array) {
    Storage& storage = *array.storage;
    storage.residence = std::max(storage.residence, Residence::device);
    storage.lends_copies = true;
    always_fuse();
    on_device(array);
}

const NDArray* with_origin(const Array& array) {
    if (array.is_detached && !array.device) return nullptr;
    const NDArray* known = array.device ? &*array.device : array.storage->cell();
    return known && known->origin() ? known : nullptr;
}

}  // namespace frit::python
