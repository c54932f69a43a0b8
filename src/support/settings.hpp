#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace frit {

/// An environment variable without its surrounding blanks; nothing if it is unset or empty.
std::optional<std::string> setting(const char* name);

/// "4096", "512M", "1.5 GiB" in bytes; the units are powers of 1024. `name` is for the error.
std::uint64_t parse_bytes(std::string_view name, std::string_view value);

}  // namespace frit
