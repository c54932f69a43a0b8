#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace frit::cl {

/// The folder of the headers that every program may include, or empty. Set it before the first
/// build.
std::string& header_folder();

/// A compiler's options. An include folder whose path has blanks or quotes is passed as a temporary
/// link, which lasts as long as this object. See `Quirk::splits_options_at_blanks`. On a
/// system without links, the path is passed in quotes.
class Options {
public:
    explicit Options(std::string_view given);
    ~Options();
    Options(const Options&) = delete;
    Options& operator=(const Options&) = delete;

    const std::vector<std::string>& include_folders() const { return folders_; }
    void add_include_folder(std::string folder) { folders_.push_back(std::move(folder)); }
    /// Whether the options bring in files by other means than `-I`.
    bool reach_other_files() const;

    /// Makes the links, and returns the options as the driver gets them.
    std::string for_driver();
    /// `log` with the folders in place of their links.
    std::string restore(std::string log) const;

private:
    std::string link_of(std::size_t folder) const;

    std::vector<std::string> folders_;
    std::string others_;
    std::string links_;  ///< the temporary folder
};

}  // namespace frit::cl
