#include "ndarray/storage.hpp"

#include "placement/placement.hpp"
#include "support/lock.hpp"

namespace frit::python {
namespace {

using graph::Layout;

Storage* newest_storage = nullptr;

// NumPy gives every view this one as its base.
nb::handle memory_owner(nb::handle host) {
    while (PyArray_BASE(as_numpy(host)) && is_numpy_array(PyArray_BASE(as_numpy(host))))
        host = PyArray_BASE(as_numpy(host));
    return host;
}

std::pair<void*, npy_intp> memory_of(nb::handle host) {
    return {PyArray_DATA(as_numpy(host)),
            element_count(as_numpy(host)) * PyArray_ITEMSIZE(as_numpy(host))};
}

// In elements, from the array's first. Nothing if they do not lie at multiples of their size.
std::optional<Layout> element_layout(PyArrayObject* host) {
    if (!held_dtype(PyArray_DESCR(host))) return std::nullopt;
    const npy_intp size = PyArray_ITEMSIZE(host);
    Layout layout{shape_of(host)};
    for (int axis = 0; axis < layout.rank(); ++axis) {
        const npy_intp stride = PyArray_STRIDE(host, axis);
        if (stride % size != 0 && layout.shape[axis] > 1) return std::nullopt;
        layout.strides.push_back(stride / size);
    }
    return layout;
}

}  // namespace

std::shared_ptr<Storage> Storage::of(const NDArray& array, Residence residence) {
    if (array.holder()) return static_cast<Storage*>(array.holder())->shared_from_this();
    auto storage = std::make_shared<Storage>();
    storage->cell_ = array.of_cell();
    storage->bytes_ = array.storage_bytes();
    storage->dtype_ = array.dtype();
    storage->residence = residence;
    if (residence != Residence::automatic) always_fuse();
    storage->lends_copies = residence == Residence::cupy;
    array.set_holder(storage.get());
    return storage;
}

std::shared_ptr<Storage> Storage::holding(nb::handle host) {
    PyArrayObject* array = as_numpy(host);
    const std::optional<DType> dtype = device_dtype(PyArray_DESCR(array));
    const bool is_dense = PyArray_IS_C_CONTIGUOUS(array);
    const std::optional<Layout> layout = is_dense ? std::nullopt : element_layout(array);
    if (!dtype || !(is_dense || layout)) return nullptr;
    auto storage = std::make_shared<Storage>();
    storage->set_owner(nb::borrow(memory_owner(host)));
    storage->dtype_ = *dtype;
    storage->start_ = static_cast<std::byte*>(PyArray_DATA(array));
    storage->bytes_ = element_count(array) * PyArray_ITEMSIZE(array);
    if (layout) {
        storage->start_ += layout->lowest() * PyArray_ITEMSIZE(array);
        storage->bytes_ = (layout->highest() - layout->lowest() + 1) * PyArray_ITEMSIZE(array);
        // So it contains its sisters too, if it is one of the columns that `nonzero` gives.
        const auto [start, bytes] = storage->owners_memory_;
        PyArrayObject* whole = as_numpy(storage->owner_);
        if (PyArray_CHKFLAGS(whole, NPY_ARRAY_OWNDATA) &&
            PyArray_DESCR(whole) == PyArray_DESCR(array) &&
            bytes - storage->bytes_ < graph::max_rank * PyArray_ITEMSIZE(array) &&
            storage->offset_of(whole) % PyArray_ITEMSIZE(array) == 0) {
            storage->start_ = static_cast<std::byte*>(start);
            storage->bytes_ = bytes;
        }
    }
    return storage;
}

std::vector<std::shared_ptr<Storage>> Storage::all() {
    std::vector<std::shared_ptr<Storage>> found;
    for (Storage* each = newest_storage; each; each = each->next_)
        found.push_back(each->shared_from_this());
    return found;
}

Storage::Storage() : next_(std::exchange(newest_storage, this)) {
    if (next_) next_->previous_ = this;
}

Storage::~Storage() {
    if (cell_) cell_->set_holder(nullptr);
    (previous_ ? previous_->next_ : newest_storage) = next_;
    if (next_) next_->previous_ = previous_;
}

void Storage::link(Array& view) {
    view.may_be_held = true;
    view.next_view = std::exchange(views_, &view);
    view.previous_view = nullptr;
    if (view.next_view) view.next_view->previous_view = &view;
}

void Storage::unlink(const Array& view) {
    (view.previous_view ? view.previous_view->next_view : views_) = view.next_view;
    if (view.next_view) view.next_view->previous_view = view.previous_view;
}

void Storage::add(Array& view) {
    if (is_on_host() && !view.numpy()) give_host_view(view);
    if (view_count_++ == 0) root_ = &view;
    link(view);
}

void Storage::remove(Array& view) {
    unlink(view);
    --view_count_;
    exposed_count -= view.is_exposed;
    if (root_ == &view) root_ = nullptr;
}

void Storage::hand_out(Array& view) {
    if (view.may_be_held && views_ == &view) return;
    unlink(view);
    link(view);
}

void Storage::set_owner(nb::object owner) {
    owner_ = std::move(owner);
    owners_memory_ = memory_of(owner_);
}

bool Storage::owner_has_moved() const { return memory_of(owner_) != owners_memory_; }

std::optional<Layout> Storage::layout_in_storage(PyArrayObject* host) const {
    std::optional<Layout> layout = element_layout(host);
    if (!layout || layout->size() == 0) return layout;
    const npy_intp size = PyArray_ITEMSIZE(host);
    const std::int64_t offset = offset_of(host);
    layout->offset = offset / size;
    const bool is_inside =
        offset % size == 0 && layout->lowest() >= 0 && (layout->highest() + 1) * size <= bytes_;
    return is_inside ? layout : std::nullopt;
}

bool Storage::contains(nb::handle host) const {
    if (!memory_owner(host).is(owner_)) return false;
    PyArrayObject* array = as_numpy(host);
    if (!PyArray_IS_C_CONTIGUOUS(array) || offset_of(array) != 0 ||
        memory_of(host).second != bytes_) {
        return layout_in_storage(array).has_value();
    }
    return device_dtype(PyArray_DESCR(array)).has_value();
}

// Each view holds one reference to the owner, as that array or as its base.
bool Storage::has_other_users() const {
    return is_pinned_ || !PyArray_CHKFLAGS(as_numpy(owner_), NPY_ARRAY_OWNDATA) ||
           Py_REFCNT(owner_.ptr()) != view_count_ + 1;
}

bool Storage::is_like_new(const Array& view) const {
    return !cell_ && root_ == &view && view_count_ == 1 && view.host.is(owner_) &&
           residence == Residence::automatic && !has_other_users() && !owner_has_moved() &&
           !has_weak_references(owner_) && held_dtype(PyArray_DESCR(view.numpy())) == dtype_;
}

void Storage::forget_uses() {
    host_writes_ = element_reads = shared_uploads = 0;
    lost_ = 0;
    is_blank_ = false;
}

bool Storage::is_shared() {
    if (!is_on_host()) return false;
    if (exposed_count > 0 || has_other_users()) return true;
    for (Array* view = views_; view && view->may_be_held; view = view->next_view) {
        if (view->host.is(owner_) ||
            (Py_REFCNT(view->host.ptr()) == 1 && PyArray_BASE(view->numpy()) == owner_.ptr()))
            continue;
        hand_out(*view);
        return true;
    }
    for (Array* view = views_; view && view->may_be_held; view = view->next_view)
        view->may_be_held = false;
    return false;
}

std::vector<Array*> Storage::exposed_views() const {
    std::vector<Array*> found;
    for (Array* view = views_; view; view = view->next_view) {
        if (view->is_exposed) found.push_back(view);
    }
    return found;
}

int Storage::views_based_on(const Array& base) const {
    int count = 0;
    for (const Array* view = views_; view; view = view->next_view)
        count += view->base.ptr() == base.object;
    return count;
}

void Storage::mark_if_temporary(const Array& view, bool is_marked) const {
    if (is_on_host()) return;
    for (const Array* each = views_; each && is_marked; each = each->next_view) {
        if (Py_REFCNT(each->object) > 1 || (each != &view && each->object != view.base.ptr()))
            return;
    }
    const EngineLock lock;
    graph::Value& value = *cell_->value();
    value.is_temporary = is_marked && value.pending() && value.handle_count() == 1;
}

}  // namespace frit::python
