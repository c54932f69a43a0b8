#include "cupy/options.hpp"

#include "cl/raw_program.hpp"
#include "cupy/tokens.hpp"

namespace frit::cupy {

std::string build_options(const std::vector<std::string>& given, const cl::Device& device,
                          bool is_translated) {
    std::string all = cl::rounding_option(device);
    constexpr std::string_view long_define = "--define-macro=";
    bool is_value = false;
    for (const std::string& option : given) {
        if (is_translated && !option.starts_with("-cl-")) continue;
        if (option.starts_with(long_define)) all += " -D" + option.substr(long_define.size());
        if (is_value || is_among(option.substr(0, 2), "-D -I") || option.starts_with("-cl-")) {
            all += " " + option;
        }
        is_value = is_among(option, "-D -I");
    }
    return all;
}

}  // namespace frit::cupy
