#include "cl/building/options.hpp"

#include <algorithm>
#include <filesystem>

#include "cl/driver/error.hpp"
#include "os/files.hpp"
#include "support/text.hpp"

namespace frit::cl {
namespace {

namespace fs = std::filesystem;

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

bool needs_link(std::string_view path) {
    return path.find_first_of(" \t\r\n\"'\\") != std::string::npos;
}

struct Word {
    std::size_t size = 0;  ///< as it was written
    std::string meaning;   ///< without quotes and escapes
};

Word first_word(std::string_view rest) {
    Word word;
    for (std::size_t& at = word.size; at < rest.size() && !is_blank(rest[at]); ++at) {
        const bool is_quote = rest[at] == '"' || rest[at] == '\'';
        const std::size_t close = is_quote ? rest.find(rest[at], at + 1) : std::string::npos;
        if (close != std::string::npos) {
            word.meaning += rest.substr(at + 1, close - at - 1);
            at = close;
        } else {
            if (rest[at] == '\\' && at + 1 < rest.size()) ++at;
            word.meaning += rest[at];
        }
    }
    return word;
}

// Paths often come without quotes, so this takes the longest run of words that names a folder.
Word first_folder(std::string_view rest) {
    constexpr std::size_t longest_path = 4096;
    std::error_code ignored;
    for (std::size_t end = std::min(rest.size(), longest_path); end > 0; --end) {
        if (end < rest.size() && !is_blank(rest[end])) continue;
        if (fs::is_directory(os::path_of(rest.substr(0, end)), ignored)) {
            return {end, std::string(rest.substr(0, end))};
        }
    }
    return first_word(rest);
}

}  // namespace

std::string& header_folder() {
    static auto& folder = *new std::string;
    return folder;
}

Options::Options(std::string_view given) {
    while (!(given = trim(given)).empty()) {
        const Word word = first_word(given);
        if (given.starts_with("-I")) {
            given = trim(given.substr(2));
            const Word folder = first_folder(given);
            folders_.push_back(folder.meaning);
            given.remove_prefix(folder.size);
            continue;
        }
        if (word.meaning.starts_with("-I")) {
            folders_.emplace_back(trim(std::string_view(word.meaning).substr(2)));
        } else {
            others_.append(" ").append(given.substr(0, word.size));
        }
        given.remove_prefix(word.size);
    }
    std::erase(folders_, "");
}

Options::~Options() {
    std::error_code ignored;
    if (!links_.empty()) fs::remove_all(links_, ignored);
}

bool Options::reach_other_files() const {
    return others_.find(" -i") != std::string::npos || others_.find(" --i") != std::string::npos ||
           others_.find(" @") != std::string::npos;
}

std::string Options::link_of(std::size_t folder) const { return text("{}/{}", links_, folder); }

std::string Options::for_driver() {
    std::string all = others_;
    for (std::size_t i = 0; i < folders_.size(); ++i) {
        const std::string folder = os::path_of(folders_[i]).generic_string();
        if (!needs_link(folder) || !os::has_symbolic_links) {
            all += needs_link(folder) ? text(" -I\"{}\"", folder) : " -I" + folder;
            continue;
        }
        std::error_code ignored;
        if (links_.empty()) {
            fs::path parent = fs::temp_directory_path(ignored);
            if (parent.empty() || needs_link(parent.string())) parent = "/tmp";
            links_ = os::make_unique_folder(parent / "frit-").string();
            if (links_.empty()) {
                throw Error(
                    CL_INVALID_BUILD_OPTIONS, "clBuildProgram",
                    text("cannot make a folder in {} for a link to {}", parent.string(), folder));
            }
        }
        fs::create_directory_symlink(fs::absolute(folders_[i], ignored), link_of(i), ignored);
        all += " -I" + link_of(i);
    }
    return std::string(trim(all));
}

std::string Options::restore(std::string log) const {
    for (std::size_t i = 0; i < folders_.size() && !links_.empty(); ++i) {
        const std::string link = link_of(i) + "/";
        for (std::size_t at = 0; (at = log.find(link, at)) != std::string::npos;) {
            log.replace(at, link.size() - 1, folders_[i]);
        }
    }
    return log;
}

}  // namespace frit::cl
