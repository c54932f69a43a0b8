#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "array/core/ndarray.hpp"
#include "ndarray/numpy_api.hpp"

namespace frit::python {

using array::NDArray;

class Storage;
struct Prices;
struct Unresolved;

/// Where work on an array runs. A result has the last of these that an operand has.
enum class Residence : std::uint8_t {
    automatic,  ///< by its size
    device,     ///< on the device at any size, with lazy scalars
    cupy,       ///< the same, and the array never passes for NumPy's
};

/// The state of one of Frit's Python arrays or lazy scalars: a view of a storage.
struct Array {
    PyObject* object;
    std::shared_ptr<Storage> storage;
    /// While it is a deferred selection, which has no storage yet. See `unresolved.hpp`.
    std::shared_ptr<const Unresolved> unresolved;
    /// While the storage is on the host. An exposed object is that NumPy array itself.
    nb::object host;
    /// Always while the storage is on the device; else only if it has been there.
    std::optional<NDArray> device;
    nb::object base;  ///< NumPy's attribute, for a view of another of Frit's arrays
    Array* next_view = nullptr;
    Array* previous_view = nullptr;
    bool is_scalar = false;
    bool is_exposed = false;
    bool is_detached = false;   ///< by `detach` on the host, where there is no cell to alias
    bool may_be_held = false;   ///< its `host` has been handed out since `is_shared` last looked
    bool is_parameter = false;  ///< it was made by `nn.Parameter`

    /// Null while the storage is on the device. Its elements may be out of date.
    PyArrayObject* numpy() const { return as_numpy(is_exposed ? object : host.ptr()); }
    std::int64_t size() const { return numpy() ? element_count(numpy()) : device->size(); }
    graph::Dims shape() const { return numpy() ? shape_of(numpy()) : device->shape(); }
    int item_size() const {
        return numpy() ? static_cast<int>(PyArray_ITEMSIZE(numpy()))
                       : graph::size_of(device->dtype());
    }
    int rank() const { return numpy() ? PyArray_NDIM(numpy()) : device->rank(); }
};

/// The elements that some arrays are views of. They lie on the device, in a cell, or on the host,
/// in memory that a NumPy array owns, and all views move together.
///
/// Elements on the host can have a *mirror* on the device. The two are merged by comparing each
/// with the bytes that they last had in common, so no write on either side is lost, whichever
/// thread or library makes it. Hold the GIL; a call that copies elements may release it.
class Storage : public std::enable_shared_from_this<Storage> {
public:
    /// A smaller one gets a mirror where this would move, and comes to the host at the first read.
    static constexpr std::int64_t least_large_size = 1 << 16;

    /// That of a cell, which may exist already.
    static std::shared_ptr<Storage> of(const NDArray& array, Residence residence);
    /// A new one for the memory that `host` spans. Null if the device cannot have such an array.
    static std::shared_ptr<Storage> holding(nb::handle host);
    static std::vector<std::shared_ptr<Storage>> all();

    Storage();
    ~Storage();
    Storage(const Storage&) = delete;
    Storage& operator=(const Storage&) = delete;

    /// The view must have its `host` or its `device`.
    void add(Array& view);
    void remove(Array& view);
    /// The first view, which is the `base` of the later ones; null once it has gone.
    Array* root() const { return root_; }
    void set_root(Array& view) { root_ = &view; }
    /// Whether a NumPy array is a view of this storage that the device could have too.
    bool contains(nb::handle host) const;

