#include <algorithm>
#include <charconv>

#include "cl/building/source_text.hpp"
#include "ctext/lines.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

struct Position {
    std::string_view file;
    std::size_t line = 0;
    std::size_t column = 0;
};

// Removes the number that `rest` starts with and returns it; 0 if there is none.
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

/// A line of source, with the file and number that `#line` gives it. The file is empty until a
/// `#line` names one.
struct Line {
    std::string_view text;
    std::string_view file;
    std::size_t number = 0;
};

std::vector<Line> numbered(std::string_view content) {
    std::vector<Line> all;
    Line next{.number = 1};
    for (const std::string_view line : ctext::lines_of(content)) {
        std::string_view rest = trim(line);
        if (!rest.starts_with("#line ")) {
            all.push_back({line, next.file, next.number++});
            continue;
        }
        all.push_back({line});
        rest = trim(rest.substr(6));
        next.number = take_number(rest);
        rest = trim(rest);
        if (rest.size() > 2) next.file = rest.substr(1, rest.size() - 2);
    }
    return all;
}

// The line of `content` that the compiler calls `place`.
std::optional<std::string_view> line_at(std::string_view content, const Position& place,
                                        bool is_that_file) {
    std::optional<std::string_view> found;
    for (const Line& line : numbered(content)) {
        const bool is_in_file = line.file.empty() ? is_that_file : line.file == place.file;
        if (is_in_file && line.number == place.line) found = line.text;
    }
    return found;
}

// Corrects the place in a message, if the line that it quotes reveals
// `Quirk::ignores_line_directives`.
std::optional<std::string> renumbered(std::string_view message, const Position& place,
                                      std::string_view quoted, std::string_view source) {
    const std::vector<Line> lines = numbered(source);
    if (place.file != "<kernel>" || place.line > lines.size()) return std::nullopt;
    const Line& line = lines[place.line - 1];
    if (trim(quoted).empty() || trim(line.text) != trim(quoted)) return std::nullopt;
    const std::size_t start = place.file.data() - message.data();
    return text("{}{}:{}{}", message.substr(0, start), line.file.empty() ? place.file : line.file,
                line.number, message.substr(message.find(':', start + place.file.size() + 1)));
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
    // Drivers make up a name for the program itself. An unknown header is one of the driver's own.
    return line_at(source, place, !place.file.ends_with(".h"));
}

}  // namespace

std::string with_source_lines(std::string_view log, const std::vector<SourceFile>& headers,
                              std::string_view source) {
    std::string result;
    const std::vector<std::string_view> messages = ctext::lines_of(log);
    for (std::size_t i = 0; i < messages.size(); ++i) {
        const auto place = position_in(messages[i]);
        const std::string_view next = i + 1 < messages.size() ? messages[i + 1] : "";
        const auto mended = place ? renumbered(messages[i], *place, next, source) : std::nullopt;
        result.append(mended ? *mended : messages[i]) += '\n';
        if (mended) continue;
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
