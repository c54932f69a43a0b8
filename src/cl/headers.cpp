#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "cl/source_text.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

namespace fs = std::filesystem;

// The end of the string or character literal that starts at `start`, or else of its line.
std::size_t literal_end(const std::string& code, std::size_t start) {
    std::size_t at = start + 1;
    while (at < code.size() && code[at] != code[start] && code[at] != '\n') {
        at += code[at] == '\\' ? 2 : 1;
    }
    return std::min(at + 1, code.size());
}

// As the preprocessor sees it: lines joined, and a blank for each comment.
std::string without_comments(std::string_view source) {
    std::string joined;
    for (const std::string_view line : lines_of(source)) {
        joined += line.ends_with('\\') ? line.substr(0, line.size() - 1) : line;
        if (!line.ends_with('\\')) joined += '\n';
    }
    std::string code;
    for (std::size_t at = 0, end = 0; at < joined.size(); at = end) {
        const std::string_view next = std::string_view(joined).substr(at, 2);
        if (next == "//" || next == "/*") {
            end = next == "//" ? joined.find('\n', at)
                               : std::min(joined.find("*/", at + 2), joined.size()) + 2;
            code += ' ';
        } else {
            end = next[0] == '"' || next[0] == '\'' ? literal_end(joined, at) : at + 1;
            code.append(joined, at, end - at);
        }
    }
    return code;
}

// Empty for a name that a macro gives; nothing if the line includes no file.
std::optional<std::string_view> included_name(std::string_view line) {
    line = trim(line);
    if (!line.starts_with('#')) return std::nullopt;
    line = trim(line.substr(1));
    if (line.starts_with("import") || line.starts_with("embed")) return "";
    if (!line.starts_with("include")) return std::nullopt;
    line = trim(line.substr(7));
    if (!line.starts_with('"') && !line.starts_with('<')) return "";
    return line.substr(1, line.find(line[0] == '<' ? '>' : '"', 1) - 1);
}

class Search {
public:
    explicit Search(const std::vector<std::string>& folders)
        : folders_(folders.begin(), folders.end()) {
        folders_.emplace_back(".");
    }

    Headers run(std::string_view source) && {
        scan(source, ".");
        // NOLINTNEXTLINE(modernize-loop-convert): a scan adds files
        for (std::size_t i = 0; i < found_.files.size(); ++i) {
            const SourceFile file = found_.files[i];
            scan(file.content, fs::path(file.path).parent_path());
        }
        return std::move(found_);
    }

private:
    void scan(std::string_view source, const fs::path& own_folder) {
        const std::string code = without_comments(source);
        for (const char* outside : {"__has_include", "__DATE__", "__TIME"}) {
            if (code.find(outside) != std::string::npos) found_.complete = false;
        }
        for (const std::string_view line : lines_of(code)) {
            const auto name = included_name(line);
            if (!name) continue;
            bool exists = add(own_folder / *name);
            for (const fs::path& folder : folders_) exists |= add(folder / *name);
            if (!exists) found_.complete = false;
        }
    }

    bool add(const fs::path& path) {
        std::error_code ignored;
        if (!fs::is_regular_file(path, ignored)) return false;
        if (!seen_.insert(fs::canonical(path.parent_path(), ignored) / path.filename()).second) {
            return true;
        }
        std::ostringstream content;
        content << std::ifstream(path, std::ios::binary).rdbuf();
        found_.files.push_back({path, clean_source(content.view())});
        return true;
    }

    std::vector<fs::path> folders_;
    std::set<fs::path> seen_;
    Headers found_;
};

}  // namespace

Headers find_headers(std::string_view source, const std::vector<std::string>& folders) {
    return Search(folders).run(source);
}

}  // namespace frit::cl
