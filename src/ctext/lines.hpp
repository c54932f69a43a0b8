#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// What a compiler does to C text before it reads tokens: it decodes the bytes and joins lines.
namespace frit::ctext {

/// The limit on a user's program, with its headers.
inline constexpr std::size_t most_source_bytes = std::size_t{16} << 20;

/// Converts `source` to UTF-8 with plain line ends and no byte-order mark. Bytes that are not valid
/// UTF-8 are read as Latin-1.
std::string clean_source(std::string_view source);

/// The lines of `source`, without their line ends.
std::vector<std::string_view> lines_of(std::string_view source);

/// Joins each line that ends in a backslash to the next one.
std::string join_continued_lines(std::string_view source);

}  // namespace frit::ctext
