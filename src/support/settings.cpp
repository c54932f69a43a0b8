#include "support/settings.hpp"

#include <charconv>
#include <cmath>

#include "frit/error.hpp"
#include "os/process.hpp"
#include "support/text.hpp"

namespace frit {
namespace {

std::optional<int> power_of_unit(const std::string& unit) {
    if (unit.empty() || unit == "b") return 0;
    const auto rank = std::string_view("kmgt").find(unit.front());
    const std::string rest = unit.substr(1);
    if (rank == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "ib")) return {};
    return 10 * (static_cast<int>(rank) + 1);
}

}  // namespace

std::optional<std::string> setting(const char* name) {
    const std::string value = os::variable(name).value_or("");
    if (trim(value).empty()) return std::nullopt;
    return std::string(trim(value));
}

std::uint64_t parse_bytes(std::string_view name, std::string_view value) {
    const char* start = value.data();
    const char* end = start + value.size();
    double amount = 0;
    const auto parsed = std::from_chars(start, end, amount, std::chars_format::fixed);
    if (const auto power = power_of_unit(lowercase(trim({parsed.ptr, end})))) {
        const double bytes = std::ldexp(amount, *power);
        if (bytes >= 1 && bytes < 0x1p63) return static_cast<std::uint64_t>(bytes);
    }
    throw ValueError(text("{}={} is not a size; write it like 512M or 4G", name, value));
}

}  // namespace frit
