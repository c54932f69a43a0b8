#pragma once

#include <cstdint>

// Makes PoCL behave like other drivers. Every handle starts with its driver's table of entry
// points, and the shim replaces the entries of PoCL's, so Frit needs to know nothing of it.
extern "C" {

/// Call it before Frit lists the devices. False if there is no PoCL.
[[gnu::visibility("default")]] bool shim_install();

/// For the fields of `Traits` and `Faults` in shim.cpp.
[[gnu::visibility("default")]] void shim_set(const char* name, std::int64_t value);
[[gnu::visibility("default")]] std::int64_t shim_get(const char* name);

/// From now on only calls whose name contains `part` are counted, and so can fail.
[[gnu::visibility("default")]] void shim_watch(const char* part);
}
