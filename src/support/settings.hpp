#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace frit {

/// An environment variable without its surrounding blanks; nothing if it is unset or empty.
std::optional<std::string> setting(const char* name);

/// Converts a size such as "4096", "512M" or "1.5 GiB" to bytes; the units are powers of 1024. An
/// error mentions the setting's `name`.
std::uint64_t parse_bytes(std::string_view name, std::string_view value);

}  // namespace frit
