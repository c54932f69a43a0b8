#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "cl/building/source_text.hpp"
#include "ctext/lines.hpp"
#include "ctext/scanner.hpp"
#include "frit/cl/error.hpp"
#include "os/files.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

namespace fs = std::filesystem;

// The name of the file that `directive` includes. It is empty if a macro gives the name, or if the
// directive searches in a way that Frit does not follow.
std::optional<std::string_view> included_name(const ctext::Directive& directive) {
    if (is_among(directive.name, "import embed include_next")) return "";
    if (directive.name != "include") return std::nullopt;
    const std::string_view rest = directive.operands;
    if (!rest.starts_with('"') && !rest.starts_with('<')) return "";
    return rest.substr(1, rest.find(rest[0] == '<' ? '>' : '"', 1) - 1);
}

class Search {
public:
    explicit Search(const std::vector<std::string>& folders) {
        for (const std::string& folder : folders) folders_.push_back(os::path_of(folder));
        folders_.emplace_back(".");
    }

    Headers run(std::string_view source) && {
        count(source.size());
        scan(source, ".");
        for (std::size_t next = 0, depth = 1; next < found_.files.size(); ++depth) {
            if (depth > most_include_depth) {
                refuse(text("{} is included more than {} deep", found_.files[next].path,
                            most_include_depth));
            }
            for (const std::size_t end = found_.files.size(); next < end; ++next) {
                const SourceFile file = found_.files[next];
                scan(file.content, os::path_of(file.path).parent_path());
            }
        }
        return std::move(found_);
    }

private:
    [[noreturn]] static void refuse(const std::string& why) {
        throw Error(CL_BUILD_PROGRAM_FAILURE, "clBuildProgram", why);
    }

    void count(std::uintmax_t bytes) {
        if (bytes > ctext::most_source_bytes - bytes_) {
            refuse(text("the source and its headers have more than {}",
                        bytes_text(ctext::most_source_bytes)));
        }
        bytes_ += bytes;
    }

    void scan(std::string_view source, const fs::path& own_folder) {
        const std::string code = ctext::without_comments(source);
        for (const char* outside : {"__has_include", "__DATE__", "__TIME"}) {
            if (code.find(outside) != std::string::npos) found_.complete = false;
        }
        for (const ctext::Directive& directive : ctext::directives_of(code)) {
            const auto name = included_name(directive);
            if (!name) continue;
            bool exists = add(own_folder / os::path_of(*name));
            for (const fs::path& folder : folders_) exists |= add(folder / os::path_of(*name));
            if (!exists) found_.complete = false;
        }
    }

    bool add(const fs::path& path) {
        std::error_code ignored;
        if (!fs::is_regular_file(path, ignored)) return false;
        if (!seen_.insert(fs::canonical(path.parent_path(), ignored) / os::true_name(path))
                 .second) {
            return true;
        }
        count(fs::file_size(path, ignored));
        std::ostringstream content;
        content << std::ifstream(path, std::ios::binary).rdbuf();
        found_.files.push_back({path.string(), ctext::clean_source(content.view())});
        return true;
    }

    std::vector<fs::path> folders_;
    std::set<fs::path> seen_;
    Headers found_;
    std::size_t bytes_ = 0;
};

}  // namespace

Headers find_headers(std::string_view source, const std::vector<std::string>& folders) {
    return Search(folders).run(source);
}

}  // namespace frit::cl
