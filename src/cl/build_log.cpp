#include <algorithm>
#include <charconv>

#include "cl/source_text.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

struct Position {
    std::string_view file;
    std::size_t line = 0;
    std::size_t column = 0;
};

// Takes the number that `rest` starts with off it; 0 if there is none.
std::size_t take_number(std::string_view& rest) {
    std::size_t number = 0;
    const char* start = rest.data();
    rest.remove_prefix(std::from_chars(start, start + rest.size(), number).ptr - start);
    return number;
}

// The first "file:line:column" of a message.
std::optional<Position> position_in(std::string_view message) {
    for (std::size_t colon = 0; colon < message.size(); ++colon) {
        if (message[colon] != ':') continue;
        std::string_view rest = message.substr(colon + 1);
        const std::size_t line = take_number(rest);
        if (line == 0 || !rest.starts_with(':')) continue;
        rest.remove_prefix(1);
        const std::string_view before = message.substr(0, colon);
        const std::size_t label = before.rfind(": ");  // as in "error: "
        const std::string_view file =
            before.substr(label == std::string_view::npos ? 0 : label + 2);
        if (const std::size_t column = take_number(rest)) return Position{file, line, column};
    }
    return std::nullopt;
}

// The line of `content` that the compiler calls `place`, given what `#line` says.
std::optional<std::string_view> line_at(std::string_view content, const Position& place,
                                        bool is_that_file) {
    std::optional<std::string_view> found;
    std::size_t number = 1;
    for (const std::string_view line : lines_of(content)) {
        std::string_view rest = trim(line);
        if (rest.starts_with("#line ")) {
            rest = trim(rest.substr(6));
            number = take_number(rest);
            rest = trim(rest);
            if (rest.size() > 2) is_that_file = rest.substr(1, rest.size() - 2) == place.file;
        } else if (number++ == place.line && is_that_file) {
            found = line;
        }
    }
    return found;
}

std::string_view last_part(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::optional<std::string_view> source_line(const Position& place,
                                            const std::vector<SourceFile>& headers,
                                            std::string_view source) {
    for (const bool exact : {true, false}) {
        for (const SourceFile& header : headers) {
            if (exact ? header.path == place.file
                      : last_part(header.path) == last_part(place.file)) {
                return line_at(header.content, place, true);
            }
        }
    }
    // Drivers make up a name for the program itself; a header that is not known is one of theirs.
    return line_at(source, place, !place.file.ends_with(".h"));
}

}  // namespace

std::string with_source_lines(std::string_view log, const std::vector<SourceFile>& headers,
                              std::string_view source) {
    std::string result;
    const std::vector<std::string_view> messages = lines_of(log);
    for (std::size_t i = 0; i < messages.size(); ++i) {
        result.append(messages[i]) += '\n';
        const auto place = position_in(messages[i]);
        const auto line = place ? source_line(*place, headers, source) : std::nullopt;
        if (!line || (i + 1 < messages.size() && trim(messages[i + 1]).ends_with(trim(*line)))) {
            continue;
        }
        std::string indent(line->substr(0, place->column - 1));
        std::replace_if(indent.begin(), indent.end(), [](char c) { return c != '\t'; }, ' ');
        result += text("{:5} | {}\n      | {}^\n", place->line, *line, indent);
    }
    return result;
}

}  // namespace frit::cl