    bool is_on_host() const { return owner_.is_valid(); }
    /// Whether the host has the present elements.
    bool is_current_on_host() const { return is_on_host() && (!mirrored_ || !mirror_is_ahead()); }
    bool mirror_is_current() const { return mirrored_ && mirrored_at_ == host_writes_; }
    /// Whether it is on the device, and has yet to be computed.
    bool is_pending() const;
    /// For memory of `zeros` or `empty`. Until it is written to, the device needs no copy of it.
    void mark_blank() { is_blank_ = true; }
    bool is_blank() const { return is_blank_ && host_writes_ == 0; }
    nb::handle owner() const { return owner_; }
    bool has_one_view() const { return view_count_ == 1; }
    /// Whether `view` alone has it, and it has been nowhere but in the memory that it was made
    /// with.
    bool is_like_new(const Array& view) const;
    /// For one that is like new, and starts another life.
    void forget_uses();
    /// Whether anything but Frit's own views can reach the memory, which then stays on the host.
    bool is_shared();
    /// The same, but for the references to exposed views.
    bool has_other_users() const;
    std::vector<Array*> exposed_views() const;
    int views_based_on(const Array& base) const;
    /// Call it whenever the view's NumPy array goes to other code.
    void hand_out(Array& view);
    std::int64_t size() const { return bytes_ / graph::size_of(dtype_); }
    bool is_large() const { return size() >= least_large_size; }
    /// Whether one buffer of that device can hold it.
    bool fits(array::Engine& engine) const;
    /// Whether its device can compute in its dtype.
    bool is_supported() const;
    std::int64_t bytes() const { return bytes_; }
    std::int64_t offset_of(PyArrayObject* host) const {
        return static_cast<std::byte*>(PyArray_DATA(host)) - start_;
    }
    /// Null if it has never been on a device.
    const NDArray* cell() const { return cell_ ? &*cell_ : nullptr; }

    /// Brings the elements to the host, and gives the view as a NumPy array.
    nb::object on_host(Array& view);
    void move_to_host();
    /// After a view from `on_host` has gone to code that may write to it.
    void note_host_write() { ++host_writes_; }
    /// For a raw address, whose users cannot be counted.
    void pin() { is_pinned_ = true; }

    /// Moves or mirrors the elements. Call `begin_use` first.
    const NDArray& on_device(Array& view);
    void update_device();
    void begin_use() { ++users_; }
    void end_use() { --users_; }
    /// After work on the device: if that wrote to a mirror, the host gets the change or gives way.
    void settle();

    /// Marks the pending value as temporary if the call that has `view` seems to hold the only
    /// reference to the storage. A compiled caller can still keep it, so the mark is taken off
    /// again.
    void mark_if_temporary(const Array& view, bool is_marked) const;

    /// Counts a loss from lying where it does, and tells whether moving would by now have been
    /// cheaper.
    bool has_lost_enough(double loss, const Prices& prices);
    void forget_losses() { lost_ = 0; }

    Residence residence = Residence::automatic;
    /// Parameters, gradients and their like: a library gets a read-only copy, and they stay.
    bool lends_copies = false;
    int shared_uploads = 0;
    int exposed_count = 0;
    std::int64_t uses_since_exposure = 0;
    std::int64_t element_reads = 0;  ///< on the host, since the last work that was not small

private:
    std::optional<graph::Layout> layout_in_storage(PyArrayObject* host) const;
    void link(Array& view);
    void unlink(const Array& view);
    void set_owner(nb::object owner);
    bool owner_has_moved() const;
    void give_host_view(Array& view) const;
    bool give_device_view(Array& view) const;
    bool can_leave_host();
    void leave_host();
    nb::object allocate_host() const;
    void take_memory(nb::object memory);
    bool try_take_from_device();
    bool try_give_to_device();
    array::Engine& engine() const;
    NDArray present_value() const;
    NDArray upload(const std::byte* source) const;
    void install(const NDArray& value);
    bool mirror_is_ahead() const;
    void pull_from_mirror();
    void push_to_mirror();
    bool try_upload_for_good();
    bool try_leave_host();

    std::optional<NDArray> cell_;
    nb::object owner_;
    std::byte* start_ = nullptr;
    std::int64_t bytes_ = 0;
    DType dtype_ = DType::uint8;
    std::pair<void*, npy_intp> owners_memory_;  ///< its `resize` would take it away

    std::optional<NDArray> mirrored_;  ///< the value that has the bytes of `snapshot_`
    std::vector<std::byte> snapshot_;
    std::int64_t host_writes_ = 0;
    std::int64_t mirrored_at_ = -1;  ///< `host_writes_` then; -1 if others can write unseen
    std::int64_t merges_ = 0;

    Array* views_ = nullptr;  ///< those that `may_be_held` come first
    Py_ssize_t view_count_ = 0;
    Array* root_ = nullptr;
    int users_ = 0;  ///< calls that are at work on the cell
    double lost_ = 0;
    bool is_blank_ = false;
    bool is_pinned_ = false;
    Storage* next_ = nullptr;
    Storage* previous_ = nullptr;
};

}  // namespace frit::python
