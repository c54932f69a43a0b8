// How the elements of a storage cross between the host and the device.

#include <algorithm>

#include "array/core/shapes.hpp"
#include "array/creation.hpp"
#include "array/host.hpp"
#include "cl/driver/api.hpp"
#include "engine/registry.hpp"
#include "errors.hpp"
#include "ndarray/handover.hpp"
#include "placement/costs.hpp"
#include "placement/placement.hpp"
#include "support/lock.hpp"

namespace frit::python {
namespace {

using graph::Dims;
using graph::Layout;

Dims in_bytes(Dims strides, DType dtype) {
    for (std::int64_t& stride : strides) stride *= graph::size_of(dtype);
    return strides;
}

// A value of a wider dtype can end beyond its cell.
void download(const NDArray& value, std::byte* target, std::int64_t bytes) {
    if (bytes == 0) return;
    if (value.storage_bytes() == bytes) return array::to_host(value, target);
    std::vector<std::byte> whole(std::max(value.storage_bytes(), bytes));
    array::to_host(value, whole.data());
    std::copy_n(whole.begin(), bytes, target);
}

bool same_value(const NDArray& one, const NDArray& other) {
    const EngineLock lock;
    return one.value().get() == other.value().get();
}

}  // namespace

array::Engine& Storage::engine() const {
    return cell_ ? cell_->engine() : engine::current_engine();
}

bool Storage::is_pending() const {
    const EngineLock lock;
    return !is_on_host() && cell_->value()->pending();
}

bool Storage::fits(array::Engine& engine) const {
    return std::cmp_less_equal(bytes_, engine.runtime().pool().largest_buffer());
}

bool Storage::is_supported() const { return engine().supports(dtype_); }

bool Storage::has_lost_enough(double loss, const Prices& prices) {
    const EngineLock lock;
    double copy = prices.copy_of(bytes_);
    // A pending value must be computed first, which is quicker than computing and copying it.
    if (!is_on_host() && array::can_hand_over(*cell_))
        copy = cell_->value()->kind() == graph::Kind::map ? copy / 2 : 0;
    lost_ += loss;
    return lost_ > prices.wait + copy;
}

void Storage::give_host_view(Array& view) const {
    const NDArray& device = *view.device;
    const std::int64_t offset = device.size() > 0 ? device.layout().offset : 0;
    view.host = new_numpy_array(
        device.dtype(), device.shape(), in_bytes(device.layout().strides, device.dtype()),
        start_ + offset * graph::size_of(device.dtype()), owner_, device.is_writeable());
}

// NumPy can have changed the shape, the dtype or the flags since the view was last on the device.
bool Storage::give_device_view(Array& view) const {
    std::optional<Layout> layout = layout_in_storage(view.numpy());
    if (!layout) return false;
    const DType dtype = *held_dtype(PyArray_DESCR(view.numpy()));
    if (!view.device || view.device->layout() != *layout || view.device->dtype() != dtype) {
        if (!view.device && view.is_detached) view.device = cell_->detached();
        NDArray fresh =
            (view.device ? *view.device : *cell_).with_layout(dtype, std::move(*layout));
        view.device = view.is_scalar ? std::move(fresh).as_result() : std::move(fresh);
    }
    if (view.is_scalar) return true;
    const bool overlaps = view.device->layout().may_overlap_itself();
    view.device->set_writeable(PyArray_ISWRITEABLE(view.numpy()) && !overlaps);
    return true;
}

// Where it can, the first view owns the memory, as it would in NumPy.
nb::object Storage::allocate_host() const {
    if (root_ && root_->device->is_writeable()) {
        const NDArray& first = *root_->device;
        const Layout dense =
            array::dense_in_order(first.shape(), array::memory_order(first.layout()));
        if (first.layout() == dense && first.size() * graph::size_of(first.dtype()) == bytes_)
            return new_numpy_array(first.dtype(), dense.shape,
                                   in_bytes(dense.strides, first.dtype()));
    }
    return new_numpy_array(DType::uint8, {bytes_}, {1});
}

NDArray Storage::present_value() const {
    const EngineLock lock;
    return {cell_->engine(), cell_->value(), Layout::dense({cell_->value()->size()})};
}

void Storage::take_memory(nb::object memory) {
    ++merges_;
    start_ = static_cast<std::byte*>(PyArray_DATA(as_numpy(memory)));
    set_owner(std::move(memory));
    lost_ = 0;
    for (Array* view = views_; view; view = view->next_view) give_host_view(*view);
    if (root_ && PyArray_SAMESHAPE(root_->numpy(), as_numpy(owner_)) &&
        layout_in_storage(as_numpy(owner_)) == root_->device->layout() &&
        PyArray_DESCR(root_->numpy()) == PyArray_DESCR(as_numpy(owner_)) &&
        root_->device->is_writeable()) {
        root_->host = owner_;
    }
}

bool Storage::try_take_from_device() {
    const auto is_free = [this, merges = merges_] { return users_ == 0 && merges == merges_; };
    if (!is_large() || lends_copies || !is_free()) return false;
    std::optional<array::MappedBlock> memory = [&] {
        const EngineLock lock;
        return array::hand_over(*cell_, is_free);
    }();
    if (!memory) return false;
    const PausedCollector until_whole;
    take_memory(array_owning(std::move(*memory), [this] { return allocate_host(); }));
    return true;
}

void Storage::move_to_host() {
    if (is_on_host()) return;
    cl::throw_if_forked();
    if (try_take_from_device() || is_on_host()) return;
    const NDArray value = present_value();
    nb::object memory = allocate_host();
    const std::int64_t merges = merges_;
    download(value, static_cast<std::byte*>(PyArray_DATA(as_numpy(memory))), bytes_);
    if (merges != merges_) return move_to_host();  // another thread was quicker
    take_memory(std::move(memory));
    if (users_ > 0 || lends_copies || !same_value(value, *cell_)) {
        snapshot_.assign(start_, start_ + bytes_);
        mirrored_ = value;
        mirrored_at_ = -1;
        return;
    }
    const EngineLock lock;
    cell_->move_cell_to(cell_->engine().graph().add(
        {.kind = graph::Kind::lost, .dtype = value.dtype(), .shape = value.shape()}));
}

nb::object Storage::on_host(Array& view) {
    move_to_host();
    hand_out(view);
    nb::object host =
        view.is_exposed ? checked(PyArray_View(view.numpy(), nullptr, &PyArray_Type)) : view.host;
    pull_from_mirror();
    return host;
}

bool Storage::mirror_is_ahead() const { return mirrored_ && !same_value(*mirrored_, *cell_); }

// Only what the device changed is written, since other processes may be at work on the rest.
void Storage::pull_from_mirror() {
    while (mirror_is_ahead()) {
        const nb::object stays = owner_;
        const NDArray value = present_value();
        std::vector<std::byte> bytes(bytes_);
        const std::int64_t merges = merges_;
        download(value, bytes.data(), bytes_);
        if (merges != merges_) continue;
        for (std::size_t i = 0; i < bytes.size(); ++i) {
            if (bytes[i] != snapshot_[i]) start_[i] = bytes[i];
        }
        snapshot_ = std::move(bytes);
        mirrored_ = value;
        ++merges_;
    }
}

NDArray Storage::upload(const std::byte* source) const {
    const DType dtype = bytes_ % graph::size_of(dtype_) == 0 ? dtype_ : DType::uint8;
    return array::from_host(engine(), source, dtype, {bytes_ / graph::size_of(dtype)}, {0});
}

void Storage::install(const NDArray& value) {
    const EngineLock lock;
    ++merges_;
    if (cell_) return cell_->move_cell_to(value.value());
    cell_.emplace(value.engine(), value.value(), value.layout());
    cell_->set_holder(this);
}

void Storage::push_to_mirror() {
    while (is_on_host() && !mirror_is_current()) {
        pull_from_mirror();
        const std::int64_t seen = is_shared() ? -1 : host_writes_;
        if (!mirrored_ || !std::equal(snapshot_.begin(), snapshot_.end(), start_)) {
            const nb::object stays = owner_;
            std::vector<std::byte> bytes(start_, start_ + bytes_);
            const std::int64_t merges = merges_;
            const NDArray value = upload(bytes.data());
            if (merges != merges_ || mirror_is_ahead()) continue;
            install(value);
            snapshot_ = std::move(bytes);
            mirrored_ = value;
        }
        mirrored_at_ = seen;
        return;
    }
}

bool Storage::can_leave_host() {
    if (!is_on_host() || is_shared()) return false;
    for (const Array* view = views_; view; view = view->next_view) {
        const std::optional<Layout> layout = layout_in_storage(view->numpy());
        const bool is_writeable = !view->is_scalar && PyArray_ISWRITEABLE(view->numpy());
        if (!layout || (is_writeable && layout->may_overlap_itself()) ||
            !engine().supports(*held_dtype(PyArray_DESCR(view->numpy())))) {
            return false;
        }
    }
    return true;
}

// The cell must have the host's elements, or later ones.
void Storage::leave_host() {
    for (Array* view = views_; view; view = view->next_view) give_device_view(*view);
    for (Array* view = views_; view; view = view->next_view) view->host = {};
    mirrored_.reset();
    snapshot_ = {};
    lost_ = 0;
    is_blank_ = false;
    ++merges_;
    owner_ = {};
}

bool Storage::try_leave_host() {
    if (!can_leave_host()) return false;
    leave_host();
    return true;
}

// With no copy: as a constant if it is blank, or in the same memory.
bool Storage::try_give_to_device() {
    const auto is_free = [this] {
        return !mirrored_ && can_leave_host() && bytes_ % graph::size_of(dtype_) == 0;
    };
    if (!is_free()) return false;
    if (is_blank()) {
        const NDArray zeros = array::full(engine(), {size()}, 0, dtype_);
        if (!is_free() || !is_blank()) return false;
        install(zeros);
    } else {
        if (!is_large() || !engine().runtime().is_host()) return false;
        make_room_for_handover(engine(), bytes_);
        if (!is_free() || !can_hand_over(owner_, start_)) return false;
        install(value_owning(engine(), owner_, start_, dtype_, size()));
    }
    leave_host();
    return true;
}

// This saves the snapshot that a mirror needs.
bool Storage::try_upload_for_good() {
    if (!is_on_host() || mirrored_ || is_shared()) return false;
    const auto before = std::pair(merges_, host_writes_);
    nb::object stays = owner_;
    const NDArray value = upload(start_);
    stays = {};
    if (before != std::pair(merges_, host_writes_)) return false;
    install(value);
    return try_leave_host();
}

void Storage::update_device() {
    if (!is_on_host()) return;
    if (owner_has_moved()) throw Unsupported();
    const bool moves =
        is_large() || is_blank() || residence != Residence::automatic || places_all_on_device();
    if (moves && (try_give_to_device() || try_upload_for_good())) return;
    push_to_mirror();
    if (moves && is_on_host() && mirror_is_current()) try_leave_host();
}

const NDArray& Storage::on_device(Array& view) {
    update_device();
    if (is_on_host() && !give_device_view(view)) throw Unsupported();
    return *view.device;
}

void Storage::settle() {
    if (mirror_is_ahead() && !(mirror_is_current() && try_leave_host())) pull_from_mirror();
}

}  // namespace frit::python
