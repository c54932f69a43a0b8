#pragma once

#include <utility>

#include "cl/api.hpp"

namespace frit::cl {

/// One counted reference to an OpenCL object. `Retain` and `Release` are members of the table of
/// entry points. A forked child leaves the counts alone: the objects belong to its parent.
template <class Raw, auto Retain, auto Release>
class Handle {
public:
    Handle() = default;
    /// Takes over the reference that the caller holds.
    explicit Handle(Raw raw) : raw_(raw) {}
    Handle(const Handle& other) : raw_(other.raw_) { call(Retain); }
    Handle(Handle&& other) noexcept : raw_(std::exchange(other.raw_, nullptr)) {}
    ~Handle() { call(Release); }

    Handle& operator=(Handle other) noexcept {
        std::swap(raw_, other.raw_);
        return *this;
    }

    Raw get() const { return raw_; }
    explicit operator bool() const { return raw_ != nullptr; }

private:
    void call(decltype(Retain) entry) const {
        if (raw_ && !in_forked_child()) (driver_of(raw_).*entry)(raw_);
    }

    Raw raw_ = nullptr;
};

}  // namespace frit::cl
