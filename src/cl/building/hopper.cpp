#include "cl/building/hopper.hpp"

namespace frit::cl {
namespace {

constexpr std::string_view comment = "//sm_90a ";
constexpr std::string_view target = ".target sm_90";

}  // namespace

bool has_hopper_comments(std::string_view code) {
    return code.find(comment) != std::string_view::npos;
}

std::string for_hopper(std::string ptx) {
    if (const std::size_t at = ptx.find(target); at != std::string::npos) {
        ptx.insert(at + target.size(), "a");
    }
    for (std::size_t at = 0; (at = ptx.find(comment, at)) != std::string::npos;) {
        ptx.replace(at, comment.size(), comment.size(), ' ');
    }
    return ptx;
}

}  // namespace frit::cl
