#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "frit/cl/error.hpp"

namespace frit::cl {

/// Keeps something alive, such as the host memory of a copy.
using Owner = std::shared_ptr<const void>;

/// Nothing in this namespace, and nothing that takes or gives its types, is for users.
namespace detail {

/// One counted reference to an OpenCL object. A forked child leaves the counts alone: the objects
/// belong to its parent.
template <class Raw>
class Handle {
public:
    Handle() = default;
    /// Takes over the reference that the caller holds, or with `retain` adds one.
    explicit Handle(Raw raw, bool retain = false) : raw_(raw) {
        if (raw_ && retain) count(true);
    }
    Handle(const Handle& other) : Handle(other.raw_, true) {}
    Handle(Handle&& other) noexcept : raw_(std::exchange(other.raw_, nullptr)) {}
    ~Handle() {
        if (raw_) count(false);
    }

    Handle& operator=(Handle other) noexcept {
        std::swap(raw_, other.raw_);
        return *this;
    }

    Raw get() const { return raw_; }
    explicit operator bool() const { return raw_ != nullptr; }

private:
    void count(bool up) const noexcept;

    Raw raw_ = nullptr;
};

/// What the copies of an object share.
struct Slot {
    std::shared_ptr<void> core;  ///< null once released
    void* raw = nullptr;
    std::size_t hash = 0;

    void exchange(std::shared_ptr<void> next_core, void* next_raw);
};

struct Kind {
    const char* name;
    cl_int invalid;
};

template <class Core>
std::size_t hash_of(const Core& core) {
    return reinterpret_cast<std::uintptr_t>(raw_of(core));
}

[[noreturn]] void throw_released(const Kind& kind);

/// An object that is freed with its last copy, or by `release`. What depends on it, such as the
/// kernels of a program or a command in flight, holds its core and so outlives it.
template <class Raw, class Core, const Kind& kind>
class Object {
public:
    Object() = default;
    explicit Object(std::shared_ptr<Core> core) : slot_(std::make_shared<Slot>()) {
        slot_->raw = raw_of(*core);
        slot_->hash = hash_of(*core);
        slot_->core = std::move(core);
    }

    /// The driver's handle, which Frit still owns. Like any other use, this throws after `release`.
    Raw get() const { return static_cast<Raw>(live().raw); }

    /// Releases the object for all its copies. This is safe while work is pending, and a second
    /// call does nothing.
    void release() const {
        if (slot_) slot_->exchange(nullptr, slot_->raw);
    }
    bool released() const { return !slot_ || !slot_->core; }

    /// False for an object that was default-constructed or moved from.
    explicit operator bool() const { return slot_ != nullptr; }

    bool operator==(const Object& other) const {
        if (released() || other.released()) return slot_ == other.slot_;
        return slot_->raw == other.slot_->raw;
    }
    /// The hash stays the same after `release`.
    std::size_t hash() const { return slot_ ? slot_->hash : 0; }

    /// Whether one `release` counts for both.
    bool is_copy_of(const Object& other) const { return slot_ == other.slot_; }

    Core& core() const { return *static_cast<Core*>(live().core.get()); }
    std::shared_ptr<Core> share_core() const { return std::static_pointer_cast<Core>(live().core); }

protected:
    void replace(const std::shared_ptr<Core>& core) const { slot_->exchange(core, raw_of(*core)); }

private:
    const Slot& live() const {
        if (released()) throw_released(kind);
        return *slot_;
    }

    std::shared_ptr<Slot> slot_;
};

}  // namespace detail
}  // namespace frit::cl
