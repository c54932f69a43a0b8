#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace frit::cl {

bool is_spirv(std::string_view source);

inline constexpr std::string_view unused_parameter = "frit_unused";

/// The source, with a parameter of that name added to each kernel that has none; nothing if no
/// kernel needs it.
std::optional<std::string> with_unused_parameters(std::string_view source);

struct SourceFile {
    std::string path;
    std::string content;
};

/// A superset of the files that a source includes, since `#if` is not followed.
struct Headers {
    std::vector<SourceFile> files;
    /// False if a build may depend on more than these: a computed name, say, or the date.
    bool complete = true;
};

inline constexpr int most_include_depth = 200;

/// Searches beside the including file, in the working folder and in `folders`. Throws beyond
/// `most_include_depth` or `ctext::most_source_bytes`.
Headers find_headers(std::string_view source, const std::vector<std::string>& folders);

/// `log` with the line of source beneath each message that gives a place and does not show it.
std::string with_source_lines(std::string_view log, const std::vector<SourceFile>& headers,
                              std::string_view source);

}  // namespace frit::cl
